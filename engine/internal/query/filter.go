package query

import (
	"cmp"
	"encoding"
	"time"

	"ctx/engine/internal/archive/history"
	"ctx/engine/internal/archive/schema"
	"ctx/engine/internal/fault"
	"ctx/engine/internal/ingest"
	"ctx/engine/internal/query/phrase"
	"ctx/engine/record"
)

// Filter narrows a search or a listing. Empty fields do not narrow it.
type Filter struct {
	Provider string `json:"provider,omitempty" jsonschema:"only this agent, such as claude or codex"`
	// Workspace is a path, "." or a project's name. It covers the project's worktrees and clones.
	Workspace string `json:"workspace,omitempty" jsonschema:"only this project: a path, . or its name"`
	// Since and Until are an age such as 30d, a local date, words such as "last week", or RFC 3339. A day, week or month is included whole.
	Since string `json:"since,omitempty" jsonschema:"such as 30d, 12h, yesterday, march or a date"`
	Until string `json:"until,omitempty" jsonschema:"like since"`
	// File keeps the sessions whose tools named that file: its path, or the end of it.
	File      string `json:"file,omitempty" jsonschema:"only sessions that read or changed this file"`
	Role      string `json:"role,omitempty" jsonschema:"user, assistant, system or tool"`
	EventType string `json:"event_type,omitempty" jsonschema:"message, reasoning, summary, tool_call, tool_output, notice or note"`
	// Status keeps the tool calls, and their results, that ended so.
	Status       string `json:"status,omitempty" jsonschema:"only tool calls that ended ok or failed"`
	ContentScope string `json:"content_scope,omitempty" jsonschema:"all, transcript, calls, outputs or notes"`
	// Source keeps the notes whose label contains it.
	Source          string   `json:"source,omitempty" jsonschema:"only notes whose label contains this"`
	Session         string   `json:"session,omitempty" jsonschema:"only this session"`
	ExcludeSessions []string `json:"exclude_session,omitempty" jsonschema:"sessions to leave out"`
	Machine         string   `json:"machine,omitempty" jsonschema:"only sessions of this machine"`
	// Model keeps the sessions in which a model of exactly that name replied.
	Model string `json:"-"`
	// PrimaryOnly leaves out sub-agents.
	PrimaryOnly bool `json:"primary_only,omitempty" jsonschema:"leave out sub-agents"`
}

// criteria is a Filter with its values parsed.
type criteria struct {
	Filter
	provider  string
	period    history.Period
	role      record.Role
	eventType record.Type
	status    record.Status
}

// Validate checks the filter without touching storage.
func (f Filter) Validate() error {
	_, err := f.parse(time.Now())
	return err
}

func (f Filter) parse(now time.Time) (criteria, error) {
	c := criteria{Filter: f, period: history.Always()}
	named := func(name, value string, into encoding.TextUnmarshaler) error {
		if err := into.UnmarshalText([]byte(value)); err != nil {
			return fault.New(fault.ErrInvalid, "invalid %s: %v", name, err)
		}
		return nil
	}
	err := cmp.Or(
		named("role", f.Role, &c.role), named("event type", f.EventType, &c.eventType), named("status", f.Status, &c.status),
		fault.OneOf("content scope", f.ContentScope, "all", "transcript", "calls", "outputs", "notes"),
	)
	c.provider = f.Provider
	if err == nil && f.Provider != "" && f.Provider != record.NotesProvider {
		p, err := ingest.ProviderNamed(f.Provider)
		if err != nil {
			return c, err
		}
		c.provider = p.Name
	}
	if err == nil && f.Since != "" {
		c.period.Since, _, err = parseTime("since", f.Since, now)
	}
	if err == nil && f.Until != "" {
		_, c.period.Until, err = parseTime("until", f.Until, now)
	}
	if err == nil && c.period.Since > c.period.Until {
		err = fault.New(fault.ErrInvalid, "since (%s) is later than until (%s)", f.Since, f.Until)
	}
	return c, err
}

// parseTime returns the first and last millisecond of the time that text names.
func parseTime(name, text string, now time.Time) (first, last int64, err error) {
	p, ok := phrase.Time(text, now)
	if !ok {
		return 0, 0, fault.New(fault.ErrInvalid, "invalid %s: %q is not an age such as 30d or 12h, a date such as 2026-03-31 or 2026-03, "+
			`words such as yesterday, march or "last week", or an RFC 3339 time`, name, text)
	}
	return p.First.UnixMilli(), p.Last.UnixMilli(), nil
}

// narrowsClass reports whether acceptsClass can refuse an event.
func (c *criteria) narrowsClass() bool {
	return c.role != 0 || c.eventType != 0 || c.status != 0 || c.ContentScope != "" && c.ContentScope != "all"
}

// acceptsClass passes every tool call when there is a status: only its result knows.
func (c *criteria) acceptsClass(class schema.Class) bool {
	t := class.Type()
	if !class.IsEvent() || c.role != 0 && class.Role() != c.role || c.eventType != 0 && t != c.eventType ||
		c.status != 0 && class.Status() != c.status && t != record.ToolCall {
		return false
	}
	switch c.ContentScope {
	case "transcript":
		return t != record.ToolCall && t != record.ToolOutput && t != record.Note
	case "calls":
		return t == record.ToolCall
	case "outputs":
		return t == record.ToolOutput
	case "notes":
		return t == record.Note
	default:
		return true
	}
}
