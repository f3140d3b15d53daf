package engine

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/RoaringBitmap/roaring/v2"

	"ctx/engine/core"
	"ctx/engine/daemon"
	"ctx/engine/ledger"
	"ctx/engine/record"
)

// MaxForgetText is the longest text to forget, in bytes.
const MaxForgetText = ledger.MaxText

// ForgetRequest names what to erase: sessions, a workspace or a text.
type ForgetRequest struct {
	Sessions  []string
	Workspace string
	// Text is matched exactly, less the space around it, and also where JSON has escaped it.
	Text string
}

// Validate checks the request without touching storage.
func (r ForgetRequest) Validate() error {
	given := slices.DeleteFunc([]string{strings.Join(r.Sessions, ""), r.Workspace, r.Text}, func(s string) bool { return s == "" })
	if len(given) != 1 {
		return errorOf(ErrInvalid, "name exactly one of a session, a workspace or a text to forget")
	}
	if err := ledger.CheckText(strings.TrimSpace(r.Text)); err != nil && r.Text != "" {
		return errorOf(ErrInvalid, "%v", err)
	}
	return nil
}

// ForgetPlan says what a forget will erase.
type ForgetPlan struct {
	// Sessions go whole, sub-agents included. For a text, they are those that hold it, and they stay.
	Sessions []Session `json:"sessions"`
	Events   int       `json:"events"`
	Others   int       `json:"other_records"` // titles, unread lines and the like that hold the text
	// Forks are other sessions that hold copies of the sessions' turns. They stay.
	Forks  []Session `json:"forks_kept"`
	Copies int       `json:"snapshots"` // in the root, which are erased too
	// Backups were written outside the root, and are out of reach.
	Backups []string `json:"outside_backups"`

	entries *ledger.Ledger
}

// PlanForget finds what a request would erase, and changes nothing.
func (e *Engine) PlanForget(ctx context.Context, req ForgetRequest) (plan ForgetPlan, err error) {
	defer e.exit(&plan, &err)
	if err := req.Validate(); err != nil {
		return plan, err
	}
	err = e.store.View(func(g *core.Generation) error {
		if req.Text != "" {
			plan, err = e.planText(ctx, g, strings.TrimSpace(req.Text))
		} else {
			plan, err = e.planSessions(g, req)
		}
		return err
	})
	if err != nil {
		return plan, err
	}
	copies, err := e.keeper().List()
	plan.Copies, plan.Backups = len(copies), e.keeper().Exported()
	return plan, err
}

func (e *Engine) planText(ctx context.Context, g *core.Generation, text string) (ForgetPlan, error) {
	entries := ledger.New(ledger.TextEntries(text)...)
	found, err := e.store.Survey(ctx, core.NewEraser(entries))
	keys := map[uint64]bool{}
	for id := range found.Sessions {
		keys[id.Key()] = true
	}
	plan := ForgetPlan{Sessions: e.summaries(g, keys), Events: found.Events, Others: found.Others, Forks: []Session{}, entries: entries}
	for i := range plan.Sessions {
		s := &plan.Sessions[i] // a title may be cut in the middle of the text
		s.Title, s.Cwd, s.Branch, s.Project = "", entries.Redact(s.Cwd), entries.Redact(s.Branch), entries.Redact(s.Project)
	}
	return plan, err
}

func (e *Engine) planSessions(g *core.Generation, req ForgetRequest) (ForgetPlan, error) {
	var entries []ledger.Entry
	var queue []uint64
	for _, ref := range req.Sessions {
		key, err := findSession(g, ref, "")
		if err != nil {
			return ForgetPlan{}, err
		}
		queue = append(queue, key)
	}
	if req.Workspace != "" {
		retired := g.RetiredNotes()
		places := e.placesAmong(slices.AppendSeq(g.Places(), maps.Keys(retired)), req.Workspace)
		if len(places) == 0 {
			return ForgetPlan{}, errorOf(ErrNotFound, "no session ran in the workspace %q; `ctx stats` lists the projects", req.Workspace)
		}
		for doc := range roaring.Values(g.AtPlaces(places)) {
			queue = append(queue, g.Key(doc))
		}
		for _, place := range places {
			queue = append(queue, retired[place]...)
			if place.Folder != "" { // for the sessions that are still to be imported, or only in a backup
				entries = append(entries, ledger.Entry{Folder: ledger.FolderID(place.Folder), Before: time.Now().UnixMilli()})
			}
		}
	}
	going, forks := map[uint64]bool{}, map[uint64]bool{}
	for ; len(queue) > 0; queue = queue[1:] {
		s := g.Session(queue[0])
		if s == nil || going[queue[0]] {
			continue
		}
		going[queue[0]], entries = true, append(entries, ledger.Entry{Session: s.ID(), Source: s.Source})
		for child := range roaring.Values(g.ChildrenOf(queue[0])) {
			if g.Class(child).Relation() == record.Subagent {
				queue = append(queue, g.Key(child))
			} else {
				forks[g.Key(child)] = true
			}
		}
	}
	events := g.EventsOf(slices.Collect(maps.Keys(going))...)
	for doc := range roaring.Values(events) {
		for other := range g.Copies(doc) {
			forks[g.SessionKey(other)] = true
		}
	}
	maps.DeleteFunc(forks, func(key uint64, _ bool) bool { return going[key] })
	return ForgetPlan{Sessions: e.summaries(g, going), Events: int(events.GetCardinality()), Forks: e.summaries(g, forks), entries: ledger.New(entries...)}, nil
}

// summaries describes sessions, the latest first.
func (e *Engine) summaries(g *core.Generation, keys map[uint64]bool) []Session {
	sessions := []Session{}
	for key := range keys {
		s, _ := e.sessionSummary(g, key)
		sessions = append(sessions, s)
	}
	slices.SortFunc(sessions, func(a, b Session) int {
		return cmp.Or(b.UpdatedAt.Compare(a.UpdatedAt), cmp.Compare(a.ID.Key(), b.ID.Key()))
	})
	return sessions
}

// Forget erases what a plan names from Core, from all that is derived, and from
// the root's snapshots and pre-restore copies. No import or restore brings it
// back. If it is interrupted, the next import or snapshot finishes it.
func (e *Engine) Forget(ctx context.Context, plan ForgetPlan) (err error) {
	defer e.exit(&err)
	if plan.entries == nil {
		return errorOf(ErrInvalid, "the plan was not made by PlanForget")
	}
	if err := e.withCopies(ctx, func() error { return e.erase(ctx, plan.entries) }); err != nil {
		return err
	}
	return e.checkLeftovers()
}

// withCopies runs change under the lock on the root's copies, which a forget also holds.
func (e *Engine) withCopies(ctx context.Context, change func() error) error {
	if err := e.store.Check(); errors.Is(err, ErrForeign) || errors.Is(err, ErrNoStore) {
		return err
	}
	return e.keeper().Locked(ctx, change)
}

// erase adds to the ledger and applies all of it. The caller holds the lock on the copies.
func (e *Engine) erase(ctx context.Context, more *ledger.Ledger) error {
	defer daemon.Relieve(e.root)()
	all, err := e.store.Enter(ctx, more)
	if err != nil {
		return err
	}
	x := core.NewEraser(all)
	err = e.store.Erase(ctx, x, func(store string, changed *roaring.Bitmap) error {
		for _, p := range e.products() {
			if err := p.purge(ctx, store, changed); err != nil {
				return err
			}
		}
		return nil
	})
	if err == nil {
		err = e.keeper().Erase(ctx, x)
	}
	if err == nil {
		err = e.eraseLeftovers(ctx)
	}
	if err != nil {
		return err
	}
	return e.store.Settle(ctx, all)
}

// settle finishes a forget that was interrupted. The caller holds the lock on the copies.
func (e *Engine) settle(ctx context.Context) error {
	if unsettled, err := e.store.Unsettled(); err != nil || !unsettled {
		return err
	}
	return e.erase(ctx, ledger.New())
}

// resumeForget is settle for those who need not wait for a forget that is under way.
func (e *Engine) resumeForget(ctx context.Context) error {
	e.retryLeftovers(ctx)
	if unsettled, err := e.store.Unsettled(); err != nil || !unsettled || e.keeper().Busy() {
		return err
	}
	return e.withCopies(ctx, func() error { return e.settle(ctx) })
}
