package encoder

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/gofrs/flock"

	"ctx/segment/storage/blob"
	"ctx/segment/storage/vfs"
	"ctx/vector/hub"
)

// downloadsDir is the folder among the models where a download waits to be
// converted. One that is interrupted stays there, for the next Install to resume.
const downloadsDir = "downloads"

// Install makes a model ready for Open, downloading it unless it is a folder.
// It does nothing if an undamaged copy is there and the folder, if any, has not
// changed since. Progress, if not nil, gets the bytes of weights downloaded.
func Install(ctx context.Context, fs vfs.FS, modelsDir string, spec Spec, progress func(done, total int64)) error {
	spec = spec.Resolve()
	if err := checkPooling(cmp.Or(spec.Pooling, "mean")); err != nil {
		return err
	}
	stamp := ""
	if filepath.IsAbs(spec.Model) {
		stamp = folderStamp(spec.Model)
	}
	if installed(spec.path(modelsDir), stamp) {
		return nil
	}
	if err := fs.MkdirAll(modelsDir); err != nil {
		return err
	}
	removeLeftovers(fs, modelsDir)
	if !filepath.IsAbs(spec.Model) {
		return installFromHub(ctx, fs, modelsDir, spec, progress)
	}
	if info, err := os.Stat(spec.Model); err != nil || !info.IsDir() {
		return fmt.Errorf("model %s is neither a folder nor a name on the hub, such as %s", spec.Model, Default)
	}
	return installFolder(fs, modelsDir, spec, spec.Model, stamp)
}

func installFromHub(ctx context.Context, fs vfs.FS, modelsDir string, spec Spec, progress func(done, total int64)) error {
	downloads := filepath.Join(modelsDir, downloadsDir)
	lock := flock.New(downloads + ".lock")
	if _, err := lock.TryLockContext(ctx, 100*time.Millisecond); err != nil {
		return err
	}
	defer lock.Close()
	if installed(spec.path(modelsDir), "") { // by the process that held the lock
		return nil
	}
	folder := filepath.Join(downloads, filepath.FromSlash(spec.Model))
	err := Download(ctx, fs, folder, spec.Model, progress)
	if err == nil {
		err = installFolder(fs, modelsDir, spec, folder, "")
	}
	if err == nil || errors.Is(err, ErrUnsupported) {
		removeAll(fs, downloads)
	}
	return err
}

func installFolder(fs vfs.FS, modelsDir string, spec Spec, folder, stamp string) error {
	draft, err := convert(fs, modelsDir, source{spec.Model, folder}, stamp)
	if err != nil {
		return err
	}
	if err := fs.Rename(draft.Path, spec.path(modelsDir)); err != nil {
		_ = fs.Remove(draft.Path) // a leftover is swept later
		return err
	}
	return fs.SyncDir(modelsDir)
}

// Download fetches a model from the hub into a folder that a Spec can name. It
// refuses an unsupported model before it fetches the weights, and resumes what an
// earlier call left in the folder. Two calls must not share a folder at one time.
func Download(ctx context.Context, fs vfs.FS, folder, name string, progress func(done, total int64)) error {
	repo, err := hub.Client{}.Resolve(ctx, name)
	if err != nil {
		return err
	}
	if err := repo.Fetch(ctx, fs, folder, descriptionFiles(), nil); err != nil {
		return err
	}
	if _, err := (source{name, folder}).describe(); err != nil {
		return err
	}
	return repo.Fetch(ctx, fs, folder, []string{weightsFile}, progress)
}

// folderStamp lists the sizes and times of a model's files, to tell when they change.
// It is empty if the folder is gone.
func folderStamp(folder string) (stamp string) {
	for _, name := range append(descriptionFiles(), weightsFile) {
		if info, err := os.Stat(filepath.Join(folder, name)); err == nil {
			stamp += fmt.Sprintln(name, info.Size(), info.ModTime().UnixNano())
		}
	}
	return stamp
}

// installed reports whether path holds an undamaged model, made from a folder with that stamp if one is given.
func installed(path, stamp string) bool {
	f, err := blob.Open(path, format)
	if err != nil {
		return false
	}
	defer f.Close()
	current := false
	err = blob.Guard(func() error {
		current = stamp == "" || stamp == string(f.Section("stamp").All())
		return f.Verify()
	})
	return current && err == nil
}

// removeLeftovers removes the temporary files of installs that were killed.
// It keeps those of the last day, whose install may still be running.
func removeLeftovers(fs vfs.FS, modelsDir string) {
	leftovers, _ := os.ReadDir(modelsDir)
	for _, entry := range leftovers {
		temporary, _ := filepath.Match(vfs.TempPrefix+"*[A-Z2-7]", entry.Name()) // not a model whose name starts alike
		if info, err := entry.Info(); temporary && err == nil && time.Since(info.ModTime()) > 24*time.Hour {
			removeAll(fs, filepath.Join(modelsDir, entry.Name()))
		}
	}
}

// removeAll removes a file or folder. It ignores errors: a later install tries again.
func removeAll(store vfs.FS, root string) {
	var paths []string
	_ = filepath.WalkDir(root, func(path string, _ fs.DirEntry, _ error) error {
		paths = append(paths, path)
		return nil
	})
	for _, path := range slices.Backward(paths) {
		_ = store.Remove(path)
	}
}
