// Package chunk cuts a text into pieces that are each worth finding alone:
// Markdown at headings, JSON along key paths, source at declarations, and
// anything else at lines.
//
// No byte but white space is lost, and no chunk is longer than MaxBytes.
package chunk

import (
	"bytes"
	"encoding/json"
	"path"
	"sort"
	"strings"
	"unicode/utf8"
	"unsafe"

	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"ctx/engine/excerpt"
	"ctx/engine/internal/secret"
)

// Version is raised when files must be cut again even though they have not changed.
const Version = 1

const (
	// MaxBytes is the hard limit of a chunk. Only a code block comes near it.
	MaxBytes = 16 << 10

	textBytes  = 1500 // where plain text and JSON are cut
	proseBytes = 2400 // a section of Markdown
	codeBytes  = 4000 // a declaration
	nameLength = 120  // characters of one heading or key
)

// Separator joins the steps of a heading trail.
const Separator = " > "

// Chunk is one piece of a text.
type Chunk struct {
	Text    string
	Heading string // the trail of headings, the key path, or the declarations
	Line    int    // where it starts, from 1
	Code    bool
	Defines []string // the names that it declares, each after its module and type: sync.WaitGroup.Add
}

// Decode returns data as UTF-8 with plain newlines, or false if it is binary. A
// byte order mark decides; otherwise what is not UTF-8 is Windows-1252. The
// text may share memory with data.
func Decode(data []byte) (text string, ok bool) {
	if !utf8.Valid(data) || bytes.HasPrefix(data, []byte("\ufeff")) {
		data, _, _ = transform.Bytes(unicode.BOMOverride(charmap.Windows1252.NewDecoder()), data) // bad bytes become U+FFFD
	}
	text = unsafe.String(unsafe.SliceData(data), len(data)) // saves a copy of a large file
	if isBinary(text[:min(len(text), 8000)]) {
		return "", false
	}
	for _, pair := range [...][2]string{{"\r\n", "\n"}, {"\r", "\n"}, {"\x00", " "}} {
		text = strings.ReplaceAll(text, pair[0], pair[1])
	}
	return text, true
}

// isBinary judges by NULs, as Git does, but lets pass the stray one that exports and logs have.
func isBinary(start string) bool {
	nuls := strings.Count(start, "\x00")
	return nuls > 1+len(start)/1000 ||
		nuls > 0 && strings.ContainsFunc(start, func(r rune) bool { return r > 0 && r < '\a' || r > '\r' && r < '\x1b' })
}

// File cuts the text of a file, in the way that its name calls for.
func File(name, text string) []Chunk { return split(name, text, (*cutter).plain) }

func split(name, text string, otherwise func(*cutter)) []Chunk {
	c := newCutter(text)
	ext := strings.ToLower(path.Ext(name))
	first := strings.TrimLeft(text, " \t\n")
	switch lang := languageOf(ext); {
	case ext == ".md" || ext == ".mdx" || ext == ".markdown":
		c.markdown()
	case ext == ".json" || ext == ".jsonc":
		c.json()
	case lang != nil:
		c.source(lang, strings.TrimSuffix(path.Base(name), path.Ext(name)), declaration{}, c.shared())
	case strings.HasPrefix(text, "#!"):
		c.source(languageOf(".sh"), "", declaration{}, c.shared())
	case (strings.HasPrefix(first, "{") || strings.HasPrefix(first, "[")) && json.Valid([]byte(text)):
		c.json()
	case ext == ".txt" || ext == ".log":
		c.plain()
	default:
		otherwise(c)
	}
	return c.chunks
}

// cutter consumes a text from front to back.
type cutter struct {
	text    string
	at      int // all before it is in chunks
	line    int // of at
	parts   int // headings and declarations so far
	chunks  []Chunk
	secrets [][2]int // where credentials lie; nil until they are needed
}

func newCutter(text string) *cutter { return &cutter{text: text, line: 1} }

// shared returns the size up to which small neighbouring parts share a chunk. In a short file each
// part gets its own chunk, but a long generated file must not give a record for every line. The size
// has only three values, because a file whose size crosses a step has all its cuts moved.
func (c *cutter) shared() int {
	switch {
	case len(c.text) < 6<<10:
		return 0
	case len(c.text) < 16<<10:
		return textBytes
	default:
		return 2 * textBytes
	}
}

// crowded reports a text of so many parts that its rest is better cut as plain text.
func (c *cutter) crowded() bool { return c.parts > 200_000 }

func (c *cutter) plain() { c.fill(len(c.text), textBytes, Chunk{}) }

// take makes one chunk of the text up to end. Its other fields are copied from like.
func (c *cutter) take(end int, like Chunk) {
	if end <= c.at {
		return
	}
	piece := c.text[c.at:end]
	if body := strings.TrimLeft(piece, " \t\n"); body != "" {
		blank := piece[:strings.LastIndexByte(piece[:len(piece)-len(body)], '\n')+1]
		like.Text, like.Line = strings.TrimRight(piece[len(blank):], " \t\n"), c.line+strings.Count(blank, "\n")
		c.chunks = append(c.chunks, like)
	}
	c.at = end
	c.line += strings.Count(piece, "\n")
}

// fill makes chunks of about size bytes of the text up to end.
func (c *cutter) fill(end, size int, like Chunk) {
	for end-c.at > size {
		c.take(min(end, c.clearOfSecrets(c.boundary(size))), like)
		like.Defines = nil
	}
	c.take(end, like)
}

// clearOfSecrets moves a cut out of a credential and the words that announce
// it: half of one would not be recognised, and so not be masked.
func (c *cutter) clearOfSecrets(cut int) int {
	const lead = 200
	if c.secrets == nil {
		c.secrets = append([][2]int{}, secret.Spans(c.text)...)
	}
	next := sort.Search(len(c.secrets), func(i int) bool { return c.secrets[i][1] > cut })
	if next == len(c.secrets) {
		return cut
	}
	start, end := c.secrets[next][0], c.secrets[next][1]
	from := max(0, start-lead)
	from += strings.LastIndexByte(c.text[from:max(from, start-1)], '\n') + 1
	switch {
	case cut <= from:
		return cut
	case from > c.at && c.text[from-1] == '\n':
		return from
	case end-c.at <= MaxBytes:
		return end
	default:
		return cut
	}
}

// lineAt returns the line that starts at an offset, and where the next one starts.
func lineAt(text string, at int) (line string, next int) {
	if n := strings.IndexByte(text[at:], '\n'); n >= 0 {
		return text[at : at+n], at + n + 1
	}
	return text[at:], len(text)
}

// nameOf makes a heading or a key fit for a trail.
func nameOf(text string) string { return excerpt.Head(secret.Mask(text), nameLength) }
