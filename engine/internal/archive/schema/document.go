package schema

import (
	"strings"

	"github.com/cespare/xxhash/v2"

	"ctx/engine/excerpt"
	"ctx/engine/internal/project"
	"ctx/engine/internal/tool"
	"ctx/engine/record"
	"ctx/segment"
)

// CallKey returns the ColCall of a tool call and of its result, or 0 if they have no id.
func CallKey(session uint64, callID string) uint64 {
	if callID == "" {
		return 0
	}
	return max(1, uint64(uint32(xxhash.Sum64String(callID)^session)))
}

// Indexer adds records to a segment.
type Indexer struct {
	*segment.Builder
	doc     segment.Doc
	Secrets Secrets // recognised in the records so far
	folders folderTagger
	sides   []string // a buffer
}

// NewIndexer returns an Indexer of an empty segment.
func NewIndexer() *Indexer {
	return &Indexer{
		Builder: segment.NewBuilder(Columns()),
		doc:     segment.Doc{Values: make([]uint64, columnCount)},
		Secrets: Secrets{},
	}
}

// AddRecord adds a record as the next document. The digest is the one that record.Append gives.
func (x *Indexer) AddRecord(r record.Record, digest uint64) {
	d, class := &x.doc, ClassOf(r.Body)
	clear(d.Values)
	d.Values[ColID], d.Values[ColDigest], d.Values[ColClass] = r.ID.Key(), digest, uint64(class)
	d.Text, d.Tags = d.Text[:0], append(d.Tags[:0], KeyTag(TagClass, uint64(class)))
	switch body := r.Body.(type) {
	case *record.Event:
		if body.IsChunk() {
			describeChunk(d, body)
		} else {
			describeEvent(d, body)
			d.Tags = append(d.Tags, x.folders.tagOf(body))
		}
	case *record.Link:
		d.Tags = append(d.Tags, TagLink)
	case *record.Session:
		if body.IsNote() {
			describeNote(d, body)
		} else {
			describeSession(d, body)
		}
	case *record.Original:
		describeOriginal(d, body)
	case *record.Keeping:
		describeKeeping(d, body)
	case *record.Root:
		d.Tags = append(d.Tags, TagProvider+body.Provider)
	case *record.Cursor:
		d.Values[ColDigest] = body.Stamp
		d.Tags = append(d.Tags, TagProvider+body.Provider, TagMachine+string(body.Machine[:]))
	}
	// Masking comes before analysis, or a spelling correction could give a secret away.
	d.Text = excerpt.StripEscapes(d.Text)
	x.hide(r.Body)
	if len(d.Text) > 0 {
		d.Values[ColText] = uint64(uint32(xxhash.Sum64(d.Text)))
	}
	x.Add(*d)
}

func describeEvent(d *segment.Doc, e *record.Event) {
	describeMember(d, e)
	d.Values[ColCall] = CallKey(e.Session.Key(), e.CallID)
	if e.Flags.Has(record.Retired) {
		if e.Flags.Has(record.Joined) {
			d.Tags = append(d.Tags, KeyTag(TagRepeat, e.Session.Key()))
			d.Values[ColCall] = 0 // it is no partner of the events that stay
		}
		return
	}
	d.Tags = append(d.Tags, TagHistory)
	if e.Model != "" || !e.Tokens.IsZero() {
		describeReply(d, e)
	}
	if !e.Abandons.IsZero() {
		d.Tags = append(d.Tags, KeyTag(TagRewind, e.Session.Key()))
	}
	if ClassOf(e).IsProse() {
		d.Tags = append(d.Tags, TagProse)
	}
	if e.Type == record.ToolCall {
		for _, file := range tool.Paths(e.Tool, e.Arguments) {
			d.Tags = append(d.Tags, fileTag(project.Join(e.Cwd, file)))
		}
	}
}

func describeReply(d *segment.Doc, e *record.Event) {
	const longestModel = 200
	t := e.Tokens
	d.Values[ColInput], d.Values[ColOutput] = min(t.Input, MaxTokens), min(t.Output, MaxTokens)
	d.Values[ColCacheRead], d.Values[ColCacheWrite] = min(t.CacheRead, MaxTokens), min(t.CacheWrite, MaxTokens)
	d.Tags = append(d.Tags, TagReply, TagModel+excerpt.Prefix(e.Model, longestModel))
}

// describeMember adds what a session's event and a note's chunk both have. One that is retired has no text.
func describeMember(d *segment.Doc, e *record.Event) {
	d.Values[ColSession], d.Values[ColOrigin] = e.Session.Key(), e.Origin.Key()
	d.Values[ColTime], d.Values[ColSequence] = uint64(max(e.Time, 1)), e.Sequence
	if e.Flags.Has(record.Retired) {
		return
	}
	d.Tags = append(d.Tags, KeyTag(TagSession, e.Session.Key()))
	if e.Heading != "" {
		heading, _ := record.SplitPositions(e.Heading) // which an edit above the chunk would outdate
		d.Text = append(append(d.Text, heading...), '\n')
	}
	d.Text = appendSearchable(d.Text, e)
}

func describeSession(d *segment.Doc, s *record.Session) {
	describeOwner(d, s)
	describeAliases(d, s)
	if s.Events == 0 {
		return
	}
	d.Text = append(d.Text, s.Title...)
	if s.Outline != "" {
		d.Tags = append(d.Tags, TagOutlined)
	}
	if s.Parent != "" {
		d.Tags = append(d.Tags, KeyTag(TagParent, record.SessionID(s.Provider, s.Parent).Key()))
	}
}

// describeOwner adds what a session and a note both have. One that is empty is in no provider's list.
func describeOwner(d *segment.Doc, s *record.Session) {
	d.Values[ColSession], d.Values[ColTime] = s.ID().Key(), uint64(max(s.Updated, s.Started, 1))
	d.Values[ColDigest], d.Values[ColSequence] = uint64(s.Started), s.Events
	describePlaces(d, s)
	if s.Events > 0 {
		d.Tags = append(d.Tags, TagProvider+s.Provider, TagNative+strings.ToLower(s.Native))
	}
}
