#include "textflag.h"
#include "neon_arm64.h"

// A tile's five rows of sums are the quads from V0 to V19, and R10 to R14 walk
// its rows of input.
#define START_TILE(first, stride) \
	MOVD first, R10;      \
	ADD  stride, R10, R11; \
	ADD  stride, R11, R12; \
	ADD  stride, R12, R13; \
	ADD  stride, R13, R14; \
	ZERO(0); ZERO(4); ZERO(8); ZERO(12); ZERO(16)

#define STORE_TILE(out, stride) \
	VST1.P [V0.S4, V1.S4, V2.S4, V3.S4], (out)(stride);     \
	VST1.P [V4.S4, V5.S4, V6.S4, V7.S4], (out)(stride);     \
	VST1.P [V8.S4, V9.S4, V10.S4, V11.S4], (out)(stride);   \
	VST1.P [V12.S4, V13.S4, V14.S4, V15.S4], (out)(stride); \
	VST1.P [V16.S4, V17.S4, V18.S4, V19.S4], (out)(stride)

// LOAD_INPUTS puts 16 inputs of each row in V20 to V24. NEON multiplies signed
// bytes, so it takes 128 from them, which SCALE_ROW adds to the row's low end.
#define LOAD_INPUTS \
	VLD1.P 16(R10), [V20.B16]; \
	VLD1.P 16(R11), [V21.B16]; \
	VLD1.P 16(R12), [V22.B16]; \
	VLD1.P 16(R13), [V23.B16]; \
	VLD1.P 16(R14), [V24.B16]; \
	VMOVI  $128, V29.B16;      \
	EACH(XOR, 29, 20, 20);     \
	XOR(29, 24, 24)

// GROUP multiplies the weights of four inputs, in V25 to V28, into every row.
#define GROUP(row, lane) \
	VLD1.P 64(R6), [V25.B16, V26.B16, V27.B16, V28.B16]; \
	row(lane, 20, 0); row(lane, 21, 4); row(lane, 22, 8); row(lane, 23, 12); row(lane, 24, 16)

#define DOT_ROW(lane, m, d) SDOT(lane, m, 25, d); SDOT(lane, m, 26, d+1); SDOT(lane, m, 27, d+2); SDOT(lane, m, 28, d+3)

// For processors without SDOT.
#define WIDEN(n, d) SMULL8(29, n, 30); SMULL8HIGH(29, n, 31); ADDP8(31, 30, 30); SADALP8(30, d)
#define WIDEN_ROW(lane, m, d) DUP4(lane, m, 29); WIDEN(25, d); WIDEN(26, d+1); WIDEN(27, d+2); WIDEN(28, d+3)

// SCALE_ROW has the panel's scales in V20 to V23, its totals in V24 to V27, and 128 in V30.
#define SCALE_ROW(d) \
	VLD2R.P 8(R3), [V28.S4, V29.S4]; \
	FMLA4(30, 28, 29);               \
	UNARY(SCVTF4, d, d);             \
	EACH(FMUL4, 28, d, d);           \
	PAIRS(FMUL4, 20, d, d);          \
	EACH(FMLA4, 29, 24, d)

#define MUL_PANEL(row) \
	MOVD out_base+0(FP), R0;     \
	MOVD stride+24(FP), R1;      \
	MOVD a_base+32(FP), R14;     \
	MOVD ranges_base+56(FP), R3; \
	MOVD ranges_len+64(FP), R4;  \
	MOVD k+104(FP), R5;          \
	MOVW $0x43000000, R8;        \
	LSL  $2, R1;                 \
	CBZ  R4, done;               \
tile:                            \
	START_TILE(R14, R5);         \
	MOVD panel_base+80(FP), R6;  \
	MOVD R5, R7;                 \
inputs:                          \
	LOAD_INPUTS;                 \
	GROUP(row, 0); GROUP(row, 1); GROUP(row, 2); GROUP(row, 3); \
	SUBS   $16, R7;              \
	BNE    inputs;               \
	VLD1.P 64(R6), [V20.S4, V21.S4, V22.S4, V23.S4]; \
	VLD1.P 64(R6), [V24.S4, V25.S4, V26.S4, V27.S4]; \
	VDUP   R8, V30.S4;           \
	SCALE_ROW(0); SCALE_ROW(4); SCALE_ROW(8); SCALE_ROW(12); SCALE_ROW(16); \
	VLD1   (R6), [V20.S4, V21.S4, V22.S4, V23.S4];   \
	PAIRS(FADD4, 20, 0, 0); PAIRS(FADD4, 20, 4, 4); PAIRS(FADD4, 20, 8, 8); \
	PAIRS(FADD4, 20, 12, 12); PAIRS(FADD4, 20, 16, 16); \
	STORE_TILE(R0, R1);          \
	SUBS   $10, R4;              \
	BNE    tile;                 \
done:                            \
	RET

TEXT ·mulPanelNEON(SB), NOSPLIT, $0-112
	MUL_PANEL(DOT_ROW)

TEXT ·mulPanelWidening(SB), NOSPLIT, $0-112
	MUL_PANEL(WIDEN_ROW)

#define FLOAT_ROW(a, d) VLD1R.P 4(a), [V24.S4]; EACH(FMLA4, 24, 20, d)

TEXT ·mulTileNEON(SB), NOSPLIT, $0-104
	MOVD out_base+0(FP), R0
	MOVD outStride+24(FP), R1
	MOVD a_base+32(FP), R2
	MOVD aStride+56(FP), R3
	MOVD b_base+64(FP), R4
	MOVD n+96(FP), R5
	LSL  $2, R1
	LSL  $2, R3
	LSL  $2, R5, R8

columns:
	START_TILE(R2, R3)
	MOVD R4, R6
	MOVD k+88(FP), R7

inputs:
	VLD1.P (R6)(R8), [V20.S4, V21.S4, V22.S4, V23.S4]
	FLOAT_ROW(R10, 0)
	FLOAT_ROW(R11, 4)
	FLOAT_ROW(R12, 8)
	FLOAT_ROW(R13, 12)
	FLOAT_ROW(R14, 16)
	SUBS   $1, R7
	BNE    inputs
	MOVD   R0, R6
	STORE_TILE(R6, R1)
	ADD    $64, R0
	ADD    $64, R4
	SUBS   $16, R5
	BNE    columns
	RET
