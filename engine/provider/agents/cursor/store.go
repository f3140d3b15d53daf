package cursor

import (
	"cmp"
	"encoding/hex"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"ctx/engine/provider"
	"ctx/engine/provider/agents/internal/disk"
	"ctx/engine/provider/agents/internal/emit"
	"ctx/engine/provider/agents/internal/protobuf"
	"ctx/engine/record"
	"ctx/segment/storage/vfs"
)

// readStore reads a chat store. Its meta row is JSON in hex, and names a
// protobuf blob whose field 1 lists the hashes of the messages, which are JSON.
//
// Newer versions also write a transcript, which lacks the tools' results. It has
// the whole conversation where a store may have a summary, so its lines are then
// read in place of the store's messages, and each result is put after its call.
func readStore(_ *struct{}, o *provider.Output, db *provider.DB) {
	blob := func(id string) string { return db.Row(`SELECT data FROM blobs WHERE id = ?`, id).Text("data") }
	text, _ := hex.DecodeString(db.Row(`SELECT value FROM meta WHERE key = '0'`).Text("value")) // damage shows as JSON
	meta := o.JSON(string(text))
	s := record.Session{
		Native: cmp.Or(meta.Get("agentId").Str(), disk.FolderName(o.Path)),
		Title:  strings.TrimPrefix(meta.Get("name").Str(), "New Agent"), Started: meta.Get("createdAt").Time(),
	}
	var messages []provider.JSON
	for hash := range protobuf.Message(blob(meta.Get("latestRootBlobId").Str())).All(1) {
		text := blob(hex.EncodeToString([]byte(hash)))
		if message := provider.ParseJSON(text); message.Get("role").IsString() {
			messages = append(messages, message)
		} else {
			o.Unread("message", "", o.JSON(text))
		}
	}
	c := transcriptLog{path: transcriptOf(o.Path), results: resultsIn(messages)}
	if c.path == "" {
		c.readMessages(o, s, messages)
	} else {
		o.Session(record.Session{Native: s.Native, Title: s.Title})
		lines, _ := provider.ReadText(c.path, maxTranscript) // its own reading reports any trouble
		for line := range strings.Lines(lines) {
			if parsed := provider.ParseJSON(line); parsed.Get("role").IsString() {
				c.read(o, parsed)
			}
		}
	}
	c.addOtherResults(o)
}

// addOtherResults adds the results whose calls were not found, as when the transcript is not yet written.
func (c *transcriptLog) addOtherResults(o *provider.Output) {
	for _, call := range slices.Sorted(maps.Keys(c.results)) {
		for len(c.results[call]) > 0 {
			c.addResult(o, call)
		}
	}
}

const maxTranscript = 256 << 20

func (c *transcriptLog) readMessages(o *provider.Output, s record.Session, messages []provider.JSON) {
	for _, message := range messages {
		content := message.Get("content")
		if isSpoken(message) {
			s.Cwd = c.Cwd
			o.Session(s)
			c.message(o, message.Get("role").Str(), 0, content)
		} else if _, rest, found := strings.Cut(content.Str(), "Workspace Path: "); found {
			c.Cwd, _, _ = strings.Cut(rest, "\n")
		}
	}
}

// isSpoken reports whether a store's message would be a line of a transcript.
func isSpoken(message provider.JSON) bool {
	role := message.Get("role").Str()
	_, isInfo := provider.Between(message.Get("content").Str(), "user_info")
	return role != "system" && role != "tool" && !isInfo
}

// storedResult is a tool's result in a chat store, with its key.
type storedResult struct {
	key string
	record.Event
}

// resultsIn returns the results in a store's messages, by the callID of their calls.
func resultsIn(messages []provider.JSON) map[string][]storedResult {
	results := map[string][]storedResult{}
	lines := 0
	calls := map[string]string{} // the callID for each of the store's own ids
	for _, message := range messages {
		if isSpoken(message) {
			lines++
		}
		for _, block := range message.Get("content").Items() {
			id := block.Get("toolCallId").Str()
			switch block.Get("type").Str() {
			case "tool-call":
				calls[id] = callID(new(storedCall(record.Event{}, block)))
			case "tool-result":
				result := provider.Result(record.Event{}, id, block.Get("result").Verbatim(), 0)
				if failed := message.Get("providerOptions.cursor.highLevelToolCallResult.isError"); failed.Exists() {
					result.Status = provider.StatusOf(!failed.Bool())
				}
				if first, _, _ := strings.Cut(result.Text, "\n"); strings.HasPrefix(first, "Exit code: ") {
					emit.ExitAfter(&result, first, "Exit code: ", "")
				}
				call := cmp.Or(calls[id], id)
				results[call] = append(results[call], storedResult{keyOf(lines, emit.ContentKeys{}, &result), result})
			}
		}
	}
	return results
}

// storedCall reads a store's call. It leaves out the store's id, so that it equals the transcript's.
func storedCall(base record.Event, block provider.JSON) record.Event {
	return provider.Call(base, block.Get("toolName").Str(), "", cmp.Or(block.Get("args"), block.Get("input")).Verbatim())
}

// transcriptOf returns the transcript of a chat store's session, or "".
func transcriptOf(store string) string {
	id := disk.FolderName(store)
	projects := filepath.Join(store, "../../../../projects")
	if disk.FolderName(projects) != ".cursor" {
		projects = filepath.Join(projects, "../../../.cursor/projects")
	}
	// The store's folder is named by a hash of the project's, which cannot be undone.
	entries, _ := os.ReadDir(projects)
	for _, project := range entries {
		base := filepath.Join(projects, project.Name(), "agent-transcripts", id)
		for _, path := range []string{filepath.Join(base, id+".jsonl"), base + ".jsonl"} {
			if vfs.Exists(path) {
				return path
			}
		}
	}
	return ""
}
