package query

import (
	"cmp"
	"maps"
	"slices"
	"sync"

	"ctx/attribution"
	"ctx/engine/internal/archive"
	"ctx/engine/internal/query/wording"
	"ctx/engine/record"
	"ctx/segment/storage/blob"
)

const (
	mostCitations = 3  // calls that are shown for one credit
	mostAssents   = 20 // requests such as "continue" that are passed over on the way to one that explains a call
	requestLength = 200
)

// A blameViewer describes each session and call of an answer once.
type blameViewer struct {
	*Reader
	g        *archive.Generation
	sessions map[uint64]Session
	calls    map[uint32]Citation
	turns    map[uint64][]uint32 // each session's requests, in order
	requests map[uint32]Citation // with only the request set
}

func (rd *Reader) newBlameViewer(g *archive.Generation) *blameViewer {
	return &blameViewer{rd, g, map[uint64]Session{}, map[uint32]Citation{}, map[uint64][]uint32{}, map[uint32]Citation{}}
}

func (v *blameViewer) view(a *attribution.Answer) Blame {
	v.prepare(a)
	blame := Blame{Outcome: a.Outcome, Reason: a.Reason, Path: a.Path, Matches: make([]BlameMatch, 0, len(a.Matches))}
	if p := a.Pull; p != nil {
		blame.PullRequest = &PullRequest{p.Repository, p.Number, v.credits(p.CreatedBy), v.credits(p.MergedBy)}
	}
	lines := v.MaskedLines(a.Content)
	for _, m := range a.Matches {
		match := BlameMatch{
			From: m.From, To: m.To, Commit: m.Commit, Subject: m.Subject, Outcome: m.Outcome,
			Reason: m.Reason, WrittenBy: v.credits(m.WrittenBy), CommittedBy: v.credits(m.CommittedBy), Candidates: v.credits(m.Candidates),
		}
		if m.From > 0 {
			match.Lines = lines[m.From-1 : m.To : m.To]
		}
		if m.Time != 0 {
			match.Date = record.TimeOf(m.Time * 1000)
		}
		for _, r := range m.Rewrites {
			match.Rewrites = append(match.Rewrites, Rewrite{r.Commit, v.credits(r.By)})
		}
		blame.Matches = append(blame.Matches, match)
	}
	return blame
}

// prepare describes an answer's calls on all cores, each in the order of storage, since each takes a block to be decompressed.
func (v *blameViewer) prepare(a *attribution.Answer) {
	const worthAWorker = 16
	var calls []attribution.Citation
	for _, m := range a.Matches {
		credits := slices.Concat(m.WrittenBy, m.CommittedBy, m.Candidates)
		for _, r := range m.Rewrites {
			credits = append(credits, r.By...)
		}
		for _, c := range credits {
			calls = append(calls, c.Citations[:min(len(c.Citations), mostCitations)]...)
		}
	}
	slices.SortFunc(calls, func(a, b attribution.Citation) int { return cmp.Compare(a.Call, b.Call) })
	calls = slices.DeleteFunc(slices.Compact(calls), func(c attribution.Citation) bool { return v.calls[c.Call].Call != "" })
	var workers []*blameViewer
	var group sync.WaitGroup
	for share := range slices.Chunk(calls, max(worthAWorker, len(calls)/blob.Workers()+1)) {
		w := v.newBlameViewer(v.g)
		maps.Copy(w.sessions, v.sessions)
		maps.Copy(w.turns, v.turns)
		maps.Copy(w.requests, v.requests)
		workers = append(workers, w)
		group.Go(func() {
			_ = blob.Guard(func() error { // the view meets any damage again
				for _, c := range share {
					w.expect(c)
				}
				return nil
			})
		})
	}
	group.Wait()
	for _, w := range workers {
		maps.Copy(v.sessions, w.sessions)
		maps.Copy(v.calls, w.calls)
	}
}

// expect describes a call and its session before they are asked for.
func (v *blameViewer) expect(c attribution.Citation) {
	v.session(c.Session)
	v.citation(c)
}

func (v *blameViewer) credits(credits []attribution.Credit) []Credit {
	views := make([]Credit, len(credits))
	for i, c := range credits {
		views[i] = Credit{Session: v.session(c.Session), LineCount: c.Lines}
		for _, cited := range c.Citations[:min(len(c.Citations), mostCitations)] {
			views[i].Citations = append(views[i].Citations, v.citation(cited))
		}
	}
	return views
}

func (v *blameViewer) session(key uint64) Session {
	if _, seen := v.sessions[key]; !seen {
		v.sessions[key] = v.sessionView(v.g, key)
	}
	return v.sessions[key]
}

func (v *blameViewer) citation(cited attribution.Citation) Citation {
	c, seen := v.calls[cited.Call]
	if seen {
		return c
	}
	c = v.explanation(v.requestsBefore(cited))
	id, call := v.g.Event(cited.Call)
	c.Event, c.Timestamp, c.Call = id, record.TimeOf(call.Time), v.callLine(call)
	if cited.Result != cited.Call {
		c.Result = v.g.Record(cited.Result).ID
	}
	v.calls[cited.Call] = c
	return c
}

// explanation quotes the latest of some requests that says what to do: "yes, go
// ahead" explains no change, and the request before it does.
func (v *blameViewer) explanation(requests []uint32) (latest Citation) {
	for _, doc := range slices.Backward(requests[max(0, len(requests)-mostAssents-1):]) {
		c, seen := v.requests[doc]
		if !seen {
			id, request := v.g.Event(doc)
			c.Request, c.RequestID = wording.Request(v.PlainText(request), requestLength), &id
			v.requests[doc] = c
		}
		if !wording.IsAssent(c.Request) {
			return c
		}
		if latest.RequestID == nil {
			latest = c
		}
	}
	return latest
}

// requestsBefore returns the requests that came before a call, in order. A
// sub-agent whose brief is not on record has those that its parent had at the time.
func (v *blameViewer) requestsBefore(cited attribution.Citation) []uint32 {
	turns := v.turnsOf(cited.Session)
	if count, _ := v.g.Seek(turns, v.g.Sequence(cited.Call)); count > 0 {
		return turns[:count]
	}
	parent := v.session(cited.Session).Parent
	if parent == nil {
		return nil
	}
	turns = v.turnsOf(parent.Key())
	for len(turns) > 0 && v.g.Time(turns[len(turns)-1]) > v.g.Time(cited.Call) {
		turns = turns[:len(turns)-1]
	}
	return turns
}

func (v *blameViewer) turnsOf(session uint64) []uint32 {
	turns, seen := v.turns[session]
	if !seen {
		turns = slices.DeleteFunc(v.g.EventsOf(session).ToArray(), func(doc uint32) bool { return !v.g.Class(doc).IsRequest() })
		slices.SortFunc(turns, func(a, b uint32) int { return cmp.Compare(v.g.Sequence(a), v.g.Sequence(b)) })
		v.turns[session] = turns
	}
	return turns
}
