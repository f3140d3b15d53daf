// Package modeltest gives tests a sentence model: the real one, or a tiny one
// that needs no network.
package modeltest

import (
	"cmp"
	"os"
	"path/filepath"
	"testing"

	"github.com/gofrs/flock"

	"ctx/engine/testenv"
	"ctx/segment/storage/vfs"
	"ctx/vector/encoder"
)

// Dir returns a folder that holds the default model, for encoder.Spec.Model.
// It is shared between tests: do not change it.
func Dir(t testing.TB) string {
	t.Helper()
	return Named(t, encoder.Default)
}

// Named is Dir for any model on the hub. It downloads into the user's cache
// folder once, and ends the test with testenv.Missing if it cannot.
func Named(t testing.TB, name string) string {
	t.Helper()
	cache, err := os.UserCacheDir()
	if err != nil {
		testenv.Missing(t, err)
	}
	dir := filepath.Join(cache, "ctx-test-models", filepath.FromSlash(name))
	lock := flock.New(dir + ".lock") // the tests of several packages run at once
	if err := cmp.Or(os.MkdirAll(dir, 0o700), lock.Lock()); err != nil {
		testenv.Missing(t, err)
	}
	defer lock.Close()
	// Each file appears whole, and the weights come last.
	if _, err := os.Stat(filepath.Join(dir, "model.safetensors")); err != nil {
		if err := encoder.Download(t.Context(), vfs.OS{}, dir, name, nil); err != nil {
			testenv.Missing(t, err)
		}
	}
	return dir
}

// Open installs a model in a temporary folder and opens it until the test ends.
func Open(t testing.TB, spec encoder.Spec) *encoder.Model {
	t.Helper()
	models := t.TempDir()
	if err := encoder.Install(t.Context(), vfs.OS{}, models, spec, nil); err != nil {
		t.Fatal(err)
	}
	m, err := encoder.Open(models, spec)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(m.Close)
	return m
}
