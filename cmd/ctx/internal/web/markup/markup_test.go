package markup

import (
	"html"
	"regexp"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestMarkdown(t *testing.T) {
	for source, want := range map[string]string{
		"a <b>tag</b> and Vec<T>":            "a &lt;b&gt;tag&lt;/b&gt; and Vec&lt;T&gt;",
		"<task>\n**bold**\n</task>":          "<strong>bold</strong>",
		"[docs](https://example.test/?a&b)":  `<a href="https://example.test/?a&amp;b" rel="noreferrer noopener" target="_blank">docs</a>`,
		"see https://example.test/a.":        `target="_blank">https://example.test/a</a>.`,
		"[a.go](/src/a.go:12)":               `<span class="reference" title="/src/a.go:12">a.go</span>`,
		"[x](JaVaScRiPt:alert(1))":           `<span class="reference"`,
		"[x](//example.test)":                `<span class="reference"`,
		"![cat](https://example.test/c.png)": `target="_blank">Image: cat</a>`,
		"| a | b |\n|---|--:|\n| 1 | `2` |":  `<td align="right"><code>2</code></td>`,
		"- one\n- two":                       "<li>two</li>",
		"```py\nif x: # why\n```":            `<span class="k">if</span> x: <span class="c"># why`,
		"```diff\n-a\n+b\n```":               "<del>a\n</del><ins>b\n</ins>",
		"red \x1b[31mtext \u202eturned":      "red text turned",
	} {
		if got := string(Markdown(source)); !strings.Contains(got, want) {
			t.Errorf("%q gave %s", source, got)
		}
	}
}

var (
	anyTag  = regexp.MustCompile(`<[^>]*>`)
	safeTag = regexp.MustCompile(`^</?(p|br|hr|em|strong|del|ins|code|pre|ul|ol|li|h[1-6]|blockquote|table|thead|tbody|tr|th|td|span|a|mark|input)` +
		`( (class|title|start|align|rel|target|type|checked|disabled)="[^"]*"| href="(?i:https?://|mailto:)[^"]*")*>$`)
	pieces = []string{
		"<script>", "<img src=x onerror=y>", "<", ">", `"`, "'", "&", "&#106;avascript:", "javascript:", "data:", "https://a.test/", "a@b.test", "[", "](", ")", "![", "]: ",
		"`", "```", "```go", "\n", "\n\n", "|", "|-|", "*", "- [x] ", "> ", "#", " ", "\\", "\x1b[", "\x1b]", "\x00", "/*", "+", "-", "@@", "--- ", "+++ ", "é", "\xff",
	}
)

func TestNoTextMakesMarkupOfItsOwn(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := strings.Join(rapid.SliceOfN(rapid.SampledFrom(pieces), 0, 30).Draw(t, "pieces"), "")
		diff, _, _ := Diff(text)
		page := Markdown(text) + diff + Code(text, "js") + Advice(text) + Words("script")(text) + Line(text, [][2]int{{len(text) / 2, len(text)}}, 9)
		for _, tag := range anyTag.FindAllString(string(page), -1) {
			if !safeTag.MatchString(tag) {
				t.Fatalf("%q gave %s", text, tag)
			}
		}
		if lines := Lines(text, "a.go"); len(lines) != strings.Count(text, "\n")+1 {
			t.Fatalf("%q has %d lines", text, len(lines))
		}
	})
}

func TestColouringKeepsTheText(t *testing.T) {
	const code = "x := f(\"a\\\"<\", 'b', 0x1f) /* one\ntwo */ + `raw\nmore` // it's \"open\nurl#frag \"unclosed\nreturn"
	for i := range languages {
		if plain := html.UnescapeString(anyTag.ReplaceAllString(colour(code, &languages[i]), "")); plain != code {
			t.Errorf("%s gave %q", languages[i].names, plain)
		}
	}
	if second := Lines(code, "dir.d/a.go")[1]; !strings.HasPrefix(string(second), `<span class="c">two */</span>`) {
		t.Errorf("a comment's second line is %s", second)
	}
}

func TestDiffsOfEachForm(t *testing.T) {
	for _, text := range []string{
		"a.go\n same\n-old\n+new\n+more",
		"*** Begin Patch\n*** Update File: a.go\n@@\n same\n-old\n+new\n+more\n*** End Patch",
		"diff --git a/a.go b/a.go\nindex 1..2 100644\n--- a/a.go\n+++ b/a.go\n@@ -1 +1 @@\n same\n-old\n+new\n+more\n",
	} {
		diff, added, removed := Diff(text)
		if added != 2 || removed != 1 || strings.Count(string(diff), `class="file"`) != 1 || !strings.Contains(string(diff), `<span class="file">a.go</span>`) {
			t.Errorf("%q gave +%d -%d: %s", text, added, removed, diff)
		}
	}
}

func TestADiffHasOneHeadingForEachFile(t *testing.T) {
	diff, added, _ := Diff("diff --git a/a b/b\nrename from a\nrename to b\n--- a/a\n+++ b/b\n@@ -0,0 +1,1 @@\n+x\n" +
		"diff --git a/c b/c\nnew file mode 100644\n--- /dev/null\n+++ b/c\n@@ -0,0 +1,1 @@\n+y\n")
	if strings.Count(string(diff), `class="file"`) != 2 || !strings.Contains(string(diff), "a → b") || added != 2 {
		t.Error(diff)
	}
}
