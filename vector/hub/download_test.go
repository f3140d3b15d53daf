package hub_test

import (
	"bytes"
	"context"
	"errors"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"ctx/segment/storage/vfs"
	"ctx/vector/hub"
	"ctx/vector/modeltest"
)

const weights = "model.safetensors"

// scriptedHub serves a tiny model, but answers the first requests for its weights from a script.
type scriptedHub struct {
	honest       http.Handler
	content      []byte
	address, dir string
	stall        time.Duration

	mu     sync.Mutex
	script []http.HandlerFunc
	ranges []string // of each request for the weights
}

func newScriptedHub(t *testing.T) *scriptedHub {
	folder := modeltest.Tiny(t, 1)
	content, err := os.ReadFile(filepath.Join(folder, weights))
	if err != nil {
		t.Fatal(err)
	}
	h := &scriptedHub{honest: modeltest.Hub(name, folder), content: content, dir: t.TempDir()}
	server := httptest.NewServer(h)
	t.Cleanup(server.Close)
	h.address = server.URL
	return h
}

func (h *scriptedHub) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	answer := h.honest
	h.mu.Lock()
	if strings.HasSuffix(r.URL.Path, weights) {
		h.ranges = append(h.ranges, r.Header.Get("Range"))
		if len(h.script) > 0 {
			answer, h.script = h.script[0], h.script[1:]
		}
	}
	h.mu.Unlock()
	answer.ServeHTTP(w, r)
}

func (h *scriptedHub) fetch(ctx context.Context) error {
	repo, err := hub.Client{Endpoint: h.address, Stall: h.stall, Pause: time.Millisecond}.Resolve(ctx, name)
	if err != nil {
		return err
	}
	return repo.Fetch(ctx, vfs.OS{}, h.dir, []string{weights}, nil)
}

// expectWeights fetches, and checks the file and the ranges that were asked for.
func (h *scriptedHub) expectWeights(t *testing.T, ranges ...string) {
	t.Helper()
	if err := h.fetch(t.Context()); err != nil {
		t.Fatal(err)
	}
	got, _ := os.ReadFile(filepath.Join(h.dir, weights))
	left, _ := os.ReadDir(h.dir)
	h.mu.Lock()
	defer h.mu.Unlock()
	if !bytes.Equal(got, h.content) || len(left) != 1 || !slices.Equal(h.ranges, ranges) {
		t.Errorf("got %d of %d bytes and the files %v, by the ranges %q; want %q", len(got), len(h.content), left, h.ranges, ranges)
	}
}

// cutAt sends the content from one byte to another, and drops the connection.
func (h *scriptedHub) cutAt(from, to int) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		if from > 0 {
			w.WriteHeader(http.StatusPartialContent)
		}
		_, _ = w.Write(h.content[from:to])
		_ = http.NewResponseController(w).Flush()
		panic(http.ErrAbortHandler)
	}
}

func busy(status int, retryAfter string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Retry-After", retryAfter)
		w.WriteHeader(status)
	}
}

func TestABrokenTransferResumesWhileItGains(t *testing.T) {
	h := newScriptedHub(t)
	for i := range 6 {
		h.script = append(h.script, h.cutAt(i*100, i*100+100))
	}
	h.expectWeights(t, "", "bytes=100-", "bytes=200-", "bytes=300-", "bytes=400-", "bytes=500-", "bytes=600-")
}

func TestAStalledTransferResumes(t *testing.T) {
	h := newScriptedHub(t)
	h.stall = 2 * time.Second
	h.script = append(h.script, func(w http.ResponseWriter, r *http.Request) {
		_, _ = w.Write(h.content[:100])
		_ = http.NewResponseController(w).Flush()
		<-r.Context().Done()
	})
	h.expectWeights(t, "", "bytes=100-")
}

func TestAServerWithoutRangesStartsAgain(t *testing.T) {
	h := newScriptedHub(t)
	h.script = append(h.script, h.cutAt(0, 100), func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write(h.content) })
	h.expectWeights(t, "", "bytes=100-")
}

func TestAnEarlierRunsBytesAreUsedOnlyIfRight(t *testing.T) {
	for _, c := range []struct {
		name, suffix string
		content      func(right []byte) []byte
		ranges       []string
	}{
		{"a beginning", ".part", func(right []byte) []byte { return right[:100] }, []string{"bytes=100-"}},
		{"all, not yet renamed", ".part", bytes.Clone, nil},
		{"the file", "", bytes.Clone, nil},
		{"a wrong beginning", ".part", func([]byte) []byte { return make([]byte, 100) }, []string{"bytes=100-", ""}},
		{"too much", ".part", func(right []byte) []byte { return slices.Concat(right, right) }, []string{""}},
		{"a wrong file", "", func(right []byte) []byte { return make([]byte, len(right)) }, []string{""}},
	} {
		t.Run(c.name, func(t *testing.T) {
			h := newScriptedHub(t)
			if err := os.WriteFile(filepath.Join(h.dir, weights+c.suffix), c.content(h.content), 0o600); err != nil {
				t.Fatal(err)
			}
			h.expectWeights(t, c.ranges...)
		})
	}
}

func TestABusyServerIsGivenTheTimeThatItAsksFor(t *testing.T) {
	h, start := newScriptedHub(t), time.Now()
	h.script = append(h.script, busy(http.StatusTooManyRequests, "1"), busy(http.StatusServiceUnavailable, "soon"))
	h.expectWeights(t, "", "", "")
	if waited := time.Since(start); waited < time.Second {
		t.Errorf("it waited %s", waited)
	}
}

func TestALongWaitIsRefusedAndAShortOneCanBeCancelled(t *testing.T) {
	h := newScriptedHub(t)
	date := time.Now().Add(2 * time.Hour).UTC().Format(http.TimeFormat)
	h.script = append(h.script, busy(http.StatusTooManyRequests, date), busy(http.StatusTooManyRequests, "200"))
	if err := h.fetch(t.Context()); err == nil || !strings.Contains(err.Error(), "429 Too Many Requests, and asks to wait for") {
		t.Errorf("got the error %v", err)
	}
	ctx, cancel := context.WithTimeout(t.Context(), 200*time.Millisecond)
	defer cancel()
	if err := h.fetch(ctx); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("got the error %v", err)
	}
}

func TestTheTokenStaysWithTheHub(t *testing.T) {
	t.Setenv("HF_TOKEN", " letmein\n")
	h, seen := newScriptedHub(t), make(chan string, 3)
	storage := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		seen <- r.Header.Get("Authorization")
		_, _ = w.Write(h.content)
	}))
	defer storage.Close()
	redirect := func(to string) http.HandlerFunc {
		return func(w http.ResponseWriter, r *http.Request) {
			seen <- r.Header.Get("Authorization")
			http.Redirect(w, r, to, http.StatusFound)
		}
	}
	h.script = append(h.script, redirect("/moved/"+weights), redirect(storage.URL), busy(http.StatusUnauthorized, ""))
	h.expectWeights(t, "", "")
	if got := []string{<-seen, <-seen, <-seen}; !slices.Equal(got, []string{"Bearer letmein", "Bearer letmein", ""}) {
		t.Errorf("the hub, the hub again and its storage got %q", got)
	}
	h.dir = t.TempDir()
	if err := h.fetch(t.Context()); err == nil || !strings.Contains(err.Error(), "HF_TOKEN is wrong") || strings.Contains(err.Error(), "letmein") {
		t.Errorf("got the error %v", err)
	}
}

func TestOfflineAsksNothing(t *testing.T) {
	t.Setenv("HF_HUB_OFFLINE", "true")
	unasked := http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { t.Errorf("asked for %s", r.URL) })
	for _, model := range []string{name, hub.Granite} {
		if err := fetch(t.Context(), unasked, model, t.TempDir(), weights, nil); err == nil || !strings.Contains(err.Error(), "HF_HUB_OFFLINE") {
			t.Errorf("%s: got the error %v", model, err)
		}
	}
	t.Setenv("HF_HUB_OFFLINE", "0")
	newScriptedHub(t).expectWeights(t, "")
}
