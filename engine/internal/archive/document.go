package archive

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

// Every record is one document, made from that record alone. A change in this
// file needs a new indexVersion.

const (
	colID       = iota // the first 64 bits of the id
	colSession         // likewise, of its session's id
	colOrigin          // likewise, of an event's origin
	colDigest          // the record's digest; for a cursor, its stamp; for a session, when it began
	colTime            // an event's time, or a session's latest; at least 1
	colClass           // Class
	colSequence        // an event's place in its session; a session's count of events
	colCall            // a hash of session and call id, which pairs a call with its result
	colText            // a hash of the text, which finds repeats
	columnCount
)

func columns() []segment.Column {
	return []segment.Column{
		colID:       {Name: "id", Width: 8, Sorted: true},
		colSession:  {Name: "session", Width: 8},
		colOrigin:   {Name: "origin", Width: 8, Sorted: true},
		colDigest:   {Name: "digest", Width: 8},
		colTime:     {Name: "time", Width: 8, Sorted: true},
		colClass:    {Name: "class", Width: 4},
		colSequence: {Name: "sequence", Width: 4},
		colCall:     {Name: "call", Width: 4, Sorted: true},
		colText:     {Name: "text", Width: 4},
	}
}

// A tag is one of these letters and a value.
const (
	tagClass    = "c" // any record: its Class
	tagHistory  = "e" // an event of an agent's session; it has no value
	tagChunk    = "k" // a note's current chunk; likewise
	tagProse    = "m" // a message or a summary; it has no value
	tagSession  = "s" // an event: its session's key
	tagFile     = "f" // a tool call: a file's base name, NUL, its path
	tagProvider = "p" // a session, cursor or root
	tagNative   = "n" // a session: the agent's own id
	tagOutlined = "d" // a session, other than a note, that has an outline; it has no value
	tagParent   = "u" // a session: its parent's key
)

func keyTag(tag string, key uint64) string {
	return string(binary.BigEndian.AppendUint64([]byte(tag), key))
}

func fileTag(file string) string { return tagFile + path.Base(file) + "\x00" + file }

func callKey(session uint64, callID string) uint64 {
	if callID == "" {
		return 0
	}
	return max(1, uint64(uint32(xxhash.Sum64String(callID)^session)))
}

// AppendText adds an event's text to dst, unmasked: for a tool call its
// arguments made readable.
func AppendText(dst []byte, e *record.Event) []byte {
	if e.Arguments != "" {
		return tool.AppendText(dst, e.Tool, e.Arguments)
	}
	return append(dst, e.Text...)
}

// Text is AppendText as a string.
func Text(e *record.Event) string {
	if e.Arguments == "" {
		return e.Text
	}
	return string(AppendText(nil, e))
}

// indexer adds records to a segment.
type indexer struct {
	*segment.Builder
	doc     segment.Doc
	learnt  learnt
	folders folderTagger
	sides   []string // a buffer
}

func newIndexer() *indexer {
	return &indexer{Builder: segment.NewBuilder(columns()), doc: segment.Doc{Values: make([]uint64, columnCount)}, learnt: learnt{}}
}

func (x *indexer) add(r record.Record, digest uint64) {
	d, class := &x.doc, classOf(r.Body)
	clear(d.Values)
	d.Values[colID], d.Values[colDigest], d.Values[colClass] = r.ID.Key(), digest, uint64(class)
	d.Text, d.Tags = d.Text[:0], append(d.Tags[:0], keyTag(tagClass, uint64(class)))
	switch body := r.Body.(type) {
	case *record.Event:
		describeEvent(d, body)
		if body.Type != record.Note {
			d.Tags = append(d.Tags, x.folders.tagOf(body))
		}
	case *record.Link:
		d.Tags = append(d.Tags, tagLink)
	case *record.Session:
		describeSession(d, body)
	case *record.Root:
		d.Tags = append(d.Tags, tagProvider+body.Provider)
	case *record.Cursor:
		d.Values[colDigest] = body.Stamp
		d.Tags = append(d.Tags, tagProvider+body.Provider, tagMachine+string(body.Machine[:]))
	}
	// Masking comes before analysis, or a spelling correction could give a secret away.
	d.Text = excerpt.StripEscapes(d.Text)
	x.hide(r.Body)
	if len(d.Text) > 0 {
		d.Values[colText] = uint64(uint32(xxhash.Sum64(d.Text)))
	}
	x.Add(*d)
}

func describeEvent(d *segment.Doc, e *record.Event) {
	d.Values[colSession], d.Values[colOrigin] = e.Session.Key(), e.Origin.Key()
	d.Values[colTime], d.Values[colSequence] = uint64(max(e.Time, 1)), e.Sequence
	d.Values[colCall] = callKey(e.Session.Key(), e.CallID)
	if e.Flags.Has(record.Retired) {
		if e.Flags.Has(record.Joined) {
			d.Tags = append(d.Tags, keyTag(tagRepeat, e.Session.Key()))
			d.Values[colCall] = 0 // it is no partner of the events that stay
		}
		return
	}
	kind := tagHistory
	if e.Type == record.Note {
		kind = tagChunk
	}
	d.Tags = append(d.Tags, kind, keyTag(tagSession, e.Session.Key()))
	if classOf(e).IsProse() {
		d.Tags = append(d.Tags, tagProse)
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
	d.Values[colSession], d.Values[colTime] = s.ID().Key(), uint64(max(s.Updated, s.Started, 1))
	d.Values[colDigest] = uint64(s.Started)
	describeAliases(d, s)
	describePlaces(d, s)
	if s.Events == 0 {
		return
	}
	d.Text, d.Values[colSequence] = append(d.Text, s.Title...), s.Events
	d.Tags = append(d.Tags, tagProvider+s.Provider, tagNative+strings.ToLower(s.Native))
	if s.Provider == record.NotesProvider {
		describeNote(d, s)
	} else if s.Outline != "" {
		d.Values[colHasOutline], d.Tags = 1, append(d.Tags, tagOutlined)
	}
	if s.Parent != "" {
		d.Tags = append(d.Tags, keyTag(tagParent, record.SessionID(s.Provider, s.Parent).Key()))
	}
}
