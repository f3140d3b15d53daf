package bench

import (
	"bufio"
	"fmt"
	"io"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"ctx/engine"
	"ctx/engine/testenv/browser"
)

// serve starts ctx web, and returns its link and a function that stops it.
func (s store) serve(b *testing.B) (cmd *exec.Cmd, link string, stop func()) {
	cmd = s.command("web", "--no-open")
	out, err := cmd.StdoutPipe()
	noError(b, err)
	noError(b, cmd.Start())
	link, err = bufio.NewReader(out).ReadString('\n')
	noError(b, err)
	return cmd, strings.TrimSpace(link), func() {
		noError(b, cmd.Process.Kill())
		_ = cmd.Wait() // it was killed
	}
}

// BenchmarkWebStart times ctx web from its start to the last byte of its first page.
func BenchmarkWebStart(b *testing.B) {
	s := imported(b)
	measure(b, job{"first page", func() time.Duration {
		jar, _ := cookiejar.New(nil)
		began := time.Now()
		_, link, stop := s.serve(b)
		defer stop()
		resp, err := (&http.Client{Jar: jar}).Get(link)
		noError(b, err)
		defer resp.Body.Close()
		if page, _ := io.ReadAll(resp.Body); !strings.Contains(string(page), `class="row"`) {
			b.Fatalf("the page lists no session: %s", page)
		}
		return time.Since(began)
	}})
}

// BenchmarkWebPages times each page of a running server, to its last byte.
func BenchmarkWebPages(b *testing.B) {
	s := imported(b)
	hit := s.anyHit(b)
	_, link, stop := s.serve(b)
	defer stop()
	jar, _ := cookiejar.New(nil)
	client := http.Client{Jar: jar}
	get := func(b *testing.B, address string) (reached *url.URL) {
		resp, err := client.Get(address)
		noError(b, err)
		defer resp.Body.Close()
		if page, err := io.ReadAll(resp.Body); err != nil || resp.StatusCode != http.StatusOK {
			b.Fatalf("%s: %s, %v: %.500s", address, resp.Status, err, page)
		}
		return resp.Request.URL
	}
	base, session := get(b, link).String(), "session/"+hit.SessionID.String()
	for _, page := range [][2]string{
		{"recent", ""}, {"search", "search?q=why+did+the+test+fail"}, {"pattern", "search?mode=pattern&q=fail.*test"},
		{"session", session}, {"changes", session + "/changes"}, {"event", "event/" + hit.EventID.String()},
		{"blame", "blame"}, {"activity", "activity/plots"}, {"notes", "notes"}, {"health", "health"},
	} {
		b.Run(page[0], func(b *testing.B) { measure(b, call(page[0], func() { get(b, base+page[1]) })) })
	}
}

// painted is a promise of the time at which the next frame has been drawn.
const painted = `new Promise(done => requestAnimationFrame(() => setTimeout(() => done(performance.now()))))`

func milliseconds(tab *browser.Tab, expression string) time.Duration {
	return time.Duration(browser.Value[float64](tab, expression) * float64(time.Millisecond))
}

// BenchmarkWebTyping times each keystroke of some questions, up to its painted results.
// It then visits the other pages, and reports the server's memory.
func BenchmarkWebTyping(b *testing.B) {
	tab := browser.Start(b)
	cmd, link, stop := imported(b).serve(b)
	defer stop()
	tab.Open(link)
	base := browser.Value[string](tab, "location.href")
	var keys []job
	for _, question := range []string{"why did the tests fail", "merge conflict"} {
		for typed := 1; typed <= len(question); typed++ {
			keys = append(keys, job{question[:typed], func() time.Duration {
				return milliseconds(tab, fmt.Sprintf(`(async () => {
					const field = document.querySelector(".query"), began = performance.now();
					field.value = %q;
					field.dispatchEvent(new Event("input", {bubbles: true}));
					await new Promise(done => field.form.addEventListener("answered", done, {once: true}));
					return await %s - began;
				})()`, question[:typed], painted))
			}})
		}
	}
	measure(b, keys...)
	for _, page := range []string{browser.Value[string](tab, `document.querySelector(".hit").href`), base + "activity", base + "health", base + "search?mode=pattern&q=fail.*test"} {
		tab.Open(page)
	}
	reportResident(b, cmd.Process.Pid)
}

// reportResident reports, on Linux, a process's own memory and the cached files that it has mapped.
func reportResident(b *testing.B, pid int) {
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
	kilobytes := map[string]float64{}
	for line := range strings.Lines(string(status)) {
		var name string
		var amount float64
		if _, err := fmt.Sscan(line, &name, &amount); err == nil {
			kilobytes[name] = amount
		}
	}
	if len(kilobytes) > 0 {
		b.ReportMetric(kilobytes["RssAnon:"]/1000, "own-MB")
		b.ReportMetric((kilobytes["RssFile:"]+kilobytes["RssShmem:"])/1000, "mapped-MB")
		b.ReportMetric(kilobytes["VmHWM:"]/1000, "peak-MB")
	}
}

// BenchmarkWebLongSession opens a session of 50,000 events at several of them, and scrolls through it.
func BenchmarkWebLongSession(b *testing.B) {
	const events = 50_000
	tab := browser.Start(b)
	s := imported(b)
	s.home = folder(b)
	s.root = filepath.Join(s.home, "root")
	writeLongSession(b, s.home, events)
	s.output(b, "import", "--init")
	_, link, stop := s.serve(b)
	defer stop()
	tab.Open(link)
	base := browser.Value[string](tab, "location.href")
	var openings []job
	for _, at := range []int{1, events / 4, events / 2, events} {
		id := decoded[engine.Transcript](b, s, "show", "event", fmt.Sprint("long-", at)).Events[0].ID
		openings = append(openings, job{fmt.Sprint("event ", at), func() time.Duration {
			tab.Open("about:blank")
			tab.Open(base + "session/long#" + id.String())
			return milliseconds(tab, `(async () => {
				while (!document.querySelector(".target")) await new Promise(done => setTimeout(done));
				return `+painted+`;
			})()`)
		}})
	}
	measure(b, openings...)
	frames := browser.Value[[]float64](tab, `(async () => {
		const frames = [];
		for (let last = await new Promise(requestAnimationFrame); frames.length < 300; ) {
			scrollBy(0, -100);
			const now = await new Promise(requestAnimationFrame);
			frames.push(now - last);
			last = now;
		}
		return frames;
	})()`)
	report(b, "frame-ms", frames)
}

// writeLongSession writes a Claude Code transcript in turns of ten events: a request, four calls with their outputs, and an answer.
func writeLongSession(b *testing.B, home string, events int) {
	var lines strings.Builder
	for n := 1; n <= events; n++ {
		role, content := "user", fmt.Sprintf(`"Make check number %d pass, and say why it failed"`, n)
		switch place := (n - 1) % 10; {
		case place == 9:
			role, content = "assistant", fmt.Sprintf(`[{"type":"text","text":%q}]`, strings.Repeat(fmt.Sprintf("Check **%d** failed in `total()`, which rounded twice.\n\n- one\n- two\n\n", n), 4))
		case place%2 == 1:
			role, content = "assistant", fmt.Sprintf(`[{"type":"tool_use","id":"call-%d","name":"Bash","input":{"command":"go test -run Check%d ./..."}}]`, n, n)
		case place > 0:
			content = fmt.Sprintf(`[{"type":"tool_result","tool_use_id":"call-%d","content":%q}]`, n-1, strings.Repeat(fmt.Sprintf("ok  \tshop/package%d\t0.01s\n", n), 60))
		}
		fmt.Fprintf(&lines, `{"type":%q,"uuid":"long-%d","sessionId":"long","timestamp":%q,"cwd":"/work/shop","message":{"role":%q,"content":%s}}`+"\n",
			role, n, time.Unix(1_780_000_000+int64(n), 0).UTC().Format(time.RFC3339), role, content)
	}
	dir := filepath.Join(home, ".claude", "projects", "shop")
	noError(b, os.MkdirAll(dir, 0o700))
	noError(b, os.WriteFile(filepath.Join(dir, "long.jsonl"), []byte(lines.String()), 0o600))
}
