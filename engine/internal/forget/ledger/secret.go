package ledger

import (
	"crypto/rand"
	"slices"
	"strings"

	"ctx/engine/excerpt"
	"ctx/engine/internal/secret"
	"ctx/engine/internal/secret/known"
	"ctx/engine/internal/tool"
	"ctx/engine/record"
)

// Secret stands for a value that is forgotten only where it is recognised as a
// credential: the "postgres" of POSTGRES_PASSWORD=postgres, and no other.
type Secret struct {
	Salt record.ID `json:"salt"`
	Sum  record.ID `json:"sum"` // as that of a Text
}

// SecretEntry returns the entry for a value, given in its known.Plain form.
func SecretEntry(value string) Entry {
	var s Secret
	_, _ = rand.Read(s.Salt[:]) // it never fails
	s.Sum = Text{Salt: s.Salt}.sum(value)
	return Entry{Secret: s}
}

// findSecrets returns where a forgotten Secret is recognised in text.
func (l *Ledger) findSecrets(text string) (found []span) {
	if len(l.secrets) == 0 {
		return nil
	}
	for _, at := range secret.Spans(text) {
		value := known.Plain(text[at[0]:at[1]])
		if slices.ContainsFunc(l.secrets, func(s Secret) bool { return Text{Salt: s.Salt}.sum(value) == s.Sum }) {
			found = append(found, span{at[0], at[1]})
		}
	}
	return found
}

// redactAsShown takes out each forgotten Secret that is recognised only once an event is made readable:
// without colour codes, and with a call's arguments decoded. It reports whether there was any.
func (l *Ledger) redactAsShown(e *record.Event) (changed bool) {
	if len(l.secrets) == 0 {
		return false
	}
	if plain := excerpt.Plain(e.Text); len(plain) < len(e.Text) {
		if redacted := l.Redact(plain); redacted != plain {
			e.Text, changed = redacted, true
		}
	}
	if e.Arguments == "" {
		return changed
	}
	for {
		arguments := l.withoutOneSecret(e.Tool, e.Arguments)
		if arguments == e.Arguments {
			return changed
		}
		e.Arguments, changed = arguments, true
	}
}

// withoutOneSecret returns a call's arguments less one forgotten Secret that is
// recognised in their readable form, or as they are if there is none. Places in that
// form do not lead back to the arguments, so each occurrence of the value is tried.
func (l *Ledger) withoutOneSecret(name, arguments string) string {
	readable := func(arguments string) string { return excerpt.Plain(string(tool.AppendText(nil, name, arguments))) }
	text := readable(arguments)
	found := l.findSecrets(text)
	if len(found) == 0 {
		return arguments
	}
	value := text[found[0].from:found[0].to]
	var origins []int
	decoded := excerpt.Unescape(arguments, &origins)
	for at := 0; strings.Contains(decoded[at:], value); at++ {
		at += strings.Index(decoded[at:], value)
		without := arguments[:origins[at]] + Mark + arguments[origins[at+len(value)]:]
		if len(l.findSecrets(readable(without))) < len(found) {
			return without
		}
	}
	return arguments
}
