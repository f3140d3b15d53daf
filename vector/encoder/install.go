package encoder

import (
	"cmp"
	"context"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"ctx/segment/storage/blob"
	"ctx/segment/storage/vfs"
	"ctx/vector/hub"
)

// Install makes a model ready for Open, downloading it unless it is a folder.
// It does nothing if a sound copy is there and the folder, if any, has not
// changed since. Progress, if not nil, gets the bytes of weights downloaded.
func Install(ctx context.Context, fs vfs.FS, modelsDir string, spec Spec, progress func(done, total int64)) error {
	spec = spec.Resolve()
	if err := checkPooling(cmp.Or(spec.Pooling, "mean")); err != nil {
		return err
	}
	folder, stamp := spec.Model, ""
	if filepath.IsAbs(folder) {
		stamp = stampOf(folder)
	}
	if installed(spec.path(modelsDir), stamp) {
		return nil
	}
	if err := fs.MkdirAll(modelsDir); err != nil {
		return err
	}
	sweep(fs, modelsDir)
	if !filepath.IsAbs(folder) {
		folder = vfs.TempPath(modelsDir)
		defer removeAll(fs, folder)
		if err := Download(ctx, fs, folder, spec.Model, progress); err != nil {
			return err
		}
	} else if info, err := os.Stat(folder); err != nil || !info.IsDir() {
		return fmt.Errorf("model %s is neither a folder nor a name on the hub, such as %s", folder, Default)
	}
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
// refuses an unsupported model before it fetches the weights.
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

// stampOf changes when a model's folder does. It is empty for a vanished one.
func stampOf(folder string) (stamp string) {
	for _, name := range append(descriptionFiles(), weightsFile) {
		if info, err := os.Stat(filepath.Join(folder, name)); err == nil {
			stamp += fmt.Sprintln(name, info.Size(), info.ModTime().UnixNano())
		}
	}
	return stamp
}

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

// sweep removes what killed installs left, sparing any that may still run.
func sweep(fs vfs.FS, modelsDir string) {
	leftovers, _ := os.ReadDir(modelsDir)
	for _, entry := range leftovers {
		temporary, _ := filepath.Match(vfs.TempPrefix+"*[A-Z2-7]", entry.Name()) // not a model whose name starts alike
		if info, err := entry.Info(); temporary && err == nil && time.Since(info.ModTime()) > 24*time.Hour {
			removeAll(fs, filepath.Join(modelsDir, entry.Name()))
		}
	}
}

// removeAll does its best: a leftover is swept later.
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
