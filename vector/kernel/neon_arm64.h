// Vector instructions that Go's assembler lacks, or that macros need by register
// number. Operands are in Go's order, so FSUB4(m, n, d) is Vd = Vn - Vm.
#define ENCODE(op, m, n, d) WORD $((op) | (m)<<16 | (n)<<5 | (d))

// On four floats.
#define FADD4(m, n, d) ENCODE(0x4e20d400, m, n, d)
#define FSUB4(m, n, d) ENCODE(0x4ea0d400, m, n, d)
#define FMUL4(m, n, d) ENCODE(0x6e20dc00, m, n, d)
#define FDIV4(m, n, d) ENCODE(0x6e20fc00, m, n, d)
#define FMLA4(m, n, d) ENCODE(0x4e20cc00, m, n, d)
#define FMAX4(m, n, d) ENCODE(0x4e20f400, m, n, d)
#define FMIN4(m, n, d) ENCODE(0x4ea0f400, m, n, d)
#define FADDP4(m, n, d) ENCODE(0x6e20d400, m, n, d)
#define FMAXP4(m, n, d) ENCODE(0x6e20f400, m, n, d)
#define FMINP4(m, n, d) ENCODE(0x6ea0f400, m, n, d)
#define SCVTF4(n, d) ENCODE(0x4e21d800, 0, n, d)
#define FCVTNS4(n, d) ENCODE(0x4e21a800, 0, n, d)

// On whole numbers.
#define COPY(n, d) ENCODE(0x4ea01c00, n, n, d)
#define XOR(m, n, d) ENCODE(0x6e201c00, m, n, d)
#define ADD4(m, n, d) ENCODE(0x4ea08400, m, n, d)
#define SHL4(bits, n, d) ENCODE(0x4f205400, bits, n, d)
#define DUP4(lane, n, d) ENCODE(0x4e040400, (lane)<<3, n, d)
#define SDOT(lane, m, n, d) ENCODE(0x4f80e000 | ((lane)&1)<<21 | ((lane)>>1)<<11, m, n, d)
#define SMULL8(m, n, d) ENCODE(0x0e20c000, m, n, d)
#define SMULL8HIGH(m, n, d) ENCODE(0x4e20c000, m, n, d)
#define ADDP8(m, n, d) ENCODE(0x4e60bc00, m, n, d)
#define SADALP8(n, d) ENCODE(0x4e606800, 0, n, d)

// A quad is four registers in a row, which hold 16 numbers. EACH applies op to a
// quad and one register, and PAIRS to two quads.
#define EACH(op, m, n, d) op(m, n, d); op(m, n+1, d+1); op(m, n+2, d+2); op(m, n+3, d+3)
#define PAIRS(op, m, n, d) op(m, n, d); op(m+1, n+1, d+1); op(m+2, n+2, d+2); op(m+3, n+3, d+3)
#define UNARY(op, n, d) op(n, d); op(n+1, d+1); op(n+2, d+2); op(n+3, d+3)
#define SPREAD(n, d) COPY(n, d); COPY(n, d+1); COPY(n, d+2); COPY(n, d+3)
#define ZERO(d) PAIRS(XOR, d, d, d)

// FOLD combines the 16 numbers of quad d with a pairwise op, into all lanes of Vd.
#define FOLD(op, d) op(d+1, d, d); op(d+3, d+2, d+2); op(d+2, d, d); op(d, d, d); op(d, d, d)
