// Package shelf publishes generations of immutable files in one folder. Core,
// the vectors and attribution each keep a shelf.
//
// What is always true:
//
//   - The manifest with the highest number is the shelf's state. It is never
//     overwritten.
//   - A file is durable under its final name before a manifest names it.
//   - A file is removed only after a durable manifest has stopped naming it.
//
// So a crash leaves the old generation or the new. Readers take no lock: one
// that finds a file missing has raced with a clean-up, and reads the manifest again.
// Writers build drafts without the lock and hold it only to publish.
//
// Windows cannot remove a file that a reader has open, so there a file may
// outlive its generation. The next publication, or Tidy, removes it.
package shelf

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"ctx/segment/storage/blob"
	"ctx/segment/storage/vfs"
)

const (
	manifestPrefix = "manifest-"
	lockName       = "lock"
	lockWait       = 20 * time.Second
)

// ErrBusy means that another writer held the lock for too long. Trying again is safe.
var ErrBusy = errors.New("the store is busy with another writer; try again")

// Shelf is a folder of generations.
type Shelf struct {
	FS  vfs.FS
	Dir string
}

// Path returns where the named file is.
func (s Shelf) Path(name string) string { return filepath.Join(s.Dir, name) }

// ManifestPath returns where a generation's manifest is.
func (s Shelf) ManifestPath(generation uint64) string {
	return s.Path(fmt.Sprintf("%s%012d", manifestPrefix, generation))
}

func (s Shelf) list() ([]string, error) {
	dir, err := os.Open(s.Dir)
	if err != nil {
		return nil, err
	}
	defer dir.Close()
	return dir.Readdirnames(-1)
}

// Latest returns the number of the current generation, or 0 if there is none.
func (s Shelf) Latest() (uint64, error) {
	var latest uint64
	// A listing can miss both a manifest being added and the one being removed.
	for try := 0; try < 3 && latest == 0; try++ {
		names, err := s.list()
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return 0, err
		}
		for _, name := range names {
			if digits, ok := strings.CutPrefix(name, manifestPrefix); ok {
				number, _ := strconv.ParseUint(digits, 10, 64)
				if name == filepath.Base(s.ManifestPath(number)) { // or else a stray file
					latest = max(latest, number)
				}
			}
		}
	}
	return latest, nil
}

// Read calls open with the current manifest, which is the zero Manifest on an
// empty shelf. If open meets a missing file and a newer generation has been published, Read
// calls it again with the newer manifest.
func (s Shelf) Read(open func(Manifest) error) error {
	generation, err := s.Latest()
	for err == nil {
		err = s.read(generation, open)
		if !MayBeRemoved(err) {
			break
		}
		if latest, listErr := s.Latest(); latest != generation {
			generation, err = latest, listErr
		}
	}
	return err
}

// MayBeRemoved reports an error that a reader gets for a file that a writer has
// removed or, on Windows, is removing.
func MayBeRemoved(err error) bool { return errors.Is(err, fs.ErrNotExist) || vfs.InUse(err) }

func (s Shelf) read(generation uint64, open func(Manifest) error) error {
	if generation == 0 {
		return open(Manifest{})
	}
	data, err := vfs.ReadFile(s.ManifestPath(generation))
	if err != nil {
		return err
	}
	m, ok := Decode(data)
	if !ok {
		return &blob.CorruptError{Path: s.ManifestPath(generation), Reason: "it fails its checksum"}
	}
	m.Generation = generation
	return open(m)
}

// Locked runs write while holding the shelf's lock, which the operating system
// releases if the process dies.
func (s Shelf) Locked(ctx context.Context, write func() error) error {
	return Locked(ctx, s.Path(lockName), write)
}

// Locked runs write while holding the lock on the file at path.
func Locked(ctx context.Context, path string, write func() error) error {
	waiting, cancel := context.WithTimeoutCause(ctx, lockWait, ErrBusy)
	defer cancel()
	lock := flock.New(path, flock.SetFlag(os.O_CREATE|os.O_RDWR))
	if _, err := lock.TryLockContext(waiting, time.Millisecond); err != nil {
		if cause := context.Cause(waiting); cause != nil {
			return cause
		}
		return err
	}
	defer lock.Close()
	return write()
}

// UnlessLocked is like Locked, but does nothing if someone holds the lock.
func UnlessLocked(path string, write func() error) error {
	lock := flock.New(path, flock.SetFlag(os.O_CREATE|os.O_RDWR))
	defer lock.Close()
	if taken, err := tryLock(lock); !taken {
		return err
	}
	return write()
}

// IsLocked reports that someone holds the lock on the file at path for more than a moment.
func IsLocked(path string) bool {
	isFree := false
	err := UnlessLocked(path, func() error {
		isFree = true
		return nil
	})
	return !isFree && err == nil
}

// tryLock tries for a moment. It counts tries and sets no deadline, which on a
// busy machine could pass before the first.
func tryLock(lock *flock.Flock) (taken bool, err error) {
	for range 20 {
		if taken, err := lock.TryLock(); taken || err != nil {
			return taken, err
		}
		time.Sleep(time.Millisecond)
	}
	return false, nil
}

// Probe returns the error that a writer would meet in opening the lock. It creates nothing.
func (s Shelf) Probe() error {
	lock, err := os.OpenFile(s.Path(lockName), os.O_RDWR, 0)
	if err != nil {
		return err
	}
	return lock.Close()
}

// Publish makes m the current generation and removes what it no longer names.
// The caller holds the lock, has numbered m after the latest generation, and
// passes the drafts of the files that are new in m.
func (s Shelf) Publish(m Manifest, drafts ...blob.Draft) error {
	if err := s.place(drafts); err != nil {
		return err
	}
	if len(drafts) > 0 {
		if err := s.FS.SyncDir(s.Dir); err != nil {
			return err
		}
	}
	if err := vfs.WriteFile(s.FS, s.ManifestPath(m.Generation), bytes.NewReader(m.Encode())); err != nil {
		return err
	}
	_, _ = s.sweep(m, AbandonedAfter) // the next publication tries again
	return nil
}

// Discard removes drafts that were not published. It skips those that were.
func (s Shelf) Discard(drafts ...blob.Draft) {
	for _, d := range drafts {
		if _, err := os.Lstat(d.Path); err == nil {
			_ = s.FS.Remove(d.Path) // a leftover is swept later
		}
	}
}

// Owns reports whether a shelf could have given a file that name. Other files
// in its folder are someone else's, and are left alone.
func Owns(name string) bool {
	return blob.IsName(name) || name == lockName || strings.HasPrefix(name, manifestPrefix) || strings.HasPrefix(name, vfs.TempPrefix)
}
