package web

import (
	"bufio"
	"context"
	"crypto/sha256"
	"encoding/base64"
	"html/template"
	"io"
	"io/fs"

	"ctx/engine"
)

// exportHead is the start of an exported file.
type exportHead struct {
	Title  string
	Style  template.CSS
	Policy string
}

// Export writes sessions as one page that needs no server, runs no script and loads nothing.
func Export(ctx context.Context, e *engine.Engine, req engine.ExportRequest, to io.Writer) (engine.ExportReport, error) {
	page := exportPage{templates: parseTemplates("", ""), w: bufio.NewWriterSize(to, 64<<10)}
	report, err := e.ExportSteps(ctx, req, page.beginSession, page.addStep)
	if err != nil {
		return report, err
	}
	return report, page.end()
}

// exportPage writes a page as its sessions stream past.
type exportPage struct {
	templates *template.Template
	w         *bufio.Writer
	session   *engine.Session // the one that is being written
}

func (p *exportPage) head(title string) error {
	var style []byte
	for _, name := range []string{"assets/base.css", "assets/steps.css"} {
		sheet, err := fs.ReadFile(files, name)
		if err != nil {
			return err
		}
		style = append(style, sheet...)
	}
	sum := sha256.Sum256(style)
	policy := "default-src 'none'; style-src 'sha256-" + base64.StdEncoding.EncodeToString(sum[:]) + "'; base-uri 'none'; form-action 'none'"
	return p.templates.ExecuteTemplate(p.w, "export-head", exportHead{title, template.CSS(style), policy})
}

func (p *exportPage) beginSession(session engine.Session) error {
	f := frameOf(session, "")
	if p.session == nil {
		if err := p.head(f.Title); err != nil {
			return err
		}
	}
	p.session = &session
	return p.templates.ExecuteTemplate(p.w, "export-session", f)
}

func (p *exportPage) addStep(source engine.Step) error {
	if shown, ok := stepOf(source, *p.session); ok {
		return p.templates.ExecuteTemplate(p.w, "step", shown)
	}
	return nil
}

func (p *exportPage) end() error {
	if p.session == nil {
		if err := p.head("No sessions"); err != nil {
			return err
		}
	}
	if err := p.templates.ExecuteTemplate(p.w, "export-end", p.session == nil); err != nil {
		return err
	}
	return p.w.Flush()
}
