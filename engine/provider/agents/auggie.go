package agents

// Auggie was checked against a made-up sample.

import (
	"cmp"

	"ctx/engine/provider"
	"ctx/engine/provider/agents/internal/disk"
	"ctx/engine/provider/agents/internal/emit"
	"ctx/engine/provider/agents/internal/openai"
	"ctx/engine/record"
)

func auggie() *provider.Provider {
	return &provider.Provider{
		Name: "auggie", Title: "Auggie", Aliases: []string{"augment"},
		ResumeWith: []string{"auggie", "--resume"},
		OpenWith:   []string{"auggie"},
		Places:     func(env provider.Env) []string { return []string{env.InHome(".augment/sessions")} },
		Formats: []provider.Format{{
			Files:  []string{"sessions/*.json"},
			Sniff:  disk.ContainsAll(`"chatHistory"`, `"exchange"`),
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
	emit.MarkSubagent(&s)
	o.Session(s)
	base, seen := record.Event{Time: s.Started, Cwd: s.Cwd}, emit.ContentKeys{}
	for _, entry := range file.Get("chatHistory").Items() {
		base.Time, base.Type = cmp.Or(entry.Get("finishedAt").Time(), base.Time), 0
		if entry.Get("isHistorySummary").Bool() {
			base.Type = record.Summary
		}
		exchange := cmp.Or(entry.Get("exchange"), entry)
		messages, cwd := auggieRequest(exchange)
		base.Cwd = cmp.Or(cwd, base.Cwd)
		o.Session(record.Session{Cwd: base.Cwd})
		var used record.Tokens
		for _, node := range exchange.Get("response_nodes").Items() {
			used = used.Plus(emit.AnthropicTokens.Read(node.Get("token_usage")))
		}
		o.Reply("", cmp.Or(exchange.Get("model_id").Str(), s.Model), used)
		for _, m := range append(messages, auggieResponse(exchange)) {
			m.Add(o, seen.Key(m.Sum()), base)
		}
	}
}

// auggieRequest returns the results of the last exchange's calls, and then the prompt.
func auggieRequest(exchange provider.JSON) (messages []openai.Message, cwd string) {
	prompt := openai.Message{Role: "user"}
	for _, node := range exchange.Get("request_nodes").Items() {
		prompt.Text = provider.Join(prompt.Text, node.Get("text_node.content").Str())
		prompt.Omitted = provider.Omit(prompt.Omitted, provider.Image, len(node.Get("image_node.image_data").Raw()))
		folder := node.Get("ide_state_node.workspace_folders.0")
		cwd = cmp.Or(cwd, folder.Get("repository_root").Str(), folder.Get("folder_root").Str())
		if result := node.Get("tool_result_node"); result.IsObject() {
			m := openai.Message{Role: "tool", CallID: result.Get("tool_use_id").Str(), Status: provider.StatusOf(!result.Get("is_error").Bool())}
			m.SetContent(result.Get("content"))
			if code, found := provider.Between(m.Text[:min(len(m.Text), 256)], "return-code"); found {
				m.Exit = provider.ParseJSON(code).Int()
				m.Status = max(m.Status, provider.StatusOf(m.Exit == 0))
			}
			messages = append(messages, m)
		}
	}
	prompt.Text = cmp.Or(exchange.Get("request_message").Str(), prompt.Text)
	return append(messages, prompt), cwd
}

func auggieResponse(exchange provider.JSON) openai.Message {
	m := openai.Message{Role: "assistant"}
	for _, node := range exchange.Get("response_nodes").Items() {
		switch node.Get("type").Int() {
		case 0:
			m.Text = provider.Join(m.Text, cmp.Or(node.Get("content").Str(), node.Get("text_node.content").Str()))
		case 5:
			use := node.Get("tool_use")
			m.Calls = append(m.Calls, openai.Call{
				Tool: cmp.Or(use.Get("tool_name").Str(), "tool"), ID: use.Get("tool_use_id").Str(), Arguments: use.Get("input_json").Verbatim(),
			})
		case 8:
			thinking := node.Get("thinking")
			m.Reasoning = provider.Join(m.Reasoning, cmp.Or(thinking.Get("content").Str(), thinking.Get("summary").Str(), thinking.Str()))
			m.Signature += len(thinking.Get("encrypted_content").Str())
		}
	}
	m.Text = cmp.Or(exchange.Get("response_text").Str(), m.Text)
	return m
}
