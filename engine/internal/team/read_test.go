package team_test

import (
	"errors"
	"fmt"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"

	"ctx/engine"
)

// sharedShop returns a machine that shares all its history, and a colleague's that has none.
func sharedShop(o *office) (owner, colleague *machine) {
	owner, colleague = o.machine("ada"), o.machine("bo")
	shop := owner.Repository("shop", "https://example.test/acme/shop")
	owner.Transcript("push").In(shop).
		User("why is the push rejected by the server").Assistant("Let me look at the hook.").
		Run("git push origin main", "remote: hook declined", false).
		Call("Edit", map[string]string{"file_path": filepath.Join(shop, "hooks", "check.sh"), "old_string": "exit 1", "new_string": "exit 0"}).Result("ok", true).
		Assistant("The hook wanted a signed commit. Signing fixes it.").
		User("rename the parser").Assistant("Renamed to parseHeader.").
		User("something else again").Assistant("An unrelated answer.").
		User("is the zeppelin ready").Assistant("It flies.")
	owner.Wait(48 * time.Hour)
	owner.Transcript("cart").In(shop).User("the cart total is wrong").Run("go test ./cart", "ok", true).Assistant("Rounding was done twice; push when ready. 数据库连接")
	owner.Transcript("api").In("/work/api").User("add a push endpoint").Assistant("Added.")
	owner.share("shop", true)
	owner.share("api", true)
	return owner, colleague
}

func pageOf(resp engine.SearchResponse) (page []string) {
	for _, r := range resp.Results {
		line := fmt.Sprint(r.ProviderSessionID, r.EventID, r.Sequence, r.Title, r.Project, r.Status, r.Timestamp)
		if r.Outcome != nil {
			line += r.Outcome.Text
		}
		page = append(page, line)
	}
	return append(page, fmt.Sprint(resp.Corrections, resp.Missing, resp.Window))
}

func TestOpenSearchGivesTheSamePageAsTheStore(t *testing.T) {
	o := newOffice(t)
	owner, colleague := sharedShop(o)
	requests := []engine.SearchRequest{
		{Query: "why was the push rejected"}, {Query: "zeppelin"}, {Query: "zepelin"}, {Query: "header"}, {Query: `"hook declined"`}, {Query: "数据库"},
		{Query: "push", Sort: "time"}, {Query: "push", Limit: 1}, {Query: "hook", Events: true, Sort: "time"}, {Query: "nowhere9"}, {Query: "?!"},
		{Query: `* OR person:ada"}}]} {{x}} \`}, {Query: "cart", Terms: []string{"endpoint"}}, {Filter: engine.Filter{File: "hooks/check.sh"}},
	}
	filters := []engine.Filter{
		{Workspace: "api"}, {Workspace: "acme/shop"}, {Workspace: "none"}, {Provider: "codex"}, {Role: "assistant"}, {EventType: "tool_call"}, {Status: "failed"},
		{ContentScope: "outputs"}, {ContentScope: "notes"}, {Since: "2026-03-02T12:00:00Z"}, {Until: "2026-03-02T12:00:00Z"}, {File: "check.sh"},
		{Session: "cart"}, {ExcludeSessions: []string{"push"}}, {PrimaryOnly: true},
	}
	for _, f := range filters {
		requests = append(requests, engine.SearchRequest{Query: "push hook", Filter: f})
	}
	for _, req := range requests {
		want := pageOf(owner.Find(req))
		req.Team = true
		resp := colleague.Find(req)
		if got := pageOf(resp); !reflect.DeepEqual(got, want) {
			t.Errorf("%+v gives\n%s\nand not\n%s", req, strings.Join(got, "\n"), strings.Join(want, "\n"))
		}
		if resp.Team == nil || !resp.Team.Quoted || len(resp.Results) > 0 && resp.Results[0].Person != "ada" {
			t.Errorf("%+v is not marked as ada's: %+v", req, resp)
		}
	}
	for _, f := range append(filters, engine.Filter{}) {
		want, got := listed(owner, engine.ListRequest{Filter: f, Limit: 2}), listed(colleague, engine.ListRequest{Filter: f, Limit: 2, Team: true})
		if got != want {
			t.Errorf("%+v lists\n%s\nand not\n%s", f, got, want)
		}
	}
	if found := colleague.Sessions(engine.SearchRequest{Query: "push"}); len(found) > 0 {
		t.Errorf("the colleague's own store has %v", found)
	}
	clone := colleague.Repository("my-clone", "git@example.test:acme/shop.git")
	byPath := engine.Filter{Workspace: clone, File: filepath.Join(clone, "hooks", "check.sh")}
	if found := colleague.Sessions(engine.SearchRequest{Query: "push", Filter: byPath, Team: true}); fmt.Sprint(found) != "[push]" {
		t.Errorf("the colleague's own paths find %v", found)
	}
}

func listed(m *machine, req engine.ListRequest) string {
	sessions, err := m.ListSessionsContext(m.office.Context(), req)
	m.Check(err)
	events, err := m.ListEvents(m.office.Context(), req)
	m.Check(err)
	text := fmt.Sprint(sessions.Window, events.Window)
	for _, s := range sessions.Sessions {
		text += fmt.Sprintln(s.ID, s.Title, s.Project, s.EventCount, s.UpdatedAt)
	}
	for _, e := range events.Events {
		text += fmt.Sprintln(e.ID, e.Status)
	}
	return text
}

func TestOpenSearchShowsSessionsAndEvents(t *testing.T) {
	o := newOffice(t)
	owner, colleague := sharedShop(o)
	hit := owner.Find(engine.SearchRequest{Query: "signed commit"}).Results[0]
	for _, req := range []engine.ShowRequest{
		{ID: "push", Mode: engine.Lite}, {ID: hit.SessionID.Short(), Query: "zeppelin"}, {ID: "PUS", At: 7, MaxChars: 700}, {ID: "cart", Tail: true, MaxEvents: 2},
	} {
		want, err := owner.ShowSessionContext(t.Context(), req)
		owner.Check(err)
		req.Team = true
		got, err := colleague.ShowSessionContext(t.Context(), req)
		owner.Check(err)
		for i := range want.Events {
			want.Events[i].Person = "ada"
		}
		if !reflect.DeepEqual(got.Events, want.Events) || got.Session.Person != "ada" || got.Team == nil {
			t.Errorf("%+v gives\n%+v\nand not\n%+v", req, got, want)
		}
	}
	around, err := colleague.ShowEvent(t.Context(), engine.ShowRequest{ID: hit.EventID.Short(), Before: 2, Team: true})
	if err != nil || len(around.Events) != 3 || around.Events[2].ID != hit.EventID {
		t.Errorf("%+v, %v", around, err)
	}
	for _, id := range []string{"nothing", "*"} {
		if _, err := colleague.ShowSessionContext(t.Context(), engine.ShowRequest{ID: id, Team: true}); !errors.Is(err, engine.ErrNotFound) {
			t.Errorf("the session %q gives %v", id, err)
		}
	}
}

func TestOpenSearchNeverGivesAnotherTurnsAnswerAsTheOutcome(t *testing.T) {
	o := newOffice(t)
	m := o.machine("ada")
	s := m.Transcript("one").In("/work/shop").User("start").Run("fetch zeppelin", "", true)
	for range 5 {
		s.User("go on").Assistant("The right answer.")
	}
	s.User("other business").Assistant("A zeppelin of another turn.")
	m.share("shop", false)
	for _, r := range m.Find(engine.SearchRequest{Query: "zeppelin", Events: true, Team: true}).Results {
		if r.Outcome != nil && strings.Contains(r.Outcome.Text, "another turn") {
			t.Errorf("%q ended with %q", r.Snippet, r.Outcome.Text)
		}
	}
}

func TestOpenSearchGetsNoCredentialInAQueryAndIsMissedWhenDown(t *testing.T) {
	const token = "ghp_" + "Zx9kQ2mVb7Lw4Rt8Yc1Hn5Js3Df6Ga0Pe2Ui"
	o := newOffice(t)
	m := o.machine("ada")
	m.Find(engine.SearchRequest{Query: "deploy " + token, Team: true})
	if sent := strings.ToLower(o.traffic()); strings.Contains(sent, strings.ToLower(token[4:12])) {
		t.Errorf("it was sent: %s", sent)
	}
	o.down.Store(true)
	if _, err := m.Search(t.Context(), engine.SearchRequest{Query: "deploy", Team: true}); !errors.Is(err, engine.ErrUnavailable) {
		t.Errorf("the search gives %v", err)
	}
}

func TestOpenSearchResumesAColleaguesSessionOnlyAsABrief(t *testing.T) {
	o := newOffice(t)
	owner, colleague := sharedShop(o)
	clone := colleague.Repository("my-clone", "git@example.test:acme/shop.git")
	colleague.Transcript("earlier").In(clone).User("hello")
	colleague.Refresh()
	plan, err := colleague.Resume(t.Context(), engine.ResumeRequest{ID: "push", Team: true})
	colleague.Check(err)
	brief := plan.Command[len(plan.Command)-1]
	if plan.Way != engine.Briefed || len(plan.Written) > 0 || filepath.Base(plan.Cwd) != "my-clone" || plan.From.Person != "ada" ||
		!strings.Contains(brief, "\n> why is the push rejected") || !strings.Contains(brief, "--team") {
		t.Errorf("%+v", plan)
	}
	// The agent's transcript then has the brief, which stays the owner's to take back.
	colleague.SetClock(time.Now())
	colleague.Transcript("mine").In(clone).User(brief).Assistant("resumedword")
	colleague.share(clone, false)
	if found := colleague.Sessions(engine.SearchRequest{Query: "zeppelin"}); len(found) > 0 {
		t.Errorf("the colleague's own store has it in %v", found)
	}
	owner.Check(owner.unshare("shop"))
	o.holds("resumedword", "!zeppelin")
}
