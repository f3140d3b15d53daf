// Command gen writes the x86 kernels. It is a module of its own, so that avo is
// no dependency of ctx. The plain twins in the parent package define each kernel.
package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"
)

func main() {
	dots("dotsAVX2", YMM)
	dots("dotsAVX512", ZMM)
	sumCodes()
	mulPanelAVX2()
	mulPanelAVX512()
	mulTile()
	quantize()
	gelu()
	softmax()
	addNorm()
	Generate()
}

func function(name, signature string) {
	TEXT(name, NOSPLIT, signature)
	Pragma("noescape")
}

func finish() {
	VZEROUPPER()
	RET()
}

func base(param string) Mem        { return Mem{Base: Load(Param(param).Base(), GP64())} }
func length(param string) Register { return Load(Param(param).Len(), GP64()) }
func number(param string) Register { return Load(Param(param), GP64()) }

func clone(r Register) Register {
	c := GP64()
	MOVQ(r, c)
	return c
}

// repeat runs body for as long as step can be taken from count, which it uses up.
func repeat(label string, count Register, step int, body func()) {
	JMP(LabelRef(label + "_test"))
	Label(label)
	body()
	Label(label + "_test")
	SUBQ(U32(step), count)
	JGE(LabelRef(label))
}

func advance(m Mem, bytes int) { ADDQ(U32(bytes), m.Base) }

func zero(v VecVirtual) VecVirtual {
	VXORPS(v.AsX(), v.AsX(), v.AsX())
	return v
}

func load(m Mem, v VecVirtual) VecVirtual {
	VMOVUPS(m, v)
	return v
}

func broadcast(from Op, v VecVirtual) VecVirtual {
	VBROADCASTSS(from, v)
	return v
}

// fill returns a vector with bits in each 32-bit lane.
func fill(bits uint32) VecVirtual {
	r, v := GP32(), YMM()
	MOVL(U32(bits), r)
	VMOVD(r, v.AsX())
	return broadcast(v.AsX(), v)
}

// fold combines the eight lanes of v with op, and leaves the result in all of them.
func fold(op func(...Op), v Register) {
	t := YMM()
	VPERM2F128(U8(1), v, v, t)
	op(t, v, v)
	for _, order := range []U8{0b01001110, 0b10110001} {
		VPERMILPS(order, v, t)
		op(t, v, v)
	}
}
