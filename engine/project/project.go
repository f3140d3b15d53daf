// Package project decides which sessions belong to one project: a repository
// across agents, worktrees and clones, known by its remote or else its folder.
package project

import (
	"net/url"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// Place is where a session ran. Both fields are normalised, whatever system
// recorded them.
type Place struct {
	Folder string // with forward slashes
	Remote string // host/owner/name in lower case, or empty
}

// PlaceOf normalises a recorded folder and remote URL.
func PlaceOf(cwd, remote string) Place {
	folder, _, _ := strings.Cut(Join("", cwd), "/.claude/worktrees/")
	return Place{folder, Remote(remote)}
}

// Remote reduces any spelling of a repository's URL to host/owner/name.
// Credentials in it are dropped.
func Remote(remote string) string {
	remote = strings.TrimSpace(remote)
	if !strings.Contains(remote, "://") {
		if host, rest, scp := strings.Cut(remote, ":"); scp && len(host) > 1 {
			remote = "ssh://" + host + "/" + rest
		}
	}
	if u, err := url.Parse(remote); err == nil && u.Host != "" {
		remote = path.Join(u.Hostname(), u.Path)
	} else if strings.Contains(remote, "@") {
		return ""
	}
	return strings.ToLower(strings.TrimSuffix(strings.TrimRight(remote, "/"), ".git"))
}

// Join resolves a recorded path against a recorded folder, with forward slashes.
func Join(dir, file string) string {
	if file == "" {
		return ""
	}
	file = strings.ReplaceAll(file, `\`, "/")
	if dir == "" || IsAbs(file) {
		return path.Clean(file)
	}
	return path.Join(strings.ReplaceAll(dir, `\`, "/"), file)
}

// IsAbs reports whether a path with forward slashes is absolute on any system.
func IsAbs(p string) bool { return strings.HasPrefix(p, "/") || len(p) > 2 && p[1:3] == ":/" }

// Within reports whether p is dir or lies under it. Both are clean, and have
// forward slashes or this system's separator.
func Within(p, dir string) bool {
	rest, ok := strings.CutPrefix(filepath.ToSlash(p), strings.TrimSuffix(filepath.ToSlash(dir), "/"))
	return ok && dir != "" && (rest == "" || rest[0] == '/')
}

// Name is what people call the project.
func (p Place) Name() string {
	switch {
	case p.Remote != "":
		return path.Base(p.Remote)
	case p.Folder != "":
		return path.Base(p.Folder)
	default:
		return ""
	}
}

// Named returns those of all places that belong to a project of that name,
// which may also be owner/name or a remote's URL.
func Named(all []Place, name string) []Place {
	remote := "/" + Remote(name)
	var seeds []Place
	for _, p := range all {
		if strings.EqualFold(path.Base(p.Folder), name) {
			seeds = append(seeds, p)
		} else if strings.HasSuffix("/"+p.Remote, remote) {
			seeds = append(seeds, Place{Remote: p.Remote})
		}
	}
	return belonging(all, seeds)
}

// At returns those of all places that belong to the project at a local folder.
// The folder need not exist any more.
func At(all []Place, dir string) []Place { return belonging(all, Local(dir)) }

// names is a set of folders or of remotes. The empty name is never in it.
type names map[string]bool

func (n names) add(name string) {
	if name != "" {
		n[name] = true
	}
}

// around reports whether folder is in the set, or lies under one that is.
func (n names) around(folder string) bool {
	for !n[folder] {
		parent := path.Dir(folder)
		if parent == folder || parent == "." {
			return false
		}
		folder = parent
	}
	return true
}

// belonging returns all that lies under the seeds' folders, and their clones.
// A clone's folder brings in no other repository: containers reuse one path for many.
func belonging(all, seeds []Place) []Place {
	remotes, folders, clones := names{}, names{}, names{}
	for _, seed := range seeds {
		remotes.add(seed.Remote)
		folders.add(seed.Folder)
	}
	for _, p := range all {
		if folders[p.Folder] {
			remotes.add(p.Remote)
		}
	}
	for _, p := range all {
		if remotes[p.Remote] {
			clones.add(p.Folder)
		}
	}
	inside := func(p Place) bool {
		return remotes[p.Remote] || folders.around(p.Folder) || p.Remote == "" && clones.around(p.Folder)
	}
	return slices.DeleteFunc(slices.Clone(all), func(p Place) bool {
		// Some agents record no remote. Their folder may still be here to ask.
		return !inside(p) && (p.Remote != "" || !slices.ContainsFunc(checkoutAt(p.Folder), inside))
	})
}
