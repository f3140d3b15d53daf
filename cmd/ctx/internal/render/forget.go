package render

import (
	"fmt"
	"slices"
	"strings"

	"ctx/engine"
)

// ForgetPlan prints what will go, and what will stay that the user might not expect to.
func (p *Printer) ForgetPlan(plan engine.ForgetPlan, text bool) {
	if plan.Secret != nil {
		p.secretToErase(*plan.Secret)
	}
	switch {
	case !text:
		p.erasure("This will erase", plan.Erasure)
	case plan.IsEmpty():
		p.Linef("The store does not hold that text. It will still be kept out of later imports. Images are not searched.")
	default:
		p.Linef("This will erase the text from %s, in %s:", Count(plan.Events+plan.Others, "record"), Count(len(plan.Sessions), "session"))
		for _, s := range plan.Sessions {
			p.erasedSession(plan.Erasure, s, "")
		}
		p.erasedOriginals(plan.Originals)
	}
	if len(plan.Forks) > 0 {
		p.Printf(Alert, "Forks keep their own copies of those turns. To erase one too, add it with --session:\n")
	}
	for _, s := range plan.Forks {
		p.erasedSession(engine.Erasure{}, s, "")
	}
	p.resumedCopies(plan.Resumed)
	if len(plan.NearMisses) > 0 {
		p.Printf(Alert, "These are other projects, and stay. To erase one too, forget it by its remote or folder:\n")
	}
	for _, miss := range plan.NearMisses {
		p.Linef("  %s", OneLine(dotted(miss.Project, miss.Remote, strings.Join(miss.Folders, ", "), miss.Machine, Count(miss.Sessions, "session"))))
	}
	p.similar(plan.Similar)
	if len(plan.Unread) > 0 {
		p.Printf(Alert, "These could not be read, so what they hold is not listed:\n")
	}
	for _, source := range plan.Unread {
		p.Linef("  %s: %s", OneLine(source.Path), OneLine(source.Problems[0].Cause))
	}
	if plan.Copies > 0 {
		p.Linef("It is also erased from %s in the data root.", Count(plan.Copies, "snapshot"))
	}
	p.forgetElsewhere(plan)
	p.Linef("This cannot be undone.")
}

// similar names the events that a search for a forgotten text will still find.
func (p *Printer) similar(events []engine.SimilarText) {
	const shown = 20
	if len(events) > 0 {
		p.Printf(Alert, "These have the same words in another form, and stay. To erase one too, forget it as `ctx show event` prints it:\n")
	}
	for _, e := range events[:min(len(events), shown)] {
		p.Linef("  event %s, of session %s", e.EventID.Short(), e.SessionID.Short())
	}
	if more := len(events) - shown; more > 0 {
		p.Linef("  and %d more, which --json lists", more)
	}
}

// erasure lists every session that loses anything, however many there are.
func (p *Printer) erasure(lead string, x engine.Erasure) {
	p.Linef("%s %s:", lead, erased(x))
	for _, s := range x.Sessions {
		p.erasedSession(x, s, "")
	}
	for _, part := range x.Parts {
		var losses []string
		if part.Erased > 0 {
			losses = append(losses, fmt.Sprintf("%d of %s", part.Erased, Count(part.Of, "event")))
		}
		if part.Changed > 0 {
			losses = append(losses, "quoted text in "+Count(part.Changed, "event"))
		}
		p.erasedSession(x, part.Session, strings.Join(losses, ", and "))
	}
	if x.Others > 0 {
		p.Linef("  %s, such as titles and lines that ctx could not read", Count(x.Others, "other record"))
	}
	p.erasedOriginals(x.Originals)
}

// erased sums up an erasure.
func erased(x engine.Erasure) string {
	inParts := 0
	for _, part := range x.Parts {
		inParts += part.Erased + part.Changed
	}
	whole := Count(len(x.Sessions), "session") + " with " + Count(x.Events-inParts, "event")
	switch {
	case len(x.Parts) == 0:
		return whole
	case len(x.Sessions) == 0:
		return "part of " + Count(len(x.Parts), "session")
	default:
		return whole + ", and part of " + Count(len(x.Parts), "other")
	}
}

func (p *Printer) erasedSession(x engine.Erasure, s engine.Session, loss string) {
	var where string
	if slices.Contains(x.OnlyInCopies, s.ID) {
		where = "only in a snapshot"
	}
	p.Linef("  %s", OneLine(dotted(s.ID.Short(), loss, s.Provider, s.Cwd, date(s.UpdatedAt), s.Relation.String(), where, s.Title)))
}

// Forgot prints the end of a forget, and what it could not reach.
func (p *Printer) Forgot(plan engine.ForgetPlan, text, workspace bool) {
	if text {
		p.Linef("Erased the text from %s.", Count(plan.Events+plan.Others, "record"))
	} else {
		p.Linef("Erased %s.", erased(plan.Erasure))
	}
	if workspace {
		p.Linef("Other sessions there will be imported, unless config.toml lists it under `[import] exclude`.")
	}
	p.Printf(Alert, "The agents' own files, exports, and backups outside the data root may still hold it.\n")
	for _, c := range plan.Resumed {
		if c.Path != "" {
			p.Linef("  %s", OneLine(c.Path))
		}
	}
	for _, path := range plan.Backups {
		p.Linef("  %s", OneLine(path))
	}
}

// Adopted prints what a merge or a restore will erase here, because it was forgotten where the backup was made.
func (p *Printer) Adopted(x engine.Erasure) {
	p.Printf(Alert, "The backup carries a list of what was forgotten there, and that applies here too.\n")
	p.erasure("From this data root and its snapshots it will erase", x)
	p.Linef("This cannot be undone.")
}
