package attribution

import (
	"strings"
)

// Announced is a new commit as Git reports it: "[main 1a2b3c4] subject".
type Announced struct {
	SHA     string `json:"sha"`
	Subject string `json:"subject"`
}

// Announcements returns the commits that the output of `git commit` reports. It
// quotes them for a summary, and proves nothing.
func Announcements(output string) (commits []Announced) {
	for text := range strings.Lines(output) {
		if _, id, subject, ok := announcement(text); ok {
			commits = append(commits, Announced{id, strings.TrimSpace(subject)})
		}
	}
	return commits
}

// announcement reads "[main (root-commit) 1a2b3c4] subject".
func announcement(text string) (branch, id, subject string, ok bool) {
	inside, subject, closed := strings.Cut(text, "] ")
	if !closed || !strings.HasPrefix(inside, "[") {
		return "", "", "", false
	}
	words := strings.Fields(inside[1:])
	if len(words) < 2 || len(words) > 4 || !isID(words[len(words)-1]) {
		return "", "", "", false
	}
	return words[0], words[len(words)-1], subject, true
}
