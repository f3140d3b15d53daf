package kernel

import "golang.org/x/sys/cpu"

// supported lists the assembly that this processor can run, best first.
func supported() []set {
	if !cpu.X86.HasAVX2 || !cpu.X86.HasFMA {
		return nil
	}
	avx2 := set{
		name: "avx2", dots: dotsAVX2, sumCodes: sumCodesAVX2, mulPanel: mulPanelAVX2, mulTile: mulTileAVX2,
		quantize: quantizeAVX2, gelu: geluAVX2, softmax: softmaxAVX2, addNorm: addNormAVX2,
	}
	if !cpu.X86.HasAVX512F || !cpu.X86.HasAVX512VNNI {
		return []set{avx2}
	}
	avx512 := avx2
	avx512.name, avx512.dots, avx512.mulPanel = "avx512", dotsAVX512, mulPanelAVX512
	return []set{avx512, avx2}
}
