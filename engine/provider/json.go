package provider

import (
	"iter"
	"slices"
	"strconv"
	"strings"
)

// JSON is a value in a parsed text. Looking up a member is cheap however large
// the others are, and only Str unescapes anything. Asking a value for what it is
// not, or asking one that does not exist, gives an empty answer.
type JSON struct {
	tree *tree
	at   uint32
}

// Exists reports whether there is a value, even null.
func (v JSON) Exists() bool { return v.tree != nil }

// Raw returns the value as it was written.
func (v JSON) Raw() string {
	if v.tree == nil {
		return ""
	}
	n := v.tree.nodes[v.at]
	return v.tree.text[n.start:n.end]
}

func (v JSON) first() byte {
	if v.tree == nil {
		return 'n'
	}
	return v.tree.text[v.tree.nodes[v.at].start]
}

// IsObject reports whether the value is an object.
func (v JSON) IsObject() bool { return v.first() == '{' }

// IsArray reports whether the value is an array.
func (v JSON) IsArray() bool { return v.first() == '[' }

// IsString reports whether the value is a string.
func (v JSON) IsString() bool { return v.first() == '"' }

// IsNumber reports whether the value is a number.
func (v JSON) IsNumber() bool { return v.first() == '-' || v.first()-'0' <= 9 }

// IsNull reports whether the value is null or does not exist.
func (v JSON) IsNull() bool { return v.first() == 'n' }

// Bool reports whether the value is true.
func (v JSON) Bool() bool { return v.first() == 't' }

// Str returns a string's text.
func (v JSON) Str() string {
	if !v.IsString() {
		return ""
	}
	return unquote(v.Raw())
}

// Verbatim returns a string's text, or any other value's JSON, or "" for null.
// It suits tool arguments and ids, which come both ways.
func (v JSON) Verbatim() string {
	if v.IsString() || v.IsNull() {
		return v.Str()
	}
	return v.Raw()
}

// Int returns a number, or one written as a string, less its fraction.
func (v JSON) Int() int64 {
	if v.IsNull() {
		return 0
	}
	whole, _, _ := strings.Cut(v.Verbatim(), ".")
	number, _ := strconv.ParseInt(whole, 10, 64)
	return number
}

// Time returns Unix milliseconds for a number or string, as ParseTime reads it.
func (v JSON) Time() int64 { return ParseTime(v.Verbatim()) }

// Get follows a path of member names and array indexes, such as "content.0.text".
func (v JSON) Get(path string) JSON {
	for more := true; more && v.tree != nil; {
		var step string
		step, path, more = strings.Cut(path, ".")
		if v.IsArray() {
			v = v.item(step)
		} else {
			v = v.Member(step)
		}
	}
	return v
}

// Member returns an object's member, whose name may have dots.
func (v JSON) Member(name string) JSON {
	if !v.IsObject() {
		return JSON{}
	}
	nodes := v.tree.nodes
	for i, end := v.at+1, nodes[v.at].next; i < end; i = nodes[i+1].next {
		if v.tree.text[nodes[i].start+1:nodes[i].end-1] == name {
			return JSON{v.tree, i + 1}
		}
	}
	return JSON{}
}

func (v JSON) item(index string) JSON {
	wanted, err := strconv.Atoi(index)
	for i, item := range v.Items() {
		if i == wanted && err == nil {
			return item
		}
	}
	return JSON{}
}

// Fields yields an object's members by name.
func (v JSON) Fields() iter.Seq2[string, JSON] {
	return func(yield func(string, JSON) bool) {
		if !v.IsObject() {
			return
		}
		nodes := v.tree.nodes
		for i, end := v.at+1, nodes[v.at].next; i < end; i = nodes[i+1].next {
			if !yield(JSON{v.tree, i}.Str(), JSON{v.tree, i + 1}) {
				return
			}
		}
	}
}

// Items yields an array's items by index. Any other value but null counts as a
// list of one, since agents write content both ways.
func (v JSON) Items() iter.Seq2[int, JSON] {
	return func(yield func(int, JSON) bool) {
		if v.IsNull() {
			return
		}
		i, end := v.at, v.tree.nodes[v.at].next
		if v.IsArray() {
			i++
		}
		for n := 0; i < end && yield(n, JSON{v.tree, i}); n++ {
			i = v.tree.nodes[i].next
		}
	}
}

// Without returns an object less the named members and those that are null, false
// or empty, or "" if nothing is left. It suits an event's Result.
func (v JSON) Without(names ...string) string {
	var kept []byte
	for name, value := range v.Fields() {
		switch value.Raw() {
		case "null", "false", `""`, "[]", "{}":
		default:
			if !slices.Contains(names, name) {
				kept = append(append(kept, ','), v.tree.text[v.tree.nodes[value.at-1].start:v.tree.nodes[value.at].end]...)
			}
		}
	}
	if kept == nil {
		return ""
	}
	return "{" + string(kept[1:]) + "}"
}
