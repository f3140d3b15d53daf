// Package mask hides credentials in the text that one request gets.
package mask

import (
	"errors"
	"strings"

	"ctx/engine/excerpt"
	"ctx/engine/internal/archive"
	"ctx/engine/internal/secret"
	"ctx/engine/internal/secret/known"
	"ctx/engine/record"
	"ctx/engine/remedy"
)

// Masker masks for one request.
type Masker struct {
	Reveals bool // the request has asked for credentials unmasked

	store *archive.Store
	wider *known.Set // the store's credentials and some more; nil for the store's alone
}

// New returns a masker that knows a store's credentials too.
func New(store *archive.Store, reveals bool) Masker { return Masker{Reveals: reveals, store: store} }

// Masked returns a masker that never reveals.
func (m Masker) Masked() Masker { return New(m.store, false) }

// Knowing returns a masker that also hides, wherever they occur, some values that were recognised outside the index.
func (m Masker) Knowing(values []string) Masker {
	m.wider = m.known().With(values)
	return m
}

func (m Masker) known() *known.Set {
	if m.wider != nil {
		return m.wider
	}
	return m.store.Known()
}

// MaskAll masks every string in some values, given a pointer to each.
func (m Masker) MaskAll(pointers ...any) {
	if m.Reveals {
		return
	}
	for _, pointer := range pointers {
		if err, ok := pointer.(*error); ok {
			*err = m.MaskError(*err)
		} else {
			secret.MaskFields(pointer, m.Mask)
		}
	}
}

// maskedError is an error whose message held a credential. errors.Is still matches its cause. It
// has no Unwrap, which would give the unmasked message back.
type maskedError struct {
	message string
	cause   error
}

func (m *maskedError) Error() string        { return m.message }
func (m *maskedError) Is(target error) bool { return errors.Is(m.cause, target) }

// MaskError returns an error whose message and remedy are masked.
func (m Masker) MaskError(err error) error {
	if err == nil {
		return nil
	}
	message := m.Mask(err.Error())
	next, hasRemedy := remedy.Of(err)
	subject := m.Mask(next.Subject)
	if message == err.Error() && subject == next.Subject {
		return err
	}
	err = &maskedError{message, err}
	if hasRemedy {
		return next.Action.On(subject).For(err)
	}
	return err
}

// Mask hides the credentials in a whole text, unless the request reveals them:
// those that it recognises there, and those that the store knows from elsewhere.
func (m Masker) Mask(text string) string {
	if m.Reveals {
		return text
	}
	set := m.known()
	// A colour code inside a credential, or between it and its name, would hide it.
	if plain := excerpt.Plain(text); len(plain) < len(text) {
		if masked := set.Mask(plain); masked != plain {
			return masked
		}
	}
	return set.Mask(text)
}

// MaskShortened is Mask for a heading or a request that was shortened before it was stored.
func (m Masker) MaskShortened(text string) string {
	if m.Reveals {
		return text
	}
	return m.known().MaskShortened(excerpt.Plain(text))
}

// MaskedTitle returns the title that a session's agent gave it, if any.
func (m Masker) MaskedTitle(s *record.Session) string {
	if m.Reveals {
		return s.Title
	}
	return m.known().MaskTitle(s.Title, s.Request)
}

// MaskEncoded is Mask for text that may be JSON, as a call's arguments are. A
// colour code is spelt out there, and would hide a credential next to it.
func (m Masker) MaskEncoded(text string) string {
	masked := m.Mask(text)
	if !strings.Contains(text, `\u001`) {
		return masked
	}
	decode := strings.NewReplacer(`\\u001b`, "\x1b", `\u001b`, "\x1b", `\u001B`, "\x1b").Replace
	if plain := m.Mask(excerpt.Plain(decode(text))); plain != excerpt.Plain(decode(masked)) {
		return plain
	}
	return masked
}

// MaskedLines returns a file's lines. It masks the file as a whole, since a
// private key spans many lines, and with asterisks, so that each line keeps its number.
func (m Masker) MaskedLines(content string) []string {
	if m.Reveals {
		return strings.Split(content, "\n")
	}
	plain := excerpt.Plain(content)
	text := []byte(plain)
	m.known().MaskInPlace(text)
	var lines []string
	for line := range strings.SplitSeq(plain, "\n") {
		lines = append(lines, string(text[:len(line)]))
		text = text[min(len(line)+1, len(text)):]
	}
	return lines
}
