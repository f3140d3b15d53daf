//go:build !linux

package bench

import (
	"math"
	"os"
	"testing"
)

func evict(b *testing.B, _ *os.File) { b.Skip("only Linux can drop one file from the page cache") }

func resetPeak(*testing.B) {}

func peakMB(*os.ProcessState) float64 { return math.NaN() }
