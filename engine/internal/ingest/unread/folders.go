package unread

import (
	"cmp"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"ctx/engine/excerpt"
	"ctx/engine/provider"
	"ctx/engine/provider/agenthome"
	"ctx/segment/storage/vfs"
)

// root is a place where a provider looks for history.
type root struct {
	provider *provider.Provider
	path     string
}

func rootsOf(providers []*provider.Provider, env provider.Env) (roots []root) {
	env.Cwd = "" // a project's folder is not an agent's
	for _, p := range providers {
		for _, path := range p.Roots(env) {
			roots = append(roots, root{p, path})
		}
	}
	return roots
}

// nearestProvider returns the provider whose root shares most of a path.
func nearestProvider(roots []root, path string) *provider.Provider {
	shared := func(r root) (n int) {
		for n < min(len(r.path), len(path)) && r.path[n] == path[n] {
			n++
		}
		return n
	}
	return slices.MaxFunc(roots, func(a, b root) int { return cmp.Compare(shared(a), shared(b)) }).provider
}

// ownFolders returns the agents' own folders, such as ~/.claude and ~/.local/share/opencode.
func ownFolders(roots []root, env provider.Env) (folders []string) {
	for _, r := range roots {
		folders = append(folders, programFolder(env.Home, r.path))
	}
	for _, folder := range agenthome.WithHistory() {
		folders = append(folders, folder.Moved(env.Home, env.Getenv))
	}
	slices.Sort(folders)
	return slices.DeleteFunc(slices.Compact(folders), func(folder string) bool { return folder == "" || folder == env.Home })
}

// programFolder returns the folder of the program that keeps path, if that lies where programs keep their files.
func programFolder(home, path string) string {
	inHome, err := filepath.Rel(home, path)
	if err != nil || !filepath.IsLocal(inHome) {
		return ""
	}
	shared := []string{
		".local", "share", "state", ".config", ".cache", ".var", "app",
		"Library", "Application Support", "Group Containers", "AppData", "Local", "Roaming", "Packages",
	}
	folder := home
	for i, name := range strings.Split(inHome, string(filepath.Separator)) {
		folder = filepath.Join(folder, name)
		switch {
		case slices.Contains(shared, name):
		case i > 0 || strings.HasPrefix(name, "."):
			return folder
		default:
			return ""
		}
	}
	return ""
}

// recentFiles returns the newest files in a folder that might hold unread history.
func recentFiles(folder string, formats map[string]*provider.Format) (paths []string) {
	written := map[string]time.Time{}
	entries := 0
	// The separator makes the walk follow the folder itself, if that is a link.
	_ = filepath.WalkDir(folder+string(filepath.Separator), func(path string, entry fs.DirEntry, err error) error {
		entries++
		if entries > maxEntries {
			return fs.SkipAll
		}
		if err != nil {
			return nil // what cannot be listed is passed over
		}
		format, taken := formats[path]
		if entry.IsDir() && (taken || entries > 1 && holdsNoHistory(path)) {
			return fs.SkipDir
		}
		hasMoreTables := format != nil && format.Reader.IsDatabase()
		if entry.Type().IsRegular() && (!taken || hasMoreTables) && mayHoldHistory(entry.Name()) {
			if at := lastWritten(path); time.Since(at) < recent {
				written[path] = at
			}
		}
		return nil
	})
	databases := 0
	for _, path := range slices.SortedFunc(maps.Keys(written), func(a, b string) int {
		return cmp.Or(written[b].Compare(written[a]), cmp.Compare(a, b))
	}) {
		if isDatabase(path) {
			databases++
		}
		if len(paths) < maxOpened && (!isDatabase(path) || databases <= maxDatabases) {
			paths = append(paths, path)
		}
	}
	return paths
}

func lastWritten(path string) (at time.Time) {
	files := []string{path}
	if isDatabase(path) {
		files = append(files, path+"-wal")
	}
	for _, file := range files {
		if info, err := os.Stat(file); err == nil && info.ModTime().After(at) {
			at = info.ModTime()
		}
	}
	return at
}

// holdsNoHistory reports a folder of installed programs, or of copies of a project's files.
func holdsNoHistory(folder string) bool {
	name := strings.ToLower(filepath.Base(folder))
	return strings.Contains(name, "cache") || slices.Contains([]string{
		".git", ".tmp", "node_modules", "site-packages", "bin", "pkg", "versions", "plugins", "extensions", "skills",
		"worktree", "worktrees", "snapshot", "snapshots", "file-history", "tool-results", "tool-output", "tool-outputs",
	}, name) || vfs.Exists(filepath.Join(folder, ".git")) && !strings.HasPrefix(name, ".")
}

func mayHoldHistory(name string) bool {
	name = strings.ToLower(name)
	return !namesAccounts(name) && (isDatabase(name) || excerpt.ContainsAny(name, ".json", ".ndjson"))
}

func isDatabase(path string) bool {
	return slices.Contains([]string{".db", ".sqlite", ".sqlite3", ".vscdb"}, filepath.Ext(path))
}

// namesAccounts reports the name of a file or a table that may hold sign-ins. Those are never read.
func namesAccounts(name string) bool {
	return excerpt.ContainsAny(name, "auth", "cred", "secret", "token", "account", "setting", "config")
}
