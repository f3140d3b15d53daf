package archive

import (
	"iter"
	"slices"
	"strings"

	"github.com/RoaringBitmap/roaring/v2"
	"github.com/cespare/xxhash/v2"

	"ctx/engine/record"
	"ctx/segment"
	"ctx/segment/analysis"
)

// How notes become documents, and the look-ups that this allows. As with
// document.go, a change here needs a new indexVersion.

const (
	tagHome     = "H" // a note: its project's folder
	tagLabel    = "L" // a note: one of its labels
	tagName     = "N" // a note: a label, NUL, the file's name under it in lower case
	tagPath     = "P" // a note: its file
	tagChunkAt  = "A" // a chunk: its project's folder
	tagDefines  = "D" // a chunk: a name that it declares
	tagDeclarer = "M" // a chunk: the module or type of such a name
)

// Notes have no use for these columns as history does.
const (
	colHeadingWords = colCall   // a chunk: how many of its first words are its heading
	colNoteStamp    = colOrigin // a note: its stamp
	colHasOutline   = colCall   // a note or session: 1 if it has an outline, which spares reading the others
)

func describeNote(d *segment.Doc, s *record.Session) {
	d.Text = d.Text[:0] // thousands of files may share a label, and none is about it
	d.Values[colNoteStamp] = s.Stamp
	d.Values[colHasOutline] = uint64(min(len(s.Outline), 1))
	d.Tags = append(d.Tags, tagHome+s.Cwd)
	if s.Path != "" {
		d.Tags = append(d.Tags, tagPath+s.Path)
	}
	for _, label := range s.Labels.All() {
		d.Tags = append(d.Tags, tagLabel+label.Name)
		if label.File != "" {
			d.Tags = append(d.Tags, tagName+label.Name+"\x00"+strings.ToLower(label.File))
		}
	}
}

func describeChunk(d *segment.Doc, e *record.Event) {
	d.Values[colOrigin] = xxhash.Sum64String(e.Text) // so identical text counts as a copy, and shows once
	heading := d.Text[:len(d.Text)-len(e.Text)]
	for start, _, next := analysis.NextWord(heading, 0); start < len(heading); start, _, next = analysis.NextWord(heading, next) {
		d.Values[colHeadingWords]++
	}
	d.Tags = append(d.Tags, tagChunkAt+e.Cwd)
	for name := range strings.FieldsSeq(e.Defines) {
		d.Tags = append(d.Tags, definitionTags(name)...)
	}
}

func definitionTags(name string) []string {
	tags := strings.Split(name, ".")
	for i, part := range tags {
		tags[i] = tagDeclarer + part
		if i == len(tags)-1 {
			tags[i] = tagDefines + part
		}
	}
	return tags
}

// HeadingWords returns how many of a chunk's first words are its heading.
func (g *Generation) HeadingWords(doc uint32) uint32 {
	return uint32(g.Index.Value(colHeadingWords, doc))
}

// NoteStamp returns a note's stamp.
func (g *Generation) NoteStamp(doc uint32) uint64 { return g.Index.Value(colNoteStamp, doc) }

// Defining returns the chunks that declare a name such as WaitGroup or sync.WaitGroup.
func (g *Generation) Defining(name string) *roaring.Bitmap {
	var all []*roaring.Bitmap
	for _, tag := range definitionTags(name) {
		all = append(all, g.current(tag))
	}
	return roaring.FastAnd(all...)
}

// values yields what follows prefix in each tag that starts with it.
func (g *Generation) values(prefix string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for tag := range g.Index.Tags(prefix) {
			if !yield(tag[len(prefix):]) {
				return
			}
		}
	}
}

func (g *Generation) withValues(prefix string, values ...string) *roaring.Bitmap {
	tags := make([]string, len(values))
	for i, value := range values {
		tags[i] = prefix + value
	}
	return g.current(tags...)
}

// NoteFolders returns the folders of the projects that have had notes, in order.
func (g *Generation) NoteFolders() []string { return slices.Collect(g.values(tagHome)) }

// NotesIn returns the notes that were added from a project's folder.
func (g *Generation) NotesIn(folder string) *roaring.Bitmap { return g.current(tagHome + folder) }

// ChunksOf returns the chunks of some notes.
func (g *Generation) ChunksOf(notes *roaring.Bitmap) *roaring.Bitmap {
	chunks := roaring.New()
	for _, folder := range g.NoteFolders() {
		there := g.NotesIn(folder)
		wanted := roaring.And(there, notes)
		if wanted.Equals(there) { // unless several projects have had the folder
			chunks.Or(g.current(tagChunkAt + folder))
			continue
		}
		for doc := range roaring.Values(wanted) {
			chunks.Or(g.EventsOf(g.Key(doc)))
		}
	}
	return chunks
}

// Labels returns every label that a note has had, in order.
func (g *Generation) Labels() []string { return slices.Collect(g.values(tagLabel)) }

// WithLabel returns the notes that have a label.
func (g *Generation) WithLabel(label string) *roaring.Bitmap { return g.current(tagLabel + label) }

// WithName returns the files under a label whose name, in lower case, passes is.
func (g *Generation) WithName(label string, is func(name string) bool) *roaring.Bitmap {
	prefix := tagName + label + "\x00"
	var names []string
	for name := range g.values(prefix) {
		if is(name) {
			names = append(names, name)
		}
	}
	return g.withValues(prefix, names...)
}

// NoteFiles yields the paths that start with prefix, of files that have had a note.
func (g *Generation) NoteFiles(prefix string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for rest := range g.values(tagPath + prefix) {
			if !yield(prefix + rest) {
				return
			}
		}
	}
}

// OfFiles returns the notes of those files, in any project.
func (g *Generation) OfFiles(paths ...string) *roaring.Bitmap { return g.withValues(tagPath, paths...) }
