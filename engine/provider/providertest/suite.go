package providertest

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"io/fs"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"testing"
	"time"

	"ctx/engine/provider"
	"ctx/engine/record"
	"ctx/engine/testenv"
	"ctx/segment/storage/vfs"
)

// Sample is a home folder, and a file that says what it holds.
type Sample struct {
	Home  string
	Truth string // a truth.json or an expect.json; may be empty
}

// Samples returns the provider's samples in the shared data: the recordings
// histories/NAME and histories/NAME-VERSION, and providers/samples/NAME.
func Samples(t testing.TB, name string) []Sample {
	var samples []Sample
	shared := testenv.Shared(t)
	for _, pattern := range []string{"histories/%s/truth.json", "histories/%s-[0-9]*/truth.json", "providers/samples/%s/expect.json"} {
		truths, _ := filepath.Glob(provider.Under(shared, fmt.Sprintf(pattern, name)))
		for _, truth := range truths {
			home := filepath.Join(filepath.Dir(truth), "home")
			if !vfs.Exists(home) {
				home = filepath.Dir(truth)
			}
			samples = append(samples, Sample{home, truth})
		}
	}
	return samples
}

// Check holds a provider to the rules on a copy of a sample. Among all the
// providers, it must be the one that the sample's files are detected as.
func Check(t *testing.T, p *provider.Provider, all []*provider.Provider, sample Sample) {
	home := t.TempDir()
	if err := os.CopyFS(home, os.DirFS(sample.Home)); err != nil {
		t.Fatal(err)
	}
	before := Snapshot(t, home)
	whole := New(t).Import(p, home)
	if len(whole.Events) == 0 {
		t.Fatalf("no events in %d sources", len(whole.Cursors))
	}
	if problems := whole.Problems(); len(problems) > 0 {
		t.Errorf("a healthy sample has problems: %v", problems)
	}
	checkShape(t, whole)
	checkTruth(t, whole, sample.Truth)

	sent := whole.Sent
	whole.Import(p, home)
	if whole.Sent != sent {
		t.Errorf("a second read sent %d events", whole.Sent-sent)
	}
	checkSame(t, "a read from the start", New(t).Import(p, home), whole)
	checkDetected(t, p, all, home, whole)
	if !maps.Equal(Snapshot(t, home), before) {
		t.Error("reading changed the agent's folder")
	}

	sources, _ := p.Find(home)
	random := rand.New(rand.NewPCG(1, 2))
	for _, source := range sources {
		files, _ := os.ReadDir(source.Path) // it is seldom a folder
		if files == nil {
			checkCuts(t, source, random)
		}
		for _, file := range files {
			part := source
			part.Path = filepath.Join(source.Path, file.Name())
			if found, _ := provider.Detect([]*provider.Provider{p}, part.Path); len(found) > 0 && !file.IsDir() {
				checkCuts(t, part, random)
			}
		}
	}
}

// Snapshot returns the change time and a sum of the content of each file in a folder.
func Snapshot(t testing.TB, folder string) map[string]string {
	files := map[string]string{}
	err := filepath.WalkDir(folder, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		info, err := entry.Info()
		if err != nil {
			return err
		}
		content, err := os.ReadFile(path)
		files[path] = fmt.Sprint(info.ModTime(), sha256.Sum256(content))
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return files
}

// checkShape checks what the rest of ctx takes for granted about an event.
func checkShape(t *testing.T, a *Archive) {
	if len(a.Clashes) > 0 {
		t.Errorf("different events share the keys %q", a.Clashes)
	}
	for _, e := range a.Events {
		switch {
		case e.Key == "" || e.Native == "" || e.Role == 0 || e.Type == 0:
			t.Errorf("event lacks a key, session, role or type: %+v", e)
		case e.Type == record.ToolCall && (e.Tool == "" || e.Arguments != "" && e.Text != ""):
			t.Errorf("a call needs a tool, and no text beside its arguments: %+v", e)
		case e.Time != 0 && (e.Time < 1e12 || e.Time > 1e13):
			t.Errorf("the time is not in milliseconds: %+v", e)
		}
	}
}

func checkDetected(t *testing.T, p *provider.Provider, all []*provider.Provider, home string, whole *Archive) {
	detected, err := provider.Detect(all, home)
	if err != nil {
		t.Error(err)
	}
	for path := range whole.Cursors {
		i := slices.IndexFunc(detected, func(s provider.Source) bool { return s.Path == path })
		if i < 0 {
			t.Errorf("%s is not detected", path)
		} else if detected[i].Provider != p {
			t.Errorf("%s is detected as %s", path, detected[i].Provider.Name)
		}
	}
}

// checkCuts cuts a source short at random bytes and then lets it grow back. No
// read may panic, and the pieces must add up to the whole.
func checkCuts(t *testing.T, source provider.Source, random *rand.Rand) {
	content, err := os.ReadFile(source.Path)
	if err != nil {
		t.Fatal(err)
	}
	now := time.Now() // some formats have no time but the file's
	read := func(a *Archive, size int) *Archive {
		if err := os.Chtimes(Write(t, "", source.Path, string(content[:size])), now, now); err != nil {
			t.Fatal(err)
		}
		a.Import(source.Provider, source.Path)
		if a.Problems()[provider.ReaderFailed] > 0 {
			t.Errorf("%s cut at byte %d: the reader panicked", source.Path, size)
		}
		return a
	}
	whole, pieces := read(New(t), len(content)), New(t)
	cuts := make([]int, 12)
	for i := range cuts {
		cuts[i] = random.IntN(len(content) + 1)
	}
	slices.Sort(cuts)
	log := source.Format.Reader.IsLog()
	for _, cut := range slices.Compact(cuts) {
		read(pieces, cut)
		if log && bytes.HasPrefix(content, []byte("{")) {
			lines := bytes.LastIndexByte(content[:cut], '\n') + 1
			if offset := pieces.Cursors[source.Path].Offset; offset < uint64(lines) {
				t.Errorf("%s cut at byte %d: read to %d, though its lines end at %d", source.Path, cut, offset, lines)
			}
		}
	}
	read(pieces, len(content))
	if !log {
		checkHolds(t, source.Path+" after being cut", pieces, whole)
		return
	}
	checkSame(t, source.Path+" in pieces", pieces, whole)
	if pieces.Sent-pieces.Recounted > whole.Sent && !slices.Contains(cuts, len(content)) {
		t.Errorf("%s sent %d events in pieces and %d at once", source.Path, pieces.Sent, whole.Sent)
	}
}

// checkHolds checks that got has every event of want.
func checkHolds(t testing.TB, what string, got, want *Archive) {
	t.Helper()
	for _, e := range want.Events {
		if i, ok := got.index[[2]string{e.Native, e.Key}]; !ok {
			t.Fatalf("%s lacks\n%+v", what, e)
		} else if !got.Events[i].Same(e) {
			t.Fatalf("%s has\n%+v\nwant\n%+v", what, got.Events[i], e)
		}
	}
}

func checkSame(t testing.TB, what string, got, want *Archive) {
	t.Helper()
	checkHolds(t, what, got, want)
	checkHolds(t, "the reverse of "+what, want, got)
	for native, s := range want.Sessions {
		if !reflect.DeepEqual(got.Sessions[native], s) {
			t.Errorf("%s has session\n%+v\nwant\n%+v", what, got.Sessions[native], s)
		}
	}
	if !maps.Equal(got.Problems(), want.Problems()) {
		t.Errorf("%s has problems %v, want %v", what, got.Problems(), want.Problems())
	}
}

// Equal checks that two archives have the same events, sessions and problems.
func Equal(t testing.TB, got, want *Archive) {
	t.Helper()
	checkSame(t, "the archive", got, want)
}
