package kernel

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"pgregory.net/rapid"
)

// source draws sizes from rapid and bulk data from a seed.
type source struct {
	*rapid.T
	*rand.Rand
}

func (s source) size(low, high int) int { return rapid.IntRange(low, high).Draw(s.T, "size") }

func floats(r *rand.Rand, n int, scale float64) []float32 {
	x := make([]float32, n)
	for i := range x {
		x[i] = float32(r.NormFloat64() * scale)
	}
	return x
}

func bytesBelow(r *rand.Rand, n, limit int) []byte {
	b := make([]byte, n)
	for i := range b {
		b[i] = byte(r.IntN(limit))
	}
	return b
}

func near[T float32 | byte | uint16](t source, got, want []T, tolerance float64) {
	t.Helper()
	for i := range want {
		if !(math.Abs(float64(got[i])-float64(want[i])) <= tolerance) {
			t.Fatalf("element %d of %d is %v, want %v", i, len(want), got[i], want[i])
		}
	}
}

// eachSet checks a property of every set that this processor runs.
func eachSet(t *testing.T, property func(source, set)) {
	for _, s := range append(supported(), plain()) {
		t.Run(s.name, rapid.MakeCheck(func(t *rapid.T) {
			property(source{t, rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0))}, s)
		}))
	}
}

func TestDots(t *testing.T) {
	eachSet(t, func(t source, s set) {
		n, dim, skew := t.size(0, 9), t.size(0, 400), t.size(0, 7)
		query, rows := floats(t.Rand, skew+dim, 1)[skew:], floats(t.Rand, n*dim, 1)
		got, want := make([]float32, n+1), make([]float32, n+1)
		s.dots(got[:n], query, rows)
		dotsPlain(want[:n], query, rows)
		near(t, got, want, 1e-3)
	})
}

func TestSumCodes(t *testing.T) {
	eachSet(t, func(t source, s set) {
		n, width := BlockRows*t.size(0, 3), 4*t.size(1, 33)
		codes, tables := bytesBelow(t.Rand, n*width, 256), bytesBelow(t.Rand, 32*width, MaxEntry+1)
		if t.size(0, 3) == 0 {
			tables = slices.Repeat([]byte{MaxEntry}, len(tables))
		}
		got, want := make([]uint16, n+1), make([]uint16, n+1)
		s.sumCodes(got[:n], codes, tables)
		sumCodesPlain(want[:n], codes, tables)
		near(t, got, want, 0)
	})
}

func TestMulPanelNeverOverflows(t *testing.T) {
	eachSet(t, func(t source, s set) {
		rows, k, stride := TileRows*t.size(0, 3), Lanes*t.size(1, 25), Lanes+t.size(0, 5)
		weights, a := floats(t.Rand, k*Lanes, 0.1), bytesBelow(t.Rand, rows*k, 256)
		if t.size(0, 1) == 0 { // the worst case: weights of one sign, and the highest inputs
			for i, w := range weights {
				weights[i] = max(w, -w) * float32(i/k%2*2-1)
			}
			a = slices.Repeat([]byte{255}, len(a))
		}
		panel, ranges := Pack(weights, floats(t.Rand, Lanes, 1)), floats(t.Rand, 2*rows, 0.01)
		got, want := make([]float32, rows*stride), make([]float32, rows*stride)
		s.mulPanel(got, stride, a, ranges, panel, k)
		mulPanelPlain(want, stride, a, ranges, panel, k)
		near(t, got, want, 1e-3)
	})
}

func TestMulGroupEqualsItsPanels(t *testing.T) {
	eachSet(t, func(t source, s set) {
		if s.mulGroup == nil {
			return
		}
		const n = groupPanels * Lanes
		rows, k, stride := TileRows*t.size(0, 3), Lanes*t.size(1, 25), n+t.size(0, 5)
		a, ranges := bytesBelow(t.Rand, rows*k, 256), floats(t.Rand, 2*rows, 0.01)
		panels := Pack(floats(t.Rand, k*n, 0.1), floats(t.Rand, n, 1))
		got, want := make([]float32, rows*stride+n), make([]float32, rows*stride+n)
		s.mulGroup(got, stride, a, ranges, panels, k)
		for at := 0; at < n; at += Lanes {
			mulPanelPlain(want[at:], stride, a, ranges, panels[PackedSize(k, at):], k)
		}
		near(t, got, want, 1e-3)
	})
}

func TestLinearIsCloseToFloat(t *testing.T) {
	defer func(s set) { active = s }(active)
	eachSet(t, func(t source, s set) {
		active = s
		rows, k, n := t.size(1, 13), Lanes*t.size(1, 5), Lanes*t.size(1, 9)
		weights, biases, in := floats(t.Rand, n*k, 1/math.Sqrt(float64(k))), floats(t.Rand, n, 1), floats(t.Rand, rows*k, 1)
		clear(weights[:k])
		clear(in[:k])
		got, want := make([]float32, RoundUp(rows, TileRows)*n), make([]float32, rows*n)
		new(Linear).Apply(got, in, Pack(weights, biases), k, n)
		for i := range want {
			dotsPlain(want[i:i+1], in[i/n*k:][:k], weights[i%n*k:])
			want[i] += biases[i%n]
		}
		near(t, got, want, 0.15)
	})
}

func TestMulTile(t *testing.T) {
	eachSet(t, func(t source, s set) {
		k, n, gap := t.size(1, 67), Lanes*t.size(1, 11), t.size(0, 3)
		a, b := floats(t.Rand, TileRows*(k+gap), 1), floats(t.Rand, k*n, 1)
		got := floats(t.Rand, TileRows*(n+gap), 1)
		want := slices.Clone(got)
		s.mulTile(got, n+gap, a, k+gap, b, k, n)
		mulTilePlain(want, n+gap, a, k+gap, b, k, n)
		near(t, got, want, 1e-4)
	})
}

func TestQuantize(t *testing.T) {
	eachSet(t, func(t source, s set) {
		x := floats(t.Rand, Lanes*t.size(1, 9), float64(t.size(0, 50)))
		got, want := make([]byte, len(x)+1), make([]byte, len(x)+1)
		step, low := s.quantize(got[:len(x)], x)
		wantStep, wantLow := quantizePlain(want[:len(x)], x)
		near(t, got, want, 0)
		near(t, []float32{step, low}, []float32{wantStep, wantLow}, 1e-6)
	})
}

func TestGELU(t *testing.T) {
	eachSet(t, func(t source, s set) {
		x := floats(t.Rand, Lanes*t.size(1, 9), float64(t.size(0, 9)))
		want := slices.Clone(x)
		for i, v := range x {
			want[i] = v * float32(1+math.Erf(float64(v)/math.Sqrt2)) / 2
		}
		s.gelu(x)
		near(t, x, want, 1e-3)
	})
}

func TestSoftmax(t *testing.T) {
	eachSet(t, func(t source, s set) {
		x := floats(t.Rand, Lanes*t.size(1, 9), float64(t.size(0, 40)))
		x[t.size(0, len(x)-1)] = -math.MaxFloat32
		want, sum := slices.Clone(x), 0.0
		for _, v := range x {
			sum += math.Exp(float64(v))
		}
		for i, v := range x {
			want[i] = float32(math.Exp(float64(v)) / sum)
		}
		s.softmax(x)
		near(t, x, want, 1e-5)
	})
}

func TestAddNorm(t *testing.T) {
	eachSet(t, func(t source, s set) {
		n, scale := Lanes*t.size(1, 25), float64(t.size(0, 9))
		got, delta, norm := floats(t.Rand, n, scale), floats(t.Rand, n, scale), floats(t.Rand, 2*n, 1)
		want, epsilon := slices.Clone(got), []float32{1e-12, 0.5}[t.size(0, 1)]
		s.addNorm(got, delta, norm, epsilon)
		addNormPlain(want, delta, norm, epsilon)
		near(t, got, want, 1e-4)
	})
}

func BenchmarkLinear(b *testing.B) {
	const rows, k, n = 60, 384, 1536
	r := rand.New(rand.NewPCG(1, 1))
	layer, in, out := Pack(floats(r, k*n, 1), floats(r, n, 1)), floats(r, rows*k, 1), make([]float32, rows*n)
	defer func(s set) { active = s }(active)
	for _, active = range append(supported(), plain()) {
		b.Run(active.name, func(b *testing.B) {
			var l Linear
			for b.Loop() {
				l.Apply(out, in, layer, k, n)
			}
			b.ReportMetric(float64(b.N)*rows*k*n/float64(b.Elapsed()), "MAC/ns")
		})
	}
}
