// Package tomledit changes a TOML file's text in place, and leaves the rest,
// comments included, as the user wrote it. Callers parse the result to check it.
package tomledit

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2/unstable"
)

// Set gives a key of a table, such as "a.b", a value that is written as TOML.
func Set(text []byte, table, key, literal string) []byte {
	newline := Newline(text)
	splice := func(from, to int, s string) []byte { return slices.Concat(text[:from], []byte(s), text[to:]) }
	// Unless the key is there, it goes where its table is defined: under a
	// header, beside dotted keys, or in an inline table.
	at, insert := len(text), fmt.Sprintf("%[1]s[%[2]s]%[1]s%[3]s = %[4]s%[1]s", newline, table, key, literal)
	var parser unstable.Parser
	parser.Reset(text)
	var scope string
	for parser.NextExpression() {
		node := parser.Expression()
		name, start, end := keyOf(node)
		switch {
		case node.Kind != unstable.KeyValue:
			scope = name + "."
			if name == table {
				at = start + bytes.IndexAny(slices.Concat(text[start:], []byte("\n")), "\r\n")
				insert = newline + key + " = " + literal
			}
		case scope+name == table+"."+key:
			value := len(text) - len(bytes.TrimLeft(text[end:], " \t=")) // the parser gives an array no range
			return splice(value, int(node.Raw.Offset+node.Raw.Length), literal)
		case scope == "" && strings.HasPrefix(name, table+"."):
			at, insert = start, table+"."+key+" = "+literal+newline
		case scope == "" && name == table:
			at, insert = start+bytes.IndexByte(text[start:], '{')+1, key+" = "+literal
			for members := node.Value().Children(); members.Next(); {
				if member, _, _ := keyOf(members.Node()); member == key {
					return splice(span(members.Node().Value(), literal))
				}
				insert = key + " = " + literal + ","
			}
		}
	}
	if len(text) == 0 {
		insert = strings.TrimPrefix(insert, newline)
	}
	return splice(at, at, insert)
}

func span(value *unstable.Node, literal string) (from, to int, s string) {
	return int(value.Raw.Offset), int(value.Raw.Offset + value.Raw.Length), literal
}

// keyOf returns a node's dotted key, and where that starts and ends.
func keyOf(node *unstable.Node) (name string, start, end int) {
	var parts []string
	for keys := node.Key(); keys.Next(); {
		raw := keys.Node().Raw
		end = int(raw.Offset + raw.Length)
		if parts == nil {
			start = int(raw.Offset)
		}
		parts = append(parts, string(keys.Node().Data))
	}
	return strings.Join(parts, "."), start, end
}

// Remove takes out the lines of a table, and of those below it.
func Remove(text []byte, table string) (edited []byte) {
	var parser unstable.Parser
	parser.Reset(text)
	newline, scope, done := Newline(text), "", 0
	for parser.NextExpression() {
		node := parser.Expression()
		name, start, end := keyOf(node)
		if node.Kind == unstable.KeyValue {
			name, end = scope+name, int(node.Raw.Offset+node.Raw.Length)
		} else {
			scope = name + "."
		}
		if !strings.HasPrefix(name+".", table+".") {
			continue
		}
		kept := text[done:max(done, bytes.LastIndexByte(text[:start], '\n')+1)]
		if node.Kind != unstable.KeyValue && bytes.HasSuffix(kept, []byte(newline+newline)) {
			kept = kept[:len(kept)-len(newline)] // the blank line above a header
		}
		rest, _, _ := bytes.Cut(text[end:], []byte("\n"))
		edited, done = append(edited, kept...), min(len(text), end+len(rest)+1)
	}
	return append(edited, text[done:]...)
}

// Newline returns the line ending that a text uses.
func Newline(text []byte) string {
	if bytes.Contains(text, []byte("\r\n")) {
		return "\r\n"
	}
	return "\n"
}
