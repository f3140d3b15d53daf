package schema

import (
	"strings"

	"ctx/engine/record"
	"ctx/segment"
)

// More tags of a session. They start with a sign, which no other tag does.
const (
	TagAlias    = "=i" // one of its other ids, in hex
	TagChat     = "=c" // it has a Chat, which is in ColOrigin
	TagUnjoined = "=u" // it has a Chat, and has gained events since it was joined
	TagMixed    = "=m" // it has events from several sources
	TagRepeat   = "=r" // an event that a join retired: its session's key
)

// describeAliases adds to a session's document what finds it under its other names.
func describeAliases(d *segment.Doc, s *record.Session) {
	chat := s.Chat()
	if chat.IsZero() {
		return
	}
	d.Values[ColOrigin] = chat.Key()
	d.Tags = append(d.Tags, TagChat)
	if !s.Joined {
		d.Tags = append(d.Tags, TagUnjoined)
	}
	if s.Mixed {
		d.Tags = append(d.Tags, TagMixed)
	}
	if s.Events == 0 {
		return
	}
	for _, name := range s.Aliases.All() {
		d.Tags = append(d.Tags, TagAlias+name.ID().String())
		if name.Native != s.Native {
			d.Tags = append(d.Tags, TagNative+strings.ToLower(name.Native))
		}
	}
	if twin := record.TwinProvider(s.Provider); twin != "" && s.Parent != "" {
		d.Tags = append(d.Tags, KeyTag(TagParent, record.SessionID(twin, s.Parent).Key()))
	}
}
