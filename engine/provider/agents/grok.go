package agents

// Grok Build was checked against a recording and its source.

import (
	"cmp"
	"net/url"
	"path/filepath"
	"strings"

	"ctx/engine/provider"
	"ctx/engine/provider/agents/internal/disk"
	"ctx/engine/provider/agents/internal/emit"
	"ctx/engine/record"
)

func grok() *provider.Provider {
	return &provider.Provider{
		Name: "grok-build", Title: "Grok Build", Aliases: []string{"grok"},
		SessionEnv: []string{"GROK_SESSION_ID"},
		ResumeWith: []string{"grok", "--resume"},
		Places: func(env provider.Env) []string {
			return []string{env.InHome(".grok/sessions"), env.InVar("GROK_HOME", "sessions")}
		},
		Formats: []provider.Format{{
			Files:        []string{"updates.jsonl"},
			Beside:       disk.SideFile("summary.json"),
			Indirect:     true,
			CountsFollow: true,
			Reader:       provider.Lines((*grokLog).read),
		}},
	}
}

// grokLog reads updates in the Agent Client Protocol.
type grokLog struct {
	emit.Stream
	entered bool
	model   string
	base    record.Event
	prompt  string // the number of the latest
}

func (g *grokLog) enter(o *provider.Output, id string) {
	summary := provider.ReadJSON(disk.NextTo(o.Path, "summary.json"))
	s := record.Session{
		Native: cmp.Or(summary.Get("info.id").Str(), id, disk.FolderName(o.Path)), Parent: summary.Get("parent_session_id").Str(),
		Title: cmp.Or(summary.Get("generated_title").Str(), summary.Get("session_summary").Str()),
		Cwd:   summary.Get("info.cwd").Str(), Branch: summary.Get("head_branch").Str(), Remote: summary.Get("git_remotes.0").Str(),
		Model: summary.Get("current_model_id").Str(), Started: cmp.Or(summary.Get("forked_at").Time(), summary.Get("created_at").Time()),
	}
	if s.Cwd == "" {
		text, _ := provider.ReadText(disk.NextTo(o.Path, "../.cwd"), 64<<10) // only long paths have one
		s.Cwd = strings.TrimSpace(text)
	}
	if name, _ := url.PathUnescape(filepath.Base(disk.NextTo(o.Path, ".."))); s.Cwd == "" && strings.ContainsAny(name, `/\`) {
		s.Cwd = name
	}
	if strings.HasPrefix(summary.Get("session_kind").Str(), "subagent") {
		s.Relation = record.Subagent
	} else if s.Parent != "" {
		s.Relation = record.Fork
	}
	o.Session(s)
	g.entered, g.base.Cwd = true, s.Cwd
}

func (g *grokLog) read(o *provider.Output, line provider.JSON) {
	params := cmp.Or(line.Get("params"), line)
	if !g.entered {
		g.enter(o, params.Get("sessionId").Str())
	}
	g.base.Time = cmp.Or(params.Get("_meta.agentTimestampMs").Time(), line.Get("timestamp").Time(), g.base.Time)
	update := params.Get("update")
	switch kind := update.Get("sessionUpdate").Str(); kind {
	case "user_message_chunk":
		if number := update.Get("_meta.promptIndex").Raw(); number != g.prompt {
			g.End(o)
			g.prompt = number
		}
		g.model = cmp.Or(update.Get("_meta.modelId").Str(), g.model)
		o.Session(record.Session{Model: update.Get("_meta.modelId").Str()})
		g.chunk(o, record.User, record.Message, update)
	case "agent_message_chunk":
		g.chunk(o, record.Assistant, record.Message, update)
	case "agent_thought_chunk":
		g.chunk(o, record.Assistant, record.Reasoning, update)
	case "tool_call":
		name := cmp.Or(update.Get("_meta").Member("x.ai/tool").Get("name").Str(), update.Get("title").Str(), "tool")
		g.Add(o, provider.Call(g.base, name, update.Get("toolCallId").Str(), update.Get("rawInput").Verbatim()))
		fallthrough
	case "tool_call_update":
		if status := update.Get("status").Str(); status == "completed" || status == "failed" {
			g.Add(o, grokResult(g.base, update, status == "completed"))
		}
	case "rewind_marker":
		g.Add(o, emit.Rewound(g.base))
	case "turn_completed":
		g.End(o)
		model := g.model
		for name := range update.Get("usage.modelUsage").Fields() {
			model = cmp.Or(model, name)
		}
		o.CountReply(model, grokTokens.Read(update.Get("usage"))) // of the whole turn
		if update.Get("stop_reason").Str() == "cancelled" {
			g.Add(o, emit.Interrupted(g.base))
		}
	case "plan", "available_commands_update", "current_mode_update", "config_option_update", "session_info_update", "usage_update":
	default:
		// Grok's own extensions, of which there are dozens, drive the screen.
		if !strings.HasPrefix(line.Get("method").Str(), "_x.ai/") {
			o.Unknown("update", kind, line.Raw())
		}
	}
}

func (g *grokLog) chunk(o *provider.Output, role record.Role, kind record.Type, update provider.JSON) {
	e := provider.Said(g.base, role, kind, "")
	e.Text, e.Omitted = provider.Flatten(update.Get("content"))
	if update.Get("_meta.hideFromScrollback").Bool() {
		e.Flags |= record.Injected
	}
	g.Piece(o, e)
}

func grokResult(base record.Event, update provider.JSON, ok bool) record.Event {
	e := provider.Result(base, update.Get("toolCallId").Str(), "", provider.StatusOf(ok))
	for _, item := range update.Get("content").Items() {
		// A diff repeats the call.
		text, omitted := provider.Flatten(item.Get("content"))
		e.Text, e.Omitted = provider.Join(e.Text, text), append(e.Omitted, omitted...)
	}
	output := update.Get("rawOutput")
	if !update.Get("content.0").Exists() {
		e.Text = cmp.Or(output.Get("output_for_prompt").Str(), output.Without("type"), output.Str())
	}
	if code := output.Get("exit_code"); code.IsNumber() && (ok || code.Int() != 0) {
		provider.SetExit(&e, code.Int())
	}
	return e
}

var grokTokens = emit.TokenNames{
	Input: "inputTokens", Output: "outputTokens", CacheRead: "cachedReadTokens", CacheWrite: "cacheCreationTokens", InputHasCache: true,
}
