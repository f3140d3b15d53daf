package archive

import (
	"sync"

	"ctx/segment/storage/blob"
)

// ReadAhead brings in, on another core, what ranking and showing some records
// will read: their columns, their packs and the decompressor. In a fresh process
// those first touches are a tenth of a search. Wait for it before unpinning g.
func (g *Generation) ReadAhead(docs []uint32, running *sync.WaitGroup) {
	if len(docs) == 0 || blob.Workers() == 1 || g.readAhead.Swap(true) {
		return
	}
	running.Go(func() {
		_ = blob.Guard(func() error { // whoever needs a damaged page meets it too
			for _, column := range [...]int{colOrigin, colTime, colID, colSequence, colText} {
				for _, doc := range docs {
					g.Index.Value(column, doc)
				}
			}
			g.Session(g.SessionKey(docs[0]))
			for _, doc := range docs[:min(len(docs), 10)] {
				g.locate(doc)
			}
			return nil
		})
	})
}
