package segment

import (
	"fmt"
	"testing"
)

// Keys that count up differ in a few bytes, wherever those are.
func TestLikeKeysSpreadOverTheTable(t *testing.T) {
	for width := 4; width <= 20; width++ {
		var table interner
		const keys = 10_000
		for i := range keys {
			if id, isNew := table.intern(fmt.Appendf(nil, "%0*d", width, i)); int(id) != i || !isNew {
				t.Fatalf("key %d of width %d got %d", i, width, id)
			}
		}
		steps := 0
		for i, s := range table.slots {
			if s.high != 0 {
				steps += (i - s.home(len(table.slots))) & (len(table.slots) - 1)
			}
		}
		if steps > keys {
			t.Errorf("keys of %d bytes lie %d slots from home in all", width, steps)
		}
	}
}
