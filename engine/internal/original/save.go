package original

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strconv"

	"ctx/engine/internal/archive"
	"ctx/engine/internal/fault"
	"ctx/engine/internal/mask"
)

// IsLocal reports that the file's Path stays inside any folder, on this system.
func (f File) IsLocal() bool {
	return filepath.IsLocal(filepath.FromSlash(f.Path)) && path.Clean(f.Path) == f.Path
}

// SavedAs returns where Save puts the file in its folder, with forward slashes.
func (f File) SavedAs() string {
	if f.Earlier > 0 {
		return "earlier-" + strconv.Itoa(f.Earlier) + "/" + f.Path
	}
	return f.Path
}

// Save writes files into a folder, which it makes if need be, with their times. It writes
// nothing outside the folder, by a path or through a link, and replaces no file. If it
// fails, it removes those that it has written.
func Save(ctx context.Context, g *archive.Generation, m mask.Masker, files []File, folder string) (err error) {
	for _, f := range files {
		if !f.IsLocal() {
			return fault.New(fault.ErrInvalid, "nothing was written, because the stored path %q leads out of the folder", f.Path)
		}
	}
	if err := os.MkdirAll(folder, 0o700); err != nil {
		return err
	}
	into, err := os.OpenRoot(folder)
	if err != nil {
		return err
	}
	defer into.Close()
	var written []string
	complete := false
	defer func() { // damage in the store unwinds past here
		for i := 0; !complete && i < len(written); i++ {
			_ = into.Remove(written[i]) // the first failure is the one to report
		}
	}()
	for _, f := range files {
		name := filepath.FromSlash(f.SavedAs())
		if err := into.MkdirAll(filepath.Dir(name), 0o700); err != nil {
			return err
		}
		out, err := into.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
		if errors.Is(err, fs.ErrExist) {
			return fault.New(fault.ErrInvalid, "nothing was written, because %s exists", filepath.Join(folder, name))
		} else if err != nil {
			return err
		}
		written = append(written, name)
		err = f.Write(ctx, g, m, out)
		if err = cmp.Or(err, out.Close(), into.Chtimes(name, f.ModifiedAt, f.ModifiedAt)); err != nil {
			return err
		}
	}
	complete = true
	return nil
}
