package agents

// Mistral Vibe was checked against a made-up sample and its source.

import (
	"cmp"
	"path/filepath"
	"strconv"
	"strings"

	"ctx/engine/provider"
	"ctx/engine/record"
)

func vibe() *provider.Provider {
	return &provider.Provider{
		Name: "mistral-vibe", Title: "Mistral Vibe",
		ResumeWith: []string{"vibe", "--resume"},
		Places: func(env provider.Env) []string {
			return []string{env.InHome(".vibe/logs/session"), env.InVar("VIBE_HOME", "logs/session"), env.InVar("VIBE_SESSION_LOGGING__SAVE_DIR", "")}
		},
		Formats: []provider.Format{{
			Files:  []string{"*_*_*/messages.jsonl"},
			Beside: sideFile("meta.json"),
			Reader: provider.Lines((*vibeLog).read),
		}},
	}
}

type vibeLog struct {
	base record.Event
	seen repeats
}

func (v *vibeLog) enter(o *provider.Output) {
	meta := provider.ReadJSON(nextTo(o.Path, "meta.json"))
	s := record.Session{
		Native: cmp.Or(meta.Get("session_id").Str(), folderName(o.Path)), Parent: meta.Get("parent_session_id").Str(),
		Title: meta.Get("title").Str(), Cwd: meta.Get("environment.working_directory").Str(), Started: meta.Get("start_time").Time(),
		Branch: meta.Get("git_branch").Str(), Commit: meta.Get("git_commit").Str(), Model: meta.Get("config.active_model").Str(),
	}
	if filepath.Base(nextTo(o.Path, "..")) == "agents" {
		s.Parent, s.Relation = cmp.Or(provider.ReadJSON(nextTo(o.Path, "../../meta.json")).Get("session_id").Str(), s.Parent), record.Subagent
	} else if s.Parent != "" {
		s.Relation = record.Fork
	}
	o.Session(s)
	v.base, v.seen = record.Event{Time: s.Started, Cwd: s.Cwd}, repeats{}
}

func (v *vibeLog) read(o *provider.Output, line provider.JSON) {
	if v.seen == nil {
		v.enter(o)
	}
	m, base, id := parseChat(line), v.base, line.Get("message_id").Str()
	m.copied = id != "" || m.callID != ""
	m.omitted = provider.Omit(m.omitted, provider.Image, len(line.Get("images.0").Raw()))
	if line.Get("injected").Bool() {
		base.Flags |= record.Injected
	}
	switch {
	case m.role != "tool":
	case strings.HasPrefix(m.text, "<user_cancellation>"):
		m.status, base.Flags = record.Failed, base.Flags|record.Interrupted
	case strings.HasPrefix(m.text, "<tool_error>"):
		_, rest, _ := strings.Cut(m.text, "Return code: ")
		code, _, _ := strings.Cut(strings.TrimSuffix(rest, "</tool_error>"), "\n")
		m.exit, _ = strconv.ParseInt(code, 10, 64) // only commands have one
		m.status = record.Failed
	default:
		m.status = record.OK
	}
	m.add(o, v.seen.key(cmp.Or(id, m.sum())), base, "vibe_warning", "vibe_stop_event", "user_cancellation")
}
