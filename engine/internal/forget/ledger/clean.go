package ledger

import (
	"slices"
	"strings"

	"ctx/engine/internal/tool"
	"ctx/engine/record"
)

// Clean takes forgotten text out of a record, in place, and reports whether there was any. It leaves
// the fields that ids are made from: an agent's own name for a session, and a source's path.
func (l *Ledger) Clean(body record.Body) (changed bool) {
	if l.Len() == 0 {
		return false
	}
	set := func(field *string, value string) {
		changed = changed || *field != value
		*field = value
	}
	redact := func(fields ...*string) {
		for _, field := range fields {
			set(field, l.Redact(*field))
		}
	}
	switch b := body.(type) {
	case *record.Event:
		if b.Flags.Has(record.Recalled) && b.Type == record.ToolOutput && (l.cited(b.Text) || l.cited(b.Result)) {
			set(&b.Text, l.withoutQuotes(b))
			set(&b.Result, "")
		}
		redact(&b.Text, &b.Arguments, &b.Result, &b.Heading, &b.Defines, &b.Cwd, &b.WorkedIn, &b.Branch, &b.Tool, &b.CallID)
		heading, text := l.redactHeaded(b)
		set(&b.Heading, heading)
		set(&b.Text, text)
		set(&b.Arguments, l.redactCall(b))
		changed = l.redactAsShown(b) || changed
	case *record.Session:
		redact(&b.Title, &b.Request, &b.Cwd, &b.Branch, &b.Remote, &b.Commit, &b.Model, &b.Path, (*string)(&b.Labels))
		places := b.Places.All()
		for i := range places {
			p := &places[i]
			redact(&p.Folder, &p.Checkout, &p.Main, &p.Remote, &p.Also, &p.Upstream, &p.Commits)
		}
		b.Places = record.JoinPlaces(places)
		// An agent may cut its title from the first request, in the middle of the text.
		if lead, _, marked := strings.Cut(b.Request, Mark); marked && !b.IsNote() {
			if rest, ok := strings.CutPrefix(b.Title, lead); ok && rest != "" && !strings.HasPrefix(rest, Mark) {
				set(&b.Title, "")
			}
		}
	case *record.Link:
		redact(&b.Folder, &b.Remote, &b.ToFolder, &b.ToRemote)
	case *record.Raw:
		redact(&b.Data, &b.Cause)
	case *record.Cursor:
		if l.Redact(b.State) != b.State { // without it, a source that changes is read from its start
			set(&b.State, "")
		}
		b.Problems = slices.Clone(b.Problems)
		for i := range b.Problems {
			redact(&b.Problems[i].Cause)
		}
	}
	return changed
}

// withoutQuotes is for a tool output in which ctx itself may have quoted a forgotten session. It returns the output
// without what ctx printed. What other programs printed stays, except for lines that have the session's id.
func (l *Ledger) withoutQuotes(output *record.Event) string {
	if output.Flags.Has(record.OnlyRecalled) || tool.IsOwn(output.Tool) {
		return Mark
	}
	var kept strings.Builder
	for line := range strings.Lines(tool.ReplaceSpans(output.Text, tool.OwnOutput(output.Text), Mark+"\n")) {
		if l.cited(line) {
			line = Mark + "\n"
		}
		kept.WriteString(line)
	}
	if text := kept.String(); text != Mark+"\n" {
		return text
	}
	return Mark
}

// cited reports whether something that ctx printed names a forgotten session, and so may quote it.
func (l *Ledger) cited(output string) bool {
	const short, whole = 12, 32
	if len(l.shortIDs) == 0 {
		return false
	}
	for word := range strings.FieldsFuncSeq(output, func(r rune) bool { return (r < '0' || r > '9') && (r < 'a' || r > 'f') }) {
		if (len(word) == short || len(word) == whole) && l.shortIDs[word[:short]] {
			return true
		}
	}
	return false
}
