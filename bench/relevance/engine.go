package relevance

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"ctx/engine"
)

// epoch is the time of the first document. Each later one is a millisecond
// younger, which identifies it in a result and tells the ranking nothing.
const epoch = 1_700_000_000_000

type claudeLine struct {
	Type      string    `json:"type"`
	UUID      string    `json:"uuid"`
	SessionID string    `json:"sessionId"`
	Timestamp time.Time `json:"timestamp"`
	Cwd       string    `json:"cwd"`
	Message   struct {
		Role    string `json:"role"`
		Content string `json:"content"`
	} `json:"message"`
}

func workspace(conversation label) string {
	return "/conversations/" + cmp.Or(string(conversation), "all")
}

// WriteHistory writes the corpus into a home folder as Claude Code transcripts.
// A document is a session of one message, unless it is a turn of a dialogue.
func (s *Set) WriteHistory(home string) error {
	sessions := map[string]*bytes.Buffer{}
	firstSpeaker := map[label]string{}
	for i, d := range s.Docs {
		line := claudeLine{Type: "assistant", UUID: strconv.Itoa(i), SessionID: "doc-" + strconv.Itoa(i), Timestamp: time.UnixMilli(epoch + int64(i)).UTC(), Cwd: workspace(d.Conversation)}
		if d.Session != "" {
			line.SessionID = string(d.Conversation + "-" + d.Session)
			firstSpeaker[d.Conversation] = cmp.Or(firstSpeaker[d.Conversation], d.Title)
			if firstSpeaker[d.Conversation] == d.Title {
				line.Type = "user"
			}
		}
		line.Message.Role, line.Message.Content = line.Type, strings.TrimSpace(d.Title+"\n"+d.Text)
		if sessions[line.SessionID] == nil {
			sessions[line.SessionID] = new(bytes.Buffer)
		}
		if err := json.NewEncoder(sessions[line.SessionID]).Encode(line); err != nil {
			return err
		}
	}
	dir := filepath.Join(home, ".claude", "projects", "corpus")
	err := os.MkdirAll(dir, 0o700)
	for id, lines := range sessions {
		err = cmp.Or(err, os.WriteFile(filepath.Join(dir, id+".jsonl"), lines.Bytes(), 0o600))
	}
	return err
}

// Search scores one backend of an engine that has imported WriteHistory's files.
func (s *Set) Search(ctx context.Context, e *engine.Engine, backend string) (Score, error) {
	return s.Evaluate(func(q Query) (ids []string, err error) {
		req := engine.SearchRequest{Query: q.Text, Backend: backend, Events: true, Limit: Depth, Refresh: engine.RefreshOff}
		if q.Conversation != "" {
			req.Workspace = workspace(q.Conversation)
		}
		resp, err := e.Search(ctx, req)
		for _, r := range resp.Results {
			ids = append(ids, s.Docs[r.Timestamp.UnixMilli()-epoch].ID)
		}
		return ids, err
	})
}
