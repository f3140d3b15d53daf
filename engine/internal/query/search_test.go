package query_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"ctx/engine"
	"ctx/engine/enginetest"
	"ctx/engine/record"
	"ctx/engine/testenv"
)

func TestEveryRecordedPhraseLeadsToItsSession(t *testing.T) {
	entries, err := os.ReadDir(testenv.Shared(t, "histories"))
	if err != nil {
		t.Fatal(err)
	}
	for _, entry := range entries {
		if !entry.IsDir() {
			continue
		}
		t.Run(entry.Name(), func(t *testing.T) {
			h := enginetest.Over(t, testenv.Shared(t, "histories", entry.Name(), "home"))
			_, err := h.Import(t.Context(), engine.ImportRequest{Path: h.Dir})
			h.Check(err)
			var truth struct {
				Sessions []struct {
					ID   string `json:"provider_session_id"`
					Says []struct{ Phrase string }
				}
			}
			data, err := os.ReadFile(testenv.Shared(t, "histories", entry.Name(), "truth.json"))
			h.Check(errors.Join(err, json.Unmarshal(data, &truth)))
			for _, s := range truth.Sessions {
				for _, said := range s.Says {
					for _, q := range []string{said.Phrase, `"` + said.Phrase + `"`} {
						if got := h.Sessions(enginetest.Query(q)); len(got) == 0 || got[0] != s.ID {
							t.Errorf("%s leads to %q, want %s first", q, got, s.ID)
						}
					}
				}
			}
		})
	}
}

func TestWordsInUnspacedText(t *testing.T) {
	h := enginetest.New(t)
	h.Transcript("zh").User("购物车为空时显示提示")
	h.Transcript("ja").User("データベースの接続がタイムアウトしました")
	h.Transcript("ko").User("장바구니가비어있습니다")
	h.Refresh()
	for word, want := range map[string]string{"为空": "zh", "空": "zh", "接続": "ja", "タイムアウト": "ja", "비어": "ko"} {
		h.ExpectSessions(t, enginetest.Query(word), want)
	}
}

func TestPartialMatchesSaySo(t *testing.T) {
	h := enginetest.New(t)
	h.Transcript("a").User("the migration locked the orders table")
	h.Transcript("b").User("the table of contents is stale")
	h.Refresh()
	if resp := h.Find(enginetest.Query("why was the orders table locked?")); resp.Partial || resp.Results[0].ProviderSessionID != "a" {
		t.Errorf("a whole question: %+v", resp)
	}
	resp := h.Find(enginetest.Query("orders xylophone"))
	if !resp.Partial || !slices.Equal(resp.Missing, []string{"xylophone"}) || len(resp.Results) != 1 {
		t.Errorf("a word that is nowhere: %+v", resp)
	}
	for _, odd := range []string{`"`, `a"b`, `AND (`, `*`, `:=`, `-x OR`, "\x00\xff"} {
		h.Find(enginetest.Query(odd))
	}
}

func TestSpellingIsCorrectedAndReported(t *testing.T) {
	h := enginetest.New(t)
	h.Transcript("a").User("the scheduler starves low priority jobs")
	h.Transcript("b").User("useEffect runs twice, see ticket 48213")
	h.Refresh()
	resp := h.Find(enginetest.Query("schedular jobs"))
	if len(resp.Corrections) != 1 || resp.Corrections[0].To != "scheduler" || resp.Partial {
		t.Errorf("%+v", resp)
	}
	h.ExpectSessions(t, enginetest.Query("useEff"), "b")
	h.ExpectSessions(t, enginetest.Query("48214"))
}

func TestWhatWasSaidOutranksADumpButNotAnExactError(t *testing.T) {
	h := enginetest.New(t)
	h.Transcript("dump").User("look around").Run("cat notes", strings.Repeat("cache eviction cache ", 40), true)
	h.Transcript("said").User("what went wrong").Assistant("The eviction ran before the cache was warm, so we now delay it.")
	h.Transcript("talk").User("the connection to the peer is reset by the proxy").Assistant("Yes, the peer connection gets reset.")
	h.Transcript("error").User("deploy").Run("make deploy", strings.Repeat("step done\n", 300)+"read tcp: connection reset by peer\n", false)
	h.Refresh()
	h.ExpectSessions(t, enginetest.Query("cache eviction"), "said", "dump")
	h.ExpectSessions(t, enginetest.Query("connection reset by peer"), "error", "talk")
	if r := h.Find(enginetest.Query("connection reset by peer")).Results[0]; r.Call != "$ make deploy" || r.Status != record.Failed || !strings.Contains(r.Snippet, "reset by peer") {
		t.Errorf("%+v", r)
	}
}

func TestASessionRanksByAllItsMatches(t *testing.T) {
	h := enginetest.New(t)
	many := h.Transcript("many").User("the webhook failed today")
	for i := range 4 {
		many.Run("true", "", true).Assistant("fine").User(fmt.Sprint("another webhook failed for customer ", i))
	}
	h.Transcript("once").User("the webhook failed today")
	h.Refresh()
	h.ExpectSessions(t, enginetest.Query("webhook failed"), "many", "once")
}

func TestRecencyBreaksTies(t *testing.T) {
	h := enginetest.New(t)
	h.Transcript("old").User("rotate the certificates")
	h.Wait(90 * 24 * time.Hour)
	h.Transcript("new").User("rotate the certificates")
	h.Refresh()
	h.ExpectSessions(t, enginetest.Query("certificates"), "new", "old")
}

func TestTimeOrderWantsAWholeIdentifier(t *testing.T) {
	h := enginetest.New(t)
	h.Transcript("whole").User("set retryCount")
	h.Transcript("parts").User("max_retry_limit and a count")
	h.Transcript("one").User("count them")
	h.Refresh()
	h.ExpectSessions(t, engine.SearchRequest{Query: "retryCount", Sort: "time"}, "whole")
	h.ExpectSessions(t, engine.SearchRequest{Query: "limitOfRetry", Sort: "time"}, "parts")
}

func TestOneLoudSessionDoesNotHideTheRest(t *testing.T) {
	h := enginetest.New(t)
	loud := h.Transcript("loud")
	for i := range 500 {
		loud.Assistant(fmt.Sprint("timeout timeout ", i))
	}
	for i := range 12 {
		h.Transcript(fmt.Sprint("quiet", i)).User("somewhere in this much longer request there is a single timeout")
	}
	h.Refresh()
	if resp := h.Find(enginetest.Query("timeout")); len(resp.Results) != 10 || !resp.Window.MoreAvailable || resp.Results[0].MoreMatches == 0 {
		t.Errorf("%+v", resp.Window)
	}
	if resp := h.Find(engine.SearchRequest{Query: "timeout", Limit: 13}); len(resp.Results) != 13 || resp.Window.MoreAvailable {
		t.Errorf("%+v", resp.Window)
	}
}

func TestForkedTurnsFoldIntoTheOriginalInAnyOrder(t *testing.T) {
	for _, forkFirst := range []bool{false, true} {
		h := enginetest.New(t)
		parent := h.Transcript("parent").User("design the ledger schema").Assistant("Use double entry bookkeeping.")
		copied, err := os.ReadFile(parent.Path)
		h.Check(err)
		h.Transcript("fork").Raw(`{"type":"queue-operation","operation":"enqueue","timestamp":"2026-03-02T00:00:00Z","sessionId":"fork"}` + "\n").
			Raw(strings.ReplaceAll(string(copied), `"sessionId":"parent"`, `"sessionId":"fork"`)).User("now add currencies")
		if forkFirst {
			h.Check(os.Rename(parent.Path, parent.Path+".away"))
			h.Refresh()
			h.ExpectSessions(t, enginetest.Query("bookkeeping"), "fork")
			h.Check(os.Rename(parent.Path+".away", parent.Path))
		}
		h.Refresh()
		h.ExpectSessions(t, enginetest.Query("bookkeeping"), "parent")
		h.ExpectSessions(t, engine.SearchRequest{Query: "bookkeeping", Sort: "time"}, "parent")
		h.ExpectSessions(t, engine.SearchRequest{Query: "bookkeeping", Filter: engine.Filter{Session: "fork"}}, "fork")
		fork, err := h.ShowSession(engine.ShowRequest{ID: "fork"})
		h.Check(err)
		if p := fork.Session.Parent; p == nil || *p != record.SessionID("claude", "parent") || !fork.Events[0].Copied || fork.Events[2].Copied {
			t.Errorf("%+v", fork)
		}
	}
}

func TestOurOwnOutputIsShownButNotRanked(t *testing.T) {
	h := enginetest.New(t)
	h.Transcript("source").User("the quokka importer is slow")
	echo := h.Transcript("echo").User("look it up").Call("Bash", map[string]string{"command": "ctx search quokka"})
	h.Refresh() // the result comes in a later import
	echo.Result("1. the quokka importer is slow", true).Run("./recall.sh", "quokka\n   ctx show session 0123456789ab --query x", true)
	h.Refresh()
	h.ExpectSessions(t, enginetest.Query("quokka"), "source")
	shown, err := h.ShowSession(engine.ShowRequest{ID: "echo"})
	h.Check(err)
	if !strings.Contains(shown.Events[2].Text, "quokka importer") {
		t.Errorf("%+v", shown.Events)
	}
}

func TestTheCallingSessionIsLeftOut(t *testing.T) {
	h := enginetest.New(t)
	h.Transcript("earlier").User("flaky login test")
	h.Transcript("caller").User("flaky login test")
	h.Refresh()
	h.Env["CLAUDE_CODE_SESSION_ID"] = "caller"
	h.ExpectSessions(t, enginetest.Query("flaky"), "earlier")
	h.ExpectSessions(t, engine.SearchRequest{Query: "flaky", IncludeCurrentSession: true}, "caller", "earlier")
}

func TestAHitShowsHowItEndedAndTheLastWord(t *testing.T) {
	h := enginetest.New(t)
	h.Transcript("a").User("invoice totals drift by a cent").Assistant("Let me look.").Run("go test", "ok", true).Assistant("I rounded each line.").
		User("update the readme").Assistant("Done.").
		User("the invoice still has drift in its yearly totals, sadly").Assistant("Rounding was wrong: amounts are now integers.")
	h.Refresh()
	r := h.Find(enginetest.Query("invoice totals drift")).Results[0]
	if r.Outcome == nil || r.Outcome.Text != "I rounded each line." || r.LastWord == nil || !strings.Contains(r.LastWord.Text, "now integers") {
		t.Errorf("outcome %+v, last word %+v", r.Outcome, r.LastWord)
	}
	shown, err := h.ShowSession(engine.ShowRequest{ID: "a", Query: "invoice totals drift", MaxChars: 2400})
	h.Check(err)
	var sequences []uint64
	for _, e := range shown.Events {
		sequences = append(sequences, e.Sequence)
	}
	if !slices.Equal(sequences, []uint64{1, 5, 8, 9}) || shown.Events[1].FoldedCalls != 1 {
		t.Errorf("%+v", shown.Events)
	}
}

func TestFilters(t *testing.T) {
	h := enginetest.New(t)
	h.Transcript("a").In("/work/shop").User("migrate the database").Run("migrate up", "no such table", false)
	h.Wait(48 * time.Hour)
	h.Transcript("b").In("/work/shop/.claude/worktrees/x").Run("migrate up --all", "applied", true).
		Call("Edit", map[string]string{"file_path": "/work/shop/db/schema.sql", "old_string": "a", "new_string": "b"})
	h.Wait(48 * time.Hour)
	h.Transcript("c").In("/work/shopping").Assistant("we could migrate later")
	h.Refresh()
	for _, c := range []struct {
		filter engine.Filter
		want   string
	}{
		{engine.Filter{}, "abc"}, {engine.Filter{Provider: "codex"}, ""}, {engine.Filter{Provider: "claude-code"}, "abc"},
		{engine.Filter{Workspace: "shop"}, "ab"}, {engine.Filter{Workspace: "/work/shopping/"}, "c"}, {engine.Filter{Workspace: "nowhere"}, ""},
		{engine.Filter{Since: "2026-03-03T00:00:00Z"}, "bc"}, {engine.Filter{Until: "2026-03-04T00:00:00Z"}, "ab"}, {engine.Filter{Since: "1h"}, ""},
		{engine.Filter{File: "db/schema.sql"}, "b"}, {engine.Filter{File: "ema.sql"}, ""},
		{engine.Filter{Role: "user"}, "a"}, {engine.Filter{EventType: "tool_call"}, "ab"}, {engine.Filter{ContentScope: "transcript"}, "ac"},
		{engine.Filter{Status: "ok"}, "b"}, {engine.Filter{Status: "failed"}, "a"},
		{engine.Filter{Session: "c"}, "c"}, {engine.Filter{ExcludeSessions: []string{"a", "c"}}, "b"},
	} {
		for _, order := range []string{"relevance", "time"} {
			got := h.Sessions(engine.SearchRequest{Query: "migrate", Filter: c.filter, Sort: order})
			slices.Sort(got)
			if strings.Join(got, "") != c.want {
				t.Errorf("by %s, %+v gave %q, want %q", order, c.filter, got, c.want)
			}
		}
		list, err := h.ListSessions(engine.ListRequest{Filter: c.filter})
		h.Check(err)
		if len(list.Sessions) != len(c.want) {
			t.Errorf("%+v lists %d sessions, want %q", c.filter, len(list.Sessions), c.want)
		}
	}
	h.ExpectSessions(t, engine.SearchRequest{Query: "migrate", Sort: "time"}, "c", "b", "a")
	h.ExpectSessions(t, engine.SearchRequest{Terms: []string{"applied", "later"}, Sort: "time"}, "c", "b")
}

func TestCredentialsAreMaskedBeforeCuttingAndIndexing(t *testing.T) {
	h := enginetest.New(t)
	tail := "Zq8Xw3Lm9Kp2Rt7Vb4Nc6Hd1Jf5Gs0Ya8Ue3"
	token := "ghp" + "_" + tail
	h.Transcript("a").User(strings.Repeat("word ", 21)+token+" deploy with it").Run("echo \x1b[1m"+token, "\x1b[32m"+token+"\x1b[0m deploy", true)
	h.Refresh()
	shown, err := h.ShowSession(engine.ShowRequest{ID: "a"})
	h.Check(err)
	recap, err := h.Recap(t.Context(), engine.RecapRequest{Session: "a"})
	h.Check(err)
	out := fmt.Sprint(shown, recap, h.Find(engine.SearchRequest{Query: "deploy", Events: true}), h.Find(enginetest.Query(token)), h.Find(enginetest.Query(tail[:5])).Corrections)
	if strings.Contains(strings.ToLower(out), strings.ToLower(tail[:4])) {
		t.Errorf("leaked in %s", out)
	}
	revealed, err := h.Reveal().ShowSession(engine.ShowRequest{ID: "a"})
	h.Check(err)
	if !strings.Contains(revealed.Events[0].Text, token) {
		t.Errorf("the record is not whole: %q", revealed.Events[0].Text)
	}
}

// A narrow range of time is looked up, and a wide one is checked match by match.
func TestRangesOfTimeOfAnyWidth(t *testing.T) {
	h := enginetest.New(t)
	s := h.Transcript("a")
	for i := range 200 {
		s.User(fmt.Sprint("tick ", i))
		h.Wait(time.Hour)
	}
	h.Refresh()
	all, err := h.ListEvents(t.Context(), engine.ListRequest{Limit: 200})
	h.Check(err)
	for _, width := range []int{1, 3, 50, 150} {
		want := all.Events[20:][:width]
		f := engine.Filter{Since: want[width-1].Timestamp.Format(time.RFC3339Nano), Until: want[0].Timestamp.Format(time.RFC3339Nano)}
		listed, err := h.ListEvents(t.Context(), engine.ListRequest{Filter: f, Limit: 200})
		h.Check(err)
		found := h.Find(engine.SearchRequest{Query: "tick", Events: true, Filter: f, Limit: 200}).Results
		if !reflect.DeepEqual(listed.Events, want) || len(found) != width {
			t.Errorf("of %d events, listed %d and found %d", width, len(listed.Events), len(found))
		}
	}
}

func TestListingSessionsPastManyThatDoNotPass(t *testing.T) {
	h := enginetest.New(t)
	for i := range 80 {
		h.Transcript(fmt.Sprint("s", i)).User("build it").Run("make", "done", i != 3 && i != 70)
		h.Wait(time.Hour)
	}
	h.Refresh()
	list, err := h.ListSessions(engine.ListRequest{Filter: engine.Filter{Status: "failed"}})
	h.Check(err)
	if len(list.Sessions) != 2 || list.Sessions[0].ProviderSessionID != "s70" || list.Sessions[1].ProviderSessionID != "s3" {
		t.Errorf("got %+v", list.Sessions)
	}
}

func TestAPhraseByTimeIsFoundAndCountedPastNearMisses(t *testing.T) {
	h := enginetest.New(t)
	s := h.Transcript("a")
	for i := range 800 {
		if i == 300 || i == 302 {
			s.User(fmt.Sprint("red fox ", i))
		} else {
			s.User("fox in red")
		}
	}
	h.Refresh()
	if r := h.Find(engine.SearchRequest{Query: `"red fox"`, Sort: "time"}).Results; len(r) != 1 || r[0].Snippet != "red fox 302" || r[0].MoreMatches != 1 {
		t.Errorf("got %+v", r)
	}
}
