package query

import (
	"os"
	"strconv"
	"strings"

	"ctx/engine/internal/fault"
)

// SetFile takes a file and its lines as people write them. Without lines, path may end in some.
func (r *BlameRequest) SetFile(path, lines string) (err error) {
	r.File = path
	if lines == "" {
		r.File, lines = splitLines(path)
	}
	r.From, r.To, err = parseLines(lines)
	return err
}

// splitLines parts PATH:10 or PATH:10-40, unless a file has that whole name.
func splitLines(argument string) (string, string) {
	if _, err := os.Lstat(argument); err != nil {
		if _, lines, _ := strings.Cut(argument[len(strings.TrimRight(argument, "0123456789:-,")):], ":"); lines != "" {
			return strings.TrimSuffix(argument, ":"+lines), lines
		}
	}
	return argument, ""
}

// parseLines reads 10, 10:40, 10: or :40. A dash or a comma does as well as the colon.
func parseLines(text string) (from, to int, err error) {
	first, last := text, text
	if i := strings.IndexAny(text, ":-,"); i >= 0 {
		first, last = text[:i], text[i+1:]
	}
	number := func(digits string) int {
		n, bad := strconv.Atoi(digits)
		if digits != "" && (bad != nil || n < 1) {
			err = fault.New(fault.ErrInvalid, "invalid lines: %q is not a line from 1, or a range such as 10:40", text)
		}
		return n
	}
	from, to = number(first), number(last)
	return from, to, err
}
