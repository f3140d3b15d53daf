package history

import (
	"slices"

	"github.com/RoaringBitmap/roaring/v2"

	"ctx/engine/excerpt"
	"ctx/engine/internal/archive/schema"
	"ctx/engine/record"
	"ctx/segment"
	"ctx/segment/analysis"
)

// Shows reports whether a word of the index is still visible in some record after masking. A word
// that is not is a piece of a credential, and must not be suggested as a spelling.
func (h *Reader) Shows(word string) bool {
	const mostTried = 64 // a word that so many records hide is not worth suggesting
	if h.Known.Len() == 0 {
		return true
	}
	query := analysis.Parse(word)
	query.Terms = slices.DeleteFunc(query.Terms, func(t analysis.Term) bool { return t.Part })
	query.Phrases = nil
	finder, tried := query.Finder(), 0
	for doc := range roaring.Values(h.Index.Prepare(query).Matches(segment.Filter{})) {
		text := ""
		switch body := h.Record(doc).Body.(type) {
		case *record.Event:
			text = excerpt.Plain(schema.Text(body))
			if body.Heading == "" && len(h.Known.Find(text)) == 0 { // so it was indexed as it is shown
				return true
			}
			text = h.Known.MaskShortened(body.Heading) + "\n" + h.Known.Mask(text)
		case *record.Session:
			text = h.Known.MaskTitle(body.Title, body.Request)
		}
		if len(finder.Find([]byte(text))) > 0 {
			return true
		}
		tried++
		if tried == mostTried {
			break
		}
	}
	return false
}

// PartlyIndexed returns the events whose text, as it is shown, may have words that
// the index lacks: what ctx itself printed, and with reveal the credentials.
func (h *Reader) PartlyIndexed(reveal bool) *roaring.Bitmap {
	masked := h.Index.Tagged(schema.TagMasked)
	if !reveal { // a chunk is masked for the index under its heading, which may hide more of it
		masked.And(h.Index.Tagged(schema.TagChunk))
	}
	masked.Or(h.Where(func(c schema.Class) bool { return c.IsEvent() && c.Has(record.Recalled) }))
	return masked
}
