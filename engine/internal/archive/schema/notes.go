package schema

import (
	"strings"

	"github.com/cespare/xxhash/v2"

	"ctx/engine/record"
	"ctx/segment"
	"ctx/segment/analysis"
)

const (
	TagHome     = "H" // a note: its project's folder
	TagLabel    = "L" // a note: one of its labels
	TagName     = "N" // a note: a label, NUL, the file's name under it in lower case
	TagPath     = "P" // a note: its file
	TagChunkAt  = "A" // a chunk: its project's folder
	TagDefines  = "D" // a chunk: a name that it declares
	TagDeclarer = "M" // a chunk: the module or type of such a name
)

// Notes have no use for these columns as history does.
const (
	ColHeadingWords = ColCall   // a chunk: how many of its first words are its heading
	ColNoteStamp    = ColOrigin // a note: its stamp
	ColHasOutline   = ColCall   // a note or session: 1 if it has an outline, which spares reading the others
)

func describeNote(d *segment.Doc, s *record.Session) {
	d.Text = d.Text[:0] // thousands of files may share a label, and none is about it
	d.Values[ColNoteStamp] = s.Stamp
	d.Values[ColHasOutline] = uint64(min(len(s.Outline), 1))
	d.Tags = append(d.Tags, TagHome+s.Cwd)
	if s.Path != "" {
		d.Tags = append(d.Tags, TagPath+s.Path)
	}
	for _, label := range s.Labels.All() {
		d.Tags = append(d.Tags, TagLabel+label.Name)
		if label.File != "" {
			d.Tags = append(d.Tags, TagName+label.Name+"\x00"+strings.ToLower(label.File))
		}
	}
}

func describeChunk(d *segment.Doc, e *record.Event) {
	d.Values[ColOrigin] = xxhash.Sum64String(e.Text) // so identical text counts as a copy, and shows once
	heading := d.Text[:len(d.Text)-len(e.Text)]
	for start, _, next := analysis.NextWord(heading, 0); start < len(heading); start, _, next = analysis.NextWord(heading, next) {
		d.Values[ColHeadingWords]++
	}
	d.Tags = append(d.Tags, TagChunkAt+e.Cwd)
	for name := range strings.FieldsSeq(e.Defines) {
		d.Tags = append(d.Tags, DefinitionTags(name)...)
	}
}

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
