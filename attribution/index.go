package attribution

import (
	"slices"

	"ctx/attribution/internal/facts"
	"ctx/segment/storage/blob"
)

// Format is that of the files of facts. The caller keeps them, and opens them with blob.Open.
func Format() blob.Format { return facts.Format }

// Index is some files of facts, read as one inside a blob.Guard.
type Index struct {
	files       []*blob.File
	conventions Conventions
}

// NewIndex returns the index of files that are in the order of their records. They stay the caller's to close.
func NewIndex(files []*blob.File, conventions Conventions) *Index {
	return &Index{files: files, conventions: conventions}
}

// find returns the facts with that key, oldest record first.
func (x *Index) find(k facts.Key) (found []*facts.Fact) {
	for _, file := range x.files {
		found = slices.AppendSeq(found, facts.Find(file, k))
	}
	return found
}
