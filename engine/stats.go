package engine

import (
	"time"

	"ctx/engine/core"
	"ctx/engine/stats"
	"ctx/engine/usage"
)

// Stats is how much history there is, and how ctx has been used.
type Stats struct {
	stats.History
	Usage Usage `json:"usage"`
}

// Share is a part of the history.
type Share = stats.Share

// Stats observes the root. It changes nothing.
func (e *Engine) Stats() (s Stats, err error) {
	defer e.exit(&s, &err)
	if _, err := e.settings(); err != nil {
		return s, err
	}
	err = e.view(func(g *core.Generation) error {
		s = Stats{stats.Of(g), e.usage()}
		return nil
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

// CountUse notes one use of a command, such as "search", unless counting is
// turned off. It takes microseconds and cannot fail.
func (e *Engine) CountUse(command string, failure error, took time.Duration) {
	if e.counting() && (failure == nil || e.store.Check() == nil) {
		usage.Count(e.root, command, failure != nil, took)
	}
}

// FoldUsage moves the latest counts into usage.sqlite.
func (e *Engine) FoldUsage() (err error) {
	defer e.exit(&err)
	if !e.counting() || e.store.Check() != nil {
		return nil
	}
	return usage.Fold(e.root)
}

func (e *Engine) counting() bool {
	settings, err := e.settings()
	return err == nil && settings.Usage.Enabled
}

func (e *Engine) usage() Usage {
	u := Usage{Enabled: e.counting(), Commands: []usage.Day{}, Days: []usage.Day{}}
	days, err := usage.Read(e.root)
	if u.Days = append(u.Days, days...); err != nil {
		u.Problem = usage.Path(e.root) + ": " + err.Error()
	}
	u.Commands = append(u.Commands, usage.ByCommand(days)...)
	return u
}
