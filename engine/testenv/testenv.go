// Package testenv finds what some tests need from outside the repository. Such
// a test skips where it is missing, but fails in CI.
package testenv

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

// Missing ends a test that lacks what it needs.
func Missing(t testing.TB, err error) {
	t.Helper()
	if os.Getenv("CI") != "" {
		t.Fatalf("required in CI: %v", err)
	}
	t.Skipf("skipped outside CI: %v", err)
}

// Shared returns a path inside the folder of real test data, "shared", which
// lies beside the repository.
func Shared(t testing.TB, parts ...string) string {
	t.Helper()
	root, err := os.Getwd()
	if err != nil {
		t.Fatal(err)
	}
	for filepath.Dir(root) != root {
		if _, err := os.Stat(filepath.Join(root, "go.mod")); err == nil {
			break
		}
		root = filepath.Dir(root)
	}
	path := filepath.Join(root, "..", "shared", filepath.Join(parts...))
	if _, err := os.Stat(path); err != nil {
		Missing(t, err)
	}
	return path
}

// Unpack extracts a .tar.zst from the shared data into a temporary folder.
func Unpack(t testing.TB, parts ...string) string {
	t.Helper()
	archive, dir := Shared(t, parts...), t.TempDir()
	if out, err := exec.Command("tar", "--zstd", "-xf", archive, "-C", dir).CombinedOutput(); err != nil {
		t.Fatalf("unpack %s: %v\n%s", archive, err, out)
	}
	return dir
}
