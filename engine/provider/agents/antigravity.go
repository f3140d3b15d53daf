package agents

// Antigravity was checked against a real transcript of its CLI and a made-up one.

import (
	"cmp"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"ctx/engine/excerpt"
	"ctx/engine/provider"
	"ctx/engine/provider/agents/internal/emit"
	"ctx/engine/record"
	"ctx/segment/storage/vfs"
)

func antigravity() *provider.Provider {
	return &provider.Provider{
		Name: "antigravity", Title: "Antigravity", Aliases: []string{"agy"},
		ResumeWith: []string{"agy", "--conversation"},
		Places: func(env provider.Env) []string {
			return []string{env.InHome(".gemini/antigravity/brain"), env.InHome(".gemini/antigravity-cli/brain"), env.InHome(".gemini/antigravity-ide/brain")}
		},
		Narrow: []provider.Narrowing{{Root: "brain", To: "*/.system_generated/logs"}},
		Formats: []provider.Format{{
			Files: []string{".system_generated/logs/transcript.jsonl", ".system_generated/logs/transcript_full.jsonl"},
			Sniff: func(head string) bool {
				return gjson.Get(head, "step_index").Exists() && gjson.Get(head, "source").Exists()
			},
			Superseded: func(path string) bool { return vfs.Exists(strings.TrimSuffix(path, ".jsonl") + "_full.jsonl") },
			Reader:     provider.Log((*antigravityLog).read),
		}},
	}
}

// antigravityLog reads a step a line. Results are tied to calls only by their order.
type antigravityLog struct {
	Waiting []antigravityCall `json:"waiting,omitempty"`
	Cwd     string            `json:"cwd,omitempty"`

	entered bool
}

type antigravityCall struct {
	ID   string `json:"id"`
	Tool string `json:"tool"`
}

func (a *antigravityLog) read(o *provider.Output, step provider.JSON) {
	kind, content := step.Get("type").Str(), step.Get("content").Str()
	base := record.Event{Time: step.Get("created_at").Time()}
	if !a.entered {
		a.enter(o, base.Time)
	}
	// A step's number is given again after a rewind.
	key := step.Get("step_index").Raw() + "/" + strconv.FormatInt(base.Time, 10)
	if !step.Get("step_index").Exists() {
		key = o.Key(base.Time, kind)
	}
	if kind == "PLANNER_RESPONSE" {
		a.Waiting = nil
		o.Event(key+"/thinking", provider.Said(base, record.Assistant, record.Reasoning, step.Get("thinking").Str()))
		o.Event(key, provider.Said(base, record.Assistant, record.Message, content))
	}
	for n, call := range step.Get("tool_calls").Items() {
		id, name := provider.Part(key+"/call", n), cmp.Or(call.Get("name").Str(), "tool")
		arguments := antigravityArguments(call.Get("args"))
		if a.Cwd == "" {
			a.Cwd = gjson.Get(arguments, "Cwd").Str
			o.Session(record.Session{Cwd: a.Cwd})
		}
		a.Waiting = append(a.Waiting, antigravityCall{id, name})
		o.Event(id, provider.Call(base, name, id, arguments))
	}
	switch source := strings.ToUpper(step.Get("source").Str()); {
	case kind == "":
		o.Unknown("record", kind, step.Raw())
	case kind == "PLANNER_RESPONSE", kind == "EPHEMERAL_MESSAGE", kind == "CONVERSATION_HISTORY", kind == "KNOWLEDGE_ARTIFACTS":
	case kind == "USER_INPUT":
		if request, found := provider.Between(content, "USER_REQUEST"); found {
			content = strings.TrimSpace(request)
		}
		o.Event(key, provider.Said(base, record.User, record.Message, content))
	case kind == "CHECKPOINT":
		_, objective, _ := strings.Cut(content, "# USER Objective:\n")
		title, _, _ := strings.Cut(objective, "\n")
		o.Session(record.Session{Title: title})
		o.Event(key, provider.Said(base, record.System, record.Summary, content))
	case source == "SYSTEM" && (kind != "ERROR_MESSAGE" || len(a.Waiting) == 0), strings.HasPrefix(source, "USER"):
		o.Event(key, emit.Attached(base, content))
	default:
		a.result(o, key, base, step)
	}
}

func (a *antigravityLog) enter(o *provider.Output, started int64) {
	a.entered = true
	s := record.Session{Started: started}
	if folder, _, found := strings.Cut(filepath.ToSlash(o.Path), "/.system_generated/"); found {
		s.Native = filepath.Base(folder)
		if a.Cwd == "" {
			history, _ := provider.ReadText(filepath.Join(folder, "../../history.jsonl"), 32<<20) // only the CLI keeps one
			if at := strings.Index(history, `"`+s.Native+`"`); at >= 0 {
				a.Cwd = provider.LocalPath(gjson.Get(history[strings.LastIndexByte(history[:at], '\n')+1:], "workspace").Str)
			}
		}
	} else if o.Position == 0 {
		s.Native = o.Native() + "-" + strconv.FormatInt(started, 10) // all copies have one name
	}
	s.Cwd = a.Cwd
	o.Session(s)
}

func (a *antigravityLog) result(o *provider.Output, key string, base record.Event, step provider.JSON) {
	kind, text := step.Get("type").Str(), step.Get("content").Str()
	for excerpt.HasAnyPrefix(text, "Created At: ", "Completed At: ") {
		_, text, _ = strings.Cut(text, "\n")
	}
	e := provider.Result(base, "", strings.TrimSpace(text), 0)
	if len(a.Waiting) > 0 {
		e.CallID, e.Tool, a.Waiting = a.Waiting[0].ID, a.Waiting[0].Tool, a.Waiting[1:]
	}
	switch status := strings.ToUpper(step.Get("status").Str()); {
	case status == "ERROR", kind == "ERROR_MESSAGE", strings.HasPrefix(e.Text, "Encountered error"):
		e.Status = record.Failed
	case strings.HasPrefix(status, "CANCEL"):
		e.Status, e.Flags = record.Failed, record.Interrupted
	case status == "DONE", status == "OK":
		e.Status = record.OK
	}
	if first, _, _ := strings.Cut(e.Text, "\n"); strings.HasPrefix(first, "The command failed") {
		e.Status = record.Failed
		emit.ExitAfter(&e, first, "exit code: ", ".")
	}
	o.Event(key, e)

	if kind == "INVOKE_SUBAGENT" {
		parent := o.Native()
		for _, rest := range strings.Split(text, `"conversationId":`)[1:] {
			if child := gjson.Parse(rest).Str; child != "" && child != parent {
				o.Session(record.Session{Native: child, Parent: parent, Relation: record.Subagent, Cwd: a.Cwd})
			}
		}
		o.Session(record.Session{Native: parent})
	}
}

// antigravityArguments undoes the second encoding that the short transcript gives
// each value. One that it cut is no longer JSON, and stays as it is.
func antigravityArguments(arguments provider.JSON) string {
	var members []string
	encoded := false
	for name, value := range arguments.Fields() {
		if !value.IsString() {
			return arguments.Raw()
		}
		inner := provider.ParseJSON(value.Str())
		if !inner.Exists() && !strings.Contains(value.Raw(), "<truncated ") {
			return arguments.Raw()
		}
		encoded = encoded || inner.IsString()
		members = append(members, emit.AsArguments(name)+":"+cmp.Or(inner, value).Raw())
	}
	if !encoded {
		return arguments.Verbatim()
	}
	return "{" + strings.Join(members, ",") + "}"
}
