// Package config reads and edits config.toml in the data root.
package config

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"ctx/engine/internal/rootfiles"
	"ctx/segment/storage/vfs"
)

// ErrInvalid marks a config.toml that cannot be used.
var ErrInvalid = errors.New("invalid configuration")

const maxBytes = 256 << 10

// The index modes.
const (
	Auto   = "auto"   // ctx keeps itself up to date
	Manual = "manual" // only an import that is asked for does
)

// Config is the user's settings.
type Config struct {
	Index    Index    `toml:"index"`
	Import   Import   `toml:"import"`
	Semantic Semantic `toml:"semantic"`
	Usage    Usage    `toml:"usage"`
}

// Index is the [index] table.
type Index struct {
	Mode string `toml:"mode"`
}

// Import is the [import] table.
type Import struct {
	Exclude []string `toml:"exclude"` // workspaces to leave out: folders, or projects' names
	// Originals says that the agents' files are kept too, byte for byte.
	Originals bool `toml:"originals"`
}

// Semantic is the [semantic] table. What is empty is left to the model.
type Semantic struct {
	Model         string  `toml:"model"` // a hub name or a folder
	Pooling       string  `toml:"pooling"`
	QueryPrefix   string  `toml:"query_prefix"`
	PassagePrefix string  `toml:"passage_prefix"`
	Weight        float64 `toml:"weight"` // the share of meaning in a hybrid score
}

// Usage is the [usage] table.
type Usage struct {
	Enabled bool `toml:"enabled"` // commands are counted, for the statistics
}

// Path returns where a root's settings are.
func Path(root string) string { return filepath.Join(root, rootfiles.Config) }

// Load returns a root's settings, or the defaults if it has none.
func Load(root string) (Config, error) {
	text, err := read(root)
	if err != nil {
		return Config{}, err
	}
	return parse(Path(root), text)
}

func read(root string) ([]byte, error) {
	switch info, err := os.Stat(Path(root)); {
	case errors.Is(err, fs.ErrNotExist):
		return nil, nil
	case err != nil:
		return nil, err
	case !info.Mode().IsRegular(): // a pipe or a device may never end
		return nil, fmt.Errorf("%w: %s is not a regular file", ErrInvalid, Path(root))
	case info.Size() > maxBytes:
		return nil, fmt.Errorf("%w: %s is larger than the limit of %d KB", ErrInvalid, Path(root), maxBytes>>10)
	}
	data, err := vfs.ReadFile(Path(root))
	if err != nil {
		return nil, err
	}
	text, _, err := transform.Bytes(unicode.BOMOverride(unicode.UTF8.NewDecoder()), data)
	return text, err
}

func parse(path string, text []byte) (Config, error) {
	c := Config{Index: Index{Mode: Auto}, Import: Import{Originals: true}, Semantic: Semantic{Weight: 0.5}, Usage: Usage{Enabled: true}}
	if len(text) == 0 {
		return c, nil
	}
	err := toml.NewDecoder(bytes.NewReader(text)).DisallowUnknownFields().Decode(&c)
	if unknown, ok := errors.AsType[*toml.StrictMissingError](err); ok {
		line, _ := unknown.Errors[0].Position()
		return c, fmt.Errorf("%w: %s:%d: there is no setting %s", ErrInvalid, path, line, strings.Join(unknown.Errors[0].Key(), "."))
	}
	if syntax, ok := errors.AsType[*toml.DecodeError](err); ok {
		line, _ := syntax.Position()
		if lines := bytes.Split(text, []byte("\n")); line <= len(lines) && bytes.ContainsRune(lines[line-1], '\u00a0') {
			return c, fmt.Errorf("%w: %s:%d: it has a no-break space, as text from a web page may; type a plain one", ErrInvalid, path, line)
		}
		return c, fmt.Errorf("%w: %s:%d: %s", ErrInvalid, path, line, strings.TrimPrefix(err.Error(), "toml: "))
	}
	if err == nil {
		err = c.validate()
	}
	if err != nil {
		return c, fmt.Errorf("%w: %s: %w", ErrInvalid, path, err)
	}
	return c, nil
}

func (c *Config) validate() error {
	c.Index.Mode = strings.ToLower(strings.TrimSpace(c.Index.Mode))
	if c.Index.Mode != Auto && c.Index.Mode != Manual {
		return fmt.Errorf("index.mode is %q, and must be %q or %q", c.Index.Mode, Auto, Manual)
	}
	for _, workspace := range c.Import.Exclude {
		if w := strings.TrimSpace(workspace); strings.Trim(w, "./") == "" || strings.HasPrefix(w, "./") || strings.HasPrefix(w, "../") || strings.ContainsAny(w, "*$") {
			return fmt.Errorf("import.exclude has %q, and each must be a project's name or a whole path, such as \"~/clients\", which covers all under it", workspace)
		}
	}
	c.Semantic.Pooling = strings.ToLower(strings.TrimSpace(c.Semantic.Pooling))
	if !slices.Contains([]string{"", "mean", "cls", "max"}, c.Semantic.Pooling) {
		return fmt.Errorf(`semantic.pooling is %q, and must be "mean", "cls" or "max"`, c.Semantic.Pooling)
	}
	if w := c.Semantic.Weight; !(w >= 0 && w <= 1) {
		return fmt.Errorf("semantic.weight is %v, and must be from 0 to 1", w)
	}
	return nil
}
