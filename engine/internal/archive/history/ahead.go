package history

import (
	"sync"

	"ctx/engine/internal/archive/schema"
	"ctx/segment/storage/blob"
)

// ReadAhead loads, on another core, what ranking and showing some records will read: their
// columns, their packs and the decompressor. In a fresh process those first reads take a tenth of
// a search. The caller waits for running before it unpins the generation.
func (h *Reader) ReadAhead(docs []uint32, running *sync.WaitGroup) {
	if len(docs) == 0 || h.Excerpt != nil || blob.Workers() == 1 || h.readAhead.Swap(true) {
		return
	}
	running.Go(func() {
		_ = blob.Guard(func() error { // whoever needs a damaged page meets it too
			for _, column := range [...]int{schema.ColOrigin, schema.ColTime, schema.ColID, schema.ColSequence, schema.ColText} {
				for _, doc := range docs {
					h.Index.Value(column, doc)
				}
			}
			h.Session(h.SessionKey(docs[0]))
			h.Places.Atlas()
			for _, doc := range docs[:min(len(docs), 10)] {
				h.packs.Locate(doc)
			}
			return nil
		})
	})
}
