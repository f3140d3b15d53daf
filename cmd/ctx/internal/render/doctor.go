package render

import "ctx/engine"

// Diagnosis prints doctor's checks, then the fixes.
func (p *Printer) Diagnosis(d engine.Diagnosis) {
	var fixes []string
	for _, c := range d.Checks {
		style := Alert
		if c.Status == engine.CheckOK {
			style = Dim
		}
		p.Printf(style, "%-6s", c.Status)
		p.Linef("  %s: %s", c.Name, OneLine(c.Detail))
		if c.Fix != "" {
			fixes = append(fixes, c.Name+": "+OneLine(c.Fix))
		}
	}
	if len(fixes) > 0 {
		p.Printf(Bold, "\nSuggestions:\n")
	}
	for _, fix := range fixes {
		p.Linef("  %s", fix)
	}
}
