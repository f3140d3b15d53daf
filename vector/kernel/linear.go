package kernel

import (
	"encoding/binary"
	"math"
)

// A linear layer with k inputs is packed as one panel for every Lanes outputs:
//
//	weights  [k/4][16 outputs][4 inputs] i8
//	scales   [16] f32, what one unit of an output's weights is worth
//	totals   [16] f32, the sum of an output's weights
//	biases   [16] f32
//
// AVX2 multiplies bytes into 16-bit sums, and widening each of those would cost
// as much again. So it first adds up eight products: of every 16 inputs, those
// in the same half of their group of four. Pack scales the weights so that no
// input can overflow such a sum.
const (
	groupPanels   = 4
	panelTail     = 3 * Lanes * 4
	maxPartialSum = math.MaxInt16 / math.MaxUint8 // for the positive weights of a sum, and for the negative
)

func panelSize(k int) int { return k*Lanes + panelTail }

// PackedSize is the length of a packed layer with k inputs and n outputs.
func PackedSize(k, n int) int { return n / Lanes * panelSize(k) }

// Pack quantises a linear layer. Weights has a row of finite numbers for each bias.
func Pack(weights, biases []float32) []byte {
	n := len(biases)
	k := len(weights) / n
	require(wholeLanes(k) && wholeLanes(n) && len(weights) == k*n)
	packed, q := make([]byte, PackedSize(k, n)), make([]float32, k)
	for output, bias := range biases {
		scale := roundWeights(q, weights[output*k:][:k])
		panel, lane := packed[output/Lanes*panelSize(k):], output%Lanes
		var total float32
		for i, w := range q {
			panel[i/4*4*Lanes+lane*4+i%4] = byte(int8(w))
			total += w
		}
		for i, v := range [...]float32{scale, scale * total, bias} {
			binary.LittleEndian.PutUint32(panel[k*Lanes+(i*Lanes+lane)*4:], math.Float32bits(v))
		}
	}
	return packed
}

// roundWeights sets q to row divided by scale and rounded, at the smallest scale at which no 16-bit sum overflows.
func roundWeights(q, row []float32) (scale float32) {
	for scale = max(largestPartialSum(row)/(maxPartialSum-1), tiny); ; scale *= 1.01 {
		for i, w := range row {
			q[i] = float32(math.RoundToEven(float64(w / scale)))
		}
		if largestPartialSum(q) <= maxPartialSum {
			return scale
		}
	}
}

// largestPartialSum is the largest total, of one sign, among the weights that share a 16-bit sum.
func largestPartialSum(row []float32) (largest float32) {
	for ; len(row) > 0; row = row[16:] {
		var sums [2][2]float32 // by half and sign
		for i, w := range row[:16] {
			sign := math.Float32bits(w) >> 31
			sums[i/2%2][sign] += w
		}
		largest = max(largest, sums[0][0], -sums[0][1], sums[1][0], -sums[1][1])
	}
	return largest
}

// Linear applies packed layers. It holds scratch space, so it serves one goroutine.
type Linear struct {
	bytes  []byte
	ranges []float32 // for each row, the step and the low end of its bytes
}

// Apply sets each row of out to the layer's n outputs for that row of in, which
// has k inputs. Out needs room for a multiple of TileRows rows; the extra ones
// are overwritten. Each row is rounded to bytes over its own range, so its
// result does not depend on the others.
func (l *Linear) Apply(out, in []float32, layer []byte, k, n int) {
	rows := len(in) / k
	padded := RoundUp(rows, TileRows)
	require(wholeLanes(k) && wholeLanes(n) && len(in) == rows*k && len(out) >= padded*n && len(layer) == PackedSize(k, n))
	if len(l.bytes) < padded*k {
		l.bytes = make([]byte, padded*k)
	}
	if len(l.ranges) < padded*2 {
		l.ranges = make([]float32, padded*2)
	}
	for r := range rows {
		l.ranges[2*r], l.ranges[2*r+1] = active.quantize(l.bytes[r*k:][:k], in[r*k:][:k])
	}
	at := 0
	for ; active.mulGroup != nil && at+groupPanels*Lanes <= n; at += groupPanels * Lanes {
		active.mulGroup(out[at:], n, l.bytes, l.ranges[:2*padded], layer[PackedSize(k, at):], k)
	}
	for ; at < n; at += Lanes {
		active.mulPanel(out[at:], n, l.bytes, l.ranges[:2*padded], layer[PackedSize(k, at):], k)
	}
}
