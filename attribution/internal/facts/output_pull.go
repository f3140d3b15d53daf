package facts

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"ctx/attribution/internal/shell"
)

// This file turns what gh and glab printed in a session into facts.

// splitPullURL returns the repository's URL and the number in a pull or merge request's URL.
func splitPullURL(url string) (repository string, number uint64, ok bool) {
	for _, marker := range [...]string{"/pull/", "/-/merge_requests/", "/pulls/", "/pull-requests/"} {
		if repository, rest, found := strings.Cut(url, marker); found && !strings.ContainsAny(url, " \t") {
			digits := rest[:len(rest)-len(strings.TrimLeft(rest, "0123456789"))]
			number, err := strconv.ParseUint(digits, 10, 32)
			return repository, number, err == nil
		}
	}
	return "", 0, false
}

func (x *extractor) pullRequest(s *shell.Step, steps []shell.Step) {
	operands := s.Operands()
	if len(operands) < 2 || operands[0] != "pr" && operands[0] != "mr" || s.Has("--dry-run", "--web", "--help", "--auto", "--disable-auto") {
		return
	}
	switch operands[1] {
	case "create":
		others := slices.ContainsFunc(steps, printsFiles)
		if !strings.Contains(x.Output, "already exists") && (s.Succeeded || !others) {
			x.opened(s, others)
		}
	case "merge":
		x.merged(s, operands[2:])
	}
}

// opened records the pull request whose URL a step printed. others says that other steps may have
// printed URLs too.
func (x *extractor) opened(s *shell.Step, others bool) {
	var urls []string
	for text := range strings.Lines(x.Output) {
		text = strings.TrimSpace(text)
		if _, _, ok := splitPullURL(text); ok && strings.HasPrefix(text, "http") && !slices.Contains(urls, text) {
			urls = append(urls, text)
		}
	}
	if others && len(urls) > 1 {
		return
	}
	for _, url := range urls {
		repository, number, _ := splitPullURL(url)
		head := s.Option("H", "--head")
		f := x.emit(OpenedPull, s.Folder)
		f.Name, f.Number, f.Branch = strings.Clone(x.Remote(repository)), number, strings.Clone(cmp.Or(head, x.Branch))
	}
}

func (x *extractor) merged(s *shell.Step, operands []string) {
	target := ""
	if _, said, ok := strings.Cut(x.Output, "erged pull request "); ok {
		target, _, _ = strings.Cut(said[strings.IndexByte(said, '#')+1:], " ")
	} else if !s.Succeeded || strings.Contains(x.Output, "already merged") {
		return
	}
	if len(operands) > 0 && (target == "" || strings.Contains(operands[0], "://")) {
		target = operands[0]
	}
	repository, number := SplitPull(target)
	if repository == "" {
		repository = s.Option("R", "--repo")
		if strings.Count(repository, "/") == 1 {
			repository = "github.com/" + repository
		}
	}
	if number > 0 {
		f := x.emit(MergedPull, s.Folder)
		f.Name, f.Number = strings.Clone(x.Remote(repository)), number
	}
}

// SplitPull reads a pull request's URL or number. It returns the repository's URL, if given, and
// the number, or 0.
func SplitPull(name string) (url string, number uint64) {
	url, number, isURL := splitPullURL(name)
	if !isURL {
		number, _ = strconv.ParseUint(strings.Trim(name, "#\r\n"), 10, 64) // 0 if it is none
	}
	return url, number
}
