package history

import (
	"iter"
	"slices"

	"github.com/RoaringBitmap/roaring/v2"

	"ctx/engine/internal/archive/schema"
	"ctx/engine/record"
)

// Notes looks up notes and their chunks.
type Notes struct{ h *Reader }

// HeadingWords returns how many of a chunk's first words are its heading.
func (n Notes) HeadingWords(doc uint32) uint32 {
	return uint32(n.h.Index.Value(schema.ColHeadingWords, doc))
}

// All returns the notes that have chunks.
func (n Notes) All() *roaring.Bitmap { return n.h.OfProvider(record.NotesProvider) }

// HasStamp reports whether a note was made from its file when that had this stamp.
func (n Notes) HasStamp(doc uint32, stamp uint64) bool {
	return n.h.Index.Tagged(schema.KeyTag(schema.TagNoteStamp, stamp)).Contains(doc)
}

// Defining returns the chunks that declare a name such as WaitGroup or sync.WaitGroup.
func (n Notes) Defining(name string) *roaring.Bitmap {
	var all []*roaring.Bitmap
	for _, tag := range schema.DefinitionTags(name) {
		all = append(all, n.h.WithTags(tag))
	}
	return roaring.FastAnd(all...)
}

// Folders returns the folders of the projects that have had notes, in order.
func (n Notes) Folders() []string { return slices.Collect(n.h.values(schema.TagNoteFolder)) }

// InFolder returns the notes that were added from a project's folder.
func (n Notes) InFolder(folder string) *roaring.Bitmap {
	return n.h.WithTags(schema.TagNoteFolder + folder)
}

// ChunksOf returns the chunks of some notes.
func (n Notes) ChunksOf(notes *roaring.Bitmap) *roaring.Bitmap {
	chunks := roaring.New()
	for _, folder := range n.Folders() {
		there := n.InFolder(folder)
		wanted := roaring.And(there, notes)
		if wanted.Equals(there) { // unless several projects have had the folder
			chunks.Or(n.h.WithTags(schema.TagChunkFolder + folder))
			continue
		}
		for doc := range roaring.Values(wanted) {
			chunks.Or(n.h.EventsOf(n.h.Key(doc)))
		}
	}
	return chunks
}

// Labels returns every label that a note has had, in order.
func (n Notes) Labels() []string { return slices.Collect(n.h.values(schema.TagNoteLabel)) }

// WithLabel returns the notes that have a label.
func (n Notes) WithLabel(label string) *roaring.Bitmap {
	return n.h.WithTags(schema.TagNoteLabel + label)
}

// WithName returns the files under a label whose name, in lower case, passes is.
func (n Notes) WithName(label string, is func(name string) bool) *roaring.Bitmap {
	prefix := schema.TagNoteName + label + "\x00"
	var names []string
	for name := range n.h.values(prefix) {
		if is(name) {
			names = append(names, name)
		}
	}
	return n.h.withValues(prefix, names...)
}

// Files yields the paths that start with prefix, of files that have had a note.
func (n Notes) Files(prefix string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for rest := range n.h.values(schema.TagNotePath + prefix) {
			if !yield(prefix + rest) {
				return
			}
		}
	}
}

// OfFiles returns the notes of those files, in any project.
func (n Notes) OfFiles(paths ...string) *roaring.Bitmap {
	return n.h.withValues(schema.TagNotePath, paths...)
}

// placeChunk gives a stored chunk its present place, line and heading. One that
// was superseded keeps the line and heading that it had.
func (n Notes) placeChunk(doc uint32, chunk *record.Event) {
	var move record.Move
	chunk.Sequence, move = n.h.layout(chunk.Session.Key()).Find(chunk.Sequence)
	if !n.h.dead.Contains(doc) && !chunk.Flags.Has(record.Retired) {
		move.Apply(chunk)
	}
}
