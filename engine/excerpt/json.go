package excerpt

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"unicode/utf8"
)

// NewJSONEncoder returns an encoder whose output cannot steer a terminal, and
// which leaves <, > and & as they are.
func NewJSONEncoder(w io.Writer) *json.Encoder {
	encoder := json.NewEncoder(controlEscaper{w})
	encoder.SetEscapeHTML(false)
	return encoder
}

// controlEscaper escapes DEL and the C1 controls, which encoding/json does not.
// An encoder writes each value at once, so no character is split.
type controlEscaper struct{ to io.Writer }

func (c controlEscaper) Write(value []byte) (int, error) {
	rest := value
	if bytes.IndexByte(rest, 0x7f) < 0 && bytes.IndexByte(rest, 0xc2) < 0 {
		return c.to.Write(rest)
	}
	for {
		at := bytes.IndexFunc(rest, func(r rune) bool { return r >= 0x7f && r <= 0x9f })
		if at < 0 {
			n, err := c.to.Write(rest)
			return len(value) - len(rest) + n, err
		}
		r, width := utf8.DecodeRune(rest[at:])
		if _, err := fmt.Fprintf(c.to, `%s\u%04x`, rest[:at], r); err != nil {
			return len(value) - len(rest), err
		}
		rest = rest[at+width:]
	}
}
