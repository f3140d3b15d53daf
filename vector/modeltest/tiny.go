package modeltest

import (
	"encoding/binary"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"ctx/segment/storage/blob"
)

const tinyWidth, tinyInner, tinyLayers, tinyTokens = 64, 96, 2, 128

// Tiny writes a model with random weights into a temporary folder. It knows no
// meanings, but texts that share spellings get near vectors. Another seed gives
// another model.
func Tiny(t testing.TB, seed uint64) string {
	t.Helper()
	pieces := []string{"[PAD]", "[UNK]", "[CLS]", "[SEP]"}
	for c := '!'; c <= '~'; c++ {
		pieces = append(pieces, string(c), "##"+string(c))
	}
	for i := range 26 * 26 * 26 {
		triple := string([]byte{byte('a' + i/26/26), byte('a' + i/26%26), byte('a' + i%26)})
		if strings.ContainsAny(triple[1:2], "aeiou") {
			pieces = append(pieces, triple, "##"+triple)
		}
	}
	config := fmt.Sprintf(`{"model_type": "bert", "hidden_act": "gelu", "hidden_size": %d, "intermediate_size": %d,
		"num_attention_heads": 2, "num_hidden_layers": %d, "max_position_embeddings": %d}`, tinyWidth, tinyInner, tinyLayers, tinyTokens)
	dir := t.TempDir()
	for name, data := range map[string][]byte{
		"config.json":       []byte(config),
		"vocab.txt":         []byte(strings.Join(pieces, "\n") + "\n"),
		"model.safetensors": tinyWeights(seed, len(pieces)),
	} {
		if err := os.WriteFile(filepath.Join(dir, name), data, 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

func tinyWeights(seed uint64, pieces int) []byte {
	type entry struct {
		Type    string `json:"dtype"`
		Shape   []int  `json:"shape"`
		Offsets [2]int `json:"data_offsets"`
	}
	random, entries := rand.New(rand.NewPCG(seed, 0)), map[string]entry{}
	var data []float32
	add := func(name string, rows, width int, mean, deviation float64) {
		shape := []int{rows, width}
		if rows == 1 {
			shape = shape[1:]
		}
		entries[name] = entry{"F32", shape, [2]int{4 * len(data), 4 * (len(data) + rows*width)}}
		for range rows * width {
			data = append(data, float32(mean+deviation*random.NormFloat64()))
		}
	}
	linear := func(name string, inputs, outputs int) {
		add(name+".weight", outputs, inputs, 0, 0.04)
		add(name+".bias", 1, outputs, 0, 0.01)
	}
	norm := func(name string) {
		add(name+".LayerNorm.weight", 1, tinyWidth, 1, 0.01)
		add(name+".LayerNorm.bias", 1, tinyWidth, 0, 0.01)
	}
	add("embeddings.word_embeddings.weight", pieces, tinyWidth, 0, 1)
	add("embeddings.position_embeddings.weight", tinyTokens, tinyWidth, 0, 0.1)
	add("embeddings.token_type_embeddings.weight", 2, tinyWidth, 0, 0.01)
	norm("embeddings")
	for i := range tinyLayers {
		layer := fmt.Sprintf("encoder.layer.%d.", i)
		for _, name := range []string{"self.query", "self.key", "self.value", "output.dense"} {
			linear(layer+"attention."+name, tinyWidth, tinyWidth)
		}
		linear(layer+"intermediate.dense", tinyWidth, tinyInner)
		linear(layer+"output.dense", tinyInner, tinyWidth)
		norm(layer + "attention.output")
		norm(layer + "output")
	}
	header, _ := json.Marshal(entries) // plain data cannot fail
	return append(append(binary.LittleEndian.AppendUint64(nil, uint64(len(header))), header...), blob.AsBytes(data)...)
}
