package encoder

import (
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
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

func readTensors(r io.ReaderAt, size int64) (*tensors, error) {
	f := io.NewSectionReader(r, 0, size)
	var length int64
	var entries map[string]tensor
	if binary.Read(f, binary.LittleEndian, &length) != nil || length < 0 || length > size-8 ||
		json.NewDecoder(io.LimitReader(f, length)).Decode(&entries) != nil {
		return nil, errors.New(weightsFile + " has no valid header: it may be cut short, or a Git LFS pointer")
	}
	t := &tensors{data: io.NewSectionReader(f, 8+length, size-8-length), entries: map[string]tensor{}}
	olderNames := strings.NewReplacer("bert.", "", "LayerNorm.gamma", "LayerNorm.weight", "LayerNorm.beta", "LayerNorm.bias")
	for name, entry := range entries {
		t.entries[olderNames.Replace(name)] = entry
	}
	return t, nil
}

// table returns the first rows of a matrix, which may have more.
func (t *tensors) table(name string, rows, width int) []float32 {
	if e := t.entries[name]; len(e.Shape) == 2 {
		e.Shape[0] = min(e.Shape[0], rows)
	}
	return t.read(name, rows, width)
}

// read returns a vector or a matrix of exactly that shape.
func (t *tensors) read(name string, shape ...int) []float32 {
	if t.err != nil {
		return nil
	}
	values, err := t.decode(t.entries[name], shape)
	if err != nil {
		t.err = fmt.Errorf("tensor %s in %s %w", name, weightsFile, err)
	}
	return values
}

func (t *tensors) decode(e tensor, shape []int) ([]float32, error) {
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
	if !slices.Equal(e.Shape, shape) {
		return nil, fmt.Errorf("has the shape %v, where the configuration needs %v", e.Shape, shape)
	}
	rows, width := 1, shape[len(shape)-1]
	if len(shape) == 2 {
		rows = shape[0]
	}
	start, end := e.Offsets[0], e.Offsets[1]
	if start < 0 || end < start || end > t.data.Size() || int64(rows) > (end-start)/int64(width*size) {
		return nil, errors.New("is cut short")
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
