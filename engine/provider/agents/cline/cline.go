// Package cline reads the history of Cline and its forks.
package cline

// Cline's sessions were checked against a recording of its CLI 3.0, and its source.
// See task.go for the task folders of its editor extension.

import (
	"cmp"
	"path/filepath"
	"strings"

	"github.com/tidwall/gjson"

	"ctx/engine/excerpt"
	"ctx/engine/provider"
	"ctx/engine/provider/agents/internal/emit"
	"ctx/engine/record"
)

// Provider describes Cline.
func Provider() *provider.Provider {
	return WithTasks(&provider.Provider{
		Name: "cline", Title: "Cline",
		ResumeWith: []string{"cline", "--id"},
		Places: func(env provider.Env) []string {
			places := []string{env.InVar("CLINE_SESSION_DATA_DIR", "")}
			for _, data := range []string{env.InHome(".cline/data"), env.InVar("CLINE_DIR", "data"), env.InVar("CLINE_DATA_DIR", "")} {
				places = append(places, provider.Under(data, "sessions"), provider.Under(data, "tasks"))
			}
			return places
		},
		Formats: []provider.Format{{
			Files: []string{"*.messages.json"},
			Sniff: func(head string) bool {
				return gjson.Get(head, "updated_at").Exists() && gjson.Get(head, "agent").Exists() && gjson.Get(head, "messages").Exists()
			},
			Beside: func(path string) []string { return []string{manifestOf(path)} },
			Copies: true,
			Reader: provider.Document(readSession),
		}},
	}, "saoudrizwan.claude-dev")
}

// manifestOf returns the file that describes a session. Its sub-agents share its folder.
func manifestOf(messages string) string {
	folder := filepath.Dir(messages)
	return filepath.Join(folder, filepath.Base(folder)+".json")
}

func readSession(o *provider.Output, document provider.JSON) {
	manifest := provider.ReadJSON(manifestOf(o.Path))
	s := record.Session{
		Native: cmp.Or(document.Get("sessionId").Str(), strings.TrimSuffix(o.Native(), ".messages")),
		Parent: document.Get("origin.parentThreadId").Str(), Version: document.Get("origin.version").Str(),
		Cwd: manifest.Get("cwd").Str(), Branch: manifest.Get("metadata.git.branch").Str(), Remote: manifest.Get("metadata.git.url").Str(),
		Started: document.Get("messages.0.ts").Time(),
	}
	if owner := manifest.Get("session_id").Str(); owner != s.Native {
		s.Parent = cmp.Or(s.Parent, owner)
	}
	if s.Parent != "" {
		s.Relation = record.Subagent
	} else {
		// A resume moves started_at, so it counts only in a fork, whose messages are older.
		s.Title = manifest.Get("metadata.title").Str()
		s.Parent = manifest.Get("metadata.fork.forkedFromSessionId").Str()
		if s.Parent != "" {
			s.Relation, s.Started = record.Fork, cmp.Or(manifest.Get("metadata.fork.forkedAt"), manifest.Get("started_at")).Time()
		}
	}
	o.Session(s)
	for n, message := range cmp.Or(document.Get("messages"), document).Items() {
		o.Position = uint64(n)
		o.Session(record.Session{Model: message.Get("modelInfo.id").Str()})
		base := record.Event{Role: record.User, Time: message.Get("ts").Time(), Cwd: s.Cwd, Branch: s.Branch}
		if base.Time != 0 && base.Time < s.Started {
			base.Flags = record.Copied
		}
		if message.Get("role").Str() == "assistant" {
			base.Role = record.Assistant
			o.Reply("", message.Get("modelInfo.id").Str(), emit.CamelTokens.Read(message.Get("metrics")))
		}
		key := message.Get("id").Str()
		if key == "" {
			key = s.Native + "/" + o.Key(base.Time, provider.Hash(message.Get("content").Raw()))
		}
		if message.Get("metadata.kind").Str() == "compaction_summary" {
			text, _ := provider.Flatten(message.Get("content"))
			o.Event(key, provider.Said(base, record.Assistant, record.Summary, text))
			continue
		}
		for i, block := range message.Get("content").Items() {
			addBlock(o, provider.Part(key, i), base, block)
		}
	}
}

func addBlock(o *provider.Output, key string, base record.Event, block provider.JSON) {
	if block.Get("type").Str() == "tool_result" {
		o.Event(key, readResult(base, block))
		return
	}
	for key, e := range o.Blocks(key, base, block) {
		if e.Role != record.User {
			o.Event(key, e)
			continue
		}
		if excerpt.HasAnyPrefix(e.Text, "<user_input", "<user_command") {
			_, inside, _ := strings.Cut(e.Text, ">")
			e.Text = strings.TrimSuffix(strings.TrimSuffix(inside, "</user_input>"), "</user_command>")
		}
		o.Prompt(key, e, "mode_notice", "system-reminder", "file_content")
	}
}

// readResult reads a result. Those of Cline's own tools are reports of
// {query, result, error, success}: a list of them, or one as JSON in a string.
func readResult(base record.Event, block provider.JSON) record.Event {
	e := provider.Result(base, block.Get("tool_use_id").Str(), "", provider.StatusOf(!block.Get("is_error").Bool()))
	e.Tool = block.Get("name").Str()
	content := block.Get("content")
	if excerpt.HasAnyPrefix(content.Raw(), `"{`, `"[`) {
		if inner := provider.ParseJSON(content.Str()); cmp.Or(inner.Get("success"), inner.Get("0.success"), inner.Get("finishReason"), inner.Get("error")).Exists() {
			content = inner
		}
	}
	for _, report := range content.Items() {
		failure, body := report.Get("error").Str(), report
		if report.Get("query").Exists() || failure != "" {
			body = report.Get("result")
		}
		text, omitted := provider.Flatten(body)
		if !strings.Contains(text, failure) {
			text = provider.Join(text, failure)
		}
		e.Text, e.Omitted = provider.Join(e.Text, text), append(e.Omitted, omitted...)
		if failure != "" || report.Get("success").Raw() == "false" {
			e.Status = record.Failed
			emit.ExitAfter(&e, failure, "Command exited with code ", "")
		}
	}
	return e
}
