package notes

import (
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"ctx/engine/internal/notes/chunk"
	"ctx/engine/internal/project"
)

// go-git's gitignore package would replace this file, but it disagrees with Git (as of
// v5.19): it lacks [!a] and [[:digit:]], "docs/**" hides docs itself, and "a/**/b/c" misses a/b/x/b/c.

// rule is one line of a .gitignore.
type rule struct {
	dir                         string // that holds the file, with a slash at the end
	glob                        string
	anchored, foldersOnly, keep bool
}

// rules are in rising order of precedence.
type rules []rule

// rulesAbove returns what applies to root from the folders above it: up to the
// top of its repository or, outside one, of the project's folder.
func rulesAbove(root, projectDir string) (all rules) {
	top := filepath.FromSlash(project.HomeOf(root).Folder)
	if !isCheckout(top) && project.Within(root, projectDir) {
		top = projectDir
	}
	var above []string
	for dir := root; dir != top && project.Within(dir, top); {
		dir = filepath.Dir(dir)
		above = append(above, dir)
	}
	for _, dir := range slices.Backward(above) {
		all = all.enter(dir)
	}
	return all
}

func isCheckout(dir string) bool {
	_, err := os.Lstat(filepath.Join(dir, ".git"))
	return err == nil
}

// enter returns the rules for what lies in dir. A repository starts afresh.
func (r rules) enter(dir string) rules {
	if isCheckout(dir) {
		r = parseRules(dir, filepath.Join(dir, ".git", "info", "exclude"))
	}
	return append(slices.Clip(r), parseRules(dir, filepath.Join(dir, ".gitignore"))...)
}

func parseRules(dir, file string) (parsed rules) {
	if info, err := os.Stat(file); err != nil || !info.Mode().IsRegular() || info.Size() > MaxBytes {
		return nil
	}
	data, _ := os.ReadFile(file) // as with Git, unreadable counts as absent
	text, _ := chunk.Decode(data)
	// To Git, braces are plain characters; and the matcher has no named classes.
	toGlob := strings.NewReplacer(`\{`, `\{`, `\}`, `\}`, "{", `\{`, "}", `\}`, "[:digit:]", "0-9", "[:lower:]", "a-z", "[:upper:]", "A-Z",
		"[:alpha:]", "a-zA-Z", "[:alnum:]", "a-zA-Z0-9", "[:xdigit:]", "a-fA-F0-9", "[:space:]", " \t", "[:blank:]", " \t")
	for line := range strings.SplitSeq(text, "\n") {
		if !strings.HasSuffix(line, `\ `) {
			line = strings.TrimRight(line, " ")
		}
		if line == "" || line[0] == '#' {
			continue
		}
		r := rule{dir: strings.TrimSuffix(filepath.ToSlash(dir), "/") + "/"}
		line, r.keep = strings.CutPrefix(line, "!")
		line, r.foldersOnly = strings.CutSuffix(line, "/")
		r.anchored = strings.Contains(line, "/")
		if strings.HasSuffix(line, "/**") { // what is inside, and not the folder itself
			line += "/*"
		}
		r.glob = toGlob.Replace(strings.TrimPrefix(line, "/"))
		if doublestar.ValidatePattern(r.glob) {
			parsed = append(parsed, r)
		}
	}
	return parsed
}

func (r rules) ignore(file string, isDir bool) bool {
	file = filepath.ToSlash(file)
	for _, rule := range slices.Backward(r) {
		name := path.Base(file)
		if rule.anchored {
			name = strings.TrimPrefix(file, rule.dir)
		}
		if (isDir || !rule.foldersOnly) && doublestar.MatchUnvalidated(rule.glob, name) {
			return !rule.keep
		}
	}
	return false
}
