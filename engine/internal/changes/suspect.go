package changes

import (
	"path"
	"slices"
	"strings"

	"ctx/attribution"
	"ctx/engine/excerpt"
	"ctx/engine/internal/project"
)

// This file knows the commands that may change files without saying how.

// suspectBy casts doubt on the files that a step may have changed.
func (r *replay) suspectBy(s *step) {
	program, operands := s.Program(), s.Operands()
	switch {
	case strings.HasPrefix(program, "git "):
		r.suspectByGit(s, operands)
	case strings.HasPrefix(strings.Join(s.Words(), " "), "gh pr checkout"):
		r.sweepCheckout(s)
	case strings.HasSuffix(program, "awk") && slices.Contains(s.Words(), "inplace"):
		r.suspectOperands(s, operands)
	case onlyReads(program):
	case rewritesMany(s):
		paths := slices.DeleteFunc(operands, func(word string) bool { return !strings.ContainsAny(word, "./") && attribution.IsLiteral(word) })
		if len(paths) == 0 || strings.HasPrefix(program, "python") || isShell(program) {
			paths = []string{"."}
		}
		for _, word := range paths {
			r.sweepKind(s.Folder, strings.TrimSuffix(word, "..."), kindFormattedBy(s))
		}
	case onlyRuns(program) && !managesPackages(s) && excerpt.ContainsAny(s.result.Text, " --write", " --fix", "gofmt -w", "reformatted "):
		r.sweep(s.Folder, "") // a task has shown what it ran
	case isInterpreter(program):
		if !s.Has("-m") && (s.Input != "" || s.Has("-c", "-e", "-lc", "--eval")) {
			r.suspectNamedIn(s.Input + "\n" + strings.Join(operands, "\n"))
		} else if !s.Has("-m", "--test") && len(operands) > 1 { // the first is the script, which is only run
			r.suspectOperands(s, operands[1:])
		}
	case managesPackages(s):
		for _, manifest := range [...]string{"go.mod", "go.sum", "package.json", "Cargo.toml", "pyproject.toml", "Gemfile", "composer.json"} {
			r.suspect(s.resolve(manifest), mayBeChanged)
		}
	case !onlyRuns(program):
		r.suspectOperands(s, operands)
	}
}

func (r *replay) suspectOperands(s *step, words []string) {
	for _, word := range words {
		_, afterName, _ := strings.Cut(word, "=") // as in of=FILE
		r.suspect(s.resolve(word), mayBeChanged)
		r.suspect(s.resolve(afterName), mayBeChanged)
	}
}

func (r *replay) suspectByGit(s *step, operands []string) {
	switch strings.TrimPrefix(s.Program(), "git ") {
	case "checkout", "restore":
		if s.Has("-b", "-B") && len(operands) == 1 || s.Has("--staged") && !s.Has("--worktree") {
			return
		}
		if s.Has("--") || s.Program() == "git restore" {
			for _, word := range operands {
				r.sweep(s.Folder, word)
			}
			return
		}
	case "switch":
		if s.Has("-c", "-C") && len(operands) == 1 {
			return
		}
	case "reset":
		if !s.Has("--hard", "--merge", "--keep") {
			return
		}
	case "stash":
		if s.Has("list", "show", "drop", "clear") {
			return
		}
	case "commit": // its hooks may run a formatter
		if !excerpt.ContainsAny(s.result.Text, "files were modified by this hook", "reformatted", "lint-staged", "Fixed ", "Formatted ") {
			return
		}
	case "merge", "pull", "rebase", "cherry-pick", "revert", "am", "clean":
	default:
		return
	}
	r.sweepCheckout(s)
}

// sweepCheckout is for Git, which works on the whole checkout wherever it is run. If that is unknown, it may hold any file.
func (r *replay) sweepCheckout(s *step) {
	place := project.PlaceAt(s.session, project.Key(s.Folder))
	if !project.Within(s.Folder, place.Checkout) {
		place.Checkout = ""
	}
	r.sweep(place.Checkout, "")
}

// sweep casts doubt on the files that a word stands for in a folder, or on all there if the word is unknown.
func (r *replay) sweep(folder, word string) { r.sweepKind(folder, word, "") }

// kindFormattedBy returns the extension of the files that a formatter is for, or "" if it may be any.
func kindFormattedBy(s *step) string {
	switch program := s.Program(); {
	case isOneOf(program, "gofmt goimports gofumpt"), program == "go" && s.Has("fmt"):
		return ".go"
	case program == "rustfmt", program == "cargo" && s.Has("fmt"):
		return ".rs"
	}
	return ""
}

// sweepKind is sweep for the files with one extension.
func (r *replay) sweepKind(folder, word, extension string) {
	r.sweeps++
	scope, ending := folder, ""
	if at := strings.LastIndex(word, "\x00"); at >= 0 {
		scope, ending = "", word[at+1:]
		if at == 0 && ending == "" {
			scope = folder
		}
	} else if word != "" && (folder != "" || project.IsAbs(word)) {
		scope = project.Join(folder, word)
	}
	if at := strings.IndexAny(scope, "*?{["); at >= 0 {
		scope = path.Dir(scope[:at] + "x")
	}
	for known, f := range r.files {
		isInScope := (scope == "" || project.Within(known, scope)) && (isPattern(ending) || strings.HasSuffix(known, ending))
		if isInScope && strings.HasSuffix(known, extension) && !f.deleted {
			f.suspect(mayBeSwept)
		}
	}
}

// suspectNamedIn casts doubt on the files whose names are in a program's text.
func (r *replay) suspectNamedIn(program string) {
	if excerpt.ContainsAny(program, ".write(", "write_text(", "write_bytes(", "writeFile", "json.dump(", "Set-Content", "Out-File") {
		r.sweeps++
	}
	for known, f := range r.files {
		if strings.Contains(program, path.Base(known)) {
			f.suspect(mayBeChanged)
		}
	}
}

// rewritesMany knows formatters and generators, and the tasks that are named for them.
func rewritesMany(s *step) bool {
	if s.Has("--check", "--dry-run", "--diff", "--list-different") {
		return false
	}
	switch s.Program() {
	case "gofmt", "goimports", "gofumpt", "shfmt":
		return s.Has("-w")
	case "find", "xargs":
		return s.Has("-delete", "-i", "-pi", "-w", "--write", "rm", "mv")
	}
	return slices.ContainsFunc(s.Words(), func(word string) bool {
		if strings.ContainsAny(word, " \n") {
			return false
		}
		word = strings.TrimSuffix(path.Base(word), ".sh")
		first, rest, _ := strings.Cut(word, ":")
		switch first {
		case "fmt", "format", "fix", "generate", "codegen", "--fix", "--write", "--in-place", "--autocorrect", "black", "isort", "rustfmt", "pre-commit":
			return rest != "check"
		case "prettier":
			return s.Has("-w")
		}
		return rest == "fix"
	})
}

func managesPackages(s *step) bool {
	return isOneOf(s.Program(), "go npm pnpm yarn bun cargo uv poetry bundle composer") &&
		s.Has("get", "tidy", "install", "i", "add", "remove", "uninstall", "update", "upgrade", "require", "version", "edit")
}

func onlyReads(program string) bool {
	return program == "" || isOneOf(program, "cat head tail less more nl wc ls stat file grep egrep rg ag diff cmp echo printf tee cd pwd test [ which "+
		"jq cut tr uniq od xxd du tree basename dirname realpath readlink mkdir touch chmod sha256sum shasum md5sum true sleep open code gh awk")
}

// onlyRuns knows the programs that build, test or check the files that they are given.
func onlyRuns(program string) bool {
	return isOneOf(program, "go cargo pytest jest vitest tsc npm npx pnpm yarn bun bunx uv make mise just gcc g++ cc clang javac java rustc "+
		"mypy pyright ruff eslint golangci-lint shellcheck source . find")
}

func isShell(program string) bool { return isOneOf(program, "sh bash zsh") }

func isInterpreter(program string) bool {
	return strings.HasPrefix(program, "python") || isShell(program) || isOneOf(program, "node deno ruby php pwsh powershell ed ex")
}

func isOneOf(word, words string) bool {
	for other := range strings.FieldsSeq(words) {
		if other == word {
			return true
		}
	}
	return false
}
