package schema

import (
	"strings"

	"ctx/engine/excerpt"
	"ctx/engine/internal/secret"
	"ctx/engine/internal/tool"
	"ctx/engine/record"
)

// AppendText adds an event's text to dst, unmasked: for a tool call its
// arguments made readable.
func AppendText(dst []byte, e *record.Event) []byte {
	if e.Arguments != "" {
		return tool.AppendText(dst, e.Tool, e.Arguments)
	}
	return append(dst, e.Text...)
}

// Text is AppendText as a string.
func Text(e *record.Event) string {
	if e.Arguments == "" {
		return e.Text
	}
	return string(AppendText(nil, e))
}

// appendSearchable is AppendText, less the parts that are ctx's own. It finds
// those afresh, since release 0.1.0 flagged more than ctx's calls, and never set OnlyRecalled.
func appendSearchable(dst []byte, e *record.Event) []byte {
	switch {
	case !e.Flags.Has(record.Recalled):
		return AppendText(dst, e)
	case e.Flags.Has(record.OnlyRecalled), tool.IsOwn(e.Tool):
		return dst
	case e.Type != record.ToolCall:
		return append(dst, tool.ReplaceSpans(e.Text, tool.OwnOutput(e.Text), "")...)
	}
	switch tool.Recalls(e.Tool, e.Arguments) {
	case tool.NoRecall:
		return AppendText(dst, e)
	case tool.SomeRecall:
		return append(dst, tool.WithoutRecalls(e.Tool, e.Arguments)...)
	}
	return dst
}

// requestLength is how many characters of its first request a session keeps.
const requestLength = 120

// IsOpening reports an event that can stand as a session's first request.
func IsOpening(e *record.Event) bool {
	return ClassOf(e).IsRequest() && !e.Flags.Has(record.Copied) && !isBareCommand(e.Text)
}

// RequestOf returns what a session keeps of its first request: the start, masked.
func RequestOf(text string) string {
	return strings.Clone(excerpt.Head(secret.Mask(excerpt.Plain(text)), requestLength))
}

// isBareCommand reports a request such as "/clear", which makes a poor title.
func isBareCommand(text string) bool {
	text = strings.TrimSpace(text)
	return strings.HasPrefix(text, "/") && !strings.ContainsAny(text[1:], " \n/")
}
