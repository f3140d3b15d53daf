package notes

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"ctx/engine/internal/project"
)

// The defaults of a Walk.
const (
	DefaultDepth = 5
	DefaultFiles = 200
	// DefaultExtensions is separated by spaces.
	DefaultExtensions = ".go .js .json .jsx .md .mdx .py .rs .sh .ts .tsx .txt .yaml .yml"
)

// maxEntries ends the walk of a whole disk. A higher cap on files raises it.
const maxEntries = 500_000

// Walk says which files of a folder to take.
type Walk struct {
	Include, Exclude []string // globs, for the path below the folder or, without a slash, for a name
	Extensions       []string // nil for DefaultExtensions
	MaxDepth         int      // 0 is the folder's own files
	MaxFiles         int
	Gitignore        bool
	FollowSymlinks   bool
}

// Validate says what is wrong with the controls, if anything.
func (w Walk) Validate() error {
	switch {
	case w.MaxDepth < 0:
		return fmt.Errorf("the depth is %d, and must be 0 or more", w.MaxDepth)
	case w.MaxFiles < 1:
		return fmt.Errorf("the cap on files is %d, and must be 1 or more", w.MaxFiles)
	}
	for _, glob := range slices.Concat(w.Include, w.Exclude) {
		if !doublestar.ValidatePattern(glob) {
			return fmt.Errorf("%q is not a valid glob", glob)
		}
		if slices.Contains(strings.Split(glob, "/"), "..") {
			return fmt.Errorf("the glob %q leads outside the folder; index that path by itself", glob)
		}
	}
	return nil
}

// file is one to keep.
type file struct {
	path string // with links resolved
	name string // below the folder that was walked, with slashes; empty for a file named directly
}

// folder is one to look into.
type folder struct {
	file
	depth int
	rules rules
}

type walker struct {
	Walk
	ctx     context.Context
	root    string
	report  *Report
	seen    map[string]bool
	links   []func() []file // followed last, so that a file is known by its own name
	entries int
}

// walk returns the files under root to keep, and notes in report those that it leaves out.
func (w Walk) walk(ctx context.Context, root, projectDir string, report *Report) []file {
	if len(w.Extensions) == 0 {
		w.Extensions = []string{DefaultExtensions}
	}
	w.Extensions = strings.FieldsFunc(strings.ToLower(strings.Join(w.Extensions, " ")), func(r rune) bool {
		return r == ' ' || r == ','
	})
	for i, ext := range w.Extensions {
		w.Extensions[i] = strings.TrimSuffix("."+strings.TrimLeft(ext, "*."), ".") // so "*" takes all
	}
	k := &walker{Walk: w, ctx: ctx, root: root, report: report, seen: map[string]bool{root: true}}
	top := folder{file: file{path: root}}
	if w.Gitignore {
		top.rules = rulesAbove(root, projectDir)
	}
	files := k.list(top)
	for i := 0; i < len(k.links); i++ {
		files = append(files, k.links[i]()...)
	}
	kept := min(len(files), w.MaxFiles)
	for _, f := range files[kept:] {
		report.leaveOut(OverCap, f.name)
	}
	return files[:kept]
}

// list returns a folder's own files, then one from each subfolder in turn: a
// cap then takes something of every part of the tree.
func (k *walker) list(dir folder) (files []file) {
	if k.ctx.Err() != nil || k.entries > maxEntries && k.entries/10 > k.MaxFiles {
		k.report.leaveOut(TooVast, dir.name+"/")
		return nil
	}
	entries, err := os.ReadDir(dir.path)
	if err != nil {
		k.report.leaveOut(Unreadable, dir.name+"/")
	}
	k.entries += len(entries)
	if k.Gitignore {
		dir.rules = dir.rules.enter(dir.path)
	}
	var below [][]file
	for _, entry := range entries {
		f := file{filepath.Join(dir.path, entry.Name()), path.Join(dir.name, entry.Name())}
		switch {
		case entry.Type()&fs.ModeSymlink != 0:
			k.links = append(k.links, func() []file { return k.follow(dir, f) })
		case entry.IsDir():
			below = append(below, k.visit(dir, f, f.path, entry.Type()))
		default:
			files = append(files, k.visit(dir, f, f.path, entry.Type())...)
		}
	}
	for turn := 0; len(below) > 0; turn++ {
		below = slices.DeleteFunc(below, func(list []file) bool { return len(list) <= turn })
		for _, list := range below {
			files = append(files, list[turn])
		}
	}
	return files
}

func (k *walker) follow(parent folder, link file) []file {
	target, err := filepath.EvalSymlinks(link.path)
	var info fs.FileInfo
	if err == nil {
		info, err = os.Stat(target)
	}
	switch {
	case err != nil:
		k.report.leaveOut(Unreadable, link.name)
	case !project.Within(target, k.root):
		k.report.leaveOut(Outside, link.name)
	case info.IsDir() && !k.FollowSymlinks:
		k.report.leaveOut(Linked, link.name+"/")
	default:
		return k.visit(parent, link, target, info.Mode())
	}
	return nil
}

// visit returns the files that an entry gives. target is the entry itself, unless that is a link.
func (k *walker) visit(parent folder, entry file, target string, mode fs.FileMode) []file {
	if k.seen[target] {
		return nil
	}
	if reason := k.objection(parent, entry, target, mode); reason != "" {
		if mode.IsDir() {
			entry.name += "/"
		}
		k.report.leaveOut(reason, entry.name)
		return nil
	}
	k.seen[target], entry.path = true, target
	if mode.IsDir() {
		return k.list(folder{entry, parent.depth + 1, parent.rules})
	}
	return []file{entry}
}

// objection returns the reason to leave an entry out, or "" to take it.
func (k *walker) objection(parent folder, entry file, target string, mode fs.FileMode) Reason {
	name := path.Base(entry.name)
	lower := strings.ToLower(name)
	switch {
	case isSkipped(name):
		return Skipped
	case matches(k.Exclude, k.root, entry.name):
		return Excluded
	case parent.rules.ignore(entry.path, mode.IsDir()):
		return Ignored
	case mode.IsDir() && parent.depth >= k.MaxDepth:
		return TooDeep
	case mode.IsDir():
		return ""
	case !slices.ContainsFunc(k.Extensions, func(ext string) bool { return strings.HasSuffix("."+lower, ext) }):
		return OtherKind
	case len(k.Include) > 0 && !k.includes(entry.name):
		return NotIncluded
	case holdsSecrets(entry.name) || holdsSecrets(filepath.ToSlash(strings.TrimPrefix(target, k.root))):
		return Secret
	case !mode.IsRegular():
		return Special
	default:
		return ""
	}
}

// includes also takes the name of a folder for all that is in it.
func (k *walker) includes(name string) bool {
	for dir := path.Dir(name); dir != "."; dir = path.Dir(dir) {
		if slices.ContainsFunc(k.Include, func(glob string) bool { return path.Clean(glob) == dir }) {
			return true
		}
	}
	return matches(k.Include, k.root, name)
}

func matches(globs []string, root, name string) bool {
	return slices.ContainsFunc(globs, func(glob string) bool {
		glob = strings.TrimSuffix(strings.TrimPrefix(glob, filepath.ToSlash(root)), "/")
		if !strings.Contains(glob, "/") {
			return doublestar.MatchUnvalidated(glob, path.Base(name))
		}
		return doublestar.MatchUnvalidated(strings.TrimPrefix(path.Clean(glob), "/"), name)
	})
}

func isSkipped(name string) bool {
	switch name {
	case ".DS_Store", ".git", ".next", ".venv", "__pycache__", "build", "coverage", "dist", "node_modules":
		return true
	}
	return false
}
