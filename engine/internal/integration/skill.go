package integration

import (
	"bytes"
	_ "embed"
	"os"
	"path/filepath"
)

//go:embed SKILL.md
var skill []byte

// skillMark is in every version of the skill that ctx has written.
const skillMark = "<!-- Written by `ctx integrations install`"

func editSkill(text []byte, command []string) ([]byte, error) {
	switch {
	case len(text) > 0 && !bytes.Contains(text, []byte(skillMark)):
		return nil, errForeign
	case command == nil:
		return nil, nil
	default:
		return skill, nil
	}
}

func skillIn(folder string) string { return filepath.Join(folder, "ctx", "SKILL.md") }

// applyToSkill does a request to the skill in one folder, which all of sharers read.
// An agent that has the skill in a second folder too would warn of a conflict, so our copy there is removed.
func applyToSkill(req Request, folder string, sharers []agent) Result {
	r := Result{Kind: Skills, Path: skillIn(folder), Shared: len(sharers) > 1}
	if err := r.apply(req, editSkill); err != nil {
		return r.failed(err)
	}
	for _, a := range sharers {
		if a.otherSkills == "" || sameFile(skillIn(a.otherSkills), r.Path) {
			continue
		}
		removal := req
		if req.Verb == Install {
			removal.Verb = Remove
		}
		second := Result{Kind: Skills, Path: skillIn(a.otherSkills)}
		if err := second.apply(removal, editSkill); err != nil {
			continue // it is the user's own
		}
		r.Changed = r.Changed || second.Changed
		if second.State != Absent {
			r.State = Outdated
		}
	}
	return r
}

// sameFile reports two paths of one file, as where a user has linked one folder of skills to another.
func sameFile(a, b string) bool {
	first, errA := os.Stat(a)
	second, errB := os.Stat(b)
	return errA == nil && errB == nil && os.SameFile(first, second)
}
