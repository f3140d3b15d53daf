package agents

// Rovo Dev was checked against a made-up sample. Real files are said to hold
// Pydantic AI's messages, which it reads too.

import (
	"cmp"
	"strings"

	"ctx/engine/provider"
	"ctx/engine/provider/agents/internal/disk"
	"ctx/engine/provider/agents/internal/emit"
	"ctx/engine/provider/agents/internal/locate"
	"ctx/engine/provider/agents/internal/openai"
	"ctx/engine/record"
)

func rovodev() *provider.Provider {
	return &provider.Provider{
		Name: "rovodev", Title: "Rovo Dev",
		ResumeWith: []string{"acli", "rovodev", "run", "--restore"},
		Places: func(env provider.Env) []string {
			return []string{env.InHome(".rovodev/sessions"), rovodevFolder(env)}
		},
		Formats: []provider.Format{{
			Files:  []string{"session_context.json"},
			Beside: disk.SideFile("metadata.json"),
			Reader: provider.Document(readRovodev),
		}},
	}
}

// rovodevFolder returns the folder that the settings name for sessions, if any.
func rovodevFolder(env provider.Env) string {
	var config struct {
		Sessions struct {
			Folder string `yaml:"persistenceDir"`
		} `yaml:"sessions"`
	}
	disk.ReadYAML(env.InHome(".rovodev/config.yml"), &config)
	return locate.FixedFolder(env, config.Sessions.Folder)
}

func readRovodev(o *provider.Output, file provider.JSON) {
	meta := provider.ReadJSON(disk.NextTo(o.Path, "metadata.json"))
	s := record.Session{
		Native: disk.FolderName(o.Path), Title: meta.Get("title").Str(), Started: meta.Get("created_at").Time(),
		Cwd: cmp.Or(meta.Get("workspace_path").Str(), file.Get("workspace_path").Str()),
	}
	for name, value := range meta.Fields() {
		// What the key is called is not published.
		if (strings.HasPrefix(name, "parent") || strings.HasPrefix(name, "forked_from")) && !strings.Contains(name, "title") && value.Str() != "" {
			s.Parent, s.Relation = value.Str(), record.Fork
		}
	}
	o.Session(s)
	base := record.Event{Time: s.Started, Cwd: s.Cwd}
	for _, message := range file.Get("message_history").Items() {
		o.Session(record.Session{Model: message.Get("model_name").Str()})
		if usage := message.Get("usage"); usage.Exists() {
			o.Reply("", message.Get("model_name").Str(), cmp.Or(pydanticTokens.Read(usage), olderPydanticTokens.Read(usage)))
		}
		base.Time = cmp.Or(message.Get("timestamp").Time(), message.Get("created_at").Time(), base.Time)
		for _, part := range cmp.Or(message.Get("parts"), message.Get("content")).Items() {
			base.Time = cmp.Or(part.Get("timestamp").Time(), base.Time)
			if m, known := rovodevPart(cmp.Or(message.Get("role").Str(), "assistant"), part); known {
				m.Copied = base.Time != 0
				m.Add(o, o.Key(base.Time, m.Sum()), base)
			} else {
				o.Unknown("part", part.Get("part_kind").Str(), part.Raw())
			}
		}
	}
}

func rovodevPart(role string, part provider.JSON) (m openai.Message, known bool) {
	name := cmp.Or(part.Get("tool_name").Str(), part.Get("name").Str())
	id := cmp.Or(part.Get("tool_call_id").Str(), part.Get("tool_use_id").Str(), part.Get("id").Str())
	content := cmp.Or(part.Get("content"), part.Get("text"), part)
	switch kind := strings.TrimPrefix(cmp.Or(part.Get("part_kind"), part.Get("kind"), part.Get("type")).Str(), "builtin-"); kind {
	case "system-prompt":
		return openai.Message{Role: "system"}, true
	case "thinking":
		return openai.Message{Role: "assistant", Reasoning: content.Str(), Signature: len(part.Get("signature").Str())}, true
	case "tool-call", "tool_use":
		call := openai.Call{Tool: cmp.Or(name, "tool"), ID: id, Arguments: cmp.Or(part.Get("args"), part.Get("input")).Verbatim()}
		return openai.Message{Role: "assistant", Calls: []openai.Call{call}}, true
	case "tool-return", "tool_result", "retry-prompt":
		m = openai.Message{Role: "tool", Tool: name, CallID: id, Status: provider.StatusOf(kind != "retry-prompt" && !part.Get("is_error").Bool())}
	case "user-prompt":
		m.Role = "user"
	case "text", "":
		m.Role = role
	default:
		return m, false
	}
	for _, item := range content.Items() {
		if item.Get("kind").Str() == "binary" {
			m.Omitted = emit.OmitMedia(m.Omitted, item.Get("media_type").Str(), len(item.Raw()))
		} else {
			m.SetContent(item)
		}
	}
	return m, true
}

var pydanticTokens = emit.TokenNames{
	Input: "input_tokens", Output: "output_tokens", CacheRead: "cache_read_tokens", CacheWrite: "cache_write_tokens", InputHasCache: true,
}

var olderPydanticTokens = emit.TokenNames{
	Input: "request_tokens", Output: "response_tokens",
	CacheRead: "details.cache_read_input_tokens", CacheWrite: "details.cache_creation_input_tokens", InputHasCache: true,
}
