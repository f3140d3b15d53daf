package schema

import (
	"maps"
	"slices"
	"strings"

	"ctx/engine/excerpt"
	"ctx/engine/internal/secret"
	"ctx/engine/internal/secret/known"
	"ctx/engine/record"
	"ctx/segment/storage/blob"
)

// Secrets is the credentials that an Indexer has recognised, and that are distinctive
// enough to mask wherever they occur (known.Spreads).
type Secrets map[string]bool

// Take notes the credentials in a text, and reports whether it has any.
func (l Secrets) Take(text string) bool {
	spans := secret.Spans(text)
	for _, span := range spans {
		if value := text[span[0]:span[1]]; !l[value] && known.Spreads(known.Plain(value)) {
			l[strings.Clone(value)] = true // the text's memory is used again
		}
	}
	return len(spans) > 0
}

// Values lists the credentials.
func (l Secrets) Values() []string { return slices.Collect(maps.Keys(l)) }

// SideTexts appends what a record holds that may name a credential, besides
// the text of its document.
func SideTexts(texts []string, body record.Body) []string {
	switch b := body.(type) {
	case *record.Event:
		if b.Flags.Has(record.Recalled) {
			texts = append(texts, Text(b))
		}
		return append(texts, b.Result)
	case *record.Session:
		return append(texts, b.Cwd, b.Branch, b.Remote, b.Path, string(b.Labels))
	case *record.Raw:
		return append(texts, b.Data)
	}
	return texts
}

// hide masks the document's text in place, and learns the record's credentials.
func (x *Indexer) hide(body record.Body) {
	if x.Secrets.Take(blob.AsString(x.doc.Text)) {
		secret.MaskInPlace(x.doc.Text)
		x.doc.Tags = append(x.doc.Tags, TagMasked)
	}
	x.sides = SideTexts(x.sides[:0], body)
	for _, text := range x.sides {
		x.Secrets.Take(excerpt.Plain(text))
	}
}
