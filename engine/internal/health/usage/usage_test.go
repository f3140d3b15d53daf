package usage

import (
	"database/sql"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"ctx/segment/storage/vfs"
)

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func expect(t *testing.T, root string, want ...Day) {
	t.Helper()
	for i := range want {
		want[i].Day = dayOf(time.Now())
	}
	if got, err := Read(root); err != nil || !slices.Equal(got, want) {
		t.Fatalf("got %v, %v; want %v", got, err, want)
	}
}

func TestCountsAreTheSameBeforeAndAfterFolding(t *testing.T) {
	root := filepath.Join(t.TempDir(), "odd ?#% name")
	must(t, os.Mkdir(root, 0o700))
	for round := range int64(2) {
		Count(root, "search", false, time.Millisecond)
		Count(root, "show session", true, time.Microsecond)
		if round == 0 && vfs.Exists(Path(root)) {
			t.Fatal("counting opened SQLite")
		}
		n := round + 1
		want := []Day{{Command: "search", Calls: n, Micros: n * 1000}, {Command: "show session", Calls: n, Failures: n, Micros: n}}
		expect(t, root, want...)
		must(t, Fold(root))
		expect(t, root, want...)
	}
	if info, _ := os.Stat(Path(root)); runtime.GOOS != "windows" && info.Mode().Perm() != 0o600 {
		t.Errorf("mode %v", info.Mode())
	}
}

func TestBounds(t *testing.T) {
	root := t.TempDir()
	must(t, os.WriteFile(logPath(root), []byte(strings.Repeat("2001-01-01 search ok 1\n\x00 torn /a/path 1\n", maxLog/30)), 0o600))
	before, _ := os.Stat(logPath(root))
	Count(root, "search", false, 0)
	if after, _ := os.Stat(logPath(root)); after.Size() != before.Size() {
		t.Error("a full log grew")
	}
	must(t, Fold(root))
	expect(t, root)
}

func TestBusyDatabaseLosesNothing(t *testing.T) {
	root := t.TempDir()
	Count(root, "search", false, 0)
	must(t, Fold(root))
	must(t, use(root, "_txlock=exclusive", func(db *sql.DB) error {
		tx, err := db.Begin()
		must(t, err)
		Count(root, "search", false, 0)
		if Fold(root) != nil || !vfs.Exists(logPath(root)) {
			t.Error("a locked database should leave the log for later")
		}
		return tx.Rollback()
	}))
	must(t, Fold(root))
	expect(t, root, Day{Command: "search", Calls: 2})
}

func TestDamagedDatabaseIsBegunAgain(t *testing.T) {
	root := t.TempDir()
	must(t, os.WriteFile(Path(root), []byte(strings.Repeat("not a database", 100)), 0o600))
	Count(root, "search", false, 0)
	if days, err := Read(root); err == nil || len(days) != 1 {
		t.Errorf("got %v, %v", days, err)
	}
	must(t, Fold(root))
	expect(t, root, Day{Command: "search", Calls: 1})
}

func TestCopyTo(t *testing.T) {
	root, other := t.TempDir(), t.TempDir()
	if err := CopyTo(root, Path(other)); !errors.Is(err, fs.ErrNotExist) {
		t.Fatal(err)
	}
	Count(root, "search", false, 0)
	must(t, Fold(root))
	must(t, CopyTo(root, Path(other)))
	expect(t, other, Day{Command: "search", Calls: 1})
}

func BenchmarkCount(b *testing.B) {
	root := b.TempDir()
	for i := 0; b.Loop(); i++ {
		Count(root, "search", false, time.Millisecond)
		if i%4000 == 0 {
			must(b, os.Remove(logPath(root)))
		}
	}
}
