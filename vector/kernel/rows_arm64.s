#include "textflag.h"
#include "neon_arm64.h"

// With x in R0 and its length in R1, PASS starts a loop that loads 16 numbers at
// a time into V0 to V3. NEXT ends the loop, and STORE_NEXT writes them back first.
#define PASS(label) \
	MOVD R0, R2; \
	MOVD R1, R3; \
label:           \
	VLD1 (R2), [V0.S4, V1.S4, V2.S4, V3.S4]

#define NEXT(label) ADD $64, R2; SUBS $16, R3; BNE label
#define STORE_NEXT(label) VST1 [V0.S4, V1.S4, V2.S4, V3.S4], (R2); NEXT(label)

// HORNER sets quad d to quad n times quad x, plus the term.
#define HORNER(term, x, n, d) SPREAD(term, d); PAIRS(FMLA4, x, n, d)

TEXT ·quantizeNEON(SB), NOSPLIT, $0-56
	MOVD  q_base+0(FP), R4
	MOVD  x_base+24(FP), R0
	MOVD  x_len+32(FP), R1
	MOVD  $·byteTerms(SB), R5
	VLD2R (R5), [V16.S4, V17.S4]
	VLD1  (R0), [V4.S4, V5.S4, V6.S4, V7.S4]
	UNARY(COPY, 4, 8)
	PASS(bounds)
	PAIRS(FMIN4, 0, 4, 4)
	PAIRS(FMAX4, 0, 8, 8)
	NEXT(bounds)
	FOLD(FMINP4, 4)
	FOLD(FMAXP4, 8)
	FSUB4(4, 8, 8)
	FMAX4(17, 8, 8)
	FDIV4(8, 16, 9)
	FDIV4(16, 8, 8)
	PASS(round)
	EACH(FSUB4, 4, 0, 0)
	EACH(FMUL4, 9, 0, 0)
	UNARY(FCVTNS4, 0, 0)
	VUZP1  V1.H8, V0.H8, V0.H8
	VUZP1  V3.H8, V2.H8, V2.H8
	VUZP1  V2.B16, V0.B16, V0.B16
	VST1.P [V0.B16], 16(R4)
	NEXT(round)
	FMOVS  F8, step+48(FP)
	FMOVS  F4, low+52(FP)
	RET

TEXT ·geluNEON(SB), NOSPLIT, $0-24
	MOVD    x_base+0(FP), R0
	MOVD    x_len+8(FP), R1
	MOVD    $·geluTerms(SB), R5
	VLD4R.P 16(R5), [V20.S4, V21.S4, V22.S4, V23.S4]
	VLD4R.P 16(R5), [V24.S4, V25.S4, V26.S4, V27.S4]
	VLD2R   (R5), [V28.S4, V29.S4]
	PASS(gelu)
	EACH(FMAX4, 20, 0, 0)
	EACH(FMIN4, 21, 0, 4)
	PAIRS(FMUL4, 4, 4, 8)
	SPREAD(22, 12)
	HORNER(23, 8, 12, 16)
	HORNER(24, 8, 16, 12)
	HORNER(25, 8, 12, 16)
	HORNER(26, 8, 16, 12)
	HORNER(27, 8, 12, 16)
	HORNER(28, 8, 16, 12)
	HORNER(29, 4, 12, 16)
	PAIRS(FMUL4, 16, 0, 0)
	STORE_NEXT(gelu)
	RET

TEXT ·softmaxNEON(SB), NOSPLIT, $0-24
	MOVD    x_base+0(FP), R0
	MOVD    x_len+8(FP), R1
	MOVD    $·expTerms(SB), R5
	VLD4R.P 16(R5), [V24.S4, V25.S4, V26.S4, V27.S4]
	VLD3R   (R5), [V28.S4, V29.S4, V30.S4]
	VLD1    (R0), [V20.S4, V21.S4, V22.S4, V23.S4]
	PASS(greatest)
	PAIRS(FMAX4, 0, 20, 20)
	NEXT(greatest)
	FOLD(FMAXP4, 20)
	ZERO(16)
	PASS(exp)
	EACH(FSUB4, 20, 0, 0)
	EACH(FMUL4, 24, 0, 0)
	EACH(FMAX4, 25, 0, 0)
	UNARY(FCVTNS4, 0, 4)
	UNARY(SCVTF4, 4, 8)
	PAIRS(FSUB4, 8, 0, 0)
	EACH(SHL4, 23, 4, 4)
	SPREAD(26, 8)
	HORNER(27, 0, 8, 12)
	HORNER(28, 0, 12, 8)
	HORNER(29, 0, 8, 12)
	HORNER(30, 0, 12, 8)
	PAIRS(ADD4, 4, 8, 0)
	PAIRS(FADD4, 0, 16, 16)
	STORE_NEXT(exp)
	FOLD(FADDP4, 16)
	FMOVS   $1.0, F17
	FDIVS   F16, F17, F16
	DUP4(0, 16, 16)
	PASS(scale)
	EACH(FMUL4, 16, 0, 0)
	STORE_NEXT(scale)
	RET

TEXT ·addNormNEON(SB), NOSPLIT, $0-76
	MOVD   x_base+0(FP), R0
	MOVD   x_len+8(FP), R1
	MOVD   delta_base+24(FP), R4
	MOVD   norm_base+48(FP), R5
	FMOVS  epsilon+72(FP), F21
	ADD    R1<<2, R5, R6
	SCVTFS R1, F20
	ZERO(8)
	ZERO(12)
	PASS(add)
	VLD1.P 64(R4), [V4.S4, V5.S4, V6.S4, V7.S4]
	PAIRS(FADD4, 4, 0, 0)
	PAIRS(FADD4, 0, 8, 8)
	STORE_NEXT(add)
	FOLD(FADDP4, 8)
	FDIVS  F20, F8
	DUP4(0, 8, 8)
	PASS(centre)
	EACH(FSUB4, 8, 0, 0)
	PAIRS(FMLA4, 0, 0, 12)
	STORE_NEXT(centre)
	FOLD(FADDP4, 12)
	FDIVS  F20, F12
	FADDS  F21, F12
	FSQRTS F12, F12
	FMOVS  $1.0, F13
	FDIVS  F12, F13, F12
	DUP4(0, 12, 12)
	PASS(scale)
	EACH(FMUL4, 12, 0, 4)
	VLD1.P 64(R5), [V8.S4, V9.S4, V10.S4, V11.S4]
	VLD1.P 64(R6), [V0.S4, V1.S4, V2.S4, V3.S4]
	PAIRS(FMLA4, 8, 4, 0)
	STORE_NEXT(scale)
	RET
