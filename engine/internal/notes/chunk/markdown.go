package chunk

import (
	"slices"
	"strings"
)

// Markdown is read a line at a time, since only headings and fences matter. A
// full parser would add half a millisecond to the start of every command; the
// tests compare with one.

// document is the state of a pass over Markdown.
type document struct {
	*cutter
	trail     [6]string    // by level
	level     int          // of the last heading
	bare      bool         // nothing has followed that heading yet
	open      []part[bool] // the blocks that are in no chunk yet, and whether each has code
	code      bool         // what follows those has a code block
	paragraph int          // where the paragraph above starts, or one of the values below
}

const (
	noParagraph = -1
	inBlock     = -2 // a list, quote or table, which cannot be underlined
)

func (c *cutter) markdown() {
	d := &document{cutter: c, paragraph: noParagraph}
	at := frontMatterEnd(c.text)
	c.fill(at, proseBytes, Chunk{Heading: "front matter"})
	for at < len(c.text) && !c.crowded() {
		at = d.read(at)
	}
	d.flush(min(len(c.text), c.clearOfSecrets(at)))
	c.plain()
}

func frontMatterEnd(text string) int {
	open, at := lineAt(text, 0)
	open = strings.TrimRight(open, " \t")
	if open != "---" && open != "+++" {
		return 0
	}
	if first, _ := lineAt(text, at); !strings.ContainsAny(first, ":=#[") { // so the first line is a horizontal rule
		return 0
	}
	for at < len(text) {
		var line string
		line, at = lineAt(text, at)
		line = strings.TrimRight(line, " \t")
		if line == open || line == "..." {
			return at
		}
	}
	return 0
}

// read takes in the line or the code block at an offset, and returns where it ends.
func (d *document) read(at int) (next int) {
	line, next := lineAt(d.text, at)
	body := strings.TrimLeft(line, " \t")
	indent := line[:len(line)-len(body)]
	flush := len(indent) < 4 && !strings.Contains(indent, "\t")
	body = strings.TrimRight(body, " \t")
	hashes := len(body) - len(strings.TrimLeft(body, "#"))
	switch fence := fenceOf(afterBullet(body)); {
	case body == "":
		d.paragraph = noParagraph
		d.mayCut(next)
		return next
	case fence != "":
		next = fenceEnd(d.text, next, fence, len(line)-len(strings.TrimLeft(afterBullet(strings.TrimLeft(line, " \t")), " ")))
		d.block(at, next)
	case strings.HasPrefix(body, "<!--") && strings.Contains(d.text[at:min(len(d.text), at+MaxBytes)], "-->"):
		_, next = lineAt(d.text, at+strings.Index(d.text[at:], "-->"))
		d.paragraph = noParagraph
	case flush && hashes >= 1 && hashes <= 6 && (hashes == len(body) || body[hashes] == ' ' || body[hashes] == '\t'):
		title := body[hashes:]
		if bare := strings.TrimRight(title, "#"); strings.HasSuffix(bare, " ") {
			title = bare
		}
		d.heading(at, hashes, title)
		return next
	case flush && d.paragraph >= d.at && strings.Trim(body, "=") == "":
		d.heading(d.paragraph, 1, d.text[d.paragraph:at])
		return next
	case flush && d.paragraph >= d.at && strings.Trim(body, "-") == "":
		d.heading(d.paragraph, 2, d.text[d.paragraph:at])
		return next
	case len(body) >= 3 && strings.Trim(body, "-*_ ") == "":
		d.paragraph = noParagraph
	case afterBullet(body) != body || body[0] == '>' || body[0] == '|':
		d.paragraph = inBlock
	case d.paragraph == noParagraph && flush:
		d.paragraph = at
	}
	d.bare = false
	return next
}

// afterBullet returns a line less the mark of a list item.
func afterBullet(line string) string {
	mark, rest, ok := strings.Cut(line, " ")
	number := strings.TrimLeft(mark, "0123456789")
	if ok && (mark == "-" || mark == "*" || mark == "+" || number != mark && (number == "." || number == ")")) {
		return strings.TrimLeft(rest, " ")
	}
	return line
}

// fenceOf returns the run of marks with which a line opens a code block, if it does.
func fenceOf(line string) string {
	if !strings.HasPrefix(line, "```") && !strings.HasPrefix(line, "~~~") {
		return ""
	}
	info := strings.TrimLeft(line, line[:1])
	if line[0] == '`' && strings.Contains(info, "`") {
		return ""
	}
	return line[:len(line)-len(info)]
}

// fenceEnd returns where a code block ends, given where its content starts.
func fenceEnd(text string, at int, fence string, indent int) int {
	for at < len(text) {
		var line string
		line, at = lineAt(text, at)
		body := strings.TrimLeft(line, " \t")
		if len(line)-len(body) < indent+4 && strings.HasPrefix(body, fence) && strings.TrimRight(body, fence[:1]+" \t") == "" {
			break
		}
	}
	return at
}

func (d *document) heading(at, level int, title string) {
	if !d.bare || level <= d.level { // a heading with no text of its own goes with its first child
		d.flush(at)
	}
	d.parts++
	clear(d.trail[level-1:])
	d.trail[level-1] = nameOf(title)
	d.level = level
	d.bare = true
	d.paragraph = noParagraph
}

func (d *document) like(code bool) Chunk {
	steps := slices.DeleteFunc(slices.Clone(d.trail[:]), func(step string) bool { return step == "" })
	return Chunk{Heading: strings.Join(steps, Separator), Code: code}
}

// mayCut notes a place between blocks. Once the open chunk is too long, it ends at an earlier one.
func (d *document) mayCut(at int) {
	for len(d.open) > 0 && at-d.at > proseBytes {
		n := group(d.cutter, d.open, proseBytes, anyNumber)
		d.cut(d.open[n-1].end, slices.ContainsFunc(d.open[:n], hasCode))
		d.open = d.open[n:]
	}
	// A blank line may lie inside a private key.
	if !d.bare && at > d.at && d.clearOfSecrets(at) == at {
		d.open = append(d.open, part[bool]{at, d.code})
		d.code = false
	}
}

func hasCode(block part[bool]) bool { return block.what }

func (d *document) block(start, end int) {
	d.mayCut(start)
	d.code = true
	d.bare = false
	d.paragraph = noParagraph
	d.mayCut(end)
}

func (d *document) cut(end int, code bool) {
	size := proseBytes
	if code && end-d.at <= MaxBytes {
		size = MaxBytes
	}
	d.fill(end, size, d.like(code))
}

func (d *document) flush(end int) {
	d.mayCut(end)
	d.cut(end, d.code || slices.ContainsFunc(d.open, hasCode))
	d.open, d.code = d.open[:0], false
}
