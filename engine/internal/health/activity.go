package health

import (
	"context"

	"github.com/RoaringBitmap/roaring/v2"

	"ctx/engine/internal/archive"
	"ctx/engine/internal/health/stats"
	"ctx/engine/internal/query"
)

// Activity is how much history there is, down to the day.
type Activity struct {
	stats.History
	Days []Share // those with events, oldest first, each named by its local date
}

// Activity counts the events of sessions that pass a filter. Notes are no activity.
func (ob *Observer) Activity(ctx context.Context, f query.Filter) (a Activity, err error) {
	err = ob.Reader.ViewEvents(ctx, f, func(g *archive.Generation, events *roaring.Bitmap) {
		a.History, a.Days = stats.WithDays(g, roaring.And(events, g.History()))
	})
	return a, err
}
