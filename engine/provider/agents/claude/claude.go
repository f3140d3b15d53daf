// Package claude reads the transcripts of Claude Code, and of the agents that write the same format.
package claude

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"github.com/cespare/xxhash/v2"
	"github.com/tidwall/gjson"

	"ctx/engine/provider"
	"ctx/engine/provider/agenthome"
	"ctx/engine/provider/agents/internal/emit"
	"ctx/engine/record"
	"ctx/segment/storage/vfs"
)

// Provider describes Claude Code.
func Provider() *provider.Provider {
	transcript := transcriptFormat("projects/*/*.jsonl", "subagents/agent-*.jsonl")
	transcript.Distinct = true
	return &provider.Provider{
		Name: "claude", Title: "Claude Code", Aliases: []string{"claude-code"},
		SessionEnv: []string{"CLAUDE_CODE_SESSION_ID"},
		ResumeWith: []string{"claude", "--resume"},
		OpenWith:   []string{"claude"},
		Places: func(env provider.Env) []string {
			return env.InAgent(agenthome.Claude, "projects")
		},
		Formats: []provider.Format{transcript},
	}
}

// transcriptFormat is Claude Code's transcript, which other agents write too.
func transcriptFormat(files ...string) provider.Format {
	return provider.Format{Files: files, Sniff: sniff, Copies: true, Reader: provider.Log((*transcript).read)}
}

func sniff(head string) bool {
	for text := range strings.Lines(head) {
		line := gjson.Parse(text)
		switch line.Get("type").Str {
		case "user", "assistant":
			// The members after a long message may lie beyond the head.
			return line.Get("message.content").Exists() && line.Get("sessionId").Exists() ||
				line.Get("isSidechain").Exists() && !line.Get("message.parts").Exists()
		case "queue-operation", "file-history-snapshot", "permission-mode", "attachment":
			return true
		case "summary":
			return line.Get("leafUuid").Exists()
		}
	}
	return false
}

// transcript reads a transcript: a line for each block of a message, among many
// lines of bookkeeping.
type transcript struct {
	Titled bool     `json:"titled,omitempty"` // by the person, which outranks the model's titles
	Links  []uint64 `json:"links,omitempty"`  // hashes of the pull requests seen, which recur

	Leaf string `json:"leaf,omitempty"` // the uuid of the conversation's latest line
	// NamesLeaves says that the program notes its leaf in lines of its own, as those versions do that can rewind to the start.
	NamesLeaves bool           `json:"namesLeaves,omitempty"`
	Queue       []queuedPrompt `json:"queue,omitempty"`

	tree      emit.Tree       // read when a line may follow a rewind
	described bool            // the sub-agent's side file has been read
	agentFile map[string]bool // whether a sub-agent has a transcript of its own
	leaves    lastMessages
}

func (c *transcript) read(o *provider.Output, line provider.JSON) {
	var l entry
	if !l.parse(line) {
		return
	}
	c.noteRewind(o, &l)
	switch l.kind {
	case "user":
		if !isResult(l.message) {
			c.leaveQueue(l.message.Get("content"))
		}
		c.message(o, &l)
	case "assistant":
		if !l.sidechain {
			c.addAbsorbed(o, &l)
		}
		c.message(o, &l)
	case "last-prompt":
		c.NamesLeaves = c.NamesLeaves || line.Get("leafUuid").Exists()
	case "system":
		c.system(o, &l)
	case "attachment":
		c.attachment(o, &l)
	case "progress":
		c.progress(o, &l)
	case "queue-operation":
		// In a fork it precedes the copied lines, and so tells when the fork began.
		if o.Position < 4096 {
			o.Session(record.Session{Native: l.session, Started: l.time})
		}
		c.queueOperation(o, &l, line)
	case "custom-title":
		c.Titled = true
		o.Title(cmp.Or(l.session, o.Native()), line.Get("customTitle").Str())
	case "ai-title":
		if !c.Titled {
			o.Title(cmp.Or(l.session, o.Native()), line.Get("aiTitle").Str())
		}
	case "summary":
		c.summary(o, line)
	case "pr-link":
		c.link(o, &l, line)
	default:
		o.Unknown("record", l.kind, l.raw)
	}
}

// enter makes the line's session current, and returns the key of the line and
// what its events have in common.
func (c *transcript) enter(o *provider.Output, l *entry, model string) (key string, base record.Event) {
	s := record.Session{Native: l.session, Cwd: l.cwd, Branch: l.branch, Version: l.version, Model: model, Started: l.time}
	base = record.Event{Time: l.time, Cwd: l.cwd, Branch: l.branch}
	if l.copiedFrom != "" && l.copiedFrom != l.session {
		base.Flags, s.Started = record.Copied, 0
		s.Parent, s.Relation = l.copiedFrom, record.Fork
	}
	if l.sidechain && l.agent != "" {
		s.Native, s.Parent, s.Relation = l.agent, l.session, record.Subagent
		if !c.described && strings.HasPrefix(filepath.Base(o.Path), "agent-") {
			c.described = true
			s.Title = provider.ReadJSON(strings.TrimSuffix(o.Path, ".jsonl") + ".meta.json").Get("description").Str()
		}
	}
	o.Session(s)
	if l.uuid == "" {
		// The session's id keeps such a key from passing for a copy's.
		return o.Native() + "/" + o.Key(l.time, l.kind), base
	}
	return l.uuid, base
}

func (c *transcript) system(o *provider.Output, l *entry) {
	// Lines without a subtype only say that a hook is running.
	if l.content.Str() == "" || l.subtype == "" || l.subtype == "bridge_status" {
		return
	}
	key, base := c.enter(o, l, "")
	switch l.subtype {
	case "local_command":
		addPrompt(o, l, key, provider.Said(base, record.User, record.Message, l.content.Str()))
	case "away_summary":
		o.Event(key, provider.Said(base, record.Assistant, record.Summary, l.content.Str()))
	default:
		o.Event(key, provider.Said(base, record.System, record.Notice, l.content.Str()))
	}
}

// attachment reads the few kinds of attachment that are particular to a session.
// The rest are listings, reminders and the output of hooks.
func (c *transcript) attachment(o *provider.Output, l *entry) {
	a := l.attachment
	var text string
	switch a.Get("type").Str() {
	case "queued_command": // it came while the agent was busy
		if c.leaveQueue(a.Get("prompt")) {
			return
		}
		l.injected = l.injected || a.Get("isMeta").Bool() || a.Get("commandMode").Str() == "task-notification"
		l.takeOrigin(a.Get("origin"))
		key, base := c.enter(o, l, "")
		e := provider.Said(base, record.User, record.Message, "")
		e.Text, e.Omitted = provider.Flatten(a.Get("prompt"))
		addPrompt(o, l, key, e)
		return
	case "file":
		text = provider.Join(a.Get("filename").Str(), a.Get("content.file.content").Str())
	case "edited_text_file":
		text = provider.Join(a.Get("filename").Str(), a.Get("snippet").Str())
	case "selected_lines_in_ide":
		text = provider.Join(a.Get("filename").Str(), a.Get("content").Str())
	default:
		return
	}
	key, base := c.enter(o, l, "")
	base.Flags |= record.Injected
	o.Event(key, provider.Said(base, record.System, record.Notice, text))
}

// progress reads a sub-agent's message as its parent relays it, unless the
// sub-agent's own transcript is there. Other progress recurs in a tool's result.
func (c *transcript) progress(o *provider.Output, l *entry) {
	inner := entry{sidechain: true, session: l.session, cwd: l.cwd, branch: l.branch, version: l.version}
	inner.agent = l.data.Get("agentId").Str()
	if inner.agent == "" || c.hasFile(o.Path, inner.agent) {
		return
	}
	inner.parse(l.data.Get("message"))
	if inner.kind == "user" || inner.kind == "assistant" {
		c.message(o, &inner)
		o.Session(record.Session{Native: l.session})
	}
}

func (c *transcript) hasFile(transcript, agent string) bool {
	has, known := c.agentFile[agent]
	if !known {
		name := filepath.Base("agent-" + agent + ".jsonl")
		has = vfs.Exists(filepath.Join(sideFolder(transcript), "subagents", name)) ||
			vfs.Exists(filepath.Join(filepath.Dir(transcript), name))
		if c.agentFile == nil {
			c.agentFile = map[string]bool{}
		}
		c.agentFile[agent] = has
	}
	return has
}

// link notes a pull request that the session is tied to.
func (c *transcript) link(o *provider.Output, l *entry, line provider.JSON) {
	address := line.Get("prUrl").Str()
	sum := xxhash.Sum64String(address)
	if slices.Contains(c.Links, sum) {
		return
	}
	c.Links = append(c.Links[max(0, len(c.Links)-100):], sum)
	o.Session(record.Session{Native: l.session})
	e := provider.Said(record.Event{Time: l.time, Tool: "pr-link"}, record.System, record.Notice, address)
	e.Result = line.Without("type", "sessionId", "timestamp")
	o.Event(o.Native()+"/pr/"+address, e)
}
