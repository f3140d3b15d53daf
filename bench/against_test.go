package bench

import (
	"flag"
	"os"
	"path"
	"path/filepath"
	"testing"

	"ctx/engine"
	"ctx/vector/encoder"
	"ctx/vector/hub"
	"ctx/vector/modeltest"
)

var againstFlag = flag.String("against", "", "the absolute `path` of a checkout of another version of ctx, for BenchmarkAgainst")

// BenchmarkAgainst times a first import and searches beside another version, each on a store of its own.
//
// The state of a program's file in the cache is a quarter of a search, so keyword searches are compared twice.
// In "built", each program is the linker's output after one `ctx setup`. In "copied", both are in huge pages.
func BenchmarkAgainst(b *testing.B) {
	if *againstFlag == "" {
		b.Skip("there is no -against")
	}
	ours := imported(b)
	theirs := ours
	theirs.ctx = filepath.Join(folder(b), "ctx.exe")
	noError(b, compileIn(*againstFlag, theirs.ctx, "./cmd/ctx"))
	b.Run("import", func(b *testing.B) {
		other := theirs.firstImport(b)
		other.name = "other"
		compare(b, other, ours.firstImport(b))
	})
	for _, state := range []string{"built", "copied"} {
		pair := [2]store{theirs.at(folder(b)), ours.at(folder(b))}
		for i := range pair {
			if state == "built" {
				pair[i].ctx += linked
			}
			pair[i].output(b, "setup")
		}
		for _, refresh := range []string{engine.RefreshOff, engine.RefreshBackground} {
			b.Run(state+"/"+refresh, func(b *testing.B) {
				compareEach(b, "other", pair[0].refreshedSearches(b, refresh), pair[1].refreshedSearches(b, refresh))
			})
		}
		noError(b, os.RemoveAll(pair[0].root))
		noError(b, os.RemoveAll(pair[1].root))
	}
	b.Run("hybrid", func(b *testing.B) { compareHybrid(b, theirs.at(folder(b)), ours.at(folder(b))) })
}

// compareHybrid sets up two empty stores and times their hybrid searches. The other version
// uses MiniLM, which every version can run. Ours uses MiniLM, and then the default model.
func compareHybrid(b *testing.B, theirs, ours store) {
	list := queries(b)
	theirs.embedWith(b, modeltest.Named(b, hub.MiniLM))
	for _, model := range []string{hub.MiniLM, encoder.Default} {
		b.Run(path.Base(model), func(b *testing.B) {
			ours.embedWith(b, modeltest.Named(b, model))
			compareEach(b, "other", theirs.searches(b, list, engine.Hybrid), ours.searches(b, list, engine.Hybrid))
		})
	}
}
