// Package interchange reads and writes ctx-history-jsonl-v1, the public format
// for the history of any agent. A file has a JSON object a line, in any order:
//
//	{"record_type":"manifest", "schema_version":"ctx-history-jsonl-v1"}
//	{"record_type":"source",  "source_id", "provider_key", "source_format"}
//	{"record_type":"session", "source_id", "session_id", "started_at", …}
//	{"record_type":"event",   "source_id", "session_id", "event_index", "occurred_at", "payload", …}
//	{"record_type":"file_reference" or "file_touch", …, "event_index", "value" or "path"}
//	{"record_type":"edge",    "source_id", "from_session_id", "to_session_id", "edge_type"}
//
// A source that ctx exported has its own source_format, and keeps in "metadata"
// what the format has no field for. Its records come back as they were. All
// others become sessions of the provider "custom".
package interchange

import (
	"bufio"
	"encoding/json"
	"io"
	"time"

	"ctx/engine/excerpt"
	"ctx/engine/internal/secret"
	"ctx/engine/record"
)

const (
	schemaVersion = "ctx-history-jsonl-v1"
	exportFormat  = "ctx-export-v1"
)

type manifestLine struct {
	Type     string `json:"record_type"`
	Version  string `json:"schema_version"`
	Lineage  string `json:"lineage_contract"`
	Metadata struct {
		Masked bool `json:"masked"`
	} `json:"metadata"`
}

type sourceLine struct {
	Type     string `json:"record_type"`
	Source   string `json:"source_id"`
	Provider string `json:"provider_key"`
	Format   string `json:"source_format"`
}

type sessionLine struct {
	Type         string          `json:"record_type"`
	Source       string          `json:"source_id"`
	Session      string          `json:"session_id"`
	Native       string          `json:"native_session_id"`
	Parent       string          `json:"parent_session_id,omitempty"`
	Relationship string          `json:"session_relationship,omitempty"`
	Scope        string          `json:"agent_scope"`
	Cwd          string          `json:"cwd,omitempty"`
	Started      string          `json:"started_at"`
	Metadata     sessionMetadata `json:"metadata"`
}

type sessionMetadata struct {
	ID       record.ID       `json:"ctx_session_id"`
	Parent   string          `json:"parent,omitempty"` // even if it is not in the file
	Relation record.Relation `json:"relation,omitzero"`
	Title    string          `json:"title,omitempty"`
	Branch   string          `json:"branch,omitempty"`
	Remote   string          `json:"remote,omitempty"`
	Commit   string          `json:"commit,omitempty"`
	Model    string          `json:"model,omitempty"`
	Version  string          `json:"version,omitempty"`
	Path     string          `json:"path,omitempty"`
	Labels   []label         `json:"labels,omitempty"`
	Aliases  []record.Name   `json:"aliases,omitempty"`
	Machine  string          `json:"machine,omitempty"`
	Places   []place         `json:"places,omitempty"`

	Resumes   record.ID `json:"resumes,omitzero"` // the session that this one was resumed from, and when
	ResumedAt int64     `json:"resumed_at_ms,omitzero"`
}

// place is record.Place, field for field.
type place struct {
	Folder   string            `json:"folder"`
	Checkout string            `json:"checkout,omitempty"`
	Main     string            `json:"main,omitempty"`
	Mark     uint64            `json:"mark,omitzero,string"`
	Remote   string            `json:"remote,omitempty"`
	Also     string            `json:"also,omitempty"`
	Upstream string            `json:"upstream,omitempty"`
	Commits  string            `json:"commits,omitempty"`
	Flags    record.PlaceFlags `json:"flags,omitzero"`
}

type label struct {
	Name string `json:"name"`
	File string `json:"file,omitempty"`
}

type eventLine struct {
	Type      string        `json:"record_type"`
	Source    string        `json:"source_id"`
	Session   string        `json:"session_id"`
	Index     uint64        `json:"event_index"`
	ID        record.ID     `json:"event_id"`
	EventType string        `json:"event_type"`
	Role      record.Role   `json:"role,omitzero"`
	Time      string        `json:"occurred_at"`
	Payload   payload       `json:"payload"`
	Metadata  eventMetadata `json:"metadata,omitzero"`
}

type payload struct {
	Text      string        `json:"text,omitempty"`
	Tool      string        `json:"tool,omitempty"`
	CallID    string        `json:"call_id,omitempty"`
	Arguments string        `json:"args,omitempty"`
	Details   string        `json:"details,omitempty"`
	Status    record.Status `json:"status,omitzero"`
	ExitCode  int64         `json:"exit_code,omitzero"`
}

type eventMetadata struct {
	Type     record.Type   `json:"type,omitzero"` // where event_type has no word for it
	Origin   record.ID     `json:"origin,omitzero"`
	Flags    record.Flags  `json:"flags,omitzero"`
	Cwd      string        `json:"cwd,omitempty"`
	WorkedIn string        `json:"worked_in,omitempty"`
	Branch   string        `json:"branch,omitempty"`
	Heading  string        `json:"heading,omitempty"`
	Line     uint64        `json:"line,omitzero"`
	Defines  string        `json:"defines,omitempty"`
	Model    string        `json:"model,omitempty"`
	Tokens   record.Tokens `json:"tokens,omitzero"`
	Abandons record.ID     `json:"abandons,omitzero"`
	Omitted  []omission    `json:"omitted,omitempty"`
}

type omission struct {
	What  string `json:"what"`
	Bytes uint64 `json:"bytes"`
}

// Writer writes an export: each session, and then its events.
type Writer struct {
	out     *bufio.Writer
	encoder *json.Encoder
	mask    func(string) string
	sources map[string]bool
	written map[record.ID]bool // sessions
	session sessionLine
}

// NewWriter starts an export. All text passes through mask, and masked says
// whether that may change it.
func NewWriter(to io.Writer, mask func(string) string, masked bool) *Writer {
	w := &Writer{out: bufio.NewWriterSize(to, 256<<10), mask: mask, sources: map[string]bool{}, written: map[record.ID]bool{}}
	w.encoder = excerpt.NewJSONEncoder(w.out)
	manifest := manifestLine{Type: "manifest", Version: schemaVersion, Lineage: lineageContract}
	manifest.Metadata.Masked = masked
	_ = w.encoder.Encode(manifest) // it only fills the buffer
	return w
}

// Session writes a session, which the events that follow belong to.
func (w *Writer) Session(s *record.Session) error {
	if !w.sources[s.Provider] {
		s = s.Clone() // the map outlives the record's memory
		w.sources[s.Provider] = true
		if err := w.write(&sourceLine{"source", s.Provider, s.Provider, exportFormat}); err != nil {
			return err
		}
	}
	w.session = sessionLine{
		Type: "session", Source: s.Provider, Session: s.Native, Native: s.Native, Scope: "primary", Cwd: s.Cwd, Started: timestamp(s.Started),
		Metadata: sessionMetadata{
			ID: s.ID(), Parent: s.Parent, Relation: s.Relation, Title: s.Title, Branch: s.Branch, Remote: s.Remote,
			Commit: s.Commit, Model: s.Model, Version: s.Version, Path: s.Path, Machine: s.Host,
			Aliases: s.Aliases.All(), Resumes: s.Resumes, ResumedAt: s.ResumedAt,
		},
	}
	for _, l := range s.Labels.All() {
		w.session.Metadata.Labels = append(w.session.Metadata.Labels, label{l.Name, l.File})
	}
	for _, p := range s.Places.All() {
		w.session.Metadata.Places = append(w.session.Metadata.Places, place(p))
	}
	relationship := "forked"
	if s.Relation == record.Subagent {
		w.session.Scope, relationship = "subagent", "delegated"
	}
	w.written[s.ID()] = true
	if w.written[record.SessionID(s.Provider, s.Parent)] {
		w.session.Parent, w.session.Relationship = s.Parent, relationship
	}
	return w.write(&w.session)
}

// Event writes an event of the latest session.
func (w *Writer) Event(id record.ID, e *record.Event) error {
	line := eventLine{
		Type: "event", Source: w.session.Source, Session: w.session.Session, Index: max(e.Sequence, 1) - 1, ID: id,
		EventType: e.Type.String(), Role: e.Role, Time: timestamp(e.Time),
		Payload:  payload{e.Text, e.Tool, e.CallID, e.Arguments, e.Result, e.Status, e.ExitCode},
		Metadata: eventMetadata{Origin: e.Origin, Flags: e.Flags, Cwd: e.Cwd, WorkedIn: e.WorkedIn, Branch: e.Branch, Heading: e.Heading, Line: e.Line, Defines: e.Defines},
	}
	line.Metadata.Model, line.Metadata.Tokens, line.Metadata.Abandons = e.Model, e.Tokens, e.Abandons
	if e.Type == record.Reasoning || e.IsChunk() {
		line.EventType, line.Metadata.Type = "artifact", e.Type
	}
	for _, o := range e.Omitted {
		line.Metadata.Omitted = append(line.Metadata.Omitted, omission(o))
	}
	return w.write(&line)
}

// write masks every string of a line, given a pointer to it, and encodes it.
func (w *Writer) write(line any) error {
	secret.MaskFields(line, w.mask)
	return w.encoder.Encode(line)
}

// Flush ends the export.
func (w *Writer) Flush() error { return w.out.Flush() }

func timestamp(unixMilli int64) string {
	return time.UnixMilli(unixMilli).UTC().Format(time.RFC3339Nano)
}
