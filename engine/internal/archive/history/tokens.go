package history

import (
	"iter"
	"slices"
	"sort"

	"github.com/RoaringBitmap/roaring/v2"

	"ctx/engine/internal/archive/schema"
	"ctx/engine/record"
)

// A reply's model and tokens are on its first event, which here stands for the reply.
// A fork has copies of its parent's replies, and those used no tokens.

// Tokens returns what a reply used.
func (h *Reader) Tokens(doc uint32) record.Tokens {
	t := record.Tokens{
		Input:      h.Index.Value(schema.ColInput, doc),
		Output:     h.Index.Value(schema.ColOutput, doc),
		CacheRead:  h.Index.Value(schema.ColCacheRead, doc),
		CacheWrite: h.Index.Value(schema.ColCacheWrite, doc),
	}
	if max(t.Input, t.Output, t.CacheRead, t.CacheWrite) == schema.MaxTokens {
		_, e := h.Event(doc)
		return e.Tokens
	}
	return t
}

// Models yields each model with its replies. An agent that names none has the model "".
func (h *Reader) Models() iter.Seq2[string, *roaring.Bitmap] {
	return func(yield func(string, *roaring.Bitmap) bool) {
		for tag := range h.Index.Tags(schema.TagModel) {
			if !yield(tag[len(schema.TagModel):], h.WithTags(tag)) {
				return
			}
		}
	}
}

// OwnReplies returns all replies, less those that are copies.
func (h *Reader) OwnReplies() *roaring.Bitmap {
	replies := h.WithTags(schema.TagReply)
	originals := make(map[uint64]uint32, replies.GetCardinality()) // by origin
	var shared []uint32
	for doc := range roaring.Values(replies) {
		origin := h.OriginKey(doc)
		first, seen := originals[origin]
		switch {
		case origin == 0:
			if h.Class(doc).Has(record.Copied) {
				shared = append(shared, doc)
			}
		case !seen:
			originals[origin] = doc
		default:
			shared = append(shared, first, doc)
			if h.ComparePrecedence(doc, first) < 0 {
				originals[origin] = doc
			}
		}
	}
	for _, doc := range shared {
		// Two replies of one session may say the same, and then share an origin too.
		if original, ok := originals[h.OriginKey(doc)]; !ok || h.SessionKey(original) != h.SessionKey(doc) {
			replies.Remove(doc)
		}
	}
	return replies
}

// SessionTokens returns what a session's own replies used.
func (h *Reader) SessionTokens(session uint64) (sum record.Tokens) {
	isReply := h.replies()
	if h.EventsOf(session).AndCardinality(isReply) == 0 {
		return sum
	}
	replies := slices.DeleteFunc(h.Timeline(session), func(doc uint32) bool { return !isReply.Contains(doc) })
	isOwn := func(i int) bool {
		doc := replies[i]
		if h.OriginKey(doc) == 0 {
			return !h.Class(doc).Has(record.Copied)
		}
		for other := range h.Copies(doc) {
			if h.SessionKey(other) != session && isReply.Contains(other) && !h.dead.Contains(other) &&
				h.ComparePrecedence(other, doc) < 0 {
				return false
			}
		}
		return true
	}
	if !isOwn(0) { // the copies come first, so a few look-ups find their end
		replies = replies[sort.Search(len(replies), isOwn):]
	}
	for _, doc := range replies {
		sum = sum.Plus(h.Tokens(doc))
	}
	return sum
}
