package web

import (
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"testing"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"ctx/engine"
	"ctx/engine/testenv/browser"
)

// visit is a tab that has opened a link to the fixture's server.
type visit struct {
	*browser.Tab
	*fixture
	t *testing.T
}

func (v visit) open(page string) { v.Open(v.base + page) }

// inView waits until the element that a selector finds is on the screen.
func (v visit) inView(selector string) {
	v.t.Helper()
	v.Await(fmt.Sprintf(`(r => r.top >= 0 && r.top < innerHeight)(document.querySelector(%q).getBoundingClientRect())`, selector))
}

func (v visit) choose(menu, value string) {
	v.Run(fmt.Sprintf(`{ const menu = document.querySelector("select[name=%s]"); menu.value = %q; menu.dispatchEvent(new Event("input", {bubbles: true})) }`, menu, value))
}

func TestInABrowser(t *testing.T) {
	tab := browser.Start(t)
	f := newFixture(t).withHistory()
	for _, job := range []struct {
		name string
		do   func(visit)
	}{
		{"search as you type", searchAsYouType},
		{"filters and patterns", filtersAndPatterns},
		{"read a session", readASession},
		{"scroll a long session", scrollALongSession},
		{"find in a session", findInASession},
		{"follow a live session", followALiveSession},
		{"blame", blameAFile},
		{"activity, notes and health", activityNotesAndHealth},
		{"narrow, dark and labelled", narrowDarkAndLabelled},
		{"stored text stays text", storedTextStaysText},
		{"another port learns nothing", anotherPortLearnsNothing},
		{"through a tunnel", throughATunnel},
		{"export", openAnExport},
		{"a stopped server", aStoppedServer}, // the last, since it stops it
	} {
		t.Run(job.name, func(t *testing.T) {
			v := visit{tab.In(t), f, t}
			v.Open(f.server.Link())
			job.do(v)
		})
	}
}

func searchAsYouType(v visit) {
	v.Shows(".group h2", "shop")
	v.Shows(".group .row", "Add up the basket's prices")
	v.Press("/baske") // the field has the focus already
	v.Shows(".hit mark", "basket")
	v.Press("t")
	v.Await(`location.search === "?q=basket" && !document.querySelector("[aria-busy]")`)
	v.Shows("#announcement", "result")
	v.Press(kb.Escape + "j")
	v.Await(`document.activeElement.matches(".hit")`)
	v.Press("\r")
	v.Shows(".step.target", "basket")
	v.Run("history.back()")
	v.Await(`document.querySelector(".query").value === "basket" && document.querySelector(".hit")`)
	v.Run("history.back()")
	v.Await(`document.querySelector(".query").value === "" && document.querySelector(".group")`)
}

func filtersAndPatterns(v visit) {
	v.open("search?q=soundings")
	v.Shows(".hit", "Request")
	v.choose("project", "shop")
	v.Shows(".empty", "Nothing with these filters")
	v.Run("history.back()")
	v.Shows(".hit", "Request")
	v.choose("since", "7d")
	v.Shows(".empty", "Nothing with these filters")

	v.open("search")
	v.Click("input[name=mode]")
	v.Click(".query")
	v.Press(`answer 6(`)
	v.Shows(".empty", "missing closing )")
	v.Press(`9|8)\d`)
	v.Shows(".hit mark", "Answer 699")
	v.Await(`new URLSearchParams(location.search).get("mode") === "pattern"`)
	v.open("search?mode=pattern&q=answer")
	v.Click("a.more")
	v.Await(`document.querySelectorAll(".hit").length === 60`)
}

func readASession(v visit) {
	v.open("session/cart")
	v.Shows(".answer strong", "summed")
	v.Shows(".answer pre .k", "return")
	v.Shows(".answer td", "2")
	v.Shows(".tool.failed summary", "go test ./cart")
	v.Shows("#outline", "It looks like this")
	v.Await(`!document.querySelector(".diff").checkVisibility()`)
	v.Press("jj\r")
	v.Shows(".diff ins", "func Total")
	v.Press("kjj\r")
	v.Shows(".printed", "FAIL: TestTotal")
	v.Click("a.whole")
	v.Shows(".printed", "the walrus is at the end")
	v.Click(".branch > summary")
	v.Shows(".branch .answer", "No rounding faults were found.")
	v.Shows(".step:has(> .branch) > details:first-child", "Task")
	v.Run(`document.querySelector(".step img").scrollIntoView()`)
	v.Await(`document.querySelector(".step img").naturalWidth === 48`)

	v.Run(`navigator.clipboard.writeText = async text => window.copied = text`)
	v.Click(".copy")
	v.Await(`/^ctx resume [0-9a-f]{12}$/.test(window.copied)`)
	v.Click(".tabs a[href*=talk]")
	v.Await(`document.querySelector(".folded") && !document.querySelector(".tool")`)
	v.Click(".tabs a[href$=changes]")
	v.Shows(".row", "cart/total.go")
	v.Shows(".diff ins", "sum += price")
}

func scrollALongSession(v visit) {
	target := v.eventID("long-1001")
	v.open("session/long#" + target[:12])
	v.Shows(".target", "Request 501 ")
	v.inView(".target")
	v.Shows("#outline [aria-current]", "Request 50")

	// All the way up: no event is missed or repeated, and few are held.
	v.Await(`(scrollTo(0, 0), document.querySelector(".step").dataset.sequence === "1")`)
	sequences := browser.Value[[]string](v.Tab, `[...document.querySelectorAll(".step")].map(step => step.dataset.sequence)`)
	for i, sequence := range sequences {
		if sequence != strconv.Itoa(i+1) || i > 7*stretchEvents {
			v.t.Fatalf("step %d has the sequence %s", i+1, sequence)
		}
	}
	v.Shows("#outline a", "Request 9 ")
	v.Click("#outline li:nth-child(9) a")
	v.Shows(".target", "Request 9 ")
	v.inView(".target")

	v.Click(".ends a:last-child")
	v.Shows(".step", fmt.Sprintf("Answer %d.", longTurns))
	v.inView(".stretch:last-child > .end")
	v.Run("history.back()")
	v.inView("[id='" + v.eventID("long-17") + "']")
}

func findInASession(v visit) {
	v.open("session/long")
	v.Press("/answer 65")
	v.Shows("#matches", "11 events")
	v.Press("\r")
	v.Shows(".target", "Answer 65.")
	v.Press("\r")
	v.Shows(".target", "Answer 650.")
	v.inView(".target")
	v.Await(`CSS.highlights.get("found").size >= 10 && location.search === "?find=answer+65"`)

	v.open("session/cart?find=walrus") // past what a page holds of a long output at first
	v.Click("#matches a")
	v.Shows(".target .printed", "the walrus is at the end")
}

func followALiveSession(v visit) {
	live := v.Transcript("live").User("Run the slow thing").Call("Bash", map[string]string{"command": "make slow"})
	v.Refresh()
	v.open("session/live")
	v.Click(".tool summary")
	live.Result("it broke", false).User("Try once more")
	v.Shows(".tool.failed .printed", "it broke")
	v.Shows(".request", "Try once more")
	v.Shows("#outline", "Try once more")
	live.Raw(v.pasted(live))
	v.Await(`document.querySelectorAll(".step").length === 4 && document.querySelector(".step img").naturalWidth === 48`)
}

func blameAFile(v visit) {
	v.open("blame")
	v.Click("a[href$='project=shop']")
	v.Await(`document.activeElement.matches(".query")`)
	v.Press("tot\r")
	v.Shows(".range pre", "func Total")
	v.Shows(".margin a", "Add up the basket's prices")
	v.Click(".margin a")
	v.Shows(".target .diff", "func Total")
}

func activityNotesAndHealth(v visit) {
	v.open("activity")
	v.Shows(".plot a[href*='model=test-model']", "1.5K")
	v.Click(".plot a[href*='model=test-model']")
	v.Await(`document.querySelectorAll(".row").length === 1`)
	v.Shows(".row", "Add up the basket's prices")
	v.open("activity")
	v.choose("project", "tides")
	v.Shows(".totals", "1,400")
	v.Click(".calendar a")
	v.Shows(".row", "Request 1 ")
	v.Await(`location.search.includes("since=2026-03-02")`)

	v.open("notes")
	v.Click(".row")
	v.Shows("h1", "runbook")
	v.Click(".row")
	v.Shows(".chunk strong", "heron")
	v.open("health")
	v.Shows(".lead", "is sound")
	v.Shows(".checks .badge", "ok")
}

func narrowDarkAndLabelled(v visit) {
	prefer := func(scheme string) (background string) {
		v.Do(chromedp.Func(func(ctx context.Context, _ *chromedp.Target) error {
			features := []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: scheme}}
			_, err := chromedp.Call(ctx, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{Features: features})
			return err
		}))
		return browser.Value[string](v.Tab, "getComputedStyle(document.body).backgroundColor")
	}
	if prefer("light") == prefer("dark") {
		v.t.Error("light and dark look the same")
	}
	v.Do(chromedp.EmulateViewport(400, 800))
	defer v.Do(chromedp.ResetViewport())
	for _, page := range []string{"", "search?q=total", "session/cart/changes", "blame?project=shop&file=cart/total.go", "activity", "notes", "health", "session/cart"} {
		v.open(page)
		v.Await(`document.documentElement.scrollWidth <= 400 && document.querySelectorAll("main").length === 1 && document.querySelector("h1")`)
		v.Await(`[...document.querySelectorAll("input:not([type=hidden]), select")].every(e => e.ariaLabel || e.labels.length)`)
		v.Await(`[...document.querySelectorAll("a, button")].every(e => e.textContent.trim() || e.querySelector("img[alt]"))`)
	}
	v.Click(".side-toggle")
	v.Shows("#outline", "It looks like this")
}

// harmless holds on a page on which the hostile text has made no element, link or request.
const harmless = `!window.ran && !document.querySelector("main script, main img, main svg[onload], [onerror], main b b, a[href^='javascript:'], a[href^='data:']") &&
	performance.getEntriesByType("resource").every(r => r.name.startsWith(location.origin))`

func storedTextStaysText(v visit) {
	notes, err := v.ListSessionsContext(v.t.Context(), engine.ListRequest{Filter: engine.Filter{Source: "runbook"}})
	v.Check(err)
	for _, page := range []string{
		"", "search?q=zebra", "search?q=zebra&mode=pattern", "search?q=" + url.QueryEscape(hostile),
		"session/hostile?find=zebra", "session/hostile/changes", "session/" + notes.Sessions[0].ID.String(),
	} {
		v.open(page)
		v.Await(`document.querySelector("main").textContent.includes("<script>window.ran=1") && ` + harmless)
	}
}

func anotherPortLearnsNothing(v visit) {
	seen := make(chan http.Header, 1)
	other := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/linked" {
			seen <- r.Header
		}
		fmt.Fprintf(w, `<!doctype html><a href=%q>Terminal</a>`, v.server.Link())
	}))
	defer other.Close()
	v.Transcript("linking").User("See " + other.URL + "/linked")
	v.Refresh()
	v.open("session/linking")
	v.Await(`document.cookie === ""`)
	// Without the link's own attributes, so that it is the page's policy that is tried.
	v.Run(`{ const link = document.querySelector(".request .inside a"); link.target = link.rel = ""; link.click() }`)
	if header := <-seen; header.Get("Referer") != "" || header.Get("Cookie") != "" {
		v.t.Errorf("it was sent %v", header)
	}
	v.Shows("a", "Terminal")
	v.Await(`document.referrer === ""`)
}

// throughATunnel forwards another port as `ssh -L` does, and clicks the link in a page of another site.
func throughATunnel(v visit) {
	near, err := net.Listen("tcp", "127.0.0.1:0")
	v.Check(err)
	defer near.Close()
	go forward(near, v.server.listener.Addr().String())
	host := fmt.Sprintf("localhost:%d", near.Addr().(*net.TCPAddr).Port)
	link := strings.Replace(v.server.Link(), v.server.listener.Addr().String(), host, 1)
	terminal := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprintf(w, `<!doctype html><a href=%q>Link</a>`, link)
	}))
	defer terminal.Close()
	v.Open(terminal.URL)
	v.Click("a")
	v.Click(".row")
	v.Await(fmt.Sprintf(`location.host === %q && document.querySelector(".step")`, host))
}

func forward(near net.Listener, to string) {
	for {
		client, err := near.Accept()
		if err != nil {
			return
		}
		server, err := net.Dial("tcp", to)
		if err != nil {
			return
		}
		pipe := func(to, from net.Conn) {
			_, _ = io.Copy(to, from) // until either side closes
			to.Close()
		}
		go pipe(client, server)
		go pipe(server, client)
	}
}

func openAnExport(v visit) {
	path := filepath.Join(v.t.TempDir(), "history.html")
	var page strings.Builder
	_, err := Export(v.t.Context(), v.Engine, engine.ExportRequest{Filter: engine.Filter{ExcludeSessions: []string{"long"}}}, &page)
	v.Check(err)
	v.Check(os.WriteFile(path, []byte(page.String()), 0o600))
	if strings.Contains(page.String(), v.Dir) || !strings.Contains(page.String(), "~/shop/cart/total.go") && runtime.GOOS != "windows" {
		v.t.Error("the home folder is named")
	}
	v.Open("file://" + filepath.ToSlash(path))
	v.Await(harmless + ` && performance.getEntriesByType("resource").length === 0 && !document.querySelector("script, link")`)
	v.Await(`getComputedStyle(document.querySelector(".request")).borderRadius === "8px"`)
	v.Await(`[...document.querySelectorAll("a:not([target])")].every(a => a.getAttribute("href").startsWith("#"))`)
	v.Click(".tool.failed summary")
	v.Shows(".tool.failed .printed", "zebra")
}

func aStoppedServer(v visit) {
	v.Shows(".group", "shop")
	v.stop()
	v.Press("x")
	v.Shows("#notice", "ctx web")
}
