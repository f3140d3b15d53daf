package provider

import (
	"hash/crc32"
	"io"
	"time"
)

// A log is read on from where the last read ended only if the bytes before that
// place are still the same. Each read adds the new bytes to a checksum, and the
// next one compares it with the file's.

// largeLog is the size above which the comparison waits until the log is quiet.
// Below it, it takes at most a few hundredths of a second.
const largeLog = 64 << 20

// prefixSum is the CRC-32 of a file's first Size bytes. Unlike most hashes, a CRC
// can be extended without reading those bytes again.
type prefixSum struct {
	Size int64  `json:"size"`
	CRC  uint32 `json:"crc"`
}

// add takes in data that was read at an offset, as far as it continues the prefix.
func (s *prefixSum) add(data []byte, offset int64) {
	if end := offset + int64(len(data)); offset <= s.Size && s.Size < end {
		s.CRC = crc32.Update(s.CRC, crc32.IEEETable, data[s.Size-offset:])
		s.Size = end
	}
}

// summingReader extends a sum by the bytes that are read through it.
type summingReader struct {
	io.ReaderAt
	sum *prefixSum
}

func (r summingReader) ReadAt(data []byte, offset int64) (int, error) {
	n, err := r.ReaderAt.ReadAt(data, offset)
	r.sum.add(data[:n], offset)
	return n, err
}

// startsWith reports whether the file begins with the bytes that want stands for.
func (t *textFile) startsWith(want prefixSum) bool {
	var got prefixSum
	prefix := io.NewSectionReader(summingReader{t.file, &got}, 0, want.Size)
	_, err := io.Copy(io.Discard, prefix)
	return err == nil && got == want
}

// quiet reports whether nobody seems to be writing the file.
func (t *textFile) quiet() bool { return time.Since(t.modified) > time.Minute }

// rewritten reports whether the part of a log that was read may have changed.
func (o *Output) rewritten(file *textFile) bool {
	covered, sum := o.memory.Covered, o.memory.Prefix
	if covered == 0 || covered > file.size || file.fingerprint(covered) != o.cursor.Fingerprint {
		return true
	}
	finished := o.cursor.Stamp != 0 // the last read left nothing to do
	touched := finished && covered == file.size
	if touched && o.source.Format.Beside != nil {
		return true // a side file changed, which bears on the lines already read
	}
	catchingUp := !finished && file.size-max(covered, sum.Size) > checkpointBytes
	if covered > largeLog && !touched && (catchingUp || !file.quiet()) {
		o.retry = true // so that a later import comes back to compare
		return false
	}
	// A cursor of release 0.1.0 has no sum, so its log is read once more.
	return sum.Size < covered || !file.startsWith(sum)
}
