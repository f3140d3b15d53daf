package notes

import "slices"

// Report says what a call kept, and what it left out.
type Report struct {
	Label     string    `json:"source"`
	Files     int       `json:"files"`     // kept, changed or not
	Unchanged int       `json:"unchanged"` // of those
	Sections  uint64    `json:"sections"`
	Gone      int       `json:"superseded_files"` // kept before, and since deleted, or changed and not taken again
	LeftOut   []LeftOut `json:"left_out,omitempty"`
}

// LeftOut is the files and folders that were not kept for one reason.
type LeftOut struct {
	Reason   Reason   `json:"reason"`
	Count    int      `json:"count"`
	Examples []string `json:"examples"` // folders end in a slash
}

// Reason is why something was not kept.
type Reason string

// The reasons.
const (
	OverCap     Reason = "file_cap"
	TooDeep     Reason = "depth"
	TooVast     Reason = "walk_limit"
	Skipped     Reason = "skip_list"
	Ignored     Reason = "gitignore"
	Excluded    Reason = "exclude"
	NotIncluded Reason = "include"
	OtherKind   Reason = "extension"
	Secret      Reason = "credentials"
	Outside     Reason = "outside_root"
	Linked      Reason = "linked_folder"
	Special     Reason = "not_a_file"
	Binary      Reason = "binary"
	TooLarge    Reason = "too_large"
	Forgotten   Reason = "forgotten"
	Unreadable  Reason = "unreadable"
)

const examplesKept = 3

func (r *Report) leaveOut(reason Reason, name string) {
	at := slices.IndexFunc(r.LeftOut, func(l LeftOut) bool { return l.Reason == reason })
	if at < 0 {
		at = len(r.LeftOut)
		r.LeftOut = append(r.LeftOut, LeftOut{Reason: reason})
	}
	l := &r.LeftOut[at]
	l.Count++
	if l.Count <= examplesKept {
		l.Examples = append(l.Examples, name)
	}
}
