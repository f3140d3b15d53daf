package agents

// ChatGPT's export was checked against a made-up sample.

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"ctx/engine/provider"
	"ctx/engine/provider/agents/internal/emit"
	"ctx/engine/record"
)

func chatgptExport() *provider.Provider {
	return webExport("chatgpt-export", "ChatGPT export", "mapping", readChatGPT)
}

// webExport describes the zip that a chat service lets its users download, or the
// folder that it unpacks to. The services name the files alike, so each is known
// by a member of its conversations.
func webExport(name, title, member string, read func(*provider.Output, provider.JSON)) *provider.Provider {
	return &provider.Provider{Name: name, Title: title, Formats: []provider.Format{{
		Files: []string{name + ".json", name + ".zip"},
		Sniff: func(head string) bool {
			return strings.HasPrefix(strings.TrimSpace(head), "[") && gjson.Get(head, "0."+member).Exists()
		},
		Reader: provider.Export("conversations*.json", read),
	}}}
}

type chatgptNode struct {
	id, parent string
	message    provider.JSON
	time       int64
}

// readChatGPT reads a conversation's whole tree: a branch that was edited away
// or tried again comes before the one that replaced it.
func readChatGPT(o *provider.Output, chat provider.JSON) {
	s := record.Session{
		Native: cmp.Or(chat.Get("conversation_id").Str(), chat.Get("id").Str()), Title: chat.Get("title").Str(),
		Started: chat.Get("create_time").Time(), Model: chat.Get("default_model_slug").Str(),
	}
	if !chat.Get("mapping").IsObject() {
		o.Damaged("not a conversation", chat.Raw())
		return
	}
	s.Native = cmp.Or(s.Native, provider.Hash(chat.Get("create_time").Raw()+s.Title))
	o.Session(s)

	var nodes []chatgptNode
	known := map[string]bool{}
	for id, node := range chat.Get("mapping").Fields() {
		known[id] = true
		nodes = append(nodes, chatgptNode{id, node.Get("parent").Str(), node.Get("message"), node.Get("message.create_time").Time()})
	}
	slices.SortStableFunc(nodes, func(a, b chatgptNode) int { return cmp.Compare(b.time, a.time) })
	var stack []chatgptNode
	children := map[string][]chatgptNode{}
	for _, node := range nodes {
		if known[node.parent] {
			children[node.parent] = append(children[node.parent], node)
		} else {
			stack = append(stack, node)
		}
	}
	for time := s.Started; len(stack) > 0; {
		node := stack[len(stack)-1]
		stack = append(stack[:len(stack)-1], children[node.id]...)
		delete(children, node.id)
		time = cmp.Or(node.time, time)
		if node.message.IsObject() {
			e := chatgptEvent(node, time)
			if content := node.message.Get("content"); e.Text == "" && e.Type == record.Message && content.Get("content_type").Str() != "reasoning_recap" {
				o.Unread("content", content.Get("content_type").Str(), content)
			}
			// A conversation that was branched into a new one keeps its ids there.
			e.Origin = o.Origin(node.id + "/" + emit.ContentKey(&e))
			o.Session(record.Session{Model: node.message.Get("metadata.model_slug").Str()})
			o.Event(node.id, e)
		}
	}
}

func chatgptEvent(node chatgptNode, time int64) record.Event {
	message, content := node.message, node.message.Get("content")
	e := record.Event{Time: time, Role: emit.Role(message.Get("author.role").Str()), Type: record.Message}
	for _, part := range content.Get("parts").Items() {
		if text := cmp.Or(part.Get("text"), part); text.IsString() {
			e.Text = provider.Join(e.Text, text.Str())
		} else if strings.HasPrefix(part.Get("content_type").Str(), "image") {
			e.Omitted = provider.Omit(e.Omitted, provider.Image, max(1, int(part.Get("size_bytes").Int())))
		}
	}
	for _, thought := range content.Get("thoughts").Items() {
		e.Type, e.Text = record.Reasoning, provider.Join(e.Text, thought.Get("content").Str())
	}
	e.Text = cmp.Or(e.Text, content.Get("text").Str(), content.Get("result").Str())
	switch recipient := message.Get("recipient").Str(); {
	case e.Role == record.Tool && (e.Text != "" || e.Omitted != nil):
		outcome := message.Get("metadata.aggregate_result.status").Str()
		e = provider.Result(e, node.parent, e.Text, 0)
		e.Tool = message.Get("author.name").Str()
		if outcome != "" {
			e.Status = provider.StatusOf(outcome == "success")
		}
	case e.Role == record.Assistant && recipient != "" && recipient != "all":
		e = provider.Call(e, recipient, node.id, e.Text)
	case e.Role == record.System, message.Get("metadata.is_visually_hidden_from_conversation").Bool():
		e = emit.Attached(e, e.Text)
	}
	return e
}
