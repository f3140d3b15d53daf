package mcp

import (
	"fmt"
	"strings"
	"testing"
	"time"
)

func TestExcerptShowsTheRarestWord(t *testing.T) {
	c := start(t)
	for i := range 5 {
		c.paste("filler", fmt.Sprint("server request handler ", i))
	}
	c.paste("long", "server request handler "+strings.Repeat("and so on ", 220)+"axolotl")
	c.find("server request handler axolotl").first().has("axolotl")
}

func TestNoQueryIsASyntaxError(t *testing.T) {
	c := start(t)
	c.paste("a", "Use foo-bar with a.b() in C#, where x := 1 AND more.")
	for _, query := range []string{"foo-bar", "a.b()", "C#", "AND", `"foo`, `foo" (bar*`} {
		c.find(query).hits(1)
	}
	c.find(":=").has("No results")
	c.paste("loose", "# Pool\npool pool connection connection, the pool of each connection")
	c.paste("exact", "We once had a connection pool here, among many other things that are long gone.")
	c.find(`"connection pool"`).hits(2).first().has("exact")
}

func TestMatching(t *testing.T) {
	c := start(t)
	c.paste("n", "# A\nmax_retry_count = 3\n# B\nThe value is cached.\n# C\nuseEffect runs later\n# D\n東京都に住んでいます\n# E\ntest\n")
	for query, want := range map[string]string{"retryCount": "max_retry", "caching": "cached", "useEff": "useEffect", "京都": "東京", "test": "· E", "run": "runs"} {
		c.find(query).first().has(want)
	}
	c.write("sync/wait.go", "package sync\n\n// Group waits.\ntype WaitGroup struct{ n int }\n", "other/wait.go", "package other\n\ntype WaitGroup int\n")
	for i := range 150 {
		c.write(fmt.Sprintf("use/%d.go", i), fmt.Sprintf("package use\n\nfunc f%d(a, b *sync.WaitGroup) sync.WaitGroup {}\n", i))
	}
	c.index(".")
	c.find("sync.WaitGroup").first().has("sync/wait.go:3 · type WaitGroup")
}

func TestHeadingsCountMore(t *testing.T) {
	c := start(t)
	c.paste("n", "# Eviction\nOld entries go first when the store is full.\n# Other\nSee eviction, since eviction is why eviction matters.\n")
	c.find("eviction").first().has("· Eviction")
}

func TestTyposAreCorrected(t *testing.T) {
	c := start(t)
	c.paste("a", "kubernetes cluster upgrade")
	c.paste("b", "cluster of grapes")
	c.find("kuberntes cluster").has(`Corrected "kuberntes" to "kubernetes"`).first().has("upgrade")
	// That another project's notes have the same slip makes it no word here.
	c.serverIn("other").paste("c", "kuberntes")
	c.find("kuberntes cluster").has(`Corrected "kuberntes" to "kubernetes"`)
}

func TestLimitsAndFilters(t *testing.T) {
	c := start(t)
	for i := range 12 {
		c.paste("Wild_100%", fmt.Sprint("lynx ", i, strings.Repeat(" 大きな猫", 150)))
	}
	c.write("d/cats.md", "lynx at home", "d/dogs.md", "no lynx")
	c.index("d", `"source":"pets"`)
	for range 30 {
		c.find("lynx", `"limit":7`).hits(7)
	}
	c.find("lynx").hits(3).has("More:")
	c.find("lynx", `"source":"WILD_100%"`, `"limit":50`).hits(12)
	c.find("lynx", `"source":"w%d"`).hits(0).has("No label", "Wild_100%", "pets")
	for _, source := range []string{"Cats.md", "pets:cats", c.dir + "/d/cats.md"} {
		c.find("lynx", `"source":`+quote(source)).hits(1).has("pets:cats.md")
	}
	if a := c.call("ctx_search", `"limit":50,"queries":[`+strings.Repeat(`"lynx",`, 19)+`"home"]`).has("## home").lacks("[Cut here"); len(a.text) > 41<<10 {
		t.Errorf("a reply of %d bytes", len(a.text))
	}
}

func TestTimeline(t *testing.T) {
	c := start(t)
	c.paste("early", "a bison among very many other words")
	time.Sleep(2 * time.Millisecond)
	c.paste("late", "bison bison")
	c.find("bison").first().has("late")
	c.find("bison", `"sort":"timeline"`).first().has("early")
}

func TestArgumentsAsModelsSendThem(t *testing.T) {
	c := start(t)
	c.write(".gitignore", "a.md", "a.md", "gnu one", "b.md", "gnu two", "c.txt", "gnu three")
	c.index("~/project", `"respectGitignore":"false"`, `"maxFiles":"5"`, `"include":"*.md"`, `"content":null`, `"exclude":null`, `"intent":1`).has("from 2 files")
	for _, arguments := range []string{`"query":"gnu"`, `"queries":"gnu"`, `"queries":"[\"gnu\"]"`, `"queries":["gnu"],"limit":"5","source":null`, `"queries":"[gnu]","limit":2.0`} {
		c.call("ctx_search", arguments).hits(2)
	}
	c.refuses("ctx_search", ``, "queries is required")
	c.refuses("ctx_search", `"query":"gnu","contentType":"poem"`, "code, prose")
}

func TestAPieceOfAWordFindsIt(t *testing.T) {
	c := start(t)
	c.serverIn("other").paste("far", "cybernetes cybernetes")
	c.paste("near", "# A\nkubernetes\n# B\ngetUserProfile")
	c.find("rnetes").hits(1).has(`Corrected "rnetes" to "kubernetes"`)
	c.find("serProf").hits(1).has("getUserProfile")
	c.find("rnetez").hits(0)
}
