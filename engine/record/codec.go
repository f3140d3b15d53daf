package record

import (
	"encoding/binary"
	"errors"
	"math"

	"github.com/cespare/xxhash/v2"
)

// The stored form of a record:
//
//	u8       kind; an erased record ends here
//	[16]     id
//	uvarint  revision
//	fields   in rising order of tags; a field with its zero value is absent
//
// A field is uvarint tag<<1, then a uvarint number (signed ones in two's
// complement); or uvarint tag<<1|1, then a uvarint length and that many bytes.
// A list repeats its tag, and each element's bytes are fields. A reader skips
// the tags that it does not know.

// ErrMalformed means that bytes are not a record.
var ErrMalformed = errors.New("malformed record")

// Append adds the stored form of r to dst. The digest sums up what the record
// says, leaving out where it was found: equal digests need no new revision.
func Append(dst []byte, r Record) (out []byte, digest uint64) {
	if r.Body == nil {
		return append(dst, byte(KindErased)), Content("").Digest()
	}
	dst = append(append(dst, byte(r.Body.Kind())), r.ID[:]...)
	c := codec{out: binary.AppendUvarint(dst, uint64(r.Revision))}
	start := len(c.out)
	c.content = start
	r.Body.fields(&c)
	return c.out, xxhash.Sum64(c.out[start:c.content])
}

// Content is the part of a stored record that its digest sums up.
type Content string

// Digest returns what Append did.
func (c Content) Digest() uint64 { return xxhash.Sum64String(string(c)) }

// Decode reads a stored record. What it returns shares memory with data.
func Decode(data string) (r Record, content Content, err error) {
	if data == string(rune(KindErased)) {
		return Record{}, "", nil
	}
	if len(data) <= 1+len(r.ID) {
		return Record{}, "", ErrMalformed
	}
	c := codec{decoding: true, in: data[1+copy(r.ID[:], data[1:]):]}
	r.Revision = uint32(c.uvarint())
	body := c.in
	c.content = len(body)
	r.Body = newBody(Kind(data[0]))
	if r.Body != nil {
		r.Body.fields(&c)
	}
	c.seek(math.MaxUint64)
	if c.failed {
		return Record{}, "", ErrMalformed
	}
	return r, Content(body[:len(body)-c.content]), nil
}

func newBody(kind Kind) Body {
	switch kind {
	case KindEvent:
		return new(Event)
	case KindSession:
		return new(Session)
	case KindCursor:
		return new(Cursor)
	case KindRoot:
		return new(Root)
	case KindRaw:
		return new(Raw)
	case KindLink:
		return new(Link)
	case KindOriginal:
		return new(Original)
	case KindPiece:
		return new(Piece)
	case KindImage:
		return new(Image)
	case KindKeeping:
		return new(Keeping)
	case KindHandover:
		return new(Handover)
	default:
		return nil
	}
}

// codec moves fields in one direction: to out, or from in if decoding.
type codec struct {
	decoding bool
	out      []byte
	in       string
	failed   bool
	// content marks the end of the fields below placeTag: as the length of out,
	// or as what was left of in.
	content int
}

func (c *codec) uvarint() uint64 {
	if in := c.in; in != "" && in[0] < 0x80 { // as nearly every tag is
		c.in = in[1:]
		return uint64(in[0])
	}
	value, n := binary.Uvarint([]byte(c.in[:min(len(c.in), binary.MaxVarintLen64)]))
	if n <= 0 {
		c.in, c.failed = "", true
		return 0
	}
	c.in = c.in[n:]
	return value
}

// seek consumes the field with that key if it comes next, after unknown ones.
func (c *codec) seek(key uint64) (value uint64, data string, ok bool) {
	for c.in != "" {
		before := c.in
		found := c.uvarint()
		if found > key {
			c.in = before
			break
		}
		value, data = c.uvarint(), ""
		if found&1 == 1 {
			if value > uint64(len(c.in)) {
				c.in, c.failed = "", true
				break
			}
			data, c.in = c.in[:value], c.in[value:]
		}
		if found>>1 < placeTag {
			c.content = len(c.in)
		}
		if found == key {
			return value, data, true
		}
	}
	return 0, "", false
}

func (c *codec) put(key, value uint64, data string) {
	c.out = append(binary.AppendUvarint(binary.AppendUvarint(c.out, key), value), data...)
	if key>>1 < placeTag {
		c.content = len(c.out)
	}
}

func number[T ~uint8 | ~uint32 | ~uint64 | ~int64](c *codec, tag uint64, field *T) {
	if c.decoding {
		value, _, _ := c.seek(tag << 1)
		*field = T(value)
	} else if *field != 0 {
		c.put(tag<<1, uint64(*field), "")
	}
}

func (c *codec) flag(tag uint64, field *bool) {
	if c.decoding {
		_, _, *field = c.seek(tag << 1)
	} else if *field {
		c.put(tag<<1, 1, "")
	}
}

func (c *codec) text(tag uint64, field *string) {
	if c.decoding {
		_, *field, _ = c.seek(tag<<1 | 1)
	} else if *field != "" {
		c.put(tag<<1|1, uint64(len(*field)), *field)
	}
}

func (c *codec) id(tag uint64, field *ID) {
	if c.decoding {
		_, data, _ := c.seek(tag<<1 | 1)
		copy(field[:], data)
	} else if !field.IsZero() {
		c.put(tag<<1|1, uint64(len(field)), string(field[:]))
	}
}

func list[T any, P interface {
	*T
	fields(c *codec)
}](c *codec, tag uint64, field *[]T) {
	if !c.decoding {
		for i := range *field {
			var element codec
			P(&(*field)[i]).fields(&element)
			c.put(tag<<1|1, uint64(len(element.out)), string(element.out))
		}
		return
	}
	for {
		_, data, ok := c.seek(tag<<1 | 1)
		if !ok {
			return
		}
		var value T
		element := codec{decoding: true, in: data}
		P(&value).fields(&element)
		*field, c.failed = append(*field, value), c.failed || element.failed
	}
}
