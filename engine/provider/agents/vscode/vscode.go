// Package vscode reads the Copilot chats of VS Code.
package vscode

// VS Code's chat documents were checked against a real export; the log of edits
// that newer versions keep instead, against VS Code's source.

import (
	"bytes"
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"ctx/engine/provider"
	"ctx/engine/provider/agents/copilot"
	"ctx/engine/provider/agents/internal/locate"
	"ctx/engine/record"
	"ctx/segment/storage/vfs"
)

// Provider describes VS Code's Copilot chat.
func Provider() *provider.Provider {
	return &provider.Provider{
		Name: record.VSCodeProvider, Title: "GitHub Copilot in VS Code", Aliases: []string{"vscode"},
		Places: func(env provider.Env) (places []string) {
			for _, user := range locate.EditorUserFolders(env) {
				places = append(places, provider.Under(user, "workspaceStorage"), provider.Under(user, "globalStorage/emptyWindowChatSessions"))
			}
			return places
		},
		Narrow: []provider.Narrowing{
			{Root: "workspaceStorage", To: "*/chatSessions"},
			{Root: "workspaceStorage", To: "*/GitHub.copilot-chat/transcripts"},
		},
		Formats: []provider.Format{{
			Files: []string{"chatSessions/*.json", "emptyWindowChatSessions/*.json"},
			Sniff: func(head string) bool {
				return gjson.Get(head, "responderUsername").Exists() || gjson.Get(head, "requests.0.message.parts").Exists()
			},
			Superseded: func(path string) bool { return vfs.Exists(path + "l") },
			Reader:     provider.Document(func(o *provider.Output, chat provider.JSON) { readChat(o, chat, nil) }),
		}, {
			Files: []string{"chatSessions/*.jsonl", "emptyWindowChatSessions/*.jsonl"},
			Sniff: func(head string) bool {
				return gjson.Get(head, "kind").Raw == "0" && gjson.Get(head, "v.requests").Exists()
			},
			Indirect: true,
			Reader:   provider.Text(readLog),
		}, transcriptFormat()},
	}
}

// transcriptFormat is Copilot's own log of a chat. Newer versions and remote servers
// have nothing else. The editor's record of the chat holds more, where there is one.
func transcriptFormat() provider.Format {
	workspaceOf := func(log string) string { return filepath.Join(log, "../../..") }
	format := copilot.EditorFormat(func(log string) string { return locate.WorkspaceFolder(workspaceOf(log)) })
	format.Superseded = func(log string) bool {
		chat := filepath.Join(workspaceOf(log), "chatSessions", strings.TrimSuffix(filepath.Base(log), ".jsonl"))
		return hasRequests(chat+".jsonl") || hasRequests(chat+".json")
	}
	return format
}

// hasRequests reports whether the editor has saved a chat, and more than its empty start.
func hasRequests(chat string) bool {
	const emptyChatSize = 4 << 10
	info, err := os.Stat(chat)
	if err != nil {
		return false
	}
	return info.Size() > emptyChatSize || bytes.Contains(provider.ReadTail(chat, emptyChatSize), []byte(`"requestId"`))
}

// readChat reads a chat, and the requests that a rewind took out of it.
func readChat(o *provider.Output, chat provider.JSON, requests []provider.JSON) {
	if !chat.Get("requests").IsArray() {
		o.Damaged("not a chat", chat.Raw())
		return
	}
	rewound := len(requests) > 0
	for _, request := range chat.Get("requests").Items() {
		requests = append(requests, request)
	}
	if rewound {
		slices.SortStableFunc(requests, func(a, b provider.JSON) int { return cmp.Compare(a.Get("timestamp").Int(), b.Get("timestamp").Int()) })
	}
	s := record.Session{
		Native: chat.Get("sessionId").Str(), Title: cmp.Or(chat.Get("customTitle").Str(), chat.Get("computedTitle").Str()),
		Cwd: locate.WorkspaceFolder(filepath.Join(o.Path, "../..")), Started: chat.Get("creationDate").Time(),
	}
	for n, request := range requests {
		r := requestReader{o: o, key: cmp.Or(request.Get("requestId").Str(), strconv.Itoa(n))}
		r.base = record.Event{Time: request.Get("timestamp").Time(), Cwd: s.Cwd}
		s.Started, s.Model = cmp.Or(s.Started, r.base.Time), request.Get("modelId").Str()
		o.Session(s)
		o.Position = uint64(n)
		r.read(request)
	}
}
