//go:build unix

package syncer_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"ctx/engine"
	"ctx/engine/internal/syncer/bundle"
	"ctx/engine/internal/syncer/remote"
	"ctx/engine/internal/syncer/syncertest"
)

func TestEveryKindOfRemote(t *testing.T) {
	for kind, start := range map[string]func(*testing.T) server{"folder": startFolder, "sftp": startSFTP, "s3": startS3} {
		t.Run(kind, func(t *testing.T) {
			s := start(t)
			t.Run("objects", func(t *testing.T) { storesObjects(t, s) })
			if kind == "s3" {
				t.Run("pages", func(t *testing.T) { listsAll(t, s) })
			}
			t.Run("two machines", func(t *testing.T) { carriesHistory(t, s) })
		})
	}
}

func names(t *testing.T, r remote.Remote) (all []string) {
	objects, err := r.List(t.Context())
	check(t, err)
	for _, o := range objects {
		all = append(all, o.Name)
	}
	return slices.Sorted(slices.Values(all))
}

func storesObjects(t *testing.T, s server) {
	ctx := t.Context()
	r, neighbour := s.open(t, "a b+c=é%20"), s.open(t, "a b+c=é%20/below")
	check(t, errors.Join(r.Prepare(ctx), neighbour.Prepare(ctx), neighbour.Put(ctx, "other", []byte("x"))))
	large := make([]byte, 9<<20)
	_, _ = rand.NewChaCha8([32]byte{}).Read(large)
	objects := map[string][]byte{"empty": nil, "large": large, "small": []byte("text")}
	for name, data := range objects {
		check(t, r.Put(ctx, name, data))
		got, err := r.Get(ctx, name)
		if err != nil || !bytes.Equal(got, data) {
			t.Errorf("%s came back with %d bytes: %v", name, len(got), err)
		}
	}
	listed, err := r.List(ctx)
	check(t, err)
	for _, o := range listed {
		if o.Size != int64(len(objects[o.Name])) || o.Modified.IsZero() {
			t.Errorf("listed %+v", o)
		}
	}
	check(t, errors.Join(r.Delete(ctx, "small"), r.Delete(ctx, "small")))
	if got := names(t, r); !slices.Equal(got, []string{"empty", "large"}) {
		t.Errorf("listed %v", got)
	}
	if _, err := r.Get(ctx, "small"); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("a deleted object gave %v", err)
	}
	ended, cancel := context.WithCancel(ctx)
	cancel()
	if err := r.Put(ended, "late", nil); !errors.Is(err, context.Canceled) {
		t.Errorf("after the context's end: %v", err)
	}
}

func listsAll(t *testing.T, s server) {
	const count = 1010 // S3 gives 1,000 a page
	r := s.open(t, "many")
	check(t, r.Prepare(t.Context()))
	for i := range count {
		check(t, r.Put(t.Context(), fmt.Sprint(i), nil))
	}
	if got := len(slices.Compact(names(t, r))); got != count {
		t.Errorf("listed %d of %d", got, count)
	}
}

func carriesHistory(t *testing.T, s server) {
	a, b, url := newHome(t), newHome(t), s.url("sync")
	maps.Copy(a.Env, s.env)
	maps.Copy(b.Env, s.env)
	key := syncertest.Join(a, url, "laptop", "")
	clear(a.Env) // as for a daemon that a login service starts
	a.Transcript("kept").User("a flaky test")
	a.Transcript("private").User("a private matter")
	syncertest.Sync(a)

	r := s.open(t, "sync")
	before := names(t, r)
	_, err := b.PlanSyncSetup(t.Context(), engine.SyncSetupRequest{Remote: url, Key: bundle.NewKey().Text()})
	if err == nil || !strings.Contains(err.Error(), "wrong key") {
		t.Errorf("a wrong key gave %v", err)
	}
	check(t, r.Delete(t.Context(), before[slices.IndexFunc(before, bundle.IsName)]))
	if x := syncertest.Sync(a); x.Mended != 1 {
		t.Errorf("a lost bundle was not mended: %+v", x)
	}

	syncertest.Join(b, url, "desk", key)
	syncertest.Sync(b)
	same(t, a, b)
	if s.requests != nil {
		s.requests.Store(0)
		syncertest.Sync(b)
		if count := s.requests.Load(); count != 1 {
			t.Errorf("%d requests with nothing new", count)
		}
	}
	b.Check(b.Erase(b.Engine, engine.ForgetRequest{Sessions: []string{"private"}}))
	syncertest.Sync(a)
	if shown := same(t, a, b); strings.Contains(shown, "private") || !strings.Contains(shown, "flaky") {
		t.Errorf("after the forget:\n%s", shown)
	}
}

func TestWhatSSHSaysIsReported(t *testing.T) {
	fakeSSH(t, `echo "Permission denied (publickey)." >&2; exit 255`)
	_, err := newHome(t).PlanSyncSetup(t.Context(), engine.SyncSetupRequest{Remote: "sftp://nas.test/srv/ctx"})
	if err == nil || !strings.Contains(err.Error(), "Permission denied (publickey)") {
		t.Errorf("got %v", err)
	}
}
