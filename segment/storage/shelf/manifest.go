package shelf

import (
	"encoding/binary"
	"slices"
	"strings"

	"github.com/cespare/xxhash/v2"
)

// Manifest names the files of one generation.
//
// Its file is "manifest-" and the generation in 12 decimal digits. It holds
// the frame below twice, because it alone says which files count and in what
// order: either copy is enough.
//
//	[4]  "ctxm"
//	u32  length, then the file names joined by "\n"
//	u32  length, then Meta
//	u32  length, then Attachment
//	u64  XXH64 of the frame up to here
type Manifest struct {
	Generation uint64
	Files      []string
	Meta       []byte // the owner's description of the generation, as JSON
	Attachment []byte // binary data too large to parse as JSON at every start
}

const magic = "ctxm"

// Encode returns the bytes of the manifest's file.
func (m Manifest) Encode() []byte {
	frame := []byte(magic)
	for _, part := range [][]byte{[]byte(strings.Join(m.Files, "\n")), m.Meta, m.Attachment} {
		frame = append(binary.LittleEndian.AppendUint32(frame, uint32(len(part))), part...)
	}
	frame = binary.LittleEndian.AppendUint64(frame, xxhash.Sum64(frame))
	return slices.Concat(frame, frame)
}

// Decode reads a manifest's file, which does not hold its Generation.
func Decode(file []byte) (Manifest, bool) {
	if m, ok := decodeFrame(file); ok {
		return m, true
	}
	return decodeFrame(file[len(file)/2:])
}

func decodeFrame(frame []byte) (Manifest, bool) {
	var parts [3][]byte
	at := len(magic)
	for i := range parts {
		if len(frame)-at < 4 {
			return Manifest{}, false
		}
		size := int(binary.LittleEndian.Uint32(frame[at:]))
		at += 4
		if size > len(frame)-at {
			return Manifest{}, false
		}
		parts[i], at = frame[at:at+size], at+size
	}
	if len(frame)-at < 8 || xxhash.Sum64(frame[:at]) != binary.LittleEndian.Uint64(frame[at:]) {
		return Manifest{}, false
	}
	return Manifest{Files: strings.Fields(string(parts[0])), Meta: parts[1], Attachment: parts[2]}, true
}
