package engine

import (
	"context"

	"ctx/engine/internal/derived"
	"ctx/engine/internal/health"
	"ctx/engine/internal/health/doctor"
	"ctx/engine/internal/health/stats"
	"ctx/engine/internal/ingest"
	"ctx/engine/internal/upkeep"
)

// Status is the state of a data root.
type Status = health.Status

// Health says how the last import of each source went.
type Health = health.Health

// AgentSources says where one agent's history was looked for, and what was found.
type AgentSources = health.AgentSources

// SourceRoot is one folder or file in which ctx looks for an agent's history.
type SourceRoot = health.SourceRoot

// Stats is how much history there is, and how ctx has been used.
type Stats = health.Stats

// FailingCommand is a command that keeps failing.
type FailingCommand = stats.Failing

// Share is the counts for one agent, project, model or week.
type Share = health.Share

// Usage is the counts of commands.
type Usage = health.Usage

// Diagnosis is the outcome of Doctor's checks.
type Diagnosis = health.Diagnosis

// Check is one finding of Doctor.
type Check = doctor.Check

// SourceHealth is one source that has a problem or is gone.
type SourceHealth = ingest.SourceHealth

// Coverage says how many of Core's records a derived index covers.
type Coverage = derived.Coverage

// CheckOK is the status of one of Doctor's checks that found nothing wrong.
const CheckOK = doctor.OK

// Status observes the root. It changes nothing.
func (e *Engine) Status(ctx context.Context) (status Status, err error) {
	defer e.exit(&status, &err)
	return e.observer.Status(ctx)
}

// Sources reports on every agent that ctx knows, those with history first. It
// changes nothing, and works before there is a data root.
func (e *Engine) Sources(ctx context.Context) (all []AgentSources, err error) {
	defer e.exit(&all, &err)
	return e.observer.Sources(ctx)
}

// Stats counts the history that passes a filter, and its tokens. It changes nothing.
func (e *Engine) Stats(ctx context.Context, f Filter) (s Stats, err error) {
	defer e.exit(&s, &err)
	return e.observer.Stats(ctx, f)
}

// Doctor examines the root and changes nothing. With deep it verifies every checksum.
func (e *Engine) Doctor(ctx context.Context, deep bool) (d Diagnosis, err error) {
	defer e.exit(&d, &err)
	return e.observer.Doctor(ctx, deep)
}

// Use is one run of a command, for the usage counts.
type Use = upkeep.Use

// CountUse notes a use for Stats, unless counting is turned off. It cannot fail.
func (e *Engine) CountUse(ctx context.Context, use Use) { e.upkeep.CountUse(ctx, use) }
