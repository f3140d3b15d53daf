package codex

import (
	"slices"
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

// add adds an event of a kind, which is part of its key.
func (c *rollout) add(o *provider.Output, kind string, e record.Event) {
	e.Origin = c.origin(o, kind, e.Text)
	o.Event(o.Key(e.Time, kind), e)
}

// addOnce adds an event unless the other stream has just given the same text.
func (c *rollout) addOnce(o *provider.Output, kind string, e record.Event, response bool) {
	if !c.isEcho(kind, e.Text, response) {
		c.add(o, kind, e)
	}
}

// isEcho reports that the other stream has just given a text. If not, it remembers the text.
func (c *rollout) isEcho(kind, text string, response bool) bool {
	if text == "" {
		return false
	}
	sum := echoSum(kind, text)
	if i := slices.Index(c.Echoes, echo{sum, !response}); i >= 0 {
		c.Echoes = slices.Delete(c.Echoes, i, i+1)
		return true
	}
	if kind == "user" || !c.Mirrored {
		c.Echoes = append(c.Echoes[max(0, len(c.Echoes)-7):], echo{sum, response})
	}
	return false
}

func echoSum(kind, text string) uint64 {
	return xxhash.Sum64String(strings.TrimSpace(text)) + uint64(len(kind))
}

// promptFromEvent reads a prompt from the events. A review has no other record of it.
func (c *rollout) promptFromEvent(o *provider.Output, e record.Event) {
	if e.Text != "" && !c.isEcho("user", e.Text, false) {
		c.addPrompt(o, "", e)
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
		c.userMessage(o, item, base)
	case "developer", "system": // the same in every session
	default:
		o.Unknown("role", role, item.Raw())
	}
}
