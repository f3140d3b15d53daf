package integration

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/tailscale/hujson"
	"github.com/tidwall/gjson"
	"github.com/tidwall/pretty"

	"ctx/engine/internal/config/tomledit"
)

// jsonEntry is how an agent's JSON names a server.
type jsonEntry struct {
	parents  []string // the keys that lead to the servers
	kind     string   // its "type", if it has one
	oneList  bool     // "command" holds the arguments too
	allTools bool     // a new entry says that all its tools may be used
	required bool     // the parents must be there, even if empty
}

// editJSON returns a file's text as change leaves it. An empty file stays so unless something is to be added.
func editJSON(text []byte, adds bool, change func(*hujson.Value, layout) error) ([]byte, error) {
	newline := tomledit.Newline(text)
	if len(text) > 0 && !bytes.HasSuffix(text, []byte("\n")) { // the parser wants a last comment ended
		edited, err := editJSON(slices.Concat(text, []byte(newline)), adds, change)
		return bytes.TrimSuffix(edited, []byte(newline)), err
	}
	if len(bytes.TrimSpace(pretty.Spec(text))) == 0 {
		if !adds {
			return text, nil
		}
		text = slices.Concat(text, []byte("{}"+newline))
	}
	root, err := hujson.Parse(text)
	if err != nil {
		return nil, fmt.Errorf("it is not valid JSON: %s", strings.TrimPrefix(err.Error(), "hujson: "))
	}
	err = change(&root, layout{newline, indentOf(&root)})
	return root.Pack(), err
}

// edit keeps comments, order and layout, and whatever the user has added to our entry.
func (j jsonEntry) edit(text []byte, command []string) ([]byte, error) {
	return editJSON(text, command != nil, func(root *hujson.Value, l layout) error { return j.change(root, l, command) })
}

func (j jsonEntry) change(root *hujson.Value, l layout, command []string) (err error) {
	keys := append(slices.Clone(j.parents), "ctx")
	entry := gjson.GetBytes(pretty.Spec(root.Pack()), strings.Join(keys, "."))
	var current []string
	for _, word := range slices.Concat(entry.Get("command").Array(), entry.Get("args").Array()) {
		current = append(current, word.String())
	}
	switch {
	case entry.Exists() && !isOurs(current):
		return errForeign
	case slices.Equal(current, command):
		return nil
	case command == nil:
		j.remove(root, keys)
		return nil
	}
	set := func(key, value string) {
		if err == nil {
			err = l.set(root, append(keys, key), 1, value)
		}
	}
	if j.allTools && !entry.Exists() {
		set("tools", `["*"]`)
	}
	if j.oneList {
		set("command", list(command))
	} else {
		set("args", list(command[1:]))
		set("command", quote(command[0]))
	}
	if j.kind != "" && !entry.Get("type").Exists() {
		set("type", quote(j.kind))
	}
	return err
}

// quote writes a string as both JSON and TOML read it.
func quote(text string) string {
	quoted, _ := json.Marshal(text) // a string cannot fail
	return string(quoted)
}

func list(words []string) string {
	quoted := make([]string, len(words))
	for i, word := range words {
		quoted[i] = quote(word)
	}
	return "[" + strings.Join(quoted, ", ") + "]"
}

// layout is how a file is written.
type layout struct{ newline, indent string }

func indentOf(root *hujson.Value) string {
	if object, ok := root.Value.(*hujson.Object); ok && len(object.Members) > 0 {
		before := string(object.Members[0].Name.BeforeExtra)
		return before[len(strings.TrimRight(before, " \t")):]
	}
	return "  "
}

func (l layout) line(depth int) string { return l.newline + strings.Repeat(l.indent, depth) }

func memberAt(object *hujson.Object, key string) int {
	return slices.IndexFunc(object.Members, func(m hujson.ObjectMember) bool { return m.Name.Value.(hujson.Literal).String() == key })
}

// set puts a value at the end of keys, making the objects on the way. depth is that of v's members.
func (l layout) set(v *hujson.Value, keys []string, depth int, value string) error {
	if len(keys) == 0 {
		parsed, err := hujson.Parse([]byte(value))
		v.Value = parsed.Value
		return err
	}
	if v.Value.Kind() == 'n' {
		v.Value = &hujson.Object{}
	}
	object, ok := v.Value.(*hujson.Object)
	if !ok {
		return fmt.Errorf("what should hold %q is not an object", keys[0])
	}
	at := memberAt(object, keys[0])
	if at < 0 {
		// It goes first, where it disturbs no comma and no comment of another's.
		at, object.Members = 0, slices.Insert(object.Members, 0, hujson.ObjectMember{
			Name:  hujson.Value{BeforeExtra: hujson.Extra(l.line(depth)), Value: hujson.String(keys[0])},
			Value: hujson.Value{BeforeExtra: hujson.Extra(" "), Value: &hujson.Object{}},
		})
		if len(object.Members) == 1 && len(object.AfterExtra) == 0 {
			object.AfterExtra = hujson.Extra(l.line(depth - 1))
		}
	}
	return l.set(&object.Members[at].Value, keys[1:], depth+1, value)
}

// remove takes out the member at the end of keys, which exists. An object that held
// nothing else goes too if it stands first, as one that set made would.
func (j jsonEntry) remove(v *hujson.Value, keys []string) (emptied bool) {
	object := v.Value.(*hujson.Object)
	at := memberAt(object, keys[0])
	if len(keys) > 1 && (!j.remove(&object.Members[at].Value, keys[1:]) || at > 0 || j.required) {
		return false
	}
	gone := object.Members[at]
	object.Members = slices.Delete(object.Members, at, at+1)
	next := &object.AfterExtra
	if at < len(object.Members) {
		next = &object.Members[at].Name.BeforeExtra
	}
	// A comment before it may be about its neighbour.
	if before := gone.Name.BeforeExtra; len(bytes.TrimSpace(before)) > 0 {
		if bytes.ContainsRune(*next, '\n') && bytes.HasPrefix(bytes.TrimLeft(*next, " \t\r"), []byte("\n")) {
			before = bytes.TrimRight(before, " \t\r\n")
		}
		*next = slices.Concat(before, *next)
	}
	emptied = len(object.Members) == 0 && len(bytes.TrimSpace(object.AfterExtra)) == 0
	if emptied {
		object.AfterExtra = nil
	}
	return emptied
}
