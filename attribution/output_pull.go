package attribution

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
)

// This file reads what gh and glab print.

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

func (x *extractor) pullRequest(s *step, steps []step) {
	operands := s.operands()
	if len(operands) < 2 || operands[0] != "pr" && operands[0] != "mr" || s.has("--dry-run", "--web", "--help", "--auto", "--disable-auto") {
		return
	}
	switch operands[1] {
	case "create":
		others := slices.ContainsFunc(steps, printsFiles)
		if !strings.Contains(x.Output, "already exists") && (s.succeeded || !others) {
			x.opened(s, others)
		}
	case "merge":
		x.merged(s, operands[2:])
	}
}

func (x *extractor) opened(s *step, others bool) {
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
		head := s.option("H", "--head")
		f := x.emit(opened, s.folder)
		f.name, f.number, f.branch = strings.Clone(x.index.store.Remote(repository)), number, strings.Clone(cmp.Or(head, x.Branch))
	}
}

func (x *extractor) merged(s *step, operands []string) {
	target := ""
	if _, said, ok := strings.Cut(x.Output, "erged pull request "); ok {
		target, _, _ = strings.Cut(said[strings.IndexByte(said, '#')+1:], " ")
	} else if !s.succeeded || strings.Contains(x.Output, "already merged") {
		return
	}
	if len(operands) > 0 && (target == "" || strings.Contains(operands[0], "://")) {
		target = operands[0]
	}
	repository, number := splitPull(target)
	if repository == "" {
		repository = s.option("R", "--repo")
		if strings.Count(repository, "/") == 1 {
			repository = "github.com/" + repository
		}
	}
	if number > 0 {
		f := x.emit(merged, s.folder)
		f.name, f.number = strings.Clone(x.index.store.Remote(repository)), number
	}
}
