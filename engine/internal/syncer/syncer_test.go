package syncer_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"ctx/engine"
	"ctx/engine/enginetest"
	"ctx/engine/internal/archive"
	"ctx/engine/internal/notes"
	"ctx/engine/internal/root"
	"ctx/engine/internal/rootfiles"
	"ctx/engine/internal/syncer/syncertest"
	"ctx/engine/record"
	"ctx/segment/storage/vfs"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func newHome(t *testing.T) *enginetest.Home {
	h := enginetest.New(t)
	h.Engine = h.Open(engine.Options{FS: enginetest.Unsynced()})
	return h
}

// same returns the history that two homes show, which must be equal.
func same(t *testing.T, a, b *enginetest.Home) string {
	t.Helper()
	ours, theirs := a.Contents(a.Engine), b.Contents(b.Engine)
	if ours != theirs || ours == "" {
		t.Fatalf("one shows\n%.3000s\nand the other\n%.3000s", ours, theirs)
	}
	return ours
}

// pair is two machines with a folder between them.
type pair struct {
	*testing.T
	a, b     *enginetest.Home
	dir, key string
}

func newPair(t *testing.T) *pair {
	t.Parallel()
	p := &pair{T: t, a: newHome(t), dir: t.TempDir()}
	p.key = syncertest.Join(p.a, p.dir, "laptop", "")
	p.b = p.join("desk")
	return p
}

func (p *pair) join(name string) *enginetest.Home {
	h := newHome(p.T)
	syncertest.Join(h, p.dir, name, p.key)
	return h
}

func (p *pair) bundles() []string { return syncertest.Bundles(p.T, p.dir, p.key) }

func (p *pair) remoteHolds(text string) bool {
	return strings.Contains(syncertest.Decrypted(p.T, p.dir, p.key), text)
}

// problems returns the kinds of those that a home's status names.
func (p *pair) problems(h *enginetest.Home) (kinds string) {
	status, err := h.SyncStatus(p.Context())
	h.Check(err)
	for _, problem := range status.Remotes[0].Problems {
		kinds += string(problem.Kind) + " "
	}
	return strings.TrimSpace(kinds)
}

func (p *pair) original(h *enginetest.Home, session string) string {
	var text strings.Builder
	_, _ = h.Reveal().WriteOriginal(p.Context(), engine.OriginalRequest{ID: session}, &text) // then it is empty
	return text.String()
}

func exclude(h *enginetest.Home, workspaces string) {
	h.Check(os.WriteFile(filepath.Join(h.Root(), "config.toml"), []byte("[import]\nexclude = ["+workspaces+"]\n"), 0o600))
}

func machineID(h *enginetest.Home) record.ID {
	m, err := archive.Open(vfs.OS{}, h.Root()).Manifest()
	h.Check(err)
	return m.Machine
}

func noise(seed, size int) string {
	data := make([]byte, size/2)
	_, _ = rand.NewChaCha8([32]byte{byte(seed), byte(seed >> 8)}).Read(data)
	return fmt.Sprintf("%x", data)
}

func TestAllKindsOfHistoryTravelUnreadably(t *testing.T) {
	p := newPair(t)
	s := p.a.Transcript("first").User("the flaky test").Run("make", "ok", true)
	p.b.Transcript("second").In("/work/other").User("another flaky test")
	text := "# Deploying\n\nUse the canary."
	_, err := p.a.Open(engine.Options{Dir: t.TempDir()}).AddNotes(t.Context(), engine.NoteRequest{Content: &text, Source: "runbook"})
	check(t, err)
	syncertest.Sync(p.a, p.b, p.a)
	_, err = p.a.LinkProject(t.Context(), "/work/other", "/work/project")
	check(t, err)
	syncertest.Sync(p.a, p.b)

	same(t, p.a, p.b)
	file, _ := os.ReadFile(s.Path)
	if got := p.original(p.b, "first"); got != string(file) {
		t.Errorf("the original is %q", got)
	}
	if hits := p.b.Find(engine.SearchRequest{Query: "canary", Filter: engine.Filter{ContentScope: "notes"}}).Results; len(hits) != 1 {
		t.Errorf("the note gave %+v", hits)
	}
	hits := p.b.Find(engine.SearchRequest{Query: "flaky", Filter: engine.Filter{Machine: "Laptop"}}).Results
	if len(hits) != 1 || hits[0].Machine != "laptop" || !hits[0].Elsewhere {
		t.Errorf("the laptop's sessions are %+v", hits)
	}
	if list, err := p.b.Projects(t.Context()); err != nil || !slices.ContainsFunc(list.Projects, func(p engine.Project) bool { return p.Sessions == 2 }) {
		t.Errorf("the link did not arrive: %+v, %v", list, err)
	}
	for _, word := range []string{"flaky", "laptop", "/work", "runbook", "claude"} {
		if paths := p.a.Holding(p.dir, word); len(paths) > 0 {
			t.Errorf("%s can be read in %v", word, paths)
		}
	}
	for _, h := range []*enginetest.Home{p.a, p.b} {
		if x := syncertest.Sync(h); x.Sent.Bundles+x.Fetched.Bundles > 0 {
			t.Errorf("with nothing new: %+v", x)
		}
	}
}

func TestALongSessionGoesInPartsAndAMessageCostsLittle(t *testing.T) {
	p := newPair(t)
	s := p.a.Transcript("long")
	check(t, os.WriteFile(filepath.Join(p.a.Root(), "config.toml"), []byte("[import]\noriginals = false\n"), 0o600))
	for i := range 2000 {
		s.Assistant(fmt.Sprint("turn", i, " ", noise(i, 10_000)))
	}
	if x := syncertest.Sync(p.a); x.Sent.Bundles < 2 {
		t.Errorf("it went whole: %+v", x)
	}
	if x := syncertest.Sync(p.b); x.Added != 2000 || x.Sent.Bytes > 2000 {
		t.Errorf("the other machine: %+v", x)
	}
	s.User("one more")
	if x := syncertest.Sync(p.a, p.b); x.Added != 1 || x.Fetched.Bytes > 2000 || x.Sent.Bundles > 0 {
		t.Errorf("one message: %+v", x)
	}
	for word, place := range map[string]uint64{"turn0": 1, "turn1200": 1201, "turn1999": 2000, "more": 2001} {
		if hits := p.b.Find(engine.SearchRequest{Query: word}).Results; len(hits) != 1 || hits[0].Sequence != place {
			t.Errorf("%s is not event %d", word, place)
		}
	}
}

func TestSmallBundlesAreFolded(t *testing.T) {
	p := newPair(t)
	s := p.a.Transcript("s")
	for i := range 40 {
		s.User(fmt.Sprint("message ", i))
		text := fmt.Sprintf("# Kept\n\nSame.\n\n# Part %d\n\nEdition %d.", i%3, i)
		_, err := p.a.AddNotes(t.Context(), engine.NoteRequest{Content: &text, Source: "plan"})
		check(t, err)
		syncertest.Sync(p.a)
		if i%7 == 0 && syncertest.Sync(p.b).Sent.Bundles > 0 && i > 0 {
			t.Errorf("after message %d the other machine sent something back", i)
		}
	}
	if count := len(p.bundles()); count > 17 {
		t.Errorf("%d bundles", count)
	}
	notes := func(h *enginetest.Home) (found []string) {
		syncertest.Sync(h)
		for _, hit := range h.Find(engine.SearchRequest{Query: "edition", Events: true, Filter: engine.Filter{ContentScope: "notes"}}).Results {
			found = append(found, hit.Snippet)
		}
		return found
	}
	for _, h := range []*enginetest.Home{p.b, p.join("new")} {
		if got, want := notes(h), notes(p.a); !slices.Equal(got, want) || len(got) == 0 {
			t.Errorf("the note is %q, and should be %q", got, want)
		}
		same(t, p.a, h)
	}
}

func TestPartsWithoutTimesFallIntoPlaceAfterAGap(t *testing.T) {
	p := newPair(t)
	s := p.a.Transcript("s")
	for i := range 8 {
		s.Raw(fmt.Sprintf(`{"type":"user","uuid":"u%d","sessionId":"s","message":{"role":"user","content":"part %[1]d"}}`+"\n", i))
		syncertest.Sync(p.a)
	}
	paths, away := p.bundles(), t.TempDir()
	for _, path := range paths[:5] {
		check(t, os.Rename(path, filepath.Join(away, filepath.Base(path))))
	}
	if x := syncertest.Try(p.b, engine.SyncRequest{}); x.Added != 3 || p.problems(p.b) != "missing" {
		t.Errorf("with a gap: %+v", x)
	}
	check(t, os.CopyFS(p.dir, os.DirFS(away)))
	want := p.a.Contents(p.a.Engine)
	syncertest.Sync(p.b, p.a)
	if got := same(t, p.a, p.b); got != want {
		t.Errorf("the order became\n%s", got)
	}
}

func TestSilentDamageIsRefusedNamedAndMended(t *testing.T) {
	p := newPair(t)
	p.a.Transcript("s").User("precious")
	syncertest.Sync(p.a)
	path := p.bundles()[0]
	info, _ := os.Stat(path)
	data, _ := os.ReadFile(path)
	data[len(data)/2]++
	check(t, os.WriteFile(path, data, 0o600))
	check(t, os.Chtimes(path, info.ModTime(), info.ModTime()))

	if x := syncertest.Try(p.b, engine.SyncRequest{}); x.Added != 0 || p.problems(p.b) != "damaged" {
		t.Errorf("a damaged bundle: %+v", x)
	}
	if d, err := p.b.Doctor(t.Context(), false); err != nil || d.Healthy {
		t.Errorf("doctor found nothing: %v", err)
	}
	syncertest.Sync(p.a, p.b)
	same(t, p.a, p.b)
	if slices.Contains(p.bundles(), path) {
		t.Error("the damaged bundle is still there")
	}
}

func TestAnotherMachineMendsADeadOnesBundle(t *testing.T) {
	p := newPair(t)
	s := p.a.Transcript("s").User("first")
	syncertest.Sync(p.a)
	lost := p.bundles()[0]
	s.User("second")
	syncertest.Sync(p.a, p.b)
	check(t, os.Remove(lost))
	if got := p.problems(p.b); got != "missing" {
		t.Errorf("the status has %q", got)
	}
	c := p.join("new")
	syncertest.Sync(p.b, c)
	same(t, p.a, c)
	if p.original(c, "s") == "" {
		t.Error("the original was not mended")
	}
}

func TestALossThatNobodyCanMendIsNamedUntilItIsWrittenOff(t *testing.T) {
	p := newPair(t)
	for _, name := range []string{"one", "two", "three"} {
		p.a.Transcript(name).User(name)
		syncertest.Sync(p.a)
	}
	paths := p.bundles()
	check(t, os.Remove(paths[0]))
	check(t, os.Truncate(paths[1], 100))
	syncertest.Try(p.b, engine.SyncRequest{})
	if got := p.problems(p.b); got != "damaged missing" {
		t.Errorf("the status has %q", got)
	}
	if x := syncertest.Try(p.b, engine.SyncRequest{WriteOff: true}); len(x.Problems) > 0 {
		t.Errorf("after writing off: %+v", x)
	}
	syncertest.Sync(p.a, p.b) // the machine was not dead after all
	same(t, p.a, p.b)
}

func TestAnEmptiedRemoteIsNotWrittenUntilItIsSetUpAgain(t *testing.T) {
	p := newPair(t)
	p.a.Transcript("s").User("precious")
	syncertest.Sync(p.a)
	check(t, os.RemoveAll(p.dir))
	check(t, os.Mkdir(p.dir, 0o700)) // as a mount point is without its disk
	syncertest.Try(p.a, engine.SyncRequest{})
	if got := p.problems(p.a); got != "unreachable" || len(p.a.Files(p.dir)) > 0 {
		t.Errorf("the status has %q, and the folder %v", got, p.a.Files(p.dir))
	}
	syncertest.Join(p.a, p.dir, "", "")
	syncertest.Sync(p.a, p.b)
	same(t, p.a, p.b)
}

func TestForgetReachesTheRemoteAndAMachineThatWasAway(t *testing.T) {
	p := newPair(t)
	dead := p.join("container")
	dead.Transcript("theirs").User("the codename is bluebird").Assistant("noted")
	p.a.Transcript("ours").User("a private matter")
	syncertest.Sync(dead, p.a, p.b)
	p.b.Transcript("later").User("bluebird again")
	dead.Transcript("unfetched").User("bluebird too")
	syncertest.Sync(dead)
	old := t.TempDir()
	check(t, os.CopyFS(old, os.DirFS(p.dir)))

	plan, err := p.a.PlanForget(t.Context(), engine.ForgetRequest{Text: "bluebird"})
	if err != nil || len(plan.Sessions) != 2 || !slices.Equal(plan.Machines, []string{"container", "desk"}) || len(plan.Remotes) != 1 {
		t.Fatalf("the plan is %+v, %v", plan, err)
	}
	check(t, p.a.Forget(t.Context(), plan))
	check(t, p.a.Erase(p.a.Engine, engine.ForgetRequest{Sessions: []string{"ours"}}))
	isGone := func(when string) {
		t.Helper()
		if p.remoteHolds("bluebird") || p.remoteHolds("private matter") || !p.remoteHolds("noted") {
			t.Errorf("%s, the remote holds\n%q", when, syncertest.Decrypted(t, p.dir, p.key))
		}
	}
	isGone("after the forget")
	syncertest.Sync(p.b, p.a)
	isGone("after the other machine's sync")
	if shown := same(t, p.a, p.b); !strings.Contains(shown, "[forgotten] again") || len(p.b.Holding(p.b.Root(), "bluebird")) > 0 {
		t.Errorf("the other machine shows\n%s", shown)
	}
	for _, path := range p.a.Files(old) { // the remote's owner brings back its old files
		check(t, os.Rename(path, filepath.Join(p.dir, filepath.Base(path))))
	}
	c := p.join("new")
	syncertest.Sync(c)
	same(t, p.a, c)
	isGone("after old files came back")
}

func TestAnExcludedWorkspaceNeitherLeavesNorArrives(t *testing.T) {
	p := newPair(t)
	p.a.Transcript("client").In("/work/acme").User("confidential one")
	p.a.Transcript("mixed").User("public start").In("/work/acme").User("confidential two")
	p.a.Transcript("hobby").In("/work/games").User("for fun")
	text, acme := "confidential note", filepath.Join(t.TempDir(), "acme")
	check(t, os.Mkdir(acme, 0o700))
	_, err := p.a.Open(engine.Options{Dir: acme}).AddNotes(t.Context(), engine.NoteRequest{Content: &text, Source: "terms"})
	check(t, err)
	_, err = p.a.Update(t.Context(), engine.ImportRequest{}, engine.FollowUp{Complete: true})
	check(t, err)
	exclude(p.a, `"acme"`)
	exclude(p.b, `"games"`)
	syncertest.Sync(p.a, p.b)
	if p.remoteHolds("confidential") || p.remoteHolds("acme") || !p.remoteHolds("public start") {
		t.Errorf("the remote holds %q", syncertest.Decrypted(t, p.dir, p.key))
	}
	if paths := p.b.Holding(p.b.Root(), "for fun"); len(paths) > 0 {
		t.Errorf("it arrived in %v", paths)
	}
	exclude(p.a, "")
	exclude(p.b, "")
	if x := syncertest.Sync(p.a, p.b); x.Added > 0 {
		t.Errorf("a sync lifted an exclusion: %+v", x)
	}
	p.a.Refresh()
	p.b.Refresh()
	syncertest.Sync(p.a, p.b)
	same(t, p.a, p.b)
	if p.original(p.b, "hobby") == "" || p.original(p.b, "mixed") == "" {
		t.Error("the originals did not follow")
	}
}

func TestACredentialStaysMaskedWhereOnlyItsBareCopyArrives(t *testing.T) {
	const password = "Wq7-zxqvjkwpfh-9TbN4mLr8Gd"
	p := newPair(t)
	p.a.Transcript("named").In("/work/acme").User("DB_PASSWORD=" + password)
	p.a.Transcript("bare").User("log in with " + password)
	exclude(p.b, `"acme"`)
	syncertest.Sync(p.a, p.b)
	if shown := p.b.Contents(p.b.Engine); strings.Contains(shown, password) || !strings.Contains(shown, "log in with") {
		t.Errorf("the other machine shows\n%s", shown)
	}
}

func TestAMachineRelaysBetweenItsRemotes(t *testing.T) {
	p := newPair(t)
	far, second := newHome(t), t.TempDir()
	syncertest.Join(p.b, second, "", "")
	syncertest.Join(far, second, "server", p.key)
	p.a.Transcript("near").User("from the laptop")
	far.Transcript("far").User("from the server")
	syncertest.Sync(p.a, far, p.b, p.a, far)
	same(t, p.a, far)
	check(t, far.Erase(far.Engine, engine.ForgetRequest{Sessions: []string{"near"}}))
	syncertest.Sync(p.b, p.a)
	if shown := same(t, p.a, far); strings.Contains(shown, "laptop") || p.remoteHolds("from the laptop") {
		t.Errorf("the forget did not pass:\n%s", shown)
	}
}

func TestARestoredRootGetsAllBackAndSendsLittle(t *testing.T) {
	p := newPair(t)
	p.a.Transcript("old").User(noise(1, 200_000))
	syncertest.Sync(p.a)
	backup, err := p.a.Backup(t.Context(), t.TempDir())
	check(t, err)
	if paths := p.a.Holding(backup, p.key); len(paths) > 0 {
		t.Errorf("the key is in %v", paths)
	}
	s := p.a.Transcript("new").User("after the backup")
	syncertest.Sync(p.a, p.b)
	check(t, os.Remove(s.Path))
	check(t, p.a.BringBack(p.a.Engine, backup))
	if x := syncertest.Sync(p.a); x.Added != 1 || x.Sent.Bytes > 5000 {
		t.Errorf("after the restore: %+v", x)
	}
	same(t, p.a, p.b)
}

func TestAForkIsReadWholeAndItsWriterTakesANewID(t *testing.T) {
	p := newPair(t)
	syncertest.Sync(p.a)
	image := p.a.Clone()
	s := p.a.Transcript("one").User("one branch")
	syncertest.Sync(p.a)
	hidden := p.bundles()[1]
	check(t, os.Rename(hidden, hidden+".later"))
	check(t, os.Remove(s.Path))
	syncertest.PutBack(p.a, image)
	p.a.Transcript("two").User("the other branch")
	syncertest.Sync(p.a)
	before := machineID(p.a)
	check(t, os.Rename(hidden+".later", hidden))
	syncertest.Sync(p.a, p.b)
	if shown := same(t, p.a, p.b); strings.Count(shown, "branch") != 4 || machineID(p.a) == before {
		t.Errorf("the id stayed, or they show\n%s", shown)
	}
}

func TestANoteFromAnotherMachineDoesNotFollowAFileHere(t *testing.T) {
	p := newPair(t)
	path := filepath.Join(t.TempDir(), "README.md")
	write := func(text string) {
		check(t, os.WriteFile(path, []byte(text), 0o600))
	}
	write("the text that was chosen")
	_, err := p.a.AddNotes(t.Context(), engine.NoteRequest{Path: path})
	check(t, err)
	syncertest.Sync(p.a, p.b)
	write("another file at that path")
	_, err = p.b.Search(t.Context(), engine.SearchRequest{Query: "file", Refresh: engine.RefreshWait})
	check(t, err)
	check(t, (&notes.Notebook{Root: &root.Root{Path: p.b.Root(), Store: archive.Open(vfs.OS{}, p.b.Root())}}).Update(t.Context()))
	syncertest.Sync(p.b)
	if p.remoteHolds("another file") {
		t.Error("a file that nobody chose on that machine was sent")
	}
}

func TestAMachineThatHasGoneQuietIsNamed(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		a, b, dir := newHome(t), newHome(t), t.TempDir()
		syncertest.Join(b, dir, "desk", syncertest.Join(a, dir, "laptop", ""))
		syncertest.Sync(a, b, a)
		finding := func() string {
			d, err := a.Doctor(t.Context(), false)
			check(t, err)
			return d.Checks[slices.IndexFunc(d.Checks, func(c engine.Check) bool { return c.Name == "sync" })].Detail
		}
		time.Sleep(4 * 24 * time.Hour)
		syncertest.Sync(a)
		if got := finding(); !strings.Contains(got, "desk has gone quiet") || strings.Contains(got, "laptop") {
			t.Errorf("after four days: %s", got)
		}
		syncertest.Sync(b) // with nothing to send
		if got := finding(); strings.Contains(got, "quiet") {
			t.Errorf("after its sync: %s", got)
		}
		syncertest.Sync(a)
		time.Sleep(4 * 24 * time.Hour)
		syncertest.Try(a, engine.SyncRequest{WriteOff: true})
		if got := finding(); strings.Contains(got, "quiet") {
			t.Errorf("after it was written off: %s", got)
		}
	})
}

func TestAMachineOnANewDiskTakesItsOwnPlaceButATwinDoesNot(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		a, dead, twin, dir := newHome(t), newHome(t), newHome(t), t.TempDir()
		key := syncertest.Join(a, dir, "laptop", "")
		syncertest.Join(dead, dir, "desk", key)
		syncertest.Join(twin, dir, "laptop", key)
		syncertest.Sync(a, dead, twin, a)
		time.Sleep(4 * 24 * time.Hour)
		reborn := newHome(t)
		syncertest.Join(reborn, dir, "desk", key)
		syncertest.Sync(reborn, a)
		status, err := a.SyncStatus(t.Context())
		check(t, err)
		var quiet []string
		for _, m := range status.Remotes[0].Machines {
			if m.Quiet {
				quiet = append(quiet, m.Name)
			}
		}
		if !slices.Equal(quiet, []string{"laptop"}) {
			t.Errorf("these are quiet: %q", quiet)
		}
	})
}

func TestASecondKeyOnARemoteIsNamedAndNothingOfItIsDeleted(t *testing.T) {
	p := newPair(t)
	other, itsDir := newHome(t), t.TempDir()
	syncertest.Join(other, itsDir, "hasty", "")
	syncertest.Sync(other)
	check(t, os.CopyFS(p.dir, os.DirFS(itsDir))) // as when Dropbox catches up
	theirs := p.bundles()[0]
	for _, req := range []engine.SyncRequest{{}, {WriteOff: true}} {
		x := syncertest.Try(p.a, req)
		if len(x.Problems) != 1 || x.Problems[0].Kind == "unreachable" || !strings.Contains(x.Problems[0].Detail, "a key of its own") || !vfs.Exists(theirs) {
			t.Errorf("%+v gives %+v", req, x)
		}
	}
}

// A forget that is asked for ends in a sync, which empties the folder. One that a merge brings does not.
func TestAMergedForgetReachesThePacksThatAKilledSyncLeft(t *testing.T) {
	p, other := newPair(t), newHome(t)
	other.Transcript("one").User("the purple walrus")
	other.Refresh()
	plan, err := other.PlanForget(t.Context(), engine.ForgetRequest{Text: "purple walrus"})
	check(t, err)
	check(t, other.Forget(t.Context(), plan))

	p.a.Transcript("two").User("a purple walrus")
	p.a.Refresh()
	scratch := filepath.Join(p.a.Root(), rootfiles.Sync, rootfiles.SyncScratch)
	check(t, os.MkdirAll(scratch, 0o700))
	check(t, os.WriteFile(filepath.Join(scratch, "left.pack"), []byte("a purple walrus"), 0o600))
	merge, err := p.a.PlanMerge(t.Context(), other.Root())
	check(t, err)
	_, err = p.a.Merge(t.Context(), merge, engine.FollowUp{NoDaemon: true})
	check(t, err)
	if paths := p.a.Holding(p.a.Root(), "purple walrus"); len(paths) > 0 {
		t.Errorf("it is still in %v", paths)
	}
}
