package render

import (
	"cmp"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"

	"ctx/engine"
	"ctx/engine/excerpt"
)

// sessionsShown is how many sessions of a plan to share are printed. JSON has them all.
const sessionsShown = 10

// FromTeam opens an answer, if it is the team's. The follow-ups after it are to the team too.
func (p *Printer) FromTeam(from *engine.FromTeam) {
	if from == nil {
		return
	}
	p.Team = true
	if p.out.Len() == 0 { // a reply of the MCP server has it already
		p.Printf(Dim, Quoted)
	}
	if from.Incomplete != "" {
		p.Printf(Alert, "This answer is incomplete: %s.\n", from.Incomplete)
	}
}

// SharePlan prints what sharing a project would send.
func (p *Printer) SharePlan(plan engine.SharePlan) {
	p.Printf(Bold, "This shares %s with all who can read %s, as %s:\n", OneLine(plan.Project), plan.Address, plan.Person)
	for _, name := range slices.Concat(plan.Remotes, plan.Folders) {
		p.Linef("  %s", OneLine(name))
	}
	events := []string{Count(plan.Messages, "message"), Count(plan.ToolCalls, "tool call")}
	if plan.Outputs {
		events = append(events, Count(plan.Results, "tool output"))
	}
	p.Linef("%s, with %s (%s), and all later sessions there:", Count(len(plan.Sessions), "session"), strings.Join(events, ", "), Bytes(int64(plan.Bytes)))
	for _, s := range plan.Sessions[:min(len(plan.Sessions), sessionsShown)] {
		p.Linef("  %s %s", s.ID.Short(), excerpt.Head(cmp.Or(s.Title, "Untitled"), titleChars))
	}
	if more := len(plan.Sessions) - sessionsShown; more > 0 {
		p.Printf(Dim, "  and %s\n", Count(more, "more session"))
	}
	p.Linef("Recognised credentials are masked, and your home folder's name is left out. Tool calls hold the code that agents wrote.")
	if !plan.Outputs {
		p.Linef("What tools printed stays here, unless you pass --outputs.")
	}
}

// Shared prints that a project has been shared.
func (p *Printer) Shared(plan engine.SharePlan) {
	p.Linef("Shared %s of %s. `%s` takes it back.", Count(len(plan.Sessions), "session"), OneLine(plan.Project), p.spell("team unshare", plan.Project))
}

// UnsharePlan prints what would be taken back.
func (p *Printer) UnsharePlan(plan engine.UnsharePlan) {
	p.Printf(Bold, "This stops sharing %s, and deletes from %s all that %s has shared of it, from any machine.\n", OneLine(plan.Project), plan.Address, plan.Person)
	p.Linef("Your own history keeps it.")
}

// TeamStatus prints what is shared, and what is pending.
func (p *Printer) TeamStatus(s engine.TeamStatus) {
	p.Printf(Bold, "%s, as %s\n", s.Address, s.Person)
	if s.Unreachable != "" {
		p.Printf(Alert, "Just now %s\n", s.Unreachable)
	}
	if len(s.Projects) == 0 {
		p.Linef("Nothing is shared; `ctx team share WORKSPACE` shares a project.")
	}
	for _, project := range s.Projects {
		sent := Count(project.Sessions, "session") + ", " + Count(project.Events, "event")
		if project.Elsewhere {
			sent = "from another machine"
		} else if project.Outputs {
			sent += ", with tool output"
		}
		p.Linef("  %s", OneLine(dotted(project.Name, cmp.Or(project.Remote, project.Folder), sent)))
	}
	p.pending(s)
}

func (p *Printer) pending(s engine.TeamStatus) {
	if s.Pending.IsEmpty() {
		p.Linef("Nothing is pending.")
		return
	}
	var work []string
	if s.Pending.Send > 0 {
		work = append(work, Count(s.Pending.Send, "session")+" to send")
	}
	if s.Pending.TakeBack > 0 {
		work = append(work, Count(s.Pending.TakeBack, "session")+" to take back")
	}
	for _, project := range s.Pending.Unshare {
		work = append(work, "the project "+OneLine(project)+" to take back")
	}
	if s.Pending.Erase {
		work = append(work, "a forget or an exclusion to apply")
	}
	p.Printf(Alert, "Pending: %s. The daemon does that, or else `ctx import`.\n", strings.Join(work, ", "))
	if !s.SentAt.IsZero() {
		p.Linef("The cluster was last updated %s.", humanize.Time(s.SentAt))
	}
	if s.Problem != "" {
		p.Printf(Alert, "At the last try %s\n", s.Problem)
	}
}
