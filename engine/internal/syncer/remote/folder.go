package remote

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"ctx/segment/storage/vfs"
)

// folder is a remote on a drive or a mount, or in a folder that another program carries.
type folder string

func (f folder) path(name string) string { return filepath.Join(string(f), name) }

func (f folder) Prepare(ctx context.Context) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	return os.MkdirAll(string(f), 0o700)
}

func (f folder) List(ctx context.Context) (objects []Object, err error) {
	entries, err := os.ReadDir(string(f))
	if err := cmp.Or(ctx.Err(), err); err != nil {
		return nil, err
	}
	for _, entry := range entries {
		info, err := entry.Info()
		if errors.Is(err, fs.ErrNotExist) { // removed just now
			continue
		} else if err != nil {
			return nil, err
		}
		if info.Mode().IsRegular() { // a pipe would never end, and a link may lead anywhere
			objects = append(objects, Object{entry.Name(), info.Size(), info.ModTime()})
		}
	}
	return objects, nil
}

func (f folder) Get(ctx context.Context, name string) ([]byte, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	file, err := vfs.Open(f.path(name))
	if err != nil {
		return nil, err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	return readObject(file, info.Size())
}

func (f folder) Put(ctx context.Context, name string, data []byte) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	draft := f.path(name + Unfinished)
	// It is encrypted, and the folder decides who may read it: a container's root may write for its user.
	file, err := os.OpenFile(draft, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644)
	if err != nil {
		return err
	}
	_, err = file.Write(data)
	if err = errors.Join(err, file.Sync(), file.Close()); err == nil {
		err = vfs.Patiently(func() error { return os.Rename(draft, f.path(name)) })
	}
	if err != nil {
		_ = os.Remove(draft) // a later sync removes it
		return err
	}
	_ = vfs.OS{}.SyncDir(string(f)) // many mounts cannot, and a later sync notices an object that was lost
	return nil
}

func (f folder) Delete(ctx context.Context, name string) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	return unlessAbsent(os.Remove(f.path(name)))
}

func (folder) Close() {}

func unlessAbsent(err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}
