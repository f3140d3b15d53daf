package agents

// Amp was checked only against a description of its files.

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"ctx/engine/provider"
	"ctx/engine/provider/agents/internal/emit"
	"ctx/engine/provider/agents/internal/locate"
	"ctx/engine/record"
)

func amp() *provider.Provider {
	return &provider.Provider{
		Name: "amp", Title: "Amp",
		ResumeWith: []string{"amp", "threads", "continue"},
		Places: func(env provider.Env) []string {
			places := env.XDG("amp/threads")
			if env.GOOS == "windows" {
				places = append(places, env.Config("amp/threads")...)
			}
			return places
		},
		Formats: []provider.Format{{
			Files: []string{"threads/T-*.json"},
			Sniff: func(head string) bool {
				return strings.HasPrefix(gjson.Get(head, "id").Str, "T-") && gjson.Get(head, "messages").IsArray()
			},
			Version: 1,
			Reader:  provider.Document(readAmp),
		}},
	}
}

func readAmp(o *provider.Output, thread provider.JSON) {
	if !thread.Get("messages").IsArray() {
		o.Damaged("not a thread", thread.Raw())
		return
	}
	tree := thread.Get("env.initial.trees.0")
	s := record.Session{
		Native: thread.Get("id").Str(), Title: thread.Get("title").Str(), Started: thread.Get("created").Time(), Cwd: locate.EditorPath(tree.Get("uri")),
		Remote: tree.Get("repository.url").Str(), Commit: tree.Get("repository.sha").Str(),
		Branch: strings.TrimPrefix(tree.Get("repository.ref").Str(), "refs/heads/"),
	}
	s.Parent = thread.Get("mainThreadID").Str()
	emit.MarkSubagent(&s)
	base, seen := record.Event{Cwd: s.Cwd, Branch: s.Branch}, emit.ContentKeys{}
	for n, message := range thread.Get("messages").Items() {
		// A message that is still streaming but has others after it was cut off, and is final.
		if message.Get("state.type").Str() == "streaming" && !thread.Get("messages."+strconv.Itoa(n+1)).Exists() {
			continue
		}
		o.Position, s.Model = uint64(n), message.Get("usage.model").Str()
		o.Session(s)
		base.Role = emit.Role(message.Get("role").Str())
		base.Time = cmp.Or(message.Get("meta.sentAt").Time(), message.Get("usage.timestamp").Time(), base.Time)
		if base.Role == record.Assistant {
			o.Reply("", s.Model, ampTokens.Read(message.Get("usage")))
		}
		for _, block := range message.Get("content").Items() {
			switch run := block.Get("run"); {
			case run.Exists():
				if e := ampResult(base, block.Get("toolUseID").Str(), run); e.Status != 0 {
					seen.Add(o, e)
				}
			case block.Get("type").Str() == "summary":
				seen.Add(o, provider.Said(base, record.System, record.Summary, cmp.Or(block.Get("summary.summary"), block.Get("summary")).Str()))
			default:
				for _, e := range o.Blocks("", base, block) {
					seen.Add(o, e)
				}
			}
		}
	}
}

// ampResult gives no status to a call that has not ended.
func ampResult(base record.Event, id string, run provider.JSON) record.Event {
	e, result := provider.Result(base, id, "", 0), run.Get("result")
	e.Text, e.Omitted = provider.Flatten(cmp.Or(result.Get("output"), result.Get("diff"), result.Get("content"), result, run.Get("error.message")))
	if result.Get("isImage").Bool() {
		e.Text, e.Omitted = "", provider.Omit(nil, provider.Image, len(e.Text))
	}
	switch run.Get("status").Str() {
	case "done", "":
		provider.SetExit(&e, result.Get("exitCode").Int())
	case "error":
		e.Status = record.Failed
	case "cancelled", "rejected-by-user":
		e.Status, e.Flags = record.Failed, record.Interrupted
	}
	return e
}

var ampTokens = emit.TokenNames{
	Input: "inputTokens", Output: "outputTokens", CacheRead: "cacheReadInputTokens", CacheWrite: "cacheCreationInputTokens",
}
