package chunk

import (
	"slices"
	"strings"
	"testing"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/text"
	"pgregory.net/rapid"
)

func squeeze(text string) string {
	return strings.NewReplacer(" ", "", "\t", "", "\n", "").Replace(text)
}

// checkWhole holds for any text: nothing lost, nothing too long, and true lines.
func checkWhole(t interface{ Fatalf(string, ...any) }, name, source string) {
	var joined strings.Builder
	lines := strings.Split(source, "\n")
	for _, c := range File(name, source) {
		first, _, _ := strings.Cut(c.Text, "\n")
		if len(c.Text) > MaxBytes || !strings.Contains(lines[c.Line-1], first) {
			t.Fatalf("%s: a chunk of %d bytes at line %d: %.100q", name, len(c.Text), c.Line, c.Text)
		}
		joined.WriteString(c.Text)
	}
	if squeeze(joined.String()) != squeeze(source) {
		t.Fatalf("%s: the chunks are not the text", name)
	}
}

func FuzzNothingIsLost(f *testing.F) {
	for _, seed := range []string{
		"# A\n```\nx\n", "---\na: 1\n---\nB\n=\n<!--\n# c\n-->", `{"a":[1,{"b":2}], /* c */ "d":{},}`, "func (a *B[T]) C() {\n}\nimpl<T> X for Y {\n  pub(crate) fn z()",
		"class A:\n  @b\n  def c():\n    '''\n", "[a]\nb: c\n", "pub", "impl> ", "password = hunter2hunter2 ", "日本語", "[[1],",
	} {
		f.Add(seed, uint16(1))
		f.Add(seed, uint16(3000))
	}
	f.Fuzz(func(t *testing.T, piece string, times uint16) {
		source, _ := Decode([]byte(strings.Repeat(piece, min(int(times), 1+60_000/(1+len(piece))))))
		File("a.json", source)
		source = strings.ReplaceAll(source, `\`, "") // JSON's escapes are spelt out
		for _, ext := range strings.Fields("md json go py rs ts yaml txt") {
			checkWhole(t, "a."+ext, source)
		}
		checkWhole(t, "a.json", "["+source+"1]")
	})
}

// The twin of the line reader is a CommonMark parser.
func TestMarkdownAgreesWithAParser(t *testing.T) {
	blocks := []string{
		"# one", "## two ##", "###### six", "   ### three", "####### seven", "#hash", "under\n===", "two\nlines\n---", "text", "***", "- item\n---", "> quote\n---",
		"```\n# in\n\nx\n---\n```", "~~~~\n~~~\n# in\n~~~~", "- ```\n  # in\n  ```", "``` a ` b", "    # indented", "<!--\n# hidden\n-->",
		"```\n" + strings.Repeat("# long\n\n", 700) + "```", strings.Repeat("word ", 400),
	}
	rapid.Check(t, func(t *rapid.T) {
		source := "start\n\n" + strings.Join(rapid.SliceOfN(rapid.SampledFrom(blocks), 1, 12).Draw(t, "blocks"), "\n\nbody\n\n") + "\n\nbody\n"
		checkWhole(t, "a.md", source)
		chunks := File("a.md", source)
		var want, got []string
		_ = ast.Walk(goldmark.DefaultParser().Parse(text.NewReader([]byte(source))), func(n ast.Node, entering bool) (ast.WalkStatus, error) {
			if entering && n.Kind() == ast.KindHeading {
				want = append(want, squeeze(string(n.Lines().Value([]byte(source)))))
			}
			if entering && n.Kind() == ast.KindFencedCodeBlock {
				code := squeeze(string(n.Lines().Value([]byte(source))))
				if !slices.ContainsFunc(chunks, func(c Chunk) bool { return c.Code && strings.Contains(squeeze(c.Text), code) }) {
					t.Fatalf("a code block was cut")
				}
			}
			return ast.WalkContinue, nil
		})
		for _, c := range chunks {
			steps := strings.Split(c.Heading, Separator)
			if c.Heading != "" {
				got = append(got, squeeze(steps[len(steps)-1]))
			}
		}
		if !slices.Equal(slices.Compact(got), slices.Compact(want)) {
			t.Fatalf("headings %q, want %q", got, want)
		}
	})
}

func TestHeadings(t *testing.T) {
	for _, c := range []struct{ name, source, want string }{
		{"a.go", "package p\n// Doc.\nfunc (s *Set[T]) Add() {\n\tvar x int\n}\nconst (\n)\ntype T int\n", "|func Set.Add|const|type T"},
		{"a.py", "@wrap\nasync def f():\n    '''\ndef no():\n    '''\n    def inner(): pass\nclass C:\n    def m(self):\n        def inner(): pass\n", "def f|class C|def C.m"},
		{"a.rs", "#[derive(Debug)]\npub(crate) struct S;\nimpl<T> Show for S {\n    pub const fn new() {}\n}\n", "struct S|impl S|fn S.new"},
		{"a.ts", "export const f = () => {\n  if (x) {\n  }\n}\nexport default class C {\n  async go(a: number): void {\n  }\n}\ntest('x', () => {\n})\n", "const f|class C|function C.go"},
		{"a.yml", "# note\nname: x\njobs:\n  build: y\n- a: b\n", "name|jobs"},
		{"a.toml", "a = \"b: c\"\n[tool.x]\nd = 1\n", "|tool.x"},
		{"a.json", "{\n\"a\": 1, \"b\": 2,\n\"c\": {\"d\": 1}, // why\n\"e\": []\n}", "a … b|c|e"},
		{"a.txt", "# not a heading\n", ""},
	} {
		var got []string
		for _, piece := range File(c.name, c.source) {
			got = append(got, piece.Heading)
		}
		if strings.Join(got, "|") != c.want {
			t.Errorf("%s: %q, want %s", c.name, got, c.want)
		}
	}
}

func TestAFloodOfHeadingsIsCutAsPlainText(t *testing.T) {
	chunks := File("a.md", strings.Repeat("# a\nb\n", 400_000))
	headings := 0
	for _, c := range chunks {
		headings += strings.Count(c.Text, "# a")
	}
	if len(chunks) > 210_000 || headings != 400_000 {
		t.Errorf("%d chunks with %d headings", len(chunks), headings)
	}
}
