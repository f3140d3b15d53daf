package cursor

import (
	"cmp"
	"strings"

	"ctx/engine/internal/tool"
	"ctx/engine/provider"
	"ctx/engine/provider/agents/internal/emit"
	"ctx/engine/record"
)

func bubbleTime(bubble provider.JSON) int64 {
	for _, path := range [...]string{"createdAt", "timestamp", "timingInfo.clientRpcSendTime", "timingInfo.clientStartTime"} {
		// Some versions count from when the window opened.
		if value := bubble.Get(path); value.IsString() || value.Int() > 1e12 {
			return value.Time()
		}
	}
	return 0
}

// bubble adds a bubble's events. One without a time has that of the last.
func (c *ideDatabase) bubble(key string, base *record.Event, bubble provider.JSON) {
	key = "bubble/" + key
	base.Time = cmp.Or(bubbleTime(bubble), base.Time)
	role := record.Assistant
	if bubble.Get("type").Int() == 1 {
		role = record.User
	} else {
		c.o.Reply(key, bubble.Get("modelInfo.modelName").Str(), emit.CamelTokens.Read(bubble.Get("tokenCount")))
	}
	c.o.Event(key+"/thinking", provider.Said(*base, record.Assistant, record.Reasoning, bubble.Get("thinking.text").Str()))
	text := cmp.Or(bubble.Get("text").Str(), bubble.Get("rawText").Str())
	c.o.Event(key, provider.Said(*base, role, record.Message, text))
	if text == "" && role == record.User {
		c.o.Unread("bubble", "richText", provider.ParseJSON(bubble.Get("richText").Verbatim()))
	}
	if data := bubble.Get("toolFormerData"); data.Get("name").Str() != "" {
		c.call(key, *base, data)
	}
}

func (c *ideDatabase) call(key string, base record.Event, data provider.JSON) {
	name, id := data.Get("name").Str(), cmp.Or(data.Get("toolCallId").Str(), key)
	params, text := data.Get("params").Verbatim(), data.Get("result").Verbatim()
	arguments, result := data.Get("rawArgs").Verbatim(), provider.ParseJSON(text)
	if arguments == "" || arguments == "{}" {
		arguments = params
	}
	// Newer edits name only the file, and the rows that hold it before and after.
	if after := result.Get("afterContentId").Str(); after != "" && len(tool.Parse(name, arguments).Edits) == 0 {
		if paths := append(tool.Paths(name, params), tool.Paths(name, arguments)...); len(paths) > 0 {
			if content := c.content(after); content != "" {
				arguments = emit.AsArguments(emit.EditBetween(paths[0], c.content(result.Get("beforeContentId").Str()), content))
			}
		}
	}
	c.o.Event(key+"/call", provider.Call(base, name, id, arguments))

	e := provider.Result(base, id, cmp.Or(result.Get("output"), result.Get("contents")).Str(), 0)
	e.Tool = name
	if e.Text == "" {
		e.Text = text
	}
	switch status := data.Get("status").Str(); {
	case status == "cancelled", data.Get("userDecision").Str() == "rejected", result.Get("rejected").Bool():
		e.Status, e.Flags = record.Failed, record.Interrupted
	case status == "error":
		failure := data.Get("error").Verbatim()
		e.Status, e.Text = record.Failed, provider.Join(e.Text, cmp.Or(provider.ParseJSON(failure).Get("modelVisibleErrorMessage").Str(), failure))
	case status == "completed":
		provider.SetExit(&e, cmp.Or(result.Get("exitCodeV2"), result.Get("exitCode")).Int())
	case text == "":
		return // it is still running
	}
	c.o.Event(key+"/result", e)
}

// content returns a stored text of a file. No other row may be named this way.
func (c *ideDatabase) content(key string) string {
	if !strings.HasPrefix(key, "composer.content.") {
		return ""
	}
	return c.value(key)
}
