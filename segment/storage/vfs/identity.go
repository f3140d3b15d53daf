package vfs

import (
	"encoding/binary"
	"os"

	"github.com/cespare/xxhash/v2"
)

// Identity returns a number that tells an immutable file from all others, even its copies. It
// stays the same when the file's folder is renamed. It is 0 for a missing file.
func Identity(path string) uint64 {
	info, err := os.Stat(path)
	if err != nil {
		return 0
	}
	// A filesystem soon gives a deleted file's number to another, so the time counts too.
	facts := binary.LittleEndian.AppendUint64(nil, fileNumber(info))
	return xxhash.Sum64(binary.LittleEndian.AppendUint64(facts, uint64(info.ModTime().UnixNano())))
}
