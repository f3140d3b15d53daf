package engine

import (
	"errors"
	"strings"

	"ctx/engine/excerpt"
	"ctx/engine/record"
	"ctx/engine/secret"
)

// This file is the one way out for stored text.
//
// Every exported method of Engine begins with `defer e.exit(…)` on all its
// results, which masks each string in them. So a new field is masked with no
// more code, and TestEveryCallLeavesByTheExit fails for a method that lacks the line.
//
// The exit cannot recognise half a credential. Code that cuts a text, or takes
// a range of it, must first mask the whole with e.mask or e.plainText.

// Reveal returns the engine for one request that asks for credentials unmasked,
// as in e.Reveal().ShowEvent(req). It shares e's files, and e goes on masking.
func (e *Engine) Reveal() *Engine { return &Engine{shared: e.shared, reveals: true} }

// Masked undoes Reveal, for a face that must never show a credential.
func (e *Engine) Masked() *Engine { return &Engine{shared: e.shared} }

// Mask hides the credentials that ctx recognises in any text. It knows nothing of a store.
func Mask(text string) string { return secret.Mask(text) }

// Mask also hides the credentials that the store knows. It is for text that did
// not come from the engine, as when a face repeats what the user typed.
func (e *Engine) Mask(text string) (masked string) {
	defer e.exit(&masked)
	return text
}

// exit masks what a call returns, given a pointer to each result.
func (e *Engine) exit(results ...any) {
	if e.reveals {
		return
	}
	for _, result := range results {
		if err, ok := result.(*error); ok {
			*err = e.maskError(*err)
		} else {
			secret.MaskFields(result, e.mask)
		}
	}
}

// maskedError is an error whose message held a credential. It is of the same
// kinds for errors.Is, but has no Unwrap, which would give that message back.
type maskedError struct {
	message string
	cause   error
}

func (m *maskedError) Error() string        { return m.message }
func (m *maskedError) Is(target error) bool { return errors.Is(m.cause, target) }

func (e *Engine) maskError(err error) error {
	if err == nil {
		return nil
	}
	if masked := e.mask(err.Error()); masked != err.Error() {
		return &maskedError{masked, err}
	}
	return err
}

// mask hides the credentials in a whole text, unless the request reveals them:
// those that it recognises there, and those that the store knows from elsewhere.
func (e *Engine) mask(text string) string {
	if e.reveals {
		return text
	}
	known := e.store.Known()
	// A colour code inside a credential, or between it and its name, would hide it.
	if plain := excerpt.Plain(text); len(plain) < len(text) {
		if masked := known.Mask(plain); masked != plain {
			return masked
		}
	}
	return known.Mask(text)
}

// maskShortened is mask for a heading or a request that was shortened before it was stored.
func (e *Engine) maskShortened(text string) string {
	if e.reveals {
		return text
	}
	return e.store.Known().MaskShortened(excerpt.Plain(text))
}

// maskedTitle returns the title that a session's agent gave it, if any.
func (e *Engine) maskedTitle(s *record.Session) string {
	if e.reveals {
		return s.Title
	}
	return e.store.Known().MaskTitle(s.Title, s.Request)
}

// maskEncoded is mask for text that may be JSON, as a call's arguments are. A
// colour code is spelt out there, and would hide a credential next to it.
func (e *Engine) maskEncoded(text string) string {
	masked := e.mask(text)
	if !strings.Contains(text, `\u001`) {
		return masked
	}
	decode := strings.NewReplacer(`\\u001b`, "\x1b", `\u001b`, "\x1b", `\u001B`, "\x1b").Replace
	if plain := e.mask(excerpt.Plain(decode(text))); plain != excerpt.Plain(decode(masked)) {
		return plain
	}
	return masked
}

// maskedLines returns a file's lines. It masks the file as a whole, since a
// private key spans many lines, and with asterisks, so that each line keeps its number.
func (e *Engine) maskedLines(content string) []string {
	if e.reveals {
		return strings.Split(content, "\n")
	}
	plain := excerpt.Plain(content)
	text := []byte(plain)
	e.store.Known().MaskInPlace(text)
	var lines []string
	for line := range strings.SplitSeq(plain, "\n") {
		lines = append(lines, string(text[:len(line)]))
		text = text[min(len(line)+1, len(text)):]
	}
	return lines
}
