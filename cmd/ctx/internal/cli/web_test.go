//go:build unix

package cli

import (
	"bufio"
	"html"
	"io"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"
)

// startWeb runs a command that serves pages, and returns the first line that it prints.
func startWeb(t *testing.T, cmd *exec.Cmd) (link string) {
	t.Helper()
	out, err := cmd.StdoutPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err == nil {
		link, err = bufio.NewReader(out).ReadString('\n')
	}
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { stopWeb(cmd) })
	return strings.TrimSpace(link)
}

// stopWeb does not send SIGINT, which is ignored when a script runs the tests in the background.
func stopWeb(cmd *exec.Cmd) {
	_ = cmd.Process.Signal(syscall.SIGTERM) // it may have been stopped already
	_ = cmd.Wait()
}

// newVisitor returns a function that fetches pages with one jar of cookies.
func newVisitor(t *testing.T) func(address string) (landing *url.URL, body string) {
	jar, _ := cookiejar.New(nil)
	client := &http.Client{Jar: jar}
	return func(address string) (*url.URL, string) {
		t.Helper()
		resp, err := client.Get(address)
		if err != nil {
			t.Fatal(err)
		}
		defer resp.Body.Close()
		body, _ := io.ReadAll(resp.Body)
		return resp.Request.URL, string(body)
	}
}

func TestNoPagePrintsAPlantedValue(t *testing.T) {
	h := newPlantedHome(t)
	h.run("setup --wait")
	h.run("notes add $NOTES --source label-$BARE")
	cmd := ctxAt(h.home, "web", "--no-open")
	cmd.Env = append(cmd.Env, "PATH="+os.Getenv("PATH"))
	get := newVisitor(t)
	base, _ := get(startWeb(t, cmd))
	queue := strings.Fields(h.expand("search search?q=deploy search?q=$BARE search?q=zxqv search?q=.&mode=pattern search?q=($BARE&mode=pattern search?project=$BARE " +
		"search?agent=$TOKEN session/bare?find=deploy session/named?find=$BARE session/$BARE notes?label=$BARE blame?project=$BARE"))
	ownLinks := regexp.MustCompile(`href="` + base.Path + `([^"#]+)`)
	seen, blamed := map[string]bool{}, false
	for ; len(queue) > 0; queue = queue[1:] {
		if seen[queue[0]] {
			continue
		}
		seen[queue[0]] = true
		_, body := get(base.String() + queue[0])
		if found := leak(body); found != "" {
			t.Errorf("%s shows: %s", queue[0], found)
		}
		blamed = blamed || strings.Contains(body, `class="range"`)
		for _, link := range ownLinks.FindAllStringSubmatch(body, -1) {
			queue = append(queue, html.UnescapeString(link[1]))
		}
	}
	if !blamed {
		t.Errorf("none of %d pages blames a file", len(seen))
	}
}

func TestWebRunAgainPrintsALinkAndEnds(t *testing.T) {
	u := newUser(t)
	u.run("import", "--init")
	first := startWeb(t, u.command("web", "--no-open", "--port", "0"))
	second := strings.TrimSpace(string(u.run("web", "--no-open")))
	one, page := newVisitor(t)(first)
	two, _ := newVisitor(t)(second)
	if first == second || *one != *two || !strings.Contains(page, wordOf(0)) {
		t.Errorf("%s leads to %s, and %s to %s:\n%s", first, one, second, two, page)
	}
}

func TestPagesNameAChosenDataRootInTheirCommands(t *testing.T) {
	u := newUser(t)
	root := filepath.Join(u.home, "my root")
	u.run("import", "--init", "--data-root", root)
	get := newVisitor(t)
	base, page := get(startWeb(t, u.command("web", "--no-open", "--data-root", root)))
	_, page = get(base.String() + regexp.MustCompile(`session/[0-9a-f]+`).FindString(page))
	resume := regexp.MustCompile(`data-copy="ctx resume \w+([^"]*)"`).FindStringSubmatch(page)
	if resume == nil || html.UnescapeString(resume[1]) != " --data-root '"+root+"'" {
		t.Errorf("the command to resume is %q", resume)
	}
}

func TestTheDemoInABrowserLeavesNothing(t *testing.T) {
	home, scratch := t.TempDir(), t.TempDir()
	cmd := ctxAt(home, "demo", "--web", "--no-open")
	cmd.Env = append(cmd.Env, "TMPDIR="+scratch)
	if _, page := newVisitor(t)(startWeb(t, cmd)); !strings.Contains(page, "Invoice totals") {
		t.Errorf("the first page is %s", page)
	}
	stopWeb(cmd)
	for _, dir := range []string{home, scratch} {
		if left, _ := filepath.Glob(filepath.Join(dir, "*")); len(left) > 0 {
			t.Errorf("it left %v", left)
		}
	}
}
