package config

import (
	"bytes"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2/unstable"

	"ctx/segment/vfs"
)

// Set changes one text setting and returns the new settings. The rest of the
// file, comments included, stays as the user wrote it.
func Set(fs vfs.FS, root, table, key, value string) (Config, error) {
	text, err := read(root)
	if err != nil {
		return Config{}, err
	}
	text = set(text, table, key, fmt.Sprintf("%q", value))
	c, err := parse(Path(root), text)
	if err != nil {
		return c, err
	}
	path := Path(root)
	if target, err := filepath.EvalSymlinks(path); err == nil { // a file kept with the user's dotfiles stays linked
		path = target
	}
	return c, vfs.WriteFile(fs, path, bytes.NewReader(text))
}

func set(text []byte, table, key, literal string) []byte {
	newline := "\n"
	if bytes.Contains(text, []byte("\r\n")) {
		newline = "\r\n"
	}
	splice := func(from, to int, s string) []byte { return slices.Concat(text[:from], []byte(s), text[to:]) }
	// Unless the key is there, it goes where its table is defined: under a
	// header, beside dotted keys, or in an inline table.
	at, insert := len(text), fmt.Sprintf("%[1]s[%[2]s]%[1]s%[3]s = %[4]s%[1]s", newline, table, key, literal)
	var parser unstable.Parser
	parser.Reset(text)
	var scope string
	for parser.NextExpression() {
		node := parser.Expression()
		name, start := keyOf(node)
		switch {
		case node.Kind != unstable.KeyValue:
			if scope = name + "."; name == table {
				at = start + bytes.IndexAny(slices.Concat(text[start:], []byte("\n")), "\r\n")
				insert = newline + key + " = " + literal
			}
		case scope+name == table+"."+key:
			return splice(span(node.Value(), literal))
		case scope == "" && strings.HasPrefix(name, table+"."):
			at, insert = start, table+"."+key+" = "+literal+newline
		case scope == "" && name == table:
			at, insert = start+bytes.IndexByte(text[start:], '{')+1, key+" = "+literal
			for members := node.Value().Children(); members.Next(); {
				if member, _ := keyOf(members.Node()); member == key {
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

// keyOf returns a node's dotted key and where it starts.
func keyOf(node *unstable.Node) (name string, start int) {
	var parts []string
	for keys := node.Key(); keys.Next(); {
		if parts == nil {
			start = int(keys.Node().Raw.Offset)
		}
		parts = append(parts, string(keys.Node().Data))
	}
	return strings.Join(parts, "."), start
}
