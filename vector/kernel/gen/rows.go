package main

import (
	"math"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"
)

// terms broadcasts the first n numbers of an array in the parent package.
func (u unit) terms(name string, n int) (vectors []VecVirtual) {
	for i := range n {
		vectors = append(vectors, broadcast(NewDataAddr(Symbol{Name: "·" + name}, 4*i), u.vec()))
	}
	return vectors
}

// pass runs body for every 16 numbers of the parameter x. Body gets the address
// of each vector of them, and the index of the first number.
func (u unit) pass(label string, body func(parts []Mem, index Register)) {
	index := GP64()
	XORQ(index, index)
	x := base("x").Idx(index, 4)
	var parts []Mem
	for at := 0; at < laneBytes; at += u.bytes {
		parts = append(parts, x.Offset(at))
	}
	repeat(label, length("x"), 16, func() {
		body(parts, index)
		ADDQ(U8(16), index)
	})
}

// extremes returns, for each of ops (VMINPS or VMAXPS), that extreme of x in every lane.
func (u unit) extremes(ops ...func(...Op)) (results []VecVirtual) {
	for range ops {
		results = append(results, load(base("x"), u.vec()))
	}
	u.pass("extremes", func(parts []Mem, _ Register) {
		for i, op := range ops {
			v := load(parts[0], u.vec())
			for _, part := range parts[1:] {
				op(part, v, v)
			}
			op(v, results[i], results[i])
		}
	})
	for i, op := range ops {
		fold(op, results[i])
	}
	return results
}

// rewrite replaces each vector of x with what change makes of it, and returns
// the sum of what change returns, in every lane.
func (u unit) rewrite(label string, change func(v VecVirtual, at func(Mem) Mem) VecVirtual) VecVirtual {
	var sums []VecVirtual
	for range laneBytes / u.bytes {
		sums = append(sums, zero(u.vec()))
	}
	u.pass(label, func(parts []Mem, index Register) {
		for i, part := range parts {
			v := load(part, u.vec())
			term := change(v, func(m Mem) Mem { return m.Idx(index, 4).Offset(u.bytes * i) })
			VADDPS(term, sums[i], sums[i])
			VMOVUPS(v, part)
		}
	})
	for _, sum := range sums[1:] {
		VADDPS(sum, sums[0], sums[0])
	}
	fold(VADDPS, sums[0])
	return sums[0]
}

func (u unit) horner(terms []VecVirtual, x VecVirtual) VecVirtual {
	sum := u.vec()
	VMOVAPS(terms[0], sum)
	for _, term := range terms[1:] {
		VFMADD213PS(term, x, sum)
	}
	return sum
}

// invert replaces each lane of v with 1/v.
func (u unit) invert(v VecVirtual) { VDIVPS(v, fill(math.Float32bits(1), u.vec()), v) }

func (u unit) quantize() {
	function("quantize"+u.name, "func(q []byte, x []float32) (step, low float32)")
	q, c := base("q"), u.terms("byteTerms", 2)
	bounds := u.extremes(VMINPS, VMAXPS)
	low, span, perUnit := bounds[0], bounds[1], u.vec()
	VSUBPS(low, span, span)
	VMAXPS(c[1], span, span)
	VDIVPS(span, c[0], perUnit)
	VDIVPS(c[0], span, span)
	u.pass("round", func(parts []Mem, index Register) {
		var rounded []VecVirtual
		for _, part := range parts {
			v := load(part, u.vec())
			VSUBPS(low, v, v)
			VMULPS(perUnit, v, v)
			VCVTPS2DQ(v, v)
			rounded = append(rounded, v)
		}
		storeBytes(rounded, q.Idx(index, 1))
	})
	VZEROUPPER()
	Store(span.AsX(), Return("step"))
	Store(low.AsX(), Return("low"))
	RET()
}

// storeBytes narrows 16 whole numbers, in one vector or two, to bytes.
func storeBytes(numbers []VecVirtual, to Mem) {
	a := numbers[0]
	if len(numbers) == 1 {
		VPMOVUSDB(a, a.AsX())
	} else {
		// Packing works within 128-bit halves, which leaves groups of four out of order.
		b := numbers[1]
		VPACKSSDW(b, a, a)
		VEXTRACTI128(U8(1), a, b.AsX())
		VPACKUSWB(b.AsX(), a.AsX(), a.AsX())
		VPSHUFD(U8(0b11011000), a.AsX(), a.AsX())
	}
	VMOVDQU(a.AsX(), to)
}

func (u unit) gelu() {
	function("gelu"+u.name, "func(x []float32)")
	c := u.terms("geluTerms", 10)
	u.pass("gelu", func(parts []Mem, _ Register) {
		for _, part := range parts {
			v, bounded, square := u.vec(), u.vec(), u.vec()
			VMAXPS(part, c[0], v)
			VMINPS(c[1], v, bounded)
			VMULPS(bounded, bounded, square)
			phi := u.horner(c[2:9], square)
			VFMADD213PS(c[9], bounded, phi)
			VMULPS(phi, v, v)
			VMOVUPS(v, part)
		}
	})
	finish()
}

func (u unit) softmax() {
	function("softmax"+u.name, "func(x []float32)")
	c, top := u.terms("expTerms", 7), u.extremes(VMAXPS)[0]
	sum := u.rewrite("exp", func(v VecVirtual, _ func(Mem) Mem) VecVirtual {
		whole, rounded := u.vec(), u.vec()
		VSUBPS(top, v, v)
		VMULPS(c[0], v, v)
		VMAXPS(c[1], v, v)
		VCVTPS2DQ(v, whole)
		VCVTDQ2PS(whole, rounded)
		VSUBPS(rounded, v, v)
		VPSLLD(U8(23), whole, whole)
		VPADDD(whole, u.horner(c[2:], v), v)
		return v
	})
	u.invert(sum)
	u.pass("scale", func(parts []Mem, _ Register) {
		for _, part := range parts {
			v := u.vec()
			VMULPS(part, sum, v)
			VMOVUPS(v, part)
		}
	})
	finish()
}

func (u unit) addNorm() {
	function("addNorm"+u.name, "func(x, delta, norm []float32, epsilon float32)")
	epsilon, count := Load(Param("epsilon"), XMM()), zero(u.vec())
	delta, gains, biases := base("delta"), base("norm"), Mem{Base: GP64()}
	LEAQ(gains.Idx(length("x"), 4), biases.Base)
	VCVTSI2SSQ(length("x"), count.AsX(), count.AsX())
	broadcast(count.AsX(), count)
	mean := u.rewrite("add", func(v VecVirtual, at func(Mem) Mem) VecVirtual {
		VADDPS(at(delta), v, v)
		return v
	})
	VDIVPS(count, mean, mean)
	scale := u.rewrite("centre", func(v VecVirtual, _ func(Mem) Mem) VecVirtual {
		square := u.vec()
		VSUBPS(mean, v, v)
		VMULPS(v, v, square)
		return square
	})
	VDIVPS(count, scale, scale)
	VADDPS(broadcast(epsilon, u.vec()), scale, scale)
	VSQRTPS(scale, scale)
	u.invert(scale)
	u.pass("scale", func(parts []Mem, index Register) {
		for i, part := range parts {
			v, result := u.vec(), load(biases.Idx(index, 4).Offset(u.bytes*i), u.vec())
			VMULPS(part, scale, v)
			VFMADD231PS(gains.Idx(index, 4).Offset(u.bytes*i), v, result)
			VMOVUPS(result, part)
		}
	})
	finish()
}
