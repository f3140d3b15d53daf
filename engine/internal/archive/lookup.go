package archive

import (
	"encoding/binary"
	"path"
	"slices"
	"strings"

	"ctx/engine/record"
	"github.com/RoaringBitmap/roaring/v2"
)

// The look-ups in this file answer from the index alone. A "doc" is a record's
// number, and a "key" is the first 64 bits of an id.

// Class returns a record's class.
func (g *Generation) Class(doc uint32) Class { return Class(g.Index.Value(colClass, doc)) }

// Key returns the key of a record's id.
func (g *Generation) Key(doc uint32) uint64 { return g.Index.Value(colID, doc) }

// SessionKey returns the key of an event's session, or of a session itself.
func (g *Generation) SessionKey(doc uint32) uint64 { return g.Index.Value(colSession, doc) }

// OriginKey returns the key that an event shares with its copies, or 0.
func (g *Generation) OriginKey(doc uint32) uint64 { return g.Index.Value(colOrigin, doc) }

// TextKey returns a 32-bit hash of a record's text.
func (g *Generation) TextKey(doc uint32) uint64 { return g.Index.Value(colText, doc) }

// Time returns an event's time, or a session's latest, in Unix milliseconds.
func (g *Generation) Time(doc uint32) int64 { return int64(g.Index.Value(colTime, doc)) }

// Sequence returns an event's place in its session.
func (g *Generation) Sequence(doc uint32) uint64 {
	if g.Class(doc).Type() == record.Note {
		return g.outlinedPlace(doc)
	}
	if reordered := g.reordered(); len(reordered) > 0 && reordered[g.SessionKey(doc)] {
		return g.outlinedPlace(doc)
	}
	return g.arrival(doc)
}

// arrival returns an event's stored Sequence.
func (g *Generation) arrival(doc uint32) uint64 { return g.Index.Value(colSequence, doc) }

// EventCount returns how many events a session has.
func (g *Generation) EventCount(doc uint32) uint64 {
	if g.Class(doc)&classCut != 0 {
		return g.EventsOf(g.Key(doc)).GetCardinality()
	}
	return g.Index.Value(colSequence, doc)
}

// Stamp returns a cursor's stamp.
func (g *Generation) Stamp(doc uint32) uint64 { return g.Index.Value(colDigest, doc) }

// Find returns the current revision of the record with that key.
func (g *Generation) Find(key uint64) (doc uint32, ok bool) {
	return g.Index.Last(colID, key)
}

// Revisions returns every revision of the record with that key, oldest first.
func (g *Generation) Revisions(key uint64) []uint32 {
	return slices.Sorted(g.Index.Between(colID, key, key))
}

// WithKeys returns up to limit current records that pass is and have keys from lo to hi.
func (g *Generation) WithKeys(lo, hi uint64, limit int, is func(Class) bool) (docs []uint32) {
	for doc := range g.Index.Between(colID, lo, hi) {
		if is(g.Class(doc)) && !g.Dead.Contains(doc) {
			docs = append(docs, doc)
			if len(docs) == limit {
				break
			}
		}
	}
	return docs
}

func (g *Generation) current(tags ...string) *roaring.Bitmap {
	docs := g.Index.Tagged(tags...)
	if docs.Intersects(g.Dead) { // else AndNot would unpack every run for nothing
		docs.AndNot(g.Dead)
	}
	return docs
}

// Where returns the current records whose class passes is.
func (g *Generation) Where(is func(Class) bool) *roaring.Bitmap {
	var tags []string
	for tag := range g.Index.Tags(tagClass) {
		if is(Class(binary.BigEndian.Uint64([]byte(tag[len(tagClass):])))) {
			tags = append(tags, tag)
		}
	}
	return g.current(tags...)
}

// Events is Where(Class.IsEvent), from two lists of runs in place of the union of every class.
func (g *Generation) Events() *roaring.Bitmap { return g.current(tagHistory, tagChunk) }

// History returns the events that are not notes, superseded ones too.
func (g *Generation) History() *roaring.Bitmap { return g.Index.Tagged(tagHistory) }

// Prose returns the events that pass Class.IsProse, superseded ones too.
func (g *Generation) Prose() *roaring.Bitmap { return g.Index.Tagged(tagProse) }

func keyTags(tag string, keys []uint64) []string {
	tags := make([]string, len(keys))
	for i, key := range keys {
		tags[i] = keyTag(tag, key)
	}
	return tags
}

// EventsOf returns the current events of the sessions with those keys.
func (g *Generation) EventsOf(sessions ...uint64) *roaring.Bitmap {
	return g.current(keyTags(tagSession, sessions)...)
}

// ChildrenOf returns the sessions whose parent has one of those keys.
func (g *Generation) ChildrenOf(sessions ...uint64) *roaring.Bitmap {
	return g.current(keyTags(tagParent, sessions)...)
}

// OfProvider returns a provider's sessions, cursors and roots.
func (g *Generation) OfProvider(name string) *roaring.Bitmap { return g.current(tagProvider + name) }

// WithNative returns the sessions that their agent calls native, in any case.
func (g *Generation) WithNative(native string) *roaring.Bitmap {
	return g.current(tagNative + strings.ToLower(native))
}

// WithNativePrefix returns sessions whose agent's id starts with prefix: all
// of them, or more than limit.
func (g *Generation) WithNativePrefix(prefix string, limit int) *roaring.Bitmap {
	return g.withTagPrefix(tagNative+strings.ToLower(prefix), limit)
}

func (g *Generation) withTagPrefix(prefix string, limit int) *roaring.Bitmap {
	var tags []string
	for tag := range g.Index.Tags(prefix) {
		tags = append(tags, tag)
		if len(tags) > limit {
			break
		}
	}
	return g.current(tags...)
}

// Touching returns the tool calls that name a file whose path is, or ends with, file.
func (g *Generation) Touching(file string) *roaring.Bitmap {
	prefix := tagFile + path.Base(file) + "\x00"
	var tags []string
	for tag := range g.Index.Tags(prefix) {
		if named := tag[len(prefix):]; named == file || strings.HasSuffix(named, "/"+file) {
			tags = append(tags, tag)
		}
	}
	return g.current(tags...)
}
