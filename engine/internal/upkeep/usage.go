package upkeep

import (
	"context"
	"time"

	"ctx/engine/internal/health/usage"
)

// Use is one run of a command.
type Use struct {
	Command string // such as "search"
	Failure error
	Took    time.Duration
	// Slow marks a command that can spare the milliseconds to move the latest counts into usage.sqlite.
	Slow bool
}

// CountUse notes a use, unless counting is turned off. It cannot fail.
func (up *Upkeep) CountUse(ctx context.Context, use Use) {
	if up.Counting() && (use.Failure == nil || up.Store.Check() == nil) {
		usage.Count(up.Path, use.Command, use.Failure != nil, use.Took)
	}
	if use.Slow && ctx.Err() == nil {
		_ = up.foldUsage() // the next one tries again
	}
}

// foldUsage moves the latest counts into usage.sqlite.
func (up *Upkeep) foldUsage() error {
	if !up.Counting() || up.Store.Check() != nil {
		return nil
	}
	return usage.Fold(up.Path)
}

// Counting reports whether the settings let ctx count its use.
func (up *Upkeep) Counting() bool {
	settings, err := up.Settings()
	return err == nil && settings.Usage.Enabled
}
