package daemon

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"time"

	"ctx/engine/internal/rootfiles"
)

// ErrRunning means that another daemon owns the root.
var ErrRunning = errors.New("a daemon is already running")

// Owner is what daemon.lock holds, as JSON.
type Owner struct {
	PID       int    `json:"pid"`
	StartedAt int64  `json:"started_at_unix"`
	Version   string `json:"version"`
	// Store is the folder of Core as the daemon opened it.
	Store FileID `json:"store"`
}

// FileID tells a file or folder from another that has taken its name.
type FileID struct {
	Device uint64 `json:"device"`
	Inode  uint64 `json:"inode"`
}

// identifyPath returns the FileID of what is at path now.
func identifyPath(path string) (FileID, error) {
	f, err := os.Open(path)
	if err != nil {
		return FileID{}, err
	}
	defer f.Close()
	return identify(f)
}

// StoreReplaced reports that dir is no longer the store that the daemon opened.
func (o Owner) StoreReplaced(dir string) bool {
	now, err := identifyPath(dir)
	return errors.Is(err, os.ErrNotExist) || err == nil && now != o.Store
}

// LockPath returns where a root's lock is.
func LockPath(root string) string { return filepath.Join(root, rootfiles.DaemonLock) }

// Probe reports whether a daemon owns root, going by the operating system's lock and not by the file's
// content. If none is alive, owner describes the last one that crashed, if any. Probe needs no write access.
func Probe(root string) (owner Owner, alive bool) {
	f, err := os.Open(LockPath(root))
	if err != nil {
		return owner, false
	}
	defer f.Close()
	// A daemon writes its name just after it takes the lock, and erases it just before it lets go.
	for range 50 {
		free, err := tryLock(f, false)
		owner = readOwner(f)
		alive = err == nil && !free
		if !alive || owner.PID != 0 {
			break
		}
		time.Sleep(time.Millisecond)
	}
	return owner, alive
}

func readOwner(f *os.File) (owner Owner) {
	_ = json.NewDecoder(io.NewSectionReader(f, 0, 4096)).Decode(&owner) // an empty file names nobody
	return owner
}

func openLock(root string) (*os.File, error) {
	return os.OpenFile(LockPath(root), os.O_RDWR|os.O_CREATE, 0o600)
}

// lock is the ownership of a root. Its file is never removed, or two daemons
// could each lock a file of that name.
type lock struct{ file *os.File }

// acquire takes the lock for me. It also returns the owner that died holding it, if any.
func acquire(root string, me Owner) (l lock, stale Owner, err error) {
	if l.file, err = openLock(root); err != nil {
		return l, stale, err
	}
	if err = l.take(root); err == nil {
		stale = readOwner(l.file)
		err = l.sign(me)
	}
	if err != nil {
		l.file.Close()
	}
	return l, stale, err
}

func (l lock) take(root string) error {
	// Each Probe holds the lock for a few microseconds.
	for range 1000 {
		if taken, err := tryLock(l.file, true); taken || err != nil {
			return err
		}
		if owner, alive := Probe(root); alive {
			return fmt.Errorf("%w: pid %d holds %s", ErrRunning, owner.PID, LockPath(root))
		}
		time.Sleep(2 * time.Millisecond)
	}
	return fmt.Errorf("another process keeps %s locked", LockPath(root))
}

func (l lock) sign(me Owner) error {
	if err := l.file.Truncate(0); err != nil {
		return err
	}
	return json.NewEncoder(l.file).Encode(me)
}

// isNamed reports that daemon.lock is still the file that l has locked, and was not removed or replaced.
func (l lock) isNamed() bool {
	held, _ := identify(l.file) // the zero FileID matches nothing
	named, err := identifyPath(l.file.Name())
	return !errors.Is(err, os.ErrNotExist) && (err != nil || named == held)
}

func (l lock) release() {
	_ = l.file.Truncate(0) // at worst the next daemon warns of a stale lock
	l.file.Close()
}
