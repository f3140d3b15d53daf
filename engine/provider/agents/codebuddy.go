package agents

// CodeBuddy's editor was checked against a made-up sample, and its CLI against
// a description of its format alone.

import (
	"cmp"
	"path/filepath"
	"strings"

	"ctx/engine/provider"
	"ctx/engine/provider/agents/internal/disk"
	"ctx/engine/provider/agents/internal/emit"
	"ctx/engine/provider/agents/internal/locate"
	"ctx/engine/provider/agents/internal/openai"
	"ctx/engine/record"
)

func codebuddy() *provider.Provider {
	return &provider.Provider{
		Name: "codebuddy", Title: "CodeBuddy",
		ResumeWith: []string{"codebuddy", "--resume"},
		OpenWith:   []string{"codebuddy"},
		Places: func(env provider.Env) []string {
			places := []string{env.InHome(".codebuddy/projects"), env.InHome(".workbuddy/projects"), env.InVar("CODEBUDDY_CONFIG_DIR", "projects")}
			for _, data := range env.Data("CodeBuddyExtension/Data") {
				places = append(places, locate.Matching(data, "history", "*/history", "*/*/history", "*/*/*/history")...)
			}
			return places
		},
		Narrow: []provider.Narrowing{{Root: "history", To: "*/*/index.json"}},
		Formats: []provider.Format{{
			Files:  []string{"projects/*/*.jsonl", "subagents/*.jsonl"},
			Sniff:  disk.ContainsAll(`"type":"message"`, `"input_text"`, `"sessionId":`, `"providerData":`),
			Reader: provider.Log(readCodebuddyLine),
		}, {
			Files: []string{"history/*/*/index.json"},
			Beside: func(path string) []string {
				return []string{disk.NextTo(path, "messages"), disk.NextTo(path, "../index.json")}
			},
			Side:   disk.Kept("messages"),
			Quiet:  true,
			Reader: provider.Document(readCodebuddyEditor),
		}},
	}
}

func readCodebuddyLine(_ *struct{}, o *provider.Output, line provider.JSON) {
	base := record.Event{Time: line.Get("timestamp").Time(), Cwd: line.Get("cwd").Str()}
	s := record.Session{Cwd: base.Cwd, Model: line.Get("providerData.model").Str()}
	if disk.FolderName(o.Path) == "subagents" {
		s.Parent, s.Relation = filepath.Base(disk.NextTo(o.Path, "..")), record.Subagent
	}
	kind, m := line.Get("type").Str(), openai.Message{Role: "assistant"}
	switch kind {
	case "message":
		m = openai.Parse(line)
		if m.Role == "" {
			m = openai.Parse(line.Get("message"))
		}
		if line.Get("providerData.skipRun").Bool() || line.Get("providerData.isMeta").Bool() {
			base.Flags |= record.Injected
		}
	case "reasoning":
		m.Reasoning, _ = provider.Flatten(cmp.Or(line.Get("rawContent"), line.Get("content")))
	case "function_call":
		m.Calls = []openai.Call{{Tool: cmp.Or(line.Get("name").Str(), "tool"), ID: line.Get("callId").Str(), Arguments: line.Get("arguments").Verbatim()}}
	case "function_call_result":
		m = openai.Message{Role: "tool", Tool: line.Get("name").Str(), CallID: line.Get("callId").Str()}
		m.SetContent(line.Get("output"))
		if line.Get("status").Exists() {
			m.Status = provider.StatusOf(line.Get("status").Str() == "completed" && line.Get("providerData.toolResult.error").IsNull())
		}
	case "ai-title", "custom-title", "topic":
		s.Title = cmp.Or(line.Get("customTitle").Str(), line.Get("aiTitle").Str(), line.Get("topic").Str())
	case "summary", "file-history-snapshot", "turn-metrics":
	default:
		o.Unknown("record", kind, line.Raw())
	}
	o.Session(s)
	if usage := line.Get("providerData.rawUsage"); usage.Exists() {
		o.Reply(line.Get("providerData.messageId").Str(), s.Model, emit.OpenAITokens.Read(usage))
	}
	addCodebuddyMessage(o, o.Key(base.Time, kind), base, m)
}

// addCodebuddyMessage parts a prompt from the context that the program put around it.
func addCodebuddyMessage(o *provider.Output, key string, base record.Event, m openai.Message) {
	if query, found := provider.Between(m.Text, "user_query"); found && m.Role == "user" {
		o.Event(key+"/context", emit.Attached(base, strings.Replace(m.Text, "<user_query>"+query+"</user_query>", "", 1)))
		m.Text = strings.TrimSpace(query)
	}
	m.Add(o, key, base, "user_info", "project_context", "project_layout", "system_reminder", "system-reminder", "additional_data")
}

func readCodebuddyEditor(o *provider.Output, index provider.JSON) {
	id := disk.FolderName(o.Path)
	entry := disk.IndexEntry(disk.NextTo(o.Path, "../index.json"), id)
	base := record.Event{Time: entry.Get("createdAt").Time()}
	o.Session(record.Session{Native: id, Title: entry.Get("name").Str(), Started: base.Time})
	for n, listed := range index.Get("messages").Items() {
		key := listed.Get("id").Str()
		file := provider.ReadJSON(disk.NextTo(o.Path, "messages/"+filepath.Base(key)+".json"))
		o.Position = uint64(n)
		if !file.Exists() {
			o.Problem("a listed message is missing or damaged")
			continue
		}
		body := provider.ParseJSON(file.Get("message").Verbatim())
		content := body.Get("content")
		if !content.Exists() {
			content = file.Get("message")
		}
		base.Time = cmp.Or(body.Get("createdAt").Time(), file.Get("createdAt").Time(), base.Time)
		m, results := codebuddyParts(content)
		m.Role = cmp.Or(file.Get("role").Str(), listed.Get("role").Str())
		if m.Role == "user" && base.Cwd == "" {
			// The folder's name is only a hash of the path.
			_, rest, _ := strings.Cut(m.Text, "\nWorkspace Folder: ")
			base.Cwd, _, _ = strings.Cut(rest, "\n")
		}
		o.Session(record.Session{Cwd: base.Cwd, Model: body.Get("model").Str()})
		if m.Role != "tool" || len(results) == 0 {
			addCodebuddyMessage(o, key, base, m)
		}
		for i, result := range results {
			result.Add(o, provider.Part(key+"/result", i), base)
		}
	}
}

func codebuddyParts(content provider.JSON) (m openai.Message, results []openai.Message) {
	for _, part := range content.Items() {
		name, id := cmp.Or(part.Get("toolName").Str(), "tool"), part.Get("toolCallId").Str()
		switch part.Get("type").Str() {
		case "tool-call":
			m.Calls = append(m.Calls, openai.Call{Tool: name, ID: id, Arguments: cmp.Or(part.Get("args"), part.Get("input")).Verbatim()})
		case "tool-result":
			result := openai.Message{Role: "tool", Tool: name, CallID: id, Status: provider.StatusOf(!part.Get("isError").Bool())}
			result.SetContent(part.Get("result"))
			result.SetOutcome(part.Get("result"))
			results = append(results, result)
		default:
			m.SetContent(part)
		}
	}
	return m, results
}
