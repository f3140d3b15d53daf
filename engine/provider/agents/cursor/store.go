package cursor

import (
	"cmp"
	"encoding/hex"
	"os"
	"path/filepath"
	"strings"

	"ctx/engine/provider"
	"ctx/engine/provider/agents/internal/disk"
	"ctx/engine/provider/agents/internal/emit"
	"ctx/engine/provider/agents/internal/protobuf"
	"ctx/engine/record"
	"ctx/segment/storage/vfs"
)

// hasTranscript reports whether the session of a chat store has a
// transcript too, as those of newer versions do.
func hasTranscript(store string) bool {
	id := disk.FolderName(store)
	projects := filepath.Join(store, "../../../../projects")
	if disk.FolderName(projects) != ".cursor" {
		projects = filepath.Join(projects, "../../../.cursor/projects")
	}
	// The store's folder is named by a hash of the project's, which cannot be undone.
	entries, _ := os.ReadDir(projects)
	for _, project := range entries {
		if path := filepath.Join(projects, project.Name(), "agent-transcripts", id); vfs.Exists(path) || vfs.Exists(path+".jsonl") {
			return true
		}
	}
	return false
}

// readStore reads a chat store. Its meta row is JSON in hex, and names a
// protobuf blob whose field 1 lists the hashes of the messages, which are JSON.
func readStore(_ *struct{}, o *provider.Output, db *provider.DB) {
	if hasTranscript(o.Path) { // too slow to ask of every store on every search
		return
	}
	blob := func(id string) string { return db.Row(`SELECT data FROM blobs WHERE id = ?`, id).Text("data") }
	text, _ := hex.DecodeString(db.Row(`SELECT value FROM meta WHERE key = '0'`).Text("value")) // damage shows as JSON
	meta := o.JSON(string(text))
	root := protobuf.Message(blob(meta.Get("latestRootBlobId").Str()))
	var c transcriptLog
	for hash := range root.All(1) {
		message := o.JSON(blob(hex.EncodeToString([]byte(hash))))
		role, content := message.Get("role").Str(), message.Get("content")
		if role == "" {
			o.Unread("message", role, message)
		}
		if role == "" || role == "system" {
			continue
		}
		if info, found := provider.Between(content.Str(), "user_info"); found {
			_, rest, _ := strings.Cut(info, "Workspace Path: ")
			c.Cwd, _, _ = strings.Cut(rest, "\n")
			continue
		}
		o.Session(record.Session{
			Native: cmp.Or(meta.Get("agentId").Str(), disk.FolderName(o.Path)), Cwd: c.Cwd,
			Title: strings.TrimPrefix(meta.Get("name").Str(), "New Agent"), Started: meta.Get("createdAt").Time(),
		})
		c.message(o, role, 0, content)
	}
}

// readText reads the transcript of early versions, in which a line "user:"
// or "assistant:" opens a turn, and a label in brackets opens a part of one.
func readText(o *provider.Output, text string) {
	c, seen := transcriptLog{}, emit.ContentKeys{}
	c.enter(o, provider.JSON{})
	// Text before the first label is the rest of a turn whose start was cut off.
	e := record.Event{Cwd: c.Cwd, Role: record.Assistant, Type: record.Message}
	var body strings.Builder
	begin := func(role record.Role, kind record.Type, tool string) {
		e.Text = strings.TrimSpace(body.String())
		if e.Text != "" || e.Type == record.ToolCall {
			c.add(o, seen, e)
		}
		body.Reset()
		e.Role, e.Type, e.Tool = role, kind, strings.TrimSpace(tool)
	}
	for line := range strings.Lines(strings.ReplaceAll(text, "\r\n", "\n")) {
		switch label, rest, _ := strings.Cut(line, "]"); {
		case line == "user:\n", line == "assistant:\n":
			begin(emit.Role(strings.TrimSuffix(line, ":\n")), record.Message, "")
			c.Lines++
		case e.Role == record.User:
			body.WriteString(line)
		case label == "[Thinking":
			begin(record.Assistant, record.Reasoning, "")
			body.WriteString(rest)
		case label == "[Tool call":
			begin(record.Assistant, record.ToolCall, cmp.Or(strings.TrimSpace(rest), "tool"))
		case label == "[Tool result":
			begin(record.Tool, record.ToolOutput, rest)
		default:
			body.WriteString(line)
		}
	}
	begin(0, 0, "")
}
