package render

import "ctx/engine"

// Exported says what an export holds, and which file it went to, if any.
func (p *Printer) Exported(report engine.ExportReport, file string) {
	for _, c := range report.Corrections {
		p.Linef("%q occurs nowhere, so %q was searched for.", c.From, c.To)
	}
	where := ""
	if file != "" && file != "-" {
		where = " to " + file
	}
	p.Linef("Exported %s with %s%s.", Count(report.Sessions, "session"), Count(report.Events, "event"), where)
	if report.Masked {
		p.Linef("Credentials are masked; --reveal gives an exact copy.")
	}
}

// MarkdownMasked tells whoever reads a page that it is not an exact copy.
func (p *Printer) MarkdownMasked() { p.Linef("*Recognised credentials are masked in this export.*\n") }
