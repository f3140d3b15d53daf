package shelf

import (
	"context"
	"errors"
	"io/fs"
	"math/rand/v2"
	"os"
	"reflect"
	"slices"
	"testing"
	"time"

	"pgregory.net/rapid"

	"ctx/segment/storage/blob"
	"ctx/segment/storage/vfs"
	"ctx/segment/storage/vfs/faultfs"
)

var testFormat = blob.Format{Kind: "test", Version: 1}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// publish makes a generation of one file that holds its number.
func publish(s Shelf, generation uint64) error {
	w := blob.Create(s.FS, s.Dir, testFormat)
	w.Put("number", blob.AsBytes([]uint64{generation}))
	draft, err := w.Finish()
	if err != nil {
		return err
	}
	defer s.Discard(draft)
	return s.Locked(context.Background(), func() error {
		return s.Publish(Manifest{Generation: generation, Files: []string{draft.Name}}, draft)
	})
}

func firstGeneration(t *testing.T) Shelf {
	s := Shelf{vfs.OS{}, t.TempDir()}
	check(t, publish(s, 1))
	return s
}

// current returns the generation that a reader finds, with all its files whole.
func current(s Shelf, beforeOpening func()) (generation uint64, err error) {
	err = s.Read(func(m Manifest) (err error) {
		beforeOpening()
		generation = m.Generation
		for _, name := range m.Files {
			err = errors.Join(err, blob.Check(s.Path(name), testFormat))
		}
		return err
	})
	return generation, err
}

func TestFailureLeavesOldOrNew(t *testing.T) {
	for _, mode := range faultfs.Modes() {
		for step, fired := 0, true; fired; step++ {
			s, faulty := firstGeneration(t), faultfs.New(mode, step)
			failure := publish(Shelf{faulty, s.Dir}, 2)
			generation, err := current(s, func() {})
			if err != nil || generation != 2 && (generation != 1 || failure == nil) {
				t.Fatalf("%s at step %d (%v): generation %d, %v", mode, step, failure, generation, err)
			}
			check(t, publish(s, generation+1))
			fired = faulty.Fired()
		}
	}
}

func TestReaderSurvivesCleanUp(t *testing.T) {
	s, next := firstGeneration(t), uint64(2)
	generation, err := current(s, func() {
		if next <= 3 {
			check(t, publish(s, next))
			next++
		}
	})
	if err != nil || generation != 3 {
		t.Errorf("generation %d, %v", generation, err)
	}
}

func TestLostFileIsAnError(t *testing.T) {
	s := firstGeneration(t)
	check(t, s.Read(func(m Manifest) error { return os.Remove(s.Path(m.Files[0])) }))
	if _, err := current(s, func() {}); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("got %v", err)
	}
}

func TestStrayFilesAreNotGenerations(t *testing.T) {
	s := firstGeneration(t)
	for _, name := range []string{"manifest-7", "manifest-000000000009.bak", "manifest-99999999999999999999999"} {
		check(t, os.WriteFile(s.Path(name), nil, 0o600))
	}
	if generation, err := current(s, func() {}); err != nil || generation != 1 {
		t.Errorf("generation %d, %v", generation, err)
	}
}

func TestSweepSparesLiveDrafts(t *testing.T) {
	s := firstGeneration(t)
	live, abandoned, past := vfs.TempPath(s.Dir), vfs.TempPath(s.Dir), time.Now().Add(-2*AbandonedAfter)
	check(t, errors.Join(os.WriteFile(live, nil, 0o600), os.WriteFile(abandoned, nil, 0o600), os.Chtimes(abandoned, past, past)))
	check(t, publish(s, 2))
	check(t, os.Remove(live))
	if names, _ := s.list(); len(names) != 3 {
		t.Errorf("want a lock, a manifest and a file, got %v", names)
	}
}

func TestLockExcludes(t *testing.T) {
	s := firstGeneration(t)
	brief, cancel := context.WithTimeout(t.Context(), 20*time.Millisecond)
	defer cancel()
	err := s.Locked(t.Context(), func() error { return s.Locked(brief, func() error { return nil }) })
	if !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("got %v", err)
	}
}

func FuzzManifestSurvivesOneBadByte(f *testing.F) {
	want := Manifest{Files: []string{"a.test", "b.test"}, Meta: []byte("{}"), Attachment: []byte{1}}
	for at := range want.Encode() {
		f.Add(uint(at), byte(0x81))
	}
	f.Fuzz(func(t *testing.T, at uint, flip byte) {
		file := want.Encode()
		file[at%uint(len(file))] ^= flip
		if got, ok := Decode(file); !ok || !reflect.DeepEqual(got, want) {
			t.Fatalf("got %+v, %v", got, ok)
		}
	})
}

func TestTiersKeepFewFilesAndRewriteLittle(t *testing.T) {
	tiers := Tiers{Fanout: 4, Floor: 10, Sealed: 1 << 40}
	rapid.Check(t, func(t *rapid.T) {
		var sizes []int64
		var added, rewritten int64
		for _, size := range rapid.SliceOfN(rapid.Int64Range(10, 1000), 200, 400).Draw(t, "sizes") {
			sizes, added = append(sizes, size), added+size
			for from, to := tiers.Pick(sizes); from < to; from, to = tiers.Pick(sizes) {
				var sum int64
				for _, size := range sizes[from:to] {
					sum += size
				}
				sizes, rewritten = slices.Replace(sizes, from, to, sum), rewritten+sum
			}
		}
		if len(sizes) > 40 || rewritten > 8*added {
			t.Fatalf("%d files; %d bytes added and %d rewritten", len(sizes), added, rewritten)
		}
	})
}

func TestTiersLeaveSealedFiles(t *testing.T) {
	if from, to := (Tiers{Fanout: 2, Floor: 1, Sealed: 100}).Pick([]int64{100, 100, 5, 100, 7, 7}); from != 4 || to != 6 {
		t.Errorf("picked %d to %d", from, to)
	}
}

// A rebuild leaves many files of about one size at once.
func TestTiersStrandNoFilesAmongMergedOnes(t *testing.T) {
	tiers, r := Tiers{Fanout: 8, Floor: 1, Sealed: 1 << 30}, rand.New(rand.NewPCG(1, 1))
	sizes := make([]int64, 35)
	for i := range sizes {
		sizes[i] = 35 + r.Int64N(10)
	}
	for from, to := tiers.Pick(sizes); from < to; from, to = tiers.Pick(sizes) {
		var sum int64
		for _, size := range sizes[from:to] {
			sum += size
		}
		sizes = slices.Replace(sizes, from, to, sum)
	}
	if len(sizes) != 4+3 || slices.Min(sizes[:4]) < 8*35 {
		t.Errorf("the sizes end as %v", sizes)
	}
}
