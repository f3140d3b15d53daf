package integration

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"github.com/pelletier/go-toml/v2/unstable"
)

const tomlEntry = "mcp_servers.ctx"

// editTOML keeps every line but those of our entry, and whatever the user has added to that.
func editTOML(text []byte, command []string) ([]byte, error) {
	current, err := tomlCommand(text)
	if err != nil || slices.Equal(current, command) {
		return text, err
	}
	newline := newlineOf(text)
	var edited []byte
	if current == nil {
		gap := newline
		if len(text) == 0 {
			gap = ""
		} else if !bytes.HasSuffix(text, []byte("\n")) {
			gap += newline
		}
		lines := []string{gap + "[" + tomlEntry + "]", "command = " + quote(command[0]), "args = " + list(command[1:]), ""}
		edited = slices.Concat(text, []byte(strings.Join(lines, newline)))
	} else {
		edited = rewriteTOML(text, command)
	}
	if now, err := tomlCommand(edited); err != nil || !slices.Equal(now, command) {
		return nil, errors.New("its servers are an inline table; write each as [mcp_servers.NAME]")
	}
	return edited, nil
}

// tomlCommand returns the command line of our entry, or nil if there is none.
func tomlCommand(text []byte) ([]string, error) {
	var settings struct {
		Servers struct {
			Ctx *struct {
				Command string   `toml:"command"`
				Args    []string `toml:"args"`
			} `toml:"ctx"`
		} `toml:"mcp_servers"`
	}
	err := toml.Unmarshal(text, &settings)
	if syntax, ok := errors.AsType[*toml.DecodeError](err); ok {
		line, _ := syntax.Position()
		return nil, fmt.Errorf("it is not valid TOML: line %d: %s", line, strings.TrimPrefix(err.Error(), "toml: "))
	}
	entry := settings.Servers.Ctx
	if err != nil || entry == nil {
		return nil, err
	}
	command := append([]string{entry.Command}, entry.Args...)
	if !isOurs(command) {
		return nil, errForeign
	}
	return command, nil
}

// rewriteTOML gives our entry another command, or takes its lines out.
func rewriteTOML(text []byte, command []string) (edited []byte) {
	var parser unstable.Parser
	parser.Reset(text)
	var table string
	done := 0
	for parser.NextExpression() {
		node := parser.Expression()
		name, start, end := keyOf(node)
		if node.Kind == unstable.KeyValue {
			name = table + name
		} else {
			table = name + "."
		}
		if !strings.HasPrefix(name+".", tomlEntry+".") {
			continue
		}
		keyEnd := end
		if node.Kind == unstable.KeyValue {
			end = int(node.Raw.Offset + node.Raw.Length)
		}
		switch {
		case command == nil:
			kept := text[done:max(done, bytes.LastIndexByte(text[:start], '\n')+1)]
			if newline := []byte(newlineOf(text)); node.Kind != unstable.KeyValue && bytes.HasSuffix(kept, slices.Concat(newline, newline)) {
				kept = kept[:len(kept)-len(newline)] // the blank line above a header
			}
			rest, _, _ := bytes.Cut(text[end:], []byte("\n"))
			edited, done = append(edited, kept...), min(len(text), end+len(rest)+1)
		case name == tomlEntry+".command":
			edited, done = slices.Concat(edited, text[done:keyEnd], []byte(" = "+quote(command[0]))), end
		case name == tomlEntry+".args":
			edited, done = slices.Concat(edited, text[done:keyEnd], []byte(" = "+list(command[1:]))), end
		}
	}
	return append(edited, text[done:]...)
}

// keyOf returns a node's dotted key, and where that starts and ends.
func keyOf(node *unstable.Node) (name string, start, end int) {
	var parts []string
	for keys := node.Key(); keys.Next(); {
		raw := keys.Node().Raw
		if end = int(raw.Offset + raw.Length); parts == nil {
			start = int(raw.Offset)
		}
		parts = append(parts, string(keys.Node().Data))
	}
	return strings.Join(parts, "."), start, end
}
