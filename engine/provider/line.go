package provider

import (
	"bufio"
	"bytes"
	"errors"
	"iter"
	"strings"
)

const (
	// maxLine is the longest line that is read whole.
	maxLine = 32 << 20
	// Of a longer line, this much of each string is kept. A string that has no
	// space in its first maxBlob bytes is taken for encoded data, and ends there.
	maxString = 4 << 20
	maxBlob   = 1 << 10
)

// line is a line of a log, with its newline if it has one.
type line struct {
	text string
	size uint64 // in the log: more than len(text) if it was shortened
}

// readLine reads a line of any length in bounded memory. The error is nil if the
// line ended with a newline. The text is a copy, so that readers may keep parts
// of it in their state.
func readLine(from *bufio.Reader) (line, error) {
	chunk, err := from.ReadSlice('\n')
	size := uint64(len(chunk))
	if !errors.Is(err, bufio.ErrBufferFull) {
		return line{string(chunk), size}, err
	}
	chunks := [][]byte{bytes.Clone(chunk)}
	for errors.Is(err, bufio.ErrBufferFull) && size <= maxLine {
		chunk, err = from.ReadSlice('\n')
		chunks = append(chunks, bytes.Clone(chunk))
		size += uint64(len(chunk))
	}
	var s shortener
	if size <= maxLine {
		s.kept.Grow(int(size))
		for _, chunk := range chunks {
			s.kept.Write(chunk)
		}
		return line{s.kept.String(), size}, err
	}
	for _, chunk := range chunks {
		s.write(chunk)
	}
	for errors.Is(err, bufio.ErrBufferFull) {
		chunk, err = from.ReadSlice('\n')
		size += uint64(len(chunk))
		s.write(chunk)
	}
	return line{s.kept.String(), size}, err
}

// shortener copies JSON, cutting long strings short, until it holds maxLine bytes.
type shortener struct {
	kept    strings.Builder
	inside  bool // a string
	cutting bool
	spaced  bool
	length  int // of the string so far
	escape  int // bytes to come of an escape; -1 just after its backslash
}

func (s *shortener) write(chunk []byte) {
	for i := 0; i < len(chunk) && s.kept.Len() < maxLine; i++ {
		if s.cutting && s.escape == 0 {
			skip := bytes.IndexAny(chunk[i:], `"\`)
			if skip < 0 {
				return
			}
			i += skip
		}
		c := chunk[i]
		switch {
		case s.escape < 0 && c == 'u':
			s.escape = 4
		case s.escape != 0:
			s.escape = max(0, s.escape-1)
		case c == '"':
			s.inside = !s.inside
			s.cutting = false
			s.spaced = false
			s.length = 0
		case s.inside:
			full := s.length >= maxString || s.length >= maxBlob && !s.spaced
			s.cutting = s.cutting || full && c&0xc0 != 0x80
			s.spaced = s.spaced || c == ' ' || c >= 0x80
			if c == '\\' {
				s.escape = -1
			}
		}
		s.length++
		if !s.cutting && c != 0 {
			s.kept.WriteByte(c)
		}
	}
}

// pieces splits a damaged line into whole records and the stretches between them. It yields each with whether
// it is whole. An object that is nested in a cut-off record must not pass for a record: see standsAlone.
func pieces(text string) iter.Seq2[string, bool] {
	return func(yield func(string, bool) bool) {
		var p parser
		done := 0
		// Each open object of a cut-off record costs one more pass over it.
		for at, budget := 0, min(32*len(text), 4*maxLine); budget > 0; {
			skip := strings.Index(text[at:], `{"`)
			if skip < 0 {
				break
			}
			at += skip
			size := p.prefix(text[at:])
			budget -= p.reached
			if size > 0 && (at == done || standsAlone(text[done:at], text[at:at+size], text[at+size:])) {
				if at > done && !yield(text[done:at], false) || !yield(text[at:at+size], true) {
					return
				}
				done = at + size
			}
			at += max(1, size)
		}
		if done < len(text) {
			yield(text[done:], false)
		}
	}
}

// standsAlone reports that a valid object in a damaged line is a record of its own. It is taken to
// be nested in another record if more of that record follows it. It is also nested if a colon, comma
// or bracket precedes it, unless it ends the line or has the same first key as the text before it.
func standsAlone(before, object, after string) bool {
	before, after = trimBlank(before), trimBlank(after)
	if before == "" {
		return true
	}
	if after != "" && after[0] != '{' && after[0] != 0 {
		return false
	}
	if !strings.ContainsAny(before[len(before)-1:], ":,[") {
		return true
	}
	firstKey, _, _ := strings.Cut(object, ":")
	return after == "" || strings.HasPrefix(before, firstKey)
}

// lastWholeRecord returns where the last whole record ends in a line that may still
// grow. An object that could be part of a record being written does not count.
func lastWholeRecord(text string) (end int) {
	at := 0
	for piece, whole := range pieces(text) {
		before := trimBlank(text[end:at])
		at += len(piece)
		if whole && (before == "" || !strings.ContainsAny(before[len(before)-1:], ":,[")) {
			end = at
		}
	}
	return end
}
