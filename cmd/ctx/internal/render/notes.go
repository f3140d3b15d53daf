package render

import (
	"fmt"
	"strings"

	"ctx/engine"
	"ctx/engine/excerpt"
)

const labelsShown = 30

// Indexed prints what was kept, then what was left out and why. flag spells the name of a control.
func (p *Printer) Indexed(req engine.NoteRequest, r engine.NoteReport, flag func(name string) string) {
	var from string
	if req.Path != "" {
		from = " from " + Count(r.Files, "file")
	}
	if r.Unchanged > 0 {
		from += fmt.Sprintf(" (%d unchanged)", r.Unchanged)
	}
	p.Linef("Indexed %s%s as: %s", Count(r.Sections, "section"), from, OneLine(r.Label))
	if r.Gone > 0 {
		p.Linef("No longer current: %s, deleted or changed since.", Count(r.Gone, "file"))
	}
	for _, l := range r.LeftOut {
		examples := OneLine(strings.Join(l.Examples, ", "))
		if l.Count > len(l.Examples) {
			examples += ", …"
		}
		p.Printf(Dim, "Left out %d, %s: %s\n", l.Count, whyLeftOut(l.Reason, flag), examples)
	}
}

func whyLeftOut(reason engine.LeftOutReason, flag func(string) string) string {
	switch reason {
	case engine.LeftOutOverCap:
		return "file cap reached (raise " + flag("maxFiles") + ")"
	case engine.LeftOutTooDeep:
		return "too deep (raise " + flag("maxDepth") + ")"
	case engine.LeftOutTooVast:
		return "too many entries to walk (name a smaller folder)"
	case engine.LeftOutSkipped:
		return "on the skip list (index one by its own path)"
	case engine.LeftOutIgnored:
		return "in .gitignore"
	case engine.LeftOutExcluded:
		return "by " + flag("exclude")
	case engine.LeftOutNotIncluded:
		return "not matching " + flag("include")
	case engine.LeftOutOtherKind:
		return "not in " + flag("extensions")
	case engine.LeftOutSecret:
		return "may hold credentials"
	case engine.LeftOutOutside:
		return "linked to outside the folder"
	case engine.LeftOutLinked:
		return "linked folders (see " + flag("followSymlinks") + ")"
	case engine.LeftOutSpecial:
		return "not regular files"
	case engine.LeftOutForgotten:
		return "erased by `ctx forget` (add one by its own path to take it again)"
	case engine.LeftOutTooLarge:
		return fmt.Sprintf("over the limit of %d MiB", engine.MaxNoteBytes>>20)
	default:
		return string(reason)
	}
}

// NoteLabels prints a line for each label.
func (p *Printer) NoteLabels(labels []engine.NoteLabel) {
	if len(labels) == 0 {
		p.Linef("No notes. `ctx notes add PATH` keeps a file or a folder.")
	}
	for _, l := range labels {
		p.Printf(Bold, "%s", OneLine(l.Label))
		p.Printf(Dim, " · %s\n", dotted(Count(l.Notes, "note"), Count(l.Sections, "section"), date(l.UpdatedAt), l.Project))
	}
}

// NoteAnswers prints a block for each query.
func (p *Printer) NoteAnswers(req engine.NoteSearchRequest, all engine.NoteAnswers) {
	hits := 0
	for _, a := range all.Answers {
		p.Printf(Bold, "## %s\n", excerpt.Head(a.Query, 200))
		if a.Unsearched != "" {
			p.Printf(Alert, "%s\n", a.Unsearched)
		}
		for _, c := range a.Corrections {
			p.Printf(Alert, "Corrected %q to %q.\n", c.From, c.To)
		}
		hits += len(a.Hits)
		if len(a.Hits) == 0 && !a.More {
			p.Linef("No results.")
		} else if len(a.Missing) > 0 {
			p.Printf(Alert, "Partial matches: nothing has %s.\n", quoted(a.Missing))
		}
		for i, hit := range a.Hits {
			p.noteHit(i+1, hit, req.Sort == "timeline")
		}
		if a.More {
			p.Printf(Dim, "More: raise limit, or ask this alone with a source.\n")
		}
	}
	if hits == 0 {
		p.noteScope(req, all)
		p.Linef("This covers notes only; for past sessions, use search.")
	}
}

func (p *Printer) noteHit(place int, hit engine.NoteHit, timed bool) {
	where := placeOf(hit.Source, hit.Line)
	if hit.Path != "" {
		where = dotted(hit.Source, placeOf(hit.Path, hit.Line))
	}
	var when string
	if timed {
		when = minute(hit.Time)
	}
	p.Printf(Bold, "%d. %s\n", place, dotted(where, excerpt.Head(hit.Heading, 300), when, fileState(hit.File)))
	p.indented(hit.Excerpt)
	if hit.Cut {
		p.Printf(Dim, "All of it: %s\n", p.spell("show event", hit.ID.Short()))
	}
}

// fileState warns that a note's text may be out of date.
func fileState(state engine.FileState) string {
	switch state {
	case engine.FileChanged:
		return "the file has changed since"
	case engine.FileGone:
		return "the file is gone"
	default:
		return ""
	}
}

// noteScope says what an empty answer covered, since that is its usual cause.
func (p *Printer) noteScope(req engine.NoteSearchRequest, all engine.NoteAnswers) {
	scope := "every project"
	if all.Project != "" {
		scope = "project " + OneLine(all.Project)
	}
	var labels []string
	for _, l := range all.Labels[:min(len(all.Labels), labelsShown)] {
		labels = append(labels, excerpt.Head(l.Label, 200))
	}
	if more := len(all.Labels) - len(labels); more > 0 {
		labels = append(labels, fmt.Sprintf("and %d more", more))
	}
	switch list := strings.Join(labels, ", "); {
	case list == "":
		p.Linef("Nothing is indexed in %s; ctx_index adds to it.", scope)
	case all.NoSuchLabel:
		p.Linef("No label in %s contains %q. Labels: %s", scope, excerpt.Head(p.typed(req.Source), 200), list)
	case req.Source != "" || req.ContentType != "":
		p.Linef("Searched the notes of %s, only: %s. Labels: %s", scope, dotted(excerpt.Head(p.typed(req.Source), 200), req.ContentType), list)
	default:
		p.Linef("Searched the notes of %s. Labels: %s", scope, list)
	}
	if all.Elsewhere > 0 {
		p.Linef(`Other projects have %s; project "global" covers them.`, Count(all.Elsewhere, "label"))
	}
}
