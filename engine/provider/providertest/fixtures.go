package providertest

import (
	"database/sql"
	"encoding/binary"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"ctx/engine/provider"
)

// Load writes files into a new home folder, and imports it.
func Load(t testing.TB, p *provider.Provider, files map[string]string) *Archive {
	t.Helper()
	home := t.TempDir()
	for path, content := range files {
		Write(t, home, path, content)
	}
	return New(t).Import(p, home)
}

// Golden compares an archive's ids, and what they stand for, with a file in
// testdata. Ids are for ever: a line there may be added, but its id never changed.
func Golden(t *testing.T, name string, a *Archive) {
	t.Helper()
	got, path := a.Listing(name), filepath.Join("testdata", name+".golden")
	if os.Getenv("UPDATE") != "" {
		Write(t, "", path, got)
	}
	if want, err := os.ReadFile(path); err != nil || got != string(want) {
		t.Errorf("differs from %s (%v); UPDATE=1 writes it:\n%s", path, err, got)
	}
}

// OneLine joins a record that a test spreads over lines.
func OneLine(text string) string { return strings.ReplaceAll(text, "\n", "") + "\n" }

// LiveDatabase makes a database that stays open, as its agent would keep it, and
// returns a function that runs statements on it.
func LiveDatabase(t testing.TB, home, name, schema string) func(statement string, arguments ...any) {
	t.Helper()
	db, err := sql.Open("sqlite", filepath.ToSlash(Write(t, home, name, "")))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { db.Close() })
	run := func(statement string, arguments ...any) {
		t.Helper()
		if _, err := db.Exec(statement, arguments...); err != nil {
			t.Fatal(err)
		}
	}
	db.SetMaxOpenConns(1)
	run(`PRAGMA journal_mode = WAL; PRAGMA synchronous = OFF;` + schema)
	return run
}

// ProtoField returns a protobuf field that holds some bytes.
func ProtoField(tag uint64, parts ...string) string {
	content := strings.Join(parts, "")
	return string(binary.AppendUvarint(binary.AppendUvarint(nil, tag<<3|2), uint64(len(content)))) + content
}

// LoadLines imports a log of some lines, and checks that importing it as each line
// arrives gives the same.
func LoadLines(t testing.TB, p *provider.Provider, path string, lines ...string) *Archive {
	t.Helper()
	home, growing, content := t.TempDir(), New(t), ""
	for _, line := range lines {
		content += OneLine(line)
		Write(t, home, path, content)
		growing.Import(p, home)
	}
	whole := New(t).Import(p, home)
	Equal(t, growing, whole)
	if problems := whole.Problems(); len(problems) > 0 {
		t.Errorf("the log has problems: %v", problems)
	}
	return whole
}

// WantTexts checks a list of texts.
func WantTexts(t testing.TB, got []string, want ...string) {
	t.Helper()
	if !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
