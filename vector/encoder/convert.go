package encoder

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"

	"ctx/segment/storage/blob"
	"ctx/segment/storage/vfs"
	"ctx/vector/kernel"
)

// convert writes the model in s into dir, in the form that Open maps.
func convert(fs vfs.FS, dir string, s source, stamp string) (blob.Draft, error) {
	d, err := s.describe()
	if err != nil {
		return blob.Draft{}, err
	}
	weights, err := os.Open(filepath.Join(s.folder, weightsFile))
	if errors.Is(err, os.ErrNotExist) {
		return blob.Draft{}, s.unsupported(errors.New("it has no " + weightsFile))
	} else if err != nil {
		return blob.Draft{}, err
	}
	defer weights.Close()
	info, err := weights.Stat()
	if err != nil {
		return blob.Draft{}, err
	}
	t, err := readTensors(weights, info.Size())
	if err != nil {
		return blob.Draft{}, s.unsupported(err)
	}
	w, digest := blob.Create(fs, dir, format), sha256.New()
	defer w.Abort()
	open := ""
	err = writeSections(d, t, func(section string, data []byte) {
		if section != open {
			w.Section(section)
			open = section
		}
		w.Append(data)
		digest.Write(data)
	})
	if err != nil {
		return blob.Draft{}, s.unsupported(err)
	}
	w.Put("settings", []byte(d.pooling+"\x00"+d.queryPrefix+"\x00"+d.passagePrefix))
	w.Put("digest", digest.Sum(nil))
	w.Put("stamp", []byte(stamp))
	return w.Finish()
}

// writeWords hands put the tokens' embeddings a few rows at a time, as they may take hundreds of megabytes.
func writeWords(d description, t *tensors, put func(section string, data []byte)) {
	const name, step = "embeddings.word_embeddings.weight", 1024
	var halves []uint16
	for first := 0; first < d.vocabulary.Len() && t.err == nil; first += step {
		rows := t.rows(name, first, min(step, d.vocabulary.Len()-first), d.width)
		if t.entries[name].Type != "BF16" {
			put("words", blob.AsBytes(rows))
			continue
		}
		halves = halves[:0]
		for _, v := range rows {
			halves = append(halves, uint16(math.Float32bits(v)>>16))
		}
		put("words.bf16", blob.AsBytes(halves))
	}
}

// writeSections hands put the weights, the shape and the vocabulary. A section may come in several parts.
func writeSections(d description, t *tensors, put func(section string, data []byte)) error {
	w := d.width
	writeWords(d, t, put)
	positions := t.rows("embeddings.position_embeddings.weight", d.firstPosition, d.maxTokens, w)
	for i, v := range t.rows("embeddings.token_type_embeddings.weight", 0, 1, w) {
		for at := i; at < len(positions); at += w {
			positions[at] += v
		}
	}
	var norms []float32
	var layers []byte
	addNorm := func(name string) {
		norms = slices.Concat(norms, t.read(name+".LayerNorm.weight", w), t.read(name+".LayerNorm.bias", w))
	}
	// Packed layers with the same inputs can be joined end to end.
	addLinear := func(name string, inputs, outputs int, factor float64) {
		weights, biases := t.read(name+".weight", outputs, inputs), t.read(name+".bias", outputs)
		if t.err == nil {
			layers = append(layers, kernel.Pack(scaled(weights, factor), scaled(biases, factor))...)
		}
	}
	addNorm("embeddings")
	for i := range d.layers {
		name := fmt.Sprintf("encoder.layer.%d.", i)
		addLinear(name+"attention.self.query", w, w, 1/math.Sqrt(float64(w/d.heads)))
		addLinear(name+"attention.self.key", w, w, 1)
		addLinear(name+"attention.self.value", w, w, 1)
		addLinear(name+"attention.output.dense", w, w, 1)
		addNorm(name + "attention.output")
		addLinear(name+"intermediate.dense", w, d.inner, 1)
		addLinear(name+"output.dense", d.inner, w, 1)
		addNorm(name + "output")
	}
	if t.err != nil {
		return t.err
	}
	put("positions", blob.AsBytes(positions))
	put("layers", layers)
	put("norms", blob.AsBytes(norms))
	put("shape", blob.AsBytes([]uint32{uint32(w), uint32(d.inner), uint32(d.heads), uint32(d.layers), uint32(d.maxTokens), math.Float32bits(d.epsilon)}))
	return d.vocabulary.Encode(put)
}

func scaled(values []float32, factor float64) []float32 {
	for i := range values {
		values[i] *= float32(factor)
	}
	return values
}
