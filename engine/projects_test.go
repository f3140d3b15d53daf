package engine_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"ctx/engine"
	"ctx/engine/enginetest"
	"ctx/engine/internal/config"
)

const shopURL = "git@example.test:acme/shop.git"

// sessionsIn returns the agent's ids of a workspace's sessions, sorted.
func sessionsIn(h *enginetest.Home, workspace string) string {
	list, err := h.ListSessions(engine.ListRequest{Filter: engine.Filter{Workspace: workspace}, Limit: 100})
	h.Check(err)
	var ids []string
	for _, s := range list.Sessions {
		ids = append(ids, s.ProviderSessionID)
	}
	slices.Sort(ids)
	return strings.Join(ids, " ")
}

// projectsIn returns each project as name:sessions, sorted.
func projectsIn(t *testing.T, h *enginetest.Home) string {
	list, err := h.Projects(t.Context())
	h.Check(err)
	var all []string
	for _, p := range list.Projects {
		all = append(all, fmt.Sprint(p.Name, ":", p.Sessions))
	}
	slices.Sort(all)
	return strings.Join(all, " ")
}

func expect(t *testing.T, what, got, want string) {
	t.Helper()
	if got != want {
		t.Errorf("%s: got %q, want %q", what, got, want)
	}
}

// scatteredProject writes a session in each kind of place that a project has, and one in another project.
func scatteredProject(h *enginetest.Home, remote string) (repository string, sessions []string) {
	repository = h.Repository("shop", remote)
	in := func(name, folder string) *enginetest.Transcript {
		sessions = append(sessions, name)
		return h.Transcript(name).In(folder).User("qq" + name)
	}
	worktree := func(name string) string {
		dir := filepath.Join(h.Dir, "trees", name)
		h.Git(repository, "worktree", "add", "-b", name, dir)
		return dir
	}
	in("main", filepath.Join(repository, "gone-subfolder")).Run("cd "+repository+" && git worktree add -b made ../scratch", "Preparing worktree", true)
	in("made", filepath.Join(h.Dir, "scratch"))
	in("tree", worktree("live"))
	in("listed", worktree("deleted"))
	h.Check(os.RemoveAll(filepath.Join(h.Dir, "trees", "deleted")))
	in("layout", filepath.Join(h.Dir, "shop.worktrees", "feat", "cart"))
	in("codex", filepath.Join(h.Dir, ".codex", "worktrees", "1a2b", "shop"))
	h.Git(h.Dir, "clone", repository, "copy")
	in("clone", filepath.Join(h.Dir, "copy"))
	in("container", "/workspace").Run("git commit -m 'Round totals'", h.Git(repository, "commit", "--allow-empty", "-m", "Round totals"), true)
	if remote != "" {
		in("pushed", "/app").Run("git push", "To "+remote+"\n   1111111..2222222  main -> main\n", true)
	}
	h.Transcript("other").In(h.Repository("blog", "")).User("unrelated")
	slices.Sort(sessions)
	return repository, sessions
}

func TestOneProjectWhereverItWasWorkedOn(t *testing.T) {
	for _, remote := range []string{shopURL, ""} {
		h := enginetest.New(t)
		repository, sessions := scatteredProject(h, remote)
		h.Refresh()
		check := func(when, workspace string) {
			t.Helper()
			expect(t, when, sessionsIn(h, workspace), strings.Join(sessions, " "))
			expect(t, when, projectsIn(t, h), fmt.Sprint("blog:1 shop:", len(sessions)))
		}
		check("at first", repository)
		h.Git(repository, "worktree", "remove", filepath.Join(h.Dir, "trees", "live"))
		check("without the worktree", "shop")
		renamed := filepath.Join(h.Dir, "store")
		h.Check(os.Rename(repository, renamed))
		check("renamed", renamed)
		h.Check(os.RemoveAll(renamed))
		check("deleted", repository)
		expect(t, "a hit's project", h.Find(engine.SearchRequest{Query: "qqcontainer"}).Results[0].Project, "shop")
	}
}

func TestAFreshCloneFindsSessionsByTheirCommits(t *testing.T) {
	h := enginetest.New(t)
	repository := h.Repository("shop", "")
	announced := h.Git(repository, "commit", "--allow-empty", "-m", "Round totals")
	h.Transcript("ours").In("/one").User("a").Run("git commit -m 'Round totals'", announced, true)
	h.Transcript("chance").In("/two").User("b").Run("git commit -m 'Other words'", strings.Replace(announced, "Round totals", "Other words", 1), true)
	h.Refresh()
	expect(t, "loose", sessionsIn(h, repository), "ours")
	h.Git(repository, "gc")
	expect(t, "packed", sessionsIn(h, repository), "ours")
}

func TestASessionThatMovesBelongsToEachProjectInPart(t *testing.T) {
	h := enginetest.New(t)
	alpha, bravo := h.Repository("alpha", ""), h.Repository("qqbravo", "")
	s := h.Transcript("s").In(alpha).User("bump the version").Assistant("bumped")
	s.In(bravo).User("rework the qqgondola").Assistant("qqreworked").In(alpha).User("tag it")
	h.Refresh()
	hits := func(query, workspace string) int {
		return len(h.Find(engine.SearchRequest{Query: query, Filter: engine.Filter{Workspace: workspace}}).Results)
	}
	expect(t, "hits", fmt.Sprint(hits("qqgondola", bravo), hits("qqgondola", alpha), hits("bumped", bravo), hits("bumped", alpha)), "1 0 0 1")
	recap, err := h.Recap(t.Context(), engine.RecapRequest{Workspace: bravo})
	h.Check(err)
	expect(t, "recap", recap.Sessions[0].Goal+"|"+recap.Sessions[0].LastAnswer, "rework the qqgondola|qqreworked")

	backup, err := h.Backup(t.Context(), t.TempDir())
	h.Check(err)
	plan, err := h.PlanForget(t.Context(), engine.ForgetRequest{Workspace: bravo})
	h.Check(err)
	if len(plan.Sessions) != 0 || len(plan.Parts) != 1 || plan.Parts[0].Erased != 2 || plan.Parts[0].Of != 5 {
		t.Fatalf("plan: %+v", plan)
	}
	h.Check(h.Forget(t.Context(), plan))
	s.Assistant("tagged")
	h.Check(os.Rename(s.Path, filepath.Join(filepath.Dir(s.Path), "moved.jsonl")))
	h.Refresh()
	_, err = h.ImportBackup(t.Context(), backup)
	h.Check(err)
	for _, text := range []string{"qqgondola", "qqreworked", "qqbravo"} {
		if files := h.Holding(h.Root(), text); files != nil {
			t.Errorf("%s is still in %q", text, files)
		}
	}
	shown, err := h.ShowSession(engine.ShowRequest{ID: "s"})
	h.Check(err)
	var texts []string
	for _, e := range shown.Events {
		texts = append(texts, e.Text)
	}
	expect(t, "what is left", fmt.Sprint(shown.Session.EventCount, texts), "4 [bump the version bumped tag it tagged]")
}

func TestASessionAboveItsProjectsCountsWhereItsCallsWorked(t *testing.T) {
	h := enginetest.New(t)
	alpha, bravo := h.Repository("work/alpha", ""), h.Repository("work/bravo", "")
	s := h.Transcript("s").In(filepath.Dir(alpha))
	s.User("mend the walrus").Call("Edit", map[string]string{"file_path": filepath.Join(alpha, "a.go"), "old_string": "x", "new_string": "qqtusk"}).Result("ok", true)
	s.User("test the narwhal").Call("Bash", map[string]string{"command": "cd bravo && make"})
	h.Refresh()
	s.Result("qqhorn", true)
	h.Refresh()
	hits := func(query, workspace string) int {
		return len(h.Find(engine.SearchRequest{Query: query, Filter: engine.Filter{Workspace: workspace}}).Results)
	}
	expect(t, "hits", fmt.Sprint(hits("walrus", alpha), hits("narwhal", alpha), hits("narwhal", bravo), hits("qqhorn", bravo)), "1 0 1 1")
	h.Check(h.Erase(h.Engine, engine.ForgetRequest{Workspace: bravo}))
	expect(t, "after the forget", fmt.Sprint(hits("qqhorn", ""), hits("qqtusk", ""), hits("narwhal", "")), "0 1 1")
}

func TestWindowsSpellingsAreOneFolder(t *testing.T) {
	h := enginetest.New(t)
	for i, folder := range []string{`C:\Work\Payroll`, `c:\Work\Payroll`, `\\?\C:\Work\Payroll`, "/mnt/c/Work/Payroll"} {
		h.Transcript(fmt.Sprint(i)).In(folder).User("overtime")
	}
	h.Refresh()
	expect(t, "by path", sessionsIn(h, `C:\Work\Payroll`), "0 1 2 3")
	expect(t, "projects", projectsIn(t, h), "Payroll:4")
	h.Check(h.Erase(h.Engine, engine.ForgetRequest{Workspace: "/mnt/c/work/payroll"}))
	expect(t, "forgotten", sessionsIn(h, ""), "")
}

// sharedFolder writes sessions of three repositories that ran in or under one container's folder.
func sharedFolder(h *enginetest.Home) {
	for name, folder := range map[string]string{"acme": "/workspace", "beta": "/workspace", "gamma": "/workspace/gamma"} {
		h.Transcript(name).In(folder).User("qq"+name).Run("git remote -v", "origin\tgit@example.test:me/"+name+".git (fetch)\n", true)
	}
}

func TestForgetNamesTheProjectsThatShareItsFolder(t *testing.T) {
	h := enginetest.New(t)
	sharedFolder(h)
	plan, err := h.PlanForget(t.Context(), engine.ForgetRequest{Workspace: "acme"})
	h.Check(err)
	if len(plan.Sessions) != 1 || len(plan.NearMisses) != 2 {
		t.Errorf("plan: %+v", plan)
	}
	h.Check(h.Forget(t.Context(), plan))
	h.Wait(-1e15) // a session from before the forget, which arrives after it
	h.Transcript("late").In("/workspace").User("kept")
	h.Refresh()
	expect(t, "left", sessionsIn(h, ""), "beta gamma late")
}

func TestForgetReachesSessionsThatOnlyACopyHolds(t *testing.T) {
	h := enginetest.New(t)
	h.Transcript("old").In("/work/blog").User("kept")
	h.Refresh()
	early, err := h.Backup(t.Context(), "")
	h.Check(err)
	for _, s := range []*enginetest.Transcript{h.Transcript("one").In("/work/acme").User("qqone"), h.Transcript("two").In("/work/x").User("qqtwo")} {
		h.Refresh()
		h.Check(os.Remove(s.Path))
	}
	late, err := h.Backup(t.Context(), "")
	h.Check(err)
	h.Check(os.Rename(late, filepath.Join(filepath.Dir(late), "before-upgrade")))
	h.Check(h.BringBack(h.Engine, early))
	for _, req := range []engine.ForgetRequest{{Workspace: "acme"}, {Sessions: []string{"two"}}} {
		plan, err := h.PlanForget(t.Context(), req)
		h.Check(err)
		if len(plan.Sessions) != 1 || len(plan.OnlyInCopies) != 1 || plan.Events != 1 {
			t.Errorf("plan: %+v", plan)
		}
		h.Check(h.Forget(t.Context(), plan))
	}
	if files := slices.Concat(h.Holding(h.Root(), "qqone"), h.Holding(h.Root(), "qqtwo")); files != nil {
		t.Errorf("still in %q", files)
	}
}

func TestAMergeOrARestoreListsWhatItWouldErase(t *testing.T) {
	laptop, desktop := enginetest.New(t), enginetest.New(t)
	for _, h := range []*enginetest.Home{laptop, desktop} {
		h.Transcript("shared").In("/workspace").User("on both")
	}
	desktop.Transcript("thesis").In("/workspace/thesis").User("only here")
	desktop.Refresh()
	laptop.Check(laptop.Erase(laptop.Engine, engine.ForgetRequest{Workspace: "/workspace"}))
	backup, err := laptop.Backup(t.Context(), t.TempDir())
	laptop.Check(err)

	if _, err := desktop.ImportBackup(t.Context(), backup); !errors.Is(err, engine.ErrWouldErase) {
		t.Errorf("got %v", err)
	}
	restore, err := desktop.PlanRestore(t.Context(), backup, false)
	desktop.Check(err)
	merge, err := desktop.PlanMerge(t.Context(), backup)
	desktop.Check(err)
	for _, erases := range []engine.Erasure{restore.Erases, merge.Erases} {
		if len(erases.Sessions) != 1 || erases.Sessions[0].ProviderSessionID != "shared" {
			t.Errorf("listed %+v", erases)
		}
	}
	expect(t, "before", sessionsIn(desktop, ""), "shared thesis")
	_, err = desktop.Merge(t.Context(), merge, engine.FollowUp{})
	desktop.Check(err)
	expect(t, "after", sessionsIn(desktop, ""), "thesis")
}

func TestAnEqualPathOnTwoMachinesIsTwoProjectsUntilLinked(t *testing.T) {
	laptop, desktop := enginetest.New(t), enginetest.New(t)
	laptop.Transcript("there").In("/app").User("a")
	desktop.Transcript("here").In("/app").User("b")
	laptop.Refresh()
	desktop.Refresh()
	merge := func(into, from *enginetest.Home) {
		_, err := into.ImportBackup(t.Context(), from.Root())
		into.Check(err)
	}
	merge(desktop, laptop)
	expect(t, "merged", projectsIn(t, desktop)+" "+sessionsIn(desktop, "/app"), "app:1 app:1 here")
	if status, _ := desktop.Status(t.Context()); status.Refresh.Gone != 0 {
		t.Errorf("the other machine's file counts as gone: %+v", status.Refresh)
	}
	if _, err := desktop.LinkProject(t.Context(), "/app", "app"); !errors.Is(err, engine.ErrAmbiguous) {
		t.Errorf("got %v", err)
	}
	_, err := desktop.LinkProject(t.Context(), "/app", "/app")
	desktop.Check(err)
	merge(laptop, desktop)
	expect(t, "linked", projectsIn(t, desktop)+" "+sessionsIn(laptop, "/app"), "app:2 here there")
	laptop.Check(laptop.UnlinkProject(t.Context(), "/app"))
	merge(laptop, desktop)
	merge(desktop, laptop)
	expect(t, "unlinked", projectsIn(t, desktop)+" "+sessionsIn(laptop, "/app"), "app:1 app:1 there")
}

func TestARestoredOrCopiedRootInheritsItsProjects(t *testing.T) {
	old := enginetest.New(t)
	old.Transcript("before").In("/app").User("a")
	old.Refresh()
	restored, copied := enginetest.New(t), enginetest.New(t)
	restored.Check(restored.BringBack(restored.Engine, old.Root()))
	copied.Engine = copied.Open(engine.Options{DataRoot: old.Clone()})
	for _, h := range []*enginetest.Home{restored, copied} {
		for _, name := range []string{"first", "second"} {
			h.Transcript(name).In("/app").User("b")
			h.Refresh()
		}
		expect(t, "projects", projectsIn(t, h), "app:3")
	}
}

func TestAnExclusionCoversTheWholeProject(t *testing.T) {
	h := enginetest.New(t)
	repository, sessions := scatteredProject(h, shopURL)
	h.Transcript("visitor").In("/work/blog").User("stays").In(repository).User("qqvisit")
	h.Check(os.WriteFile(config.Path(h.Root()), []byte(fmt.Sprintf("[import]\nexclude = [%q]", repository)), 0o600))
	h.Refresh()
	h.Check(os.RemoveAll(repository))
	h.Transcript("later").In("/elsewhere").User("qqlater").Run("git push", "To "+shopURL+"\n", true)
	h.Refresh()
	expect(t, "imported", sessionsIn(h, ""), "other visitor")
	for _, name := range append(sessions, "visit", "later") {
		if files := h.Holding(h.Root(), "qq"+name); files != nil {
			t.Errorf("qq%s is in %q", name, files)
		}
	}

	h.Check(os.WriteFile(config.Path(h.Root()), nil, 0o600))
	_, err := h.Search(t.Context(), engine.SearchRequest{Query: "x", Refresh: engine.RefreshWait})
	h.Check(err)
	expect(t, "after a search", sessionsIn(h, ""), "other visitor")
	h.Refresh()
	if got := len(strings.Fields(sessionsIn(h, "shop"))); got != len(sessions)+2 {
		t.Errorf("after an import: %s", sessionsIn(h, "shop"))
	}
}

func TestARenamedProjectGoesByItsNewName(t *testing.T) {
	h := enginetest.New(t)
	old, renamed := h.Repository("alpha", ""), filepath.Join(h.Dir, "bravo")
	h.Transcript("before").In(old).User("a")
	h.Refresh()
	h.Check(os.Rename(old, renamed))
	h.Transcript("after").In(renamed).User("b")
	h.Refresh()
	expect(t, "projects", projectsIn(t, h), "bravo:2")
	expect(t, "by its old name", sessionsIn(h, "alpha"), "after before")
}

func TestARepositoryThatMovedIsOneProject(t *testing.T) {
	h := enginetest.New(t)
	const moved = "remote: This repository moved. Please use the new location:   \nremote:   https://example.test/acme/store.git   \n"
	h.Transcript("before").In("/one").User("a").Run("git push", moved+"To "+shopURL+"\n", true)
	h.Transcript("after").In("/two").User("b").Run("git push", "To git@example.test:acme/store.git\n", true)
	h.Refresh()
	expect(t, "projects", projectsIn(t, h), "store:2")
}
