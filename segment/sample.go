package segment

import "ctx/segment/storage/blob"

// Collection describes all the documents of an index that is kept elsewhere.
type Collection struct {
	Texts, Words uint64         // how many documents have words, and how many words those have
	Docs         map[string]int // for the terms of a query, how many documents have each
}

// Sample returns an index, in memory, of the builder's documents. They are a few of a
// collection, whose statistics score them: among a query's best hits, its rarest word is common.
func (b *Builder) Sample(of Collection) *Index {
	s, _ := read(blob.InMemory(Format, b.writeSections), b.schema) // it was written just now
	ix := NewIndex([]*Segment{s})
	if of.Texts > ix.totals.texts {
		ix.totals = totals{of.Texts, of.Words}
	}
	ix.collection = of
	return ix
}

// Population is Len or, for a sample, the size of its collection.
func (ix *Index) Population() int { return max(ix.Len(), int(ix.collection.Texts)) }
