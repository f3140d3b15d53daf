package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"
)

// dots leaves prefetching to the processor: hints made it 15% slower on Zen 3.
func (u unit) dots() {
	function("dots"+u.name, "func(out, query, rows []float32)")
	out, rows, width := base("out"), base("rows"), u.bytes
	repeat("row", length("out"), 1, func() {
		query, left := base("query"), length("query")
		sums := []VecVirtual{zero(u.vec()), zero(u.vec()), zero(u.vec()), zero(u.vec())}
		repeat("vectors", left, width, func() {
			for i, sum := range sums {
				VFMADD231PS(query.Offset(i*width), load(rows.Offset(i*width), u.vec()), sum)
			}
			advance(query, 4*width)
			advance(rows, 4*width)
		})
		sum := sums[0]
		VADDPS(sums[1], sum, sum)
		VADDPS(sums[3], sums[2], sums[2])
		VADDPS(sums[2], sum, sum)
		if width == 64 {
			high := YMM()
			VEXTRACTF64X4(U8(1), sum, high)
			VADDPS(high, sum.AsY(), sum.AsY())
		}
		fold(VADDPS, sum.AsY())
		ADDQ(U32(width), left)
		repeat("tail", left, 1, func() {
			x := XMM()
			VMOVSS(rows, x)
			VFMADD231SS(query, x, sum.AsX())
			advance(query, 4)
			advance(rows, 4)
		})
		VMOVSS(sum.AsX(), out)
		advance(out, 4)
	})
	finish()
}

func sumCodes() {
	function("sumCodesAVX2", "func(out []uint16, codes, tables []byte)")
	out, codes, nibble := base("out"), base("codes"), fill(0x0f0f0f0f, YMM())
	repeat("block", length("out"), 32, func() {
		tables, first, second := base("tables"), zero(YMM()), zero(YMM())
		repeat("group", length("tables"), 128, func() {
			bytes := zero(YMM())
			for at := 0; at < 128; at += 32 {
				low, high := load(codes.Offset(at), YMM()), YMM()
				VPSRLW(U8(4), low, high)
				for i, half := range []VecVirtual{low, high} {
					table := YMM()
					VBROADCASTI128(tables.Offset(at+16*i), table)
					VPAND(nibble, half, half)
					VPSHUFB(half, table, half)
					VPADDB(half, bytes, bytes)
				}
			}
			words := YMM()
			VPMOVZXBW(bytes.AsX(), words)
			VPADDW(words, first, first)
			VEXTRACTI128(U8(1), bytes, bytes.AsX())
			VPMOVZXBW(bytes.AsX(), words)
			VPADDW(words, second, second)
			advance(codes, 128)
			advance(tables, 128)
		})
		VMOVDQU(first, out)
		VMOVDQU(second, out.Offset(32))
		advance(out, 64)
	})
	finish()
}
