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
	olderNames := strings.NewReplacer("roberta.", "", "bert.", "", "LayerNorm.gamma", "LayerNorm.weight", "LayerNorm.beta", "LayerNorm.bias")
	for name, entry := range entries {
		t.entries[olderNames.Replace(name)] = entry
	}
	return t, nil
}

// rows returns n rows of a matrix, from the row first on.
func (t *tensors) rows(name string, first, n, width int) []float32 {
	e := t.entries[name]
	if len(e.Shape) != 2 || e.Shape[0] < first+n {
		return t.decode(name, []int{first + n, width}, 0, 0) // which fails, and says why
	}
	return t.decode(name, []int{e.Shape[0], width}, first, n)
}

// read returns a vector or a matrix of exactly that shape.
func (t *tensors) read(name string, shape ...int) []float32 {
	if len(shape) == 1 {
		return t.decode(name, shape, 0, 1)
	}
	return t.decode(name, shape, 0, shape[0])
}

func (t *tensors) decode(name string, shape []int, first, rows int) []float32 {
	if t.err != nil {
		return nil
	}
	values, err := t.entries[name].decode(t.data, shape, first, rows)
	if err != nil {
		t.err = fmt.Errorf("tensor %s in %s %w", name, weightsFile, err)
	}
	return values
}

func (e tensor) decode(data *io.SectionReader, shape []int, first, rows int) ([]float32, error) {
	le, size := binary.LittleEndian, 2
	var number func([]byte) float32
	switch e.Type {
	case "F32":
		size, number = 4, func(b []byte) float32 { return math.Float32frombits(le.Uint32(b)) }
	case "BF16":
		number = func(b []byte) float32 { return math.Float32frombits(uint32(le.Uint16(b)) << 16) }
	case "F16": // move its bits into a float32's fields, then correct for the exponents' biases: 127-15 = 112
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
	width := shape[len(shape)-1]
	start, end, rowSize := e.Offsets[0], e.Offsets[1], int64(width*size)
	if start < 0 || end < start || end > data.Size() || int64(first+rows) > (end-start)/rowSize {
		return nil, errors.New("is cut short")
	}
	raw, values := make([]byte, int64(rows)*rowSize), make([]float32, rows*width)
	if _, err := data.ReadAt(raw, start+int64(first)*rowSize); err != nil {
		return nil, fmt.Errorf("is unreadable: %w", err)
	}
	for i := range values {
		values[i] = number(raw[i*size:])
		if !(math.Abs(float64(values[i])) < 1<<16) {
			return nil, fmt.Errorf("holds the number %v", values[i])
		}
	}
	return values, nil
}
