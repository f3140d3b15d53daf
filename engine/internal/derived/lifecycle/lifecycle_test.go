package lifecycle_test

import (
	"errors"
	"iter"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/RoaringBitmap/roaring/v2"

	"ctx/engine/internal/archive"
	"ctx/engine/internal/archive/archivetest"
	"ctx/engine/internal/derived/lifecycle"
	"ctx/engine/internal/forget/ledger"
	"ctx/segment/storage/blob"
	"ctx/segment/storage/shelf"
)

// These tests run a whole third index, which lists the numbers of the messages.

var (
	listFormat = blob.Format{Kind: "list", Version: 1}
	errList    = errors.New("the list is damaged")
)

type fixture struct {
	*archivetest.Store
	t     *testing.T
	index lifecycle.Index[*blob.File]
}

func entries(f *blob.File) iter.Seq[uint32] {
	docs := f.Section("docs")
	return slices.Values(blob.Slice[uint32](docs, 0, docs.Len()/4))
}

func newFixture(t *testing.T, messages ...string) *fixture {
	f := &fixture{Store: archivetest.New(t), t: t}
	f.Say("s", messages...)
	f.index = lifecycle.Index[*blob.File]{
		Shelf:      shelf.Shelf{FS: archivetest.FS(), Dir: filepath.Join(t.TempDir(), "list")},
		Format:     listFormat,
		Tiers:      shelf.Tiers{Fanout: 3, Floor: 1 << 20, Sealed: 1 << 30},
		ErrDamaged: errList,
		OpenFile:   func(path string) (*blob.File, error) { return blob.Open(path, listFormat) },
		Wanted:     func(g *archive.Generation) *roaring.Bitmap { return g.Events() },
		Entries:    entries,
		Merge: func(files []*blob.File, keep func(uint32) bool) (blob.Draft, error) {
			var docs []uint32
			for _, file := range files {
				docs = slices.AppendSeq(docs, entries(file))
			}
			return f.write(slices.DeleteFunc(docs, func(doc uint32) bool { return !keep(doc) }))
		},
	}
	return f
}

func (f *fixture) write(docs []uint32) (blob.Draft, error) {
	w := blob.Create(f.index.Shelf.FS, f.index.Shelf.Dir, listFormat)
	w.Put("docs", blob.AsBytes(docs))
	return w.Finish()
}

// catchUp takes in two records a batch, and calls meanwhile before each is published.
func (f *fixture) catchUp(meanwhile func()) (batches int) {
	f.t.Helper()
	f.Check(f.index.CatchUp(f.t.Context(), f.Store.Store, func(_ *archive.Generation, _ *lifecycle.Set[*blob.File], pending *roaring.Bitmap) (lifecycle.Batch, error) {
		batches++
		docs := pending.ToArray()
		docs = docs[:min(2, len(docs))]
		meanwhile()
		draft, err := f.write(docs)
		return lifecycle.Batch{Covered: roaring.BitmapOf(docs...), Files: []blob.Draft{draft}}, err
	}))
	return batches
}

func nothing() {}

// expect checks the texts of the listed records, and that the list has no others to take in.
func (f *fixture) expect(want string, pending uint64) (files int) {
	f.t.Helper()
	g := f.Latest()
	f.Check(f.index.View(g, func(set *lifecycle.Set[*blob.File]) error {
		var docs []uint32
		for _, file := range set.Files {
			docs = slices.AppendSeq(docs, entries(file))
		}
		slices.Sort(docs)
		lacking, _ := set.Pending(g)
		if got := archivetest.Texts(g, docs); got != want || lacking.GetCardinality() != pending {
			f.t.Errorf("it lists %q and lacks %v; want %q, and %d lacking", got, lacking, want, pending)
		}
		files = len(set.Files)
		return nil
	}))
	return files
}

func TestCatchingUpTakesOnlyNewRecordsAndMergesAwaySupersededOnes(t *testing.T) {
	f := newFixture(t, "a", "b", "c")
	f.expect("", 3)
	f.catchUp(nothing)
	f.expect("a b c", 0)
	f.Say("s", "a", "B", "c", "d")
	if batches := f.catchUp(nothing); batches != 1 {
		t.Errorf("two new records took %d batches", batches)
	}
	if files := f.expect("a c B d", 0); files != 1 {
		t.Errorf("three small files were merged into %d", files)
	}
}

func TestAnIndexOfAnotherModelOrFormatCountsAsNone(t *testing.T) {
	f := newFixture(t, "a")
	f.catchUp(nothing)
	f.index.Model = "another"
	f.expect("", 1)
	f.catchUp(nothing)
	f.expect("a", 0)
	f.index.Format.Version++
	f.expect("", 1)
}

func TestAnIndexOfAnotherStoreCountsAsNone(t *testing.T) {
	f := newFixture(t, "a")
	f.catchUp(nothing)
	f.Store = archivetest.New(t)
	f.Say("s", "z")
	f.expect("", 1)
}

func TestABatchIsDroppedIfAnotherProcessPublishedFirst(t *testing.T) {
	f := newFixture(t, "a", "b", "c")
	f.catchUp(func() { f.catchUp(nothing) })
	f.expect("a b c", 0)
}

func TestNothingIsPublishedOnceAForgetHasBegun(t *testing.T) {
	f := newFixture(t, "a")
	f.catchUp(func() {
		_, err := f.BeginForget(t.Context(), ledger.New(ledger.Entry{Session: archivetest.SessionID("s")}))
		f.Check(err)
	})
	f.expect("", 1)
}

func TestAPurgeKeepsTheRestIfItCan(t *testing.T) {
	f := newFixture(t, "a", "b", "c")
	f.index.Model = "some"
	f.catchUp(nothing)
	unbound := f.index
	unbound.Model = ""
	f.Check(unbound.Purge(t.Context(), f.Latest().Store, roaring.BitmapOf(1, 2)))
	f.expect("a", 2)
	unbound.Entries = nil
	f.Check(unbound.Purge(t.Context(), f.Latest().Store, roaring.New()))
	f.expect("", 3)
}

func TestDamageIsNamedAsTheIndexesOwnAndAPurgeDropsIt(t *testing.T) {
	f := newFixture(t, "a")
	f.catchUp(nothing)
	files, _ := filepath.Glob(f.index.Shelf.Path("*.list"))
	f.Check(os.Truncate(files[0], 10))
	if _, err := f.index.Open(f.Latest()); !f.index.IsDamage(err) || errors.Is(err, blob.ErrCorrupt) {
		t.Errorf("opening it gave %v", err)
	}
	f.Check(f.index.Purge(t.Context(), f.Latest().Store, roaring.New()))
	f.expect("", 1)
}
