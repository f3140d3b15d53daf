package provider

import (
	"cmp"
	"iter"
	"strconv"
	"strings"

	"ctx/engine/excerpt"
	"ctx/engine/record"
)

// Call returns base as a tool call. Base gives the time, folder, branch and flags.
func Call(base record.Event, tool, id, arguments string) record.Event {
	base.Type = record.ToolCall
	base.Role = record.Assistant
	base.Text = ""
	if base.Flags.Has(record.ByUser) {
		base.Role = record.User
	}
	base.Tool = tool
	base.CallID = id
	base.Arguments = arguments
	return base
}

// Result returns base as the result of a tool call.
func Result(base record.Event, id, text string, status record.Status) record.Event {
	base.Type = record.ToolOutput
	base.Role = record.Tool
	base.Arguments = ""
	base.CallID = id
	base.Text = text
	base.Status = status
	return base
}

// Said returns base as text of some type from some role.
func Said(base record.Event, role record.Role, kind record.Type, text string) record.Event {
	base.Role = role
	base.Type = kind
	base.Text = text
	return base
}

// block holds the members of a content block, found in one pass.
type block struct {
	kind, text, id, name string
	input, content       JSON
	signature            int
	failed, hasText      bool
}

func parseBlock(value JSON) (b block) {
	if !value.IsObject() {
		return block{text: value.Verbatim(), hasText: true}
	}
	for name, member := range value.Fields() {
		switch name {
		case "type":
			b.kind = member.Str()
		case "text", "thinking", "refusal":
			b.text = cmp.Or(b.text, member.Str())
			b.hasText = b.hasText || member.IsString()
		case "id", "tool_use_id":
			b.id = member.Str()
		case "name", "tool_name":
			b.name = member.Str()
		case "input":
			b.input = member
		case "content":
			b.content = member
		case "signature":
			b.signature = len(member.Str())
		case "is_error":
			b.failed = member.Bool()
		}
	}
	return b
}

// omission names what a block of binary content is, or returns "".
func (b *block) omission() string {
	switch b.kind {
	case "image", "input_image", "image_url", "inputImage", "local_image":
		return Image
	case "document", "file", "input_file", "audio", "input_audio":
		return Attachment
	case "encrypted_content":
		return "encrypted content"
	}
	return ""
}

// Flatten returns the text of content that is a string, a block or a list of
// either, in the shapes of Anthropic, OpenAI and MCP. Images and the like become
// omissions, and any other block stands as its JSON.
func Flatten(content JSON) (text string, omitted []record.Omission) {
	texts := make([]string, 0, 4)
	for _, item := range content.Items() {
		switch b := parseBlock(item); {
		case b.omission() != "":
			omitted = Omit(omitted, b.omission(), len(item.Raw()))
		case b.kind == "tool_reference":
			texts = append(texts, b.name)
		case !b.hasText:
			texts = append(texts, item.Raw())
		case b.text != "":
			texts = append(texts, b.text)
		}
	}
	return strings.Join(texts, "\n"), omitted
}

// Blocks yields an event, with its key, for each block of a message's content in
// Anthropic's shape: text, thinking, tool_use, tool_result or image. Key is the
// message's. Base gives the role, time, folder, branch and flags.
//
//	for key, event := range o.Blocks(id, base, message.Get("content")) {
//		o.Event(key, event)
//	}
func (o *Output) Blocks(key string, base record.Event, content JSON) iter.Seq2[string, record.Event] {
	return func(yield func(string, record.Event) bool) {
		for n, item := range content.Items() {
			if e, known := o.blockEvent(base, item); known && !yield(Part(key, n), e) {
				return
			}
		}
	}
}

func (o *Output) blockEvent(base record.Event, item JSON) (e record.Event, known bool) {
	switch b := parseBlock(item); {
	case b.kind == "thinking":
		e = Said(base, record.Assistant, record.Reasoning, b.text)
		e.Omitted = Omit(e.Omitted, Signature, b.signature)
	case b.kind == "redacted_thinking":
		e = Said(base, record.Assistant, record.Reasoning, "")
		e.Omitted = Omit(e.Omitted, EncryptedReasoning, len(item.Raw()))
	case strings.HasSuffix(b.kind, "tool_use"):
		e = Call(base, b.name, b.id, b.input.Verbatim())
	case strings.HasSuffix(b.kind, "tool_result"):
		e = Result(base, b.id, "", StatusOf(!b.failed))
		e.Tool = b.name
		e.Text, e.Omitted = Flatten(b.content)
	case b.omission() != "":
		e = Said(base, base.Role, record.Message, "")
		e.Omitted = Omit(e.Omitted, b.omission(), len(item.Raw()))
	case b.hasText:
		e = Said(base, base.Role, record.Message, b.text)
	default:
		o.Unknown("block", b.kind, item.Raw())
		return e, false
	}
	return e, true
}

// Split yields the pieces of a prompt in order, saying of each whether the
// agent's program injected it. Those are the elements with one of the tags that
// stand at the prompt's start or end: one in the middle is the person quoting it.
func Split(prompt string, tags ...string) iter.Seq2[string, bool] {
	return func(yield func(string, bool) bool) {
		text := prompt
		for end := leadingElement(text, tags); end > 0; end = leadingElement(text, tags) {
			if !yield(trimBlank(text[:end]), true) {
				return
			}
			text = strings.TrimLeft(text[end:], " \t\r\n")
		}
		end := len(text)
		for start := trailingElement(text, tags); start >= 0; start = trailingElement(text[:end], tags) {
			end = start
		}
		if end == len(text) && (text != "" || prompt == "") {
			yield(text, false)
		} else if end < len(text) && yield(strings.TrimRight(text[:end], "\r\n"), false) {
			yield(trimBlank(text[end:]), true)
		}
	}
}

// leadingElement returns where the element that text starts with ends, or 0.
func leadingElement(text string, tags []string) int {
	name, ok := strings.CutPrefix(strings.TrimLeft(text, " \t\r\n"), "<")
	for i := 0; ok && i < len(tags); i++ {
		if rest, ok := strings.CutPrefix(name, tags[i]); ok && excerpt.HasAnyPrefix(rest, ">", " ") {
			if _, after, closed := strings.Cut(rest, "</"+tags[i]+">"); closed {
				return len(text) - len(after)
			}
		}
	}
	return 0
}

// trailingElement returns where the element that text ends with starts, or -1.
func trailingElement(text string, tags []string) int {
	text = strings.TrimRight(text, " \t\r\n")
	for i := 0; strings.HasSuffix(text, ">") && i < len(tags); i++ {
		if strings.HasSuffix(text, "</"+tags[i]+">") {
			return strings.LastIndex(text, "<"+tags[i]+">")
		}
	}
	return -1
}

// LeadingElements returns the names of the elements that text begins with, and the
// rest of it, trimmed. Only names of several words count, such as "turn_aborted":
// agents name their wrappers so, and pasted HTML has few like them.
func LeadingElements(text string) (names []string, rest string) {
	for {
		text = trimBlank(text)
		end := strings.IndexAny(text[:min(len(text), 64)], "> \n")
		if end < 0 || text[0] != '<' || !strings.ContainsAny(text[:end], "_-") {
			return names, text
		}
		name := text[1:end]
		_, after, closed := strings.Cut(text, "</"+name+">")
		if !closed {
			return names, text
		}
		names = append(names, name)
		text = after
	}
}

// Prompt adds a message, as separate events for what the person typed and for
// what was injected around it, as Split tells them apart.
func (o *Output) Prompt(key string, message record.Event, tags ...string) {
	n := 0
	for text, injected := range Split(message.Text, tags...) {
		e := message
		e.Text = text
		if injected {
			e.Flags |= record.Injected
		}
		piece := key
		if n > 0 {
			piece, e.Omitted = key+"/"+strconv.Itoa(n), nil // not Part, which the message's next block has
			if !e.Origin.IsZero() {
				e.Origin = o.Origin(Part(e.Origin.String(), n))
			}
		}
		o.Event(piece, e)
		n++
	}
}
