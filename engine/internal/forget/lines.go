package forget

import (
	"context"
	"maps"
	"regexp"
	"slices"
	"strings"

	"ctx/engine/excerpt"
	"ctx/engine/internal/archive/schema"
	"ctx/engine/internal/archive/survey"
	"ctx/engine/internal/forget/ledger"
	"ctx/engine/record"
)

// lineMark matches what tools put before a line of a file: its number, as in "12→", "12:" or
// "12<tab>", perhaps after grep's path; a diff's sign; a quotation's ">"; or a number and a sign.
const lineMark = `[ \t]*(?:(?:\S+[:-])?L?\d+ ?[→:|│\t -])?[ \t]*[-+>]?[ \t]*`

// withLineMarks returns the stored forms of a text of several lines in which the lines have
// other marks before them than the text's own. That is how agents read and patch files.
func withLineMarks(ctx context.Context, scope survey.Scope, text string) ([]string, error) {
	const leastBytes = 20 // a shorter text may be any list's items
	given := strings.Split(strings.ToValidUTF8(text, ""), "\n")
	if len(given) < 2 {
		return nil, nil
	}
	lines := withoutLineNumbers(given)
	if len(strings.Join(lines, "")) < leastBytes {
		return nil, nil
	}
	longest := slices.MaxFunc(lines, func(a, b string) int { return len(a) - len(b) })
	for i, line := range lines {
		lines[i] = regexp.QuoteMeta(line)
	}
	pattern, err := regexp.Compile(strings.Join(lines, `[ \t\r]*\n`+lineMark))
	if err != nil {
		return nil, err
	}
	forms := map[string]bool{}
	_, err = scope.Events(ctx, func(event *record.Event) bool {
		if plain := excerpt.Plain(schema.Text(event)); strings.Contains(plain, longest) {
			for _, form := range pattern.FindAllString(plain, -1) {
				if form != text && ledger.CheckText(form) == nil {
					forms[strings.Clone(form)] = true
				}
			}
		}
		return false
	})
	return slices.Sorted(maps.Keys(forms)), err
}

// withoutLineNumbers trims lines, and takes off their numbers if they were copied with an agent's arrows.
func withoutLineNumbers(lines []string) (bare []string) {
	for _, line := range lines {
		if number, rest, found := strings.Cut(line, "→"); found && strings.Trim(number, " 0123456789") == "" {
			line = rest
		}
		bare = append(bare, strings.TrimSpace(line))
	}
	return bare
}
