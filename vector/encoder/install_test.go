package encoder_test

import (
	"bytes"
	"context"
	"errors"
	"math"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"ctx/segment/storage/blob"
	"ctx/segment/storage/vfs"
	"ctx/segment/storage/vfs/faultfs"
	"ctx/vector/encoder"
	"ctx/vector/modeltest"
)

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// edit rewrites a file, which may not exist yet. No result removes it.
func edit(t *testing.T, path string, change func([]byte) []byte) {
	t.Helper()
	data, _ := os.ReadFile(path)
	data = change(data)
	if data == nil {
		check(t, os.Remove(path))
		return
	}
	check(t, os.MkdirAll(filepath.Dir(path), 0o700))
	check(t, os.WriteFile(path, data, 0o600))
}

func replace(from, to string) func([]byte) []byte {
	return func(data []byte) []byte { return bytes.Replace(data, []byte(from), []byte(to), 1) }
}

func installedID(t *testing.T, models string, spec encoder.Spec) string {
	t.Helper()
	check(t, encoder.Install(t.Context(), vfs.OS{}, models, spec, nil))
	m, err := encoder.Open(models, spec)
	check(t, err)
	defer m.Close()
	return m.ID()
}

func TestInstallFromTheHubOnce(t *testing.T) {
	folder, models, spec := modeltest.Tiny(t, 1), t.TempDir(), encoder.Spec{Model: "example/tiny"}
	if _, err := encoder.Open(models, spec); !errors.Is(err, encoder.ErrNotInstalled) {
		t.Fatalf("got the error %v", err)
	}
	server := httptest.NewServer(modeltest.Hub(spec.Model, folder))
	t.Setenv("HF_ENDPOINT", server.URL)
	id := installedID(t, models, spec)
	server.Close()
	if left, _ := os.ReadDir(models); len(left) != 2 || left[0].Name() != "downloads.lock" {
		t.Errorf("the models folder holds %v", left)
	}
	if installedID(t, models, spec) != id || installedID(t, models, encoder.Spec{Model: folder}) != id {
		t.Error("the same weights got another ID")
	}
}

func TestAnInterruptedInstallResumes(t *testing.T) {
	folder, models, spec := modeltest.Tiny(t, 1), t.TempDir(), encoder.Spec{Model: "example/tiny"}
	var resumed atomic.Bool
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Range") != "" {
			resumed.Store(true)
		}
		modeltest.Hub(spec.Model, folder).ServeHTTP(w, r)
	}))
	defer server.Close()
	t.Setenv("HF_ENDPOINT", server.URL)
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	if err := encoder.Install(ctx, vfs.OS{}, models, spec, func(_, _ int64) { cancel() }); !errors.Is(err, context.Canceled) {
		t.Fatalf("got the error %v", err)
	}
	if installedID(t, models, spec) != installedID(t, models, encoder.Spec{Model: folder}) || !resumed.Load() {
		t.Error("the second install started afresh, or gave another model")
	}
}

func TestIDFollowsAllThatDecidesVectors(t *testing.T) {
	folder, models := modeltest.Tiny(t, 1), t.TempDir()
	var ids []string
	for _, spec := range []encoder.Spec{{}, {Pooling: "cls"}, {QueryPrefix: "q: "}, {PassagePrefix: "q: "}} {
		spec.Model = folder
		ids = append(ids, installedID(t, models, spec))
	}
	spec := encoder.Spec{Model: folder}
	edit(t, filepath.Join(folder, "1_Pooling/config.json"), replace("", `{"pooling_mode_cls_token": true, "pooling_mode_mean_tokens": false}`))
	if installedID(t, models, spec) != ids[1] {
		t.Error("the model's own pooling differs from the override")
	}
	check(t, os.Rename(filepath.Join(modeltest.Tiny(t, 2), "model.safetensors"), filepath.Join(folder, "model.safetensors")))
	ids = append(ids, installedID(t, models, spec))
	check(t, os.RemoveAll(folder))
	if installedID(t, models, spec) != ids[4] {
		t.Error("the model went with its folder")
	}
	if distinct := slices.Compact(slices.Sorted(slices.Values(ids))); len(distinct) != len(ids) {
		t.Errorf("IDs repeat: %v", ids)
	}
}

func TestFilesSavedOnWindowsGiveTheSameModel(t *testing.T) {
	spec := encoder.Spec{Model: modeltest.Tiny(t, 1)}
	want := installedID(t, t.TempDir(), spec)
	for _, name := range []string{"config.json", "vocab.txt"} {
		edit(t, filepath.Join(spec.Model, name), func(data []byte) []byte {
			return append([]byte("\ufeff"), bytes.ReplaceAll(data, []byte("\n"), []byte("\r\n"))...)
		})
	}
	if installedID(t, t.TempDir(), spec) != want {
		t.Error("a BOM and CRLF changed the model")
	}
}

func TestUnsupportedModelsSayWhy(t *testing.T) {
	remove := func([]byte) []byte { return nil }
	for _, c := range []struct {
		want, file string
		change     func([]byte) []byte
	}{
		{"no config.json", "config.json", remove},
		{"config.json: invalid", "config.json", replace("{", "{{")},
		{`type is "mpnet"`, "config.json", replace("bert", "mpnet")},
		{`activation is "relu"`, "config.json", replace("gelu", "relu")},
		{"classifier", "config.json", replace("{", `{"architectures": ["BertForSequenceClassification"],`)},
		{"multiples of 16", "config.json", replace(`heads": 2`, `heads": 8`)},
		{"layer.2.attention.self.query.weight in model.safetensors is missing", "config.json", replace(`layers": 2`, `layers": 3`)},
		{"has the shape", "config.json", replace(`size": 64`, `size": 32`)},
		{"has the shape", "config.json", replace(`size": 96`, `size": 48`)},
		{"tokenizer is BPE", "tokenizer.json", replace("", `{"model": {"type": "BPE"}}`)},
		{`lacks the token "<s>"`, "tokenizer.json", replace("", `{"model": {"type": "Unigram", "vocab": [["a", 0]]}}`)},
		{`step of type "Lowercase"`, "tokenizer.json", replace("", `{"model": {"type": "Unigram"}, "normalizer": {"type": "Lowercase"}}`)},
		{"piece 0", "tokenizer.json", replace("", `{"model": {"type": "Unigram", "vocab": [[0, "a"]]}}`)},
		{"neither tokenizer.json nor vocab.txt", "vocab.txt", remove},
		{`lacks the token "[CLS]"`, "vocab.txt", replace("[CLS]", "<s>")},
		{"models.Dense", "modules.json", replace("", `[{"type": "sentence_transformers.models.Dense"}]`)},
		{`"lasttoken" is not`, "1_Pooling/config.json", replace("", `{"pooling_mode_lasttoken": true}`)},
		{"no model.safetensors", "model.safetensors", remove},
		{"Git LFS pointer", "model.safetensors", func([]byte) []byte { return []byte("version https://git-lfs") }},
		{"cut short", "model.safetensors", func(data []byte) []byte { return data[:len(data)-1] }},
		{`type "I32"`, "model.safetensors", replace("F32", "I32")},
		{"NaN", "model.safetensors", func(data []byte) []byte {
			return append(data[:len(data)-4], blob.AsBytes([]float32{float32(math.NaN())})...)
		}},
	} {
		folder, models := modeltest.Tiny(t, 1), t.TempDir()
		edit(t, filepath.Join(folder, c.file), c.change)
		err := encoder.Install(t.Context(), vfs.OS{}, models, encoder.Spec{Model: folder}, nil)
		if left, _ := os.ReadDir(models); !errors.Is(err, encoder.ErrUnsupported) || !strings.Contains(err.Error(), c.want) || len(left) > 0 {
			t.Errorf("want %q, got the error %v and the files %v", c.want, err, left)
		}
	}
}

func TestDamageIsReportedAndInstallMendsIt(t *testing.T) {
	models, spec := t.TempDir(), encoder.Spec{Model: modeltest.Tiny(t, 1)}
	installedID(t, models, spec)
	paths, _ := filepath.Glob(filepath.Join(models, "*"))
	edit(t, paths[0], func(data []byte) []byte {
		clear(data[:4096]) // the first tokens' embeddings
		return data
	})
	query := func() error {
		m, err := encoder.Open(models, spec)
		check(t, err)
		defer m.Close()
		_, err = m.Query("hello")
		return err
	}
	if err := query(); !errors.Is(err, blob.ErrCorrupt) {
		t.Errorf("got the error %v", err)
	}
	installedID(t, models, spec)
	check(t, query())
}

func TestFailedInstallLeavesNoHalfModel(t *testing.T) {
	spec := encoder.Spec{Model: modeltest.Tiny(t, 1)}
	want := installedID(t, t.TempDir(), spec)
	for step := 0; ; step++ {
		fs, models := faultfs.New(faultfs.Crash, step), t.TempDir()
		err := encoder.Install(t.Context(), fs, models, spec, nil)
		if !fs.Fired() {
			check(t, err)
			return
		}
		if m, err := encoder.Open(models, spec); err == nil {
			m.Close()
		} else if !errors.Is(err, encoder.ErrNotInstalled) {
			t.Fatalf("step %d: %v", step, err)
		}
		if installedID(t, models, spec) != want {
			t.Fatalf("step %d: another model", step)
		}
	}
}
