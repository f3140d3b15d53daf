package chunk

import (
	"encoding/json"
	"strconv"
	"strings"
	"unsafe"

	"github.com/tidwall/gjson"
	"github.com/tidwall/pretty"

	"ctx/engine/excerpt"
)

// maxKeyDepth bounds the work on deep nesting, since each level reads its text again.
const maxKeyDepth = 12

func (c *cutter) json() {
	// Comments and trailing commas become spaces, so offsets keep their meaning.
	if strict := pretty.Spec([]byte(c.text)); json.Valid(strict) {
		c.members(gjson.Parse(unsafe.String(unsafe.SliceData(strict), len(strict))), len(c.text), "", 0) // saves a copy of a large file
	}
	c.fill(len(c.text), textBytes, Chunk{Code: true})
	for i := range c.chunks {
		c.chunks[i].Text = unescape(c.chunks[i].Text)
	}
}

// members cuts a value that has the text up to end, between its members.
func (c *cutter) members(value gjson.Result, end int, trail string, depth int) {
	if !value.IsObject() && !value.IsArray() || depth == maxKeyDepth {
		c.fill(end, textBytes, Chunk{Heading: trail, Code: true})
		return
	}
	under := func(name string) string {
		if trail == "" || name == "" {
			return trail + name
		}
		return trail + Separator + name
	}
	var open []part[gjson.Result] // the keys of the members that are in no chunk yet
	// flush makes a chunk of the first n of them.
	flush := func(n int) {
		heading := keyName(open[0].what)
		if name := keyName(open[n-1].what); name != heading {
			heading += " … " + name
		}
		c.fill(open[n-1].end, textBytes+textBytes/2, Chunk{Heading: under(heading), Code: true})
		open = open[n:]
	}
	wasSection := false
	value.ForEach(func(key, member gjson.Result) bool {
		after := c.pastPunctuation(member.Index+len(member.Raw), end)
		// The parts of a short document are worth finding apart, even if they are short themselves.
		section := depth == 0 && value.IsObject() && member.Type == gjson.JSON && c.shared() == 0
		large := len(member.Raw) > textBytes
		if len(open) > 0 && (large || section || wasSection) {
			flush(len(open))
		}
		wasSection = section
		if large {
			c.members(member, after, under(keyName(key)), depth+1)
			return true
		}
		open = append(open, part[gjson.Result]{after, key})
		for len(open) > 1 && after-c.at > textBytes {
			flush(group(c, open, textBytes, anyNumber))
		}
		return true
	})
	if len(open) > 0 {
		open[len(open)-1].end = end
		flush(len(open))
	}
	c.fill(end, textBytes+textBytes/2, Chunk{Heading: trail, Code: true})
}

func keyName(key gjson.Result) string {
	if key.Type == gjson.Number {
		return "[" + strconv.Itoa(int(key.Num)) + "]"
	}
	return nameOf(key.Str)
}

// pastPunctuation takes in the commas and brackets that follow a value.
func (c *cutter) pastPunctuation(at, end int) int {
	rest := c.text[min(at, end):end]
	tail := rest[:len(rest)-len(strings.TrimLeft(rest, ",]} \t\n"))]
	return end - len(rest) + len(strings.TrimRight(tail, " \t"))
}

// unescape spells out what would hide a word from a search: caf\u00e9, or the n of \nword.
func unescape(text string) string {
	var out strings.Builder
	for {
		at := strings.IndexByte(text, '\\')
		if at < 0 {
			return out.String() + text
		}
		r, width := excerpt.DecodeEscape(text[at:])
		if escape := text[at : at+width]; escape == `\n` || escape == `\t` || width > 2 && r >= ' ' {
			out.WriteString(text[:at])
			out.WriteRune(r)
		} else {
			out.WriteString(text[:at+width])
		}
		text = text[at+width:]
	}
}
