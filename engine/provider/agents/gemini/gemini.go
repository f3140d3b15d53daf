// Package gemini reads the history of Gemini CLI and its forks.
package gemini

// Gemini CLI was checked against a recording of 0.61, real files of older
// versions and its source. Tabnine, a closed fork, only against a made-up sample.

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"path/filepath"
	"strings"

	"github.com/tidwall/gjson"

	"ctx/engine/provider"
	"ctx/engine/provider/agenthome"
	"ctx/engine/provider/agents/internal/emit"
	"ctx/engine/record"
)

// Provider describes Gemini CLI.
func Provider() *provider.Provider {
	return &provider.Provider{
		Name: "gemini", Title: "Gemini CLI", Aliases: []string{"gemini-cli"},
		SessionEnv: []string{"GEMINI_SESSION_ID"},
		MarkerEnv:  "GEMINI_CLI",
		ResumeWith: []string{"gemini", "--resume"},
		OpenWith:   []string{"gemini", "--prompt-interactive"},
		Places: func(env provider.Env) []string {
			return append(env.InAgent(agenthome.Gemini, "tmp"), env.InHome(".cache/.gemini/tmp"))
		},
		Formats: formats(),
	}
}

// Tabnine describes Tabnine CLI.
func Tabnine() *provider.Provider {
	return &provider.Provider{
		Name: "tabnine", Title: "Tabnine CLI",
		ResumeWith: []string{"tabnine", "--resume"},
		Places: func(env provider.Env) []string {
			return []string{env.InHome(".tabnine/agent/tmp"), env.InVar(agenthome.Gemini.Variable, ".tabnine/agent/tmp")}
		},
		Formats: formats(),
	}
}

// formats are the log, and the document that came before it. Resuming a
// document turns it into a log, whose messages keep their ids.
func formats() []provider.Format {
	sniff := func(document bool) func(string) bool {
		return func(head string) bool {
			header := gjson.Parse(head)
			return strings.Contains(head, `"startTime"`) && header.Get("sessionId").Exists() &&
				header.Get("startTime").Exists() && header.Get("messages").Exists() == document
		}
	}
	return []provider.Format{
		{Files: []string{"chats/session-*.jsonl", "chats/*-*/*.jsonl"}, Sniff: sniff(false), Side: sideFiles, Reader: provider.Log((*chatLog).read)},
		{Files: []string{"chats/session-*.json", "chats/*-*/*.json"}, Sniff: sniff(true), Side: sideFiles, Reader: provider.Document(func(o *provider.Output, whole provider.JSON) {
			var g chatLog
			g.header(o, whole)
		})},
	}
}

// chatLog replays a log of operations:
//
//	{"sessionId", "startTime", …}    a header, again at each resume
//	{"id", "type", "content", …}     a message, again whenever it gains something
//	{"$set": {"summary": …}}         a change to the header
//	{"$set": {"messages": […]}}      all that the model now remembers
//	{"$patch": {"updates": […]}}     changes to what it remembers
//	{"$rewindTo": id}                that message and those after it were taken back
type chatLog struct {
	Cwd      string `json:"cwd,omitempty"`
	Time     int64  `json:"time,omitempty"` // of the latest message
	Subagent bool   `json:"subagent,omitempty"`
	// Compressing says that a summary has come, after which the messages that stay in
	// the model's memory come again under new ids.
	Compressing bool `json:"compressing,omitempty"`

	seen *seenMessages // nil until a line calls for it
}

func (g *chatLog) read(o *provider.Output, line provider.JSON) {
	// A message from the model's memory has its parts in a list, and no model.
	g.Compressing = g.Compressing && line.Get("content").IsArray() && !line.Get("model").Exists()
	switch set := line.Get("$set"); {
	case line.Get("$patch").Exists():
		g.patch(o, line.Get("$patch"))
	case line.Get("id").Exists() && g.Compressing:
		g.remembered(o, line)
	case line.Get("id").Exists():
		if g.seen != nil {
			g.seen.add(line)
		}
		g.message(o, line)
		g.Compressing = line.Get("type").Str() == "user" && strings.HasPrefix(textOf(line), stateSnapshot)
	case set.Exists():
		g.title(o, set)
		for _, message := range set.Get("messages").Items() {
			g.remembered(o, message)
		}
	case line.Get("$rewindTo").Exists():
		first := line.Get("$rewindTo").Str()
		o.Event("rewind/"+first, emit.RewoundFrom(o, record.Event{Time: g.Time, Cwd: g.Cwd}, first))
	case line.Get("sessionId").Exists():
		g.header(o, line)
	default:
		o.Unknown("record", line.Get("type").Str(), line.Raw())
	}
}

func (g *chatLog) header(o *provider.Output, header provider.JSON) {
	s := record.Session{Native: header.Get("sessionId").Str(), Started: header.Get("startTime").Time()}
	project, parent := projectOf(o.Path)
	s.Parent = parent
	g.Subagent = s.Parent != "" || header.Get("kind").Str() == "subagent"
	if g.Subagent {
		s.Relation = record.Subagent
	}
	if g.Cwd == "" {
		g.Cwd = workingFolder(project, header)
	}
	s.Cwd = g.Cwd
	o.Session(s)
	g.title(o, header)
	for _, message := range header.Get("messages").Items() {
		g.message(o, message)
	}
}

// projectOf returns the folder of the project's data that a chat is in. A sub-agent's
// chat lies one level deeper, in a folder that is named after its parent.
func projectOf(path string) (project, parent string) {
	chats := filepath.Dir(path)
	if above := filepath.Dir(chats); filepath.Base(above) == "chats" {
		parent, chats = filepath.Base(chats), above
	}
	return filepath.Dir(chats), parent
}

func (g *chatLog) title(o *provider.Output, fields provider.JSON) {
	// A sub-agent's summary is its answer.
	if summary := fields.Get("summary").Str(); summary != "" && !g.Subagent {
		o.Session(record.Session{Title: summary})
	}
}

// workingFolder returns the working folder of the project whose data is in project.
func workingFolder(project string, header provider.JSON) string {
	if root, err := provider.ReadText(filepath.Join(project, ".project_root"), 4096); err == nil && root != "" {
		return strings.TrimSpace(root)
	}
	sum := header.Get("projectHash").Str()
	isRoot := func(folder string) bool {
		hash := sha256.Sum256([]byte(folder))
		return hex.EncodeToString(hash[:]) == sum
	}
	for folder, slug := range provider.ReadJSON(filepath.Join(project, "..", "..", "projects.json")).Get("projects").Fields() {
		if slug.Str() == filepath.Base(project) || isRoot(folder) {
			return folder
		}
	}
	// Older versions keep only the hash, but the files that they touch lie below it.
	for _, message := range header.Get("messages").Items() {
		for _, call := range message.Get("toolCalls").Items() {
			path := cmp.Or(call.Get("args.file_path"), call.Get("args.absolute_path"), call.Get("args.path")).Str()
			for path = path[:min(len(path), 1024)]; path != ""; path = path[:max(0, strings.LastIndexAny(path, `/\`))] {
				if isRoot(path) {
					return path
				}
			}
		}
	}
	return header.Get("directories.0").Str()
}

// sideFiles returns the file that names a chat's project, and the folder of its large outputs.
func sideFiles(path, native string) []string {
	project := filepath.Dir(filepath.Dir(path))
	if filepath.Base(project) == "chats" { // a sub-agent's
		project = filepath.Dir(project)
	}
	return []string{filepath.Join(project, ".project_root"), filepath.Join(project, "tool-outputs", "session-"+native)}
}
