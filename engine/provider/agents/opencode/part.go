package opencode

import (
	"cmp"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"ctx/engine/provider"
	"ctx/engine/provider/agents/internal/disk"
	"ctx/engine/provider/agents/internal/emit"
	"ctx/engine/record"
)

// reader turns messages and their parts into events, however they are stored.
type reader struct {
	// Typed lists recent user messages that stand for a command the person ran.
	Typed []string `json:"typed,omitempty"`

	session record.Session
	// The rest is of the current message.
	id         string
	base       record.Event
	unfinished bool
}

// message starts a message. Its parts follow.
func (r *reader) message(o *provider.Output, id string, info provider.JSON, created int64) {
	r.id = id
	r.base = record.Event{
		Role: record.Assistant, Type: record.Message,
		Time: cmp.Or(info.Get("time.created").Time(), created), Cwd: cmp.Or(info.Get("path.cwd").Str(), r.session.Cwd),
	}
	if r.base.Time != 0 && r.base.Time < r.session.Started {
		r.base.Flags |= record.Copied
	}
	if info.Get("role").Str() == "user" {
		r.base.Role = record.User
	} else if info.Get("summary").Bool() {
		r.base.Type = record.Summary
	}
	r.unfinished = r.base.Role == record.Assistant && !info.Get("time.completed").Exists()
	model := cmp.Or(info.Get("modelID").Str(), info.Get("model.id").Str())
	o.Session(record.Session{Model: model})
	if info.Get("tokens").Exists() {
		o.Reply(id, model, tokensOf(info.Get("tokens")))
	}
	if slices.Contains(r.Typed, info.Get("parentID").Str()) {
		r.base.Flags |= record.ByUser
	}
	if failure := info.Get("error"); failure.IsObject() {
		e := provider.Said(r.base, record.System, record.Notice, cmp.Or(failure.Get("data.message").Str(), failure.Get("message").Str()))
		if failure.Get("name").Str() == "MessageAbortedError" {
			e.Flags |= record.Interrupted
		}
		r.add(o, id+"/error", e)
	}
}

// tokensOf reads a message's counts. Early versions have the reasoning in the output
// too, which shows in their total.
func tokensOf(counts provider.JSON) record.Tokens {
	names := emit.TokenNames{Input: "input", Output: "output", CacheRead: "cache.read", CacheWrite: "cache.write"}
	t := names.Read(counts)
	if t.Total() != emit.Count(counts.Get("total").Int()) {
		t.Output += emit.Count(counts.Get("reasoning").Int())
	}
	return t
}

// add gives an event its origin. A fork's copies have new ids, and only their
// message's time and their content in common.
func (r *reader) add(o *provider.Output, key string, e record.Event) {
	if content := cmp.Or(e.CallID, e.Text); content != "" {
		e.Origin = o.Origin(strconv.FormatInt(r.base.Time, 10) + "/" + e.Type.String() + "/" + provider.Hash(content))
	}
	o.Event(key, e)
}

func (r *reader) part(o *provider.Output, key string, part provider.JSON) {
	e := r.base
	if key == "" {
		key = o.Key(e.Time, "part")
	}
	switch kind := part.Get("type").Str(); kind {
	case "text":
		e.Text = part.Get("text").Str()
		if part.Get("synthetic").Bool() {
			e.Flags |= record.Injected
		}
		if e.Role == record.User {
			e.Text = unquotePrompt(e.Text)
			if e.Text == "The following tool was executed by the user" && !slices.Contains(r.Typed, r.id) {
				r.Typed = emit.AppendRecent(r.Typed, r.id, 16)
			}
		}
	case "reasoning":
		e.Type, e.Text = record.Reasoning, part.Get("text").Str()
		e.Omitted = provider.Omit(nil, provider.Signature, len(part.Get("metadata").Raw()))
	case "tool":
		r.tool(o, key, part)
		return
	case "file":
		e.Flags |= record.Injected
		e.Text, e.Omitted = part.Get("filename").Str(), omitFile(nil, part)
	case "subtask":
		e.Text = part.Get("prompt").Str()
	case "compaction":
		e = provider.Said(e, record.System, record.Notice, "Conversation compacted")
	case "step-start", "step-finish", "patch", "snapshot", "agent", "retry":
		return
	default:
		o.Unknown("part", kind, part.Raw())
		return
	}
	r.add(o, key, e)
}

// unquotePrompt undoes the quotes that `opencode run` puts around an argument.
func unquotePrompt(text string) string {
	inside, opened := strings.CutPrefix(strings.TrimSuffix(text, "\n"), `"`)
	inside, closed := strings.CutSuffix(inside, `"`)
	if !opened || !closed || strings.Count(inside, `"`) != strings.Count(inside, `\"`) {
		return text
	}
	return strings.ReplaceAll(inside, `\"`, `"`)
}

// readSaved gives a result its whole output, where version 2 shows a part and then
// "[showing lines 1-9 of 99; full output saved to PATH]".
func readSaved(e *record.Event, database string) {
	const label = "; full output saved to "
	at := strings.LastIndex(e.Text, label)
	if at < 0 {
		return
	}
	saved, _, _ := strings.Cut(e.Text[at+len(label):], "]\n")
	saved = strings.ReplaceAll(strings.TrimSuffix(saved, "]"), `\`, "/")
	folder := "tool-output"
	if project := path.Base(path.Dir(saved)); project != folder && filepath.IsLocal(project) {
		folder = "shell/" + project
	}
	provider.ReadSpilled(e, disk.NextTo(database, folder), saved)
}

// omitFile notes a file part's content as left out.
func omitFile(omitted []record.Omission, file provider.JSON) []record.Omission {
	return emit.OmitMedia(omitted, file.Get("mime").Str(), len(cmp.Or(file.Get("url"), file.Get("uri"), file.Get("data")).Raw()))
}

// tool reads a part that holds a call and, in time, its result.
func (r *reader) tool(o *provider.Output, key string, part provider.JSON) {
	state, base := part.Get("state"), r.base
	status := state.Get("status").Str()
	r.unfinished = r.unfinished || status != "completed" && status != "error"
	if status == "pending" || status == "streaming" {
		return // its arguments are not complete
	}
	name, id := cmp.Or(part.Get("tool"), part.Get("name")).Str(), cmp.Or(part.Get("callID"), part.Get("id")).Str()
	// The start of a call moves as it runs, so the call has its message's time.
	r.add(o, key, provider.Call(base, name, id, state.Get("input").Verbatim()))
	if status == "running" {
		return
	}

	base.Time = cmp.Or(state.Get("time.end").Time(), part.Get("time.completed").Time(), base.Time)
	e := provider.Result(base, id, "", provider.StatusOf(status == "completed"))
	e.Text, e.Omitted = provider.Flatten(cmp.Or(state.Get("output"), state.Get("content")))
	metadata := state.Get("metadata")
	if e.Text == "" {
		e.Text = metadata.Get("output").Str()
	}
	if saved := metadata.Get("outputPath").Str(); saved != "" {
		provider.ReadSpilled(&e, disk.NextTo(o.Path, "tool-output"), saved)
	} else if metadata.Get("truncated").Bool() {
		readSaved(&e, o.Path)
	}
	e.Tool, e.Text = name, provider.Join(e.Text, cmp.Or(state.Get("error").Str(), state.Get("error.message").Str()))
	emit.TakeExit(&e, metadata.Get("exit"))
	if metadata.Get("interrupted").Bool() {
		e.Flags |= record.Interrupted
	}
	for _, file := range state.Get("attachments").Items() {
		e.Omitted = omitFile(e.Omitted, file)
	}
	e.Result = metadata.Without("output", "preview", "display", "exit", "description", "diff", "filediff", "files", "diagnostics", "todos")
	r.add(o, key+"/result", e)
}
