package project

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"

	"github.com/go-git/gcfg"
)

// Local returns the places of the project around a folder on this machine:
// first its checkout, or outside a repository the folder itself; then its other
// names, such as the main checkout of a worktree.
func Local(dir string) []Place {
	places := checkoutOrSelf(dir)
	if resolved, err := filepath.EvalSymlinks(dir); err == nil && resolved != dir {
		places = append(places, checkoutOrSelf(resolved)...)
	}
	return places
}

func checkoutOrSelf(dir string) []Place {
	if places := checkoutAt(dir); places != nil {
		return places
	}
	return []Place{PlaceOf(dir, "")}
}

// checkoutAt reads Git's files rather than run it, which would double the time of a search.
func checkoutAt(dir string) []Place {
	dir = filepath.Clean(dir)
	if _, err := os.Stat(dir); err != nil || !filepath.IsAbs(dir) {
		return nil
	}
	for {
		gitDir := filepath.Join(dir, ".git")
		if _, err := os.Stat(gitDir); err == nil {
			return checkout(dir, gitDir)
		}
		if filepath.Dir(dir) == dir {
			return nil
		}
		dir = filepath.Dir(dir)
	}
}

func checkout(top, gitDir string) []Place {
	gitDir = follow(gitDir, "gitdir:", gitDir)
	common := follow(filepath.Join(gitDir, "commondir"), "", gitDir)
	remote := remoteIn(readSmall(filepath.Join(common, "config")))
	places := []Place{PlaceOf(top, remote)}
	if common != gitDir && filepath.Base(common) == ".git" {
		places = append(places, PlaceOf(filepath.Dir(common), remote))
	}
	return places
}

// remoteIn returns the URL of the origin in a repository's settings, or else that of its first remote.
func remoteIn(settings []byte) (url string) {
	var chosen string
	_ = gcfg.ReadWithCallback(bytes.NewReader(settings), func(section, name, key, value string, _ bool) error { // what precedes damage counts
		if strings.EqualFold(section, "remote") && strings.EqualFold(key, "url") && (url == "" || name == chosen || name == "origin") {
			chosen, url = name, value
		}
		return nil
	})
	return url
}

// follow returns the path that a one-line file of Git's points to.
func follow(file, prefix, otherwise string) string {
	target := strings.TrimSpace(strings.TrimPrefix(string(readSmall(file)), prefix))
	switch {
	case target == "":
		return otherwise
	case filepath.IsAbs(target):
		return filepath.Clean(target)
	default:
		return filepath.Join(filepath.Dir(file), target)
	}
}

func readSmall(file string) []byte {
	if info, err := os.Stat(file); err != nil || !info.Mode().IsRegular() || info.Size() > 1<<20 {
		return nil
	}
	data, _ := os.ReadFile(file) // unreadable counts as absent
	return data
}
