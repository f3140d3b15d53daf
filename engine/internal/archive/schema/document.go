package schema

import (
	"encoding/binary"
	"path"
	"strings"

	"github.com/cespare/xxhash/v2"

	"ctx/engine/excerpt"
	"ctx/engine/internal/project"
	"ctx/engine/internal/tool"
	"ctx/engine/record"
	"ctx/segment"
)

const (
	ColID       = iota // the first 64 bits of the id
	ColSession         // likewise, of its session's id
	ColOrigin          // likewise, of an event's origin
	ColDigest          // the record's digest; for a cursor, its stamp; for a session, when it began
	ColTime            // an event's time, or a session's latest; at least 1
	ColClass           // Class
	ColSequence        // an event's place in its session; a session's count of events
	ColCall            // a hash of session and call id, which pairs a call with its result
	ColText            // a hash of the text, which finds repeats
	columnCount
)

func Columns() []segment.Column {
	return []segment.Column{
		ColID:       {Name: "id", Width: 8, Sorted: true},
		ColSession:  {Name: "session", Width: 8},
		ColOrigin:   {Name: "origin", Width: 8, Sorted: true},
		ColDigest:   {Name: "digest", Width: 8},
		ColTime:     {Name: "time", Width: 8, Sorted: true},
		ColClass:    {Name: "class", Width: 4},
		ColSequence: {Name: "sequence", Width: 4},
		ColCall:     {Name: "call", Width: 4, Sorted: true},
		ColText:     {Name: "text", Width: 4},
	}
}

// A tag is one of these letters and a value.
const (
	TagClass    = "c" // any record: its Class
	TagHistory  = "e" // an event of an agent's session; it has no value
	TagChunk    = "k" // a note's current chunk; likewise
	TagProse    = "m" // a message or a summary; it has no value
	TagSession  = "s" // an event: its session's key
	TagFile     = "f" // a tool call: a file's base name, NUL, its path
	TagProvider = "p" // a session, cursor or root
	TagNative   = "n" // a session: the agent's own id
	TagOutlined = "d" // a session, other than a note, that has an outline; it has no value
	TagParent   = "u" // a session: its parent's key
)

func KeyTag(tag string, key uint64) string {
	return string(binary.BigEndian.AppendUint64([]byte(tag), key))
}

func fileTag(file string) string { return TagFile + path.Base(file) + "\x00" + file }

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
	Secrets Secrets
	folders folderTagger
	sides   []string // a buffer
}

func NewIndexer() *Indexer {
	return &Indexer{Builder: segment.NewBuilder(Columns()), doc: segment.Doc{Values: make([]uint64, columnCount)}, Secrets: Secrets{}}
}

func (x *Indexer) AddRecord(r record.Record, digest uint64) {
	d, class := &x.doc, ClassOf(r.Body)
	clear(d.Values)
	d.Values[ColID], d.Values[ColDigest], d.Values[ColClass] = r.ID.Key(), digest, uint64(class)
	d.Text, d.Tags = d.Text[:0], append(d.Tags[:0], KeyTag(TagClass, uint64(class)))
	switch body := r.Body.(type) {
	case *record.Event:
		describeEvent(d, body)
		if body.Type != record.Note {
			d.Tags = append(d.Tags, x.folders.tagOf(body))
		}
	case *record.Link:
		d.Tags = append(d.Tags, TagLink)
	case *record.Session:
		describeSession(d, body)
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
	d.Values[ColSession], d.Values[ColOrigin] = e.Session.Key(), e.Origin.Key()
	d.Values[ColTime], d.Values[ColSequence] = uint64(max(e.Time, 1)), e.Sequence
	d.Values[ColCall] = CallKey(e.Session.Key(), e.CallID)
	if e.Flags.Has(record.Retired) {
		if e.Flags.Has(record.Joined) {
			d.Tags = append(d.Tags, KeyTag(TagRepeat, e.Session.Key()))
			d.Values[ColCall] = 0 // it is no partner of the events that stay
		}
		return
	}
	kind := TagHistory
	if e.Type == record.Note {
		kind = TagChunk
	}
	d.Tags = append(d.Tags, kind, KeyTag(TagSession, e.Session.Key()))
	if ClassOf(e).IsProse() {
		d.Tags = append(d.Tags, TagProse)
	}
	if e.Heading != "" {
		heading, _ := record.SplitPositions(e.Heading) // which an edit above the chunk would outdate
		d.Text = append(append(d.Text, heading...), '\n')
	}
	d.Text = appendSearchable(d.Text, e)
	if e.Type == record.Note {
		describeChunk(d, e)
	}
	if e.Type == record.ToolCall {
		for _, file := range tool.Paths(e.Tool, e.Arguments) {
			d.Tags = append(d.Tags, fileTag(project.Join(e.Cwd, file)))
		}
	}
}

func describeSession(d *segment.Doc, s *record.Session) {
	d.Values[ColSession], d.Values[ColTime] = s.ID().Key(), uint64(max(s.Updated, s.Started, 1))
	d.Values[ColDigest] = uint64(s.Started)
	describeAliases(d, s)
	describePlaces(d, s)
	if s.Events == 0 {
		return
	}
	d.Text, d.Values[ColSequence] = append(d.Text, s.Title...), s.Events
	d.Tags = append(d.Tags, TagProvider+s.Provider, TagNative+strings.ToLower(s.Native))
	if s.Provider == record.NotesProvider {
		describeNote(d, s)
	} else if s.Outline != "" {
		d.Values[ColHasOutline], d.Tags = 1, append(d.Tags, TagOutlined)
	}
	if s.Parent != "" {
		d.Tags = append(d.Tags, KeyTag(TagParent, record.SessionID(s.Provider, s.Parent).Key()))
	}
}
