package engine_test

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"ctx/engine"
	"ctx/engine/enginetest"
	"ctx/engine/excerpt"
)

const (
	grepToken    = "ghp_" + "Zq8vK2mXw7Lp4Rt9Yb3Nc6Hd1Fg5Js0AeUi2"
	grepPassword = "Vq7xKp2mZw9rTb4n"
)

// awkwardWords are what an index of words leaves out, cuts or changes.
func awkwardWords(random *rand.Rand) []string {
	blob := func(n int) string {
		const alphabet = "aBcDeFgHiJkLmNoPqRsTuVwXyZ"
		var b strings.Builder
		for b.Len() < n {
			at := 2 * random.IntN(len(alphabet)/2)
			b.WriteString(alphabet[at : at+2])
			if b.Len() > 30 && random.IntN(12) == 0 {
				b.WriteString([]string{"/", "+", "7"}[random.IntN(3)])
			}
		}
		return b.String()
	}
	return append(strings.Fields(`the of a is connection connections connected running happily skies dying generously
		parseHTTPHeader2 max_retry_count __init__ cart.go c++ C#x := range 404 12345678 x86_64 a1b2c3d4e5f6 [x] RED acted
		3fa9c2d1-e0b4-4abc-8def-0123456789ab 3fa9c2d1-e0b4-4abc-8def-0123456789ab_tail src/main/java --no-verify
		TestTheVeryLongNameOfSomeInternationalizations Straße STRASSE ǅungla İstanbul ıslak café CAFÉ Ошибка ошибки ΟΔΟΣ οδος
		数据库连接 库 データベース 한국어 ﬁle ｆｕｌｌ ﷺﷺtail →`),
		"cafe\u0301s", "\u212aelvin", "cla\u017fs", "co\x1b[31mlour\x1b[0m", "line\r", "nul\x00byte",
		strings.Repeat("lengthy", 10)+"ending", strings.Repeat("lengthy", 40)+"ending", strings.Repeat("ﷺ", 9)+"tail",
		"x"+strings.Repeat("_", 300)+"beyond", blob(200)+"/buried/"+blob(40), blob(170)+"\n"+blob(70),
		grepToken, "DB_PASSWORD="+grepPassword+" ", grepPassword, "before_"+grepPassword+"_after",
	)
}

func awkwardText(random *rand.Rand, words []string) string {
	var text strings.Builder
	for range 1 + random.IntN(6) {
		text.WriteString(words[random.IntN(len(words))])
		text.WriteString([]string{" ", " ", " ", "\n", "", "_", "-", "/", ".", "+", "(", "—"}[random.IntN(12)])
	}
	return text.String()
}

// awkwardPattern makes a pattern from a piece of a text.
func awkwardPattern(random *rand.Rand, text string) (req engine.GrepRequest) {
	lines := strings.Split(text, "\n")
	line := []rune(lines[random.IntN(len(lines))])
	piece := func() string {
		from := random.IntN(len(line) + 1)
		return string(line[from:min(len(line), from+1+random.IntN([]int{6, 16, 90}[random.IntN(3)]))])
	}
	req = engine.GrepRequest{IgnoreCase: random.IntN(3) == 0, Word: random.IntN(8) == 0, Fixed: random.IntN(2) == 0, Pattern: piece()}
	if req.IgnoreCase {
		req.Pattern = strings.ToUpper(req.Pattern)
	}
	if !req.Fixed {
		shapes := []string{"%s.*%s", "%s|%s", "(%s)?%s", `\b%s(%s)*`, "(%s){1,2}|^%s", "(?i:%s).?(%s|[0-9])", "(%s){0,2}%s$"}
		req.Pattern = fmt.Sprintf(shapes[random.IntN(len(shapes))], regexp.QuoteMeta(req.Pattern), regexp.QuoteMeta(piece()))
	}
	return req
}

// plainGrep is the plain twin: it runs the expression on each line of each event.
func plainGrep(events []engine.Event, req engine.GrepRequest) (found []string) {
	source := req.Pattern
	if req.Fixed {
		source = regexp.QuoteMeta(source)
	}
	if req.IgnoreCase {
		source = "(?i)" + source
	}
	if req.Word {
		source = `(^|[^\pL\pM\pN_])(` + source + `)($|[^\pL\pM\pN_])`
	}
	expression := regexp.MustCompile(source)
	for _, e := range events {
		for line := range strings.Lines(excerpt.Plain(e.Text)) {
			line = strings.TrimSuffix(line, "\n")
			if expression.MatchString(line) {
				found = append(found, e.ID.Short())
			}
		}
	}
	return found
}

func grepped(t *testing.T, e *engine.Engine, req engine.GrepRequest) engine.GrepResponse {
	t.Helper()
	req.Refresh = engine.RefreshOff
	resp, err := e.Grep(t.Context(), req)
	if err != nil {
		t.Fatalf("%+v: %v", req, err)
	}
	return resp
}

func TestGrepFindsWhatAPlainScanDoes(t *testing.T) {
	for seed := range uint64(2) {
		random := rand.New(rand.NewPCG(seed, 0))
		h, words := enginetest.New(t), awkwardWords(random)
		text := func() string { return awkwardText(random, words) }
		for session := range 10 {
			s := h.Transcript(fmt.Sprint("s", session))
			for range 6 {
				s.User(text()).Run(text(), text(), true).Call("Write", map[string]string{"file_path": "/a", "content": text()}).Assistant(text())
			}
			s.Run("ctx search "+strings.Fields(text() + " x")[0], text(), true)
			_, err := h.AddNotes(t.Context(), engine.NoteRequest{Content: new("# " + text() + "\n\n" + text()), Source: s.ID})
			h.Check(err)
			h.Refresh() // so that there are several segments, and merged ones
		}
		for _, e := range []*engine.Engine{h.Engine, h.Reveal()} {
			list, err := e.ListEvents(t.Context(), engine.ListRequest{Limit: engine.MaxLimit})
			h.Check(err)
			for range 250 {
				req := awkwardPattern(random, excerpt.Plain(list.Events[random.IntN(len(list.Events))].Text))
				if req.Pattern == "" {
					continue
				}
				want := plainGrep(list.Events, req)
				req.Limit = []int{3, 150}[random.IntN(2)]
				resp := grepped(t, e, req)
				var got []string
				for _, m := range resp.Matches {
					got = append(got, m.EventID.Short())
				}
				if !slices.Equal(got, want[:min(len(want), req.Limit)]) || resp.Window.MoreAvailable != (len(want) > req.Limit) {
					t.Fatalf("seed %d, %+v:\n got %v, more: %t\nwant %v", seed, req, got, resp.Window.MoreAvailable, want)
				}
			}
		}
	}
}

func TestGrepCannotGuessACredential(t *testing.T) {
	h := enginetest.New(t)
	h.Transcript("a").User("use DB_PASSWORD=" + grepPassword + " and " + grepToken).Assistant("I typed " + grepPassword + " there")
	h.Refresh()
	for _, guess := range []string{grepPassword, grepPassword[:5], "PASSWORD=V", "typed [A-Z]", grepToken[:9], `typed \S{16} there`} {
		if resp := grepped(t, h.Engine, engine.GrepRequest{Pattern: guess}); len(resp.Matches) > 0 || resp.Window.MoreAvailable {
			t.Errorf("%q matches: %+v", guess, resp)
		}
		if resp := grepped(t, h.Reveal(), engine.GrepRequest{Pattern: guess}); len(resp.Matches) == 0 {
			t.Errorf("%q does not match the revealed text", guess)
		}
	}
	if resp := grepped(t, h.Engine, engine.GrepRequest{Pattern: "typed [REDACTED] there", Fixed: true}); len(resp.Matches) != 1 {
		t.Errorf("the masked line does not match: %+v", resp)
	}
}

func TestGrepMatchesTheLineThatMaskingMakesOfSeveral(t *testing.T) {
	h := enginetest.New(t)
	body := strings.Repeat("MIIEvQIBADANBgkqhkiG9w0BAQEFAASCBKcwggSjAgEAAoIBAQC7VJTUt9Us8cKj\n", 3)
	h.Transcript("a").User("before -----BEGIN PRIVATE KEY----- " + strings.TrimSpace(body) + " -----END PRIVATE KEY----- after")
	h.Refresh()
	list, err := h.ListEvents(t.Context(), engine.ListRequest{})
	h.Check(err)
	req := engine.GrepRequest{Pattern: "before .* after"}
	if want := plainGrep(list.Events, req); len(want) != 1 || len(grepped(t, h.Engine, req).Matches) != 1 {
		t.Errorf("%q does not match once in %q", req.Pattern, list.Events[0].Text)
	}
}

func TestGrepReadsFewEvents(t *testing.T) {
	h := enginetest.New(t)
	s := h.Transcript("a").User("the oldest has parseQuokkaHeaders in it")
	for i := range 1000 {
		s.Assistant(fmt.Sprint("a common line, number ", i))
	}
	h.Refresh()
	for _, pattern := range []string{"common", `\d+$`, "uokkaHead", "has parse", "wombat|oldest", "nowhere"} {
		if read := grepped(t, h.Engine, engine.GrepRequest{Pattern: pattern}).EventsRead; read > 50 {
			t.Errorf("%q read %d events", pattern, read)
		}
	}
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := h.Grep(cancelled, engine.GrepRequest{Pattern: "x", Refresh: engine.RefreshOff}); !errors.Is(err, context.Canceled) {
		t.Errorf("a cancelled call returned %v", err)
	}
}
