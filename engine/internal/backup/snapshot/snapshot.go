// Package snapshot keeps the copies of Core that a data root holds.
//
//	snapshots/20270102T104620.123Z          rolling: taken when due, and rotated
//	snapshots/20270102T104620.123Z.backup   made on request, and kept
//	core.pre-restore-1798886780             a store that a restore replaced, kept
//
// Each is an archive.Copy, with the forget ledger, the settings and the usage
// counts beside its packs. It is built under a temporary name and renamed, so
// it is whole or absent. Copies share packs by hard links, so each costs only
// its new bytes, and can still be moved away alone.
package snapshot

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"ctx/engine/internal/archive"
	"ctx/engine/internal/rootfiles"
	"ctx/segment/storage/vfs"
)

// Kind says why a copy was made.
type Kind string

// The kinds.
const (
	Rolling    Kind = "rolling"
	Backup     Kind = "backup"
	PreRestore Kind = "pre-restore"
)

const (
	timeLayout   = "20060102T150405.000Z"
	backupSuffix = "." + string(Backup)
)

// Entry is one copy, as its name describes it.
type Entry struct {
	Name  string    `json:"name"`
	Path  string    `json:"path"`
	Kind  Kind      `json:"kind"`
	Taken time.Time `json:"taken_at"`
}

// Manager looks after the copies in one data root.
type Manager struct {
	FS    vfs.FS
	Root  string
	Store *archive.Store
	// Extras adds to a new copy what it holds besides Core.
	Extras func(dir string) error
}

// Dir is the folder of the snapshots.
func (mg Manager) Dir() string { return filepath.Join(mg.Root, rootfiles.Snapshots) }

// List returns the root's copies, newest first.
func (mg Manager) List() ([]Entry, error) {
	snapshots, err := ListIn(mg.Dir())
	replaced, rootErr := ListIn(mg.Root)
	all := slices.Concat(
		snapshots,
		mg.exportedInside(),
		slices.DeleteFunc(replaced, func(e Entry) bool { return e.Kind != PreRestore }),
	)
	all = append(all, mg.unlisted(all)...)
	slices.SortStableFunc(all, newestFirst)
	return all, cmp.Or(err, rootErr)
}

func newestFirst(a, b Entry) int { return b.Taken.Compare(a.Taken) }

// ListIn returns the copies in any folder, newest first.
func ListIn(dir string) (all []Entry, err error) {
	entries, err := os.ReadDir(dir)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	for _, entry := range entries {
		if e, ok := parse(dir, entry.Name()); ok && entry.IsDir() {
			all = append(all, e)
		}
	}
	slices.SortFunc(all, newestFirst)
	return all, err
}

func parse(dir, name string) (Entry, bool) {
	e := Entry{Name: name, Path: filepath.Join(dir, name), Kind: Rolling}
	if digits, ok := strings.CutPrefix(name, rootfiles.PreRestorePrefix); ok {
		seconds, err := strconv.ParseInt(digits, 10, 64)
		e.Kind, e.Taken = PreRestore, time.Unix(seconds, 0).UTC()
		return e, err == nil
	}
	stamp, isBackup := strings.CutSuffix(name, backupSuffix)
	if isBackup {
		e.Kind = Backup
	}
	var err error
	e.Taken, err = time.Parse(timeLayout, stamp)
	return e, err == nil
}

// NewPath returns an unused path in dir for a copy made now.
func NewPath(dir string, kind Kind) string {
	for at := time.Now().UTC(); ; at = at.Add(time.Second) {
		name := at.Format(timeLayout)
		switch kind {
		case Backup:
			name += backupSuffix
		case PreRestore:
			name = rootfiles.PreRestorePrefix + strconv.FormatInt(at.Unix(), 10)
		}
		if _, err := os.Lstat(filepath.Join(dir, name)); err != nil {
			return filepath.Join(dir, name)
		}
	}
}

// Open reads a copy's manifest.
func (mg Manager) Open(e Entry) (*archive.Copy, error) { return archive.OpenCopy(mg.FS, e.Path) }
