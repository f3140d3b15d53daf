package mask

import (
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"ctx/engine/excerpt"
	"ctx/engine/internal/project"
)

const (
	// userMark stands for a home folder's name outside a path to that folder.
	userMark = "[user]"
	// distinctName is the length from which a name is unlikely to be an ordinary word too, as "max" and "will" are.
	distinctName = 5
)

// The parts of a pattern for a path. The first and the last each capture the text that stays.
// A separator may be escaped, as in JSON or a URL.
const (
	pathStart = `(^|[^\w./\\~\]-]|\\[nt]|//)`
	drive     = `(?:\b[A-Za-z]:|/mnt/[a-z]|/[a-z])?`
	separator = `(?:\\*/|\\+|%2[Ff])`
	pathEnd   = `($|\W)`
)

// usualHome matches the usual home folders of any system, since history also comes from other machines.
var usualHome = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(pathStart + drive + separator + `(?:home|Users)` + separator + `[\pL\d_][\pL\d_.-]*`)
})

// Homes takes home folders, and their names, out of text that is passed on to others.
// The zero value knows no names, and hides only the folders that are in a usual place.
type Homes struct{ known []home }

type home struct {
	path, name string
	spellings  *regexp.Regexp // of the path, also as agents flatten it into a file's name
}

// With returns Homes that also know a home folder.
func (h Homes) With(folder string) Homes {
	folder = project.Clean(folder)
	parts := strings.FieldsFunc(regexp.QuoteMeta(folder), func(r rune) bool { return r == '/' })
	if len(parts) > 0 && strings.HasSuffix(parts[0], ":") { // a drive, which has many spellings
		parts = parts[1:]
	}
	if len(parts) == 0 || slices.ContainsFunc(h.known, func(old home) bool { return old.path == folder }) {
		return h
	}
	path := drive + separator + strings.Join(parts, separator)
	pattern := `()(?:` + path + `|-` + strings.Join(parts, "-") + `)` + pathEnd
	if len(parts) == 1 { // such as /root, which may also be a folder of a project
		pattern = pathStart + path + pathEnd
	}
	name := folder[strings.LastIndexByte(folder, '/')+1:]
	return Homes{append(slices.Clip(h.known), home{folder, name, regexp.MustCompile(pattern)})}
}

// HomeAround returns the home that a folder lies in, on whichever system, or "" if it is in no usual place.
func HomeAround(folder string) string {
	parts := strings.Split(project.Clean(folder), "/")
	const deepest = 3 // as in /mnt/c/Users/name
	at := slices.IndexFunc(parts, func(part string) bool { return part == "home" || part == "Users" })
	if at < 0 || at > deepest || at+1 == len(parts) {
		return ""
	}
	return strings.Join(parts[:at+2], "/")
}

// HideFolders writes each home folder as "~".
func (h Homes) HideFolders(text string) string {
	for _, known := range h.known {
		// A match takes the character after it, which the next one may need before it.
		for range 2 {
			text = replaceNear(text, known.name, known.spellings, "${1}~${2}")
		}
	}
	text = replaceNear(text, "home", usualHome(), "${1}~")
	return replaceNear(text, "Users", usualHome(), "${1}~")
}

// Hide is HideFolders, and writes a known home's name elsewhere as userMark.
func (h Homes) Hide(text string) string {
	text = h.HideFolders(text)
	for _, known := range h.known {
		if IsCommonAccount(known.name) {
			continue
		}
		text = hideName(text, known.name)
		if flat := strings.Map(dashForSign, known.name); flat != known.name {
			text = hideName(text, flat)
		}
	}
	return text
}

// IsCommonAccount reports a name that says nothing of a person.
func IsCommonAccount(name string) bool {
	const common = " root user home admin administrator ubuntu debian ec2-user runner docker vscode codespace coder node" +
		" app dev developer agent build guest workspace shared public "
	return strings.Contains(common, " "+strings.ToLower(name)+" ")
}

// dashForSign is how Claude Code spells a path in the name of a project's folder.
func dashForSign(r rune) rune {
	if inWord(r) {
		return r
	}
	return '-'
}

func inWord(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }

// replaceNear applies a pattern only to the lines that hold a word, which is many times faster.
func replaceNear(text, word string, pattern *regexp.Regexp, with string) string {
	var out strings.Builder
	for {
		at := strings.Index(text, word)
		if at < 0 && out.Len() == 0 {
			return text
		} else if at < 0 {
			return out.String() + text
		}
		const bounds = "\n\""
		from := strings.LastIndexAny(text[:at], bounds) + 1
		to := len(text)
		if n := strings.IndexAny(text[at+len(word):], bounds); n >= 0 {
			to = at + len(word) + n
		}
		out.WriteString(text[:from])
		out.WriteString(pattern.ReplaceAllString(text[from:to], with))
		text = text[to:]
	}
}

// hideName replaces a name where it is no part of a longer word.
// A short one, which may be an ordinary word, goes only where it stands as a name does.
func hideName(text, name string) string {
	isDistinct := len(name) >= distinctName || strings.ContainsFunc(name, unicode.IsDigit)
	var out strings.Builder
	done := 0
	for from := 0; ; {
		at := strings.Index(text[from:], name)
		if at < 0 {
			break
		}
		at += from
		from = at + len(name)
		before, _ := utf8.DecodeLastRuneInString(text[:at])
		after, _ := utf8.DecodeRuneInString(text[from:])
		if !inWord(before) && !inWord(after) && (isDistinct || standsAsName(text[:at], text[from:])) {
			out.WriteString(text[done:at] + userMark)
			done = from
		}
	}
	if done == 0 {
		return text
	}
	return out.String() + text[done:]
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
	if after == '(' { // a call, as in x=max(a, b)
		return false
	}
	line := head[max(0, len(head)-longestListing):]
	line = line[strings.LastIndexByte(line, '\n')+1:]
	return strings.ContainsRune(`/\~=`, before) || strings.ContainsRune(`/\@`, after) || before == after && strings.ContainsRune("-\"'\n", before) ||
		excerpt.HasAnyPrefix(line, "-rw", "-r-", "drw", "dr-", "lrw")
}
