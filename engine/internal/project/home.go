package project

import (
	"path/filepath"
	"strings"

	"ctx/segment/storage/vfs"
)

// Home is the project under which notes are kept that are added from some folder. Notes' ids are
// made from it, so the way that it is worked out must never change.
type Home struct {
	Folder string // the top of the checkout around the folder, or else the folder itself
	Remote string // the origin of that checkout, if it has one
}

// HomeOf returns the home of the notes of a folder on this machine.
func HomeOf(dir string) Home {
	var disk Disk
	found := disk.around(filepath.Clean(dir))
	if found.Checkout == "" || !vfs.Exists(dir) {
		return Home{Folder: WithoutClaudeWorktree(dir)}
	}
	home := Home{Folder: WithoutClaudeWorktree(found.Checkout)}
	if remotes := remotesIn(readSmall(filepath.Join(found.gitDir, "config"))); len(remotes) > 0 {
		home.Remote = Remote(remotes[0].url)
	}
	return home
}

// WithoutClaudeWorktree cleans a folder, and gives the main checkout for one of Claude Code's worktrees.
// Notes' ids and the ledger's folder entries are made from this form.
func WithoutClaudeWorktree(folder string) string {
	main, _, _ := strings.Cut(Clean(folder), "/.claude/worktrees/")
	return main
}
