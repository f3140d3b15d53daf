package markup

import (
	"html/template"
	"io"
	"net/url"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/yuin/goldmark/v2/ast"
	"github.com/yuin/goldmark/v2/extension"
	"github.com/yuin/goldmark/v2/parser"
	"github.com/yuin/goldmark/v2/renderer"
	"github.com/yuin/goldmark/v2/renderer/html"
	"github.com/yuin/goldmark/v2/util"

	"ctx/cmd/ctx/internal/render"
)

// longestMarkdown is the most bytes that are parsed. A longer text is a pasted log, and parsing some is quadratic.
const longestMarkdown = 64 << 10

// markdownParser knows no HTML, so a <tag> is ordinary text. Nor does it know
// underlined headings or link definitions, which pasted output has by accident.
var markdownParser = sync.OnceValue(func() parser.Parser {
	return parser.New(
		parser.WithDefaultParsers(false),
		parser.WithBlockParsers(
			util.Prioritized(parser.NewThematicBreakParser(), 200),
			util.Prioritized(parser.NewListParser(), 300),
			util.Prioritized(parser.NewListItemParser(), 400),
			util.Prioritized(parser.NewCodeBlockParser(), 500),
			util.Prioritized(parser.NewATXHeadingParser(), 600),
			util.Prioritized(parser.NewFencedCodeBlockParser(), 700),
			util.Prioritized(parser.NewBlockquoteParser(), 800),
			util.Prioritized(parser.NewParagraphParser(), 1000),
		),
		parser.WithInlineParsers(
			util.Prioritized(parser.NewCodeSpanParser(), 100),
			util.Prioritized(parser.NewLinkParser(), 200),
			util.Prioritized(parser.NewAutoLinkParser(), 300),
			util.Prioritized(parser.NewEmphasisParser(), 500),
		),
		parser.WithExtensions(extension.NewGFMParser()),
	)
})

var markdownRenderer = sync.OnceValue(func() html.Renderer {
	return html.New(html.WithHardWraps(), html.WithExtensions(
		// By default a cell is aligned by a style attribute, which the content policy refuses.
		extension.NewTableHTMLRenderer(extension.WithTableCellAlignMethod(extension.TableCellAlignAttribute)),
		extension.NewStrikethroughHTMLRenderer(), extension.NewTaskListItemHTMLRenderer(), ownNodes{},
	))
})

// ownNodes renders the nodes that could name an address, and code.
type ownNodes struct{}

func (ownNodes) RendererOptions(*html.Config) []html.Option {
	link := html.NodeRendererFunc(renderLink)
	return []html.Option{html.WithNodeRenderers(map[ast.NodeKind]html.NodeRenderer{
		ast.KindLink: link, ast.KindAutoLink: link, ast.KindImage: link, ast.KindCodeBlock: html.NodeRendererFunc(renderCode),
	})}
}

// Markdown renders a message.
func Markdown(text string) template.HTML {
	if len(text) > longestMarkdown {
		return Code(text, "")
	}
	source := []byte(render.Clean(text))
	var out strings.Builder
	if err := markdownRenderer().Render(&out, source, markdownParser().Parse(source)); err != nil {
		return Code(text, "")
	}
	return template.HTML(out.String())
}

// Note renders a piece of a note: as code or data if its name says so, and otherwise as Markdown.
func Note(text, name string) template.HTML {
	if path.Ext(name) != "" && languageOf(name) != nil {
		return Code(text, name)
	}
	return Markdown(text)
}

// renderLink links only to the web and to mail. Any other address, such as a file's,
// shows when the pointer rests on its label. An image is a link, and is never loaded.
func renderLink(w io.Writer, source []byte, node ast.Node, entering bool, _ renderer.Context) (ast.WalkStatus, error) {
	var destination, label string
	switch n := node.(type) {
	case *ast.Link:
		destination = n.Destination.Value(source)
	case *ast.Image:
		destination, label = n.Destination.Value(source), "Image: "
	case *ast.AutoLink:
		destination, label = n.Destination.Value(source), n.Label.Value(source)
	}
	escaped := string(Text(destination))
	opening, closing := `<span class="reference" title="`+escaped+`">`, "</span>"
	if u, err := url.Parse(destination); err == nil && (slices.Contains([]string{"http", "https"}, u.Scheme) && u.Host != "" || u.Scheme == "mailto") {
		opening, closing = `<a href="`+escaped+`" rel="noreferrer noopener" target="_blank">`, "</a>"
	}
	tag := closing
	if entering {
		tag = opening + string(Text(label))
	}
	_, err := io.WriteString(w, tag)
	return ast.WalkContinue, err
}

func renderCode(w io.Writer, source []byte, node ast.Node, entering bool, _ renderer.Context) (_ ast.WalkStatus, err error) {
	if entering {
		block := node.(*ast.CodeBlock)
		language, _ := block.Language(source)
		code := string(block.Value.Bytes(source))
		shown := Code(code, language)
		if language == "diff" || language == "patch" {
			shown, _, _ = Diff(code)
		}
		_, err = io.WriteString(w, string(shown))
	}
	return ast.WalkContinue, err
}
