package main

import (
	"fmt"

	. "github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/ir"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"
)

const (
	tileRows       = 5
	groupPanels    = 4
	panelSignature = "func(out []float32, stride int, a []byte, ranges []float32, panel []byte, k int)"
)

// tile addresses five rows that lie stride bytes apart.
func tile(first Mem, stride Register) [tileRows]Mem {
	triple := GP64()
	LEAQ(Mem{Base: stride, Index: stride, Scale: 2}, triple)
	return [...]Mem{first, first.Idx(stride, 1), first.Idx(stride, 2), first.Idx(triple, 1), first.Idx(stride, 4)}
}

func floatStride(param string) Register {
	r := number(param)
	SHLQ(U8(2), r)
	return r
}

// eachTile is the frame of mulPanel and mulGroup, for count panels that lie end to end.
// For each tile it calls start, then step for every 16 inputs, and then stores the
// whole numbers that sum gives for each vector of each row, scaled.
func (u unit) eachTile(count int, start func(), step func(rows [tileRows]Mem, panels []Mem), sum func(row, part int) Op) {
	out, stride, a, ranges, k := base("out"), floatStride("stride"), base("a"), base("ranges"), number("k")
	rows, first := tile(a, k), Mem{Base: GP64()}
	panels := []Mem{first}
	if count > 1 {
		size := number("k")
		SHLQ(U8(4), size)
		ADDQ(U32(3*laneBytes), size)
		spaced := tile(first, size)
		panels = spaced[:count]
	}
	repeat("tile", length("ranges"), 2*tileRows, func() {
		Load(Param("panel").Base(), first.Base)
		start()
		repeat("inputs", clone(k), 16, func() {
			step(rows, panels)
			advance(a, 16)
			advance(first, 16*16)
		})
		LEAQ(rows[4], a.Base)
		for r := range tileRows {
			rowStep, low := broadcast(ranges.Offset(8*r), u.vec()), broadcast(ranges.Offset(8*r+4), u.vec())
			for at := 0; at < count*laneBytes; at += u.bytes {
				scales := panels[at/laneBytes].Offset(at % laneBytes)
				totals, biases := scales.Offset(laneBytes), scales.Offset(2*laneBytes)
				x, y := u.vec(), load(biases, u.vec())
				VCVTDQ2PS(sum(r, at/u.bytes), x)
				VMULPS(rowStep, x, x)
				VFMADD231PS(totals, low, y)
				VFMADD231PS(scales, x, y)
				VMOVUPS(y, out.Offset(at))
			}
			ADDQ(stride, out.Base)
		}
		advance(ranges, 8*tileRows)
	})
	finish()
}

// mulPanelAVX2 keeps 16-bit sums in registers and 32-bit ones on the stack.
func mulPanelAVX2() {
	function("mulPanelAVX2", panelSignature)
	stack, ones := Mem{Base: GP64()}, fill(0x00010001, YMM())
	LEAQ(AllocLocal(64*tileRows+32).Offset(31), stack.Base)
	ANDQ(I8(-32), stack.Base)
	wide := func(row, part int) Op { return stack.Offset(64*row + 32*part) }
	start := func() {
		z := zero(YMM())
		for i := range 2 * tileRows {
			VMOVDQA(z, wide(i/2, i%2))
		}
	}
	avx2.eachTile(1, start, func(rows [tileRows]Mem, panels []Mem) {
		var narrow [tileRows][2]VecVirtual
		for group := range 4 {
			weights := []VecVirtual{load(panels[0].Offset(64*group), YMM()), load(panels[0].Offset(64*group+32), YMM())}
			for r, row := range rows {
				x := broadcast(row.Offset(4*group), YMM())
				for part, w := range weights {
					product := YMM()
					VPMADDUBSW(w, x, product)
					if group > 0 {
						VPADDW(narrow[r][part], product, product)
					}
					narrow[r][part] = product
					if group == 3 {
						VPMADDWD(ones, product, product)
						VPADDD(wide(r, part), product, product)
						VMOVDQA(product, wide(r, part))
					}
				}
			}
		}
	}, wide)
}

// mulPanelAVXVNNI is for processors with VNNI but no AVX-512, as Intel's laptops have been since 2021.
func mulPanelAVXVNNI() {
	function("mulPanelAVXVNNI", panelSignature)
	sums := [tileRows][2]VecPhysical{{Y0, Y1}, {Y2, Y3}, {Y4, Y5}, {Y6, Y7}, {Y8, Y9}}
	weights, x := [2]VecPhysical{Y10, Y11}, Y12
	start := func() {
		for _, row := range sums {
			VXORPS(row[0], row[0], row[0])
			VXORPS(row[1], row[1], row[1])
		}
	}
	avx2.eachTile(1, start, func(rows [tileRows]Mem, panels []Mem) {
		for group := range 4 {
			VMOVUPS(panels[0].Offset(64*group), weights[0])
			VMOVUPS(panels[0].Offset(64*group+32), weights[1])
			for r, row := range rows {
				VBROADCASTSS(row.Offset(4*group), x)
				vexVPDPBUSD(weights[0], x, sums[r][0])
				vexVPDPBUSD(weights[1], x, sums[r][1])
			}
		}
	}, func(row, part int) Op { return sums[row][part] })
}

// vexVPDPBUSD spells out VEX.256.66.0F38.W0 50 /r. Go's assembler knows VPDPBUSD
// only in its AVX-512 encoding, which these processors refuse.
func vexVPDPBUSD(signed, unsigned, sum VecPhysical) {
	rm, v, reg := uint32(signed.PhysicalIndex()), uint32(unsigned.PhysicalIndex()), uint32(sum.PhysicalIndex())
	highBits := (^reg>>3&1)<<7 | 1<<6 | (^rm>>3&1)<<5 | 0b00010 // inverted; then the opcode map 0F38
	source := (^v&15)<<3 | 0b101                                // inverted; then 256 bits and the prefix 66
	Instruction(&ir.Instruction{Opcode: "LONG", Operands: []Op{U32(0xc4 | highBits<<8 | source<<16 | 0x50<<24)}})
	Instruction(&ir.Instruction{
		Opcode: "BYTE", Operands: []Op{U8(0xc0 | reg&7<<3 | rm&7)},
		Inputs: []Op{signed, unsigned, sum}, Outputs: []Op{sum},
	})
}

// mulGroupAVX512 keeps 20 sums in registers. It loads 9 vectors for every 20
// multiplications; a single panel needs 6 for 5, and waits for its loads.
func mulGroupAVX512() {
	function("mulGroupAVX512", panelSignature)
	var sums [tileRows][groupPanels]VecVirtual
	start := func() {
		for i := range tileRows * groupPanels {
			sums[i/groupPanels][i%groupPanels] = zero(ZMM())
		}
	}
	// A layer is larger than the second-level cache, so each tile prefetches a panel's worth of the next group.
	// That gains 5% on Zen 5. A prefetch past the layer's end is harmless.
	next := base("panel")
	groupSize := number("k")
	IMUL3Q(U32(16*groupPanels), groupSize, groupSize)
	ADDQ(groupSize, next.Base)
	avx512.eachTile(groupPanels, start, func(rows [tileRows]Mem, panels []Mem) {
		advance(next, 4*64)
		for group := range 4 {
			PREFETCHT1(next.Offset(64 * group))
			var weights []VecVirtual
			for _, panel := range panels {
				weights = append(weights, load(panel.Offset(64*group), ZMM()))
			}
			for r, row := range rows {
				x := broadcast(row.Offset(4*group), ZMM())
				for part, w := range weights {
					VPDPBUSD(w, x, sums[r][part])
				}
			}
		}
	}, func(row, part int) Op { return sums[row][part] })
}

// mulTile takes as many columns at a time as the first of widths, then what is left by the next.
func (u unit) mulTile(widths ...int) {
	function("mulTile"+u.name, "func(out []float32, outStride int, a []float32, aStride int, b []float32, k, n int)")
	out, columns, a, bStride := base("out"), base("b"), Mem{Base: GP64()}, floatStride("n")
	outRows, aRows := tile(out, floatStride("outStride")), tile(a, floatStride("aStride"))
	left := number("n")
	for _, width := range widths {
		parts := 4 * width / u.bytes
		repeat(fmt.Sprint("columns", width), left, width, func() {
			Load(Param("a").Base(), a.Base)
			b := Mem{Base: clone(columns.Base)}
			sums := make([]VecVirtual, parts*tileRows)
			for i := range sums {
				sums[i] = zero(u.vec())
			}
			repeat(fmt.Sprint("inputs", width), number("k"), 1, func() {
				var ys []VecVirtual
				for part := range parts {
					ys = append(ys, load(b.Offset(part*u.bytes), u.vec()))
				}
				for r, row := range aRows {
					x := broadcast(row, u.vec())
					for part, y := range ys {
						VFMADD231PS(x, y, sums[parts*r+part])
					}
				}
				advance(a, 4)
				ADDQ(bStride, b.Base)
			})
			for i, sum := range sums {
				VMOVUPS(sum, outRows[i/parts].Offset(i%parts*u.bytes))
			}
			advance(out, 4*width)
			advance(columns, 4*width)
		})
		ADDQ(U32(width), left) // repeat took one step too many
	}
	finish()
}
