package schema

import (
	"ctx/engine/record"
	"ctx/segment"
)

// The records of originals have no text. A Keeping has its source's key in
// ColSession, its stamp in ColDigest and its outcome in ColSequence.

func describeOriginal(d *segment.Doc, o *record.Original) {
	for _, session := range o.Sessions.All() {
		d.Tags = append(d.Tags, KeyTag(TagOriginal, session.Key()))
	}
	d.Tags = append(d.Tags, KeyTag(TagOriginal, o.Source.Key()))
}

func describeKeeping(d *segment.Doc, k *record.Keeping) {
	d.Values[ColSession], d.Values[ColDigest], d.Values[ColSequence] = k.Source.Key(), k.Stamp, uint64(k.Outcome)
}
