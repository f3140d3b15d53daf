package changes

import (
	"fmt"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff/lcs"
)

// contextLines is how many unchanged lines a hunk has on each side, where they are known.
const contextLines = 3

// A diff is the change in one draft, as hunks.
type diff struct {
	before, after []string
	hunks         []hunk
	ended         bool
}

// A hunk is some replacements that lie close together, and the range of old lines that holds them with their context.
type hunk struct {
	from, to     int
	replacements []lcs.Diff
}

// diffOf compares the two sides of a draft. Both have the same unknown lines, so it compares what lies between those.
func diffOf(d *draft) diff {
	out := diff{before: d.before, after: d.texts(), ended: d.ended}
	known := func(lines []string, from int) int {
		if n := slices.Index(lines[from:], ""); n >= 0 {
			return from + n
		}
		return len(lines)
	}
	for i, j := 0, 0; i <= len(out.before) && j <= len(out.after); {
		endBefore, endAfter := known(out.before, i), known(out.after, j)
		for _, r := range out.compare(lcs.Diff{Start: i, End: endBefore, ReplStart: j, ReplEnd: endAfter}) {
			out.add(r, i, endBefore)
		}
		i, j = endBefore+1, endAfter+1
	}
	return out
}

// compare returns the replacements within a range of both sides. The library gives up
// on the middle of a long difference, so what it leaves there is compared again.
func (d *diff) compare(within lcs.Diff) (found []lcs.Diff) {
	const smallest = 50 // lines that may be such a middle
	before, after := d.before[within.Start:within.End], d.after[within.ReplStart:within.ReplEnd]
	if slices.Equal(before, after) {
		return nil
	}
	if len(before) == 0 || len(after) == 0 {
		return []lcs.Diff{within}
	}
	for _, r := range lcs.DiffLines(before, after) {
		r = lcs.Diff{Start: within.Start + r.Start, End: within.Start + r.End, ReplStart: within.ReplStart + r.ReplStart, ReplEnd: within.ReplStart + r.ReplEnd}
		if r != within && min(r.End-r.Start, r.ReplEnd-r.ReplStart) >= smallest {
			found = append(found, d.compare(r)...)
		} else {
			found = append(found, r)
		}
	}
	return found
}

// add puts a replacement in a hunk, whose context stays within the known lines from first to end.
func (d *diff) add(r lcs.Diff, first, end int) {
	from, to := max(first, r.Start-contextLines), min(end, r.End+contextLines)
	if n := len(d.hunks) - 1; n >= 0 && d.hunks[n].to >= from {
		d.hunks[n].to = to
		d.hunks[n].replacements = append(d.hunks[n].replacements, r)
		return
	}
	d.hunks = append(d.hunks, hunk{from, to, []lcs.Diff{r}})
}

func (d *diff) counts() (added, removed int) {
	for _, h := range d.hunks {
		for _, r := range h.replacements {
			added, removed = added+r.ReplEnd-r.ReplStart, removed+r.End-r.Start
		}
	}
	return added, removed
}

// avoidLastLine leaves the last line out of the context if it can be spared, and reports whether no hunk shows it now.
func (d *diff) avoidLastLine() bool {
	if len(d.hunks) == 0 {
		return true
	}
	h := &d.hunks[len(d.hunks)-1]
	if h.to == len(d.before) && h.to-h.replacements[len(h.replacements)-1].End > 1 {
		h.to--
	}
	return h.to < len(d.before)
}

// canApply reports whether Git can place each hunk. It puts one that ends with a change at the end of the file.
func (d *diff) canApply() bool {
	return !slices.ContainsFunc(d.hunks, func(h hunk) bool {
		isAtEnd := d.ended && h.to == len(d.before)
		return h.replacements[len(h.replacements)-1].End == h.to && !isAtEnd
	})
}

// String returns the hunks in the unified format.
func (d *diff) String() string {
	var out strings.Builder
	write := func(sign byte, lines []string) {
		for _, text := range lines {
			out.WriteByte(sign)
			out.WriteString(text)
			if !strings.HasSuffix(text, "\n") {
				out.WriteString("\n\\ No newline at end of file\n")
			}
		}
	}
	for _, h := range d.hunks {
		first, last := h.replacements[0], h.replacements[len(h.replacements)-1]
		fmt.Fprintf(&out, "@@ -%s +%s @@\n", span(h.from, h.to), span(first.ReplStart-(first.Start-h.from), last.ReplEnd+(h.to-last.End)))
		done := h.from
		for _, r := range h.replacements {
			write(' ', d.before[done:r.Start])
			write('-', d.before[r.Start:r.End])
			write('+', d.after[r.ReplStart:r.ReplEnd])
			done = r.End
		}
		write(' ', d.before[done:h.to])
	}
	return out.String()
}

// span spells a range of lines. An empty one is named by the line before it.
func span(from, to int) string {
	if from == to {
		return fmt.Sprintf("%d,0", from)
	}
	return fmt.Sprintf("%d,%d", from+1, to-from)
}
