package query

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/RoaringBitmap/roaring/v2"

	"ctx/attribution"
	"ctx/engine/excerpt"
	"ctx/engine/internal/archive"
	"ctx/engine/internal/archive/schema"
	"ctx/engine/internal/changes"
	"ctx/engine/internal/fault"
	"ctx/engine/internal/ingest"
	"ctx/engine/internal/query/wording"
	"ctx/engine/record"
)

const (
	defaultRecapSessions = 3
	recapMentions        = 2000 // the latest calls that speak of a commit, and are looked at
	recapCommits         = 3
)

// RecapRequest asks where work stopped: in one session, or in a project's latest.
type RecapRequest struct {
	Session   string `json:"session,omitempty" jsonschema:"one session, in place of the project's latest"`
	Workspace string `json:"workspace,omitempty" jsonschema:"a path or a project's name; this project by default"`
	Limit     int    `json:"limit,omitempty" jsonschema:"sessions; 3 by default"`
	Refresh   string `json:"refresh,omitempty" jsonschema:"background, wait or off"`
	// Since and AllProjects ask for what was done in a period, by project. Limit is then for each project.
	Since       string `json:"since,omitempty" jsonschema:"what was done since, such as 7d or monday"`
	AllProjects bool   `json:"all_projects,omitempty"`
	// OnlyThisProject leaves out the projects below a working folder that is in no repository, such as the home folder.
	OnlyThisProject bool `json:"-"`
}

// Validate checks the request without touching storage.
func (r RecapRequest) Validate() error {
	return cmp.Or(fault.InRange("limit", r.Limit, 100), ingest.ValidateRefresh(r.Refresh), r.validatePeriod())
}

// Recap is the latest sessions, newest first. All its text is quoted.
type Recap struct {
	Workspace string           `json:"workspace,omitempty"`
	Sessions  []SessionRecap   `json:"sessions"`
	Freshness ingest.Freshness `json:"freshness"`
	// A recap of a period has these too.
	Since    time.Time      `json:"since,omitzero"`
	Projects []ProjectRecap `json:"projects,omitzero"`
}

// SessionRecap is where one session stopped.
type SessionRecap struct {
	Session
	Goal        string   `json:"goal"`
	LastRequest string   `json:"last_request,omitempty"` // unless that is the goal
	LastAnswer  string   `json:"last_answer,omitempty"`
	Commits     []Commit `json:"commits,omitempty"` // the last few that it made
	MoreCommits bool     `json:"more_commits,omitzero"`
	// StoppedMidway says that no answer closed the last turn.
	StoppedMidway bool   `json:"stopped_midway"`
	LastCall      string `json:"last_call,omitempty"` // if it stopped midway
}

// Commit is a commit as Git announced it.
type Commit = attribution.Announced

// Recap tells where work stopped. It leaves out the calling session, sub-agents and idle sessions.
func (rd *Reader) Recap(ctx context.Context, req RecapRequest, fresh ingest.Freshness) (recap Recap, err error) {
	if req.IsPeriod() {
		return rd.recapPeriod(ctx, req, fresh)
	}
	f := Filter{Session: req.Session}
	if req.Session == "" {
		f = Filter{Workspace: cmp.Or(req.Workspace, "."), PrimaryOnly: true}
	}
	if req.OnlyThisProject {
		f.Workspace = ""
	}
	err = rd.viewSelection(ctx, f, func(s *selection) error {
		if req.Session == "" {
			s.excluded = append(s.excluded, rd.callers(ctx, s.g, ownCall{command: "recap"}, fresh)...)
		}
		if req.OnlyThisProject {
			here := s.g.Places.WorkedOn(rd.projectHere(ctx, s.g))
			s.keep(here.Sessions)
			s.outside = here.Outside
		}
		recap = Recap{Workspace: f.Workspace, Sessions: []SessionRecap{}, Freshness: fresh.Of(s.g)}
		latest := s.latestWithWork
		if req.Session != "" {
			latest = s.newestSessions
		}
		docs := latest(cmp.Or(req.Limit, defaultRecapSessions))
		for i, doc := range docs {
			room := 150
			if i == 0 {
				room = 150 + 400/len(docs)
			}
			recap.Sessions = append(recap.Sessions, rd.recapOf(s, doc, room))
		}
		return nil
	})
	return recap, err
}

// recapOf quotes the last answer in room characters, and requests in fewer.
// Of a session that worked in several projects, it tells only of the selected one.
func (rd *Reader) recapOf(s *selection, session uint32, room int) SessionRecap {
	g := s.g
	key := g.Key(session)
	r := SessionRecap{Session: rd.sessionView(g, key)}
	everything := slices.DeleteFunc(g.Timeline(key), s.outside.Contains)
	abandoned := g.Abandoned(key)
	timeline := slices.DeleteFunc(slices.Clone(everything), abandoned.Contains)
	quote := func(i, length int) string {
		if i < 0 {
			return ""
		}
		_, event := g.Event(timeline[i])
		text := rd.PlainText(event)
		if event.Role == record.User {
			return wording.Request(text, length)
		}
		return excerpt.Sentences(cmp.Or(wording.Substance(text), text), nil, length)
	}
	last := func(is func(schema.Class) bool) int {
		i := len(timeline) - 1
		for i >= 0 && !is(g.Class(timeline[i])) {
			i--
		}
		return i
	}
	request, answer := last(schema.Class.IsRequest), last(schema.Class.IsAnswer)
	call := last(func(c schema.Class) bool { return c.Type() == record.ToolCall && !c.Has(record.ByUser) })
	first := slices.IndexFunc(timeline, func(doc uint32) bool { return g.Class(doc).IsRequest() })
	if !abandoned.IsEmpty() && first >= 0 && !s.beganOutside(key) {
		r.Goal = quote(first, 120) // the stored request may be one that was taken back
	} else if s.beganOutside(key) {
		r.Goal = quote(first, 120)
		r.Title = cmp.Or(r.Goal, r.Title)
	} else if stored := g.Session(key); stored != nil {
		untitled := *stored
		untitled.Title = ""
		r.Goal = cmp.Or(rd.titleOf(g, key, &untitled), r.Title)
	}
	if request != first {
		r.LastRequest = quote(request, room*2/3)
	}
	r.LastAnswer = quote(answer, room)
	r.StoppedMidway = answer < max(request, call, last(func(c schema.Class) bool { return c.Has(record.Interrupted) }))
	if call > max(request, answer) {
		_, event := g.Event(timeline[call])
		r.LastCall = excerpt.Head(rd.callLine(event), 80)
	}
	r.Commits = lastCommits(g, roaring.BitmapOf(everything...)) // a rewind undoes no commit
	r.Commits, r.MoreCommits = r.Commits[max(0, len(r.Commits)-recapCommits):], len(r.Commits) > recapCommits
	return r
}

// beganOutside reports a session whose first request was about another project than the selected one.
func (s *selection) beganOutside(key uint64) bool {
	if s.outside.IsEmpty() {
		return false
	}
	timeline := s.g.Timeline(key)
	first := slices.IndexFunc(timeline, func(doc uint32) bool { return s.g.Class(doc).IsRequest() })
	return first >= 0 && s.outside.Contains(timeline[first])
}

// lastCommits returns the last commits that a session's own calls made among some
// events: more than recapCommits, if there are. One with neither an id nor a subject tells nothing.
func lastCommits(g *archive.Generation, events *roaring.Bitmap) (commits []Commit) {
	left := recapMentions
	for doc := range roaring.Backward(changes.MayHaveOutcomes(g, events)) {
		left--
		if left < 0 || len(commits) > recapCommits {
			break
		}
		made := changes.OutcomesOf(g, roaring.BitmapOf(doc)).Commits
		commits = append(slices.DeleteFunc(made, func(c Commit) bool { return c == Commit{} }), commits...)
	}
	return commits
}

// isIdle reports a session in which nothing was said or done, such as a copy that resume made and nobody went on with.
func (s *selection) isIdle(session uint32) bool {
	for doc := range roaring.Values(s.g.EventsOf(s.g.Key(session))) {
		if c := s.g.Class(doc); c.IsSaid() || c.Type() == record.ToolCall {
			return false
		}
	}
	return true
}

// latestWithWork is newestSessions without the idle ones.
func (s *selection) latestWithWork(n int) []uint32 {
	for asked := n; ; asked *= 2 {
		docs := s.newestSessions(asked)
		areAll := len(docs) < asked
		docs = slices.DeleteFunc(docs, s.isIdle)
		if areAll || len(docs) >= n {
			return docs[:min(len(docs), n)]
		}
	}
}
