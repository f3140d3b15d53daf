package agents

// Auggie was checked against a made-up sample.

import (
	"cmp"

	"ctx/engine/provider"
	"ctx/engine/record"
)

func auggie() *provider.Provider {
	return &provider.Provider{
		Name: "auggie", Title: "Auggie", Aliases: []string{"augment"},
		ResumeWith: []string{"auggie", "--resume"},
		Places:     func(env provider.Env) []string { return []string{env.InHome(".augment/sessions")} },
		Formats: []provider.Format{{
			Files:  []string{"sessions/*.json"},
			Sniff:  mentions(`"chatHistory"`, `"exchange"`),
			Reader: provider.Document(readAuggie),
		}},
	}
}

func readAuggie(o *provider.Output, file provider.JSON) {
	if !file.Get("chatHistory").IsArray() {
		o.Problem("unknown schema: no chatHistory")
		return
	}
	s := record.Session{
		Native: file.Get("sessionId").Str(), Parent: file.Get("parentConversationId").Str(), Started: file.Get("created").Time(),
		Title: cmp.Or(file.Get("customTitle").Str(), file.Get("title").Str()), Cwd: file.Get("workspaceRoot").Str(), Model: file.Get("agentState.modelId").Str(),
	}
	markSubagent(&s)
	o.Session(s)
	base, seen := record.Event{Time: s.Started, Cwd: s.Cwd}, repeats{}
	for _, entry := range file.Get("chatHistory").Items() {
		base.Time, base.Type = cmp.Or(entry.Get("finishedAt").Time(), base.Time), 0
		if entry.Get("isHistorySummary").Bool() {
			base.Type = record.Summary
		}
		exchange := cmp.Or(entry.Get("exchange"), entry)
		messages, cwd := auggieRequest(exchange)
		base.Cwd = cmp.Or(cwd, base.Cwd)
		o.Session(record.Session{Cwd: base.Cwd})
		for _, m := range append(messages, auggieResponse(exchange)) {
			m.add(o, seen.key(m.sum()), base)
		}
	}
}

// auggieRequest returns the results of the last exchange's calls, and then the prompt.
func auggieRequest(exchange provider.JSON) (messages []chatMessage, cwd string) {
	prompt := chatMessage{role: "user"}
	for _, node := range exchange.Get("request_nodes").Items() {
		prompt.text = provider.Join(prompt.text, node.Get("text_node.content").Str())
		prompt.omitted = provider.Omit(prompt.omitted, provider.Image, len(node.Get("image_node.image_data").Raw()))
		folder := node.Get("ide_state_node.workspace_folders.0")
		cwd = cmp.Or(cwd, folder.Get("repository_root").Str(), folder.Get("folder_root").Str())
		if result := node.Get("tool_result_node"); result.IsObject() {
			m := chatMessage{role: "tool", callID: result.Get("tool_use_id").Str(), status: provider.StatusOf(!result.Get("is_error").Bool())}
			m.setContent(result.Get("content"))
			if code, found := provider.Between(m.text[:min(len(m.text), 256)], "return-code"); found {
				m.exit = provider.ParseJSON(code).Int()
				m.status = max(m.status, provider.StatusOf(m.exit == 0))
			}
			messages = append(messages, m)
		}
	}
	prompt.text = cmp.Or(exchange.Get("request_message").Str(), prompt.text)
	return append(messages, prompt), cwd
}

func auggieResponse(exchange provider.JSON) chatMessage {
	m := chatMessage{role: "assistant"}
	for _, node := range exchange.Get("response_nodes").Items() {
		switch node.Get("type").Int() {
		case 0:
			m.text = provider.Join(m.text, cmp.Or(node.Get("content").Str(), node.Get("text_node.content").Str()))
		case 5:
			use := node.Get("tool_use")
			m.calls = append(m.calls, chatCall{cmp.Or(use.Get("tool_name").Str(), "tool"), use.Get("tool_use_id").Str(), use.Get("input_json").Verbatim()})
		case 8:
			thinking := node.Get("thinking")
			m.reasoning = provider.Join(m.reasoning, cmp.Or(thinking.Get("content").Str(), thinking.Get("summary").Str(), thinking.Str()))
			m.signature += len(thinking.Get("encrypted_content").Str())
		}
	}
	m.text = cmp.Or(exchange.Get("response_text").Str(), m.text)
	return m
}
