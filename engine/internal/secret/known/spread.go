package known

import (
	"net/url"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"ctx/engine/excerpt"
	"ctx/engine/internal/project"
)

// MinLength is the fewest characters of a value that spreads.
const MinLength = 12

// Plain returns a recognised value without the JSON escapes that it was found under.
func Plain(value string) string {
	for range escapeDepth {
		if strings.IndexByte(value, '\\') >= 0 {
			value = excerpt.Unescape(value, nil)
		}
	}
	return value
}

// Forms returns the texts that stand for a recognised value, its Plain form
// first, or none if it does not spread. The others are the value as it was found,
// as a URL means it, as a part of a project folder's name, and the lines of a key, which are often shown one at a time.
func Forms(value string) []string {
	const leastLine = 16
	plain := Plain(value)
	if !Spreads(plain) {
		return nil
	}
	forms := []string{plain}
	add := func(form string) {
		if !slices.Contains(forms, form) && Spreads(form) {
			forms = append(forms, form)
		}
	}
	add(value)
	if decoded, err := url.PathUnescape(plain); err == nil {
		add(decoded)
	}
	if dashed, ok := inFolderName(plain); ok && !slices.Contains(forms, dashed) {
		forms = append(forms, dashed)
	}
	if strings.Contains(plain, "\n") {
		for line := range strings.FieldsFuncSeq(plain, isNotBase64) {
			line = strings.TrimLeft(line, "+")
			if len(line) >= leastLine { // as a diff marks it
				add(line)
			}
		}
	}
	return forms
}

// inFolderName returns a value as Claude Code spells it in the name of a project's folder. It
// reports false if the dashes leave only words, as of "Administrator!", which must stay findable.
func inFolderName(plain string) (dashed string, ok bool) {
	dashed = strings.Trim(project.Dashed(plain), "-")
	hasNumber := len(dashed) >= MinLength && strings.ContainsAny(dashed, "0123456789") && !isPattern(dashed)
	return dashed, !strings.Contains(plain, "\n") && (hasNumber || Spreads(dashed))
}

func isNotBase64(r rune) bool {
	return r >= utf8.RuneSelf || !isAlphanumeric(byte(r)) && r != '+' && r != '/' && r != '='
}

// Spreads reports whether a recognised value is to be masked everywhere. It must
// be long, and no word, identifier, path or placeholder: POSTGRES_PASSWORD=postgres
// must not hide "postgres", nor SECRET=billing-service-v2 that service's name.
func Spreads(value string) bool {
	switch {
	case len(value) > maxBytes || utf8.RuneCountInString(value) < MinLength:
		return false
	case strings.Contains(value, "\n"): // a key, whose lines are judged one by one
		return true
	case isPlaceholder(value) || isPattern(value):
		return false
	}
	name, isCode := withoutCodeMarks(value)
	if !isCode && strings.ContainsFunc(name, isSymbol) {
		return true
	}
	return looksMadeUp(name)
}

// isSymbol reports a character that no name, path or sentence has.
func isSymbol(r rune) bool {
	return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !unicode.IsMark(r) && !strings.ContainsRune(`_-./\:~, '`, r)
}

// withoutCodeMarks takes the marks off a reference such as ${NAME}, <name>,
// env["NAME"], name() or an address. It reports whether the value was one.
func withoutCodeMarks(value string) (name string, isCode bool) {
	first, last := value[:1], value[len(value)-1:]
	user, host, _ := strings.Cut(value, "@")
	switch {
	case first == "$" && !strings.ContainsFunc(value[1:], isSymbol),
		strings.ContainsAny(last, ")]}>") && strings.ContainsAny(value, "([{<"),
		first == "%" && last == "%",
		strings.Contains(host, ".") && !strings.ContainsFunc(user+host, isSymbol):
		return strings.Map(func(r rune) rune {
			if isSymbol(r) {
				return ' '
			}
			return r
		}, value), true
	}
	return value, false
}

func isPlaceholder(value string) bool {
	lower := strings.ToLower(value)
	return slices.ContainsFunc([]string{
		"example", "placeholder", "changeme", "change_me", "change-me", "replaceme", "redacted", "forgotten",
		"your_", "your-", "xxxxxx", "****", "...", excerpt.Ellipsis,
	}, func(sign string) bool { return strings.Contains(lower, sign) })
}

// isPattern reports a value that mostly repeats or counts, as 0123456789abcdef does.
func isPattern(value string) bool {
	steps := 0
	for i := 1; i < len(value); i++ {
		if value[i] == value[i-1] || value[i] == value[i-1]+1 {
			steps++
		}
	}
	return steps*4 >= len(value)*3
}

// looksMadeUp reports a text that is not put together from words and the small
// numbers, years and sizes that names have.
func looksMadeUp(text string) bool {
	var pieces, short, numbers, pairs, odd int
	for word := range strings.FieldsFuncSeq(text, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }) {
		parts := piecesOf(word)
		for _, piece := range parts {
			pieces++
			if piece[0] >= '0' && piece[0] <= '9' {
				if isArbitraryNumber(piece, len(parts) > 1) {
					return true
				}
				if len(parts) > 1 {
					numbers++
				}
				continue
			}
			if len(piece) <= 2 && len(parts) > 1 {
				short++
			}
			pairs += len(piece) - 1
			odd += oddPairs(piece)
		}
	}
	return numbers >= 3 || numbers+short >= 3 && (numbers+short)*2 > pieces || odd >= 3 && odd*4 >= pairs
}

// piecesOf splits a word where digits start or end, and before the capital of each word in it: "HTTP", "Server", "2".
func piecesOf(word string) (pieces []string) {
	isUpper := func(i int) bool { return i < len(word) && word[i] >= 'A' && word[i] <= 'Z' }
	isLower := func(i int) bool { return i < len(word) && word[i] >= 'a' && word[i] <= 'z' }
	isDigit := func(i int) bool { return word[i] >= '0' && word[i] <= '9' }
	start := 0
	for i := 1; i < len(word); i++ {
		if isDigit(i) != isDigit(i-1) || isUpper(i) && (isLower(i-1) || isLower(i+1)) {
			pieces = append(pieces, word[start:i])
			start = i
		}
	}
	return append(pieces, word[start:])
}

// isArbitraryNumber reports digits that a name would hardly have. attached says that letters touch them.
func isArbitraryNumber(digits string, attached bool) bool {
	if slices.Contains([]string{"128", "192", "256", "384", "509", "512", "1024", "2048", "4096", "25519"}, digits) {
		return false
	}
	if attached {
		return len(digits) >= 3
	}
	isDate := len(digits) <= len("20060102") && (strings.HasPrefix(digits, "19") || strings.HasPrefix(digits, "20"))
	return len(digits) >= 4 && !isDate
}

// followers gives, for each letter, the letters that often follow it in English words.
var followers = [26]string{
	"bcdfgiklmnprstuvwxy", "aeilorsuy", "acehiklortuy", "abdegilorsuvy", "abcdefgilmnopqrstuvwxy", "aefilortuy", "aeghilnorsu",
	"aeiortuy", "abcdefgklmnoprstvxz", "aeosu", "aeins", "adefilostuy", "abeimopsuy", "acdefgiklnopstuvy", "abcdefgijklmnoprstuvwxy",
	"aehiloprstu", "lu", "acdefgiklmnoprstuvy", "acehiklmopqstuwy", "acehilmoprstuwy", "abcdegilmnprst", "aeio", "aehinors", "aceipt",
	"eimnopst", "aeio",
}

// oddPairs counts the neighbouring letters that are rare in words. About half of a random text's are.
func oddPairs(letters string) (odd int) {
	for i := 1; i < len(letters); i++ {
		before, after := letters[i-1]|0x20, letters[i]|0x20
		if before < utf8.RuneSelf && after < utf8.RuneSelf && strings.IndexByte(followers[before-'a'], after) < 0 {
			odd++
		}
	}
	return odd
}
