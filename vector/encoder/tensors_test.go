package encoder

import (
	"bytes"
	"encoding/binary"
	"slices"
	"testing"
)

func safetensors(dtype, data string) []byte {
	header := `{"__metadata__":{"format":"pt"},"bert.LayerNorm.gamma":{"dtype":"` + dtype + `","shape":[4],"data_offsets":[0,8]}}`
	return append(binary.LittleEndian.AppendUint64(nil, uint64(len(header))), header+data...)
}

func TestHalfPrecision(t *testing.T) {
	want := []float32{1, -2.5, 0, 0x1p-24}
	for dtype, data := range map[string]string{"F16": "\x00\x3c\x00\xc1\x00\x00\x01\x00", "BF16": "\x80\x3f\x20\xc0\x00\x00\x80\x33"} {
		file := safetensors(dtype, data)
		tensors, err := readTensors(bytes.NewReader(file), int64(len(file)))
		if err != nil {
			t.Fatal(err)
		}
		if got := tensors.read("LayerNorm.weight", 4); !slices.Equal(got, want) {
			t.Errorf("%s: got %v and the error %v", dtype, got, tensors.err)
		}
	}
}

func FuzzTensors(f *testing.F) {
	f.Add(safetensors("F16", "12345678"))
	f.Add(safetensors("F32", "1234"))
	f.Fuzz(func(t *testing.T, file []byte) {
		if tensors, err := readTensors(bytes.NewReader(file), int64(len(file))); err == nil {
			if got := tensors.read("LayerNorm.weight", 4); (len(got) == 4) != (tensors.err == nil) {
				t.Errorf("got %v and the error %v", got, tensors.err)
			}
		}
	})
}
