package javascript

import (
	"bytes"
	"encoding/json"
	"strconv"
	"strings"
)

type valueKind uint8

const (
	unknown valueKind = iota // only running the program would tell
	text
	literal // a number, true or false
	list
	object
)

// value is what an expression gives.
type value struct {
	kind  valueKind
	text  string   // of a text or a literal
	items []value  // of a list or an object
	names []string // of an object's items
	size  int      // about the length of its JSON
}

func textValue(s string) value { return value{kind: text, text: s, size: len(s) + 3} }

func (v value) isScalar() bool { return v.kind == text || v.kind == literal }

func (v *value) add(name string, item value) {
	v.items, v.names = append(v.items, item), append(v.names, name)
	v.size = min(v.size+len(name)+item.size+5, 1<<30)
}

// member returns an object's item of that name, or a list's of that number.
func (v value) member(name string) value {
	if n, err := strconv.Atoi(name); err == nil && v.kind == list && n >= 0 && n < len(v.items) {
		return v.items[n]
	}
	for i := range v.names {
		if v.names[i] == name {
			return v.items[i]
		}
	}
	return value{}
}

// asArguments returns a text as it is, and any other value as JSON.
func (v value) asArguments() string {
	if v.kind == text || v.kind == unknown {
		return v.text
	}
	var out bytes.Buffer
	v.writeJSON(&out)
	return out.String()
}

// quoted returns a text as a JSON string.
func (v value) quoted() value {
	if v.kind != text {
		return value{}
	}
	var out bytes.Buffer
	v.writeJSON(&out)
	return textValue(out.String())
}

func (v value) writeJSON(out *bytes.Buffer) {
	switch v.kind {
	case unknown:
		out.WriteString("null")
	case literal:
		out.WriteString(v.text)
	case text:
		encoder := json.NewEncoder(out)
		encoder.SetEscapeHTML(false)
		_ = encoder.Encode(v.text)  // a string cannot fail
		out.Truncate(out.Len() - 1) // its newline
	case list:
		v.writeItems(out, '[', ']')
	case object:
		v.writeItems(out, '{', '}')
	}
}

func (v value) writeItems(out *bytes.Buffer, opening, closing byte) {
	out.WriteByte(opening)
	for i, item := range v.items {
		if i > 0 {
			out.WriteByte(',')
		}
		if v.kind == object {
			textValue(v.names[i]).writeJSON(out)
			out.WriteByte(':')
		}
		item.writeJSON(out)
	}
	out.WriteByte(closing)
}

func (v value) isKnown() bool {
	for _, item := range v.items {
		if !item.isKnown() {
			return false
		}
	}
	return v.kind != unknown
}

// joined returns the texts of a list, with a separator between them.
func (v value) joined(separator string) value {
	texts := make([]string, len(v.items))
	for i, item := range v.items {
		if !item.isScalar() {
			return value{}
		}
		texts[i] = item.text
	}
	return textValue(strings.Join(texts, separator))
}
