package health

import (
	"context"
	"io/fs"
	"path/filepath"

	"ctx/segment/storage/blob"
	"ctx/segment/storage/vfs"
)

// sizeOfRoot adds up the files of a data root that can be read. A snapshot is mostly
// hard links to the store's immutable files, and each of those counts once.
func sizeOfRoot(ctx context.Context, root string) (total int64) {
	type file struct {
		name     string
		identity uint64
	}
	counted := map[file]bool{}
	// The separator makes the walk enter a root that is a link.
	_ = filepath.WalkDir(root+string(filepath.Separator), func(path string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() {
			return ctx.Err()
		}
		if blob.IsName(entry.Name()) {
			f := file{entry.Name(), vfs.Identity(path)}
			if counted[f] {
				return nil
			}
			counted[f] = true
		}
		if info, err := entry.Info(); err == nil { // else a writer has just removed it
			total += info.Size()
		}
		return nil
	})
	return total
}
