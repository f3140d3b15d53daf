package web

import (
	"io/fs"
	"net/http"
	"net/url"
	"strings"
	"testing"
	"time"

	"ctx/engine"
)

func TestEmptyAndFailedPagesSayWhatToDo(t *testing.T) {
	f := newFixture(t)
	for _, c := range []struct {
		page   string
		status int
		says   string
	}{
		{"", 200, "<code>ctx import</code>"},
		{"blame", 200, "<code>ctx import</code>"},
		{"activity", 200, "<code>ctx import</code>"},
		{"notes", 200, "<code>ctx notes add PATH</code>"},
		{"search?q=absent", 200, "match it as a pattern"},
		{"search?q=absent&agent=codex", 200, "Look in all history"},
		{"search?q=(&mode=pattern", 400, "missing closing )"},
		{"search?since=soon", 400, "is not an age such as 30d"},
		{"search?limit=-1", 400, "limit is not a number"},
		{"session/none", 404, "<code>ctx list sessions</code>"},
		{"session/none?from=x", 400, "from is not a number"},
		{"blame?project=none", 404, "there is no project"},
		{"assets/none.js", 404, "no page at this address"},
		{"none", 404, "Search history"},
	} {
		if body := f.page(c.status, c.page); !strings.Contains(body, c.says) {
			t.Errorf("%s does not say %q:\n%s", c.page, c.says, body)
		}
	}
}

func TestTheMachineFilterNarrows(t *testing.T) {
	f := newFixture(t)
	f.Transcript("a").User("the quokka")
	f.Refresh()
	facets, err := f.Facets(t.Context())
	f.Check(err)
	if here := f.page(http.StatusOK, "search?q=quokka&machine="+url.QueryEscape(facets.Machines[0])); !strings.Contains(here, "<mark>quokka") || !strings.Contains(here, "All machines") {
		t.Errorf("this machine has %s", here)
	}
	if _, other := f.fetch(f.client, f.request(http.MethodGet, f.base+"search?q=quokka&machine=another")); strings.Contains(other, "<mark>quokka") {
		t.Errorf("another machine has %s", other)
	}
}

func TestBlameListsOnlyProjectsThatItCanOpen(t *testing.T) {
	f := newFixture(t)
	f.Transcript("here").In(f.Repository("shop", "")).User("go")
	f.Transcript("gone").In("/work/tides").User("go")
	f.Refresh()
	if page := f.page(http.StatusOK, "blame"); !strings.Contains(page, "project=shop") || strings.Contains(page, "tides") {
		t.Error(page)
	}
}

func TestChangesNameTheCommandsThatWereNotFollowed(t *testing.T) {
	f := newFixture(t)
	f.Transcript("a").User("Tidy up").Run("npm run format", "", true)
	f.Refresh()
	if page := f.page(http.StatusOK, "session/a/changes"); !strings.Contains(page, "<code>npm run format</code>") {
		t.Error(page)
	}
}

func TestScriptAndStyleStaySmall(t *testing.T) {
	assets, _ := fs.Glob(files, "assets/*")
	size := 0
	for _, name := range assets {
		content, _ := files.ReadFile(name)
		size += len(content)
	}
	if size == 0 || size > 150_000 {
		t.Errorf("they have %d bytes", size)
	}
}

func TestAnUnchangedSessionIsNotSentAgain(t *testing.T) {
	f := newFixture(t)
	live := f.Transcript("live").User("start")
	f.Refresh()
	_, rest, _ := strings.Cut(f.page(http.StatusOK, "session/live/steps"), `data-version="`)
	seen, _, _ := strings.Cut(rest, `"`)
	f.page(http.StatusNoContent, "session/live/steps?seen="+seen)
	live.Assistant("more")
	f.Refresh()
	f.page(http.StatusOK, "session/live/steps?seen="+seen)
}

func TestTheCalendarPutsEachDayInItsPlace(t *testing.T) {
	days := []engine.Share{{Name: "2019-06-02", Sessions: 1}, {Name: "2026-03-02", Sessions: 9}, {Name: "2026-03-04", Sessions: 1}}
	years := calendar(days, func(s engine.Share) uint64 { return s.Sessions }, filters{Agent: "codex"})
	if len(years) != 2 {
		t.Fatalf("%d years, where two have activity", len(years))
	}
	shown := map[string]calendarDay{}
	for _, day := range append(years[0].Days, years[1].Days...) {
		if day.Y != (int(day.Date.Weekday())+6)%7*cellPitch {
			t.Fatalf("%v is in the wrong row", day.Date)
		}
		shown[day.Date.Format(time.DateOnly)] = day
	}
	busy, quiet, idle := shown["2026-03-02"], shown["2026-03-04"], shown["2026-03-03"]
	if busy.Shade <= quiet.Shade || quiet.Shade == 0 || idle.Shade != 0 || shown["2019-06-02"].Shade != quiet.Shade || busy.X != quiet.X {
		t.Errorf("%+v\n%+v\n%+v", busy, quiet, idle)
	}
	if busy.Address != "search?agent=codex&since=2026-03-02&until=2026-03-02" || idle.Address != "" {
		t.Errorf("the days lead to %q and %q", busy.Address, idle.Address)
	}
}
