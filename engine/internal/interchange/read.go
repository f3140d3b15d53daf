package interchange

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"ctx/engine/excerpt"
	"ctx/engine/provider"
	"ctx/engine/record"
)

// Provider returns the provider "custom". It has no place of its own: the user
// names a file. It was checked against the format's two made-up samples.
func Provider() *provider.Provider {
	return &provider.Provider{
		Name: "custom", Title: "Any agent, as " + schemaVersion,
		Formats: []provider.Format{{
			Files: []string{"*.ctx.jsonl"},
			Sniff: func(head string) bool {
				return strings.Contains(head, `"record_type"`) && gjson.Get(head, "record_type").Exists() &&
					(gjson.Get(head, "source_id").Exists() || strings.HasPrefix(gjson.Get(head, "schema_version").Str, "ctx-history-"))
			},
			Exported: true,
			Reader:   provider.Lines((*reader).read),
		}},
	}
}

type reader struct {
	file *outline
}

func (r *reader) read(o *provider.Output, line provider.JSON) {
	if r.file == nil {
		r.file = survey(o.Peek(0))
		if r.file.version != schemaVersion {
			o.Problem("nothing was imported: the file needs a manifest whose schema_version is " + schemaVersion)
		}
	}
	if r.file.version != schemaVersion {
		return
	}
	switch kind := line.Get("record_type").Str(); kind {
	case "manifest", "edge":
	case "source":
		if !isProviderKey(line.Get("provider_key").Str()) {
			o.Damaged("a provider_key must be up to 128 small letters, digits, dots, dashes and underscores", line.Raw())
		}
	case "session", "event", "file_reference", "file_touch":
		s := r.file.sessions[keyOf(line, "session_id")]
		if s == nil || !s.declared {
			o.Damaged("a record names a source or session that the file does not declare", line.Raw())
			return
		}
		if !s.exported {
			o.Session(s.Session)
		}
		r.ofSession(o, s, kind, line)
	default:
		o.Unknown("record", kind, line.Raw())
	}
}

func (r *reader) ofSession(o *provider.Output, s *session, kind string, line provider.JSON) {
	switch {
	case kind == "session":
		if s.exported {
			o.Restore(&s.Session, record.ID{}, nil)
		}
	case kind != "event":
		r.reference(o, s, line)
	case s.sorted == nil && !s.sent:
		r.event(o, s, line)
	default:
		for _, line := range s.sorted {
			r.event(o, s, line)
		}
		s.sorted, s.sent = nil, true
	}
}

func (r *reader) event(o *provider.Output, s *session, line provider.JSON) {
	if s.exported {
		restore(o, s, line)
		return
	}
	index, ok := indexOf(line)
	if !ok {
		o.Damaged("an event has no event_index", line.Raw())
		return
	}
	e := foreignEvent(line)
	e.Cwd = s.Cwd
	if e.Time == 0 && isOddTime(line.Get("occurred_at").Str()) {
		o.Problem("an occurred_at is not in RFC 3339 form, so the event has its session's time")
	}
	self := citation{session: s.key, id: line.Get("event_id").Verbatim()}
	from := line.Get("copied_from")
	if original, ok := r.file.original(s, from.Get("ancestor_native_session_id").Str(), from.Get("ancestor_event_id").Str()); ok && r.file.cited[original] == 1 {
		self, e.Flags = original, record.Copied
	}
	if self.id != "" {
		e.Origin = o.Origin(r.file.sessions[self.session].Native + "\x00" + self.id)
	}
	o.Event(strconv.FormatUint(index, 10), e)
}

// isOddTime tells a time that was not understood from none, which an export writes as the year 1 or 1970.
func isOddTime(text string) bool { return text != "" && !excerpt.HasAnyPrefix(text, "0001-", "1970-") }

func word(value provider.JSON) string { return strings.ToLower(strings.TrimSpace(value.Str())) }

// foreignEvent reads an event whose payload may be any JSON, by the names that
// agents commonly give to its parts.
func foreignEvent(line provider.JSON) record.Event {
	body := line.Get("payload")
	first := func(names ...string) provider.JSON {
		for _, name := range names {
			if value := body.Get(name); !value.IsNull() {
				return value
			}
		}
		return provider.JSON{}
	}
	e := record.Event{Role: record.System, Type: record.Message, Time: line.Get("occurred_at").Time()}
	if role := e.Role; role.UnmarshalText([]byte(word(line.Get("role")))) == nil && role != 0 {
		e.Role = role
	}
	if text := first("text", "content", "output", "stdout", "message", "summary"); text.Exists() {
		e.Text, e.Omitted = provider.Flatten(text)
		e.Text = provider.Join(e.Text, body.Get("stderr").Str())
	} else if body.Raw() != "{}" {
		e.Text = body.Verbatim()
	}
	e.Text = cmp.Or(e.Text, line.Get("preview").Str())
	tool, id := first("tool", "tool_name", "name").Str(), first("call_id", "tool_call_id", "id").Verbatim()
	switch kind := word(line.Get("event_type")); kind {
	case "tool_call", "command_started":
		if kind == "command_started" {
			tool = cmp.Or(tool, "shell")
		}
		text := e.Text
		e = provider.Call(e, cmp.Or(tool, "tool"), id, cmp.Or(first("args", "arguments", "input"), body).Verbatim())
		if e.Arguments == "" {
			e.Text = text
		}
	case "tool_output", "command_output", "command_finished":
		e = provider.Result(e, id, e.Text, 0)
		_ = e.Status.UnmarshalText([]byte(body.Get("status").Str())) // another word says nothing that we know
		e.Tool = tool
		if body.Get("is_error").Bool() || body.Get("status").Str() == "error" {
			e.Status = record.Failed
		}
		if code := body.Get("exit_code"); code.IsNumber() {
			provider.SetExit(&e, code.Int())
		}
	case "summary":
		e.Type = record.Summary
	case "notice", "artifact":
		e.Type = record.Notice
	}
	return e
}

// reference adds a file that an event touched, as a call that names it: that is
// what a search by file looks for.
func (r *reader) reference(o *provider.Output, s *session, line provider.JSON) {
	path := cmp.Or(line.Get("value"), line.Get("path"))
	index := cmp.Or(line.Get("reference_index"), line.Get("touch_index")).Verbatim()
	if s.exported || !path.IsString() || index == "" || r.file.cited[citation{session: s.key, index: indexText(line)}] == 0 {
		o.Damaged("a file record lacks its path or index, or names no event", line.Raw())
		return
	}
	base := record.Event{Time: line.Get("occurred_at").Time(), Cwd: s.Cwd}
	kind := line.Get("record_type").Str()
	o.Event(kind+"/"+index, provider.Call(base, "file_reference", "", `{"path":`+path.Raw()+"}"))
}

// restore reads an event that [Writer.Event] wrote.
func restore(o *provider.Output, s *session, line provider.JSON) {
	body, metadata := line.Get("payload"), line.Get("metadata")
	e := record.Event{
		Time: line.Get("occurred_at").Time(), Text: body.Get("text").Str(), Tool: body.Get("tool").Str(), CallID: body.Get("call_id").Str(),
		Arguments: body.Get("args").Str(), Result: body.Get("details").Str(), ExitCode: body.Get("exit_code").Int(),
		Flags: record.Flags(metadata.Get("flags").Int()), Cwd: metadata.Get("cwd").Str(), Branch: metadata.Get("branch").Str(),
		WorkedIn: metadata.Get("worked_in").Str(),
		Heading:  metadata.Get("heading").Str(), Line: uint64(metadata.Get("line").Int()), Defines: metadata.Get("defines").Str(),
	}
	for _, omitted := range metadata.Get("omitted").Items() {
		e.Omitted = append(e.Omitted, record.Omission{What: omitted.Get("what").Str(), Bytes: uint64(omitted.Get("bytes").Int())})
	}
	count := func(name string) uint64 { return uint64(max(0, metadata.Get("tokens").Get(name).Int())) }
	e.Model = metadata.Get("model").Str()
	e.Tokens = record.Tokens{Input: count("input"), Output: count("output"), CacheRead: count("cache_read"), CacheWrite: count("cache_write")}
	var id record.ID
	err := cmp.Or(
		id.UnmarshalText([]byte(line.Get("event_id").Str())),
		e.Role.UnmarshalText([]byte(line.Get("role").Str())),
		e.Type.UnmarshalText([]byte(cmp.Or(metadata.Get("type"), line.Get("event_type")).Str())),
		e.Status.UnmarshalText([]byte(body.Get("status").Str())),
	)
	if first := metadata.Get("abandons"); first.Exists() {
		err = cmp.Or(err, e.Abandons.UnmarshalText([]byte(first.Str())))
	}
	if origin := metadata.Get("origin"); origin.Exists() {
		err = cmp.Or(err, e.Origin.UnmarshalText([]byte(origin.Str())))
	}
	if err != nil || e.Type == 0 || id.IsZero() || id == s.ID() {
		o.Damaged("an exported event has a bad id, role, type or status", line.Raw())
		return
	}
	o.Restore(&s.Session, id, &e)
}
