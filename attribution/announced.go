package attribution

import "strings"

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
