package query

import (
	"cmp"
	"context"
	"math"
	"slices"
	"time"

	"github.com/RoaringBitmap/roaring/v2"

	"ctx/engine/internal/archive/history"
	"ctx/engine/internal/archive/schema"
	"ctx/engine/internal/changes"
	"ctx/engine/internal/fault"
	"ctx/engine/internal/ingest"
	"ctx/engine/internal/project"
	"ctx/engine/record"
	"ctx/segment/storage/blob"
)

const (
	defaultRecapPeriod    = "7d"
	defaultPeriodSessions = 8   // that are told of in each project
	periodSessionsRead    = 200 // of a project's, to find those that were left unfinished
	periodAnswerRoom      = 200
)

// ProjectRecap is what was done in one project in a period.
type ProjectRecap struct {
	Name     string `json:"name"`
	Sessions int    `json:"session_count"` // without sub-agents
	// SessionIDs are those of its sessions that the recap tells of: the latest, and earlier ones that stopped midway.
	SessionIDs []record.ID `json:"ctx_session_ids"`
	Unfinished []record.ID `json:"unfinished"` // those of them that stopped midway
	changes.Outcomes
	Tokens record.Tokens `json:"tokens"` // sub-agents' too

	latest int64
}

// IsPeriod reports a request for what was done in a period, by project.
func (r RecapRequest) IsPeriod() bool { return r.Since != "" || r.AllProjects }

func (r RecapRequest) validatePeriod() error {
	switch {
	case !r.IsPeriod():
		return nil
	case r.Session != "":
		return fault.New(fault.ErrInvalid, "a recap is of one session or of a period, not both")
	case r.AllProjects && r.Workspace != "":
		return fault.New(fault.ErrInvalid, "a recap is of one workspace or of all projects, not both")
	}
	return Filter{Since: r.Since}.Validate()
}

// recapPeriod tells what was done since a time, by project, the most recently active first.
func (rd *Reader) recapPeriod(ctx context.Context, req RecapRequest, fresh ingest.Freshness) (recap Recap, err error) {
	f := Filter{Since: cmp.Or(req.Since, defaultRecapPeriod)}
	if !req.AllProjects {
		f.Workspace = cmp.Or(req.Workspace, ".")
	}
	err = rd.viewSelection(ctx, f, func(s *selection) error {
		g := s.g
		recap = Recap{
			Workspace: f.Workspace, Sessions: []SessionRecap{}, Freshness: fresh.Of(g),
			Since: time.UnixMilli(s.period.Since).UTC(), Projects: []ProjectRecap{},
		}
		s.excluded = rd.callers(ctx, g, ownCall{command: "recap"}, fresh)
		work := periodWork{rd: rd, selection: s, limit: cmp.Or(req.Limit, defaultPeriodSessions), replies: g.OwnReplies()}
		work.gitCalls = changes.MayHaveOutcomes(g, g.Where(func(c schema.Class) bool { return c.IsEvent() && c.Type() == record.ToolCall }))
		atlas := g.Places.Atlas()
		told := make([]*toldProject, len(atlas.Projects))
		blob.Each(len(told), func(i int) {
			if ctx.Err() == nil {
				told[i] = work.tellOf(atlas.Label(atlas.Projects[i]), atlas.Projects[i].Sites)
			}
		})
		for _, p := range told {
			if p != nil {
				recap.Projects = append(recap.Projects, p.ProjectRecap)
				recap.Sessions = append(recap.Sessions, p.sessions...)
			}
		}
		slices.SortStableFunc(recap.Projects, func(a, b ProjectRecap) int { return cmp.Compare(b.latest, a.latest) })
		slices.SortStableFunc(recap.Sessions, func(a, b SessionRecap) int { return b.UpdatedAt.Compare(a.UpdatedAt) })
		return nil
	})
	return recap, err
}

// periodWork is a recap of a period in the making.
type periodWork struct {
	rd *Reader
	*selection
	limit    int
	replies  *roaring.Bitmap // those whose tokens count
	gitCalls *roaring.Bitmap // the calls that may have made a commit or a pull request
}

// toldProject is a project's part of a recap.
type toldProject struct {
	ProjectRecap
	sessions []SessionRecap
}

// tellOf tells of one project, or returns nil if nothing was done in it.
func (w *periodWork) tellOf(name string, sites []project.Site) *toldProject {
	g := w.g
	active := g.Places.AtSites(sites...)
	if w.sessions != nil {
		active.And(w.sessions)
	}
	active.AndNot(g.Notes.All())
	sessions := g.Newest(active, history.Period{Since: w.period.Since, Until: math.MaxInt64}, func(uint32) bool { return true }, MaxLimit)
	if len(sessions) == 0 {
		return nil
	}
	outside := roaring.Or(g.Places.RanAt(sites).Outside, w.outside)
	inProject := *w.selection
	inProject.outside = g.Places.WorkedOn(sites).Outside
	p := &toldProject{ProjectRecap: ProjectRecap{Name: name, SessionIDs: []record.ID{}, Unfinished: []record.ID{}}}
	all := roaring.New()
	for _, doc := range sessions {
		events := w.eventsOf(g.Key(doc), outside)
		if events.IsEmpty() || w.isIdle(doc) {
			continue
		}
		all.Or(events)
		p.latest = max(p.latest, g.Time(events.Maximum()))
		if g.Class(doc).Relation() != record.Subagent {
			p.Sessions++
			w.tell(p, &inProject, doc)
		}
	}
	if all.IsEmpty() {
		return nil
	}
	for doc := range roaring.Values(roaring.And(all, w.replies)) {
		p.Tokens = p.Tokens.Plus(g.Tokens(doc))
	}
	p.Outcomes = changes.OutcomesOf(g, roaring.And(all, w.gitCalls))
	return p
}

// eventsOf returns a session's events in the period, less some.
func (w *periodWork) eventsOf(session uint64, less *roaring.Bitmap) *roaring.Bitmap {
	events := roaring.AndNot(w.g.EventsOf(session), less).ToArray()
	return roaring.BitmapOf(slices.DeleteFunc(events, func(doc uint32) bool {
		return w.g.Time(doc) > 1 && !w.period.Holds(w.g.Time(doc)) // an undated one goes by its session
	})...)
}

// tell adds a session to the recap, if it is among the latest or was left unfinished. The caller's own is neither.
func (w *periodWork) tell(p *toldProject, inProject *selection, session uint32) {
	if p.Sessions > periodSessionsRead+w.limit || len(p.SessionIDs) >= 2*w.limit || slices.Contains(w.excluded, w.g.Key(session)) {
		return
	}
	r := w.rd.recapOf(inProject, session, periodAnswerRoom)
	if len(p.SessionIDs) >= w.limit && !r.StoppedMidway {
		return
	}
	r.Project = p.Name
	p.SessionIDs = append(p.SessionIDs, r.ID)
	p.sessions = append(p.sessions, r)
	if r.StoppedMidway {
		p.Unfinished = append(p.Unfinished, r.ID)
	}
}
