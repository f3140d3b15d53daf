// Command gen writes the x86 kernels. It is a module of its own, so that avo is
// no dependency of ctx. The plain twins in the parent package define each kernel.
package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"
)

// laneBytes is the size of kernel.Lanes numbers.
const laneBytes = 64

// unit is a processor's vector unit. Its methods write the kernels that differ only in the vectors' size.
type unit struct {
	name  string
	vec   func() VecVirtual
	bytes int // of a vector
}

var avx2, avx512 = unit{"AVX2", YMM, 32}, unit{"AVX512", ZMM, 64}

func main() {
	sumCodes()
	mulPanelAVX2()
	mulPanelAVXVNNI()
	mulGroupAVX512()
	avx2.mulTile(16)
	avx512.mulTile(64, 32, 16)
	for _, u := range []unit{avx2, avx512} {
		u.dots()
		u.quantize()
		u.gelu()
		u.softmax()
		u.addNorm()
	}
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
	VXORPS(v, v, v)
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

// fill sets each 32-bit lane of v to bits.
func fill(bits uint32, v VecVirtual) VecVirtual {
	r := GP32()
	MOVL(U32(bits), r)
	VMOVD(r, v.AsX())
	return broadcast(v.AsX(), v)
}

// fold combines the lanes of v with op, and leaves the result in all of them.
func fold(op func(...Op), v Register) {
	t := YMM()
	if v.Size() == 64 {
		t = ZMM()
		VSHUFF32X4(U8(0b01001110), v, v, t)
		op(t, v, v)
		VSHUFF32X4(U8(0b10110001), v, v, t)
	} else {
		VPERM2F128(U8(1), v, v, t)
	}
	op(t, v, v)
	for _, order := range []U8{0b01001110, 0b10110001} {
		VPERMILPS(order, v, t)
		op(t, v, v)
	}
}
