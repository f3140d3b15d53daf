// Package piece turns lines of an agent's file into a record.Piece and back, and
// cuts forgotten lines from one. It knows nothing of a store.
//
// A piece's Data is one zstd frame of its text: the file's bytes, with a
// reference in the place of each large image (image.go).
package piece

import (
	"fmt"
	"sync"

	"github.com/klauspost/compress/zstd"

	"ctx/engine/record"
	"ctx/segment/storage/blob"
)

// maxText is more than any piece holds.
const maxText = 128 << 20

// The options are constants and valid, so these cannot fail.
var (
	compressor = sync.OnceValue(func() *zstd.Encoder {
		encoder, _ := zstd.NewWriter(nil,
			zstd.WithEncoderLevel(zstd.SpeedBetterCompression),
			zstd.WithWindowSize(4<<20),
			zstd.WithEncoderConcurrency(min(blob.Workers(), 4)),
		)
		return encoder
	})
	decompressor = sync.OnceValue(func() *zstd.Decoder {
		decoder, _ := zstd.NewReader(nil, zstd.WithDecoderConcurrency(blob.Workers()), zstd.WithDecoderMaxMemory(maxText))
		return decoder
	})
)

// Text returns a piece's text, in which images are still references.
func Text(p *record.Piece) (string, error) {
	text, err := decompressor().DecodeAll([]byte(p.Data), nil)
	if err != nil {
		return "", fmt.Errorf("%w: a piece of an original does not decompress: %w", blob.ErrCorrupt, err)
	}
	return blob.AsString(text), nil
}

// SetText gives a piece its Data. Of its Images, those stay that the text refers to.
func SetText(p *record.Piece, text string) {
	if p.Images != "" {
		var ids []record.ID
		for _, id := range references(text) {
			ids = append(ids, id)
		}
		p.Images = record.JoinIDs(ids)
	}
	p.Data = ""
	if text != "" {
		p.Data = blob.AsString(compressor().EncodeAll([]byte(text), make([]byte, 0, len(text)/4)))
	}
}
