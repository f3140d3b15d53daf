package wording

import (
	"net/url"
	"path"
	"strings"
	"unicode"
	"unicode/utf8"

	"ctx/engine/excerpt"
)

// courtesies open a request and add nothing to it.
const courtesies = "hey claude|hi claude|hey codex|hey|hi|hello|ok|okay|alright|so|now|please|can you|could you|would you|can we|help me|" +
	"i'd like you to|i'd like to|i would like to|i want you to|i want to|i need you to|i need to|we need to|let's|lets|" +
	"implement the following plan|implement this plan|your task is to|plan:|task:|question:"

// readLength is how many characters of a request are looked at.
const readLength = 2000

// Request returns what a request asks for, on one line of at most n characters.
// A request that brings a document, such as a plan, is known by that document's heading.
func Request(text string, n int) string {
	text = excerpt.Prefix(strings.TrimSpace(text), readLength)
	if heading := headingOf(text); heading != "" {
		text = heading
	}
	prose := withoutCourtesies(withoutBareHeadings(excerpt.Prose(text)))
	if prose == "" {
		return excerpt.Head(text, n)
	}
	var short strings.Builder
	for line := range strings.Lines(prose) {
		for word := range strings.FieldsSeq(line) {
			short.WriteString(shortWord(word) + " ")
		}
		short.WriteByte('\n')
	}
	line := excerpt.Sentences(short.String(), nil, n)
	if !isReview(line) && (len(line) < n/4 || strings.HasSuffix(line, ":") || IsVague(line)) { // the subject is in what did not fit whole
		return excerpt.Head(short.String(), n)
	}
	return line
}

// headingOf returns the heading that opens a text, or follows one line that introduces it, unless that is vague.
func headingOf(text string) string {
	first, rest, _ := strings.Cut(text, "\n")
	if strings.HasSuffix(strings.TrimSpace(first), ":") && IsVague(first) {
		first, _, _ = strings.Cut(strings.TrimSpace(rest), "\n")
	}
	if heading := strings.TrimLeft(first, "#"); heading != first && strings.HasPrefix(heading, " ") && !IsVague(heading) {
		return heading
	}
	return ""
}

// withoutBareHeadings drops first lines such as "Context", while others follow.
func withoutBareHeadings(prose string) string {
	for {
		first, rest, more := strings.Cut(prose, "\n")
		if !more || len(strings.Fields(first)) > 4 || !IsVague(first) {
			return prose
		}
		prose = rest
	}
}

func withoutCourtesies(text string) string {
	rest := text
	if command, after, ok := strings.Cut(rest, " "); ok && isSlashCommand(command) && strings.Contains(command, ":") { // a plugin's, which is long
		rest = after
	}
	for found := true; found; {
		rest, found = cutPhrase(rest, courtesies)
	}
	first, width := utf8.DecodeRuneInString(rest)
	word, _, _ := strings.Cut(rest, " ")
	if rest == text || rest == "" || strings.ContainsFunc(word, func(r rune) bool { return !unicode.IsLower(r) }) {
		return rest
	}
	return string(unicode.ToUpper(first)) + rest[width:]
}

func isSlashCommand(word string) bool {
	return strings.HasPrefix(word, "/") && !strings.Contains(word[1:], "/")
}

// shortWord keeps the end of a long address or path, which is the part that tells it from others.
func shortWord(word string) string {
	const long = 24
	if len(word) <= long || !strings.Contains(word, "/") || strings.Contains(word, "[") {
		return word
	}
	name := strings.TrimRight(word, ".,:;?!)/")
	after := strings.TrimLeft(word[len(name):], "/")
	if address, err := url.Parse(name); err == nil && address.Host != "" {
		parts := strings.Split(strings.Trim(address.Host+address.Path, "/"), "/")
		return strings.Join(parts[max(0, len(parts)-3):], "/") + after
	}
	if strings.Count(name, "/") < 2 || strings.ContainsAny(name, `("'=`) {
		return word
	}
	return path.Join(path.Base(path.Dir(name)), path.Base(name)) + after
}

// IsPlain reports a request that has no heading, link or bold text.
func IsPlain(request string) bool {
	return request != "" && !strings.Contains(request, "# ") && !strings.ContainsAny(request, "[*")
}

// Title joins a vague request, if there is one, and what tells its subject, in at most n characters.
func Title(vague, subject string, n int) string {
	const longestVague = 30
	if vague == "" || isSlashCommand(vague) {
		return subject
	}
	if len(vague) > longestVague {
		vague, _, _ = strings.Cut(vague, " ") // its verb
	}
	return excerpt.Head(strings.TrimRight(vague, ".?!:")+": "+subject, n)
}
