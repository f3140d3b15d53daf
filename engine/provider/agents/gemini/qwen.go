package gemini

// Qwen Code was checked against a recording of 0.24 and its source.

import (
	"cmp"
	"path/filepath"
	"strings"

	"github.com/tidwall/gjson"

	"ctx/engine/provider"
	"ctx/engine/provider/agenthome"
	"ctx/engine/provider/agents/internal/emit"
	"ctx/engine/provider/agents/internal/locate"
	"ctx/engine/record"
)

// Qwen describes Qwen Code.
func Qwen() *provider.Provider {
	return &provider.Provider{
		Name: "qwen-code", Title: "Qwen Code", Aliases: []string{"qwen"},
		SessionEnv: []string{"QWEN_CODE_SESSION_ID"},
		ResumeWith: []string{"qwen", "--resume"},
		OpenWith:   []string{"qwen", "--prompt-interactive"},
		Places: func(env provider.Env) []string {
			places := []string{env.InVar("QWEN_RUNTIME_DIR", "projects")}
			for _, home := range env.InAgent(agenthome.Qwen, "") {
				moved := locate.FolderSetting(env, provider.Under(home, "settings.json"), "advanced.runtimeOutputDir")
				places = append(places, provider.Under(home, "projects"), provider.Under(moved, "projects"))
			}
			return places
		},
		Formats: []provider.Format{{
			Files:  []string{"projects/*/chats/*.jsonl", "chats/archive/*.jsonl", "subagents/*/agent-*.jsonl"},
			Sniff:  sniffQwen,
			Copies: true,
			Reader: provider.Log((*qwenLog).read),
		}},
	}
}

func sniffQwen(head string) bool {
	for text := range strings.Lines(head) {
		if line := gjson.Parse(text); line.Get("message").Exists() {
			return line.Get("uuid").Exists() && line.Get("message.parts").Exists()
		}
	}
	return false
}

// qwenLog reads a transcript: a line for each turn, among more of telemetry.
type qwenLog struct {
	Titled    bool   `json:"titled,omitempty"`    // by the person, which outranks the model's titles
	Described bool   `json:"described,omitempty"` // the sub-agent's side file has been read
	Leaf      string `json:"leaf,omitempty"`      // the uuid of the line before

	tree emit.Tree // read at a rewind
}

func (q *qwenLog) read(o *provider.Output, line provider.JSON) {
	kind, subtype := line.Get("type").Str(), line.Get("subtype").Str()
	leaf := q.Leaf
	q.Leaf = cmp.Or(line.Get("uuid").Str(), leaf)
	if subtype == "rewind" {
		q.rewind(o, leaf, line)
		return
	}
	if kind == "system" {
		q.system(o, subtype, line)
		return
	}
	if kind != "user" && kind != "assistant" && kind != "tool_result" {
		o.Unknown("record", kind, line.Raw())
		return
	}
	key, base := q.enter(o, line)
	if kind == "assistant" {
		o.Reply(key, line.Get("model").Str(), qwenTokens(line.Get("usageMetadata")))
	}
	if blocks := line.Get("message.content"); blocks.Exists() {
		base.Role = record.User
		if kind == "assistant" {
			base.Role = record.Assistant
		}
		for key, e := range o.Blocks(key, base, blocks) {
			o.Event(key, e)
		}
		return
	}
	content := parseGenai(o, line.Get("message.parts"))
	switch {
	case kind == "assistant":
		content.addReply(o, key, base)
	case kind == "user" || len(content.responses) == 0:
		typed := kind == "user" && cmp.Or(line.Get("provenance").Str(), "real_user") == "real_user"
		if !typed || subtype == "notification" || subtype == "cron" {
			base.Flags |= record.Injected
		}
		content.prompt(o, key, base)
	}
	for n, call := range content.calls {
		o.Event(provider.Part(key+"/call", n), provider.Call(base, call.Get("name").Str(), call.Get("id").Str(), call.Get("args").Verbatim()))
	}
	for n, response := range content.responses {
		e := genaiResult(base, response, qwenOutputs(o.Path))
		if n == 0 && kind == "tool_result" {
			e.Text, e.Omitted = provider.Join(e.Text, content.text), append(e.Omitted, content.omitted...)
		}
		outcome := line.Get("toolCallResult")
		if len(content.responses) == 1 {
			qwenOutcome(&e, outcome)
		}
		o.Event(provider.Part(key+"/result", n), e)
	}
}

// rewind reads a line that follows the last one that stays, in place of the leaf.
func (q *qwenLog) rewind(o *provider.Output, leaf string, line provider.JSON) {
	if q.tree == nil {
		q.tree = emit.ReadTree(o, func(line provider.JSON) (string, emit.TreeLine) {
			return line.Get("uuid").Str(), emit.TreeLine{Parent: line.Get("parentUuid").Str(), IsPrompt: line.Get("type").Str() == "user"}
		})
	}
	key, base := q.enter(o, line)
	if first := q.tree.FirstAbandoned(leaf, line.Get("parentUuid").Str()); first != "" {
		base.Abandons = o.EventID(first)
	}
	o.Event(key, emit.Rewound(base))
}

// qwenTokens reads a reply's counts. Whether those of the answer include the thoughts
// depends on the model's API, so the output is what the total has beyond the prompt.
func qwenTokens(usage provider.JSON) record.Tokens {
	names := emit.TokenNames{Input: "promptTokenCount", Output: "candidatesTokenCount", CacheRead: "cachedContentTokenCount", InputHasCache: true}
	t := names.Read(usage)
	t.Output = max(t.Output, emit.Count(usage.Get("totalTokenCount").Int()-usage.Get("promptTokenCount").Int()))
	return t
}

// qwenOutputs returns the folder that has each project's large outputs, beside "projects".
func qwenOutputs(transcript string) string {
	path := filepath.ToSlash(transcript)
	end := strings.LastIndex(path, "/projects/")
	if end < 0 {
		return filepath.Dir(transcript)
	}
	return filepath.Join(transcript[:end], "tmp")
}

func qwenOutcome(e *record.Event, outcome provider.JSON) {
	emit.TakeExit(e, outcome.Get("resultDisplay.exitCode"))
	switch outcome.Get("status").Str() {
	case "error":
		e.Status = record.Failed
	case "cancelled":
		e.Status, e.Flags = record.Failed, e.Flags|record.Interrupted
	}
}

// enter makes the line's session current, and returns the key of the line and
// what its events have in common.
func (q *qwenLog) enter(o *provider.Output, line provider.JSON) (key string, base record.Event) {
	base = record.Event{Time: line.Get("timestamp").Time(), Cwd: line.Get("cwd").Str(), Branch: line.Get("gitBranch").Str()}
	s := record.Session{
		Native: line.Get("sessionId").Str(), Cwd: base.Cwd, Branch: base.Branch, Started: base.Time,
		Version: line.Get("version").Str(), Model: line.Get("model").Str(),
	}
	if parent := line.Get("forkedFrom.sessionId").Str(); parent != "" {
		base.Flags, s.Started = record.Copied, 0
		s.Parent, s.Relation = parent, record.Fork
	}
	if agent := line.Get("agentId").Str(); agent != "" && line.Get("isSidechain").Bool() {
		s.Native, s.Parent, s.Relation = agent, s.Native, record.Subagent
		if !q.Described {
			q.Described = true
			s.Title = provider.ReadJSON(strings.TrimSuffix(o.Path, ".jsonl") + ".meta.json").Get("description").Str()
		}
	}
	o.Session(s)
	key = line.Get("uuid").Str()
	if key == "" {
		key = o.Native() + "/" + o.Key(base.Time, "line")
	}
	return key, base
}

// system reads the few kinds of system line that are not bookkeeping.
func (q *qwenLog) system(o *provider.Output, subtype string, line provider.JSON) {
	payload := line.Get("systemPayload")
	switch subtype {
	case "custom_title":
		manual := payload.Get("titleSource").Str() != "auto"
		q.enter(o, line)
		if manual || !q.Titled {
			q.Titled = manual
			o.Session(record.Session{Title: payload.Get("customTitle").Str()})
		}
	case "parent_session":
		q.enter(o, line)
		o.Session(record.Session{Parent: payload.Get("parentSessionId").Str(), Relation: record.Subagent})
	case "chat_compression":
		// The summary leads the new history. The turns after it are known.
		key, base := q.enter(o, line)
		first := payload.Get("compressedHistory.0")
		if payload.Get("contextPrefixLength").Exists() {
			first = payload.Get("compressedHistory." + payload.Get("contextPrefixLength").Raw())
		}
		o.Event(key, provider.Said(base, record.Assistant, record.Summary, parseGenai(o, first.Get("parts")).text))
	case "slash_command":
		if payload.Get("phase").Str() == "invocation" && !payload.Get("sentToModel").Bool() {
			key, base := q.enter(o, line)
			o.Event(key, provider.Said(base, record.User, record.Notice, payload.Get("rawCommand").Str()))
		}
	}
}
