package vector

import (
	"math"

	"ctx/segment/storage/blob"
	"ctx/vector/kernel"
)

// The prefilter estimates a score from one bit a dimension, which with the factors
// is a 27th of the vectors' bytes. With c the file's centre and r = x − c,
//
//	q·x = (q−c)·r + c·r + q·c
//
// of which only the first term needs the row. It is estimated as RaBitQ does
// (Gao and Long, 2024), though without a rotation: scale × (q−c)·sign(r), where
// scale = |r|²/‖r‖₁. For dimensions that are roughly normal, the error has a
// deviation of √(1−2/π) × scale × |q−c|.
const errorPerScale = 0.603

func signBytes(dim int) int { return kernel.RoundUp(dim, 32) / 8 }

// encodeSigns sets a row's bits in a block, given from the row's first byte on.
func encodeSigns(block []byte, vector, centre []float32) (scale, offset float32) {
	var squares, absolutes float32
	for d, c := range centre {
		r := vector[d] - c
		block[d/8*kernel.BlockRows] |= byte(^math.Float32bits(r)>>31) << (d % 8)
		squares, absolutes, offset = squares+r*r, absolutes+max(r, -r), offset+c*r
	}
	return squares / max(absolutes, math.SmallestNonzeroFloat32), offset
}

// estimator scores one file's signs for one query. A row's estimate is
// scale × (step × its sum of table entries + minSum) + offset + base.
type estimator struct {
	tables             []byte
	step, minSum, base float32
	deviation          float32 // of an estimate, for a scale of 1
}

func (f *File) estimator(query []float32) estimator {
	var e estimator
	var squares, largest float32
	centred := make([]float32, 8*signBytes(f.dim))
	for d, c := range blob.Slice[float32](f.centre, 0, f.dim) {
		centred[d] = query[d] - c
		e.base, squares = e.base+query[d]*c, squares+centred[d]*centred[d]
	}
	// For every four dimensions, a table of their 16 signed sums.
	sums := make([]float32, 4*len(centred))
	for at := 0; at < len(centred); at += 4 {
		table, magnitude := sums[4*at:][:16], float32(0)
		for bit, q := range centred[at:][:4] {
			magnitude += max(q, -q)
			for code, sum := range table[:1<<bit] {
				table[code], table[code|1<<bit] = sum-q, sum+q
			}
		}
		largest = max(largest, magnitude)
	}
	e.step = max(2*largest/kernel.MaxEntry, 1e-20)
	e.minSum = -largest * float32(len(centred)/4)
	e.deviation = errorPerScale * float32(math.Sqrt(float64(squares)))
	e.tables = make([]byte, len(sums))
	for i, sum := range sums {
		e.tables[i] = byte((sum+largest)/e.step + 0.5)
	}
	return e
}
