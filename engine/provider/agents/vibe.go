package agents

// Mistral Vibe was checked against a made-up sample and its source.

import (
	"cmp"
	"path/filepath"
	"strconv"
	"strings"

	"ctx/engine/provider"
	"ctx/engine/provider/agents/internal/disk"
	"ctx/engine/provider/agents/internal/emit"
	"ctx/engine/provider/agents/internal/openai"
	"ctx/engine/record"
)

func vibe() *provider.Provider {
	return &provider.Provider{
		Name: "mistral-vibe", Title: "Mistral Vibe",
		ResumeWith: []string{"vibe", "--resume"},
		OpenWith:   []string{"vibe"},
		Places: func(env provider.Env) []string {
			return []string{env.InHome(".vibe/logs/session"), env.InVar("VIBE_HOME", "logs/session"), env.InVar("VIBE_SESSION_LOGGING__SAVE_DIR", "")}
		},
		Formats: []provider.Format{{
			Files:  []string{"*_*_*/messages.jsonl"},
			Beside: disk.SideFile("meta.json"),
			Reader: provider.Lines((*vibeLog).read),
		}},
	}
}

type vibeLog struct {
	base record.Event
	seen emit.ContentKeys
}

func (v *vibeLog) enter(o *provider.Output) {
	meta := provider.ReadJSON(disk.NextTo(o.Path, "meta.json"))
	s := record.Session{
		Native: cmp.Or(meta.Get("session_id").Str(), disk.FolderName(o.Path)), Parent: meta.Get("parent_session_id").Str(),
		Title: meta.Get("title").Str(), Cwd: meta.Get("environment.working_directory").Str(), Started: meta.Get("start_time").Time(),
		Branch: meta.Get("git_branch").Str(), Commit: meta.Get("git_commit").Str(), Model: meta.Get("config.active_model").Str(),
	}
	if filepath.Base(disk.NextTo(o.Path, "..")) == "agents" {
		s.Parent, s.Relation = cmp.Or(provider.ReadJSON(disk.NextTo(o.Path, "../../meta.json")).Get("session_id").Str(), s.Parent), record.Subagent
	} else if s.Parent != "" {
		s.Relation = record.Fork
	}
	o.Session(s)
	v.base, v.seen = record.Event{Time: s.Started, Cwd: s.Cwd}, emit.ContentKeys{}
}

// End adds the session's tokens, which are counted only as a whole.
func (v *vibeLog) End(o *provider.Output) {
	if v.seen != nil {
		meta := provider.ReadJSON(disk.NextTo(o.Path, "meta.json"))
		names := emit.TokenNames{Input: "session_prompt_tokens", Output: "session_completion_tokens", CacheRead: "session_cached_tokens", InputHasCache: true}
		emit.AddTotal(o, "tokens", v.base, meta.Get("config.active_model").Str(), names.Read(meta.Get("stats")))
	}
}

func (v *vibeLog) read(o *provider.Output, line provider.JSON) {
	if v.seen == nil {
		v.enter(o)
	}
	m, base, id := openai.Parse(line), v.base, line.Get("message_id").Str()
	m.Copied = id != "" || m.CallID != ""
	m.Omitted = provider.Omit(m.Omitted, provider.Image, len(line.Get("images.0").Raw()))
	if line.Get("injected").Bool() {
		base.Flags |= record.Injected
	}
	switch {
	case m.Role != "tool":
	case strings.HasPrefix(m.Text, "<user_cancellation>"):
		m.Status, base.Flags = record.Failed, base.Flags|record.Interrupted
	case strings.HasPrefix(m.Text, "<tool_error>"):
		_, rest, _ := strings.Cut(m.Text, "Return code: ")
		code, _, _ := strings.Cut(strings.TrimSuffix(rest, "</tool_error>"), "\n")
		m.Exit, _ = strconv.ParseInt(code, 10, 64) // only commands have one
		m.Status = record.Failed
	default:
		m.Status = record.OK
	}
	m.Add(o, v.seen.Key(cmp.Or(id, m.Sum())), base, "vibe_warning", "vibe_stop_event", "user_cancellation")
}
