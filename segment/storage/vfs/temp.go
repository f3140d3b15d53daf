package vfs

import (
	"crypto/rand"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"
)

// TempPrefix starts the name of every file that is still being written.
const TempPrefix = "tmp-"

// TempPath returns an unused path in dir. What OS makes there is removed if the
// process is interrupted before it is renamed: see OnFirstTemp.
func TempPath(dir string) string { return filepath.Join(dir, TempPrefix+rand.Text()) }

// IsTemp reports whether TempPath could have given that name. The prefix alone
// does not tell in a folder that others write to.
func IsTemp(name string) bool {
	const base32, shortest = "ABCDEFGHIJKLMNOPQRSTUVWXYZ234567", 26 // what rand.Text gives
	random, ok := strings.CutPrefix(name, TempPrefix)
	return ok && len(random) >= shortest && strings.Trim(random, base32) == ""
}

// OnFirstTemp runs before the first temporary file or folder is made, if it was
// set at the program's start. That is the time to catch signals and have them call
// Abandon. A process that only reads is spared that cost.
var OnFirstTemp func()

// temps is the temporary files and folders that this process has made.
var temps struct {
	first sync.Once
	// Each change of the filesystem holds gate for reading, and Abandon locks it for good.
	gate sync.RWMutex

	mu    sync.Mutex
	files map[string]*os.File // by path; nil for a folder or a link
}

// makeAt runs create, which makes a file or folder, and notes it if it is temporary.
func makeAt(path string, temporary bool, create func() (*os.File, error)) (*os.File, error) {
	if temporary && OnFirstTemp != nil {
		temps.first.Do(OnFirstTemp)
	}
	temps.gate.RLock()
	defer temps.gate.RUnlock()
	file, err := create()
	if err != nil || !temporary {
		return file, err
	}
	temps.mu.Lock()
	defer temps.mu.Unlock()
	if temps.files == nil {
		temps.files = map[string]*os.File{}
	}
	temps.files[path] = file
	return file, nil
}

// takeFrom runs take, which renames or removes what is at path, and drops any note of it.
func takeFrom(path string, take func() error) error {
	temps.gate.RLock()
	defer temps.gate.RUnlock()
	err := take()
	if err == nil || os.IsNotExist(err) {
		temps.mu.Lock()
		defer temps.mu.Unlock()
		delete(temps.files, path)
	}
	return err
}

// Abandon removes this process's temporary files and folders. The caller then
// ends the process: from here on, every change through OS waits for ever.
func Abandon() {
	temps.gate.Lock()
	for _, file := range temps.files {
		if file != nil {
			_ = file.Close() // Windows removes no open file; most are closed already
		}
	}
	for path := range temps.files {
		for range 10 { // a library may still be adding files to a folder
			if os.RemoveAll(path) == nil {
				break
			}
		}
	}
}

const scratchPrefix = "ctx-"

// Scratch makes a private folder among the system's temporary files. The caller
// calls remove when it is done.
func Scratch() (dir string, remove func(), err error) {
	sweptScratch.Do(sweepScratch)
	dir = filepath.Join(os.TempDir(), scratchPrefix+filepath.Base(TempPath("")))
	_, err = makeAt(dir, true, func() (*os.File, error) { return nil, os.Mkdir(dir, 0o700) })
	remove = func() {
		_ = takeFrom(dir, func() error { return os.RemoveAll(dir) }) // a leftover is swept later
	}
	return dir, remove, err
}

var sweptScratch sync.Once

// sweepScratch removes the folders that killed processes left.
func sweepScratch() {
	const abandonedAfter = time.Hour
	entries, _ := os.ReadDir(os.TempDir()) // then Scratch fails too, and says why
	for _, entry := range entries {
		name, ours := strings.CutPrefix(entry.Name(), scratchPrefix)
		if !ours || !IsTemp(name) || !entry.IsDir() {
			continue
		}
		if info, err := entry.Info(); err == nil && time.Since(info.ModTime()) > abandonedAfter {
			_ = os.RemoveAll(filepath.Join(os.TempDir(), entry.Name())) // it may be another user's
		}
	}
}
