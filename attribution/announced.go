package attribution

import (
	"strings"

	"ctx/attribution/internal/facts"
)

// Announced is a new commit as Git reports it: "[main 1a2b3c4] subject".
type Announced struct {
	SHA     string `json:"sha"`
	Subject string `json:"subject"`
}

// Announcements returns the commits that the output of `git commit` reports. They
// are fit for a summary, but are not checked against Git.
func Announcements(output string) (commits []Announced) {
	for text := range strings.Lines(output) {
		if _, id, subject, ok := facts.ParseAnnouncement(text); ok {
			commits = append(commits, Announced{id, strings.TrimSpace(subject)})
		}
	}
	return commits
}
