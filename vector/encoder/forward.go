package encoder

import (
	"math"

	"ctx/segment/storage/blob"
	"ctx/vector/kernel"
)

// blockRows is how many tokens go through the linear layers together: few
// enough that their inner states stay in the second-level cache.
const blockRows = 6 * kernel.TileRows

// layer is one transformer layer's weights, inside the map.
type layer struct {
	qkv, output, expand, contract []byte
	attentionNorm, outputNorm     []float32
}

func (m *Model) layer(i int) layer {
	qkv, output := kernel.PackedSize(m.width, 3*m.width), kernel.PackedSize(m.width, m.width)
	expand, contract := kernel.PackedSize(m.width, m.inner), kernel.PackedSize(m.inner, m.width)
	size := qkv + output + expand + contract
	b := m.weights.Bytes(i*size, size)
	return layer{b[:qkv], b[qkv:][:output], b[qkv+output:][:expand], b[size-contract:], m.norm(2*i + 1), m.norm(2*i + 2)}
}

func (m *Model) norm(i int) []float32 { return blob.Slice[float32](m.norms, i*2*m.width, 2*m.width) }

// copyEmbedding sets row to the embedding of a token.
func (m *Model) copyEmbedding(row []float32, id uint32) {
	if m.halfWords.Len() == 0 {
		copy(row, blob.Slice[float32](m.words, int(id)*m.width, m.width))
		return
	}
	for i, half := range blob.Slice[uint16](m.halfWords, int(id)*m.width, m.width) {
		row[i] = math.Float32frombits(uint32(half) << 16)
	}
}

// pass is the scratch space of one goroutine's forward passes. Matrices have a
// row for each token, and spare rows for the kernels' last tile.
type pass struct {
	*Model
	linear                               kernel.Linear
	states, qkv, attended, hidden, delta []float32
	keys, values, scores                 []float32 // of one head
}

func resize(buffer *[]float32, n int) []float32 {
	if cap(*buffer) < n {
		*buffer = make([]float32, n, max(n, 2*cap(*buffer)))
	}
	*buffer = (*buffer)[:n]
	return *buffer
}

// forward returns the last layer's state of each token, valid until the next call.
func (p *pass) forward(batch [][]uint32, tokens int) []float32 {
	w, block := p.width, min(blockRows, kernel.RoundUp(tokens, kernel.TileRows))
	resize(&p.qkv, (tokens+kernel.TileRows)*3*w)
	resize(&p.attended, (tokens+kernel.TileRows)*w)
	resize(&p.hidden, block*p.inner)
	resize(&p.delta, block*w)
	next := resize(&p.states, tokens*w)
	for _, ids := range batch {
		for position, id := range ids {
			p.copyEmbedding(next, id)
			kernel.AddNorm(next[:w], blob.Slice[float32](p.positions, position*w, w), p.norm(0), p.epsilon)
			next = next[w:]
		}
	}
	for i := range p.layers {
		l := p.layer(i)
		for at := 0; at < tokens; at += block {
			p.linear.Apply(p.qkv[at*3*w:], p.states[at*w:min(at+block, tokens)*w], l.qkv, w, 3*w)
		}
		if p.pooling == "cls" && i == p.layers-1 {
			p.finishFirstTokens(l, batch)
			break
		}
		at := 0
		for _, ids := range batch { // in order: a text's last tile overwrites the next text's first rows
			for head := range p.heads {
				p.attend(at, len(ids), len(ids), head)
			}
			at += len(ids)
		}
		for at := 0; at < tokens; at += block {
			p.feedForward(l, at, min(block, tokens-at))
		}
	}
	return p.states
}

// finishFirstTokens runs the last layer for each text's first token alone, which
// is all that cls pooling reads. That saves an eighth of a six-layer model's work.
func (p *pass) finishFirstTokens(l layer, batch [][]uint32) {
	at := 0
	for _, ids := range batch {
		for head := range p.heads {
			p.attend(at, len(ids), 1, head)
		}
		p.feedForward(l, at, 1)
		at += len(ids)
	}
}

// attend runs one head over the n tokens of the text that starts at row first,
// and gives the result for the first few of them: wanted.
func (p *pass) attend(first, n, wanted, head int) {
	size, stride, columns := p.width/p.heads, 3*p.width, kernel.RoundUp(n, kernel.Lanes)
	qkv, out := p.qkv[first*stride+head*size:], p.attended[first*p.width+head*size:]
	keys, values, scores := resize(&p.keys, size*columns), resize(&p.values, n*size), resize(&p.scores, kernel.TileRows*columns)
	transpose(keys, columns, qkv[p.width:], stride, n, size)
	for token := range n {
		copy(values[token*size:], qkv[token*stride+2*p.width:][:size])
	}
	for at := 0; at < wanted; at += kernel.TileRows {
		kernel.MulTile(scores, columns, qkv[at*stride:], stride, keys, size, columns)
		for r := range kernel.TileRows {
			padding := scores[r*columns+n : (r+1)*columns]
			for i := range padding {
				padding[i] = -math.MaxFloat32
			}
		}
		for r := range kernel.TileRows {
			kernel.Softmax(scores[r*columns:][:columns])
		}
		kernel.MulTile(out[at*p.width:], p.width, scores, columns, values, n, size)
	}
}

// transpose makes columns of out from rows of in, each size long. It takes four
// rows at a time, so both must have room for a multiple of four.
func transpose(out []float32, outStride int, in []float32, inStride, rows, size int) {
	for r := 0; r < rows; r += 4 {
		a, b := in[r*inStride:][:size], in[(r+1)*inStride:][:size]
		c, d := in[(r+2)*inStride:][:size], in[(r+3)*inStride:][:size]
		for i := range size {
			to := (*[4]float32)(out[i*outStride+r:])
			to[0], to[1], to[2], to[3] = a[i], b[i], c[i], d[i]
		}
	}
}

// feedForward does all of a layer that follows attention, for n tokens.
func (p *pass) feedForward(l layer, first, n int) {
	w := p.width
	states, hidden := p.states[first*w:][:n*w], p.hidden[:n*p.inner]
	addDelta := func(norm []float32) {
		for at := 0; at < len(states); at += w {
			kernel.AddNorm(states[at:][:w], p.delta[at:][:w], norm, p.epsilon)
		}
	}
	p.linear.Apply(p.delta, p.attended[first*w:][:n*w], l.output, w, w)
	addDelta(l.attentionNorm)
	p.linear.Apply(p.hidden, states, l.expand, w, p.inner)
	kernel.GELU(hidden)
	p.linear.Apply(p.delta, hidden, l.contract, p.inner, w)
	addDelta(l.outputNorm)
}
