package codex

import (
	"slices"
	"strconv"
	"strings"

	"github.com/cespare/xxhash/v2"

	"ctx/engine/provider"
	"ctx/engine/record"
)

// echo stands for a text that one stream gave and the other may repeat.
type echo struct {
	Sum      uint64 `json:"sum"`
	Response bool   `json:"response,omitempty"`
}

// origin returns what an event shares with its copies. Those get new times and
// may be a selection, so only the turn and the content identify them.
func (c *rollout) origin(o *provider.Output, kind, content string) record.ID {
	if c.Turn == "" || content == "" {
		return record.ID{}
	}
	return o.Origin(c.Turn + "/" + kind + "/" + provider.Hash(content))
}

func (c *rollout) add(o *provider.Output, kind string, e record.Event) {
	key := o.Key(e.Time, kind)
	e.Origin = c.origin(o, kind, e.Text)
	if kind != "user" {
		o.Event(key, e)
		return
	}
	// The editor's extension puts the open files before what the person typed.
	const request = "## My request for Codex:\n"
	if context, typed, ok := strings.Cut(e.Text, request); ok && strings.HasPrefix(strings.TrimSpace(context), "# ") {
		injected := provider.Said(e, record.User, record.Message, context)
		injected.Flags, injected.Origin, injected.Omitted = e.Flags|record.Injected, c.origin(o, "context", e.Text), nil
		o.Event(key+"/context", injected)
		e.Text = typed
	}
	o.Event(key, e)
}

// addOnce adds an event unless the other stream has just given the same text,
// and reports whether it did.
func (c *rollout) addOnce(o *provider.Output, kind string, e record.Event, response bool) bool {
	if e.Text != "" {
		sum := xxhash.Sum64String(strings.TrimSpace(e.Text)) + uint64(len(kind))
		if i := slices.Index(c.Echoes, echo{sum, !response}); i >= 0 {
			c.Echoes = slices.Delete(c.Echoes, i, i+1)
			return false
		}
		if kind == "user" || !c.Mirrored {
			c.Echoes = append(c.Echoes[max(0, len(c.Echoes)-7):], echo{sum, response})
		}
	}
	c.add(o, kind, e)
	return true
}

// promptFromEvent reads a prompt from the events. A review has no other record of it.
func (c *rollout) promptFromEvent(o *provider.Output, e record.Event) {
	if e.Text != "" && c.addOnce(o, "user", e, false) {
		c.Mirrored = false
	}
}

// answerFromEvent reads the model's text from the events.
func (c *rollout) answerFromEvent(o *provider.Output, kind string, as record.Type, base record.Event, contents ...provider.JSON) {
	if c.Mirrored {
		return
	}
	e := provider.Said(base, record.Assistant, as, "")
	for _, content := range contents {
		text, _ := provider.Flatten(content)
		e.Text = provider.Join(e.Text, text)
	}
	if e.Text != "" {
		c.addOnce(o, kind, e, false)
	}
}

func (c *rollout) message(o *provider.Output, item provider.JSON, base record.Event) {
	switch role := item.Get("role").Str(); role {
	case "assistant":
		e := provider.Said(base, record.Assistant, record.Message, "")
		e.Text, e.Omitted = provider.Flatten(item.Get("content"))
		c.addOnce(o, "assistant", e, true)
	case "user":
		c.prompt(o, item, base)
	case "developer", "system": // the same in every session
	default:
		o.Unknown("role", role, item.Raw())
	}
}

// prompt reads a user message, whose parts are mostly not the person's.
func (c *rollout) prompt(o *provider.Output, item provider.JSON, base record.Event) {
	typed := provider.Said(base, record.User, record.Message, "")
	labels := item.Get("internal_chat_message_metadata_passthrough.content_item_kinds")
	for i, part := range item.Get("content").Items() {
		text, omitted := provider.Flatten(part)
		injected := provider.Said(base, record.User, record.Message, text)
		injected.Flags |= record.Injected
		switch label := labels.Get(strconv.Itoa(i)).Str(); {
		case strings.HasPrefix(text, "<user_shell_command>"):
			c.userCommand(o, text, base)
		case text == "</image>" || text == "<image>" || strings.HasPrefix(text, "<image name="):
		case provider.HasAnyPrefix(text, "# AGENTS.md instructions", "<user_instructions>", "<recommended_plugins>", "<skill>"):
			injected.Text, injected.Omitted = "", provider.Omit(nil, provider.Instructions, len(text))
			c.add(o, "injected", injected)
		case provider.HasAnyPrefix(text, "<environment_context>", "<turn_aborted>", "<subagent_notification>", "<user_action>", "<hook_prompt"),
			strings.HasPrefix(text, "<") && label != "" && !strings.HasPrefix(label, "user."):
			c.add(o, "injected", injected)
		default:
			typed.Text, typed.Omitted = provider.Join(typed.Text, text), append(typed.Omitted, omitted...)
		}
	}
	if typed.Text != "" || typed.Omitted != nil {
		c.Mirrored = c.addOnce(o, "user", typed, true)
	}
}
