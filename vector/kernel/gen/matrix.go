package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"
)

const (
	tileRows       = 5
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

// eachTile is the frame of mulPanel. For each tile it calls start, then step for
// every 16 inputs, and then stores the whole numbers that sum gives for each
// vector of each row, scaled.
func eachTile(vec func() VecVirtual, start func(), step func(rows [tileRows]Mem, panel Mem), sum func(row, part int) Op) {
	out, stride, a, ranges, k := base("out"), floatStride("stride"), base("a"), base("ranges"), number("k")
	rows, width := tile(a, k), int(vec().Size())
	repeat("tile", length("ranges"), 2*tileRows, func() {
		panel := base("panel")
		start()
		repeat("inputs", clone(k), 16, func() {
			step(rows, panel)
			advance(a, 16)
			advance(panel, 256)
		})
		LEAQ(rows[4], a.Base)
		for r := range tileRows {
			unit, low := broadcast(ranges.Offset(8*r), vec()), broadcast(ranges.Offset(8*r+4), vec())
			for at := 0; at < 64; at += width {
				x, y := vec(), load(panel.Offset(128+at), vec())
				VCVTDQ2PS(sum(r, at/width), x)
				VMULPS(unit, x, x)
				VFMADD231PS(panel.Offset(64+at), low, y)
				VFMADD231PS(panel.Offset(at), x, y)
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
	stack, ones := Mem{Base: GP64()}, fill(0x00010001)
	LEAQ(AllocLocal(64*tileRows+32).Offset(31), stack.Base)
	ANDQ(I8(-32), stack.Base)
	wide := func(row, part int) Op { return stack.Offset(64*row + 32*part) }
	start := func() {
		z := zero(YMM())
		for i := range 2 * tileRows {
			VMOVDQA(z, wide(i/2, i%2))
		}
	}
	eachTile(YMM, start, func(rows [tileRows]Mem, panel Mem) {
		var narrow [tileRows][2]VecVirtual
		for group := range 4 {
			weights := []VecVirtual{load(panel.Offset(64*group), YMM()), load(panel.Offset(64*group+32), YMM())}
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

// mulPanelAVX512 keeps two sums for each row, to hide VPDPBUSD's latency.
func mulPanelAVX512() {
	function("mulPanelAVX512", panelSignature)
	var sums [tileRows][2]VecVirtual
	start := func() {
		for r := range sums {
			sums[r] = [2]VecVirtual{zero(ZMM()), zero(ZMM())}
		}
	}
	eachTile(ZMM, start, func(rows [tileRows]Mem, panel Mem) {
		for group := range 4 {
			weights := load(panel.Offset(64*group), ZMM())
			for r, row := range rows {
				VPDPBUSD(weights, broadcast(row.Offset(4*group), ZMM()), sums[r][group%2])
			}
		}
	}, func(row, _ int) Op {
		VPADDD(sums[row][1], sums[row][0], sums[row][0])
		return sums[row][0]
	})
}

func mulTile() {
	function("mulTileAVX2", "func(out []float32, outStride int, a []float32, aStride int, b []float32, k, n int)")
	out, columns, a, bStride := base("out"), base("b"), Mem{Base: GP64()}, floatStride("n")
	outRows, aRows := tile(out, floatStride("outStride")), tile(a, floatStride("aStride"))
	repeat("columns", number("n"), 16, func() {
		Load(Param("a").Base(), a.Base)
		b := Mem{Base: clone(columns.Base)}
		var sums [2 * tileRows]VecVirtual
		for i := range sums {
			sums[i] = zero(YMM())
		}
		repeat("inputs", number("k"), 1, func() {
			left, right := load(b, YMM()), load(b.Offset(32), YMM())
			for r, row := range aRows {
				x := broadcast(row, YMM())
				VFMADD231PS(x, left, sums[2*r])
				VFMADD231PS(x, right, sums[2*r+1])
			}
			advance(a, 4)
			ADDQ(bStride, b.Base)
		})
		for i, sum := range sums {
			VMOVUPS(sum, outRows[i/2].Offset(i%2*32))
		}
		advance(out, 64)
		advance(columns, 64)
	})
	finish()
}
