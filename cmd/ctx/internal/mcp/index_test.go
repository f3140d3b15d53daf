package mcp

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"

	"ctx/engine"
)

func TestNotesAddUpAndRepeatsShowOnce(t *testing.T) {
	c := start(t)
	c.paste("birds", "the heron fishes").has("1 section", "birds")
	c.paste("birds", "the heron nests")
	c.call("ctx_index", `"content":"a heron flies"`).has("untitled")
	c.call("ctx_index", `"content":"a heron sleeps"`)
	c.paste("birds", "the heron fishes")
	c.paste("again", "the heron fishes")
	c.write("same.txt", "the heron fishes\n")
	c.index("same.txt").lacks("heron")
	c.find("heron", `"limit":10`).hits(4).has("fishes", "nests", "flies", "sleeps")
	c.find("heron", `"source":"again"`).hits(1).has("again")
	c.find("heron", `"source":"birds"`).hits(2)
}

func TestNothingExpires(t *testing.T) {
	c := start(t)
	c.paste("old", "walrus tusks")
	long := time.Now().AddDate(-2, 0, 0)
	c.check(filepath.WalkDir(c.engine.Root(), func(path string, _ fs.DirEntry, _ error) error {
		_ = os.Chtimes(path, long, long) // a snapshot may be moving files
		return nil
	}))
	other := c.serverIn("other")
	other.paste("new", "seal whiskers")
	other.find("walrus").hits(0).has("project "+filepath.ToSlash(other.dir), "Labels: new", "global")
	other.find("walrus", `"project":"global"`).hits(1)
	other.find("walrus", `"project":`+quote(c.dir)).hits(1)
	must(c.engine.Import(t.Context(), struct{ Provider, Path string }{}))
	c.serverIn("project").find("walrus").hits(1)
	c.call("status", "").lacks("gone")
}

func TestIndexingAgainSupersedes(t *testing.T) {
	c := start(t)
	c.write("d/a.md", "# One\nalpaca\n# Two\nbadger\n# Three\ncoyote\n", "d/b.md", "dingo", "d/c.md", "emu")
	c.index("d").has("5 sections from 3 files")
	c.write("d/a.md", "# One\nalpaca\n# Two\nferret\n")
	c.check(os.Remove(filepath.Join(c.dir, "d/b.md")))
	c.find("dingo").hits(1) // a search never opens the file
	time.Sleep(30 * time.Millisecond)
	c.index("d", `"source":"other label"`).has("3 sections from 2 files", "No longer current: 1 file")
	c.find("badger coyote dingo").hits(0)
	c.find("alpaca ferret emu").hits(3)
	c.call("search", `"query":"badger coyote dingo"`).has("No results")

	before := must(c.engine.Status(t.Context())).Generation
	c.index("d").has("2 unchanged")
	if after := must(c.engine.Status(t.Context())).Generation; after != before {
		t.Errorf("an unchanged folder published generation %d after %d", after, before)
	}

	// A file comes back, and one changes under the same size and time.
	then := must(os.Stat(filepath.Join(c.dir, "d/c.md"))).ModTime()
	c.write("d/b.md", "dingo", "d/c.md", "yak")
	c.check(os.Chtimes(filepath.Join(c.dir, "d/c.md"), then, then))
	c.index("d")
	c.check(c.engine.Rebuild(t.Context(), "lexical"))
	c.find("dingo").hits(1)
	if runtime.GOOS != "windows" {
		c.find("emu yak").hits(1).has("yak")
	}
	c.write("d/a.md", "gecko")
	c.index("d", `"exclude":"a.md"`).has("No longer current: 1 file")
	c.find("alpaca gecko").hits(0)
}

func TestEncodingsGiveTheSameChunks(t *testing.T) {
	c := start(t)
	const text = "# Café\n\nA naïve façade.\n\nSecond\n------\nCrème brûlée “costs” 5 €.\n"
	var want string
	for i, data := range []string{
		text, "\ufeff" + text, text + "\x00", strings.ReplaceAll(text, "\n", "\r\n"), must(charmap.Windows1252.NewEncoder().String(text)),
		must(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)),
		must(unicode.UTF16(unicode.BigEndian, unicode.UseBOM).NewEncoder().String(text)),
	} {
		other := c.serverIn(fmt.Sprint(i))
		other.write("menu.md", data, "logo.md", "\x89PNG\x00\x00")
		other.index(".", `"source":"menu"`).has("2 sections from 1 file", "Left out 1, binary: logo.md")
		got := other.find("creme facade").hits(2).text
		if i == 0 {
			want = got
		} else if got != want {
			t.Errorf("form %d gives\n%s\nwant\n%s", i, got, want)
		}
	}
}

func TestMarkdown(t *testing.T) {
	c := start(t)
	c.paste("guide", "---\ntitle: Okapi\n---\nTop\n===\n~~~sh\n# not a heading\nquokka\n~~~\n##### Five\n###### Six\ntapir\n"+
		"## Usage\nlemur one\n## Usage\nlemur two\n## Long\n```\nwombat\n"+strings.Repeat("line of code\n\n", 400)+"numbat\n```\n")
	c.find("okapi").has("front matter")
	c.find("quokka").hits(1).has("· Top\n", "# not a heading")
	c.find("tapir").has("Top > Five > Six")
	c.find("lemur").hits(2)
	c.find("wombat numbat").hits(1).has("All of it: show_event(")
	c.find("quokka tapir", `"contentType":"code"`).hits(1).has("quokka")
	c.find("quokka tapir", `"contentType":"prose"`).hits(1).has("tapir")
}

func TestSourceFiles(t *testing.T) {
	c := start(t)
	var many strings.Builder
	for i := range 600 {
		fmt.Fprintf(&many, "func Step%d() { call(%d) }\n", i, i)
	}
	c.write("a.py", "# Licence\nimport os\n\nclass Pond:\n    # Swims about\n    def swim(self):\n        return otter\n",
		"b.sh", "#!/bin/sh\n# Setup\ncleanup() {\n  rm stoat\n}\n", "many.go", "package many\n"+many.String())
	c.index(".", `"source":"src"`)
	c.find("otter", `"contentType":"code"`).has("src:a.py:5 · def Pond.swim").lacks("Licence")
	c.find("stoat").has("function cleanup")
	c.find("otter stoat", `"contentType":"prose"`).hits(0)
	c.find("Step300").first().has("many.go:302 · func Step300\n").lacks("Step301")
}

func TestJSONAndLogsSplitSmall(t *testing.T) {
	c := start(t)
	size := 50 << 20
	if testing.Short() {
		size >>= 4
	}
	var log, items strings.Builder
	for i := 0; log.Len() < size; i++ {
		fmt.Fprintf(&log, "INFO heartbeat from worker %d, with nothing further to report at this moment\n", i%5000)
	}
	for i := range 3000 {
		fmt.Fprintf(&items, `{"id":%d,"name":"item"},`, i)
	}
	c.write("app.log", log.String()+"ERROR meltdown\n", "data.json", `{"store":{"items":[`+items.String()+`{"name":"caf\u00e9\nzebu"}]},"db":{"host":"ibex"}}`)
	c.index("app.log")
	c.index("data.json")
	c.find("heartbeat").hits(3)
	c.find("meltdown").hits(1).lacks("All of it")
	c.find("zebu").hits(1).has("store > items > [", "café").lacks("All of it")
	c.find("ibex").has("· db\n")
}

func TestGitignoreAndGlobs(t *testing.T) {
	c := start(t)
	c.write(".git/HEAD", "", ".gitignore", "*.txt\n!keep.txt\n**/x\n[ab].md\n", "d/.gitignore", "/top.md\n", "d/s/.gitignore", "deep.md\n")
	for _, name := range strings.Fields("no.txt keep.txt top.md s/top.md s/x/y.md a.md c.md s/deep.md r.go s/t.go u.PY") {
		c.write("d/"+name, "marmot "+name)
	}
	c.index("d").has("from 6 files", "Left out 5, in .gitignore")
	c.find("marmot", `"limit":20`).has("keep.txt", "s/top.md", "c.md").lacks("no.txt", "y.md", "a.md", "deep.md")
	c.index("d", `"respectGitignore":false`).has("from 11 files")
	c.index("d", `"include":["**/*.go"]`).has("from 2 files")
	c.index("d", `"include":["*.{go,md}"]`).has("from 4 files")
	c.index("d", `"exclude":["s/**"]`).has("from 4 files")
	c.index("d", `"extensions":["py",".GO"]`).has("from 3 files")
}

func TestWhatIsLeftOutIsNamed(t *testing.T) {
	c := start(t)
	for i := range 20 {
		c.write(fmt.Sprintf("a/deep/%d.md", i), "vole")
	}
	c.write("z/last.md", "shrew", "README.md", "mole", "build/real.go", "package gopher", "1/2/3/4/5/6/far.md", "far")
	c.index(".", `"maxFiles":4`).has("from 4 files", "Left out 18, file cap reached (raise maxFiles)", "too deep (raise maxDepth): 1/2/3/4/5/6/", "skip list", "build/")
	c.find("shrew mole").hits(2)
	c.index(".", `"maxDepth":0`).has("from 1 file")
	c.index("build").has("from 1 file")
}

func TestCredentialsStayOut(t *testing.T) {
	c := start(t)
	key := "-----BEGIN RSA PRIVATE KEY-----\n" + strings.Repeat("MIIEowIBAAKCAQEAq7BFUpkGp3/LQmlQYx2eqzDV+xeG8kx/sQFV18S5JhzGeIJN\n", 50) + "-----END RSA PRIVATE KEY-----\n"
	c.write("credentials.json", `{"a":"jackal"}`, "secrets.yaml", "a: jackal", ".env.json", `{"a":"jackal"}`, "deploy.txt", key, "secrets.go", "package vault")
	c.index(".").has("from 1 file", "Left out 4, may hold credentials")
	c.find("jackal").hits(0)
	c.paste("pasted.txt", strings.Repeat("filler words\n", 80)+key+"hyena\n")
	c.paste("markdown", strings.Repeat("filler words\n", 300)+key+"hyena\n")
	c.find("hyena filler", `"limit":20`, `"reveal":true`).has("hyena").lacks("MIIEow")
	if runtime.GOOS == "windows" {
		return
	}
	c.check(filepath.WalkDir(filepath.Join(c.engine.Root(), "search"), func(path string, entry fs.DirEntry, _ error) error {
		if info, err := entry.Info(); err == nil && info.Mode().Perm()&0o077 != 0 {
			t.Errorf("%s has mode %v", path, info.Mode())
		}
		return nil
	}))
}

func TestLinks(t *testing.T) {
	c := start(t)
	c.write("d/real/a.md", "ocelot", "outside/b.md", "margay")
	for link, target := range map[string]string{"d/loop": ".", "d/alias": "real", "d/a.md": "real/a.md", "d/out": "../outside", "d/b.md": "../outside/b.md", "d/self": "self"} {
		if err := os.Symlink(target, filepath.Join(c.dir, link)); err != nil {
			t.Skip(err)
		}
	}
	c.index("d").has("from 1 file", "linked folders")
	c.index("d", `"followSymlinks":true`).has("from 1 file", "Left out 2, linked to outside")
	c.index("d/a.md").has("1 unchanged")
	c.find("ocelot margay").hits(1)
}

func TestRefusals(t *testing.T) {
	c := start(t)
	c.write("huge.log", "", "a.bin", "\x00\x01")
	c.check(os.Truncate(filepath.Join(c.dir, "huge.log"), engine.MaxNoteBytes+1))
	for arguments, why := range map[string]string{
		``: "exactly one", `"content":"a","path":"b"`: "exactly one", `"content":" "`: "empty", `"path":"absent"`: "no such file",
		`"path":"huge.log"`: "128 MiB", `"path":"a.bin"`: "binary", `"path":".","include":"../*"`: "outside", `"path":".","exclude":"["`: "glob",
		`"path":".","maxFiles":0`: "1 or more", `"path":".","maxDepth":-1`: "0 or more", `"path":".","maxDepth":"deep"`: "maxDepth",
	} {
		c.refuses("ctx_index", arguments, why)
	}
	if runtime.GOOS != "windows" {
		c.refuses("ctx_index", `"path":"/dev/zero"`, "not a regular file")
	}
}

func TestALabelOnlyHintsAtAFormat(t *testing.T) {
	c := start(t)
	c.paste("Next.js", "# Routing\nheron\n## Layouts\negret; or so")
	c.paste("Node.js", "A bittern is no code.")
	c.paste("about app.yaml", "# Keys\n```yaml\nstork: 1\n```")
	c.paste("snippet", "import os\n\n# load it\ndef load():\n    return 'ibis'\n")
	c.paste("deploy.sh", "# first step\necho crane\n")
	c.find("egret", `"contentType":"prose"`).has("Routing > Layouts")
	c.find("bittern", `"contentType":"prose"`).hits(1)
	c.find("stork").has("· Keys")
	c.find("ibis", `"contentType":"code"`).has("· def load")
	c.find("crane", `"contentType":"code"`).hits(1).lacks("· first step")
}

func TestAWalkKnowsNamesAndFolders(t *testing.T) {
	c := start(t)
	c.write(".gitignore", "[[:digit:]]*.md", "1st.md", "wren 1", "secrets/db.yaml", "a: wren 2", "x/.docker/config.json", `"wren 3"`, "secret.txt", "wren 4",
		"secretary.txt", "wren 5", "secrets/vault.go", "// wren 6", "Makefile", "wren 7")
	c.index(".").has("from 2 files", "3, may hold credentials")
	c.find("wren", `"limit":9`).hits(2).has("wren 5", "wren 6")
	c.index(".", `"extensions":"Makefile"`).has("from 1 file")
	c.index(".", `"extensions":"*"`).has("from 4 files")
}

func TestThePathOfAHitFilters(t *testing.T) {
	c := start(t)
	c.write("Src/a.md", "rail one", "Src/b.md", "rail two")
	c.index("Src", `"source":"code"`)
	for _, source := range []string{"src/a.md", "./Src/a.md", "code:Src/a.md", "code:" + filepath.Join(c.dir, "Src", "a.md"), " a.md "} {
		c.find("rail", `"source":`+quote(source)).hits(1).has("rail one")
	}
	c.find("rail", `"source":"project"`).has("No label")
}

func TestADeletedFolderIsSupersededOnlyInTheProject(t *testing.T) {
	c := start(t)
	c.write("docs/a.md", "snipe inside", "../disk/a.md", "snipe outside")
	for _, folder := range []string{"docs", "../disk"} {
		c.index(folder)
		c.check(os.RemoveAll(filepath.Join(c.dir, folder)))
	}
	c.index("docs").has("No longer current: 1 file")
	c.refuses("ctx_index", `"path":"../disk"`, "no such file")
	c.find("snipe").hits(1).has("outside")
}

func TestForgettingAWorkspaceTakesItsRetiredNotes(t *testing.T) {
	c := start(t)
	other := c.serverIn("other")
	other.paste("old", "the removed rook")
	c.paste("old", "the removed raven")
	c.write("docs/a.md", "the deleted dove")
	c.index("docs")
	c.check(os.Remove(filepath.Join(c.dir, "docs", "a.md")))
	c.index("docs")
	must(c.engine.RemoveNotes(t.Context(), engine.Global, "old"))
	c.check(c.engine.Forget(t.Context(), must(c.engine.PlanForget(t.Context(), engine.ForgetRequest{Workspace: "."}))))
	for text, want := range map[string]int{"the removed raven": 0, "the deleted dove": 0, "the removed rook": 1} {
		if got := must(c.engine.PlanForget(t.Context(), engine.ForgetRequest{Text: text})).Events; got != want {
			t.Errorf("%d records hold %q, want %d", got, text, want)
		}
	}
}
