package original

import (
	"bufio"
	"crypto/sha256"
	"errors"
	"io"
	"path/filepath"
	"strings"

	"ctx/engine/provider"
	"ctx/engine/record"
)

// pieceBytes is where a piece of JSON ends, at the next line's end. Larger ones compress no better.
const pieceBytes = 4 << 20

// part is some whole lines of a file.
type part struct {
	text    []byte
	size    uint64
	sum     [sha256.Size]byte
	omitted bool // it is one line that is past the limit, and has no text
}

// formOf tells a file's form by its name and first bytes.
func formOf(path string, isLog bool, start []byte) record.Form {
	extension := filepath.Ext(strings.TrimSuffix(path, ".zst"))
	switch {
	case strings.HasPrefix(string(start), "\xff\xfe"), strings.HasPrefix(string(start), "\xfe\xff"):
		return record.WideText
	case isLog, extension == ".jsonl":
		return record.JSONLines
	case extension == ".json":
		return record.JSONDocument
	}
	return record.PlainText
}

// split hands the rest of a file to take in parts, which are take's to keep.
func split(from *bufio.Reader, form record.Form, sizeHint int64, take func(part) error) error {
	most := pieceBytes
	if form == record.PlainText { // where a text to forget may run over lines
		most = provider.MaxLine
	}
	var text []byte
	flush := func() error {
		if len(text) == 0 {
			return nil
		}
		whole := part{text: text, size: uint64(len(text)), sum: sha256.Sum256(text)}
		sizeHint -= int64(len(text))
		text = nil
		return take(whole)
	}
	for {
		if text == nil {
			text = make([]byte, 0, max(0, min(sizeHint, pieceBytes+pieceBytes/16)))
		}
		start := len(text)
		var err error
		text, err = appendLine(text, from)
		if len(text)-start > provider.MaxLine {
			var long part
			long, err = skipLine(text[start:], from, err)
			text = text[:start]
			if failure := errors.Join(flush(), take(long)); failure != nil {
				return failure
			}
		}
		if errors.Is(err, io.EOF) {
			return flush()
		}
		if err == nil && len(text) >= most {
			err = flush()
		}
		if err != nil {
			return err
		}
	}
}

// appendLine appends a line. It stops with bufio.ErrBufferFull in one that is past the limit.
func appendLine(text []byte, from *bufio.Reader) ([]byte, error) {
	for start := len(text); ; {
		chunk, err := from.ReadSlice('\n')
		text = append(text, chunk...)
		if !errors.Is(err, bufio.ErrBufferFull) || len(text)-start > provider.MaxLine {
			return text, err
		}
	}
}

// skipLine sums up a line, given its start and the error with which that was read.
func skipLine(start []byte, from *bufio.Reader, err error) (part, error) {
	sum := sha256.New()
	sum.Write(start)
	long := part{size: uint64(len(start)), omitted: true}
	for errors.Is(err, bufio.ErrBufferFull) {
		var chunk []byte
		chunk, err = from.ReadSlice('\n')
		sum.Write(chunk)
		long.size += uint64(len(chunk))
	}
	sum.Sum(long.sum[:0])
	return long, err
}

// skipStored reads past the bytes of a stored state, and reports whether the file
// starts with just those. One that has since gone on in the middle of a line does
// not count: a credential or a forgotten text could lie across the two pieces.
func skipStored(from *bufio.Reader, states []*record.Original) bool {
	var last lastByte
	buffer := make([]byte, 32<<10)
	for _, state := range states {
		for _, span := range state.Spans {
			sum := sha256.New()
			_, err := io.CopyBuffer(io.MultiWriter(sum, &last), io.LimitReader(from, int64(span.Size)), buffer)
			if err != nil || record.PieceID(state.Owners, sum.Sum(nil)) != span.Piece {
				return false
			}
		}
	}
	next, _ := from.Peek(1) // a fault shows again when the rest is read
	return len(next) == 0 || last == '\n' || next[0] == '\n' || next[0] == '\r'
}

// lastByte is a writer that remembers only that.
type lastByte byte

func (b *lastByte) Write(data []byte) (int, error) {
	if len(data) > 0 {
		*b = lastByte(data[len(data)-1])
	}
	return len(data), nil
}
