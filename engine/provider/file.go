package provider

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/cespare/xxhash/v2"
	"github.com/klauspost/compress/zstd"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"ctx/engine/record"
)

var errIrregular = errors.New("not a regular file")

// textFile is an open file whose end is fixed, whatever is appended later.
type textFile struct {
	file     *os.File
	content  io.ReaderAt // what the text is read through: the file, or a wrapper of it
	size     int64
	modified time.Time
	// compressed and marked (by a byte order mark) files can only be decoded
	// from their start.
	compressed, marked bool
	decoder            *zstd.Decoder
}

func openText(path string) (*textFile, error) {
	// Opening a pipe would wait for a writer.
	info, err := os.Stat(path)
	if err != nil {
		return nil, err
	}
	if !info.Mode().IsRegular() {
		return nil, errIrregular
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	var magic [4]byte
	_, _ = file.ReadAt(magic[:], 0) // a fault shows again when the text is read
	return &textFile{
		file:       file,
		content:    file,
		size:       info.Size(),
		modified:   info.ModTime(),
		compressed: string(magic[:]) == "\x28\xb5\x2f\xfd" || strings.HasSuffix(path, ".zst"),
		marked:     magic[0] >= 0xef,
	}, nil
}

func (t *textFile) close() {
	if t.decoder != nil {
		t.decoder.Close()
	}
	t.file.Close()
}

// plain reports whether offsets in the text are offsets in the file.
func (t *textFile) plain() bool { return !t.compressed && !t.marked }

// from returns the text, as UTF-8, from an offset in it. Call it once.
func (t *textFile) from(offset int64) io.Reader {
	if t.plain() {
		return io.NewSectionReader(t.content, offset, t.size-offset)
	}
	var text io.Reader = io.NewSectionReader(t.content, 0, t.size)
	if t.compressed {
		t.decoder, _ = zstd.NewReader(text, zstd.WithDecoderConcurrency(1)) // fails only for bad options
		text = &expansion{t.decoder, 512<<20 + maxExpansion*t.size}
	}
	text = transform.NewReader(text, unicode.BOMOverride(transform.Nop))
	_, _ = io.CopyN(io.Discard, text, offset) // a fault shows again on the next read
	return text
}

// maxExpansion is how many times its size a compressed file may hold, beyond
// half a gigabyte. Transcripts hold 3 to 100.
const maxExpansion = 1000

// expansion reads decompressed text, and fails once there is too much.
type expansion struct {
	text io.Reader
	left int64
}

func (e *expansion) Read(p []byte) (int, error) {
	if e.left < 0 {
		return 0, fmt.Errorf("it expands to more than %d times its size", maxExpansion)
	}
	n, err := e.text.Read(p)
	e.left -= int64(n)
	return n, err
}

// fingerprint hashes the first and the last 4 KB of the file's first size bytes.
func (t *textFile) fingerprint(size int64) uint64 {
	var ends [8 << 10]byte
	n := min(size, int64(len(ends)/2))
	// A short read gives another sum, and so a read from the start.
	_, _ = t.file.ReadAt(ends[:n], 0)
	_, _ = t.file.ReadAt(ends[n:2*n], size-n)
	return xxhash.Sum64(ends[:2*n])
}

// ReadText returns the text of a file, decompressed and as UTF-8. If there are
// more than limit bytes it returns that many, and an error.
func ReadText(path string, limit int64) (string, error) {
	file, err := openText(path)
	if err != nil {
		return "", err
	}
	defer file.close()
	var text strings.Builder
	text.Grow(int(min(file.size, limit+1)))
	from, buffer := file.from(0), make([]byte, min(file.size+512, 32<<10))
	first := min(limit+1, max(file.size+1, 8<<20))
	n, err := io.CopyBuffer(&text, io.LimitReader(from, first), buffer)
	// The text is compressed; reserve it all at once, since untouched pages cost nothing and regrowing does.
	if n == first && err == nil {
		text.Grow(int(limit + 1 - n))
		_, err = io.Copy(&text, io.LimitReader(from, limit+1-n))
	}
	if int64(text.Len()) > limit {
		return text.String()[:limit], fmt.Errorf("larger than the limit of %d MB", limit>>20)
	}
	return text.String(), err
}

// ReadSpilled sets a result's text to an output that its agent saved in a separate file, or notes
// that the file is gone. It uses only the last element of the recorded path, inside folder. That
// is because folders move, and because a transcript must not be able to make ctx read any file.
func ReadSpilled(e *record.Event, folder, recorded string) {
	name := strings.TrimSpace(recorded[strings.LastIndexAny(recorded, `/\`)+1:])
	var text string
	var err error
	if filepath.IsLocal(name) {
		text, err = ReadText(filepath.Join(folder, name), maxLine)
	}
	if text == "" {
		e.Omitted = append(e.Omitted, record.Omission{What: record.OutputGone})
	} else {
		e.Text = text
		if err != nil {
			e.Omitted = append(e.Omitted, record.Omission{What: PastLimit})
		}
	}
}

// ReadTail returns up to the last n bytes of a file, or nil if it cannot be read.
func ReadTail(path string, n int64) []byte {
	file, err := openText(path)
	if err != nil {
		return nil
	}
	defer file.close()
	tail := bytes.NewBuffer(make([]byte, 0, min(n, file.size)+bytes.MinRead))
	_, _ = tail.ReadFrom(io.LimitReader(file.from(max(0, file.size-n)), n))
	return tail.Bytes()
}
