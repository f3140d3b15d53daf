package excerpt

import "strings"

// Changes returns whole lines of a diff, about n characters of them, from the
// change that holds the most weight of marks, or else from the first. A long line is cut.
func Changes(diff string, marks []Mark, n int) string {
	const linesBefore = 2 // a match in an added line needs the line that it replaced
	lines := strings.Split(diff, "\n")
	starts := make([]int, len(lines)+1)
	best, most := 0, -1.0
	for i, line := range lines {
		starts[i+1] = starts[i] + len(line) + 1
		weight := Weight(marksWithin(marks, starts[i], starts[i+1]))
		if isChange(line) {
			weight = 2*weight + 1e-6
		}
		if weight > most {
			best, most = i, weight
		}
	}
	shown := func(i int) string {
		if length(lines[i]) <= n/2 {
			return lines[i]
		}
		sign := Prefix(lines[i], 1)
		return sign + Around(lines[i][len(sign):], marksWithin(marks, starts[i]+len(sign), starts[i+1]-1), n/2)
	}
	kept, from, to := []string{shown(best)}, best, best+1
	left := n - length(kept[0])
	for from > 0 && best-from < linesBefore && isChange(lines[from-1]) && length(shown(from-1)) <= left {
		from--
		kept = append([]string{shown(from)}, kept...)
		left -= length(kept[0]) + 1
	}
	for ; to < len(lines) && length(shown(to)) <= left; to++ {
		kept = append(kept, shown(to))
		left -= length(shown(to)) + 1
	}
	if to < len(lines) {
		kept = append(kept, Ellipsis)
	}
	return strings.Join(kept, "\n")
}

func isChange(line string) bool { return strings.HasPrefix(line, "-") || strings.HasPrefix(line, "+") }
