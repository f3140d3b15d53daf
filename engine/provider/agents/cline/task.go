package cline

// Task folders are what the editor extensions of Cline and its forks write. They
// were checked against made-up samples and parts of Cline's source, but no recording.

import (
	"cmp"
	"path/filepath"
	"strings"

	"ctx/engine/excerpt"
	"ctx/engine/provider"
	"ctx/engine/provider/agents/internal/disk"
	"ctx/engine/provider/agents/internal/emit"
	"ctx/engine/provider/agents/internal/locate"
	"ctx/engine/record"
)

// Roo describes Roo Code.
func Roo() *provider.Provider {
	return WithTasks(&provider.Provider{
		Name: "roo", Title: "Roo Code", Aliases: []string{"roo-code"},
		Places: func(env provider.Env) []string {
			places := []string{env.InHome(".vscode-mock/global-storage/tasks")}
			for _, user := range locate.EditorUserFolders(env) {
				places = append(places, provider.Under(locate.FolderSetting(env, provider.Under(user, "settings.json"), "roo-cline.customStoragePath"), "tasks"))
			}
			return places
		},
	}, "rooveterinaryinc.roo-cline", "rooveterinaryinc.roo-code-nightly")
}

// WithTasks adds to p the task folders of its editor extensions.
func WithTasks(p *provider.Provider, extensions ...string) *provider.Provider {
	others := p.Places
	p.Places = func(env provider.Env) []string {
		places := others(env)
		for _, user := range locate.EditorUserFolders(env) {
			for _, extension := range extensions {
				places = append(places, provider.Under(user, "globalStorage/"+extension+"/tasks"))
			}
		}
		return places
	}
	p.Formats = append(p.Formats, provider.Format{
		Files:  []string{"api_conversation_history.json", "claude_messages.json"},
		Beside: disk.SideFile("history_item.json"),
		Side:   disk.Kept("history_item.json", "ui_messages.json", "task_metadata.json"),
		Reader: provider.Document(readTask),
	})
	return p
}

// taskReader reads a list of {role, content} in Anthropic's blocks.
type taskReader struct {
	*provider.Output
	base  record.Event
	model string // the latest
	seen  emit.ContentKeys
	tools map[string]string // the name for each call's id
	last  string            // the id of the latest call
}

func readTask(o *provider.Output, messages provider.JSON) {
	folder := filepath.Dir(o.Path)
	item := provider.ReadJSON(filepath.Join(folder, "history_item.json"))
	s := record.Session{
		Native: filepath.Base(folder), Parent: item.Get("parentTaskId").Str(),
		Cwd: cmp.Or(item.Get("workspace").Str(), item.Get("cwd").Str(), taskFolderIn(messages.Get("0.content"))),
	}
	if s.Cwd == "" {
		for _, listed := range provider.ReadJSON(filepath.Join(folder, "..", "..", "state", "taskHistory.json")).Items() {
			if listed.Get("id").Str() == s.Native {
				s.Cwd = listed.Get("cwdOnTaskInitialization").Str()
			}
		}
	}
	emit.MarkSubagent(&s)
	var times map[int]int64
	s.Started = messages.Get("0.ts").Time()
	if s.Started == 0 {
		times = taskTimes(folder)
		s.Started = cmp.Or(times[0], item.Get("ts").Time())
	}
	o.Session(s)

	r := taskReader{Output: o, base: record.Event{Time: s.Started, Cwd: s.Cwd}, seen: emit.ContentKeys{}, tools: map[string]string{}}
	for n, message := range messages.Items() {
		o.Position, r.base.Time = uint64(n), cmp.Or(message.Get("ts").Time(), times[n], r.base.Time)
		r.message(message)
	}
	emit.AddTotal(o, "tokens", r.base, r.model, taskTokens(folder, item))
}

var taskTokenNames = emit.TokenNames{Input: "tokensIn", Output: "tokensOut", CacheRead: "cacheReads", CacheWrite: "cacheWrites", InputHasCache: true}

// taskTokens sums the counts that the screen showed for each request, or else takes the task's own total.
func taskTokens(folder string, item provider.JSON) (sum record.Tokens) {
	for _, shown := range provider.ReadJSON(filepath.Join(folder, "ui_messages.json")).Items() {
		if kind := shown.Get("say").Str(); kind == "api_req_started" || kind == "deleted_api_reqs" {
			sum = sum.Plus(taskTokenNames.Read(provider.ParseJSON(shown.Get("text").Str())))
		}
	}
	return cmp.Or(sum, taskTokenNames.Read(item))
}

// taskFolderIn returns the working folder that the first prompt tells the model of.
func taskFolderIn(prompt provider.JSON) string {
	text, _ := provider.Flatten(prompt)
	for _, heading := range [...]string{"\n# Current Working Directory (", "\n# Current Workspace Directory ("} {
		_, rest, _ := strings.Cut(text, heading)
		if folder, _, found := strings.Cut(rest, ") Files"); found && !strings.HasPrefix(folder, "Primary: ") {
			return folder
		}
	}
	return ""
}

// taskTimes dates messages by what the screen showed. Each item there names the
// last message that existed when it appeared.
func taskTimes(folder string) map[int]int64 {
	times := map[int]int64{}
	for i, shown := range provider.ReadJSON(filepath.Join(folder, "ui_messages.json")).Items() {
		index := shown.Get("conversationHistoryIndex")
		if i == 0 {
			times[0] = shown.Get("ts").Time()
		} else if index.Exists() && index.Int() >= 0 {
			times[int(index.Int())+1] = shown.Get("ts").Time()
		}
	}
	return times
}

func (r *taskReader) message(message provider.JSON) {
	r.model = cmp.Or(message.Get("modelInfo.modelId").Str(), message.Get("model").Str(), r.model)
	r.Session(record.Session{Model: r.model})
	base := provider.Said(r.base, record.User, record.Message, "")
	if message.Get("role").Str() == "assistant" {
		base.Role = record.Assistant
	}
	var resultKey string
	var result record.Event // as text, it goes on over several blocks
	for _, block := range cmp.Or(message.Get("content"), message.Get("text")).Items() {
		if kind := block.Get("type").Str(); kind == "thoughtSignature" {
			continue
		} else if kind == "reasoning" || message.Get("type").Str() == "reasoning" {
			r.Event(r.key(block), provider.Said(base, record.Assistant, record.Reasoning, cmp.Or(block.Get("text"), block).Str()))
			continue
		}
		for key, e := range r.Blocks(r.key(block), base, block) {
			name, body, isResult := cutTaskResult(e.Text)
			switch {
			case e.Type == record.ToolCall:
				r.call(key, e)
			case e.Type == record.ToolOutput:
				e.Tool, e.Text = r.tools[e.CallID], body
				r.result(key, e)
			case message.Get("isSummary").Bool():
				r.Event(key, provider.Said(e, record.Assistant, record.Summary, e.Text))
			case e.Role == record.Assistant:
				r.answer(key, e)
			case isResult:
				r.result(resultKey, result)
				resultKey, result = key, provider.Result(e, r.last, body, record.OK)
				result.Tool = name
			case resultKey != "" && !excerpt.HasAnyPrefix(e.Text, "<environment_details>", "<user_message>", "<task>", "[TASK RESUMPTION]"):
				result.Text, result.Omitted = provider.Join(result.Text, e.Text), append(result.Omitted, e.Omitted...)
			default:
				r.result(resultKey, result)
				resultKey = ""
				r.prompt(key, e)
			}
		}
	}
	r.result(resultKey, result)
}

// prompt tells what the person typed from the program's text around it.
func (r *taskReader) prompt(key string, e record.Event) {
	if start := strings.Index(e.Text, "<environment_details>"); start >= 0 { // open tabs, the time and a file listing
		e.Omitted = provider.Omit(e.Omitted, provider.Instructions, len(e.Text)-start)
		e.Text = e.Text[:start]
	}
	typed, rest := cutTyped(e.Text)
	if typed == "" && !excerpt.HasAnyPrefix(strings.TrimSpace(rest), "[ERROR]", "[TASK RESUMPTION]", "# TODO LIST", "# task_progress", "<explicit_instructions", "<hook_context") {
		typed, rest = rest, ""
	}
	if typed != "" {
		r.Event(key, provider.Said(r.base, record.User, record.Message, typed))
	}
	e.Text, e.Flags = rest, record.Injected
	r.Event(key+"/context", e)
}

// cutTyped takes the person's own words out of the tag that the program puts them in.
func cutTyped(text string) (typed, rest string) {
	for _, tag := range [...]string{"task", "user_message", "feedback", "answer"} {
		before, after, opened := strings.Cut(text, "<"+tag+">")
		if typed, after, closed := strings.Cut(after, "</"+tag+">"); opened && closed {
			return strings.TrimSpace(typed), strings.TrimSpace(before + after)
		}
	}
	return "", text
}

// key names a block by its content. Messages have no ids, and after a rewind new
// ones take the places of the old.
func (r *taskReader) key(block provider.JSON) string { return r.seen.Key(provider.Hash(block.Raw())) }
