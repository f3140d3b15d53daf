package agents

// Mux was checked against a made-up sample and the schema in its source.

import (
	"cmp"
	"iter"
	"path/filepath"
	"strings"

	"ctx/engine/provider"
	"ctx/engine/provider/agents/internal/disk"
	"ctx/engine/provider/agents/internal/emit"
	"ctx/engine/provider/agents/internal/openai"
	"ctx/engine/record"
)

func mux() *provider.Provider {
	return &provider.Provider{
		Name: "mux", Title: "Mux",
		Places: func(env provider.Env) []string {
			return []string{env.InHome(".mux/sessions"), env.InHome(".cmux/sessions"), env.InVar("MUX_ROOT", "sessions")}
		},
		Narrow: []provider.Narrowing{
			{Root: "sessions", To: "*/chat*.jsonl"}, {Root: "sessions", To: "*/partial.json"}, {Root: "sessions", To: "*/subagent-transcripts"},
		},
		Formats: []provider.Format{{
			Files:    []string{"chat.jsonl", "chat-archive.jsonl", "sessions/*/partial.json", "subagent-transcripts/*/partial.json"},
			Sniff:    disk.ContainsAll(`"parts":`, `"historySequence":`, `"workspaceId":`),
			Side:     func(folder, _ string) []string { return []string{filepath.Join(folder, "metadata.json")} },
			Indirect: true,
			Reader:   provider.Folder(readMux),
		}},
	}
}

// readMux reads the archive, the chat and the message being streamed. A message
// keeps its id, and so its keys, as it moves from one file to the next.
func readMux(o *provider.Output, files iter.Seq2[string, string]) {
	s := muxSession(filepath.Join(o.Path, "chat.jsonl"))
	for path, text := range files {
		if filepath.Base(path) != "partial.json" {
			for message := range disk.ObjectsIn(o, text) {
				addMuxMessage(o, s, message)
			}
		} else if partial := o.JSON(text); partial.Exists() && !muxLogged(disk.NextTo(path, "chat.jsonl"), partial) {
			addMuxMessage(o, s, partial)
		}
	}
}

// muxLogged reports whether the chat has as much of a message as its partial form.
func muxLogged(chat string, partial provider.JSON) bool {
	id, size := partial.Get("id").Raw(), len(partial.Get("parts").Raw())
	for line := range strings.Lines(string(provider.ReadTail(chat, int64(size)+1<<20))) {
		if strings.Contains(line, id) {
			if logged := provider.ParseJSON(line); logged.Get("id").Raw() == id && len(logged.Get("parts").Raw()) >= size {
				return true
			}
		}
	}
	return false
}

func muxSession(path string) record.Session {
	meta, home := provider.ReadJSON(disk.NextTo(path, "metadata.json")), disk.NextTo(path, "../..")
	s := record.Session{Native: disk.FolderName(path), Title: cmp.Or(meta.Get("title").Str(), meta.Get("name").Str()), Cwd: meta.Get("projectPath").Str()}
	if filepath.Base(disk.NextTo(path, "..")) == "subagent-transcripts" {
		s.Parent, home = filepath.Base(home), provider.Under(home, "../..")
	}
	for _, project := range provider.ReadJSON(filepath.Join(home, "config.json")).Get("projects").Items() {
		for _, workspace := range project.Get("1.workspaces").Items() {
			if workspace.Get("id").Str() == s.Native {
				s.Title = cmp.Or(workspace.Get("title").Str(), workspace.Get("name").Str(), s.Title)
				s.Cwd = cmp.Or(workspace.Get("path").Str(), s.Cwd, project.Get("0").Str())
				s.Parent, s.Started = cmp.Or(workspace.Get("parentWorkspaceId").Str(), s.Parent), workspace.Get("createdAt").Time()
			}
		}
	}
	emit.MarkSubagent(&s)
	return s
}

func addMuxMessage(o *provider.Output, s record.Session, message provider.JSON) {
	meta := message.Get("metadata")
	s.Model = meta.Get("model").Str()
	o.Session(s)
	base := record.Event{
		Role: emit.Role(message.Get("role").Str()), Type: record.Message, Cwd: s.Cwd,
		Time: cmp.Or(meta.Get("timestamp").Time(), message.Get("createdAt").Time()),
	}
	if meta.Get("synthetic").Bool() {
		base.Flags |= record.Injected
	}
	if compacted := meta.Get("compacted"); compacted.Bool() || compacted.IsString() {
		base.Type = record.Summary
	}
	id := message.Get("id").Str()
	if id == "" {
		id = provider.Hash(message.Raw())
	}
	if base.Role == record.Assistant {
		o.Reply(id, s.Model, muxTokens.Read(meta))
	}
	addMuxParts(o, id, base, message.Get("parts"))
	o.Event(id+"/error", provider.Said(base, record.System, record.Notice, meta.Get("error").Str()))
}

// addMuxParts joins neighbouring parts of one type, which are pieces of a stream.
func addMuxParts(o *provider.Output, id string, base record.Event, parts provider.JSON) {
	var text strings.Builder
	last, seen := "", emit.ContentKeys{}
	flush := func() {
		e := base
		if text.Len() > 0 {
			e.Text = text.String()
			if last == "reasoning" {
				e.Type = record.Reasoning
			}
			emit.AddCopyable(o, seen.Key(id+"/"+last), e)
		}
		text.Reset()
	}
	for _, part := range parts.Items() {
		if kind := part.Get("type").Str(); kind != last {
			flush()
			last, base.Time = kind, cmp.Or(part.Get("timestamp").Time(), base.Time)
		}
		switch last {
		case "text", "reasoning":
			text.WriteString(part.Get("text").Str())
		case "file", "image":
			e := base
			e.Omitted = emit.OmitMedia(nil, part.Get("mediaType").Str(), len(part.Raw()))
			emit.AddCopyable(o, seen.Key(id+"/file"), e)
		case "dynamic-tool":
			addMuxTool(o, seen.Key(id+"/tool"), base, part)
		default:
			o.Unknown("part", last, part.Raw())
		}
	}
	flush()
}

func addMuxTool(o *provider.Output, key string, base record.Event, part provider.JSON) {
	id, output := part.Get("toolCallId").Str(), part.Get("output")
	emit.AddCopyable(o, key, provider.Call(base, cmp.Or(part.Get("toolName").Str(), "tool"), id, part.Get("input").Verbatim()))
	for n, nested := range part.Get("nestedCalls").Items() {
		addMuxTool(o, provider.Part(key+"/nested", n), base, nested)
	}
	if output.IsNull() {
		return
	}
	if output.Get("type").Exists() && output.Get("value").Exists() {
		output = output.Get("value")
	}
	m := openai.Message{Role: "tool", CallID: id, Copied: true}
	m.SetOutcome(output)
	if output.Get("success").Exists() && cmp.Or(output.Get("output"), output.Get("content")).IsString() {
		m.Text = provider.Join(cmp.Or(output.Get("output"), output.Get("content")).Str(), output.Get("error").Str())
	} else {
		m.SetContent(output)
	}
	m.Add(o, key+"/result", base)
}

var muxTokens = emit.TokenNames{
	Input: "usage.inputTokens", Output: "usage.outputTokens", CacheRead: "usage.cachedInputTokens",
	CacheWrite: "providerMetadata.anthropic.cacheCreationInputTokens", InputHasCache: true,
}
