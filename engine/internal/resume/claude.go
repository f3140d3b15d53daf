package resume

import (
	"path/filepath"
	"strconv"
	"time"
	"unicode/utf16"

	"github.com/google/uuid"
	"golang.org/x/text/unicode/norm"

	"ctx/engine/internal/project"
	"ctx/engine/provider/agenthome"
	"ctx/engine/record"
)

// claude is the layout of Claude Code: projects/FOLDER/ID.jsonl, with side files in projects/FOLDER/ID/.
type claude struct{}

func (claude) folder() agenthome.Folder { return agenthome.Claude }

func (claude) newID() string { return uuid.NewString() }

func (claude) find(home, id string) []string { return glob(home, "projects/*/"+id+".jsonl") }

// Given an id, it looks in every project.
func (claude) opens(_, _, _ string) bool { return true }

func (claude) path(home, cwd, id string, _ time.Time) string {
	return filepath.Join(home, "projects", claudeProject(cwd), id+".jsonl")
}

func (claude) timeIn(string) (time.Time, bool) { return time.Time{}, false }

func (claude) prepare(_, _ string) []file { return nil }

func (claude) sidePath(transcript, id, stored string) string {
	for _, kind := range []string{"subagents", "tool-results"} {
		if path := below(filepath.Join(filepath.Dir(transcript), id, kind), stored, "/"+id+"/"+kind+"/"); path != "" {
			return path
		}
	}
	return ""
}

// claudeProject returns Claude Code's name for a folder. A long name is cut, and ends in a hash of the folder.
func claudeProject(cwd string) string {
	const longest = 200
	cwd = norm.NFC.String(cwd)
	name := project.Dashed(cwd)
	if len(name) <= longest {
		return name
	}
	var hash int32
	for _, unit := range utf16.Encode([]rune(cwd)) {
		hash = 31*hash + int32(unit)
	}
	return name[:longest] + "-" + strconv.FormatInt(max(int64(hash), -int64(hash)), 36)
}

type claudeLine struct {
	Parent    *string       `json:"parentUuid"`
	Sidechain bool          `json:"isSidechain"`
	Type      string        `json:"type"`
	Message   claudeMessage `json:"message"`
	UUID      string        `json:"uuid"`
	Timestamp string        `json:"timestamp"`
	UserType  string        `json:"userType"`
	Cwd       string        `json:"cwd"`
	Session   string        `json:"sessionId"`
}

type claudeMessage struct {
	ID         string      `json:"id,omitempty"`
	Type       string      `json:"type,omitempty"`
	Role       string      `json:"role"`
	Content    []textBlock `json:"content"`
	StopReason string      `json:"stop_reason,omitempty"`
}

type textBlock struct {
	Type string `json:"type,omitempty"`
	Text string `json:"text"`
}

func (claude) encode(t transcript) content {
	lines := make([]claudeLine, len(t.messages))
	for i, m := range t.messages {
		line := claudeLine{Type: m.role.String(), UUID: uuid.NewString(), Timestamp: t.timestamp(), UserType: "external", Cwd: t.cwd, Session: t.id}
		line.Message = claudeMessage{Role: m.role.String(), Content: []textBlock{{"text", m.text}}}
		if m.role == record.Assistant { // lines with one message id would be joined
			line.Message.ID, line.Message.Type, line.Message.StopReason = line.UUID, "message", "end_turn"
		}
		if i > 0 {
			line.Parent = &lines[i-1].UUID
		}
		lines[i] = line
	}
	return jsonLines[struct{}](nil, lines)
}
