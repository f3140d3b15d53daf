package query

import (
	"cmp"
	"slices"
	"unicode/utf8"

	"ctx/engine/excerpt"
	"ctx/engine/record"
)

const (
	// transcriptFrame is about what the lines take that open and close a transcript.
	transcriptFrame = 3 * eventFrame
	// leastText is the fewest characters that a cut leaves.
	leastText = 80
	// leastSaving is the fewest characters that are worth a cut, and the note and the command that come with it.
	leastSaving = 120
)

// marker finds where a query matches in a text.
type marker func(text string) []excerpt.Mark

func (v *Event) size() int { return eventFrame + utf8.RuneCountInString(v.Text) }

// cut shortens the text to about n characters around the marks that find gives, which may be nil.
func (v *Event) cut(find marker, n int) {
	v.Text = excerpt.Plain(v.Text)
	limit := n + min(n, leastSaving)
	if utf8.RuneCountInString(v.Text) <= limit {
		return
	}
	isMessage := v.Type == record.Message
	if isMessage {
		v.Text = excerpt.ShortLinks(v.Text)
	}
	whole := utf8.RuneCountInString(v.Text)
	if whole <= limit {
		return
	}
	var marks []excerpt.Mark
	if find != nil {
		marks = find(v.Text)
	}
	switch {
	case isMessage:
		v.Text = excerpt.Digest(v.Text, marks, n)
	case v.IsDiff:
		v.Text = excerpt.Changes(v.Text, marks, n)
	default:
		v.Text = excerpt.Passage(v.Text, marks, n)
	}
	v.CutChars = max(1, whole-utf8.RuneCountInString(v.Text))
}

// window keeps n characters from an offset, or all if n is 0.
func (v *Event) window(find marker, offset, n int) {
	if find != nil && offset == 0 && n > 0 {
		v.cut(find, n)
		return
	}
	rest := v.Text[len(excerpt.Prefix(v.Text, offset)):]
	v.Text = rest
	if n > 0 {
		v.Text = excerpt.Prefix(rest, n)
	}
	v.CutChars = utf8.RuneCountInString(rest[len(v.Text):])
	if v.CutChars > 0 {
		v.NextOffset = offset + n
	}
}

// claim is an event's part in a budget.
type claim struct {
	weight int
	find   marker
}

// fit cuts events to a budget, which they share by weight. What short ones leave goes to the rest.
func fit(events []Event, claims []claim, budget int) {
	order, total := make([]int, len(events)), 0
	for i := range events {
		order[i], total = i, total+claims[i].weight
	}
	slices.SortFunc(order, func(a, b int) int {
		return cmp.Compare(len(events[a].Text)*claims[b].weight, len(events[b].Text)*claims[a].weight)
	})
	budget -= transcriptFrame + len(events)*eventFrame
	for _, i := range order {
		events[i].cut(claims[i].find, max(leastText, budget*claims[i].weight/total))
		budget -= events[i].size() - eventFrame
		total -= claims[i].weight
	}
}
