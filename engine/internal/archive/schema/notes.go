package schema

import (
	"math"
	"strings"

	"github.com/cespare/xxhash/v2"

	"ctx/engine/record"
	"ctx/segment"
	"ctx/segment/analysis"
)

// describeNote adds a note's columns and tags. It indexes no text, not even the label: thousands
// of files may share one, and would all match it.
func describeNote(d *segment.Doc, s *record.Session) {
	describeOwner(d, s)
	if s.Events == 0 {
		return
	}
	d.Tags = append(d.Tags, TagNoteFolder+s.Cwd)
	if s.Stamp != 0 {
		d.Tags = append(d.Tags, KeyTag(TagNoteStamp, s.Stamp))
	}
	if s.Outline != "" {
		d.Tags = append(d.Tags, TagNoteOutlined)
	}
	if s.Path != "" {
		d.Tags = append(d.Tags, TagNotePath+s.Path)
	}
	for _, label := range s.Labels.All() {
		d.Tags = append(d.Tags, TagNoteLabel+label.Name)
		if label.File != "" {
			d.Tags = append(d.Tags, TagNoteName+label.Name+"\x00"+strings.ToLower(label.File))
		}
	}
}

func describeChunk(d *segment.Doc, e *record.Event) {
	describeMember(d, e)
	if e.Flags.Has(record.Retired) {
		return
	}
	d.Values[ColOrigin] = xxhash.Sum64String(e.Text) // so identical text counts as a copy, and shows once
	d.Values[ColHeadingWords] = min(countWords(d.Text[:len(d.Text)-len(e.Text)]), math.MaxUint16)
	d.Tags = append(d.Tags, TagChunk, TagChunkFolder+e.Cwd)
	for name := range strings.FieldsSeq(e.Defines) {
		d.Tags = append(d.Tags, DefinitionTags(name)...)
	}
}

func countWords(text []byte) (words uint64) {
	for start, _, next := analysis.NextWord(text, 0); start < len(text); start, _, next = analysis.NextWord(text, next) {
		words++
	}
	return words
}

// DefinitionTags returns the tags of a chunk that declares a name such as sync.WaitGroup.
func DefinitionTags(name string) []string {
	tags := strings.Split(name, ".")
	for i, part := range tags {
		tags[i] = TagDeclarer + part
		if i == len(tags)-1 {
			tags[i] = TagDefines + part
		}
	}
	return tags
}
