package agents

// Junie was checked against a made-up sample, and a published list of its events.

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"

	"ctx/engine/provider"
	"ctx/engine/provider/agents/internal/disk"
	"ctx/engine/provider/agents/internal/emit"
	"ctx/engine/record"
)

func junie() *provider.Provider {
	return &provider.Provider{
		Name: "junie", Title: "Junie",
		ResumeWith: []string{"junie", "--resume", "--session-id"},
		Places: func(env provider.Env) []string {
			return []string{env.InHome(".junie/sessions"), env.InVar("JUNIE_HOME", "sessions")}
		},
		Narrow: []provider.Narrowing{{Root: "sessions", To: "*/events.jsonl"}},
		Formats: []provider.Format{{
			Files:  []string{"sessions/*/events.jsonl"},
			Sniff:  disk.ContainsAll(`{"kind":"UserPromptEvent"`),
			Reader: provider.Lines((*junieLog).read),
		}},
	}
}

// junieLog reads updates of the screen, where a block comes again as it fills in.
// Most others are status, and some hold the whole environment, so none is kept.
type junieLog struct {
	base   record.Event
	blocks []junieBlock             // of this turn, each as it last was
	places map[string]int           // in blocks, by key; -1 for those of earlier turns
	used   map[string]record.Tokens // in this turn, by model
	turns  int                      // that have ended
}

type junieBlock struct {
	key      string
	position uint64
	base     record.Event
	value    provider.JSON
}

func (j *junieLog) read(o *provider.Output, line provider.JSON) {
	if j.places == nil {
		id := disk.FolderName(o.Path)
		entry := disk.IndexEntry(disk.NextTo(o.Path, "../index.jsonl"), id)
		j.base, j.places = record.Event{Time: entry.Get("createdAt").Time(), Cwd: entry.Get("projectDir").Str()}, map[string]int{}
		o.Session(record.Session{Native: id, Title: entry.Get("taskName").Str(), Cwd: j.base.Cwd, Started: j.base.Time})
	}
	j.base.Time = cmp.Or(line.Get("timestampMs").Time(), line.Get("timestamp").Time(), j.base.Time)
	event := cmp.Or(line.Get("event.agentEvent"), line)
	switch kind := event.Get("kind").Str(); kind {
	case "UserPromptEvent", "UserResponseEvent":
		j.End(o)
		o.Event(o.Key(0, "prompt"), provider.Said(j.base, record.User, record.Message, event.Get("prompt").Str()))
	case "SessionTitleSetEvent", "AgentTaskNameUpdatedEvent":
		o.Session(record.Session{Title: event.Get("name").Str()})
	case "CurrentDirectoryUpdatedEvent":
		j.base.Cwd = cmp.Or(event.Get("currentDirectory").Str(), j.base.Cwd)
		o.Session(record.Session{Cwd: j.base.Cwd})
	case "LlmResponseMetadataEvent":
		o.Session(record.Session{Model: event.Get("modelUsage.0.model").Str()})
		for _, usage := range event.Get("modelUsage").Items() {
			j.count(usage.Get("model").Str(), junieTokens.Read(usage))
		}
	default:
		if strings.HasSuffix(kind, "BlockUpdatedEvent") || kind == "AgentFailureEvent" || kind == "CancelAgentEvent" {
			j.hold(o, strings.TrimSuffix(kind, "BlockUpdatedEvent"), event)
		} else if kind == "" || event.Get("prompt").Exists() {
			o.Unread("event", kind, event)
		}
	}
}

func (j *junieLog) hold(o *provider.Output, kind string, event provider.JSON) {
	key := kind + "/" + event.Get("stepId").Str()
	if strings.HasSuffix(key, "/") {
		key = o.Key(0, kind)
	}
	if place, held := j.places[key]; held && place >= 0 {
		j.blocks[place].value = event
		return
	} else if held {
		key = o.Key(0, key) // a later turn has used the id again
	}
	j.places[kind+"/"+event.Get("stepId").Str()] = len(j.blocks)
	j.blocks = append(j.blocks, junieBlock{key, o.Position, j.base, event})
}

func (j *junieLog) count(model string, tokens record.Tokens) {
	if j.used == nil {
		j.used = map[string]record.Tokens{}
	}
	j.used[model] = j.used[model].Plus(tokens)
}

// End adds the turn's blocks, and its tokens: several models work on a turn, and no block names its own.
func (j *junieLog) End(o *provider.Output) {
	position := o.Position
	for _, block := range j.blocks {
		o.Position = block.position
		block.add(o)
	}
	for _, model := range slices.Sorted(maps.Keys(j.used)) {
		emit.AddTotal(o, "tokens/"+strconv.Itoa(j.turns)+"/"+model, j.base, model, j.used[model])
	}
	j.used, j.turns = nil, j.turns+1
	for key := range j.places {
		j.places[key] = -1
	}
	o.Position, j.blocks = position, nil
}

func (b *junieBlock) add(o *provider.Output) {
	text := func(name string) string { return b.value.Get(name).Str() }
	output := cmp.Or(text("output"), text("details"))
	switch kind := strings.TrimSuffix(text("kind"), "BlockUpdatedEvent"); kind {
	case "Result", "Markdown":
		o.Event(b.key, provider.Said(b.base, record.Assistant, record.Message, cmp.Or(text("result"), text("text"))))
	case "AgentThought":
		o.Event(b.key, provider.Said(b.base, record.Assistant, record.Reasoning, text("text")))
	case "AgentFailureEvent":
		o.Event(b.key, provider.Said(b.base, record.System, record.Notice, text("message")))
	case "CancelAgentEvent":
		o.Event(b.key, emit.Interrupted(b.base))
	case "Terminal":
		b.tool(o, b.key, "terminal", emit.CommandArguments(text("command")), output)
	case "FileChanges":
		for n, change := range b.value.Get("changes").Items() {
			path := cmp.Or(change.Get("afterRelativePath").Str(), change.Get("beforeRelativePath").Str())
			edit := emit.EditBetween(path, change.Get("beforeContent.text").Str(), change.Get("afterContent.text").Str())
			b.tool(o, provider.Part(b.key, n), "edit", emit.AsArguments(edit), "")
		}
	default:
		b.tool(o, b.key, cmp.Or(text("toolName"), kind, "tool"), b.value.Without("kind", "stepId", "status", "agent", "details", "output", "toolName"), output)
	}
}

func (b *junieBlock) tool(o *provider.Output, key, name, arguments, output string) {
	o.Event(key, provider.Call(b.base, name, key, arguments))
	result := provider.Result(b.base, key, output, 0)
	switch b.value.Get("status").Str() {
	case "COMPLETED", "FINISHED":
		result.Status = record.OK
	case "FAILED", "CANCELED", "REJECTED":
		result.Status = record.Failed
	}
	emit.TakeExit(&result, b.value.Get("exitCode"))
	if result.Status != 0 || output != "" {
		o.Event(key+"/result", result)
	}
}

var junieTokens = emit.TokenNames{
	Input: "inputTokens", Output: "outputTokens", CacheRead: "cacheInputTokens", CacheWrite: "cacheCreateTokens",
}
