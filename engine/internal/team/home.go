package team

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"ctx/engine/internal/project"
)

const (
	// userMark stands for the home folder's name outside a path to that folder.
	userMark = "[user]"
	// shortestName is the fewest letters of a name that is left out wherever it stands.
	// Shorter ones, such as "max" and "will", are too often ordinary words.
	shortestName = 5
)

// anyHome matches the usual home folders of any system, since history also comes from the person's other machines.
const anyHome = pathStart + drive + separator + `(?:home|Users)` + separator + `[\pL\d_][\pL\d_.-]*`

// The parts of a pattern for a path. The first and the last each capture the text that stays.
// A separator may be escaped, as in JSON or a URL.
const (
	pathStart = `(^|[^\w./\\~\]-]|\\[nt]|//)`
	drive     = `(?:\b[A-Za-z]:|/mnt/[a-z]|/[a-z])?`
	separator = `(?:\\*/|\\+|%2[Ff])`
	pathEnd   = `($|\W)`
)

// homeHider leaves the name of the user's home folder out of text.
type homeHider struct {
	name   string
	folder *regexp.Regexp // the home itself, also as agents flatten it into a file's name; nil if there is none
	others *regexp.Regexp
	// also hides the person's home on the machine that a session ran on, if that is another.
	also *homeHider
}

func newHomeHider(home string) homeHider {
	parts := strings.FieldsFunc(regexp.QuoteMeta(project.Clean(home)), func(r rune) bool { return r == '/' })
	if len(parts) > 0 && strings.HasSuffix(parts[0], ":") { // a drive, which has many spellings
		parts = parts[1:]
	}
	if len(parts) == 0 {
		return homeHider{others: regexp.MustCompile(anyHome)}
	}
	folder := drive + separator + strings.Join(parts, separator)
	pattern := `()(?:` + folder + `|-` + strings.Join(parts, "-") + `)` + pathEnd
	if len(parts) == 1 { // such as /root, which may also be a folder of a project
		pattern = pathStart + folder + pathEnd
	}
	return homeHider{name: path.Base(project.Clean(home)), folder: regexp.MustCompile(pattern), others: regexp.MustCompile(anyHome)}
}

// homeAround returns the usual home folder that a folder lies in, or "".
func (h homeHider) homeAround(folder string) string {
	if at := h.others.FindStringIndex(folder); at != nil && at[0] == 0 {
		return folder[:at[1]]
	}
	return ""
}

// hide writes a home folder as ~, and its name elsewhere as userMark.
func (h homeHider) hide(text string) string {
	if h.also != nil {
		text = h.also.hide(text)
	}
	text = h.hideFolders(text)
	if len(h.name) >= shortestName && !isCommonAccount(h.name) {
		text = replaceWord(text, h.name, userMark)
	}
	return text
}

func (h homeHider) hideFolders(text string) string {
	if h.folder != nil {
		// A match takes the character after it, which the next one may need before it.
		for range 2 {
			text = replaceNear(text, h.name, h.folder, "${1}~${2}")
		}
	}
	text = replaceNear(text, "home", h.others, "${1}~")
	return replaceNear(text, "Users", h.others, "${1}~")
}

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

// replaceWord replaces a word where no letter or digit touches it.
func replaceWord(text, word, with string) string {
	pieces := strings.Split(text, word)
	if len(pieces) == 1 {
		return text
	}
	var out strings.Builder
	for i, piece := range pieces[1:] {
		before := pieces[i]
		out.WriteString(before)
		if before != "" && isAlphanumeric(before[len(before)-1]) || piece != "" && isAlphanumeric(piece[0]) {
			out.WriteString(word)
		} else {
			out.WriteString(with)
		}
	}
	return out.String() + pieces[len(pieces)-1]
}

func isAlphanumeric(c byte) bool { return c >= '0' && c <= '9' || c|0x20 >= 'a' && c|0x20 <= 'z' }

// isCommonAccount reports a name that says nothing of a person.
func isCommonAccount(name string) bool {
	const common = "root user admin administrator ubuntu debian ec2-user runner vscode codespace coder node dev developer agent build guest home"
	return slices.Contains(strings.Fields(common), strings.ToLower(name))
}
