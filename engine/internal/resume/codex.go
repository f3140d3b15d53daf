package resume

import (
	"path/filepath"
	"time"

	"github.com/google/uuid"

	"ctx/engine/provider/agenthome"
	"ctx/engine/record"
)

// codex is the layout of Codex: sessions/YEAR/MONTH/DAY/rollout-TIME-ID.jsonl, in local time.
type codex struct{}

const codexTime = "2006-01-02T15-04-05"

func (codex) folder() agenthome.Folder { return agenthome.Codex }

func (codex) newID() string { return uuid.Must(uuid.NewV7()).String() }

func (codex) find(home, id string) []string {
	name := "rollout-*-" + id + "*.jsonl*" // it may be compressed, or one of several
	return glob(home, "sessions/*/*/*/"+name, "sessions/"+name, "archived_sessions/"+name)
}

func (codex) opens(_, _, _ string) bool { return true }

func (codex) path(home, _, id string, began time.Time) string {
	return filepath.Join(home, "sessions", filepath.FromSlash(began.Format("2006/01/02")), "rollout-"+began.Format(codexTime)+"-"+id+".jsonl")
}

// Codex remembers where a transcript was, and looks nowhere else, so the name must come out the same.
func (codex) timeIn(stored string) (time.Time, bool) { return timeAfter(stored, "rollout-", codexTime) }

func (codex) prepare(_, _ string) []file { return nil }

// Its sub-agents are sessions of their own.
func (codex) sidePath(_, _, _ string) string { return "" }

type codexLine[Payload any] struct {
	Timestamp string  `json:"timestamp"`
	Type      string  `json:"type"`
	Payload   Payload `json:"payload"`
}

type codexHeader struct {
	ID         string `json:"id"`
	Timestamp  string `json:"timestamp"`
	Cwd        string `json:"cwd"`
	Originator string `json:"originator"`
	Version    string `json:"cli_version"`
	Source     string `json:"source"`
}

// codexItem is a message for the model, with Role and Content, or for the screen, with Message.
type codexItem struct {
	Type    string      `json:"type"`
	Role    string      `json:"role,omitempty"`
	Content []textBlock `json:"content,omitempty"`
	Message string      `json:"message,omitempty"`
}

func (codex) encode(t transcript) content {
	now := t.timestamp()
	header := codexLine[codexHeader]{now, "session_meta", codexHeader{ID: t.id, Timestamp: now, Cwd: t.cwd, Originator: "ctx", Source: "cli"}}
	var lines []codexLine[codexItem]
	for _, m := range t.messages {
		block, event := "input_text", "user_message"
		if m.role == record.Assistant {
			block, event = "output_text", "agent_message"
		}
		lines = append(lines,
			codexLine[codexItem]{now, "response_item", codexItem{Type: "message", Role: m.role.String(), Content: []textBlock{{block, m.text}}}},
			codexLine[codexItem]{now, "event_msg", codexItem{Type: event, Message: m.text}})
	}
	return jsonLines(&header, lines)
}
