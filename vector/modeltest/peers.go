package modeltest

import (
	"encoding/binary"
	"math"
	"os"
	"path/filepath"
	"slices"
	"testing"
)

// Dim is the length of the default model's vectors.
const Dim = 384

// PeerFile reads a file from the folder that CTX_PEER_DATA names, where the
// scripts in bench/peers save their inputs and results. Without one it returns nil.
func PeerFile(t testing.TB, name string) []byte {
	t.Helper()
	dir := os.Getenv("CTX_PEER_DATA")
	if dir == "" {
		return nil
	}
	data, err := os.ReadFile(filepath.Join(dir, name))
	if err != nil {
		t.Fatal(err)
	}
	return data
}

// PeerVectors is PeerFile for a file of raw vectors.
func PeerVectors(t testing.TB, name string) [][]float32 {
	t.Helper()
	data := PeerFile(t, name)
	numbers := make([]float32, len(data)/4)
	for i := range numbers {
		numbers[i] = math.Float32frombits(binary.LittleEndian.Uint32(data[4*i:]))
	}
	return slices.Collect(slices.Chunk(numbers, Dim))
}
