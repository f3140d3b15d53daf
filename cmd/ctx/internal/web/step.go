package web

import (
	"cmp"
	"fmt"
	"html/template"
	"strings"

	"ctx/cmd/ctx/internal/web/markup"
	"ctx/engine"
	"ctx/engine/excerpt"
	"ctx/engine/provider"
	"ctx/engine/record"
)

// The kinds of step, which are also their classes in the style sheet.
const (
	requestStep = "request"
	answerStep  = "answer"
	chunkStep   = "chunk" // of a note
	toolStep    = "tool"
	asideStep   = "aside" // reasoning, summaries, notices and what the agent's program injected
)

// gistChars is the length of the line that a folded aside shows.
const gistChars = 160

// step is an engine.Step ready for its template.
type step struct {
	engine.Step
	Kind           string
	Label, Subject string // the line that it folds to; a message has only a Label
	Body, Printed  template.HTML
	Added, Removed int      // lines, if it is an edit
	Images         []string // addresses
	LeftOut        []string // what was never stored
	HiddenChars    int
	IsWhole        bool // as much was asked for as a page can take
}

// IsFolded reports a step that shows one line until it is opened.
func (s step) IsFolded() bool { return s.Kind == toolStep || s.Kind == asideStep }

// Failed reports a tool call that did.
func (s step) Failed() bool { return s.Status == record.Failed }

// stepOf prepares a step. One that holds nothing to read, such as a count of tokens, is not shown.
func stepOf(source engine.Step, session engine.Session) (s step, shown bool) {
	s = step{Step: source, Label: speaker(source.Role, source.Type, session.Provider)}
	s.addExtras(source.Event)
	switch {
	case s.Type == record.ToolCall || s.Type == record.ToolOutput:
		s.describeTool(session.Cwd)
	case s.Type.IsChunk():
		s.Kind, s.Body = chunkStep, markup.Note(s.Text, session.Title)
	case s.Type == record.Message && !s.Injected && s.Role == record.User:
		s.Kind, s.Body = requestStep, markup.Markdown(s.Text)
		if session.Relation == record.Subagent {
			s.Label = "Brief" // from the parent agent, not from the person
		}
	case s.Type == record.Message && !s.Injected && s.Role == record.Assistant:
		s.Kind, s.Body = answerStep, markup.Markdown(s.Text)
	case s.Type == record.Reasoning || s.Type == record.Summary:
		s.Kind, s.Body = asideStep, markup.Markdown(s.Text)
		s.Subject = excerpt.Head(excerpt.Prose(excerpt.Prefix(s.Text, 4*gistChars)), gistChars)
	default:
		s.Kind, s.Body, s.Subject = asideStep, markup.Code(s.Text, ""), excerpt.Head(s.Text, gistChars)
		if s.Injected {
			s.Label = "Context"
		}
	}
	isEmpty := strings.TrimSpace(s.Text) == "" && len(s.Images)+len(s.Branches) == 0
	return s, !isEmpty || s.Kind == toolStep || s.Kind == requestStep
}

// addExtras notes what an event has besides the text that is shown.
func (s *step) addExtras(event engine.Event) {
	s.HiddenChars += event.CutChars
	images := 0
	for _, omitted := range event.Omitted {
		if omitted.What == provider.Image {
			s.Images = append(s.Images, fmt.Sprintf("event/%s/image/%d", event.ID, images))
			images++
		} else if event.Type != record.Reasoning { // whose signature nobody misses
			s.LeftOut = append(s.LeftOut, omitted.What)
		}
	}
}

func (s *step) describeTool(cwd string) {
	s.Kind = toolStep
	s.Label, s.Subject, _ = strings.Cut(cmp.Or(s.Call, "Output"), " ")
	if cwd != "" {
		s.Subject = strings.NewReplacer(cwd+"/", "", cwd+`\`, "").Replace(s.Subject)
	}
	switch {
	case s.Type == record.ToolOutput:
		s.Printed = markup.Output(s.Text, "")
	case s.IsDiff || markup.IsPatch(s.Text):
		s.Body, s.Added, s.Removed = markup.Diff(s.Text)
	case strings.Contains(s.Call, strings.TrimSpace(s.Text)): // its line says it all
	case s.Label == "$":
		s.Body = markup.Code(s.Text, "sh")
	default:
		s.Body = markup.Code(s.Text, "")
	}
	if s.Output != nil {
		file := ""
		if s.Label != "$" && s.Body == "" { // as a call that only reads one does
			file = s.Subject
		}
		s.Printed = markup.Output(s.Output.Text, file)
		s.addExtras(*s.Output)
	}
}

// speaker says who or what an event is from.
func speaker(role record.Role, kind record.Type, agent string) string {
	switch {
	case kind == record.Message && role == record.User:
		return "You"
	case kind == record.Message && role == record.Assistant:
		return agentTitle(agent)
	case kind == record.Reasoning:
		return "Thinking"
	case kind == record.Summary:
		return "Summary"
	case kind.IsChunk():
		return "Note"
	default:
		return "Notice"
	}
}
