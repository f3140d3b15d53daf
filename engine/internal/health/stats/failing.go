package stats

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/RoaringBitmap/roaring/v2"

	"ctx/engine/excerpt"
	"ctx/engine/internal/archive"
	"ctx/engine/internal/archive/history"
	"ctx/engine/internal/archive/schema"
	"ctx/engine/internal/failure"
	"ctx/engine/record"
	"ctx/segment/storage/blob"
)

const (
	failuresRead   = 2000 // the latest failed calls
	fewestFailures = 3    // of a command that keeps failing
	failingListed  = 20
)

// Failing is a command that keeps failing.
type Failing struct {
	Command  string `json:"command"` // the program with its subcommands
	Failures int    `json:"failures"`
	Sessions int    `json:"sessions"`
	// Error is its commonest error, which it printed Repeats times.
	Error   string `json:"error,omitempty"`
	Repeats int    `json:"error_count,omitzero"`
	// EventID is the latest failure with that error.
	EventID  record.ID `json:"ctx_event_id"`
	LastSeen time.Time `json:"last_seen"`
}

// A failedRun is one failure of a command.
type failedRun struct {
	command string // empty for a call that is no such failure
	fault   failure.Fault
	doc     uint32
	id      record.ID
}

// FailingAmong returns the commands that keep failing among some events, the most failures first.
// mask is given each text before it is cut.
func FailingAmong(g *archive.Generation, events *roaring.Bitmap, mask func(string) string) []Failing {
	failed := g.Where(func(c schema.Class) bool { return c.IsEvent() && c.Status() == record.Failed && !c.Has(record.Copied) })
	failed.And(events)
	docs := g.Newest(failed, history.Always(), func(doc uint32) bool { return g.Original(doc) == doc }, failuresRead)
	slices.Sort(docs) // neighbours share a compressed block
	runs := make([]failedRun, len(docs))
	const together = 32 // so that one worker reads those neighbours
	blob.Each((len(docs)+together-1)/together, func(part int) {
		for i := part * together; i < min(len(docs), (part+1)*together); i++ {
			runs[i] = readFailure(g, docs[i], mask)
		}
	})
	runs = slices.DeleteFunc(runs, func(run failedRun) bool { return run.command == "" })
	slices.SortFunc(runs, func(a, b failedRun) int { return g.CompareAge(a.doc, b.doc) })
	byCommand := map[string][]failedRun{}
	for _, run := range runs {
		byCommand[run.command] = append(byCommand[run.command], run)
	}
	list := []Failing{}
	for _, command := range slices.Sorted(maps.Keys(byCommand)) {
		if len(byCommand[command]) >= fewestFailures {
			list = append(list, sumUp(g, byCommand[command]))
		}
	}
	slices.SortStableFunc(list, func(a, b Failing) int { return cmp.Compare(b.Failures, a.Failures) })
	return list[:min(len(list), failingListed)]
}

func readFailure(g *archive.Generation, doc uint32, mask func(string) string) failedRun {
	callDoc, ok := g.Partner(doc)
	if !ok {
		return failedRun{}
	}
	_, call := g.Event(callDoc)
	id, result := g.Event(doc)
	script := failure.ScriptOf(call, result)
	job := failure.JobOf(mask(script))
	if script == "" || !job.Failed(result) {
		return failedRun{}
	}
	run := failedRun{command: excerpt.Head(job.Name, 60), doc: doc, id: id}
	if faults := job.Causes(mask(result.Text), 1); len(faults) > 0 {
		run.fault = faults[0]
	}
	return run
}

// sumUp takes one command's failures, the latest first.
func sumUp(g *archive.Generation, runs []failedRun) Failing {
	sessions, repeats := map[uint64]bool{}, map[string]int{}
	for _, run := range runs {
		sessions[g.SessionKey(run.doc)] = true
		if run.fault.Key != "" {
			repeats[run.fault.Key]++
		}
	}
	commonest := slices.MaxFunc(runs, func(a, b failedRun) int { return repeats[a.fault.Key] - repeats[b.fault.Key] })
	return Failing{
		Command:  strings.Clone(commonest.command),
		Failures: len(runs),
		Sessions: len(sessions),
		Error:    strings.Clone(excerpt.Head(commonest.fault.Line, 200)),
		Repeats:  repeats[commonest.fault.Key],
		EventID:  commonest.id,
		LastSeen: record.TimeOf(g.Time(runs[0].doc)),
	}
}
