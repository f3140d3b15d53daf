package changes

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"ctx/engine/internal/archive"
	"ctx/engine/internal/mask"
	"ctx/engine/record"
)

// Recovered is a file's last known text.
type Recovered struct {
	Path string `json:"path"` // as it was recorded
	Text string `json:"text"`
	// Complete says that Text is exactly what the file held after the event. If not, Doubts says why.
	Complete bool    `json:"complete"`
	Doubts   []Doubt `json:"doubts,omitempty"`
	Deleted  bool    `json:"deleted,omitzero"` // a later call deleted it, or moved it away

	// The last call that showed or changed the text.
	EventID   record.ID `json:"ctx_event_id"`
	SessionID record.ID `json:"ctx_session_id"`
	Timestamp time.Time `json:"timestamp"`
}

// Sought says which files to recover, and from what.
type Sought struct {
	Sessions []uint64
	Wants    func(path string) bool // given an absolute path
	// InGit returns a file's last committed version, or nil.
	InGit func(path string) *Committed
	// Latest asks for the file's last text, and not only for the last in those sessions.
	Latest bool
}

// Committed is a file's text in a commit.
type Committed struct {
	Text string
	Time time.Time
}

// Recover replays some sessions, and returns the last known text of each wanted file that they showed or changed, the latest first.
func Recover(ctx context.Context, g *archive.Generation, masker mask.Masker, sought Sought) ([]Recovered, error) {
	r, wants := newReplay(g, sought.Sessions), sought.Wants
	if err := r.run(ctx, sought.Sessions); err != nil {
		return nil, err
	}
	var found []Recovered
	add := func(path string, v *version, isGone bool) {
		if v == nil {
			return
		}
		text := masker.Mask(v.text)
		all := v.against(sought.InGit(path), sought.Latest)
		all.add(r.erasures(v.text)...)
		if text != v.text {
			all.add(masked)
		}
		found = append(found, Recovered{
			Path: path, Text: text, Complete: len(all) == 0, Doubts: all, Deleted: isGone,
			EventID: v.cited.event, SessionID: v.cited.session, Timestamp: record.TimeOf(v.cited.time),
		})
	}
	for path, f := range r.files {
		if wants(path) {
			add(path, f.lastVersion(), f.deleted)
		}
	}
	for path, v := range r.moved {
		if r.files[path] == nil && wants(path) {
			add(strings.Clone(path), v, true)
		}
	}
	slices.SortFunc(found, func(a, b Recovered) int {
		return cmp.Or(b.Timestamp.Compare(a.Timestamp), cmp.Compare(a.Path, b.Path))
	})
	return found, nil
}

// against returns a version's doubts, given what Git has. The record cannot show what a person changed after it.
func (v *version) against(committed *Committed, wantsLatest bool) doubts {
	all := v.doubts
	switch {
	case committed == nil, slices.Contains(all, partlySeen):
	case committed.Text == v.text:
		all.drop(lastNewline, lineEndings)
	case wantsLatest && committed.Time.Unix() > v.cited.time/1000 && withLF(committed.Text) != withLF(v.text):
		all.add(laterInGit)
	case strings.Contains(committed.Text, "\r\n") && !strings.Contains(v.text, "\r\n") && v.isRead:
		all.add(lineEndings)
	}
	return all
}

// lastVersion returns the most that is known of the file's text, or nil if nothing is.
func (f *file) lastVersion() *version {
	switch {
	case f.deleted && f.lastWhole != nil:
		return f.lastWhole
	case !f.deleted && f.draft.isWhole():
		return f.version()
	case f.lastWhole != nil:
		return f.lastWhole.outdated()
	}
	drafts := []*draft{f.draft}
	for _, s := range slices.Backward(f.sections) {
		drafts = append(drafts, s.draft)
	}
	for _, d := range drafts {
		if slices.ContainsFunc(d.lines, func(l line) bool { return l.text != "" }) {
			all := doubts{partlySeen}
			all.add(f.textDoubts...)
			return &version{d.textWithGaps(), all, f.cited, true}
		}
	}
	return nil
}

// textWithGaps returns the known lines, with a mark in the place of the others.
func (d *draft) textWithGaps() string {
	var out strings.Builder
	gap := 0
	for _, l := range d.lines {
		if l.text == "" {
			gap++
			continue
		}
		if gap > 0 {
			out.WriteString(gapMark)
		}
		gap = 0
		out.WriteString(l.text)
	}
	if gap > 0 || !d.ended {
		out.WriteString(gapMark)
	}
	return out.String()
}

const gapMark = "[… lines that were not recorded …]\n"
