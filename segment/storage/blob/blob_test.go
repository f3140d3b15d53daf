package blob

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"testing"

	"ctx/segment/storage/vfs"
	"ctx/segment/storage/vfs/faultfs"
)

var testFormat = Format{"test", 3}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func write(fs vfs.FS, dir string, body []byte) (Draft, error) {
	w := Create(fs, dir, testFormat)
	w.Put("odd", []byte("abc"))
	w.Put("empty", nil)
	w.Put("numbers", AsBytes([]uint64{7, 1 << 40}))
	w.Put("body", body)
	return w.Finish()
}

func pattern(n int) []byte { return bytes.Repeat([]byte("0123456"), n/7+1)[:n] }

func TestSectionsReadBack(t *testing.T) {
	for _, size := range []int{0, 1, pageSize - 2*alignment, pageSize, bufferSize - 2*alignment, 2*bufferSize + 5} {
		draft := must(write(vfs.OS{}, t.TempDir(), pattern(size)))
		f := must(Open(draft.Path, testFormat))
		f.Release()
		if string(f.Section("odd").All()) != "abc" || f.Section("empty").Len()+f.Section("absent").Len() != 0 ||
			At[uint64](f.Section("numbers"), 1) != 1<<40 || !bytes.Equal(f.Section("body").All(), pattern(size)) || f.Size() != draft.Size {
			t.Errorf("with a body of %d bytes, the file does not read back", size)
		}
		if err := Guard(func() error { f.Section("odd").Bytes(2, 2); return nil }); !errors.Is(err, ErrCorrupt) {
			t.Errorf("reading past a section: %v", err)
		}
		f.Close()
	}
}

func TestNameFollowsContent(t *testing.T) {
	name := func(body string) string { return must(write(vfs.OS{}, t.TempDir(), []byte(body))).Name }
	if first := name("a"); first != name("a") || first == name("b") || filepath.Ext(first) != ".test" {
		t.Errorf("names: %s, %s, %s", first, name("a"), name("b"))
	}
}

func TestOtherVersion(t *testing.T) {
	if err := Check(must(write(vfs.OS{}, t.TempDir(), nil)).Path, Format{"test", 4}); !errors.Is(err, ErrVersion) {
		t.Errorf("got %v", err)
	}
}

func TestEveryFlipAndCutIsFound(t *testing.T) {
	path := must(write(vfs.OS{}, t.TempDir(), pattern(50))).Path
	good := must(os.ReadFile(path))
	for at := range good {
		flipped := slices.Clone(good)
		flipped[at] ^= 1 << (at % 8)
		for _, bad := range [][]byte{flipped, good[:at]} {
			if err := errors.Join(os.WriteFile(path, bad, 0o600), Check(path, testFormat)); !errors.Is(err, ErrCorrupt) {
				t.Fatalf("damage at byte %d of %d: %v", at, len(bad), err)
			}
		}
	}
}

func TestFileCutWhileOpen(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("Windows does not let a mapped file shrink")
	}
	path := must(write(vfs.OS{}, t.TempDir(), pattern(bufferSize))).Path
	f := must(Open(path, testFormat))
	defer f.Close()
	var corrupt *CorruptError
	if err := errors.Join(os.Truncate(path, 0), f.Verify()); !errors.As(err, &corrupt) || corrupt.Path != path {
		t.Errorf("got %v", err)
	}
}

func TestGuardLetsBugsThrough(t *testing.T) {
	defer func() {
		if r := recover(); r != "bug" {
			t.Errorf("recovered %v", r)
		}
	}()
	_ = Guard(func() error { panic("bug") })
}

func TestFailedWriteLeavesNothing(t *testing.T) {
	for step := 0; ; step++ {
		fs, dir := faultfs.New(faultfs.Error, step), t.TempDir()
		_, err := write(fs, dir, pattern(2*bufferSize))
		if !fs.Fired() {
			break
		}
		if left := must(os.ReadDir(dir)); err == nil || len(left) > 0 {
			t.Errorf("step %d: error %v, files %v", step, err, left)
		}
	}
}
