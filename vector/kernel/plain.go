package kernel

import (
	"encoding/binary"
	"math"
	"slices"
)

// tiny keeps divisors above zero.
const tiny = 1e-20

// The assembly reads these too.
var (
	// geluTerms has the bounds of x; a minimax polynomial P, highest power
	// first; and the 0.5 in Φ(x) ≈ x·P(x²) + 0.5.
	geluTerms = [10]float32{
		-4, 4, 2.27798248e-08, -1.59852088e-06, 4.79539266e-05, -0.000814000297, 0.00877231602, -0.0645729546, 0.397883239, 0.5,
	}
	// expTerms has log₂e, the least power of two that is kept (lower ones would
	// give subnormal numbers, which are slow), and a polynomial for 2^x within ±0.5.
	expTerms = [7]float32{math.Log2E, -60, 0.00956060979, 0.0559178654, 0.240249864, 0.693121868, 0.999999187}
	// byteTerms has the highest byte and the least range of a quantised row.
	byteTerms = [2]float32{math.MaxUint8, tiny}
)

func plain() set {
	return set{
		name: "plain", dots: dotsPlain, sumCodes: sumCodesPlain, mulPanel: mulPanelPlain, mulTile: mulTilePlain,
		quantize: quantizePlain, gelu: geluPlain, softmax: softmaxPlain, addNorm: addNormPlain,
	}
}

func dotsPlain(out, query, rows []float32) {
	for r := range out {
		var sum float32
		for i, v := range rows[r*len(query):][:len(query)] {
			sum += v * query[i]
		}
		out[r] = sum
	}
}

func sumCodesPlain(out []uint16, codes, tables []byte) {
	for r := range out {
		block := codes[r/BlockRows*len(tables):]
		out[r] = 0
		for at := 0; at < len(tables); at += 32 {
			code := int(block[at+r%BlockRows])
			out[r] += uint16(tables[at+code&15] + tables[at+16+code>>4])
		}
	}
}

func mulPanelPlain(out []float32, stride int, a []byte, ranges []float32, panel []byte, k int) {
	tail := func(i int) float32 { return math.Float32frombits(binary.LittleEndian.Uint32(panel[k*Lanes+i*4:])) }
	for r := range len(ranges) / 2 {
		var sums [Lanes]int32
		for i := 0; i < k; i += 4 {
			x, weights := (*[4]byte)(a[r*k+i:]), (*[4 * Lanes]byte)(panel[i*Lanes:])
			x0, x1, x2, x3 := int32(x[0]), int32(x[1]), int32(x[2]), int32(x[3])
			for c := range sums {
				w := weights[4*c:][:4]
				sums[c] += x0*int32(int8(w[0])) + x1*int32(int8(w[1])) + x2*int32(int8(w[2])) + x3*int32(int8(w[3]))
			}
		}
		for c, sum := range sums {
			out[r*stride+c] = float32(sum)*ranges[2*r]*tail(c) + ranges[2*r+1]*tail(Lanes+c) + tail(2*Lanes+c)
		}
	}
}

func mulTilePlain(out []float32, outStride int, a []float32, aStride int, b []float32, k, n int) {
	for r := range TileRows {
		row := out[r*outStride:][:n]
		clear(row)
		for i, x := range a[r*aStride:][:k] {
			for c, y := range b[i*n:][:n] {
				row[c] += x * y
			}
		}
	}
}

func quantizePlain(q []byte, x []float32) (step, low float32) {
	low = slices.Min(x)
	span := max(slices.Max(x)-low, byteTerms[1])
	perUnit := byteTerms[0] / span
	for i, v := range x {
		q[i] = byte(math.RoundToEven(float64((v - low) * perUnit)))
	}
	return span / byteTerms[0], low
}

func horner(terms []float32, x float32) (sum float32) {
	for _, term := range terms {
		sum = sum*x + term
	}
	return sum
}

func geluPlain(x []float32) {
	for i, v := range x {
		v = max(v, geluTerms[0])
		bounded := min(v, geluTerms[1])
		x[i] = v * (bounded*horner(geluTerms[2:9], bounded*bounded) + geluTerms[9])
	}
}

func softmaxPlain(x []float32) {
	top, sum := slices.Max(x), float32(0)
	for i, v := range x {
		power := max((v-top)*expTerms[0], expTerms[1])
		whole := int32(math.RoundToEven(float64(power)))
		x[i] = math.Float32frombits(math.Float32bits(horner(expTerms[2:], power-float32(whole))) + uint32(whole<<23))
		sum += x[i]
	}
	for i := range x {
		x[i] /= sum
	}
}

func addNormPlain(x, delta, norm []float32, epsilon float32) {
	var sum, squares float32
	for i := range x {
		x[i] += delta[i]
		sum += x[i]
	}
	for i := range x {
		x[i] -= sum / float32(len(x))
		squares += x[i] * x[i]
	}
	deviation := float32(math.Sqrt(float64(squares/float32(len(x)) + epsilon)))
	for i := range x {
		x[i] = x[i]/deviation*norm[i] + norm[len(x)+i]
	}
}
