package encoder

import (
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"strings"
)

// tensors reads a safetensors file:
//
//	u64 length of the header
//	header  JSON: for each name, its dtype and its data_offsets in the data
//	data    little-endian, row by row
//
// It remembers its first failure, after which it returns nothing.
type tensors struct {
	data    *io.SectionReader
	entries map[string]tensor
	err     error
}

type tensor struct {
	Type    string   `json:"dtype"`
	Shape   []int    `json:"shape"`
	Offsets [2]int64 `json:"data_offsets"`
}

func readTensors(f *os.File) (*tensors, error) {
	info, err := f.Stat()
	if err != nil {
		return nil, err
	}
	var length int64
	var entries map[string]tensor
	if binary.Read(f, binary.LittleEndian, &length) != nil || length < 0 || length > info.Size()-8 ||
		json.NewDecoder(io.LimitReader(f, length)).Decode(&entries) != nil {
		return nil, errors.New(weightsFile + " has no valid header: it may be cut short, or a Git LFS pointer")
	}
	t := &tensors{data: io.NewSectionReader(f, 8+length, info.Size()-8-length), entries: map[string]tensor{}}
	olderNames := strings.NewReplacer("bert.", "", "LayerNorm.gamma", "LayerNorm.weight", "LayerNorm.beta", "LayerNorm.bias")
	for name, entry := range entries {
		t.entries[olderNames.Replace(name)] = entry
	}
	return t, nil
}

// read returns the first rows of a tensor whose rows have the given width.
func (t *tensors) read(name string, rows, width int) []float32 {
	if t.err != nil {
		return nil
	}
	values, err := t.decode(t.entries[name], rows, width)
	if err != nil {
		t.err = fmt.Errorf("tensor %s in %s %w", name, weightsFile, err)
	}
	return values
}

func (t *tensors) decode(e tensor, rows, width int) ([]float32, error) {
	le, size := binary.LittleEndian, 2
	var number func([]byte) float32
	switch e.Type {
	case "F32":
		size, number = 4, func(b []byte) float32 { return math.Float32frombits(le.Uint32(b)) }
	case "BF16":
		number = func(b []byte) float32 { return math.Float32frombits(uint32(le.Uint16(b)) << 16) }
	case "F16": // moved into a float32's fields, it lacks only the difference of the exponents' biases
		number = func(b []byte) float32 {
			h := uint32(le.Uint16(b))
			return math.Float32frombits(h&0x8000<<16|h&0x7fff<<13) * 0x1p112
		}
	case "":
		return nil, errors.New("is missing")
	default:
		return nil, fmt.Errorf("has the type %q, and ctx reads F32, F16 and BF16", e.Type)
	}
	start, end := e.Offsets[0], e.Offsets[1]
	if start < 0 || end < start || end > t.data.Size() {
		return nil, errors.New("is cut short")
	}
	if len(e.Shape) == 0 || e.Shape[len(e.Shape)-1] != width || int64(rows) > (end-start)/int64(width*size) {
		return nil, fmt.Errorf("has the shape %v, where the configuration needs [%d %d]", e.Shape, rows, width)
	}
	raw, values := make([]byte, width*size), make([]float32, 0, rows*width)
	for row := range rows {
		if _, err := t.data.ReadAt(raw, start+int64(row*len(raw))); err != nil {
			return nil, fmt.Errorf("is unreadable: %w", err)
		}
		for at := 0; at < len(raw); at += size {
			v := number(raw[at:])
			if !(math.Abs(float64(v)) < 1<<16) {
				return nil, fmt.Errorf("holds the number %v", v)
			}
			values = append(values, v)
		}
	}
	return values, nil
}
