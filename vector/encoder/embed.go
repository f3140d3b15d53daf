package encoder

import (
	"math"
	"slices"

	"ctx/segment/storage/blob"
)

// batchTokens is how many tokens of short texts share one pass over the weights.
// Their rows follow one another, so nothing is padded.
const batchTokens = 256

// Passages returns a unit vector for each text, working on the calling
// goroutine. A text's vector does not depend on the others. What exceeds the
// model's length is ignored; Windows avoids that.
func (m *Model) Passages(texts []string) ([][]float32, error) {
	return m.embed(m.passagePrefix, texts)
}

// Query returns the unit vector to search passages with.
func (m *Model) Query(text string) ([]float32, error) {
	// In a fresh process, mapping and checking the weights takes as long as
	// using them, so another core maps and checks them, from the last layer
	// backwards, while this one computes from the first.
	warmed := make(chan struct{})
	go func() {
		defer close(warmed)
		_ = blob.Guard(func() error { // embed meets the same damage and reports it
			for i := m.layers - 1; i > 0; i-- {
				m.layer(i)
			}
			return nil
		})
	}()
	vectors, err := m.embed(m.queryPrefix, []string{text})
	<-warmed
	if err != nil {
		return nil, err
	}
	return vectors[0], nil
}

func (m *Model) embed(prefix []uint32, texts []string) ([][]float32, error) {
	p, _ := m.passes.Get().(*pass)
	if p == nil {
		p = &pass{Model: m}
	}
	defer m.passes.Put(p)
	vectors := make([][]float32, 0, len(texts))
	err := blob.Guard(func() error {
		var batch [][]uint32
		tokens := 0
		for i, text := range texts {
			ids := append(m.appendTokens(slices.Clone(prefix), text), m.tokenizer.Last)
			batch, tokens = append(batch, ids), tokens+len(ids)
			if tokens < batchTokens && i < len(texts)-1 {
				continue
			}
			states := p.forward(batch, tokens)
			for _, ids := range batch {
				vectors = append(vectors, m.pool(states[:len(ids)*m.width]))
				states = states[len(ids)*m.width:]
			}
			batch, tokens = batch[:0], 0
		}
		return nil
	})
	if err != nil {
		return nil, markDamage(err)
	}
	return vectors, nil
}

// appendTokens adds text to ids, leaving room for the closing token.
func (m *Model) appendTokens(ids []uint32, text string) []uint32 {
	for word := range m.tokenizer.Words(text) {
		ids = append(ids, word.IDs...)
		if len(ids) >= m.maxTokens-1 {
			return ids[:m.maxTokens-1]
		}
	}
	return ids
}

// pool makes one unit vector of a text's token states.
func (m *Model) pool(states []float32) []float32 {
	vector := slices.Clone(states[:m.width])
	for state := range slices.Chunk(states[m.width:], m.width) {
		switch m.pooling {
		case "mean":
			for i, v := range state {
				vector[i] += v
			}
		case "max":
			for i, v := range state {
				vector[i] = max(vector[i], v)
			}
		}
	}
	squares := math.SmallestNonzeroFloat32
	for _, v := range vector {
		squares += float64(v) * float64(v)
	}
	length := float32(math.Sqrt(squares))
	for i := range vector {
		vector[i] /= length
	}
	return vector
}
