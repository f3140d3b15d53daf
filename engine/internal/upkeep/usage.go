package upkeep

import (
	"time"

	"ctx/engine/internal/health/usage"
)

// CountUse notes one use of a command, such as "search", unless counting is
// turned off. It takes microseconds and cannot fail.
func (up *Upkeep) CountUse(command string, failure error, took time.Duration) {
	if up.Counting() && (failure == nil || up.Store.Check() == nil) {
		usage.Count(up.Path, command, failure != nil, took)
	}
}

// FoldUsage moves the latest counts into usage.sqlite.
func (up *Upkeep) FoldUsage() (err error) {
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
