package render

import (
	"ctx/engine"
)

// ForgetPlan prints what will go.
func (p *Printer) ForgetPlan(plan engine.ForgetPlan, text bool) {
	switch {
	case !text:
		p.Linef("This will erase %s with %s:", Count(len(plan.Sessions), "session"), Count(plan.Events, "event"))
	case plan.Events+plan.Others == 0:
		p.Linef("The store does not hold that exact text. It will still be kept out of later imports.")
	default:
		p.Linef("This will erase the text from %s, in %s:", Count(plan.Events+plan.Others, "record"), Count(len(plan.Sessions), "session"))
	}
	p.sessionLines(plan.Sessions)
	if len(plan.Forks) > 0 {
		p.Printf(Alert, "Forks keep their own copies of those turns. To erase one too, add it with --session:\n")
		p.sessionLines(plan.Forks)
	}
	if plan.Copies > 0 {
		p.Linef("It is also erased from %s in the data root.", Count(plan.Copies, "snapshot"))
	}
	p.Linef("This cannot be undone.")
}

func (p *Printer) sessionLines(sessions []engine.Session) {
	const shown = 20
	for _, s := range sessions[:min(len(sessions), shown)] {
		p.Linef("  %s", dotted(s.ID.Short(), s.Provider, s.Cwd, date(s.UpdatedAt), s.Relation.String(), s.Title))
	}
	if more := len(sessions) - shown; more > 0 {
		p.Linef("  and %d more", more)
	}
}

// Forgot prints the end of a forget, and what it could not reach.
func (p *Printer) Forgot(plan engine.ForgetPlan, text, workspace bool) {
	if text {
		p.Linef("Erased the text from %s.", Count(plan.Events+plan.Others, "record"))
	} else {
		p.Linef("Erased %s with %s.", Count(len(plan.Sessions), "session"), Count(plan.Events, "event"))
	}
	if workspace {
		p.Linef("New sessions there will be imported, unless config.toml lists it under `[import] exclude`.")
	}
	p.Printf(Alert, "The agents' own files, exports, and backups outside the data root may still hold it.\n")
	for _, path := range plan.Backups {
		p.Linef("  %s", OneLine(path))
	}
}
