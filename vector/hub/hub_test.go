package hub_test

import (
	"bytes"
	"context"
	"errors"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"ctx/segment/storage/vfs"
	"ctx/vector/hub"
	"ctx/vector/modeltest"
)

const name = "example/tiny"

func fetch(ctx context.Context, handler http.Handler, name, dir, path string, progress func(done, total int64)) error {
	server := httptest.NewServer(handler)
	defer server.Close()
	client := hub.Client{Endpoint: strings.Replace(server.URL, "//", "//user:secret@", 1) + "/", Stall: time.Second, Pause: time.Millisecond}
	repo, err := client.Resolve(ctx, name)
	if err != nil {
		return err
	}
	return repo.Fetch(ctx, vfs.OS{}, dir, []string{path, "absent.json"}, progress)
}

func TestFetchChecksBothKindsOfHash(t *testing.T) {
	folder, dir := modeltest.Tiny(t, 1), t.TempDir()
	for _, path := range []string{"config.json", "model.safetensors"} {
		var done, total int64
		if err := fetch(t.Context(), modeltest.Hub(name, folder), name, dir, path, func(d, t int64) { done, total = d, t }); err != nil {
			t.Fatal(err)
		}
		got, _ := os.ReadFile(filepath.Join(dir, path))
		want, _ := os.ReadFile(filepath.Join(folder, path))
		if !bytes.Equal(got, want) || done != total || total != int64(len(want)) {
			t.Errorf("%s: got %d bytes and progress %d of %d, want %d", path, len(got), done, total, len(want))
		}
	}
}

func TestFailuresNameTheCauseAndLeaveNoFile(t *testing.T) {
	folder := modeltest.Tiny(t, 1)
	info, err := os.Stat(filepath.Join(folder, "model.safetensors"))
	if err != nil {
		t.Fatal(err)
	}
	send := func(n int64) http.HandlerFunc {
		return func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write(make([]byte, n)) }
	}
	status := func(code int) http.HandlerFunc {
		return func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(code) }
	}
	stall := func(_ http.ResponseWriter, r *http.Request) {
		<-r.Context().Done()
	}
	for _, c := range []struct {
		want, model, path, broken string
		answer                    http.HandlerFunc
	}{
		{"checksum", name, "model.safetensors", "/resolve/", send(info.Size())},
		{"cut short after 10 of", name, "model.safetensors", "/resolve/", send(10)},
		{"longer than", name, "config.json", "/resolve/", send(1 << 16)},
		{"nothing arrived for 1s", name, "model.safetensors", "/resolve/", stall},
		{"503 Service Unavailable (tried 5 times)", name, "config.json", "/resolve/", status(http.StatusServiceUnavailable)},
		{"does not exist there or is not public", name, "config.json", "/api/", status(http.StatusUnauthorized)},
		{"unreadable", name, "config.json", "/tree/", send(10)},
		{"not a model's name", "../up", "config.json", "/", send(0)},
		{"checksum", hub.MiniLM, "config.json", "/resolve/1110a243", send(612)},
	} {
		t.Run(c.want, func(t *testing.T) {
			dir := t.TempDir()
			err := fetch(t.Context(), http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				if strings.Contains(r.URL.Path, c.broken) {
					c.answer(w, r)
				} else {
					modeltest.Hub(name, folder).ServeHTTP(w, r)
				}
			}), c.model, dir, c.path, nil)
			if err == nil || !strings.Contains(err.Error(), c.want) || strings.Contains(err.Error(), "secret") {
				t.Errorf("got the error %v", err)
			}
			if left, _ := os.ReadDir(dir); len(left) > 0 && !strings.HasPrefix(c.want, "cut short") || vfs.Exists(filepath.Join(dir, c.path)) {
				t.Errorf("left %v", left)
			}
		})
	}
}

func TestCancel(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	err := fetch(ctx, modeltest.Hub(name, modeltest.Tiny(t, 1)), name, t.TempDir(), "model.safetensors", func(_, _ int64) { cancel() })
	if !errors.Is(err, context.Canceled) {
		t.Errorf("got the error %v", err)
	}
}
