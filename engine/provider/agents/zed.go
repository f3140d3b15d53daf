package agents

// Zed was checked against a made-up sample and its source.

import (
	"cmp"
	"path/filepath"
	"strings"

	"ctx/engine/internal/tool"
	"ctx/engine/provider"
	"ctx/engine/provider/agents/internal/emit"
	"ctx/engine/provider/agents/internal/sqlrows"
	"ctx/engine/record"
)

func zed() *provider.Provider {
	return &provider.Provider{
		Name: "zed", Title: "Zed",
		Places: func(env provider.Env) []string {
			const threads = "/threads/threads.db"
			if env.GOOS == "darwin" || env.GOOS == "windows" {
				return env.Data("Zed" + threads)
			}
			return append(env.Data("zed"+threads), env.InVar("FLATPAK_XDG_DATA_HOME", "zed"+threads), env.InHome(".var/app/dev.zed.Zed/data/zed"+threads))
		},
		Formats: []provider.Format{{Files: []string{"threads/threads.db"}, Reader: provider.Database([]string{"threads"}, (*zedDatabase).read)}},
	}
}

// zedDatabase finds the threads that were saved since the last read. Each is one
// row, which is rewritten in place.
type zedDatabase struct {
	Threads provider.Tail `json:"threads"`
	Updated int64         `json:"updated"`
}

func (z *zedDatabase) read(o *provider.Output, db *provider.DB) {
	decoder := sqlrows.NewDecoder()
	defer decoder.Close()
	for row := range db.Rows(`SELECT rowid AS n, * FROM threads WHERE rowid > ? OR unixepoch(updated_at) >= ?`, z.Threads.Advance(db, "threads", "id"), z.Updated) {
		o.Position, z.Updated = uint64(row.Int("n")), sqlrows.AdvanceMark(z.Updated, row.Time("updated_at"))
		text := row.Text("data")
		if row.Text("data_type") == "zstd" {
			data, err := decoder.DecodeAll([]byte(text), nil)
			text = string(data)
			if err != nil {
				o.Problem("a thread is damaged or larger than 256 MB")
				continue
			}
		}
		if thread := o.JSON(text); thread.Get("messages.0").Exists() {
			readZedThread(o, row, thread)
		}
	}
}

type zedThread struct {
	o    *provider.Output
	cwd  string
	seen emit.ContentKeys
}

func readZedThread(o *provider.Output, row provider.Row, thread provider.JSON) {
	folder, _, _ := strings.Cut(row.Text("folder_paths"), "\n")
	snapshot := thread.Get("initial_project_snapshot")
	worktree := snapshot.Get("worktree_snapshots.0")
	s := record.Session{
		Native: row.Text("id"), Title: row.Text("summary"), Model: thread.Get("model.model").Str(),
		Cwd: cmp.Or(folder, worktree.Get("worktree_path").Str()), Branch: worktree.Get("git_state.current_branch").Str(),
		Remote: worktree.Get("git_state.remote_url").Str(), Commit: worktree.Get("git_state.head_sha").Str(),
		Started: cmp.Or(row.Time("created_at"), snapshot.Get("timestamp").Time(), row.Time("updated_at")),
		Parent:  cmp.Or(row.Text("parent_id"), thread.Get("subagent_context.parent_thread_id").Str()),
	}
	emit.MarkSubagent(&s)
	o.Session(s)
	t := zedThread{o, s.Cwd, emit.ContentKeys{}}
	for _, message := range thread.Get("messages").Items() {
		switch {
		case message.IsString(): // "Resume"
		case message.Get("User").Exists():
			t.content(record.User, message.Get("User"))
		case message.Get("Agent").Exists():
			t.content(record.Assistant, message.Get("Agent"))
		case message.Get("Compaction").Exists():
			t.say(record.System, record.Summary, message.Get("Compaction.Summary").Str())
		case message.Get("role").Exists():
			t.older(message)
		default:
			o.Damaged("unknown kind of message", message.Raw())
		}
	}
	t.say(record.System, record.Summary, thread.Get("detailed_summary").Str())
	emit.AddTotal(o, "tokens", record.Event{}, s.Model, emit.AnthropicTokens.Read(thread.Get("cumulative_token_usage")))
}

func (t *zedThread) say(role record.Role, kind record.Type, text string) {
	t.seen.Add(t.o, provider.Said(record.Event{}, role, kind, text))
}

func (t *zedThread) content(role record.Role, message provider.JSON) {
	results := message.Get("tool_results")
	for _, item := range message.Get("content").Items() {
		for kind, value := range item.Fields() {
			switch kind {
			case "Text":
				t.say(role, record.Message, value.Str())
			case "Thinking":
				t.say(role, record.Reasoning, cmp.Or(value.Get("text"), value).Str())
			case "Mention":
				t.seen.Add(t.o, emit.Attached(record.Event{}, value.Get("content").Str()))
			case "Image":
				t.seen.Add(t.o, record.Event{Role: role, Type: record.Message, Omitted: provider.Omit(nil, provider.Image, len(value.Raw()))})
			case "ToolUse":
				t.call(value, results.Member(value.Get("id").Str()).Get("output"))
			case "RedactedThinking":
			default:
				t.o.Unknown("block", kind, item.Raw())
			}
		}
	}
	for id, result := range results.Fields() {
		t.result(id, result)
	}
}

// older reads a message of a version before 0.3.0.
func (t *zedThread) older(message provider.JSON) {
	role := emit.Role(message.Get("role").Str())
	t.say(role, record.Message, message.Get("text").Str())
	for _, segment := range message.Get("segments").Items() {
		kind := record.Message
		if segment.Get("type").Str() == "thinking" {
			kind = record.Reasoning
		}
		t.say(role, kind, segment.Get("text").Str())
	}
	outputs := map[string]provider.JSON{}
	for _, result := range message.Get("tool_results").Items() {
		outputs[result.Get("tool_use_id").Str()] = result.Get("output")
	}
	for _, use := range message.Get("tool_uses").Items() {
		t.call(use, outputs[use.Get("id").Str()])
	}
	for _, result := range message.Get("tool_results").Items() {
		t.result(result.Get("tool_use_id").Str(), result)
	}
}

func (t *zedThread) call(use, output provider.JSON) {
	name, input := cmp.Or(use.Get("name").Str(), "tool"), use.Get("input")
	if kind := input.Get("type").Str(); (kind == "json" || kind == "text") && input.Get("value").Exists() {
		input = input.Get("value")
	}
	arguments, path := input.Verbatim(), input.Get("path").Str()
	// A path starts with the name of the project's folder.
	if rest, ok := strings.CutPrefix(path, filepath.Base(t.cwd)+"/"); ok && t.cwd != "" {
		path = t.cwd + "/" + rest
		arguments = strings.Replace(arguments, input.Get("path").Raw(), emit.AsArguments(path), 1)
	}
	// For a long time an edit was only described, and a second model made it.
	if after := output.Get("new_text").Str(); after != "" && len(tool.Parse(name, arguments).Edits) == 0 {
		arguments = emit.AsArguments(emit.EditBetween(path, output.Get("old_text").Str(), after))
	}
	t.seen.Add(t.o, provider.Call(record.Event{}, name, use.Get("id").Str(), arguments))
}

func (t *zedThread) result(id string, result provider.JSON) {
	e := provider.Result(record.Event{Tool: result.Get("tool_name").Str()}, id, "", provider.StatusOf(!result.Get("is_error").Bool()))
	for _, item := range result.Get("content").Items() {
		e.Text = provider.Join(e.Text, cmp.Or(item.Get("Text"), item.Get("text"), item).Str())
		e.Omitted = provider.Omit(e.Omitted, provider.Image, len(item.Get("Image").Raw()))
	}
	if first, _, _ := strings.Cut(e.Text, "\n"); strings.HasPrefix(first, "Command ") {
		emit.ExitAfter(&e, first, "failed with exit code ", ".")
	}
	t.seen.Add(t.o, e)
}
