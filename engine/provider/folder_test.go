package provider_test

import (
	"iter"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"ctx/engine/provider"
	"ctx/engine/provider/providertest"
)

func TestFolderGivesChangedFilesInOrder(t *testing.T) {
	var got []string
	p := &provider.Provider{Name: "test", Formats: []provider.Format{{
		Files: []string{"*.event"},
		Reader: provider.Folder(func(_ *provider.Output, files iter.Seq2[string, string]) {
			for _, text := range files {
				got = append(got, text)
			}
		}),
	}}}
	home, a := t.TempDir(), providertest.New(t)
	write := func(name, text string, second int64) {
		at := time.Unix(second, 0)
		if err := os.Chtimes(providertest.Write(t, home, filepath.Join("s", name), text), at, at); err != nil {
			t.Fatal(err)
		}
	}
	expect := func(why, want string) {
		t.Helper()
		got = nil
		a.Import(p, home)
		if strings.Join(got, " ") != want || len(a.Cursors) != 1 {
			t.Errorf("%s: read %q from %d sources, want %q", why, got, len(a.Cursors), want)
		}
	}
	write("1.event", "a", 1)
	write("2.event", "bbbb", 2)
	write("notes.txt", "other", 2)
	expect("at first", "a bbbb")
	expect("unchanged", "")
	write("3.event", "c", 3)
	expect("one more, and the newest again", "bbbb c")
	write("0.event", "restored", 1)
	expect("one with an old time", "restored a bbbb c")
}
