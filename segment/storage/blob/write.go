package blob

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"strings"

	"github.com/cespare/xxhash/v2"

	"ctx/segment/storage/vfs"
)

const (
	// Linux caches a write of this size as one page, which a reader maps in one fault.
	bufferSize = 2 << 20
	smallFile  = 64 << 10
	nameBytes  = 12
)

// Writer writes one container, front to back, under a temporary name. It
// remembers its first error for Finish, so callers need not check each write.
type Writer struct {
	fs     vfs.FS
	file   vfs.File
	path   string
	format Format
	err    error

	buffer    []byte
	size      int // of the sections so far
	start     int // of the open section
	sums      []byte
	directory []byte // the open section's entry still lacks its length
}

// Draft is a finished, synced and verified file that no manifest names yet.
type Draft struct {
	Path string // where it is now
	Name string // the name to publish it under: its content hash and kind
	Size int64
}

// IsName reports whether name has the form of a Draft's Name.
func IsName(name string) bool {
	digits, kind, _ := strings.Cut(name, ".")
	sum, err := hex.DecodeString(digits)
	return err == nil && len(sum) == nameBytes && len(kind) == 4
}

// Create starts a file in dir.
func Create(fs vfs.FS, dir string, format Format) *Writer {
	w := &Writer{fs: fs, path: vfs.TempPath(dir), format: format}
	w.file, w.err = fs.Create(w.path)
	return w
}

// Section ends the open section and starts one.
func (w *Writer) Section(name string) {
	w.endSection()
	var padding [alignment]byte
	w.Append(padding[:-w.size&(alignment-1)])
	w.start = w.size
	w.directory = append(append(w.directory, byte(len(name))), name...)
	w.directory = binary.LittleEndian.AppendUint64(w.directory, uint64(w.start))
}

func (w *Writer) endSection() {
	if len(w.directory) > 0 {
		w.directory = binary.LittleEndian.AppendUint64(w.directory, uint64(w.Len()))
	}
}

// Len is the length of the open section so far.
func (w *Writer) Len() int { return w.size - w.start }

// Append adds p to the open section.
func (w *Writer) Append(p []byte) {
	w.size += len(p)
	if w.size > smallFile && cap(w.buffer) < bufferSize { // growing by steps would take five times the memory
		w.buffer = append(make([]byte, 0, bufferSize), w.buffer...)
	}
	for len(p) > 0 {
		n := min(len(p), bufferSize-len(w.buffer))
		w.buffer, p = append(w.buffer, p[:n]...), p[n:]
		if len(w.buffer) == bufferSize {
			w.sumPages()
			w.flush()
		}
	}
}

// Put writes a whole section.
func (w *Writer) Put(name string, p []byte) {
	w.Section(name)
	w.Append(p)
}

func (w *Writer) sumPages() {
	for p := w.buffer; len(p) > 0; p = p[min(pageSize, len(p)):] {
		w.sums = binary.LittleEndian.AppendUint64(w.sums, xxhash.Sum64(p[:min(pageSize, len(p))]))
	}
}

func (w *Writer) flush() {
	if w.err == nil {
		_, w.err = w.file.Write(w.buffer)
	}
	w.buffer = w.buffer[:0]
}

func (w *Writer) writeFooter() {
	le := binary.LittleEndian
	w.endSection()
	w.sumPages()
	footer := le.AppendUint64(w.directory, uint64(w.size))
	footer = le.AppendUint32(footer, uint32(len(w.directory)))
	footer = le.AppendUint32(footer, w.format.Version)
	footer = append(footer, w.format.Kind+magic...)
	footer = le.AppendUint64(footer, xxhash.Sum64(footer))
	w.sums = append(w.sums, footer...)
	w.buffer = append(w.buffer, w.sums...)
	w.flush()
}

// Finish completes the file, syncs it and reads it back. If any step since
// Create failed, it removes the file and returns that error.
func (w *Writer) Finish() (Draft, error) {
	w.writeFooter()
	if w.err == nil {
		w.err = errors.Join(w.file.Sync(), w.file.Close())
		w.file = nil
	}
	if w.err == nil {
		w.err = Check(w.path, w.format)
	}
	if w.err != nil {
		w.Abort()
		return Draft{}, w.err
	}
	sum := sha256.Sum256(w.sums)
	draft := Draft{w.path, hex.EncodeToString(sum[:nameBytes]) + "." + w.format.Kind, int64(w.size + len(w.sums))}
	w.path = ""
	return draft, nil
}

// Abort discards the file. After Finish it does nothing, so it can be deferred.
func (w *Writer) Abort() {
	if w.file != nil {
		_ = w.file.Close()
	}
	if w.path != "" {
		_ = w.fs.Remove(w.path) // a leftover is swept later
	}
	w.file, w.path = nil, ""
}

// Check verifies every byte of the file at path.
func Check(path string, format Format) error {
	f, err := Open(path, format)
	if err != nil {
		return err
	}
	defer f.Close()
	return f.Verify()
}

// IsAt reports whether the file at path has exactly the draft's bytes.
func (d Draft) IsAt(path string) bool {
	ours, err := Open(d.Path, Format{})
	if err != nil {
		return false
	}
	defer ours.Close()
	theirs, err := Open(path, Format{})
	if err != nil {
		return false
	}
	defer theirs.Close()
	same := false
	err = Guard(func() error {
		same = bytes.Equal(ours.mapped, theirs.mapped)
		return nil
	})
	return same && err == nil
}
