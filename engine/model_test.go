package engine_test

import (
	"cmp"
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"ctx/engine"
	"ctx/engine/enginetest"
	"ctx/engine/internal/forget/ledger"
)

var (
	firstSeed = flag.Uint64("model.seed", 1, "the first seed of the model test")
	seedCount = flag.Uint64("model.seeds", 8, "how many seeds the model test tries")
)

// Two roots meet the same sessions in random pieces and orders. After every step
// each must hold what a plain model says. Once they have merged, both must show
// and rank as a root does that was given that history in one import.
func TestTwoRootsFollowTheModel(t *testing.T) {
	for seed := *firstSeed; seed < *firstSeed+*seedCount; seed++ {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			t.Parallel()
			w := newWorld(t, seed)
			defer func() {
				if t.Failed() {
					t.Logf("replay with -model.seed=%d -model.seeds=1; the steps were:\n%s", seed, strings.Join(w.log, "\n"))
				}
			}()
			for range 70 {
				w.step()
			}
			w.converge()
		})
	}
}

// turn is one line of a transcript.
type turn struct {
	session int
	second  int // unique, and the turn's id
	version int // raised by an edit
	text    string
	folder  string
}

// state is what a file held at some time.
type state struct {
	turns []turn
	hour  int // when it was written
}

// thread is all the states of one file of a session, the latest last.
type thread []state

// held is the turns that a root should have, by their second.
type held map[int]turn

func (h held) take(turns ...turn) {
	for _, t := range turns {
		if have, ok := h[t.second]; !ok || t.version > have.version {
			h[t.second] = t
		}
	}
}

// forgotten holds the names of sessions, the seconds of turns, and words.
type forgotten map[string]bool

// leaves returns what stays of some turns, by session and in order.
func (f forgotten) leaves(all ...held) (turns []turn) {
	united := held{}
	for _, h := range all {
		united.take(slices.Collect(maps.Values(h))...)
	}
	for _, t := range united {
		if word, rest, _ := strings.Cut(t.text, " "); f[word] {
			t.text = ledger.Mark + " " + rest
		}
		if !f[sessionName(t.session)] && !f[fmt.Sprint(t.second)] {
			turns = append(turns, t)
		}
	}
	slices.SortFunc(turns, func(a, b turn) int { return cmp.Or(a.session-b.session, a.second-b.second) })
	return turns
}

// modelRoot is a home, and what it should hold.
type modelRoot struct {
	*enginetest.Home
	name      string
	files     map[string][]turn
	held      held
	setAside  held // by restores, in copies that a forget still reaches
	forgotten forgotten
	backup    string
	backedUp  held
}

type world struct {
	*testing.T
	random  *rand.Rand
	roots   [2]*modelRoot
	threads []thread // session n has threads 2n and 2n+1
	clock   int
	log     []string
}

const modelSessions = 5

var modelWords = strings.Fields("cache lock retry push merge flaky build token")

func sessionName(n int) string   { return fmt.Sprint("session", n) }
func sessionFolder(n int) string { return fmt.Sprint("/work/project", n%3) }

func newWorld(t *testing.T, seed uint64) *world {
	w := &world{T: t, random: rand.New(rand.NewPCG(seed, 0)), threads: make([]thread, 2*modelSessions)}
	for i := range w.roots {
		w.roots[i] = &modelRoot{Home: quickHome(t), name: fmt.Sprint("root ", i), files: map[string][]turn{}, held: held{}, setAside: held{}, forgotten: forgotten{}}
	}
	return w
}

func (w *world) note(format string, args ...any) { w.log = append(w.log, fmt.Sprintf(format, args...)) }

func (w *world) tick() int {
	w.clock++
	return w.clock
}

func (w *world) sentence() string {
	words := []string{fmt.Sprintf("turn%04d", w.tick())}
	for range 1 + w.random.IntN(4) {
		words = append(words, modelWords[w.random.IntN(len(modelWords))])
	}
	return strings.Join(words, " ") + "."
}

func (w *world) step() {
	i := w.random.IntN(2)
	r, other := w.roots[i], w.roots[1-i]
	n := w.random.IntN(len(w.threads))
	switch choice := w.random.IntN(100); {
	case choice < 45:
		w.grow(n, choice < 15)
		w.write(r, fmt.Sprint("thread", n), w.threads[n][len(w.threads[n])-1])
	case choice < 57:
		w.copyOldState(r, n)
	case choice < 66:
		w.moveOrDelete(r, choice < 62)
	case choice < 85:
		w.refresh(r)
	case choice < 90:
		w.merge(r, other)
	case choice < 95:
		w.forget(r)
	default:
		w.backUpOrRestore(r)
	}
	w.check(r)
}

// isRequest picks the turns that are the user's. Only those are edited, and only others go missing.
func (t turn) isRequest() bool { return t.second%3 == 0 }

// grow edits a thread's request in place, or appends turns.
func (w *world) grow(n int, edit bool) {
	var turns []turn
	if states := w.threads[n]; len(states) > 0 {
		turns = slices.Clone(states[len(states)-1].turns)
	}
	if at := slices.IndexFunc(turns, turn.isRequest); edit && at >= 0 {
		turns[at].version++
		turns[at].text = w.sentence()
	} else {
		for range 1 + w.random.IntN(3) {
			t := turn{session: n / 2, second: w.tick(), text: w.sentence(), folder: sessionFolder(n / 2)}
			if len(turns) > 0 && w.random.IntN(4) == 0 {
				t.folder = sessionFolder(n/2 + 1)
			}
			turns = append(turns, t)
		}
	}
	w.threads[n] = append(w.threads[n], state{turns, w.tick()})
}

func (w *world) write(r *modelRoot, name string, s state) {
	w.note("%s: write %s at hour %d: %v", r.name, name, s.hour, s.turns)
	r.files[name] = s.turns
	put(r.Home, name, transcriptOf(s.turns), s.hour)
}

func transcriptOf(turns []turn) string {
	var lines strings.Builder
	for _, t := range turns {
		role := "assistant"
		if t.isRequest() {
			role = "user"
		}
		lines.WriteString(claudeLine(sessionName(t.session), t.folder, fmt.Sprint(t.second), role, t.second, fmt.Sprintf("%q", t.text)))
	}
	return lines.String()
}

// copyOldState puts an earlier state of a thread beside its file or over it,
// perhaps with a line lost from its middle.
func (w *world) copyOldState(r *modelRoot, n int) {
	states := w.threads[n]
	if len(states) == 0 {
		return
	}
	at := w.random.IntN(len(states))
	old := states[at]
	// Copying may renew the file's time. If it was edited and no longer, only that time could tell.
	if at == len(states)-1 || len(states[at+1].turns) > len(old.turns) {
		old.hour = w.tick()
	}
	if lost := w.random.IntN(len(old.turns)); lost > 0 && lost < len(old.turns)-1 && !old.turns[lost].isRequest() {
		old.turns = slices.Delete(slices.Clone(old.turns), lost, lost+1)
	}
	name := fmt.Sprint("thread", n)
	if w.random.IntN(3) > 0 {
		name = fmt.Sprint("copy", w.tick())
	}
	w.write(r, name, old)
}

func (w *world) moveOrDelete(r *modelRoot, move bool) {
	names := slices.Sorted(maps.Keys(r.files))
	if len(names) == 0 {
		return
	}
	name := names[w.random.IntN(len(names))]
	if move {
		to := fmt.Sprint("moved", w.tick())
		w.note("%s: move %s to %s", r.name, name, to)
		r.Check(os.Rename(r.Transcript(name).Path, r.Transcript(to).Path))
		r.files[to] = r.files[name]
	} else {
		w.note("%s: delete %s", r.name, name)
		r.Check(os.Remove(r.Transcript(name).Path))
	}
	delete(r.files, name)
}

func (w *world) refresh(r *modelRoot) {
	w.note("%s: import", r.name)
	r.Refresh()
	for _, turns := range r.files {
		r.held.take(turns...)
	}
}

func (w *world) merge(r, from *modelRoot) {
	w.note("%s: merge from %s", r.name, from.name)
	plan, err := r.PlanMerge(w.Context(), from.Root())
	r.Check(err)
	w.erase(r, plan.Erases, from.forgotten)
	_, err = r.Merge(w.Context(), plan, engine.FollowUp{})
	r.Check(err)
	r.held.take(slices.Collect(maps.Values(from.held))...)
}

// forget erases a session, a workspace or a word.
func (w *world) forget(r *modelRoot) {
	w.refresh(r)
	turns := r.turns()
	if len(turns) == 0 {
		return
	}
	t := turns[w.random.IntN(len(turns))]
	var req engine.ForgetRequest
	more := forgotten{}
	word, _, _ := strings.Cut(t.text, " ")
	switch w.random.IntN(3) {
	case 0:
		req.Workspace = t.folder
	case 1:
		if word == ledger.Mark {
			return
		}
		req.Text, more[word] = word, true
	default:
		req.Sessions, more[sessionName(t.session)] = []string{sessionName(t.session)}, true
	}
	w.note("%s: forget %+v", r.name, req)
	plan, err := r.PlanForget(w.Context(), req)
	r.Check(err)
	if req.Workspace != "" {
		more = w.workspaceIn(r, plan, req.Workspace)
	}
	listed := plan.Erasure
	if req.Text != "" { // the sessions that hold it, which stay
		listed = engine.Erasure{}
		for _, s := range plan.Sessions {
			listed.Parts = append(listed.Parts, engine.PartErased{Session: s, Changed: 1})
		}
	}
	w.erase(r, listed, more)
	r.Check(r.Forget(w.Context(), plan))
}

// workspaceIn returns what a plan for a workspace stands for. The same folder on
// the other root's machine is another project, so the plan says which sessions are meant.
func (w *world) workspaceIn(r *modelRoot, plan engine.ForgetPlan, folder string) forgotten {
	more := forgotten{}
	for _, t := range r.forgotten.leaves(r.held, r.setAside) {
		is := func(s engine.Session) bool { return s.ProviderSessionID == sessionName(t.session) }
		if sessionFolder(t.session) == folder && slices.ContainsFunc(plan.Sessions, is) {
			more[sessionName(t.session)] = true
		} else if t.folder == folder && slices.ContainsFunc(plan.Parts, func(p engine.PartErased) bool { return is(p.Session) }) {
			more[fmt.Sprint(t.second)] = true
		}
	}
	return more
}

// erase applies more to the model, and checks that the turns which this takes are those that were listed.
func (w *world) erase(r *modelRoot, listed engine.Erasure, more forgotten) {
	got, want := map[string]string{}, map[string]string{}
	for _, s := range listed.Sessions {
		got[s.ProviderSessionID] = "all"
	}
	for _, part := range listed.Parts {
		if part.Erased > 0 {
			got[part.ProviderSessionID] = fmt.Sprint(part.Erased)
		}
	}
	erased := map[string]int{}
	for _, t := range r.forgotten.leaves(r.held, r.setAside) {
		name := sessionName(t.session)
		word, _, _ := strings.Cut(t.text, " ")
		switch {
		case more[name]:
			want[name] = "all"
		case more[fmt.Sprint(t.second)]:
			erased[name]++
			want[name] = fmt.Sprint(erased[name])
		case more[word] && !slices.ContainsFunc(listed.Parts, func(p engine.PartErased) bool { return p.ProviderSessionID == name && p.Changed > 0 }):
			w.Fatalf("%s loses %s, and is not listed", name, word)
		}
	}
	if !maps.Equal(got, want) {
		w.Fatalf("%s listed %v, and the model erases %v", r.name, got, want)
	}
	maps.Copy(r.forgotten, more)
}

func (w *world) backUpOrRestore(r *modelRoot) {
	if r.backup == "" {
		w.note("%s: back up", r.name)
		r.backup, r.backedUp = filepath.Join(w.TempDir(), "backup"), maps.Clone(r.held)
		r.Check(os.CopyFS(r.backup, os.DirFS(r.Root())))
		return
	}
	w.note("%s: restore", r.name)
	r.Check(r.BringBack(r.Engine, r.backup))
	r.setAside.take(slices.Collect(maps.Values(r.held))...)
	r.backup, r.held = "", r.backedUp
}

// turns returns what the root should show, by session and in order.
func (r *modelRoot) turns() []turn { return r.forgotten.leaves(r.held) }

func (w *world) check(r *modelRoot) {
	var got, want []string
	for _, t := range r.turns() {
		want = append(want, sessionName(t.session)+" "+t.text)
	}
	list, err := r.ListSessions(engine.ListRequest{Limit: engine.MaxLimit})
	r.Check(err)
	slices.SortFunc(list.Sessions, func(a, b engine.Session) int { return cmp.Compare(a.ProviderSessionID, b.ProviderSessionID) })
	for _, s := range list.Sessions {
		shown, err := r.ShowSession(engine.ShowRequest{ID: s.ID.String(), Mode: engine.Log})
		r.Check(err)
		for _, e := range shown.Events {
			got = append(got, s.ProviderSessionID+" "+e.Text)
		}
	}
	if !slices.Equal(got, want) {
		w.Fatalf("%s has\n%s\nand should have\n%s", r.name, strings.Join(got, "\n"), strings.Join(want, "\n"))
	}
}

func (w *world) converge() {
	a, b := w.roots[0], w.roots[1]
	w.refresh(a)
	w.refresh(b)
	w.merge(a, b)
	w.merge(b, a)
	atOnce := quickHome(w.T)
	put(atOnce, "all", transcriptOf(a.turns()), 0)
	atOnce.Refresh()
	want := appearance(atOnce)
	for _, r := range w.roots {
		w.check(r)
		if got := appearance(r.Home); got != want {
			w.Fatalf("%s shows\n%s\nand one import of the same history\n%s", r.name, got, want)
		}
	}
	if report := merge(a.Home, b.Home); report.Added+report.Revised > 0 {
		w.Fatalf("merging goes on: %+v", report)
	}
}

// appearance prints a root's sessions, and how some searches rank their events.
func appearance(h *enginetest.Home) string {
	var text strings.Builder
	list, err := h.ListSessions(engine.ListRequest{Limit: engine.MaxLimit})
	h.Check(err)
	for _, s := range list.Sessions {
		fmt.Fprintln(&text, s.ProviderSessionID, s.Title, s.Cwd, s.StartedAt, s.UpdatedAt, s.EventCount)
	}
	for _, req := range []engine.SearchRequest{enginetest.Query("cache lock"), {Query: "retry push", Events: true}, {Query: "flaky", Sort: "time", Events: true}} {
		for _, hit := range h.Find(req).Results {
			fmt.Fprintln(&text, req.Query, hit.ProviderSessionID, hit.EventID.Short())
		}
	}
	return text.String()
}
