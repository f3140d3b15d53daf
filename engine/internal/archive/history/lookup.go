package history

import (
	"encoding/binary"
	"iter"
	"path"
	"slices"
	"strings"

	"github.com/RoaringBitmap/roaring/v2"

	"ctx/engine/internal/archive/schema"
	"ctx/segment/storage/blob"
)

// Class returns a record's class.
func (h *Reader) Class(doc uint32) schema.Class {
	return schema.Class(h.Index.Value(schema.ColClass, doc))
}

// Key returns the key of a record's id.
func (h *Reader) Key(doc uint32) uint64 { return h.Index.Value(schema.ColID, doc) }

// SessionKey returns the key of an event's session, or of a session itself.
func (h *Reader) SessionKey(doc uint32) uint64 { return h.Index.Value(schema.ColSession, doc) }

// OriginKey returns the key that an event shares with its copies, or 0.
func (h *Reader) OriginKey(doc uint32) uint64 { return h.Index.Value(schema.ColOrigin, doc) }

// TextKey returns a 32-bit hash of a record's text.
func (h *Reader) TextKey(doc uint32) uint64 { return h.Index.Value(schema.ColText, doc) }

// Time returns an event's time, or a session's latest, in Unix milliseconds.
func (h *Reader) Time(doc uint32) int64 { return int64(h.Index.Value(schema.ColTime, doc)) }

// Sequence returns an event's place in its session.
func (h *Reader) Sequence(doc uint32) uint64 {
	if h.Class(doc).IsChunk() {
		return h.outlinedPlace(doc)
	}
	if reordered := h.reordered(); len(reordered) > 0 && reordered[h.SessionKey(doc)] {
		return h.outlinedPlace(doc)
	}
	return h.Arrival(doc)
}

// Arrival returns the number that an event got when it was first stored. It differs from Sequence
// if the session was reordered since.
func (h *Reader) Arrival(doc uint32) uint64 { return h.Index.Value(schema.ColSequence, doc) }

// EventCount returns how many events a session has.
func (h *Reader) EventCount(doc uint32) uint64 {
	if h.Class(doc).IsCut() {
		return h.EventsOf(h.Key(doc)).GetCardinality()
	}
	return h.Index.Value(schema.ColSequence, doc)
}

// Stamp returns a cursor's stamp.
func (h *Reader) Stamp(doc uint32) uint64 { return h.Index.Value(schema.ColDigest, doc) }

// SourceStamp is a source's cursor as the index knows it.
type SourceStamp struct {
	Doc        uint32
	Key, Stamp uint64
}

// SourceStamps returns every current cursor. They lie all over each column, whose
// pages must be checked, so the two columns are read at once.
func (h *Reader) SourceStamps() []SourceStamp {
	docs := h.Where(schema.Class.IsSource).ToArray()
	columns := [...]int{schema.ColID, schema.ColDigest}
	var values [len(columns)][]uint64
	blob.Each(len(columns), func(i int) {
		values[i] = make([]uint64, len(docs))
		for at, doc := range docs {
			values[i][at] = h.Index.Value(columns[i], doc)
		}
	})
	all := make([]SourceStamp, len(docs))
	for at, doc := range docs {
		all[at] = SourceStamp{doc, values[0][at], values[1][at]}
	}
	return all
}

// Find returns the current revision of the record with that key.
func (h *Reader) Find(key uint64) (doc uint32, ok bool) {
	return h.Index.Last(schema.ColID, key)
}

// FindSessionOf returns the current record of an event's session.
func (h *Reader) FindSessionOf(event uint32) (doc uint32, ok bool) {
	return h.Index.LastAfter(event, schema.ColID, h.SessionKey(event)) // a session is stored after its events
}

// Revisions returns every revision of the record with that key, oldest first.
func (h *Reader) Revisions(key uint64) []uint32 {
	return slices.Sorted(h.Index.Between(schema.ColID, key, key))
}

// WithKeys returns up to limit current records whose keys are from lo to hi, and whose class passes the test is.
func (h *Reader) WithKeys(lo, hi uint64, limit int, is func(schema.Class) bool) (docs []uint32) {
	for doc := range h.Index.Between(schema.ColID, lo, hi) {
		if is(h.Class(doc)) && !h.dead.Contains(doc) {
			docs = append(docs, doc)
			if len(docs) == limit {
				break
			}
		}
	}
	return docs
}

// WithTags returns the current records that have any of the tags.
func (h *Reader) WithTags(tags ...string) *roaring.Bitmap {
	docs := h.Index.Tagged(tags...)
	if docs.Intersects(h.dead) { // else AndNot would unpack every run for nothing
		docs.AndNot(h.dead)
	}
	return docs
}

// Where returns the current records whose class passes the test is.
func (h *Reader) Where(is func(schema.Class) bool) *roaring.Bitmap {
	var tags []string
	for tag := range h.Index.Tags(schema.TagClass) {
		if is(schema.Class(binary.BigEndian.Uint64([]byte(tag[len(schema.TagClass):])))) {
			tags = append(tags, tag)
		}
	}
	return h.WithTags(tags...)
}

// Events returns all current events. It is a quicker form of Where(Class.IsEvent).
func (h *Reader) Events() *roaring.Bitmap { return h.WithTags(schema.TagHistory, schema.TagChunk) }

// History returns the events that are not notes, superseded ones too.
func (h *Reader) History() *roaring.Bitmap { return h.Index.Tagged(schema.TagHistory) }

// Prose returns the events that pass Class.IsProse, superseded ones too.
func (h *Reader) Prose() *roaring.Bitmap { return h.Index.Tagged(schema.TagProse) }

func keyTags(tag string, keys []uint64) []string {
	tags := make([]string, len(keys))
	for i, key := range keys {
		tags[i] = schema.KeyTag(tag, key)
	}
	return tags
}

// EventsOf returns the current events of the sessions with those keys.
func (h *Reader) EventsOf(sessions ...uint64) *roaring.Bitmap {
	return h.WithTags(keyTags(schema.TagSession, sessions)...)
}

// ChildrenOf returns the sessions whose parent has one of those keys.
func (h *Reader) ChildrenOf(sessions ...uint64) *roaring.Bitmap {
	return h.WithTags(keyTags(schema.TagParent, sessions)...)
}

// OfProvider returns a provider's sessions, cursors and roots.
func (h *Reader) OfProvider(name string) *roaring.Bitmap {
	return h.WithTags(schema.TagProvider + name)
}

// WithNative returns the sessions that their agent calls native, in any case.
func (h *Reader) WithNative(native string) *roaring.Bitmap {
	return h.WithTags(schema.TagNative + strings.ToLower(native))
}

// WithNativePrefix returns sessions whose agent's id starts with prefix: all
// of them, or more than limit.
func (h *Reader) WithNativePrefix(prefix string, limit int) *roaring.Bitmap {
	return h.withTagPrefix(schema.TagNative+strings.ToLower(prefix), limit)
}

func (h *Reader) withTagPrefix(prefix string, limit int) *roaring.Bitmap {
	var tags []string
	for tag := range h.Index.Tags(prefix) {
		tags = append(tags, tag)
		if len(tags) > limit {
			break
		}
	}
	return h.WithTags(tags...)
}

// Touching returns the tool calls that name a file whose path is, or ends with, file.
func (h *Reader) Touching(file string) *roaring.Bitmap {
	prefix := schema.TagFile + path.Base(file) + "\x00"
	var tags []string
	for tag := range h.Index.Tags(prefix) {
		if named := tag[len(prefix):]; named == file || strings.HasSuffix(named, "/"+file) {
			tags = append(tags, tag)
		}
	}
	return h.WithTags(tags...)
}

// WithAlias returns sessions that have another id which starts with those hex
// digits: all of them, or more than limit.
func (h *Reader) WithAlias(prefix string, limit int) *roaring.Bitmap {
	return h.withTagPrefix(schema.TagAlias+prefix, limit)
}

// values yields what follows prefix in each tag that starts with it.
func (h *Reader) values(prefix string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for tag := range h.Index.Tags(prefix) {
			if !yield(tag[len(prefix):]) {
				return
			}
		}
	}
}

func (h *Reader) withValues(prefix string, values ...string) *roaring.Bitmap {
	tags := make([]string, len(values))
	for i, value := range values {
		tags[i] = prefix + value
	}
	return h.WithTags(tags...)
}

// Digest returns the digest of a record that is neither a cursor nor a session.
func (h *Reader) Digest(doc uint32) uint64 { return h.Index.Value(schema.ColDigest, doc) }
