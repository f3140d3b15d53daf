package project

import (
	"bytes"
	"cmp"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/go-git/gcfg"

	"ctx/engine/record"
	"ctx/segment/storage/vfs"
)

// This file reads Git's files and never runs it, which would double the time of a search.

// Disk says what this machine's disk shows of folders. It remembers its
// answers, so make one for each piece of work. It is for one goroutine.
type Disk struct {
	// Home is the user's home folder. If that is a checkout, the folders in it do not count as part of it.
	Home string

	folders map[string]checkout
}

// checkout is what Git's files say of one checkout. It is empty for a folder that is in none.
type checkout struct {
	record.Place
	gitDir  string   // the repository's own folder, which its worktrees share
	remotes []string // all of them, also those that are other projects
}

// Look returns the place at a folder, which need not exist any more.
func (d *Disk) Look(folder string) record.Place { return d.look(folder).Place }

func (d *Disk) look(folder string) checkout {
	folder = Clean(folder)
	dir := onThisSystem(folder)
	if !filepath.IsAbs(dir) {
		return checkout{Place: record.Place{Folder: folder}}
	}
	found := d.around(dir)
	if found.Checkout == "" || Within(dir, d.Home) && Within(d.Home, found.Checkout) && dir != filepath.Clean(d.Home) {
		found = d.outsideCheckout(dir)
	}
	found.Folder = folder
	return found
}

// onThisSystem spells a clean path as this system does. Under WSL, that is how a Windows path is reached.
func onThisSystem(folder string) string {
	drive, rest, ok := cutDrive(withoutSystemPrefix(folder))
	switch {
	case ok && runtime.GOOS == "windows":
		return filepath.FromSlash(drive + ":" + cmp.Or(rest, "/"))
	case ok && strings.Contains(folder, ":"):
		return "/mnt/" + strings.ToLower(drive) + rest
	default:
		return filepath.FromSlash(folder)
	}
}

// outsideCheckout describes a folder with no .git above it. A link may still lead into a checkout.
func (d *Disk) outsideCheckout(dir string) checkout {
	target, err := filepath.EvalSymlinks(dir)
	if err != nil {
		return checkout{}
	}
	if target == dir {
		return checkout{Place: record.Place{Flags: record.PlainFolder}}
	}
	found := d.look(target)
	found.Main = cmp.Or(found.Main, found.Checkout, found.Folder)
	found.Checkout = ""
	return found
}

// around returns the nearest checkout at or above dir.
func (d *Disk) around(dir string) checkout {
	found, known := d.folders[dir]
	if known {
		return found
	}
	if d.folders == nil {
		d.folders = map[string]checkout{}
	}
	dir = strings.Clone(dir)
	d.folders[dir] = checkout{} // ends a circle of clones that name each other
	if vfs.Exists(filepath.Join(dir, ".git")) {
		found = d.read(dir)
	} else if above := filepath.Dir(dir); above != dir {
		found = d.around(above)
	}
	d.folders[dir] = found
	return found
}

// read describes the checkout whose top is at dir.
func (d *Disk) read(dir string) checkout {
	own := follow(filepath.Join(dir, ".git"), "gitdir:", filepath.Join(dir, ".git"))
	c := checkout{gitDir: follow(filepath.Join(own, "commondir"), "", own)}
	c.Checkout = Clean(dir)
	c.Flags = record.InRepository
	// Git writes the file "description" when it makes a repository, and never again. So that file's
	// identity marks the repository, wherever it is moved.
	c.Mark = vfs.Identity(filepath.Join(c.gitDir, "description"))
	if c.gitDir != own {
		c.Main = mainCheckoutOf(c.gitDir)
	} else if repository, _, isWorktree := strings.Cut(Clean(own), "/.git/worktrees/"); isWorktree {
		c.Main = repository // which has since been moved or removed
	}
	remotes := remotesIn(readSmall(filepath.Join(c.gitDir, "config")))
	if len(remotes) == 0 {
		return c
	}
	if source, isLocal := localRemote(remotes[0].url); isLocal {
		source = Join(cmp.Or(c.Main, c.Checkout), source)
		cloned := d.folderAt(source)
		c.Main = source
		c.Remote = cloned.Remote
		c.remotes = slices.Clone(cloned.remotes)
	}
	for _, remote := range remotes {
		if _, isLocal := localRemote(remote.url); !isLocal {
			c.addRemote(remote.name, Remote(remote.url))
		}
	}
	return c
}

// folderAt returns the checkout whose top is that folder, if there is one.
func (d *Disk) folderAt(folder string) checkout {
	if found := d.around(onThisSystem(folder)); found.Checkout == folder {
		return found
	}
	return checkout{}
}

// mainCheckoutOf returns the folder that people know a repository by:
// the one that holds a hidden gitDir, or a bare one itself.
func mainCheckoutOf(gitDir string) string {
	if strings.HasPrefix(filepath.Base(gitDir), ".") {
		gitDir = filepath.Dir(gitDir)
	}
	return Clean(gitDir)
}

// addRemote adds a remote to a checkout; call it with the origin first. A further remote with the same
// repository name is a fork or a mirror, and so the same project. One with another name may be any repository.
func (c *checkout) addRemote(name, remote string) {
	c.remotes = append(c.remotes, remote)
	switch {
	case c.Remote == "":
		c.Remote = remote
	case path.Base(remote) == path.Base(c.Remote):
		addAlso(&c.Place, remote)
	case name == "upstream":
		c.Upstream = remote
	}
}

func addAlso(p *record.Place, remote string) {
	if remote != "" && remote != p.Remote {
		p.Also = withWord(p.Also, remote)
	}
}

// withWord adds a word to a sorted set of words with spaces between them.
func withWord(set, word string) string {
	words := append(strings.Fields(set), strings.Fields(word)...)
	slices.Sort(words)
	return strings.Clone(strings.Join(slices.Compact(words), " "))
}

// worktrees returns the folders that the repository lists as its worktrees. Git keeps a deleted one on the list for months.
func (c checkout) worktrees() (folders []string) {
	listed, _ := os.ReadDir(filepath.Join(c.gitDir, "worktrees")) // most repositories have none
	for _, entry := range listed {
		if dotGit := follow(filepath.Join(c.gitDir, "worktrees", entry.Name(), "gitdir"), "", ""); dotGit != "" {
			folders = append(folders, Clean(filepath.Dir(dotGit)))
		}
	}
	return folders
}

type namedRemote struct{ name, url string }

// remotesIn returns the remotes in a repository's settings, the origin first.
func remotesIn(settings []byte) (remotes []namedRemote) {
	take := func(section, name, key, value string, _ bool) error {
		if !strings.EqualFold(section, "remote") || !strings.EqualFold(key, "url") {
			return nil
		}
		if name == "origin" {
			remotes = slices.Insert(remotes, 0, namedRemote{name, value})
		} else {
			remotes = append(remotes, namedRemote{name, value})
		}
		return nil
	}
	// In a damaged file, the remotes before the damage still count.
	_ = gcfg.ReadWithCallback(bytes.NewReader(settings), take)
	return remotes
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
