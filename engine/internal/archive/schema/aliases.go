package schema

import (
	"strings"

	"ctx/engine/record"
	"ctx/segment"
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
