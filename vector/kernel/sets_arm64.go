package kernel

import "golang.org/x/sys/cpu"

// supported lists the assembly that this processor can run, best first.
func supported() []set {
	neon := set{
		name: "neon", dots: dotsNEON, sumCodes: sumCodesNEON, mulPanel: mulPanelNEON, mulTile: mulTileNEON,
		quantize: quantizeNEON, gelu: geluNEON, softmax: softmaxNEON, addNorm: addNormNEON,
	}
	older := neon
	older.name, older.mulPanel = "neon-v8.0", mulPanelWidening
	if !cpu.ARM64.HasASIMDDP {
		return []set{older}
	}
	return []set{neon, older}
}

//go:noescape
func dotsNEON(out, query, rows []float32)

//go:noescape
func sumCodesNEON(out []uint16, codes, tables []byte)

//go:noescape
func mulPanelNEON(out []float32, stride int, a []byte, ranges []float32, panel []byte, k int)

//go:noescape
func mulPanelWidening(out []float32, stride int, a []byte, ranges []float32, panel []byte, k int)

//go:noescape
func mulTileNEON(out []float32, outStride int, a []float32, aStride int, b []float32, k, n int)

//go:noescape
func quantizeNEON(q []byte, x []float32) (step, low float32)

//go:noescape
func geluNEON(x []float32)

//go:noescape
func softmaxNEON(x []float32)

//go:noescape
func addNormNEON(x, delta, norm []float32, epsilon float32)
