package integration

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/goccy/go-yaml"

	"ctx/engine/internal/config/tomledit"
)

// editGoose changes the entry extensions.ctx of Goose's config.yaml. A YAML
// library would rewrite the whole file, so it edits lines, and then parses the
// result to be sure that nothing else has changed.
func editGoose(text []byte, command []string) ([]byte, error) {
	current, others, err := parseGoose(text)
	if err != nil || slices.Equal(current, command) {
		return text, err
	}
	newline := tomledit.Newline(text)
	body, ended := strings.CutSuffix(string(text), newline)
	var lines yamlLines
	if len(text) > 0 {
		lines = strings.Split(body, newline)
	}
	switch {
	case command == nil:
		lines = lines.withoutEntry()
	case current == nil:
		lines = lines.withNewEntry().withCommand(command)
	default:
		lines = lines.withCommand(command)
	}
	edited := []byte(strings.Join(lines, newline))
	if len(lines) > 0 && (ended || len(text) == 0) {
		edited = append(edited, newline...)
	}
	now, othersNow, err := parseGoose(edited)
	if err != nil || !slices.Equal(now, command) || !reflect.DeepEqual(others, othersNow) {
		return nil, errors.New("its extensions cannot be changed line by line; write each key on a line of its own")
	}
	return edited, nil
}

// parseGoose returns the command line of our entry, or nil, and all else that the file says.
func parseGoose(text []byte) (command []string, others map[string]any, err error) {
	var settings struct {
		Extensions struct {
			Ctx *struct {
				Cmd  string   `yaml:"cmd"`
				Args []string `yaml:"args"`
			} `yaml:"ctx"`
		} `yaml:"extensions"`
	}
	if err := errors.Join(yaml.Unmarshal(text, &others), yaml.Unmarshal(text, &settings)); err != nil {
		cause, _, _ := strings.Cut(err.Error(), "\n") // the rest quotes the file
		return nil, nil, fmt.Errorf("it is not valid YAML settings: %s", cause)
	}
	extensions, _ := others["extensions"].(map[string]any)
	delete(extensions, "ctx")
	if len(extensions) == 0 {
		delete(others, "extensions")
	}
	if len(others) == 0 {
		others = nil
	}
	if entry := settings.Extensions.Ctx; entry != nil {
		command = append([]string{entry.Cmd}, entry.Args...)
		if !isOurs(command) {
			return nil, nil, errForeign
		}
	}
	return command, others, nil
}

// yamlLines is a file whose mappings are in block style.
type yamlLines []string

// yamlBlock is the lines of a key and its value, from first up to end.
type yamlBlock struct{ first, end int }

// splitIndent returns a line's indentation and the rest, which is empty for a blank line or a comment.
func splitIndent(line string) (indent, content string) {
	content = strings.TrimLeft(line, " ")
	indent = line[:len(line)-len(content)]
	if strings.HasPrefix(content, "#") {
		return indent, ""
	}
	return indent, strings.TrimSpace(content)
}

// childIndent returns the indentation of the keys inside a block, if it has any.
func (l yamlLines) childIndent(parent yamlBlock) (indent string, ok bool) {
	for _, line := range l[parent.first+1 : parent.end] {
		if indent, content := splitIndent(line); content != "" && content != "---" {
			return indent, true
		}
	}
	return "", false
}

// find returns the block at the end of a path of keys.
func (l yamlLines) find(keys ...string) (block yamlBlock, ok bool) {
	block = yamlBlock{-1, len(l)}
	for _, key := range keys {
		indent, _ := l.childIndent(block)
		at := slices.IndexFunc(l[block.first+1:block.end], func(line string) bool { return strings.HasPrefix(line, indent+key+":") })
		if at < 0 {
			return yamlBlock{}, false
		}
		first := block.first + 1 + at
		end := first + 1
		for i := end; i < block.end; i++ {
			inner, content := splitIndent(l[i])
			if content == "" {
				continue
			}
			if len(inner) <= len(indent) && !strings.HasPrefix(content, "- ") { // a list need not be indented
				break
			}
			end = i + 1
		}
		block = yamlBlock{first, end}
	}
	return block, true
}

// withNewEntry puts an entry with no command first among the extensions.
func (l yamlLines) withNewEntry() yamlLines {
	extensions, ok := l.find("extensions")
	if !ok {
		extensions, l = yamlBlock{len(l), len(l) + 1}, append(l, "extensions:")
	}
	indent, ok := l.childIndent(extensions)
	if !ok {
		indent = "  "
		l[extensions.first] = strings.Replace(l[extensions.first], " {}", "", 1)
	}
	entry := []string{indent + "ctx:"}
	for _, member := range []string{"enabled: true", "type: stdio", "name: ctx", "description: Search past agent sessions and notes", "cmd:", "args:", "timeout: 300"} {
		entry = append(entry, indent+indent+member)
	}
	return slices.Insert(l, extensions.first+1, entry...)
}

// withCommand sets the entry's command, and keeps its other members.
func (l yamlLines) withCommand(command []string) yamlLines {
	for key, value := range map[string]string{"cmd": quote(command[0]), "args": list(command[1:])} {
		if member, ok := l.find("extensions", "ctx", key); ok {
			indent, _ := splitIndent(l[member.first])
			l = slices.Replace(l, member.first, member.end, indent+key+": "+value)
		}
	}
	return l
}

// withoutEntry takes our entry out. If it was the only one, "extensions" goes
// too where it ends the file, as it does if withNewEntry added it.
func (l yamlLines) withoutEntry() yamlLines {
	entry, ok := l.find("extensions", "ctx")
	if !ok {
		return l
	}
	l = slices.Delete(l, entry.first, entry.end)
	extensions, _ := l.find("extensions")
	if _, hasOthers := l.childIndent(extensions); hasOthers {
		return l
	}
	if l[len(l)-1] == "extensions:" {
		return l[:len(l)-1]
	}
	l[extensions.first] = strings.Replace(l[extensions.first], ":", ": {}", 1)
	return l
}
