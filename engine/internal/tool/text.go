package tool

import (
	"strings"
	"unicode/utf8"

	"ctx/engine/excerpt"
)

// AppendText appends a call as plain text: its command or paths first, then
// every other string in its arguments, whole, each on a line of its own.
func AppendText(dst []byte, name, arguments string) []byte {
	if isProgram(name, arguments) {
		return appendProgram(dst, arguments)
	}
	if !isJSON(arguments) {
		return append(dst, arguments...)
	}
	start := len(dst)
	var buffer [16]member
	members := scan(buffer[:0], arguments)
	for i, m := range members {
		switch {
		case m.key == keyCommand && m.listed && runs(name):
			if len(dst) == start {
				dst = append(dst, scripts(arguments)...)
			}
		case m.key == keyCommand, m.key == keyCommands, m.key == keyPath:
			dst = m.append(dst)
		default:
			continue
		}
		members[i].raw = ""
	}
	for _, m := range members {
		dst = m.append(dst)
	}
	return dst[:max(start, len(dst)-1)]
}

func scripts(arguments string) (text string) {
	for _, c := range read(arguments).commands() {
		text += c.Script + "\n"
	}
	return text
}

// A member is a string in a JSON document, still escaped.
type member struct {
	name, raw string
	key       key
	listed    bool
}

func (m member) append(dst []byte) []byte {
	if m.raw == "" {
		return dst
	}
	// Masking knows many credentials only by their name, so such a name stays.
	if m.key == keyOther && named(m.name, "pass", "secret", "token", "key", "auth", "credential") {
		return append(unescape(append(append(dst, m.name...), `="`...), m.raw), "\"\n"...)
	}
	return append(unescape(dst, m.raw), '\n')
}

// scan lists the string values of a document, and the keys that are paths. It
// runs on every call that is imported, so it neither validates nor allocates.
func scan(members []member, text string) []member {
	var name string
	for {
		open := strings.IndexByte(text, '"')
		if open < 0 {
			return members
		}
		listed := strings.IndexByte(text[:open], ':') < 0 || strings.IndexByte(text[:open], '[') >= 0
		text = text[open+1:]
		end := closingQuote(text)
		raw := text[:end]
		text = strings.TrimLeft(text[min(end+1, len(text)):], " \t\r\n")
		switch {
		case !strings.HasPrefix(text, ":"):
			members = append(members, member{name, raw, keyOf(name), listed})
		case strings.ContainsAny(raw, `/\`):
			name, members = "", append(members, member{raw: raw, key: keyPath})
		default:
			name = raw
		}
	}
}

func closingQuote(text string) int {
	for i := 0; ; i++ {
		n := strings.IndexByte(text[i:], '"')
		if n < 0 {
			return len(text)
		}
		i += n
		if (i-len(strings.TrimRight(text[:i], `\`)))%2 == 0 {
			return i
		}
	}
}

func unescape(dst []byte, raw string) []byte {
	for {
		i := strings.IndexByte(raw, '\\')
		if i < 0 {
			return append(dst, raw...)
		}
		r, width := excerpt.DecodeEscape(raw[i:])
		dst, raw = utf8.AppendRune(append(dst, raw[:i]...), r), raw[i+width:]
	}
}
