package archive

import (
	"slices"
	"testing"

	"ctx/engine/record"
)

// The session had events 1 to 5, and the source ended at 4. Higher numbers are new.
func TestAPartialReadingVouchesForLittle(t *testing.T) {
	for name, c := range map[string]struct {
		logSize     int64
		given, want []uint64
	}{
		"a log appends":                      {1, []uint64{6, 7}, []uint64{4, 6, 7}},
		"a log repeats old lines":            {1, []uint64{1, 6, 2, 7, 6}, []uint64{1, 2, 4, 6, 7}},
		"a log catches up with its copy":     {1, []uint64{5, 6}, []uint64{4, 5, 6}},
		"a database adds between known rows": {0, []uint64{1, 6, 2, 7}, []uint64{1, 6, 2, 4, 7}},
		"a database gives new rows first":    {0, []uint64{6, 2}, []uint64{2, 4, 6}},
		"a database adds before its end":     {0, []uint64{3, 6, 4, 7}, []uint64{3, 6, 4, 7}},
	} {
		p := &passage{Reading: Reading{LogSize: c.logSize}, before: record.Session{Events: 5}, numbers: c.given, endedAt: 4}
		if got := new(Session).chain(p); !slices.Equal(got, c.want) {
			t.Errorf("%s: got %v, want %v", name, got, c.want)
		}
	}
}
