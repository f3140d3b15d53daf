package schema

import (
	"ctx/engine/record"
	"ctx/segment"
)

// The records of originals have no text. A Keeping has its source's key in
// ColSession, its stamp in ColDigest and its outcome in ColSequence.

// TagOriginal is on an Original: the key of each of its sessions, or else of its source.
const TagOriginal = "O"

func describeOriginal(d *segment.Doc, o *record.Original) {
	for _, session := range o.Sessions.All() {
		d.Tags = append(d.Tags, KeyTag(TagOriginal, session.Key()))
	}
	if !o.Unread.IsZero() {
		d.Tags = append(d.Tags, KeyTag(TagOriginal, o.Unread.Key()))
	}
}

func describeKeeping(d *segment.Doc, k *record.Keeping) {
	d.Values[ColSession], d.Values[ColDigest], d.Values[ColSequence] = k.Source.Key(), k.Stamp, uint64(k.Outcome)
}
