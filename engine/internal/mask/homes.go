package mask

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"ctx/engine/excerpt"
)

const (
	// anyUser stands for the name of a home folder outside its path.
	anyUser = "user"
	// distinctName is the length from which a name is unlikely to be an ordinary word too.
	distinctName = 6
	// sharedNames are those of home folders that name nobody.
	sharedNames = " root user home admin ubuntu debian runner docker vscode node app dev developer workspace shared public "
)

// Homes takes the names of home folders out of text. The zero value knows none.
type Homes struct {
	paths []string // each in every spelling, the longest first
	names []string
}

// Add makes a home folder known.
func (h *Homes) Add(home string) {
	home = strings.TrimRight(strings.ReplaceAll(home, `\`, "/"), "/")
	if !strings.Contains(home, "/") || slices.Contains(h.paths, home) {
		return
	}
	h.paths = append(h.paths, home, strings.ReplaceAll(home, "/", `\`), strings.ReplaceAll(home, "/", `\\`))
	slices.SortFunc(h.paths, func(a, b string) int { return len(b) - len(a) })
	name := home[strings.LastIndexByte(home, '/')+1:]
	if !strings.Contains(sharedNames, " "+strings.ToLower(name)+" ") {
		// Claude Code names a project's folder after its path, with a dash for each sign.
		h.names = append(h.names, name, strings.NewReplacer(".", "-", "_", "-", " ", "-").Replace(name))
	}
}

// AddAround makes known the home that a folder lies in, on whichever system, if it is in a usual place.
func (h *Homes) AddAround(folder string) {
	parts := strings.Split(strings.ReplaceAll(folder, `\`, "/"), "/")
	const deepest = 3 // as in /mnt/c/Users/name
	if at := slices.IndexFunc(parts, func(part string) bool { return part == "home" || part == "Users" }); at >= 0 && at <= deepest && at+1 < len(parts) {
		h.Add(strings.Join(parts[:at+2], "/"))
	}
}

// Hide spells each known home as "~". Its name alone becomes "user": a short one,
// which may be a word such as "will", only where it stands as a name does.
func (h *Homes) Hide(text string) string {
	for _, path := range h.paths {
		text = replaceWhole(text, path, "~", func(_, _ string) bool { return true })
	}
	for _, name := range h.names {
		isDistinct := len(name) >= distinctName || strings.ContainsFunc(name, unicode.IsDigit)
		text = replaceWhole(text, name, anyUser, func(head, tail string) bool { return isDistinct || standsAsName(head, tail) })
	}
	return text
}

// standsAsName reports, of the word between two texts, that it is in a path or an address, is quoted
// or on a line by itself, as after `whoami`, or is in a line of `ls -l`.
func standsAsName(head, tail string) bool {
	const longestListing = 80 // bytes before the group's name
	before, _ := utf8.DecodeLastRuneInString("\n" + head[max(0, len(head)-utf8.UTFMax):])
	after := '\n'
	if tail != "" {
		after, _ = utf8.DecodeRuneInString(tail)
	}
	line := head[max(0, len(head)-longestListing):]
	line = line[strings.LastIndexByte(line, '\n')+1:]
	return strings.ContainsRune(`/\~=`, before) || strings.ContainsRune(`/\@`, after) || before == after && strings.ContainsRune("-\"'\n", before) ||
		excerpt.HasAnyPrefix(line, "-rw", "-r-", "drw", "dr-", "lrw")
}

// replaceWhole replaces old where it is no part of a longer word, and fits the texts before and after it.
func replaceWhole(text, old, with string, fits func(head, tail string) bool) string {
	inWord := func(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }
	var out strings.Builder
	done := 0
	for from := 0; ; {
		at := strings.Index(text[from:], old)
		if at < 0 {
			break
		}
		at += from
		from = at + len(old)
		before, _ := utf8.DecodeLastRuneInString(text[:at])
		after, _ := utf8.DecodeRuneInString(text[from:])
		if !inWord(before) && !inWord(after) && fits(text[:at], text[from:]) {
			out.WriteString(text[done:at] + with)
			done = from
		}
	}
	if done == 0 {
		return text
	}
	return out.String() + text[done:]
}
