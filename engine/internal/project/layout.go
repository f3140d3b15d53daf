package project

import (
	"slices"
	"strings"
)

// A layout is what the path of a worktree tells of its repository, by the
// habits of the tools that make worktrees. It serves where the worktree was
// gone before the import. At most one field is set.
type layout struct {
	main string // the main checkout
	name string // the repository's name, if the path gives no more
}

// layoutOf reads a clean path.
func layoutOf(folder string) layout {
	if !strings.Contains(folder, "trees") && !strings.Contains(folder, "/wt/") &&
		!strings.Contains(folder, "conductor") && !strings.Contains(folder, "/.mux/") {
		return layout{}
	}
	parts := strings.Split(folder, "/")
	for i := 1; i < len(parts)-1; i++ {
		if found := layoutAt(parts[:i], parts[i], parts[i+1:]); found != (layout{}) {
			return found
		}
	}
	return layout{}
}

// layoutAt tries one part of a path as a folder of worktrees.
func layoutAt(before []string, part string, after []string) layout {
	previous := before[len(before)-1]
	if part == "worktrees" && previous == ".codex" && len(after) > 1 { // ~/.codex/worktrees/ID/NAME
		return layout{name: after[1]}
	}
	holder := strings.Join(before, "/")
	if part == "worktrees" && strings.HasPrefix(previous, ".") { // a tool's own folder, such as .claude or .cursor
		holder = strings.Join(before[:len(before)-1], "/")
		part = ".worktrees"
	}
	isHidden := slices.Contains([]string{".worktrees", ".trees", ".conductor"}, part)
	if isHidden && !isShared(Key(holder)) && !isToolHome(previous) { // MAIN/.worktrees/BRANCH
		return layout{main: holder}
	}
	isCommon := slices.Contains([]string{"worktrees", "wt", ".claude-worktrees"}, part) ||
		previous == "conductor" && part == "workspaces" || previous == ".mux" && part == "src"
	if (isHidden || isCommon) && len(after) > 1 { // ~/.cursor/worktrees/NAME/BRANCH
		return layout{name: after[0]}
	}
	for _, suffix := range [...]string{".worktrees", "__worktrees", "-worktrees", "_worktrees"} {
		if name, ok := strings.CutSuffix(part, suffix); ok && name != "" && name[0] != '.' { // MAIN.worktrees/BRANCH
			return layout{main: holder + "/" + name}
		}
	}
	return layout{}
}

// isToolHome reports a folder that its tool keeps in the user's home, never in a checkout.
func isToolHome(name string) bool {
	return slices.Contains([]string{".cursor", ".windsurf", ".superset"}, name)
}
