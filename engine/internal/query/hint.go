package query

import (
	"context"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/RoaringBitmap/roaring/v2"

	"ctx/engine/excerpt"
	"ctx/engine/internal/archive"
	"ctx/engine/internal/archive/history"
	"ctx/engine/internal/archive/schema"
	"ctx/engine/internal/failure"
	"ctx/engine/internal/tool"
	"ctx/engine/record"
)

const (
	hintCandidates = 24 // the latest failures with the fault's words that are read
	hintFaults     = 3  // the first faults of an earlier failure that are compared
	hintCalls      = 40 // the calls after it in which its job must have succeeded
	hintLength     = 160
)

// HintRequest asks whether a command's error has been met before in this project, and overcome.
type HintRequest struct {
	Command string
	Output  string
	// MayHaveSucceeded says that the command's exit status is unknown.
	MayHaveSucceeded bool
	// Before, if set, leaves out all that happened from then on.
	Before time.Time
}

// Hint is an earlier failure with the same error, and what then worked.
type Hint struct {
	Found     bool      `json:"found"`
	Error     string    `json:"error,omitempty"` // the line that both printed
	EventID   record.ID `json:"ctx_event_id,omitzero"`
	SessionID record.ID `json:"ctx_session_id,omitzero"`
	Timestamp time.Time `json:"timestamp,omitzero"`
	// Worked is the command that then did the job. It is empty if that was the same command again.
	Worked string `json:"worked,omitempty"`
	// Edited and Ran are what came between: the names of files, and the last commands that may have changed something.
	Edited []string `json:"edited,omitempty"`
	Ran    []string `json:"ran,omitempty"`
	// Escalated says that the command worked once the agent had asked to run it outside its sandbox.
	Escalated bool `json:"escalated,omitzero"`
}

// Hint seeks the latest failure with the same fault in this project, after which its job succeeded.
// It leaves out those that the caller's model can still see.
func (rd *Reader) Hint(ctx context.Context, req HintRequest) (hint Hint, err error) {
	if err := ctx.Err(); err != nil {
		return hint, err
	}
	job := failure.JobOf(req.Command)
	if req.MayHaveSucceeded && job.Looks { // what it prints may quote any error
		return hint, nil
	}
	faults := job.Causes(rd.Mask(req.Output), 1)
	if len(faults) == 0 || len(faults[0].Words()) == 0 {
		return hint, nil
	}
	period := history.Always()
	if !req.Before.IsZero() {
		period.Until = req.Before.UnixMilli() - 1
	}
	err = rd.View(ctx, func(g *archive.Generation) error {
		failed := g.Where(func(c schema.Class) bool { return c.IsEvent() && c.Status() == record.Failed && !c.Has(record.Copied) })
		failed = withAllWords(g, strings.Join(faults[0].Words(), " "), failed)
		if failed.IsEmpty() {
			return nil
		}
		here := g.Places.WorkedOn(rd.projectHere(ctx, g))
		if id, ok := ctx.Value(callerKey{}).(record.ID); ok {
			failed.AndNot(inContext(g, id.Key(), period))
		}
		failed.AndNot(here.Outside)
		for _, doc := range g.Newest(failed, period, inSessions(g, here.Sessions), hintCandidates) {
			hint = rd.hintFrom(g, doc, faults[0], period)
			if hint.Found || ctx.Err() != nil {
				break
			}
		}
		return nil
	})
	return hint, err
}

// inContext returns the events that a session's model can still see: those since it was last compacted.
func inContext(g *archive.Generation, session uint64, period history.Period) *roaring.Bitmap {
	events := roaring.New()
	for _, doc := range slices.Backward(g.Timeline(session)) {
		if g.Class(doc).Type() == record.Summary && period.Holds(g.Time(doc)) {
			break
		}
		events.Add(doc)
	}
	return events
}

// inSessions returns a test for the events of some sessions that are no copies.
func inSessions(g *archive.Generation, sessions *roaring.Bitmap) func(doc uint32) bool {
	return func(doc uint32) bool {
		session, ok := g.Find(g.SessionKey(doc))
		return ok && sessions.Contains(session) && g.Original(doc) == doc
	}
}

// hintFrom follows a session from a failed result to where its job succeeded.
func (rd *Reader) hintFrom(g *archive.Generation, failed uint32, fault failure.Fault, period history.Period) Hint {
	id, event := g.Event(failed)
	call, result := pairOf(g, failed, event)
	hasFault := func(f failure.Fault) bool { return f.Key == fault.Key }
	script := failure.ScriptOf(call, result)
	job := failure.JobOf(script)
	faults := job.Causes(rd.Mask(result.Text), hintFaults)
	at := slices.IndexFunc(faults, hasFault)
	if at < 0 || script == "" || !job.Failed(result) {
		return Hint{}
	}
	hint := Hint{Error: excerpt.Head(faults[at].Line, hintLength), EventID: id, SessionID: event.Session, Timestamp: record.TimeOf(event.Time)}
	left := hintCalls
	for doc := range g.Walk(failed, history.Later) {
		if g.Class(doc).Type() != record.ToolCall {
			continue
		}
		left--
		_, next := g.Event(doc)
		_, outcome := pairOf(g, doc, next)
		if left < 0 || !period.Holds(max(outcome.Time, 1)) {
			break
		}
		if outcome.Status != record.OK {
			continue
		}
		for _, e := range tool.Done(next.Tool, next.Arguments, outcome.Result).Edits {
			if name := path.Base(strings.ReplaceAll(rd.Mask(e.Path), `\`, "/")); !slices.Contains(hint.Edited, name) {
				hint.Edited = append(hint.Edited, name)
			}
		}
		again := failure.ScriptOf(next, outcome)
		if again == "" {
			continue
		}
		line := excerpt.Head(rd.Mask(again), hintLength)
		nextJob := failure.JobOf(again)
		isSameJob := nextJob.Covers(job) || failure.Rewords(again, script) && nextJob.Looks == job.Looks
		switch {
		case !isSameJob:
			if !nextJob.Looks {
				hint.Ran = append(hint.Ran[max(0, len(hint.Ran)-1):], line)
			}
		case nextJob.Skips(fault):
		case len(failure.Faults(outcome.Text, 1)) == 0: // a pipe may have hidden its failure
			if again != script {
				hint.Worked = line
			}
			hint.Escalated = leavesSandbox(next) && !leavesSandbox(call)
			hint.Found = hint.Worked != "" || hint.Escalated || len(hint.Edited)+len(hint.Ran) > 0
			if !hint.Found { // it passed by chance, which teaches nothing
				return Hint{}
			}
			return hint
		}
	}
	return Hint{}
}

func leavesSandbox(call *record.Event) bool {
	return strings.Contains(call.Arguments, "require_escalated") || strings.Contains(call.Arguments, `"with_escalated_permissions":true`) ||
		strings.Contains(call.Arguments, `"dangerouslyDisableSandbox":true`)
}
