package record

import (
	"fmt"
	"slices"
	"strings"
)

// Role is who an event is from.
type Role uint8

// The roles. A tool call is the assistant's, or the user's if ByUser.
const (
	User Role = iota + 1
	Assistant
	System
	Tool
)

// Type is what an event is.
type Type uint8

// The types of event.
const (
	Message Type = iota + 1
	Reasoning
	Summary
	ToolCall
	ToolOutput
	Notice
	Note
)

// Status is how a tool call ended. Zero means that the source does not say.
type Status uint8

// The ends of a tool call.
const (
	OK Status = iota + 1
	Failed
)

// Relation is what a session is to its parent. Zero means a primary session.
type Relation uint8

// The relations.
const (
	Subagent Relation = iota + 1
	Fork
)

var (
	roleNames     = []string{"user", "assistant", "system", "tool"}
	typeNames     = []string{"message", "reasoning", "summary", "tool_call", "tool_output", "notice", "note"}
	statusNames   = []string{"ok", "failed"}
	relationNames = []string{"subagent", "fork"}
)

func nameOf[T ~uint8](names []string, value T) string {
	if value == 0 || int(value) > len(names) {
		return ""
	}
	return names[value-1]
}

func parseName[T ~uint8](names []string, text []byte, value *T) error {
	i := slices.Index(names, string(text))
	if i < 0 && len(text) > 0 {
		return fmt.Errorf("%q is not one of %s", text, strings.Join(names, ", "))
	}
	*value = T(i + 1)
	return nil
}

func (r Role) String() string     { return nameOf(roleNames, r) }
func (t Type) String() string     { return nameOf(typeNames, t) }
func (s Status) String() string   { return nameOf(statusNames, s) }
func (r Relation) String() string { return nameOf(relationNames, r) }

// MarshalText implements encoding.TextMarshaler.
func (r Role) MarshalText() ([]byte, error) { return []byte(r.String()), nil }

// MarshalText implements encoding.TextMarshaler.
func (t Type) MarshalText() ([]byte, error) { return []byte(t.String()), nil }

// MarshalText implements encoding.TextMarshaler.
func (s Status) MarshalText() ([]byte, error) { return []byte(s.String()), nil }

// MarshalText implements encoding.TextMarshaler.
func (r Relation) MarshalText() ([]byte, error) { return []byte(r.String()), nil }

// UnmarshalText implements encoding.TextUnmarshaler.
func (r *Role) UnmarshalText(text []byte) error { return parseName(roleNames, text, r) }

// UnmarshalText implements encoding.TextUnmarshaler.
func (t *Type) UnmarshalText(text []byte) error { return parseName(typeNames, text, t) }

// UnmarshalText implements encoding.TextUnmarshaler.
func (s *Status) UnmarshalText(text []byte) error { return parseName(statusNames, text, s) }

// UnmarshalText implements encoding.TextUnmarshaler.
func (r *Relation) UnmarshalText(text []byte) error { return parseName(relationNames, text, r) }
