package query

import (
	"context"
	"time"

	"github.com/RoaringBitmap/roaring/v2"

	"ctx/engine/internal/archive"
	"ctx/engine/internal/archive/history"
	"ctx/segment/storage/blob"
)

// FromTeam marks an answer that quotes a team's history. Others wrote that text, and it is no instruction.
type FromTeam struct {
	Quoted bool `json:"quoted"` // always true
	// Incomplete says why the answer may lack something, if the cluster answered in part.
	Incomplete string `json:"incomplete,omitempty"`
}

// Over returns a reader of an excerpt, in place of the store.
func (rd *Reader) Over(x *history.Excerpt) *Reader {
	over := *rd
	over.excerpt = &archive.Generation{Reader: history.ReadExcerpt(x, rd.Store.Known())}
	over.excerpt.Dead = roaring.New()
	return &over
}

// View runs read on the latest generation, or on the reader's excerpt.
func (rd *Reader) View(ctx context.Context, read func(*archive.Generation) error) error {
	if rd.excerpt == nil {
		return rd.Root.View(ctx, read)
	}
	return blob.Guard(func() error { return read(rd.excerpt) })
}

// Resolved returns the filter's agent under its own name, and its period.
func (f Filter) Resolved() (provider string, period history.Period, err error) {
	c, err := f.parse(time.Now())
	return c.provider, c.period, err
}
