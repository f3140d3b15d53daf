package chunk

import (
	"path"
	"slices"
	"strings"

	"ctx/engine/excerpt"
)

// maxNamed is how many declarations one heading lists.
const maxNamed = 24

// source cuts before declarations, with the comments above them. Short ones
// share a chunk of up to shared bytes. scope is what the text starts inside.
func (c *cutter) source(lang *language, module string, scope declaration, shared int) {
	var open []part[*declaration] // what lies before the first declaration has none
	var current *declaration
	comments := -1
	flush := func(n int) {
		c.fill(open[n-1].end, codeBytes, describe(open[:n], module))
		open = open[n:]
	}
	// finish ends the current declaration.
	finish := func(end int) {
		open = append(open, part[*declaration]{end, current})
		for len(open) > maxNamed || len(open) > 0 && end-c.at > shared {
			flush(group(c, open, shared, maxNamed))
		}
	}
	var quote string // that opened a string which runs over lines
	for at, next := 0, 0; at < len(c.text) && !c.crowded(); at = next {
		var line string
		line, next = lineAt(c.text, at)
		quoted := quote != ""
		quote = lang.openQuote(line, quote)
		if quoted {
			continue
		}
		body := strings.TrimLeft(line, " \t")
		if lang.isPreamble(body) {
			if comments < 0 {
				comments = at
			}
			continue
		}
		start := at
		if comments >= 0 {
			start, comments = comments, -1
		}
		if name, ok := strings.CutPrefix(line, "package "); ok && current == nil {
			module, _ = identifier(name)
		}
		if d, ok := lang.declares(line[:len(line)-len(body)], body, &scope); ok && c.isClear(start, lang) {
			finish(start)
			current = &d
			c.parts++
		}
	}
	finish(len(c.text))
	if len(open) > 0 {
		flush(len(open))
	}
}

// isClear reports that no credential spans a place. In YAML, a line of one may look like a key.
func (c *cutter) isClear(at int, lang *language) bool {
	return !lang.data || c.clearOfSecrets(at) == at
}

func describe(parts []part[*declaration], module string) Chunk {
	like := Chunk{Code: true}
	var names []string
	for _, p := range parts {
		d := p.what
		if d == nil {
			continue
		}
		if name := nameOf(d.keyword + " " + d.name); !slices.Contains(names, name) {
			names = append(names, name)
		}
		if d.keyword != "" && d.keyword != "impl" && d.name != "" {
			like.Defines = append(like.Defines, strings.TrimPrefix(strings.Join(strings.Fields(module), "_")+"."+d.name, "."))
		}
	}
	like.Heading = strings.Join(names, ", ")
	return like
}

// declarations cuts a chunk of a source file again, into one for each
// declaration. Their lines count from the chunk's start.
func declarations(name string, whole Chunk) []Chunk {
	lang := languageOf(strings.ToLower(path.Ext(name)))
	if lang == nil {
		return nil
	}
	// A method's class may be in an earlier chunk.
	_, first, _ := strings.Cut(whole.Heading, " ")
	class, _ := identifier(first)
	scope := declaration{name: class}
	if strings.HasPrefix(first, class+".") {
		scope.keyword = "class"
	}
	c := newCutter(whole.Text)
	c.source(lang, "", scope, 0)
	return c.chunks
}

// BestDeclaration narrows a chunk of several short declarations to the one that
// has the name asked for, or else the most weight of marks.
func BestDeclaration(whole Chunk, path string, marks func(string) []excerpt.Mark, name string) Chunk {
	best, most := whole, 0.0
	name = "." + name[strings.LastIndexByte(name, '.')+1:]
	pieces := declarations(path, whole)
	if len(pieces) < 2 {
		return whole
	}
	for _, piece := range pieces {
		var weight float64
		seen := map[int]bool{}
		for _, m := range marks(piece.Heading + "\n" + piece.Text) {
			if m.Start < len(piece.Heading) {
				m.Term = -1 - m.Term // it counts in the heading and again in the text
			}
			if !seen[m.Term] {
				seen[m.Term] = true
				weight += m.Weight
			}
		}
		if slices.ContainsFunc(piece.Defines, func(d string) bool { return strings.HasSuffix("."+d, name) }) {
			weight += 1000
		}
		if weight > most {
			best, most = piece, weight
		}
	}
	if most > 0 {
		best.Line += whole.Line - 1
	}
	return best
}
