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
		if len(c.Steps) > 0 {
			fixes = append(fixes, c.Name+": "+OneLine(p.advice(c.Steps...)))
		}
	}
	if len(fixes) > 0 {
		p.Printf(Bold, "\nSuggestions:\n")
	}
	for _, fix := range fixes {
		p.Linef("  %s", fix)
	}
}

// AdvisedDiagnosis is a diagnosis for JSON, where each check has its remedy in words.
type AdvisedDiagnosis struct {
	engine.Diagnosis
	Checks []advisedCheck `json:"checks"`
}

type advisedCheck struct {
	engine.Check
	Suggestion string `json:"suggestion,omitempty"`
}

// Advised puts a diagnosis's remedies in words. They name the data root, unless that is empty.
func Advised(d engine.Diagnosis, dataRoot string) AdvisedDiagnosis {
	advised := AdvisedDiagnosis{Diagnosis: d}
	for _, c := range d.Checks {
		advised.Checks = append(advised.Checks, advisedCheck{c, namingRoot(advice(c.Steps...), dataRoot)})
	}
	return advised
}
