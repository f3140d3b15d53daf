// Package bundle is the form in which history lies on a remote, and the key to it.
//
// A bundle is an age file. Decrypted, it is
//
//	[4]  "ctxb"
//	u32  length, little-endian, then a zstd frame of the Header as JSON
//	     a pack, to the end; nothing if the bundle has no records
package bundle

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"sync"
	"time"

	"filippo.io/age"
	"github.com/klauspost/compress/zstd"

	"ctx/engine/internal/forget/ledger"
	"ctx/engine/internal/project"
	"ctx/engine/record"
)

const (
	magic     = "ctxb"
	version   = 1
	maxHeader = 256 << 20
)

var (
	// ErrDamaged is a bundle that is not, byte for byte, what a holder of the key wrote under its name.
	ErrDamaged = errors.New("it is damaged, half copied, or was not written with this key")
	// ErrNewer is a bundle in a later format.
	ErrNewer = errors.New("a newer version of ctx wrote to it; upgrade ctx")
)

// Header says what a bundle is, and holds what is not records.
type Header struct {
	Version int    `json:"version"`
	Name    string `json:"name"` // of its object, so that it cannot pass for another
	Place
	// Previous is the Sum of the bundle before it in its chain.
	Previous string    `json:"previous,omitempty"`
	Machine  record.ID `json:"machine"`
	Written  time.Time `json:"written"`
	Records  uint32    `json:"records,omitzero"` // in its pack
	Facts

	// Ledger is the sum of the writer's ledger. The bundle holds nothing that this names.
	Ledger uint64 `json:"ledger,omitzero"`
	// Cleared names other bundles that hold nothing of that ledger either.
	Cleared []string `json:"cleared,omitempty"`
	// Replaces names the bundles that it was built from, which may be deleted.
	Replaces []string `json:"replaces,omitempty"`
	// Mends names lost or damaged bundles whose content its writer has sent again.
	Mends []string `json:"mends,omitempty"`
	// Covers has the places of both kinds, and all that those covered. They are no gaps.
	Covers Spans `json:"covers,omitempty"`
	// Wants names the bundles that its writer found damaged, and cannot mend.
	Wants []string `json:"wants,omitempty"`
}

// Facts is what a store holds besides its records. Each kind only grows.
type Facts struct {
	Forgets  []ledger.Entry                `json:"forgets,omitempty"`
	Secrets  [][]byte                      `json:"secrets,omitempty"` // entries of a known.Set
	Machines map[record.ID]project.Machine `json:"machines,omitempty"`
}

// Sum is the SHA-256 of a bundle as it is stored.
func Sum(sealed []byte) string {
	sum := sha256.Sum256(sealed)
	return hex.EncodeToString(sum[:])
}

// The options are constants and valid, so these cannot fail.
var (
	compressor = sync.OnceValue(func() *zstd.Encoder {
		encoder, _ := zstd.NewWriter(nil, zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithEncoderConcurrency(1), zstd.WithWindowSize(1<<17))
		return encoder
	})
	decompressor = sync.OnceValue(func() *zstd.Decoder {
		decoder, _ := zstd.NewReader(nil, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxMemory(maxHeader))
		return decoder
	})
)

// Seal returns the bundle of a header and the pack that it describes.
func (k *Key) Seal(h Header, packed []byte) ([]byte, error) {
	h.Version = version
	text, err := json.Marshal(h)
	if err != nil {
		return nil, err
	}
	header := compressor().EncodeAll(text, nil)
	size := len(header) + len(packed)
	sealed := bytes.NewBuffer(make([]byte, 0, size+size/1024+1024))
	w, err := age.Encrypt(sealed, k.identity.Recipient())
	if err != nil {
		return nil, err
	}
	start := binary.LittleEndian.AppendUint32([]byte(magic), uint32(len(header)))
	for _, part := range [][]byte{start, header, packed} {
		if _, err := w.Write(part); err != nil {
			return nil, err
		}
	}
	if err := w.Close(); err != nil {
		return nil, err
	}
	return sealed.Bytes(), nil
}

// Open checks every byte of the bundle that was found under a name, and returns its header and its pack.
func (k *Key) Open(name string, sealed []byte) (h Header, packed []byte, err error) {
	r, err := age.Decrypt(bytes.NewReader(sealed), k.identity)
	if err != nil {
		return h, nil, ErrDamaged
	}
	plain := bytes.NewBuffer(make([]byte, 0, len(sealed)+bytes.MinRead))
	if _, err := plain.ReadFrom(r); err != nil {
		return h, nil, ErrDamaged
	}
	if string(plain.Next(len(magic))) != magic || plain.Len() < 4 {
		return h, nil, ErrDamaged
	}
	size := binary.LittleEndian.Uint32(plain.Next(4))
	text, err := decompressor().DecodeAll(plain.Next(int(size)), nil)
	if err == nil {
		err = json.Unmarshal(text, &h)
	}
	switch {
	case h.Version > version:
		return Header{}, nil, ErrNewer
	case err != nil, (h.Records == 0) != (plain.Len() == 0), !ledger.Valid(h.Forgets):
		return Header{}, nil, ErrDamaged
	case h.Name != name:
		return Header{}, nil, fmt.Errorf("%w: it is another bundle under this one's name", ErrDamaged)
	}
	return h, plain.Bytes(), nil
}
