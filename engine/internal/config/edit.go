package config

import (
	"bytes"
	"fmt"
	"path/filepath"

	"ctx/engine/internal/config/tomledit"
	"ctx/segment/storage/vfs"
)

// Set changes one text setting and returns the new settings. The rest of the
// file, comments included, stays as the user wrote it.
func Set(fs vfs.FS, root, table, key, value string) (Config, error) {
	text, err := read(root)
	if err != nil {
		return Config{}, err
	}
	text = tomledit.Set(text, table, key, fmt.Sprintf("%q", value))
	c, err := parse(Path(root), text)
	if err != nil {
		return c, err
	}
	path := Path(root)
	if target, err := filepath.EvalSymlinks(path); err == nil { // a file kept with the user's dotfiles stays linked
		path = target
	}
	return c, vfs.WriteFile(fs, path, bytes.NewReader(text))
}
