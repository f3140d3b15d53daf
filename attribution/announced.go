package attribution

import (
	"slices"
	"strings"

	"ctx/attribution/internal/facts"
	"ctx/attribution/internal/shell"
)

// Announced is a new commit as Git reports it: "[main 1a2b3c4] subject".
type Announced struct {
	SHA     string `json:"sha"`
	Subject string `json:"subject"`
}

// announcements returns the commits that the output of `git commit` reports. They
// are fit for a summary, but are not checked against Git.
func announcements(output string) (commits []Announced) {
	for text := range strings.Lines(output) {
		if _, id, subject, ok := facts.ParseAnnouncement(text); ok {
			commits = append(commits, Announced{id, strings.TrimSpace(subject)})
		}
	}
	return commits
}

// AnnouncedPull is a pull request that a command opened or merged.
type AnnouncedPull struct {
	Number     uint64 `json:"number"`
	Repository string `json:"repository,omitempty"` // as host/owner/name
	URL        string `json:"url,omitempty"`
	Opened     bool   `json:"opened"`
	Merged     bool   `json:"merged"`
}

// Made returns the commits that a call made, and the pull requests that it opened or merged.
// A commit has no SHA if Git printed none. Nothing is checked against Git.
func Made(a *Activity, remote func(url string) string) (commits []Announced, pulls []AnnouncedPull) {
	announced := announcements(a.Output)
	for _, f := range facts.OfRepository(a, remote) {
		switch {
		case f.Kind == facts.Committed && f.Name != "":
			commit := Announced{SHA: f.Name}
			if at := slices.IndexFunc(announced, func(c Announced) bool { return c.SHA == f.Name }); at >= 0 {
				commit.Subject = announced[at].Subject
			}
			commits = append(commits, commit)
		case f.Kind == facts.Committed && !f.Is(facts.Rebase|facts.Merge|facts.Amend):
			commits = append(commits, Announced{Subject: subjectIn(a, f.Subject)})
		case f.Kind == facts.OpenedPull, f.Kind == facts.MergedPull:
			pulls = append(pulls, AnnouncedPull{
				Number: f.Number, Repository: f.Name, URL: pullURLIn(a.Output, f.Number),
				Opened: f.Kind == facts.OpenedPull, Merged: f.Kind == facts.MergedPull,
			})
		}
	}
	return commits, pulls
}

// subjectIn returns the first line of the commit message in a call that has a hash.
func subjectIn(a *Activity, hash facts.Line) string {
	for _, c := range a.Commands {
		for _, s := range shell.Read(c.Script, "", true) {
			for _, message := range [...]string{s.Option("m", "--message"), s.Input} {
				subject, _, _ := strings.Cut(strings.TrimSpace(message), "\n\n")
				if s.Program() == "git commit" && subject != "" && facts.LineOf(subject) == hash {
					return strings.ReplaceAll(subject, "\n", " ")
				}
			}
		}
	}
	return ""
}

func pullURLIn(output string, number uint64) string {
	for word := range strings.FieldsSeq(output) {
		if repository, n := facts.SplitPull(word); n == number && strings.HasPrefix(repository, "http") {
			return word
		}
	}
	return ""
}
