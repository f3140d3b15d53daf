package team_test

import (
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"ctx/engine"
)

func TestOpenSearchGetsNothingUntilAProjectIsShared(t *testing.T) {
	o := newOffice(t)
	m := o.machine("ada")
	m.Transcript("one").In("/work/shop").User("the cart is empty").Run("go test", "fine", true).Assistant("fixed")
	o.traffic()
	m.update()
	m.Find(engine.SearchRequest{Query: "cart"})
	plan, err := m.PlanShare(t.Context(), engine.ShareRequest{Workspace: "shop"})
	m.Check(err)
	if len(plan.Sessions) != 1 || plan.Messages != 2 || plan.ToolCalls != 1 || plan.Results != 0 {
		t.Errorf("the plan is %+v", plan)
	}
	if sent := o.traffic(); sent != "" {
		t.Errorf("this was sent: %s", sent)
	}
	o.isEmpty()

	m.Transcript("two").In("/work/diary").User("dear diary")
	if _, err := m.PlanShare(t.Context(), engine.ShareRequest{Workspace: "/work"}); !errors.Is(err, engine.ErrAmbiguous) {
		t.Errorf("a folder above two projects gives %v", err)
	}
}

func TestOpenSearchGetsOnlyWhatMayLeave(t *testing.T) {
	const token = "ghp_" + "Zx9kQ2mVb7Lw4Rt8Yc1Hn5Js3Df6Ga0Pe2Ui"
	o := newOffice(t)
	m := o.machine("ada")
	shop, diary := m.Repository("shop", "git@example.test:acme/shop.git"), m.Repository("diary", "")
	m.Transcript("one").In(shop).
		User("deploy the cart with "+token+" as quillfeather<system-reminder>injectedword</system-reminder>").
		Call("Write", map[string]string{"file_path": filepath.Join(shop, "cart.go"), "content": "// by\nquillfeather\nwrittenword"}).Result("done", true).
		Run("curl -H 'Authorization: Bearer "+token+"' commandword", "outputword in "+m.Dir+"\n<system-reminder>reminderword</system-reminder>\nmore", false).
		Run("ctx search queryword", "1. recalledword", true).
		Run("ctx projects", "listedword", true).
		Run("cat saved.txt", "0123456789ab savedword · claude · diary · 2026-01-01\nctx show session 0123456789ab\n", true).
		Assistant("see ~/.claude/projects/" + strings.ReplaceAll(filepath.ToSlash(shop), "/", "-") + ` and C:\Users\otherself\x`)
	m.Transcript("wanders").In(diary).User("diaryword first").Assistant("noted diaryword").
		In(shop).User("now the checkout").Assistant("checkout works").
		Raw(`{"type":"custom-title","customTitle":"titleword of the diary","sessionId":"wanders"}` + "\n")
	m.Transcript("returns").In(shop).User("shop first").Assistant("yes").In(diary).User("diaryword again").
		Raw(`{"type":"custom-title","customTitle":"titleword again","sessionId":"returns"}` + "\n")
	m.Transcript("named").In(shop).User("hello").Raw(`{"type":"custom-title","customTitle":"ownword","sessionId":"named"}` + "\n")
	m.Transcript("private").In(diary).User("diaryword alone")
	_, err := m.Open(engine.Options{Dir: shop}).AddNotes(t.Context(), engine.NoteRequest{Content: new("noteword")})
	m.Check(err)
	never := []string{
		"!" + token[4:], "!quillfeather", "!otherself", "!injectedword", "!reminderword", "!queryword", "!recalledword", "!listedword",
		"!savedword", "!diary", "!titleword", "!noteword", "!parentUuid", "!sessionId",
	}

	m.Engine = m.Reveal() // which must change nothing
	m.share(shop, false)
	o.holds(append(never, "!outputword", "deploy the cart", "writtenword", "commandword", "~/shop/cart.go", "now the checkout", "ownword", `"failed"`)...)
	m.share("shop", true)
	o.holds(append(never, "outputword in ~")...)
	sent := strings.ToLower(o.traffic())
	for _, word := range never {
		if strings.Contains(sent, strings.ToLower(word[1:])) {
			t.Errorf("%s was sent", word[1:])
		}
	}
	m.share("acme/shop", false)
	o.holds("!outputword", "commandword")
}

func TestOpenSearchGetsNoHomeOfAnotherMachine(t *testing.T) {
	o := newOffice(t)
	m := o.machine("ada")
	m.Transcript("one").In("/Users/laptopself/shop").User("laptopself owns /Users/laptopself/.claude/projects/-Users-laptopself-shop")
	m.share("shop", false)
	o.holds("!laptopself", "[user] owns ~/.claude/projects/~-shop")
}

func TestOpenSearchIsSentOnlyWhatChanged(t *testing.T) {
	o := newOffice(t)
	m := o.machine("ada")
	s := m.Transcript("one").In("/work/shop").User("first question").Assistant("first answer")
	m.share("shop", false)
	o.traffic()
	m.Transcript("other").In("/work/diary").User("elsewhere")
	m.update()
	if sent := o.traffic(); sent != "" {
		t.Errorf("another project's session caused: %s", sent)
	}
	s.User("second question")
	m.Transcript("later").In("/work/shop/web").User("a later session")
	m.Refresh()
	if pending := m.status().Pending; pending.Send != 2 {
		t.Errorf("pending: %+v", pending)
	}
	m.update()
	if sent := o.traffic(); strings.Contains(sent, "first answer") {
		t.Errorf("an old event was sent again: %s", sent)
	}
	o.holds("second question", "a later session")

	before := o.everything()
	m.Check(os.Remove(filepath.Join(m.Root(), "team.sent")))
	m.update()
	if after := o.everything(); after != before || strings.Contains(o.traffic(), "_bulk") || !m.status().Pending.IsEmpty() {
		t.Errorf("after starting afresh:\n%s\nbefore:\n%s", after, before)
	}
}

func TestOpenSearchLosesACredentialThatIsLearntLater(t *testing.T) {
	const value = "vK8qzR2mXw7pLd4TnB6y"
	o := newOffice(t)
	m := o.machine("ada")
	m.Transcript("one").In("/work/shop").User("try "+value+" for the cart").Run("echo "+value, "ok", true)
	m.share("shop", false)
	o.holds(value)
	m.Transcript("two").In("/work/diary").User("DB_PASSWORD=" + value)
	m.update()
	o.holds("!"+value, "for the cart", "echo")
}

func shopHistory(m *machine) {
	m.Transcript("one").In("/work/shop").User("keptword and the phrase purple walrus").Run("echo purple walrus", "", true)
	m.Transcript("two").In("/work/shop").User("forgottenword").Assistant("yes")
	m.Transcript("three").In("/work/shop").User("stays").In("/work/shop/vendor").User("vendorword")
}

// Each way of taking back is tried on the machine that shared, while the cluster is down, and on another machine.
func TestOpenSearchGivesBack(t *testing.T) {
	t.Parallel()
	ways := map[string]struct {
		take func(*machine)
		left []string // nil for nothing at all
	}{
		"unshare": {take: func(m *machine) {
			if err := m.unshare("shop"); errors.Is(err, engine.ErrUnavailable) != m.office.down.Load() {
				m.office.Errorf("unshare: %v", err)
			}
		}},
		"exclude":          {take: func(m *machine) { m.exclude("shop"); m.update() }},
		"exclude a folder": {func(m *machine) { m.exclude("/work/shop/vendor"); m.update() }, []string{"!vendorword", "stays"}},
		"forget a session": {func(m *machine) { m.forget(engine.ForgetRequest{Sessions: []string{"two"}}) }, []string{"!forgottenword", "keptword"}},
		"forget a text":    {func(m *machine) { m.forget(engine.ForgetRequest{Text: "purple walrus"}) }, []string{"!walrus", "keptword"}},
		"forget a folder":  {func(m *machine) { m.forget(engine.ForgetRequest{Workspace: "/work/shop/vendor"}) }, []string{"!vendorword", "stays"}},
	}
	for name, way := range ways {
		for _, where := range []string{"here", "down", "elsewhere"} {
			t.Run(name+" "+where, func(t *testing.T) {
				o := newOffice(t)
				sharer := o.machine("ada")
				shopHistory(sharer)
				sharer.share("shop", false)
				taker := sharer
				if where == "elsewhere" {
					taker = o.machine("ada")
					shopHistory(taker)
					taker.update()
				}
				o.down.Store(where == "down")
				way.take(taker)
				if o.down.Load() {
					if status := taker.status(); status.Pending.IsEmpty() || status.Unreachable == "" || name != "unshare" && len(taker.warnings) == 0 {
						t.Errorf("%+v, %v", status, taker.warnings)
					}
					o.down.Store(false)
					taker.update()
				}
				check := func() {
					t.Helper()
					if way.left == nil {
						o.isEmpty()
					}
					o.holds(way.left...)
				}
				check()
				// The machine that shared goes on with each session, whatever it has heard.
				for _, id := range []string{"one", "two", "three"} {
					sharer.Transcript(id).In("/work/shop").Raw(`{"type":"user","uuid":"more-` + id + `","sessionId":"` + id +
						`","timestamp":"2026-04-01T00:00:00Z","cwd":"/work/shop","message":{"role":"user","content":"more"}}` + "\n")
				}
				sharer.update()
				check()
				if status := sharer.status(); !status.Pending.IsEmpty() || (len(status.Projects) == 0) != (way.left == nil) {
					t.Errorf("%+v", status)
				}
			})
		}
	}
}

func TestOpenSearchLosesAnExcludedFolderAndKeepsAColleaguesShare(t *testing.T) {
	o := newOffice(t)
	ada, bo := o.machine("ada"), o.machine("bo")
	shopHistory(ada)
	bo.Transcript("his").In("/work/shop").User("colleagueword")
	ada.share("shop", false)
	bo.share("shop", false)
	ada.exclude("/work/shop/vendor")
	ada.update()
	o.holds("!vendorword", "stays")
	ada.Check(ada.unshare("/work/shop"))
	o.holds("!keptword", "!ada", "colleagueword")
}

func TestOpenSearchIsKeptCurrentByTheDaemon(t *testing.T) {
	o := newOffice(t)
	m := o.machine("ada")
	s := m.Transcript("one").In("/work/shop").User("first")
	m.share("shop", false)
	ctx, stop := context.WithCancel(t.Context())
	ended := make(chan error)
	go func() { ended <- m.RunDaemon(ctx, io.Discard) }()
	defer func() {
		stop()
		<-ended
	}()
	s.Assistant("daemonword")
	for deadline := time.Now().Add(2 * time.Minute); !strings.Contains(o.everything(), "daemonword"); time.Sleep(200 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("it was never sent: %+v", m.status())
		}
	}
}

func TestOpenSearchLosesMoreOfWhatAnEarlierForgetCleaned(t *testing.T) {
	o := newOffice(t)
	m := o.machine("ada")
	m.Transcript("one").In("/work/shop").User("keptword, the purple walrus, and quillfeather owes badgerword")
	m.Transcript("two").In("/work/shop").User("hello purple walrus").
		Raw(`{"type":"custom-title","customTitle":"titleword","sessionId":"two"}` + "\n").In("/work/shop/vendor").User("vendorword")
	m.share("shop", false)
	m.forget(engine.ForgetRequest{Text: "purple walrus"})
	m.forget(engine.ForgetRequest{Text: "quillfeather owes badgerword"}) // which the cluster has without the name
	m.forget(engine.ForgetRequest{Workspace: "/work/shop/vendor"})
	o.holds("keptword", "!walrus", "!badgerword", "!titleword", "!vendorword")
}

func TestOpenSearchLosesOutputsThatAnotherMachineTurnsOff(t *testing.T) {
	o := newOffice(t)
	desk, laptop := o.machine("ada"), o.machine("ada")
	s := desk.Transcript("one").In("/work/shop").User("hello").Run("make", "outputword", true)
	desk.share("shop", true)
	laptop.Transcript("two").In("/work/shop").User("hello")
	laptop.share("shop", false)
	o.holds("!outputword")
	s.Run("laterword", "moreword", true)
	desk.update()
	o.holds("!outputword", "!moreword", "laterword")
}

// sharedCheckout shares a checkout in the home folder, and returns its path.
func sharedCheckout(m *machine, folder, remote string) string {
	dir := filepath.Join(m.Dir, folder)
	m.Check(os.MkdirAll(filepath.Join(dir, ".git"), 0o700))
	m.Check(os.WriteFile(filepath.Join(dir, ".git", "HEAD"), []byte("ref: refs/heads/main\n"), 0o600))
	m.Check(os.WriteFile(filepath.Join(dir, ".git", "config"), []byte("[remote \"origin\"]\n\turl = "+remote+"\n"), 0o600))
	m.Transcript("one").In(dir).User("keptword")
	m.share(dir, false)
	m.office.holds("walruscorp", "keptword")
	return dir
}

func TestOpenSearchLosesAForgottenTextInAProjectsFolder(t *testing.T) {
	o := newOffice(t)
	m := o.machine("ada")
	dir := sharedCheckout(m, "walruscorp/shop", "https://example.com/us/shop")
	m.forget(engine.ForgetRequest{Text: "walruscorp"})
	o.holds("!walruscorp", "keptword")
	m.Transcript("two").In(dir).User("laterword")
	m.update()
	o.holds("!walruscorp", "keptword", "laterword")
}

func TestOpenSearchKeepsOutAFolderThatAnotherMachineForgot(t *testing.T) {
	o := newOffice(t)
	desk, laptop := o.machine("ada"), o.machine("ada")
	dir := sharedCheckout(desk, "walruscorp/shop", "https://example.com/us/shop")
	laptop.Transcript("other").In("/work/other").User("walruscorp")
	laptop.update()
	laptop.forget(engine.ForgetRequest{Text: "walruscorp"})
	o.holds("!walruscorp", "keptword")
	desk.Transcript("one").In(dir).Raw(`{"type":"custom-title","customTitle":"laterword","sessionId":"one"}` + "\n")
	desk.update()
	o.holds("!walruscorp", "keptword")
}

func TestOpenSearchLosesAProjectWhoseRemoteIsForgotten(t *testing.T) {
	o := newOffice(t)
	m := o.machine("ada")
	sharedCheckout(m, "work/shop", "https://example.com/walruscorp/shop")
	m.forget(engine.ForgetRequest{Text: "walruscorp"})
	o.isEmpty()
	if paths := m.Holding(m.Root(), "walruscorp"); len(paths) > 0 || len(m.warnings) != 1 {
		t.Errorf("it is still in %v, with the warnings %v", paths, m.warnings)
	}
	m.share("shop", false)
	o.holds("!walruscorp", "keptword")
}
