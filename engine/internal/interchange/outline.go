package interchange

import (
	"cmp"
	"encoding/json"
	"iter"
	"slices"
	"strconv"
	"strings"

	"ctx/engine/provider"
	"ctx/engine/record"
)

const lineageContract = "provider_native_v1"

// maxSorted is how many bytes of events that are out of order are held, to be sorted.
const maxSorted = 64 << 20

// outline is what must be known of a whole file before any event in it makes
// sense. It grows with the sessions and references, not with the events.
type outline struct {
	version  string // of the schema; empty if there is no manifest
	lineage  bool   // the file vouches for its relationships and copies
	sources  map[string]source
	sessions map[sessionKey]*session
	cited    map[citation]int // how many events answer to each
}

type source struct {
	provider string
	exported bool // by ctx
}

type sessionKey struct{ source, id string }

// citation names an event that another record refers to: by its index, or by its id.
type citation struct {
	session   sessionKey
	index, id string
}

type session struct {
	record.Session
	key              sessionKey
	declared         bool
	exported         bool
	parent, nativeID string // as the file has them
	relationship     string
	subagent         bool

	last       uint64 // the highest event_index so far
	disordered bool
	sorted     []provider.JSON // its events, if they are out of order
	sent       bool            // those have been read
}

func keyOf(line provider.JSON, field string) sessionKey {
	return sessionKey{line.Get("source_id").Verbatim(), line.Get(field).Verbatim()}
}

// indexText returns a line's event_index, which a data frame may write as 12.0.
func indexText(line provider.JSON) string {
	return strings.TrimSuffix(line.Get("event_index").Verbatim(), ".0")
}

func indexOf(line provider.JSON) (uint64, bool) {
	index, err := strconv.ParseUint(indexText(line), 10, 64)
	return index, err == nil
}

func (f *outline) session(key sessionKey) *session {
	s := f.sessions[key]
	if s == nil {
		s = &session{key: sessionKey{strings.Clone(key.source), strings.Clone(key.id)}} // not to hold on to the line
		f.sessions[s.key] = s
	}
	return s
}

func survey(lines iter.Seq2[uint64, provider.JSON]) *outline {
	f := &outline{sources: map[string]source{}, sessions: map[sessionKey]*session{}, cited: map[citation]int{}}
	type claim struct {
		in                *session
		nativeID, eventID string
	}
	var claims []claim
	for _, line := range lines {
		switch line.Get("record_type").Str() {
		case "manifest":
			f.version, f.lineage = line.Get("schema_version").Str(), line.Get("lineage_contract").Str() == lineageContract
		case "source":
			if key := line.Get("provider_key").Str(); isProviderKey(key) {
				f.sources[line.Get("source_id").Verbatim()] = source{key, line.Get("source_format").Str() == exportFormat}
			}
		case "session":
			f.session(keyOf(line, "session_id")).declare(line)
		case "edge":
			child, kind := f.session(keyOf(line, "to_session_id")), cmp.Or(line.Get("edge_type"), line.Get("relationship")).Str()
			if child.parent == "" && slices.Contains([]string{"delegated", "spawned", "parent_child", "workflow_child", "forked", "resumed_from"}, kind) {
				child.parent, child.relationship = line.Get("from_session_id").Verbatim(), kind
			}
		case "event":
			s := f.session(keyOf(line, "session_id"))
			index, _ := indexOf(line)
			s.disordered, s.last = s.disordered || index < s.last, index
			if from := line.Get("copied_from"); from.Exists() {
				claims = append(claims, claim{s, strings.Clone(from.Get("ancestor_native_session_id").Str()), strings.Clone(from.Get("ancestor_event_id").Str())})
			}
		case "file_reference", "file_touch":
			f.cited[citation{session: keyOf(line, "session_id"), index: indexText(line)}] = 0
		}
	}
	for _, c := range claims {
		if original, ok := f.original(c.in, c.nativeID, c.eventID); ok {
			f.cited[original] = 0
		}
	}
	again := len(f.cited) > 0
	for _, s := range f.sessions {
		f.name(s)
		again = again || s.disordered
	}
	if again {
		f.gather(lines)
	}
	return f
}

func isProviderKey(key string) bool {
	return key != "" && len(key) <= 128 && strings.Trim(key, "abcdefghijklmnopqrstuvwxyz0123456789._-") == "" && !strings.ContainsAny(key[:1], "._-")
}

func (s *session) declare(line provider.JSON) {
	metadata := line.Get("metadata")
	text := func(name string) string { return metadata.Get(name).Str() }
	s.Session = record.Session{
		Cwd: line.Get("cwd").Str(), Started: line.Get("started_at").Time(), Parent: text("parent"), Title: text("title"),
		Branch: text("branch"), Remote: text("remote"), Commit: text("commit"), Model: text("model"), Version: text("version"), Path: text("path"),
	}
	s.Host = text("machine")
	if s.Resumes.UnmarshalText([]byte(text("resumes"))) == nil {
		s.ResumedAt = metadata.Get("resumed_at_ms").Int()
	} else {
		s.Resumes = record.ID{}
	}
	var exported []place
	if json.Unmarshal([]byte(metadata.Get("places").Raw()), &exported) == nil { // metadata is open, so another shape is no error
		var places []record.Place
		for _, p := range exported {
			places = append(places, record.Place(p))
		}
		s.Places = record.JoinPlaces(places)
	}
	for _, l := range metadata.Get("labels").Items() {
		s.Labels += record.JoinLabels([]record.Label{{Name: l.Get("name").Str(), File: l.Get("file").Str()}})
	}
	for _, alias := range metadata.Get("aliases").Items() {
		s.Aliases = s.Aliases.With(record.Name{Provider: alias.Get("provider").Str(), Native: alias.Get("id").Str()})
	}
	_ = s.Relation.UnmarshalText([]byte(text("relation"))) // metadata is open, so another value is no error
	s.declared, s.nativeID = s.key.id != "", line.Get("native_session_id").Str()
	if parent := line.Get("parent_session_id").Verbatim(); parent != "" {
		s.parent, s.relationship = parent, line.Get("session_relationship").Str()
	}
	switch scope, primary := line.Get("agent_scope").Str(), line.Get("is_primary"); {
	case scope != "":
		s.subagent = scope == "subagent"
	case !primary.IsNull():
		s.subagent = !primary.Bool()
	default:
		s.subagent = cmp.Or(line.Get("agent_type").Str(), "primary") != "primary"
	}
}

// name gives a session its identity and its parent's.
func (f *outline) name(s *session) {
	from, known := f.sources[s.key.source]
	s.declared, s.exported = s.declared && known, from.exported
	if s.exported {
		s.Provider, s.Native = from.provider, s.key.id
		return
	}
	// Of the three parts only the last may hold a slash, so no two sessions share a name.
	prefix := from.provider + "/" + strings.NewReplacer("%", "%25", "/", "%2F").Replace(s.key.source) + "/"
	s.Native, s.Parent, s.Relation, s.Path, s.Labels = prefix+s.key.id, "", 0, "", ""
	s.Aliases = ""
	if s.parent != "" && s.parent != s.key.id {
		s.Parent, s.Relation = prefix+s.parent, record.Fork
	}
	forked := f.lineage && (s.relationship == "forked" || s.relationship == "resumed_from")
	if !forked && (s.subagent || slices.Contains([]string{"delegated", "spawned", "workflow_child"}, s.relationship)) {
		s.Relation = record.Subagent
	}
}

// original returns the event that a copy in s names, if that is in an ancestor of s.
func (f *outline) original(s *session, nativeID, eventID string) (citation, bool) {
	for depth := 0; f.lineage && eventID != "" && depth < 1024; depth++ { // parents may run in a circle
		s = f.sessions[sessionKey{s.key.source, s.parent}]
		if s == nil {
			break
		}
		if s.nativeID == nativeID {
			return citation{session: s.key, id: eventID}, true
		}
	}
	return citation{}, false
}

// gather counts the events that are cited, and sorts those that are out of order.
// Past maxSorted, sessions stay in the order of the file.
func (f *outline) gather(lines iter.Seq2[uint64, provider.JSON]) {
	held := 0
	for _, line := range lines {
		if line.Get("record_type").Str() != "event" {
			continue
		}
		s := f.session(keyOf(line, "session_id"))
		for _, c := range [...]citation{{session: s.key, index: indexText(line)}, {session: s.key, id: line.Get("event_id").Verbatim()}} {
			if count, cited := f.cited[c]; cited {
				f.cited[c] = count + 1
			}
		}
		if s.disordered {
			held += len(line.Raw())
			if held <= maxSorted {
				s.sorted = append(s.sorted, line)
			} else {
				s.sorted = nil
			}
		}
	}
	for _, s := range f.sessions {
		slices.SortStableFunc(s.sorted, func(a, b provider.JSON) int {
			i, _ := indexOf(a)
			j, _ := indexOf(b)
			return cmp.Compare(i, j)
		})
	}
}
