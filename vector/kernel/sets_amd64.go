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
	sets := []set{avx2}
	if cpu.X86.HasAVXVNNI {
		vnni := avx2
		vnni.name, vnni.mulPanel = "avx-vnni", mulPanelAVXVNNI
		sets = []set{vnni, avx2}
	}
	if !cpu.X86.HasAVX512DQ || !cpu.X86.HasAVX512VL || !cpu.X86.HasAVX512VNNI {
		return sets
	}
	avx512 := set{
		name: "avx512", dots: dotsAVX512, sumCodes: sumCodesAVX2, mulPanel: mulPanelAVX2, mulGroup: mulGroupAVX512, mulTile: mulTileAVX512,
		quantize: quantizeAVX512, gelu: geluAVX512, softmax: softmaxAVX512, addNorm: addNormAVX512,
	}
	return append([]set{avx512}, sets...)
}
