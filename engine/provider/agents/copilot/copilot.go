// Package copilot reads the event logs of GitHub Copilot: its CLI's, and those that it keeps in VS Code.
package copilot

// Copilot CLI was checked against a recording of 1.0 and the event schema of its SDK.

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"ctx/engine/excerpt"
	"ctx/engine/provider"
	"ctx/engine/provider/agenthome"
	"ctx/engine/provider/agents/internal/disk"
	"ctx/engine/provider/agents/internal/emit"
	"ctx/engine/record"
)

// Provider describes Copilot CLI.
func Provider() *provider.Provider {
	return &provider.Provider{
		Name: "copilot-cli", Title: "GitHub Copilot CLI", Aliases: []string{"github-copilot", "copilot"},
		SessionEnv: []string{"COPILOT_AGENT_SESSION_ID"},
		ResumeWith: []string{"copilot", "--resume"},
		OpenWith:   []string{"copilot", "--interactive"},
		Places: func(env provider.Env) []string {
			older := env.InVar("XDG_STATE_HOME", ".copilot/session-state")
			return append(env.InAgent(agenthome.Copilot, "session-state"), older)
		},
		Formats: []provider.Format{{
			Files:  []string{"session-state/*/events.jsonl", "session-state/*.jsonl"},
			Sniff:  func(head string) bool { return isEventLog(head) && !isFromEditor(head) },
			Side:   sideFiles,
			Copies: true,
			Reader: provider.Log((*eventLog).read),
		}},
	}
}

func isEventLog(head string) bool { return gjson.Get(head, "type").Str == "session.start" }

func isFromEditor(head string) bool { return gjson.Get(head, "data.vscodeVersion").Exists() }

// EditorFormat is the log that Copilot keeps of a chat in VS Code. FolderOf gives
// the working folder of a log that names none.
func EditorFormat(folderOf func(log string) string) provider.Format {
	return provider.Format{
		Files: []string{"GitHub.copilot-chat/transcripts/*.jsonl"},
		Sniff: func(head string) bool { return isEventLog(head) && isFromEditor(head) },
		Reader: provider.Log(func(c *eventLog, o *provider.Output, line provider.JSON) {
			if c.Main == "" {
				c.Cwd = folderOf(o.Path)
			}
			c.read(o, line)
		}),
	}
}

// eventLog reads lines of {type, id, timestamp, data}. Those of sub-agents lie
// among their parent's.
type eventLog struct {
	Main   string `json:"main,omitempty"` // the session that the file is for
	Cwd    string `json:"cwd,omitempty"`
	Branch string `json:"branch,omitempty"`
	// Requested lists the calls that the model asked for and that have not started.
	Requested []string `json:"requested,omitempty"`
	Reasoned  string   `json:"reasoned,omitempty"` // a hash of the latest reasoning, which may come twice
	// Used is each model's tokens so far, as the last run left them.
	Used map[string]record.Tokens `json:"used,omitempty"`
}

func (c *eventLog) read(o *provider.Output, line provider.JSON) {
	kind, data := line.Get("type").Str(), line.Get("data")
	if c.Main == "" {
		c.Main = cmp.Or(data.Get("sessionId").Str(), o.Native())
		if folder := filepath.Dir(o.Path); disk.FolderName(folder) == "session-state" {
			c.Main = filepath.Base(folder)
		}
	}
	say := func(role record.Role, what record.Type, flags record.Flags, text string) {
		key, base := c.enter(o, line)
		base.Flags |= flags
		o.Event(key, provider.Said(base, role, what, text))
	}
	switch kind {
	case "session.start", "session.resume", "session.context_changed":
		c.describe(o, data)
	case "session.shutdown":
		c.describe(o, data)
		c.countTokens(o, line)
	case "session.title_changed":
		c.enter(o, line)
		o.Session(record.Session{Title: data.Get("title").Str()})
	case "subagent.started":
		native := cmp.Or(line.Get("agentId"), data.Get("toolCallId")).Str()
		o.Session(c.subagent(native, line.Get("timestamp").Time()))
		o.Session(record.Session{Title: data.Get("agentDescription").Str()})
	case "user.message":
		c.prompt(o, line)
	case "assistant.message", "assistant.reasoning":
		c.answer(o, line)
	case "tool.execution_start", "tool.user_requested":
		c.start(o, line)
	case "tool.execution_complete":
		c.result(o, line)
	case "session.compaction_complete":
		say(record.Assistant, record.Summary, 0, data.Get("summaryContent").Str())
	case "session.task_complete":
		say(record.Assistant, record.Message, 0, data.Get("summary").Str())
	case "session.error", "session.warning":
		say(record.System, record.Notice, 0, data.Get("message").Str())
	case "system.notification":
		say(record.System, record.Notice, record.Injected, data.Get("content").Str())
	case "abort":
		say(record.System, record.Notice, record.Interrupted, data.Get("reason").Str())
	case "session.snapshot_rewind":
		key, base := c.enter(o, line)
		o.Event(key, emit.Rewound(base))
	default:
		// There are over a hundred types, and each release brings more. Only a new
		// one that has something to say is worth a report.
		if family, _, dotted := strings.Cut(kind, "."); !dotted || data.Get("content").IsString() && !slices.Contains([]string{"system", "skill", "instruction"}, family) {
			o.Unknown("record", kind, line.Raw())
		}
	}
}

// describe takes in what a run says of its session as it starts, moves or ends.
func (c *eventLog) describe(o *provider.Output, data provider.JSON) {
	context := cmp.Or(data.Get("context"), data)
	if cwd := context.Get("cwd").Str(); cwd != "" {
		c.Cwd, c.Branch = cwd, context.Get("branch").Str()
	}
	s := record.Session{
		Native: c.Main, Cwd: c.Cwd, Branch: c.Branch, Commit: context.Get("headCommit").Str(), Started: data.Get("startTime").Time(),
		Version: data.Get("copilotVersion").Str(), Model: data.Get("selectedModel").Str(), Title: titleOf(o.Path),
	}
	if repository := context.Get("repository").Str(); repository != "" && context.Get("hostType").Str() != "ado" {
		s.Remote = "https://" + cmp.Or(context.Get("repositoryHost").Str(), "github.com") + "/" + repository
	}
	o.Session(s)
}

// countTokens reads the counts that a run logs as it ends, the only ones in the log. They
// include the sub-agents', and go on from those of the run before, except in early versions.
func (c *eventLog) countTokens(o *provider.Output, line provider.JSON) {
	key, base := c.enter(o, line)
	used := map[string]record.Tokens{}
	for model, metrics := range line.Get("data.modelMetrics").Fields() {
		total, before := emit.CamelTokens.Read(metrics.Get("usage")), c.Used[model]
		used[model] = total
		if before.Minus(total).IsZero() {
			total = total.Minus(before)
		}
		emit.AddTotal(o, key+"/"+model, base, model, total)
	}
	if len(used) > 0 {
		c.Used = used
	}
}

// titleOf returns the session's name, from its side file.
func titleOf(transcript string) string {
	var workspace struct{ Name, Summary string }
	disk.ReadYAML(disk.NextTo(transcript, "workspace.yaml"), &workspace)
	return cmp.Or(workspace.Name, workspace.Summary)
}

func (c *eventLog) subagent(native string, time int64) record.Session {
	return record.Session{Native: native, Parent: c.Main, Relation: record.Subagent, Cwd: c.Cwd, Branch: c.Branch, Started: time}
}

// enter makes the line's session current, and returns the key of the line and
// what its events have in common.
func (c *eventLog) enter(o *provider.Output, line provider.JSON) (key string, base record.Event) {
	base = record.Event{Time: line.Get("timestamp").Time(), Cwd: c.Cwd, Branch: c.Branch}
	s := record.Session{Native: c.Main}
	if agent := cmp.Or(line.Get("agentId"), line.Get("data.parentToolCallId")).Str(); agent != "" {
		s = c.subagent(agent, base.Time)
	}
	s.Model = line.Get("data.model").Str()
	o.Session(s)
	key = line.Get("id").Str()
	if key == "" {
		key = o.Native() + "/" + o.Key(base.Time, "line")
	}
	return key, base
}

func (c *eventLog) prompt(o *provider.Output, line provider.JSON) {
	key, base := c.enter(o, line)
	data := line.Get("data")
	e := provider.Said(base, record.User, record.Message, data.Get("content").Str())
	// A sub-agent's brief comes from "agent-<id>", and is its request.
	if source := data.Get("source").Str(); data.Get("isAutopilotContinuation").Bool() || excerpt.HasAnyPrefix(source, "skill", "system", "hook", "instruction") {
		e.Flags |= record.Injected
	}
	for _, attachment := range data.Get("attachments").Items() {
		e.Omitted = emit.OmitMedia(e.Omitted, attachment.Get("mimeType").Str(), len(attachment.Raw()))
	}
	o.Prompt(key, e, "reminder", "system_reminder", "system_notification")
}

func (c *eventLog) answer(o *provider.Output, line provider.JSON) {
	key, base := c.enter(o, line)
	data := line.Get("data")
	o.Reply(cmp.Or(data.Get("apiCallId").Str(), key), data.Get("model").Str(), record.Tokens{})
	text, reasoning := data.Get("content").Str(), data.Get("reasoningText").Str()
	if line.Get("type").Str() == "assistant.reasoning" {
		text, reasoning = "", text
	}
	e := provider.Said(base, record.Assistant, record.Reasoning, "")
	if sum := provider.Hash(reasoning); sum != c.Reasoned {
		e.Text, c.Reasoned = reasoning, sum
	}
	e.Omitted = provider.Omit(nil, provider.EncryptedReasoning, len(data.Get("reasoningOpaque").Str())+len(data.Get("encryptedContent").Str()))
	o.Event(key+"/reasoning", e)
	o.Event(key, provider.Said(base, record.Assistant, record.Message, text))
	for n, request := range data.Get("toolRequests").Items() {
		id := request.Get("toolCallId").Str()
		c.Requested = emit.AppendRecent(c.Requested, id, 64)
		o.Event(provider.Part(key+"/call", n), provider.Call(base, request.Get("name").Str(), id, request.Get("arguments").Verbatim()))
	}
}

// start adds a call that no message has asked for.
func (c *eventLog) start(o *provider.Output, line provider.JSON) {
	data := line.Get("data")
	id := data.Get("toolCallId").Str()
	if i := slices.Index(c.Requested, id); i >= 0 {
		c.Requested = slices.Delete(c.Requested, i, i+1)
		return
	}
	key, base := c.enter(o, line)
	if line.Get("type").Str() == "tool.user_requested" {
		base.Flags, c.Requested = record.ByUser, emit.AppendRecent(c.Requested, id, 64)
	}
	o.Event(key, provider.Call(base, data.Get("toolName").Str(), id, data.Get("arguments").Verbatim()))
}

func (c *eventLog) result(o *provider.Output, line provider.JSON) {
	key, base := c.enter(o, line)
	data := line.Get("data")
	if data.Get("isUserRequested").Bool() {
		base.Flags = record.ByUser
	}
	// Its detailedContent is for display, and shows a diff even for a view.
	text := provider.Join(data.Get("result.content").Str(), cmp.Or(data.Get("error.message"), data.Get("error")).Str())
	e := provider.Result(base, data.Get("toolCallId").Str(), text, provider.StatusOf(data.Get("success").Bool()))
	if code := data.Get("shellExecution.exitCode"); code.IsNumber() {
		provider.SetExit(&e, code.Int())
	} else if strings.HasSuffix(text, ">") {
		emit.ExitAfter(&e, text, " with exit code ", ">")
	}
	for _, binary := range data.Get("result.binaryResultsForLlm").Items() {
		e.Omitted = emit.OmitMedia(e.Omitted, binary.Get("mimeType").Str(), len(binary.Raw()))
	}
	o.Event(key, e)
}

// sideFiles returns the rest of a session's folder. Older versions kept each session in one file.
func sideFiles(path, native string) []string {
	if filepath.Base(path) != "events.jsonl" {
		return nil
	}
	return disk.Kept("workspace.yaml", "plan.md", "checkpoints", "files")(path, native)
}
