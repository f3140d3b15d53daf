package rank_test

import (
	"context"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"ctx/engine"
	"ctx/engine/enginetest"
	"ctx/vector/modeltest"
)

// history is transcripts with many equal texts and equal times, so that every cut-off falls among ties.
func history(t *testing.T, random *rand.Rand) map[string][]string {
	h, files := enginetest.New(t), map[string][]string{}
	words := strings.Fields("cache lock retry lint parseHeaders PARSE_HEADERS flaky token")
	text := func() string {
		picked := make([]string, 1+random.IntN(3))
		for i := range picked {
			picked[i] = words[random.IntN(len(words))]
		}
		return strings.Join(picked, " ")
	}
	for i := range 150 {
		s := h.Transcript(fmt.Sprint("s", i)).User(text()).Run("npm run lint", "fine", true)
		h.Wait(-time.Second)
		s.Assistant(text()).Run("npm run lint", text(), i%3 == 0).Assistant("the lock is flaky")
		s.Raw(fmt.Sprintf(`{"type":"custom-title","customTitle":%q,"sessionId":%q}`+"\n", text(), s.ID))
		s.User(text())
		if i%2 == 0 {
			h.Wait(-7 * time.Second) // the next session has the same times
		}
		data, err := os.ReadFile(s.Path)
		h.Check(err)
		files[s.ID] = strings.SplitAfter(string(data), "\n")
	}
	return files
}

// arrive imports files in a random order and in random batches, some of them in
// two steps or with an earlier wording, beside a session that is then forgotten.
func arrive(t *testing.T, random *rand.Rand, files map[string][]string, model string) *enginetest.Home {
	h := enginetest.New(t)
	h.Check(h.InstallModel(t.Context(), model))
	h.Transcript("unwanted").User("cache cache lint parseheaders locksmith")
	for round := range 2 {
		for _, i := range random.Perm(len(files)) {
			s := h.Transcript(fmt.Sprint("s", i))
			lines := files[s.ID]
			text := strings.Join(lines, "")
			if round == 0 {
				text = strings.ReplaceAll(strings.Join(lines[:1+random.IntN(len(lines))], ""), "the lock is flaky", "a lick of lint, and more lint")
			}
			h.Check(os.RemoveAll(s.Path))
			s.Raw(text)
			if random.IntN(40) == 0 {
				h.Refresh()
				h.Check(h.Complete(t.Context()))
			}
		}
	}
	h.Refresh()
	plan, err := h.PlanForget(t.Context(), engine.ForgetRequest{Sessions: []string{"unwanted"}})
	h.Check(err)
	h.Check(h.Forget(t.Context(), plan))
	h.Check(h.Complete(t.Context()))
	return h
}

// answers returns what searches and lists give, by a name for each.
func answers(h *enginetest.Home) map[string]string {
	all := map[string]string{}
	keep := func(name string, text []byte, err error) {
		h.Check(err)
		all[name] = string(text)
	}
	for _, query := range []string{"lint", "npm run lint", `"lock is flaky"`, "cache token", "lick", "locc", "parseHeders"} {
		for _, req := range []engine.SearchRequest{
			{Backend: engine.Lexical}, {Backend: engine.Lexical, Events: true, Limit: 40}, {Backend: engine.Hybrid}, {Backend: engine.Semantic, Events: true},
			{Sort: "time"}, {Sort: "time", Events: true, Limit: 25},
		} {
			req.Query = query
			resp := h.Find(req)
			text, err := json.Marshal(resp.Results)
			keep(fmt.Sprintf("%s %s %s events=%t", query, req.Backend, req.Sort, req.Events), fmt.Append(text, resp.Corrections, resp.Missing), err)
		}
	}
	for _, limit := range []int{1, 8, 500} {
		sessions, err := h.ListSessions(engine.ListRequest{Limit: limit})
		var text []byte
		for _, s := range sessions.Sessions {
			text = fmt.Append(text, s.ID, " ")
		}
		keep(fmt.Sprint("sessions ", limit), text, err)
		events, err := h.ListEvents(context.Background(), engine.ListRequest{Limit: limit})
		text = nil
		for _, e := range events.Events {
			text = fmt.Append(text, e.ID, " ")
		}
		keep(fmt.Sprint("events ", limit), text, err)
	}
	return all
}

func TestResultsDoNotDependOnArrival(t *testing.T) {
	model := modeltest.Tiny(t, 1)
	for seed := range uint64(2) {
		random := rand.New(rand.NewPCG(seed, 0))
		files, atOnce := history(t, random), enginetest.New(t)
		for id, lines := range files {
			atOnce.Transcript(id).Raw(strings.Join(lines, ""))
		}
		atOnce.Refresh()
		atOnce.Check(atOnce.InstallModel(t.Context(), model))
		atOnce.Check(atOnce.Complete(t.Context()))
		want, grown := answers(atOnce), arrive(t, random, files, model)
		for _, when := range []string{"grown", "rebuilt"} {
			for name, got := range answers(grown) {
				if got != want[name] {
					t.Errorf("seed %d, %s, %s:\n got %.700s\nwant %.700s", seed, when, name, got, want[name])
				}
			}
			grown.Check(grown.Rebuild(t.Context(), engine.Lexical))
		}
	}
}

func TestEqualMatchesComeNewestFirst(t *testing.T) {
	h := enginetest.New(t)
	for i := range 400 { // the later that one is imported, the older it is
		h.Wait(-time.Hour)
		h.Transcript(fmt.Sprintf("s%03d", i)).User("run the lint")
		if i%100 == 0 {
			h.Refresh()
		}
	}
	h.Refresh()
	if got := strings.Join(h.Sessions(engine.SearchRequest{Query: "lint", Limit: 3}), " "); got != "s000 s001 s002" {
		t.Errorf("got %s", got)
	}
}

func TestANoteScoresTheSameAfterEdits(t *testing.T) {
	scores := func(versions ...string) (all []float64) {
		h := enginetest.New(t)
		path := filepath.Join(h.Dir, "a.md")
		for _, text := range versions {
			h.Check(os.WriteFile(path, []byte(text), 0o600))
			_, err := h.AddNotes(t.Context(), engine.NoteRequest{Path: path})
			h.Check(err)
		}
		for _, r := range h.Find(engine.SearchRequest{Query: "cache lock", Events: true, Explain: true}).Results {
			all = append(all, r.Explain.BM25)
		}
		return all
	}
	const last = "# A\ncache\n# B\nlock and key\n"
	got, want := scores("# A\ncache cache\n# C\na cache of many more words\n", "# D\ncache\n", last), scores(last)
	if len(want) != 2 || fmt.Sprint(got) != fmt.Sprint(want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestAReusedCallIDPairsEachResultWithItsOwnCall(t *testing.T) {
	for _, importBetween := range []bool{false, true} {
		h := enginetest.New(t)
		s := h.Transcript("a")
		line := func(n int, role, block string) {
			s.Raw(fmt.Sprintf(`{"type":%q,"uuid":"u%d","sessionId":"a","timestamp":"2026-03-01T12:00:0%dZ","message":{"role":%[1]q,"content":[%[4]s]}}`+"\n", role, n, n, block))
		}
		for i, word := range []string{"first", "second", "third"} {
			line(2*i, "assistant", `{"type":"tool_use","id":"call_0","name":"Bash","input":{"command":"echo `+word+`"}}`)
			if importBetween {
				h.Refresh()
			}
			line(2*i+1, "user", `{"type":"tool_result","tool_use_id":"call_0","content":"`+word+`"}`)
		}
		h.Refresh()
		shown, err := h.ShowSession(engine.ShowRequest{ID: "a"})
		h.Check(err)
		for _, e := range shown.Events {
			if len(shown.Events) != 6 || !strings.HasSuffix(e.Call, e.Text) {
				t.Errorf("%q is paired with %q, among %d events", e.Text, e.Call, len(shown.Events))
			}
		}
	}
}
