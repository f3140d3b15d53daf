package forget

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/RoaringBitmap/roaring/v2"

	"ctx/engine/internal/archive"
	"ctx/engine/internal/archive/pack"
	"ctx/engine/internal/archive/redact"
	"ctx/engine/internal/archive/schema"
	"ctx/engine/internal/archive/survey"
	"ctx/engine/internal/forget/ledger"
	"ctx/engine/internal/ingest"
	"ctx/engine/internal/query"
	"ctx/engine/internal/resume"
	"ctx/engine/record"
)

// Erasure lists all that a forget erases from the store and from the data root's copies of it.
type Erasure struct {
	// Sessions are erased whole, sub-agents included. When a text is forgotten, they are instead the
	// sessions that hold it, and are not erased.
	Sessions []query.Session `json:"sessions"`
	// Parts are the sessions that stay, and lose some events or some text.
	Parts  []PartErased `json:"partial_sessions"`
	Events int          `json:"events"`        // that go or lose text
	Others int          `json:"other_records"` // titles, unread lines and the like
	// Originals are the agents' own files that Core holds, and that go or lose lines. Their images are not searched.
	Originals []OriginalErased `json:"originals"`
	// OnlyInCopies are those of the sessions that only a snapshot or a pre-restore copy holds.
	OnlyInCopies []record.ID `json:"only_in_snapshots,omitempty"`
}

// PartErased is a session that loses some of its events.
type PartErased struct {
	query.Session
	Erased  int `json:"events_erased"`
	Changed int `json:"events_changed"` // these lose a forgotten text, or what ctx printed of a forgotten session
	Of      int `json:"events"`
}

// OriginalErased is an agent's file of which Core loses all or a part.
type OriginalErased struct {
	SessionID record.ID `json:"ctx_session_id,omitzero"` // one of its sessions, if it gave any
	Path      string    `json:"path"`
	Dropped   bool      `json:"dropped"` // else lines are cut from it, and it is no longer exact
}

// IsEmpty reports that nothing is erased.
func (x Erasure) IsEmpty() bool { return len(x.Sessions)+len(x.Parts)+len(x.Originals)+x.Others == 0 }

// losers returns the sessions that lose anything.
func (x Erasure) losers() map[record.ID]bool {
	all := map[record.ID]bool{}
	for _, s := range x.Sessions {
		all[s.ID] = true
	}
	for _, part := range x.Parts {
		all[part.ID] = true
	}
	for _, file := range x.Originals {
		all[file.SessionID] = true
	}
	return all
}

// IsWithin reports that other lists every session that x does.
func (x Erasure) IsWithin(other Erasure) bool {
	listed := other.losers()
	for id := range x.losers() {
		if !listed[id] {
			return false
		}
	}
	return true
}

// Plan says what a forget will erase, and what it will not.
type Plan struct {
	Erasure
	// Secret is the credential that goes, if the request named one.
	Secret *query.Secret `json:"secret,omitempty"`
	// Forks are other sessions that hold copies of the sessions' turns. They stay.
	Forks []query.Session `json:"forks_kept"`
	// Resumed are the copies that `ctx resume` gave to agents.
	// Their files stay, and no import takes the inherited turns from them.
	Resumed []resume.Copy `json:"resumed_copies"`
	// NearMisses share a folder or a name with the workspace, and are other projects. They stay.
	NearMisses []NearMiss `json:"near_misses_kept"`
	// Similar keep the words of a text in a form that may be another text. They stay.
	Similar []SimilarText `json:"similar_kept"`
	Copies  int           `json:"snapshots"` // in the root, which are erased too
	// Backups were written outside the root, and are out of reach.
	Backups []string `json:"outside_backups"`
	// Remotes lose it too, and so do the Machines that sync with them.
	Remotes  []string `json:"remotes,omitempty"`
	Machines []string `json:"machines,omitempty"`
	// Unread lists the sources and copies that could not be read. What they hold is not in the plan.
	Unread []ingest.SourceHealth `json:"unread"`

	entries *ledger.Ledger
}

// NearMiss is a project that a forget leaves alone.
type NearMiss struct {
	Project  string   `json:"project"`
	Remote   string   `json:"remote,omitempty"`
	Folders  []string `json:"folders"`
	Machine  string   `json:"machine,omitempty"` // if it is another
	Sessions int      `json:"sessions"`
}

// PlanForget imports what is pending, and then finds what a request would erase. It erases nothing.
func (fg *Forgetter) PlanForget(ctx context.Context, req Request) (plan Plan, err error) {
	if err := req.Validate(); err != nil {
		return plan, err
	}
	unread := fg.importBeforeForget(ctx, req)
	err = fg.WithCopies(ctx, func() error {
		scope, damaged, err := fg.Scope(ctx)
		if err != nil {
			return err
		}
		return fg.View(ctx, func(g *archive.Generation) error {
			plan = Plan{
				Forks:      []query.Session{},
				NearMisses: []NearMiss{},
				Similar:    []SimilarText{},
				Copies:     len(scope.Copies),
				Backups:    fg.SnapshotManager().Exported(),
			}
			plan.Unread = slices.Concat([]ingest.SourceHealth{}, unread, unreadSources(g), damaged)
			switch {
			case req.Secret != "":
				err = fg.neverRevealing().planSecret(ctx, g, scope, req.Secret, &plan)
			case req.Text != "":
				err = fg.planGivenText(ctx, g, scope, strings.TrimSpace(req.Text), &plan)
			default:
				err = fg.planSessions(ctx, g, scope, req, &plan)
			}
			plan.Resumed = resume.CopiesOf(g, fg.Env, plan.losers())
			return err
		})
	})
	if plan.Unread == nil {
		plan.Unread = []ingest.SourceHealth{}
	}
	return plan, err
}

// importBeforeForget brings in all that the plan should list. A forget must work
// where an import does not, as on a full disk, so a failure is only reported.
func (fg *Forgetter) importBeforeForget(ctx context.Context, req Request) []ingest.SourceHealth {
	_, err := fg.Importer.ImportChanged(ctx, nil, time.Time{})
	if err == nil && req.Workspace != "" {
		folder, _ := fg.Reader.WorkspaceFolder(req.Workspace)
		err = fg.Store.MatchCommits(ctx, folder)
	}
	if err != nil {
		return []ingest.SourceHealth{troubleWith("the agents' latest history", err)}
	}
	return nil
}

func troubleWith(path string, err error) ingest.SourceHealth {
	return ingest.SourceHealth{Path: path, Problems: []record.Problem{{Cause: err.Error(), Count: 1}}}
}

// unreadSources lists the folders that could not be listed, and the sources that could not be read to their end.
func unreadSources(g *archive.Generation) (unread []ingest.SourceHealth) {
	for doc := range roaring.Values(g.Where(schema.Class.HasProblem)) {
		cursor, isSource := g.Record(doc).Body.(*record.Cursor)
		if !isSource || cursor.Stamp == 0 || cursor.Events == 0 {
			unread = append(unread, ingest.HealthOf(g, doc))
		}
	}
	return unread
}

// Scope opens the root's copies, and names the damaged ones. The caller holds the lock on them.
func (fg *Forgetter) Scope(ctx context.Context) (scope survey.Scope, damaged []ingest.SourceHealth, err error) {
	entries, err := fg.SnapshotManager().List()
	scope.Store = fg.Store
	for _, entry := range entries {
		c, err := fg.SnapshotManager().Open(entry)
		if errors.Is(err, archive.ErrNoCopy) {
			continue
		}
		if err != nil {
			return scope, nil, err
		}
		scope.Copies = append(scope.Copies, c)
		if err := c.Verify(ctx, pack.Shallow); err != nil {
			damaged = append(damaged, troubleWith(entry.Path, err))
		}
	}
	return scope, damaged, err
}

// ErasureOf lists what some ledger entries would erase, by a dry run on the store and its copies.
// The same code later erases, so the list is exact.
func (fg *Forgetter) ErasureOf(ctx context.Context, scope survey.Scope, entries *ledger.Ledger, describe func(*survey.Loss) query.Session) (Erasure, error) {
	x := Erasure{Sessions: []query.Session{}, Parts: []PartErased{}, Originals: []OriginalErased{}}
	if entries.Len() == 0 {
		return x, nil
	}
	found, err := scope.Survey(ctx, redact.New(entries))
	x.Others = found.Others
	for _, file := range found.Files {
		x.Originals = append(x.Originals, OriginalErased{file.Session, entries.Redact(file.Path), file.Dropped})
	}
	for id, loss := range found.Sessions {
		if loss.Whole && loss.Events == 0 { // an excluded session, of which only the name is stored
			continue
		}
		session := describe(loss)
		if !loss.Whole && entries.NamesTexts() { // its title may be cut in the middle of the text
			session.Title = ""
		}
		session.Cwd = entries.Redact(session.Cwd)
		session.Branch = entries.Redact(session.Branch)
		session.Project = entries.Redact(session.Project)
		if loss.Whole {
			x.Sessions = append(x.Sessions, session)
		} else {
			x.Parts = append(x.Parts, PartErased{session, loss.Erased, loss.Changed, loss.Events})
		}
		x.Events += loss.Erased + loss.Changed
		if !loss.InStore {
			x.OnlyInCopies = append(x.OnlyInCopies, id)
		}
	}
	slices.SortFunc(x.Sessions, latestFirst)
	slices.SortFunc(x.Parts, func(a, b PartErased) int { return latestFirst(a.Session, b.Session) })
	slices.SortFunc(x.OnlyInCopies, func(a, b record.ID) int { return cmp.Compare(a.Key(), b.Key()) })
	return x, err
}

func latestFirst(a, b query.Session) int {
	return cmp.Or(b.UpdatedAt.Compare(a.UpdatedAt), cmp.Compare(a.ID.Key(), b.ID.Key()))
}

// describeIn describes sessions as a generation does, if it has them.
func (fg *Forgetter) describeIn(g *archive.Generation) func(*survey.Loss) query.Session {
	return func(loss *survey.Loss) query.Session {
		key := loss.Session.ID().Key()
		if g.Session(key) == nil {
			return fg.Reader.SessionOf(loss.Session, g.Places.Atlas())
		}
		session, _ := fg.Reader.SessionSummary(g, key)
		return session
	}
}

func (fg *Forgetter) planText(ctx context.Context, g *archive.Generation, scope survey.Scope, entries []ledger.Entry, plan *Plan) (err error) {
	plan.entries = ledger.New(entries...)
	plan.Erasure, err = fg.ErasureOf(ctx, scope, plan.entries, fg.describeIn(g))
	for _, part := range plan.Parts {
		plan.Sessions = append(plan.Sessions, part.Session)
	}
	return err
}

func (fg *Forgetter) planSessions(ctx context.Context, g *archive.Generation, scope survey.Scope, req Request, plan *Plan) error {
	held, err := scope.Inventory(ctx)
	if err != nil {
		return err
	}
	choice := choice{whole: map[record.ID]bool{}}
	if req.Workspace != "" {
		choice, plan.NearMisses, err = fg.chooseWorkspace(ctx, g, scope, held, req.Workspace)
	}
	for _, ref := range req.Sessions {
		id, err := findHeld(g, held, ref)
		if err != nil {
			return err
		}
		choice.whole[id] = true
	}
	if err != nil {
		return err
	}
	choice.addSubagents(held)
	elsewhere, err := titleEntries(ctx, g, scope, choice.losers(held))
	if err != nil {
		return err
	}
	if req.Workspace != "" {
		elsewhere = append(elsewhere, unreadEntries(g, choice.sessions(held))...)
	}
	plan.entries = choice.entries(held).Unite(ledger.New(elsewhere...))
	plan.Forks = fg.forksOf(g, choice)
	plan.Erasure, err = fg.ErasureOf(ctx, scope, plan.entries, fg.describeIn(g))
	return err
}
