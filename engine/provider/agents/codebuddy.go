package agents

// CodeBuddy's editor was checked against a made-up sample, and its CLI against
// a description of its format alone.

import (
	"cmp"
	"path/filepath"
	"strings"

	"ctx/engine/provider"
	"ctx/engine/record"
)

func codebuddy() *provider.Provider {
	return &provider.Provider{
		Name: "codebuddy", Title: "CodeBuddy",
		ResumeWith: []string{"codebuddy", "--resume"},
		Places: func(env provider.Env) []string {
			places := []string{env.InHome(".codebuddy/projects"), env.InHome(".workbuddy/projects"), env.InVar("CODEBUDDY_CONFIG_DIR", "projects")}
			for _, data := range env.Data("CodeBuddyExtension/Data") {
				places = append(places, matching(data, "history", "*/history", "*/*/history", "*/*/*/history")...)
			}
			return places
		},
		Narrow: []provider.Narrowing{{Root: "history", To: "*/*/index.json"}},
		Formats: []provider.Format{{
			Files:  []string{"projects/*/*.jsonl", "subagents/*.jsonl"},
			Sniff:  mentions(`"type":"message"`, `"input_text"`, `"sessionId":`, `"providerData":`),
			Reader: provider.Log(readCodebuddyLine),
		}, {
			Files:  []string{"history/*/*/index.json"},
			Beside: func(path string) []string { return []string{nextTo(path, "messages"), nextTo(path, "../index.json")} },
			Quiet:  true,
			Reader: provider.Document(readCodebuddyEditor),
		}},
	}
}

func readCodebuddyLine(_ *struct{}, o *provider.Output, line provider.JSON) {
	base := record.Event{Time: line.Get("timestamp").Time(), Cwd: line.Get("cwd").Str()}
	s := record.Session{Cwd: base.Cwd, Model: line.Get("providerData.model").Str()}
	if folderName(o.Path) == "subagents" {
		s.Parent, s.Relation = filepath.Base(nextTo(o.Path, "..")), record.Subagent
	}
	kind, m := line.Get("type").Str(), chatMessage{role: "assistant"}
	switch kind {
	case "message":
		m = parseChat(line)
		if m.role == "" {
			m = parseChat(line.Get("message"))
		}
		if line.Get("providerData.skipRun").Bool() || line.Get("providerData.isMeta").Bool() {
			base.Flags |= record.Injected
		}
	case "reasoning":
		m.reasoning, _ = provider.Flatten(cmp.Or(line.Get("rawContent"), line.Get("content")))
	case "function_call":
		m.calls = []chatCall{{cmp.Or(line.Get("name").Str(), "tool"), line.Get("callId").Str(), line.Get("arguments").Verbatim()}}
	case "function_call_result":
		m = chatMessage{role: "tool", tool: line.Get("name").Str(), callID: line.Get("callId").Str()}
		m.setContent(line.Get("output"))
		if line.Get("status").Exists() {
			m.status = provider.StatusOf(line.Get("status").Str() == "completed" && line.Get("providerData.toolResult.error").IsNull())
		}
	case "ai-title", "custom-title", "topic":
		s.Title = cmp.Or(line.Get("customTitle").Str(), line.Get("aiTitle").Str(), line.Get("topic").Str())
	case "summary", "file-history-snapshot", "turn-metrics":
	default:
		o.Unknown("record", kind, line.Raw())
	}
	o.Session(s)
	addCodebuddyMessage(o, o.Key(base.Time, kind), base, m)
}

// addCodebuddyMessage parts a prompt from the context that the program put around it.
func addCodebuddyMessage(o *provider.Output, key string, base record.Event, m chatMessage) {
	if query, found := provider.Between(m.text, "user_query"); found && m.role == "user" {
		o.Event(key+"/context", attached(base, strings.Replace(m.text, "<user_query>"+query+"</user_query>", "", 1)))
		m.text = strings.TrimSpace(query)
	}
	m.add(o, key, base, "user_info", "project_context", "project_layout", "system_reminder", "system-reminder", "additional_data")
}

func readCodebuddyEditor(o *provider.Output, index provider.JSON) {
	id := folderName(o.Path)
	entry := indexEntry(nextTo(o.Path, "../index.json"), id)
	base := record.Event{Time: entry.Get("createdAt").Time()}
	o.Session(record.Session{Native: id, Title: entry.Get("name").Str(), Started: base.Time})
	for n, listed := range index.Get("messages").Items() {
		key := listed.Get("id").Str()
		file := provider.ReadJSON(nextTo(o.Path, "messages/"+filepath.Base(key)+".json"))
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
		m.role = cmp.Or(file.Get("role").Str(), listed.Get("role").Str())
		if m.role == "user" && base.Cwd == "" {
			// The folder's name is only a hash of the path.
			_, rest, _ := strings.Cut(m.text, "\nWorkspace Folder: ")
			base.Cwd, _, _ = strings.Cut(rest, "\n")
		}
		o.Session(record.Session{Cwd: base.Cwd, Model: body.Get("model").Str()})
		if m.role != "tool" || len(results) == 0 {
			addCodebuddyMessage(o, key, base, m)
		}
		for i, result := range results {
			result.add(o, provider.Part(key+"/result", i), base)
		}
	}
}

func codebuddyParts(content provider.JSON) (m chatMessage, results []chatMessage) {
	for _, part := range content.Items() {
		name, id := cmp.Or(part.Get("toolName").Str(), "tool"), part.Get("toolCallId").Str()
		switch part.Get("type").Str() {
		case "tool-call":
			m.calls = append(m.calls, chatCall{name, id, cmp.Or(part.Get("args"), part.Get("input")).Verbatim()})
		case "tool-result":
			result := chatMessage{role: "tool", tool: name, callID: id, status: provider.StatusOf(!part.Get("isError").Bool())}
			result.setContent(part.Get("result"))
			result.setOutcome(part.Get("result"))
			results = append(results, result)
		default:
			m.setContent(part)
		}
	}
	return m, results
}
