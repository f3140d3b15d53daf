package health

import (
	"context"

	"github.com/RoaringBitmap/roaring/v2"

	"ctx/engine/internal/archive"
	"ctx/engine/internal/health/stats"
	"ctx/engine/internal/health/usage"
	"ctx/engine/internal/query"
	"ctx/segment/storage/blob"
)

// Stats is how much history there is, and how ctx has been used.
type Stats struct {
	stats.History
	Failing []stats.Failing `json:"failing_commands"`
	Usage   Usage           `json:"usage"`
}

// Share is a part of the history.
type Share = stats.Share

// Stats counts the events that pass a filter. It changes nothing.
func (ob *Observer) Stats(ctx context.Context, f query.Filter) (s Stats, err error) {
	if _, err := ob.Settings(); err != nil {
		return s, err
	}
	err = ob.Reader.ViewEvents(ctx, f, func(g *archive.Generation, events *roaring.Bitmap) {
		blob.Together(
			func() { s.History = stats.Of(g, events) },
			func() { s.Failing = stats.FailingAmong(g, events, ob.Reader.Mask) },
			func() { s.Usage = ob.usage() },
		)
	})
	return s, err
}

// Usage is the counts of commands.
type Usage struct {
	Enabled  bool        `json:"enabled"`
	Commands []usage.Day `json:"commands"` // totals over all days, most used first
	Days     []usage.Day `json:"days"`
	Problem  string      `json:"problem,omitempty"` // why some are missing
}

func (ob *Observer) usage() Usage {
	u := Usage{Enabled: ob.Upkeep.Counting(), Commands: []usage.Day{}, Days: []usage.Day{}}
	days, err := usage.Read(ob.Path)
	u.Days = append(u.Days, days...)
	if err != nil {
		u.Problem = usage.Path(ob.Path) + ": " + err.Error()
	}
	u.Commands = append(u.Commands, usage.ByCommand(days)...)
	return u
}
