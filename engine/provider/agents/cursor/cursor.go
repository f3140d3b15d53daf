// Package cursor reads the history of Cursor's agent and of its editor.
package cursor

// Cursor's transcripts were checked against one real file and made-up
// samples; its older text files and its chat stores only against descriptions of them.

import (
	"cmp"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/tidwall/gjson"

	"ctx/engine/internal/tool"
	"ctx/engine/provider"
	"ctx/engine/provider/agenthome"
	"ctx/engine/provider/agents/internal/disk"
	"ctx/engine/provider/agents/internal/emit"
	"ctx/engine/record"
	"ctx/segment/storage/vfs"
)

// Provider describes Cursor's agent.
func Provider() *provider.Provider {
	return &provider.Provider{
		Name: record.CursorProvider, Title: "Cursor CLI", Aliases: []string{"cursor-cli", "cursor-agent"},
		ResumeWith: []string{"cursor-agent", "--resume"},
		OpenWith:   []string{"cursor-agent"},
		Places: func(env provider.Env) []string {
			own := agenthome.Cursor.Default(env.Home)
			return []string{
				provider.Under(own, "projects"), env.InVar("CURSOR_DATA_DIR", "projects"),
				provider.Under(own, "chats"), env.InHome(".config/cursor/chats"), env.InVar("XDG_CONFIG_HOME", "cursor/chats"),
			}
		},
		Narrow: []provider.Narrowing{{Root: ".cursor/projects", To: "*/agent-transcripts"}},
		Formats: []provider.Format{{
			Files: []string{"agent-transcripts/*.jsonl", "agent-transcripts/*/*.jsonl", "agent-transcripts/*/subagents/*.jsonl"},
			Sniff: func(head string) bool {
				return gjson.Get(head, "role").Str == "user" && gjson.Get(head, "message.content").IsArray()
			},
			Version: 1,
			Reader:  provider.Log((*transcriptLog).read),
		}, {
			Files: []string{"agent-transcripts/*.txt"},
			Superseded: func(path string) bool {
				id := strings.TrimSuffix(path, ".txt")
				return vfs.Exists(id+".jsonl") || vfs.Exists(filepath.Join(id, filepath.Base(id)+".jsonl"))
			},
			Version:  1,
			Indirect: true,
			Reader:   provider.Text(readText),
		}, {
			Files:   []string{"chats/*/*/store.db"},
			Version: 1,
			Reader:  provider.Database([]string{"meta", "blobs"}, readStore),
		}},
	}
}

// transcriptLog reads lines of {role, message}, which as a rule have no ids and no times.
type transcriptLog struct {
	Lines int    `json:"lines"` // with a message
	Time  int64  `json:"time,omitempty"`
	Cwd   string `json:"cwd,omitempty"`

	project string // the name of the project's folder
	// These two are set where a chat store has the transcript read, to add its results.
	path    string                    // of the transcript
	results map[string][]storedResult // by callID, in order
}

func (c *transcriptLog) read(o *provider.Output, line provider.JSON) {
	role := line.Get("role").Str()
	if role == "" {
		if kind := cmp.Or(line.Get("type"), line.Get("event")).Str(); kind != "turn_ended" {
			o.Unread("record", kind, line)
		}
		return
	}
	if c.project == "" {
		c.enter(o, line)
	}
	content := line.Get("message.content")
	if !content.Exists() {
		o.Unread("message", role, line)
	}
	c.message(o, role, line.Get("timestamp").Time(), content)
}

func (c *transcriptLog) enter(o *provider.Output, line provider.JSON) {
	path := cmp.Or(c.path, o.Path)
	project, _, _ := strings.Cut(filepath.ToSlash(path), "/agent-transcripts/")
	c.project = filepath.Base(project)
	if c.Cwd == "" {
		c.Cwd = cmp.Or(provider.ReadJSON(project+"/.workspace-trusted").Get("workspacePath").Str(), folderOfSlug(c.project))
	}
	s := record.Session{Cwd: c.Cwd}
	s.Started = cmp.Or(line.Get("timestamp").Time(), promptTime(line.Get("message.content.0.text").Str()), disk.ChangedAt(path))
	if folder := filepath.Dir(path); filepath.Base(folder) == "subagents" {
		s.Parent, s.Relation = disk.FolderName(folder), record.Subagent
	}
	o.Session(s)
}

func (c *transcriptLog) message(o *provider.Output, role string, at int64, content provider.JSON) {
	c.Lines++
	var calls []string
	seen := emit.ContentKeys{}
	c.Time = cmp.Or(at, c.Time)
	for _, item := range content.Items() {
		for _, e := range readBlock(o, record.Event{Role: emit.Role(role)}, item) {
			if e.Role == record.User {
				c.Time = cmp.Or(at, promptTime(e.Text), c.Time)
			}
			if e.Type == record.ToolCall && c.Cwd == "" {
				c.findFolder(o, &e)
			}
			e.Time, e.Cwd = c.Time, c.Cwd
			if e.Type == record.ToolCall && e.CallID == "" {
				e.CallID = callID(&e)
			}
			if e.Type == record.ToolCall {
				calls = append(calls, e.CallID)
			}
			c.add(o, seen, e)
		}
	}
	for _, call := range calls {
		c.addResult(o, call)
	}
}

// callID stands in for the id that a transcript's calls lack. It is made from
// what the call says, so that a chat store can name the same call.
func callID(call *record.Event) string {
	arguments := jsontext.Value(call.Arguments)
	_ = arguments.Canonicalize() // what is not JSON counts as it is
	return provider.Hash(call.Tool + string(arguments))
}

// addResult adds the next result that a chat store has for a call.
func (c *transcriptLog) addResult(o *provider.Output, call string) {
	if len(c.results[call]) == 0 {
		return
	}
	result := c.results[call][0]
	c.results[call] = c.results[call][1:]
	result.CallID, result.Time, result.Cwd = call, c.Time, c.Cwd
	o.Event(result.key, result.Event)
}

func keyOf(line int, seen emit.ContentKeys, e *record.Event) string {
	sum := provider.Hash(e.Text + e.Tool)
	if e.Type == record.ToolOutput {
		sum = provider.Hash(e.CallID + e.Text)
	}
	return seen.Key(strconv.Itoa(line) + "/" + e.Type.String() + "/" + sum)
}

// add keys an event by its line and its text, so that it is the same in a
// transcript and a chat store, and its key is not given again after a rewind.
func (c *transcriptLog) add(o *provider.Output, seen emit.ContentKeys, e record.Event) {
	var context string
	if e.Role == record.Assistant {
		// Cursor writes this mark in place of reasoning that it removed.
		e.Text = strings.TrimSpace(strings.TrimSuffix(e.Text, "[REDACTED]"))
	}
	if before, rest, found := strings.Cut(e.Text, "<user_query>"); found && e.Role == record.User {
		query, after, _ := strings.Cut(rest, "</user_query>")
		e.Text = strings.TrimSpace(query)
		if promptTime(before) != 0 {
			start, rest, _ := strings.Cut(before, "<timestamp>")
			_, rest, _ = strings.Cut(rest, "</timestamp>")
			before = start + rest
		}
		context = strings.TrimSpace(before + after)
	}
	key := keyOf(c.Lines, seen, &e)
	if context != "" {
		o.Event(key+"/context", emit.Attached(e, context))
	}
	o.Event(key, e)
}

// readBlock reads a block in Anthropic's shape, or in that of a chat store.
func readBlock(o *provider.Output, base record.Event, b provider.JSON) (events []record.Event) {
	switch b.Get("type").Str() {
	case "reasoning":
		return append(events, provider.Said(base, record.Assistant, record.Reasoning, b.Get("text").Str()))
	case "redacted-reasoning":
	case "tool-call":
		return append(events, storedCall(base, b))
	default:
		for _, e := range o.Blocks("", base, b) {
			events = append(events, e)
		}
	}
	return events
}

// promptTime reads the time that newer versions put before a prompt, such as
// "Tuesday, Jun 2, 2026, 9:15 AM (UTC+5:30)".
func promptTime(prompt string) int64 {
	prompt, _, _ = strings.Cut(prompt, "<user_query>")
	stamp, _ := provider.Between(prompt, "timestamp")
	local, zone, _ := strings.Cut(stamp, " (UTC")
	t, err := time.Parse("Monday, Jan 2, 2006, 3:04 PM", local)
	if err != nil {
		return 0
	}
	hours, minutes, _ := strings.Cut(strings.TrimSuffix(zone, ")"), ":")
	offset, _ := time.ParseDuration(hours + "h" + cmp.Or(minutes, "0") + "m") // plain UTC has none
	return t.Add(-offset).UnixMilli()
}

// slugOf returns a path as Cursor names a project's folder after it.
func slugOf(path string) string {
	return strings.Join(strings.FieldsFunc(strings.ToLower(path), func(r rune) bool {
		return (r < 'a' || r > 'z') && (r < '0' || r > '9')
	}), "-")
}

// folderOfSlug finds the folder on this machine that a slug stands for.
func folderOfSlug(slug string) string {
	slug = slugOf(slug)
	if drive, rest, _ := strings.Cut(slug, "-"); filepath.Separator == '\\' && len(drive) == 1 {
		return slugIn(strings.ToUpper(drive)+`:\`, rest)
	}
	return slugIn("/", slug)
}

func slugIn(folder, slug string) string {
	entries, _ := os.ReadDir(folder) // a folder that cannot be listed is skipped
	for _, entry := range entries {
		name := slugOf(entry.Name())
		if entry.Type().IsRegular() || name == "" {
			continue
		}
		if name == slug {
			return filepath.Join(folder, entry.Name())
		}
		if rest, ok := strings.CutPrefix(slug, name+"-"); ok {
			if found := slugIn(filepath.Join(folder, entry.Name()), rest); found != "" {
				return found
			}
		}
	}
	return ""
}

// findFolder looks among a call's paths for a project that is no longer on the disk.
func (c *transcriptLog) findFolder(o *provider.Output, call *record.Event) {
	project := slugOf(c.project)
	for _, path := range tool.Paths(call.Tool, call.Arguments) {
		for end := len(path); end > 0 && len(path) < 4096; end = strings.LastIndexAny(path[:end], `/\`) {
			if slugOf(path[:end]) == project && project != "" {
				c.Cwd = strings.TrimRight(path[:end], `/\`)
				o.Session(record.Session{Cwd: c.Cwd})
				return
			}
		}
	}
}
