package corpus

import (
	"bytes"
	"encoding/json"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// generate returns a corpus's manifest and all its transcripts, joined.
func generate(t *testing.T, spec Spec) (m Manifest, all []byte) {
	t.Helper()
	home := t.TempDir()
	m, err := Generate(home, spec)
	if err != nil {
		t.Fatal(err)
	}
	err = filepath.WalkDir(home, func(path string, _ fs.DirEntry, err error) error {
		if err == nil && strings.HasSuffix(path, ".jsonl") {
			var data []byte
			data, err = os.ReadFile(path)
			all = append(all, data...)
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return m, all
}

func TestShapes(t *testing.T) {
	const size = 1_000_000
	for shape, sessions := range map[string][2]int{"mixed": {10, 20}, "huge": {1, 1}, "tiny": {500, 500}} {
		m, all := generate(t, Spec{1, size, shape})
		if m.Sessions < sessions[0] || m.Sessions > sessions[1] || len(all) < size*0.8 || len(all) > size*1.3 {
			t.Errorf("%s: %d sessions in %d bytes", shape, m.Sessions, len(all))
		}
		for line := range bytes.Lines(all) {
			if !json.Valid(line) {
				t.Fatalf("%s: not JSON: %s", shape, line)
			}
		}
		if _, again := generate(t, m.Spec); !bytes.Equal(all, again) {
			t.Errorf("%s: the same seed gave another corpus", shape)
		}
	}
}
