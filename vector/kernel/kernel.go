// Package kernel holds the inner loops of the encoder and of the vector scan.
//
// Each has a version in plain Go, which defines it, and versions in assembly, of
// which the best that the processor can run is chosen at start. The assembly
// multiplies bytes 70 times as fast as plain Go. It checks no bounds, so the
// functions here do, and panic on a wrong shape. All are safe for concurrent use.
//
// The tests compare plain Go with every version that the processor can run.
// CI also runs them for arm64, under QEMU.
package kernel

//go:generate go run -C gen . -out ../kernel_amd64.s -stubs ../stubs_amd64.go -pkg kernel

const (
	// Lanes divides the length of every row that the encoder's kernels take.
	Lanes = 16
	// TileRows is how many rows the matrix kernels compute at once.
	TileRows = 5
	// BlockRows is how many rows SumCodes scores at once.
	BlockRows = 32
	// MaxEntry bounds the entries of SumCodes's tables, so that eight add up in a byte.
	MaxEntry = 31
)

// set is one implementation of every kernel.
type set struct {
	name string

	dots     func(out, query, rows []float32)
	sumCodes func(out []uint16, codes, tables []byte)
	mulPanel func(out []float32, stride int, a []byte, ranges []float32, panel []byte, k int)
	mulGroup func(out []float32, stride int, a []byte, ranges []float32, panels []byte, k int) // optional: mulPanel for groupPanels panels
	mulTile  func(out []float32, outStride int, a []float32, aStride int, b []float32, k, n int)
	quantize func(q []byte, x []float32) (step, low float32)
	gelu     func(x []float32)
	softmax  func(x []float32)
	addNorm  func(x, delta, norm []float32, epsilon float32)
}

var active = append(supported(), plain())[0]

// RoundUp returns the least multiple of unit that is at least n.
func RoundUp(n, unit int) int { return (n + unit - 1) / unit * unit }

func require(ok bool) {
	if !ok {
		panic("kernel: wrong shape")
	}
}

func wholeLanes(n int) bool { return n > 0 && n%Lanes == 0 }

// Dots sets out[i] to the dot product of query and row i of rows. A row's
// result does not depend on where it lies.
func Dots(out, query, rows []float32) {
	require(len(rows) == len(out)*len(query))
	active.dots(out, query, rows)
}

// SumCodes scores rows of 4-bit codes by table look-up. The codes come in
// blocks of BlockRows rows, transposed: byte j of all rows, then byte j+1. For
// each j, tables has 16 entries for the low half of that byte and 16 for the
// high half. A row has a multiple of four bytes; out gets the sum of its entries.
func SumCodes(out []uint16, codes, tables []byte) {
	require(len(tables) > 0 && len(tables)%(4*32) == 0 && len(out)%BlockRows == 0 && len(codes) == len(out)*len(tables)/32)
	active.sumCodes(out, codes, tables)
}

// MulTile sets TileRows rows of out to as many rows of a, each k long, times
// the k×n matrix b. A stride is the distance from one row to the next.
func MulTile(out []float32, outStride int, a []float32, aStride int, b []float32, k, n int) {
	require(k > 0 && wholeLanes(n) && len(b) >= k*n && outStride >= n && aStride >= k &&
		len(out) >= (TileRows-1)*outStride+n && len(a) >= (TileRows-1)*aStride+k)
	active.mulTile(out, outStride, a, aStride, b, k, n)
}

// GELU replaces each x with x·Φ(x), to within 0.001 for x below 4.
func GELU(x []float32) {
	require(wholeLanes(len(x)))
	active.gelu(x)
}

// Softmax replaces x with its exponentials, scaled to add up to 1.
func Softmax(x []float32) {
	require(wholeLanes(len(x)))
	active.softmax(x)
}

// AddNorm replaces x with the layer norm of x+delta. Norm holds the gains,
// then the biases.
func AddNorm(x, delta, norm []float32, epsilon float32) {
	require(wholeLanes(len(x)) && len(delta) == len(x) && len(norm) == 2*len(x))
	active.addNorm(x, delta, norm, epsilon)
}
