// Package syncertest has what tests of sync share: joining a remote, and looking into a folder that is one.
package syncertest

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"ctx/engine"
	"ctx/engine/enginetest"
	"ctx/engine/internal/archive/pack"
	"ctx/engine/internal/archive/piece"
	"ctx/engine/internal/rootfiles"
	"ctx/engine/internal/syncer/bundle"
	"ctx/engine/record"
)

// Join sets a home up to sync with a remote, and returns the key. The first has none to give.
func Join(h *enginetest.Home, remote, name, key string) string {
	ctx := context.Background()
	plan, err := h.PlanSyncSetup(ctx, engine.SyncSetupRequest{Remote: remote, Name: name, Key: key})
	h.Check(err)
	h.Check(h.SetUpSync(ctx, plan))
	key, err = h.Reveal().SyncKey(ctx)
	h.Check(err)
	return key
}

// Try syncs, and returns what happened with the first remote.
func Try(h *enginetest.Home, req engine.SyncRequest) engine.SyncExchange {
	report, err := h.Sync(context.Background(), req, engine.FollowUp{})
	h.Check(err)
	return report.Remotes[0]
}

// Sync syncs each home in turn, none of which may meet a problem. It returns what the last did with its first remote.
func Sync(homes ...*enginetest.Home) (last engine.SyncExchange) {
	for _, h := range homes {
		report, err := h.Sync(context.Background(), engine.SyncRequest{}, engine.FollowUp{})
		h.Check(cmp.Or(err, report.Err()))
		last = report.Remotes[0]
	}
	return last
}

// PutBack makes a root what a copy of it was, as a disk image does: the root cannot tell.
func PutBack(h *enginetest.Home, image string) {
	h.Close()
	entries, err := os.ReadDir(h.Root())
	h.Check(err)
	for _, entry := range entries {
		if entry.Name() != rootfiles.Mark {
			h.Check(os.RemoveAll(filepath.Join(h.Root(), entry.Name())))
		}
	}
	h.Check(os.RemoveAll(filepath.Join(image, rootfiles.Mark)))
	h.Check(os.CopyFS(h.Root(), os.DirFS(image)))
}

// Bundles returns the paths of the bundles in a folder, by rank.
func Bundles(t testing.TB, dir, key string) []string {
	k, err := bundle.ParseKey(key)
	check(t, err)
	paths, err := filepath.Glob(filepath.Join(dir, "*.bundle"))
	check(t, err)
	slices.SortFunc(paths, func(a, b string) int { return cmp.Compare(k.Rank(filepath.Base(a)), k.Rank(filepath.Base(b))) })
	return paths
}

// Decrypted returns all that a holder of the key can read in a folder's records, originals included.
func Decrypted(t testing.TB, dir, key string) string {
	k, err := bundle.ParseKey(key)
	check(t, err)
	var plain strings.Builder
	scratch := filepath.Join(t.TempDir(), "pack")
	for _, path := range Bundles(t, dir, key) {
		sealed, err := os.ReadFile(path)
		check(t, err)
		h, packed, err := k.Open(filepath.Base(path), sealed)
		if err != nil || h.Records == 0 {
			continue
		}
		check(t, os.WriteFile(scratch, packed, 0o600))
		for stored, r := range pack.Records(scratch, pack.Part{Records: h.Records, Size: int64(len(packed))}, &err) {
			if p, ok := r.Body.(*record.Piece); ok {
				stored, err = piece.Text(p)
			}
			plain.WriteString(stored)
		}
		check(t, err)
	}
	return plain.String()
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
