package query

import (
	"cmp"
	"time"

	"ctx/engine/excerpt"
	"ctx/engine/internal/archive"
	"ctx/engine/internal/archive/schema"
	"ctx/engine/internal/project"
	"ctx/engine/internal/tool"
	"ctx/engine/record"
)

// Session is one conversation with an agent, or one note.
type Session struct {
	ID                record.ID       `json:"ctx_session_id"`
	Provider          string          `json:"provider"`
	ProviderSessionID string          `json:"provider_session_id"`
	Parent            *record.ID      `json:"parent_session_id"`
	Relation          record.Relation `json:"relation,omitzero"`
	Title             string          `json:"title"`
	Project           string          `json:"project"`
	Person            string          `json:"person,omitempty"` // who shared it with the team
	Machine           string          `json:"machine,omitempty"`
	Elsewhere         bool            `json:"other_machine,omitzero"` // Machine is not this one
	Cwd               string          `json:"cwd"`
	Branch            string          `json:"branch,omitempty"`
	Model             string          `json:"model,omitempty"`
	StartedAt         time.Time       `json:"started_at"`
	UpdatedAt         time.Time       `json:"updated_at"`
	EventCount        uint64          `json:"event_count"`
	// Tokens is what its own replies used: not its sub-agents', nor those that it inherited.
	Tokens record.Tokens `json:"tokens"`
}

// Event is one thing that was said or done.
type Event struct {
	ID        record.ID   `json:"ctx_event_id"`
	SessionID record.ID   `json:"ctx_session_id"`
	Sequence  uint64      `json:"sequence"`
	Role      record.Role `json:"role"`
	Type      record.Type `json:"event_type"`
	Timestamp time.Time   `json:"timestamp"`
	Text      string      `json:"text"`
	Person    string      `json:"person,omitempty"` // who shared it with the team

	// A tool call and its result each describe the pair.
	Tool     string        `json:"tool,omitempty"`
	Call     string        `json:"call,omitempty"` // the call in one line
	Status   record.Status `json:"status,omitzero"`
	ExitCode int64         `json:"exit_code,omitzero"`
	IsDiff   bool          `json:"is_diff,omitzero"` // Text is an edit: a path, and lines after "-", "+" or a space

	// The first event of a model's reply has these for the whole reply.
	Model  string        `json:"model,omitempty"`
	Tokens record.Tokens `json:"tokens,omitzero"`

	Abandoned  bool       `json:"abandoned,omitzero"` // a rewind took it back
	Injected   bool       `json:"injected,omitzero"`  // the agent's program put it there
	Copied     bool       `json:"copied,omitzero"`    // inherited from another session
	Omitted    []Omission `json:"omitted,omitempty"`  // what was never stored
	Revision   uint32     `json:"revision"`
	Superseded bool       `json:"superseded,omitzero"` // its source has since changed it

	// The fields below say what a view has left out.
	CutChars    int `json:"cut_chars,omitzero"`    // of Text
	NextOffset  int `json:"next_offset,omitzero"`  // where the rest of Text starts
	FoldedCalls int `json:"folded_calls,omitzero"` // tool calls just before this event
}

// Omission is content that ctx does not store, such as an image.
type Omission struct {
	What  string `json:"what"`
	Bytes uint64 `json:"bytes"`
}

// callLength is the most characters in a tool call's one line.
const callLength = 160

// SessionSummary describes a session, less a parent that it does not name.
func (rd *Reader) SessionSummary(g *archive.Generation, key uint64) (Session, *record.Session) {
	s := g.Session(key)
	if s == nil {
		s = new(record.Session)
	}
	view := rd.SessionOf(s, g.Places.Atlas())
	if s.Cut {
		view.EventCount = g.EventsOf(key).GetCardinality()
	}
	view.Title = rd.titleOf(g, key, s)
	return view, s
}

// SessionOf describes a session from its record alone.
func (rd *Reader) SessionOf(s *record.Session, atlas *project.Atlas) Session {
	return Session{
		ID: s.ID(), Provider: s.Provider, ProviderSessionID: s.Native, Relation: s.Relation,
		Title:   rd.storedTitle(s),
		Project: atlas.NameAt(s, ""), Machine: machineOf(s, atlas.Machines), Elsewhere: !atlas.Machines.IsHere(s.Machine),
		Cwd: s.Cwd, Branch: s.Branch, Model: s.Model,
		StartedAt: record.TimeOf(s.Started), UpdatedAt: record.TimeOf(max(s.Started, s.Updated)), EventCount: s.Events,
	}
}

func (rd *Reader) sessionView(g *archive.Generation, key uint64) Session {
	view, s := rd.SessionSummary(g, key)
	view.Tokens = g.SessionTokens(key)
	if parent, relation := g.Parent(s); !parent.IsZero() {
		view.Parent, view.Relation = &parent, relation
	}
	return view
}

// PlainText is an event's text, ready to be cut.
func (rd *Reader) PlainText(event *record.Event) string {
	return rd.Mask(excerpt.Plain(schema.Text(event)))
}

// diffOf returns an editing call as a diff, and "" for any other event.
func (rd *Reader) diffOf(event *record.Event) string {
	if event.Type != record.ToolCall {
		return ""
	}
	return tool.Diff(event.Tool, event.Arguments, rd.Mask)
}

// shownEvent is eventView with an edit as a diff, if the request asks for that.
func (rd *Reader) shownEvent(g *archive.Generation, doc uint32, req ShowRequest) Event {
	view := rd.eventView(g, doc)
	if req.Diffs && view.Type == record.ToolCall {
		_, call := g.Event(doc)
		if diff := rd.diffOf(call); diff != "" {
			view.Text, view.IsDiff = diff, true
		}
	}
	return view
}

func (rd *Reader) eventView(g *archive.Generation, doc uint32) Event {
	id, stored := g.Event(doc)
	view := Event{
		ID: id, SessionID: stored.Session, Sequence: stored.Sequence, Role: stored.Role, Type: stored.Type,
		Timestamp: record.TimeOf(stored.Time), Text: rd.Mask(schema.Text(stored)),
		Injected: stored.Flags.Has(record.Injected), Copied: stored.Flags.Has(record.Copied) || !stored.IsChunk() && g.Original(doc) != doc,
		Model: stored.Model, Tokens: stored.Tokens, Abandoned: g.IsAbandoned(doc),
		Revision: g.Record(doc).Revision, Superseded: g.Dead.Contains(doc) || stored.Flags.Has(record.Retired),
	}
	for _, o := range stored.Omitted {
		view.Omitted = append(view.Omitted, Omission(o))
	}
	if call, result := pairOf(g, doc, stored); call != nil {
		view.Tool, view.Call, view.Status, view.ExitCode = cmp.Or(call.Tool, result.Tool), rd.callLine(call), result.Status, result.ExitCode
	}
	return view
}

// pairOf returns the call and the result that an event is one of; the missing
// one is empty. Both are nil for an event that is no tool traffic.
func pairOf(g *archive.Generation, doc uint32, event *record.Event) (call, result *record.Event) {
	if event.Type != record.ToolCall && event.Type != record.ToolOutput {
		return nil, nil
	}
	other := &record.Event{Status: event.Status, ExitCode: event.ExitCode} // a call that was shared without its result has these
	if partner, ok := g.Partner(doc); ok {
		_, other = g.Event(partner)
	}
	if event.Type == record.ToolCall {
		return event, other
	}
	return other, event
}

func (rd *Reader) callLine(call *record.Event) string {
	if call.Arguments == "" {
		return excerpt.Head(rd.Mask(call.Tool)+" "+rd.PlainText(call), callLength)
	}
	return excerpt.Head(rd.Mask(tool.Summary(call.Tool, rd.Mask(call.Arguments))), callLength)
}
