package segment

import (
	"bytes"
	"encoding/hex"
	"errors"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/RoaringBitmap/roaring/v2"
	"pgregory.net/rapid"

	"ctx/segment/analysis"
	"ctx/segment/storage/blob"
)

func checkBytes(t *testing.T, name string, got []byte, want string) {
	t.Helper()
	want = strings.Join(strings.Fields(want), "")
	if hex.EncodeToString(got) != want {
		t.Errorf("%s\n got %x\nwant %s", name, got, want)
	}
}

func TestBytesOfAMiniature(t *testing.T) {
	s := build(t, t.TempDir(), []Doc{
		{[]byte("Cats go"), []string{"t"}, []uint64{9, 1, 0}},
		{[]byte("go cat go go"), []string{"t"}, []uint64{5, 2, 0}},
	})[0]
	const pad = " 0000000000000000"
	for name, want := range map[string]string{
		"terms": "00" + // no long values
			// cat: documents 0 and 1, once each; position 0 in one bit, then 1 in two.
			"00 03 636174 02 03 01 03 02" +
			// go: once in 0 and three times in 1; position 1, then the rises 0, 2 and 1.
			"00 02 676f 02 04 01 02 03 53" + pad,
		"terms top":   "0000000000000000 15000000 03000000",
		"terms keys":  "636174",
		"terms heads": "0000000000746163",
		"tags":        "00  00 01 74 02 02 00 01" + pad,
		"words":       "00  00 03 636174 01 00  03 01 73 01 00" + pad,
		"values 0":    "09000000 05000000",
		"order 0":     "01000000 00000000",
		"values 1":    "01 02",
		"order 2":     "",
		"lengths":     "02 04",
		"meta":        "0200000000000000 0600000000000000 74696d65 00 04 01 6b696e64 00 01 00 6964 00 08 01",
	} {
		checkBytes(t, name, s.file.Section(name).All(), want)
	}
}

func TestBytesOfTheLongForm(t *testing.T) {
	p := postings{docs: []uint32{1, 2}, frequencies: []uint32{1, 4}}
	checkBytes(t, "long form", p.appendLong(nil, []byte{0, 32, 32}, new(bitWriter)), "14000000 01000000"+
		// One block. Its least costs are 1/4, 7/64 and 19/256, and its frequencies two bits wide.
		"02000000 00000000 18000000 18000000 18000000 18000000 803e e03d 983d 02"+
		"3a300000 01000000 0000 0100 10000000 0100 0200"+ // one array container
		"0c")
}

func TestLengthCodesRoundUpALittle(t *testing.T) {
	for words := uint32(0); words < 1<<29; words += 1 + words/100 {
		if got := decodeLength(encodeLength(words)); got < words || got > words+words/8 {
			t.Fatalf("%d words are stored as %d", words, got)
		}
	}
}

// randomSet has empty, sparse, dense and full containers.
func randomSet(r *rand.Rand) (docs []uint32) {
	for high := range uint32(4) {
		n := [...]int{0, 1, 300, maxArray, maxArray + 1, 1 << 16}[r.IntN(6)]
		for low := range 1 << 16 {
			if n > 0 && r.IntN(1<<16-low) < n {
				docs, n = append(docs, high<<16|uint32(low)), n-1
			}
		}
	}
	return docs
}

func TestCursorContract(t *testing.T) {
	for seed := range uint64(60) {
		r := rand.New(rand.NewPCG(seed, 0))
		docs := randomSet(r)
		stored, library := appendRoaring(nil, docs), roaring.New()
		if err := library.UnmarshalBinary(stored); err != nil || !slices.Equal(library.ToArray(), docs) {
			t.Fatalf("seed %d: the library reads another set (%v)", seed, err)
		}
		c, rank, padded := newCursor(stored), 0, slices.Concat(docs, []uint32{noDoc})
		for range 300 {
			target := uint32(min(noDoc, max(0, int64(c.doc)+r.Int64N(1<<r.IntN(15))-2)))
			first, _ := slices.BinarySearch(docs, target)
			switch r.IntN(4) {
			case 3:
				if len(docs) > 0 {
					rank = r.IntN(len(docs))
					c.jump(docs[rank], rank)
				}
			case 0:
				c.next()
				rank = min(rank+1, len(docs))
			case 1:
				rank = max(rank, first)
				if c.seek(target) != (padded[rank] == target) {
					t.Fatalf("seed %d: seek(%d) misreports", seed, target)
				}
			default:
				got := c.take(make([]uint32, 1+r.IntN(200)), target)
				if (len(got) > 0) != (first > rank) || len(got) > max(0, first-rank) || !slices.Equal(got, docs[rank:][:len(got)]) {
					t.Fatalf("seed %d: take before %d gave %v", seed, target, got)
				}
				rank += len(got)
			}
			if c.rank != rank || c.doc != padded[rank] {
				t.Fatalf("seed %d: at %d with rank %d, want %d with rank %d", seed, c.doc, c.rank, padded[rank], rank)
			}
		}
	}
}

func TestPositionsRoundTrip(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		words := rapid.Uint32Range(1, 1<<24).Draw(t, "words")
		want := rapid.SliceOfNDistinct(rapid.Uint32Range(0, words-1), 1, 200, rapid.ID).Draw(t, "positions")
		slices.Sort(want)
		if rapid.Bool().Draw(t, "after a long rise") {
			want = make([]uint32, min(words, 300))
			for i := range want {
				want[i] = words - uint32(len(want)-i)
			}
		}
		var w bitWriter
		length := encodeLength(words)
		w.putPositions([]uint32{4}, 0, 5)
		w.putPositions(want, 0, length)
		_, size := positionsLayout(uint32(len(want)), length)
		got := make([]uint32, len(want))
		readPositions(got, w.buffer, 3, length)
		if !slices.Equal(got, want) || w.size != 3+size {
			t.Fatalf("got %v in %d bits, want %d", got, w.size-3, size)
		}
	})
}

func TestLookupFindsExactlyTheKeys(t *testing.T) {
	dir := t.TempDir()
	rapid.Check(t, func(t *rapid.T) {
		r := seeded(t)
		key := func() string { // keys share long prefixes, and zeros look like a head's padding
			b := bytes.Repeat([]byte{'a'}, r.IntN(12))
			for range r.IntN(5) {
				b = append(b, "\x00ab\xff"[r.IntN(4)])
			}
			return string(b)
		}
		docs, counts := make([]Doc, r.IntN(500)), map[string]int{}
		for i := range docs {
			docs[i] = Doc{Tags: []string{key()}, Values: make([]uint64, len(testColumns))}
			counts[docs[i].Tags[0]]++
		}
		s := build(t, dir, docs)[0]
		for range 300 {
			if k := key(); s.tags.lookup([]byte(k)).count != counts[k] {
				t.Fatalf("%q: got %+v, want %d", k, s.tags.lookup([]byte(k)), counts[k])
			}
		}
	})
}

func TestOtherColumnsAreAnotherVersion(t *testing.T) {
	path := build(t, t.TempDir(), nil)[0].file.Path()
	if _, err := Open(path, testColumns[:2]); !errors.Is(err, blob.ErrVersion) {
		t.Errorf("got %v", err)
	}
}

// FuzzDamage wants the right answer or ErrCorrupt from a file with a changed byte.
func FuzzDamage(f *testing.F) {
	good := build(f, f.TempDir(), randomDocs(rand.New(rand.NewPCG(1, 2)), 600, 100))[0]
	search := func(s *Segment) []Hit {
		return NewIndex([]*Segment{s}).Prepare(analysis.Parse(`"the push" retry`)).Top(10, Filter{}, nil)
	}
	file, _ := os.ReadFile(good.file.Path())
	for at := len(file) - 1; at > 0; at -= 1500 {
		f.Add(uint(at), byte(0x10))
	}
	f.Fuzz(func(t *testing.T, at uint, flip byte) {
		bad, path := slices.Clone(file), filepath.Join(t.TempDir(), "bad")
		bad[at%uint(len(bad))] ^= flip | 1
		if err := os.WriteFile(path, bad, 0o600); err != nil {
			t.Fatal(err)
		}
		s, err := Open(path, testColumns)
		if err == nil {
			defer s.Close()
			err = blob.Guard(func() error {
				if !slices.Equal(search(s), search(good)) {
					return errors.New("the damage changed the result")
				}
				_, err := Merge(quickFS{}, t.TempDir(), []*Segment{s})
				return err
			})
		}
		if err != nil && !errors.Is(err, blob.ErrCorrupt) {
			t.Fatal(err)
		}
	})
}
