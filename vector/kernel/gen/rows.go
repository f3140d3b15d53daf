package main

import (
	"math"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"
)

// terms broadcasts the first n numbers of an array in the parent package.
func terms(name string, n int) (vectors []VecVirtual) {
	for i := range n {
		vectors = append(vectors, broadcast(NewDataAddr(Symbol{Name: "·" + name}, 4*i), YMM()))
	}
	return vectors
}

// pass runs body for every 16 numbers of the parameter x. Body gets the address
// of their two halves, and the index of the first.
func pass(label string, body func(halves [2]Mem, index Register)) {
	index := GP64()
	XORQ(index, index)
	x := base("x").Idx(index, 4)
	repeat(label, length("x"), 16, func() {
		body([2]Mem{x, x.Offset(32)}, index)
		ADDQ(U8(16), index)
	})
}

// extreme returns the least or the greatest of x, in every lane.
func extreme(label string, op func(...Op)) VecVirtual {
	result := load(base("x"), YMM())
	pass(label, func(halves [2]Mem, _ Register) {
		v := load(halves[0], YMM())
		op(halves[1], v, v)
		op(v, result, result)
	})
	fold(op, result)
	return result
}

// rewrite replaces each vector of x with what change makes of it, and returns
// the sum of what change returns, in every lane.
func rewrite(label string, change func(v VecVirtual, at func(Mem) Mem) VecVirtual) VecVirtual {
	sums := [2]VecVirtual{zero(YMM()), zero(YMM())}
	pass(label, func(halves [2]Mem, index Register) {
		for i, half := range halves {
			v := load(half, YMM())
			term := change(v, func(m Mem) Mem { return m.Idx(index, 4).Offset(32 * i) })
			VADDPS(term, sums[i], sums[i])
			VMOVUPS(v, half)
		}
	})
	VADDPS(sums[1], sums[0], sums[0])
	fold(VADDPS, sums[0])
	return sums[0]
}

func horner(terms []VecVirtual, x VecVirtual) VecVirtual {
	sum := YMM()
	VMOVAPS(terms[0], sum)
	for _, term := range terms[1:] {
		VFMADD213PS(term, x, sum)
	}
	return sum
}

func quantize() {
	function("quantizeAVX2", "func(q []byte, x []float32) (step, low float32)")
	q, c := base("q"), terms("byteTerms", 2)
	low, span, perUnit := extreme("least", VMINPS), extreme("greatest", VMAXPS), YMM()
	VSUBPS(low, span, span)
	VMAXPS(c[1], span, span)
	VDIVPS(span, c[0], perUnit)
	VDIVPS(c[0], span, span)
	pass("round", func(halves [2]Mem, index Register) {
		a, b := load(halves[0], YMM()), load(halves[1], YMM())
		for _, v := range []VecVirtual{a, b} {
			VSUBPS(low, v, v)
			VMULPS(perUnit, v, v)
			VCVTPS2DQ(v, v)
		}
		// Packing works within 128-bit halves, which leaves groups of four out of order.
		VPACKSSDW(b, a, a)
		VEXTRACTI128(U8(1), a, b.AsX())
		VPACKUSWB(b.AsX(), a.AsX(), a.AsX())
		VPSHUFD(U8(0b11011000), a.AsX(), a.AsX())
		VMOVDQU(a.AsX(), q.Idx(index, 1))
	})
	VZEROUPPER()
	Store(span.AsX(), Return("step"))
	Store(low.AsX(), Return("low"))
	RET()
}

func gelu() {
	function("geluAVX2", "func(x []float32)")
	c := terms("geluTerms", 10)
	pass("gelu", func(halves [2]Mem, _ Register) {
		for _, half := range halves {
			v, bounded, square := YMM(), YMM(), YMM()
			VMAXPS(half, c[0], v)
			VMINPS(c[1], v, bounded)
			VMULPS(bounded, bounded, square)
			phi := horner(c[2:9], square)
			VFMADD213PS(c[9], bounded, phi)
			VMULPS(phi, v, v)
			VMOVUPS(v, half)
		}
	})
	finish()
}

func softmax() {
	function("softmaxAVX2", "func(x []float32)")
	c, top := terms("expTerms", 7), extreme("greatest", VMAXPS)
	sum := rewrite("exp", func(v VecVirtual, _ func(Mem) Mem) VecVirtual {
		whole, rounded := YMM(), YMM()
		VSUBPS(top, v, v)
		VMULPS(c[0], v, v)
		VMAXPS(c[1], v, v)
		VCVTPS2DQ(v, whole)
		VCVTDQ2PS(whole, rounded)
		VSUBPS(rounded, v, v)
		VPSLLD(U8(23), whole, whole)
		VPADDD(whole, horner(c[2:], v), v)
		return v
	})
	VDIVPS(sum, fill(math.Float32bits(1)), sum)
	pass("scale", func(halves [2]Mem, _ Register) {
		for _, half := range halves {
			v := YMM()
			VMULPS(half, sum, v)
			VMOVUPS(v, half)
		}
	})
	finish()
}

func addNorm() {
	function("addNormAVX2", "func(x, delta, norm []float32, epsilon float32)")
	epsilon, count := Load(Param("epsilon"), XMM()), zero(YMM())
	delta, gains, biases := base("delta"), base("norm"), Mem{Base: GP64()}
	LEAQ(gains.Idx(length("x"), 4), biases.Base)
	VCVTSI2SSQ(length("x"), count.AsX(), count.AsX())
	broadcast(count.AsX(), count)
	mean := rewrite("add", func(v VecVirtual, at func(Mem) Mem) VecVirtual {
		VADDPS(at(delta), v, v)
		return v
	})
	VDIVPS(count, mean, mean)
	scale := rewrite("centre", func(v VecVirtual, _ func(Mem) Mem) VecVirtual {
		square := YMM()
		VSUBPS(mean, v, v)
		VMULPS(v, v, square)
		return square
	})
	VDIVPS(count, scale, scale)
	VADDPS(broadcast(epsilon, YMM()), scale, scale)
	VSQRTPS(scale, scale)
	VDIVPS(scale, fill(math.Float32bits(1)), scale)
	pass("scale", func(halves [2]Mem, index Register) {
		for i, half := range halves {
			v, result := YMM(), load(biases.Idx(index, 4).Offset(32*i), YMM())
			VMULPS(half, scale, v)
			VFMADD231PS(gains.Idx(index, 4).Offset(32*i), v, result)
			VMOVUPS(result, half)
		}
	})
	finish()
}
