package attribution

import (
	"ctx/attribution/internal/facts"
	"ctx/segment/storage/blob"
	"ctx/segment/storage/vfs"
)

// Writer gathers the facts for one file.
type Writer struct {
	conventions Conventions
	facts       []*facts.Fact
	size        int
}

// NewWriter returns a Writer that has no facts yet.
func NewWriter(conventions Conventions) *Writer { return &Writer{conventions: conventions} }

// Add records what a tool call did. It keeps no reference to a.
func (w *Writer) Add(a *Activity) { w.add(facts.OfActivity(a, w.conventions)) }

// AddCheckout records where a session started.
func (w *Writer) AddCheckout(c Checkout) { w.add(facts.OfCheckout(c, w.conventions)) }

func (w *Writer) add(found []*facts.Fact) {
	const overhead = 200 // about what a fact takes besides its lines
	w.facts = append(w.facts, found...)
	for _, f := range found {
		w.size += overhead + len(f.Lines) + len(f.Removed)
	}
}

// Size is about how many bytes the facts take.
func (w *Writer) Size() int { return w.size }

// Write writes the facts as a file in dir.
func (w *Writer) Write(fs vfs.FS, dir string) (blob.Draft, error) {
	var batch facts.Batch
	for _, f := range w.facts {
		batch.Add(f)
	}
	return batch.Write(fs, dir)
}

// Merge writes the facts of several files as one in dir, less those that keep refuses. It runs inside a blob.Guard.
func Merge(fs vfs.FS, dir string, files []*blob.File, keep func(Citation) bool) (blob.Draft, error) {
	var batch facts.Batch
	for _, file := range files {
		for f := range facts.All(file) {
			if keep(f.Citation) {
				batch.Add(f)
			}
		}
	}
	return batch.Write(fs, dir)
}
