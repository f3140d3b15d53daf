// Package emit builds the events, keys and tool arguments that several readers need.
package emit

import (
	"strconv"
	"strings"
	"time"

	"ctx/engine/provider"
	"ctx/engine/record"
)

// OmitMedia notes an image or another attachment as left out.
func OmitMedia(omitted []record.Omission, mimeType string, bytes int) []record.Omission {
	if strings.HasPrefix(mimeType, "image/") {
		return provider.Omit(omitted, provider.Image, bytes)
	}
	return provider.Omit(omitted, provider.Attachment, bytes)
}

// AddUserCommand adds a command that the person ran through the agent, and its result.
func AddUserCommand(o *provider.Output, key string, base record.Event, command string, result record.Event) {
	base.Flags |= record.ByUser
	o.Event(key, provider.Call(base, "shell", key, CommandArguments(command)))
	result.Flags |= record.ByUser
	result.Tool, result.CallID = "shell", key
	o.Event(key+"/result", result)
}

// ExitAfter gives a result the exit code that follows the last label in text, if
// nothing but end comes after it.
func ExitAfter(e *record.Event, text, label, end string) {
	text = strings.TrimSuffix(strings.TrimSpace(text[max(0, len(text)-128):]), end)
	if i := strings.LastIndex(text, label); i >= 0 {
		if code, err := strconv.ParseInt(text[i+len(label):], 10, 64); err == nil {
			provider.SetExit(e, code)
		}
	}
}

// Rewound returns the notice that the person took a conversation back to an
// earlier point. What they abandoned stays in the archive, since it did happen.
func Rewound(base record.Event) record.Event {
	return provider.Said(base, record.System, record.Notice, record.RewoundText)
}

// RewoundFrom is Rewound for an agent that tells how far: first is the key of the
// earliest event that was taken back.
func RewoundFrom(o *provider.Output, base record.Event, first string) record.Event {
	base.Abandons = o.EventID(first)
	return Rewound(base)
}

// Attached returns base as text that the agent's program attached to a prompt.
func Attached(base record.Event, text string) record.Event {
	base.Flags |= record.Injected
	return provider.Said(base, record.System, record.Notice, text)
}

// Role returns the role that an agent's word for one stands for.
func Role(word string) record.Role {
	switch strings.ToLower(word) {
	case "user", "human":
		return record.User
	case "assistant":
		return record.Assistant
	case "tool":
		return record.Tool
	}
	return record.System
}

// Interrupted returns the notice that the person stopped a turn.
func Interrupted(base record.Event) record.Event {
	base.Flags |= record.Interrupted
	return provider.Said(base, record.System, record.Notice, "")
}

// LocalTime reads a time as Python's datetime.now writes it: local, with no zone.
func LocalTime(value provider.JSON) int64 {
	if t, err := time.ParseInLocation("2006-01-02T15:04:05", value.Str(), time.Local); err == nil {
		return max(0, t.UnixMilli())
	}
	return value.Time()
}

// MarkSubagent makes a session that has a parent its sub-agent, for agents that have no forks.
func MarkSubagent(s *record.Session) {
	if s.Parent != "" {
		s.Relation = record.Subagent
	}
}

// TakeExit gives a result its exit code, if there is one.
func TakeExit(e *record.Event, code provider.JSON) {
	if code.IsNumber() {
		provider.SetExit(e, code.Int())
	}
}
