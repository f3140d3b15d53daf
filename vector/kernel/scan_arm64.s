#include "textflag.h"
#include "neon_arm64.h"

TEXT ·dotsNEON(SB), NOSPLIT, $0-72
	MOVD out_base+0(FP), R0
	MOVD out_len+8(FP), R1
	MOVD rows_base+48(FP), R2
	CBZ  R1, done

row:
	MOVD query_base+24(FP), R3
	MOVD query_len+32(FP), R4
	ZERO(0)
	B    test

vectors:
	VLD1.P 64(R2), [V4.S4, V5.S4, V6.S4, V7.S4]
	VLD1.P 64(R3), [V8.S4, V9.S4, V10.S4, V11.S4]
	PAIRS(FMLA4, 4, 8, 0)

test:
	SUBS $16, R4
	BGE  vectors
	FOLD(FADDP4, 0)
	ADDS $16, R4
	BEQ  store

tail:
	FMOVS.P 4(R2), F4
	FMOVS.P 4(R3), F5
	FMADDS  F4, F0, F5, F0
	SUBS    $1, R4
	BNE     tail

store:
	FMOVS.P F0, 4(R0)
	SUBS    $1, R1
	BNE     row

done:
	RET

// LOOKUP adds the entries for a byte of 16 rows, from the tables in V6 and V7.
#define LOOKUP(codes, sums) \
	VUSHR $4, codes.B16, V8.B16;        \
	VAND  V31.B16, codes.B16, V9.B16;   \
	VTBL  V8.B16, [V7.B16], V8.B16;     \
	VTBL  V9.B16, [V6.B16], V9.B16;     \
	VADD  V8.B16, V9.B16, V9.B16;       \
	VADD  V9.B16, sums.B16, sums.B16

#define COLUMN \
	VLD1.P 32(R2), [V4.B16, V5.B16]; \
	VLD1.P 32(R3), [V6.B16, V7.B16]; \
	LOOKUP(V4, V10);                 \
	LOOKUP(V5, V11)

TEXT ·sumCodesNEON(SB), NOSPLIT, $0-72
	MOVD  out_base+0(FP), R0
	MOVD  out_len+8(FP), R1
	MOVD  codes_base+24(FP), R2
	VMOVI $15, V31.B16
	CBZ   R1, done

block:
	MOVD tables_base+48(FP), R3
	MOVD tables_len+56(FP), R4
	ZERO(0)

group:
	XOR(10, 10, 10)
	XOR(11, 11, 11)
	COLUMN
	COLUMN
	COLUMN
	COLUMN
	VUADDW  V10.B8, V0.H8, V0.H8
	VUADDW2 V10.B16, V1.H8, V1.H8
	VUADDW  V11.B8, V2.H8, V2.H8
	VUADDW2 V11.B16, V3.H8, V3.H8
	SUBS    $128, R4
	BNE     group
	VST1.P  [V0.H8, V1.H8, V2.H8, V3.H8], 64(R0)
	SUBS    $32, R1
	BNE     block

done:
	RET
