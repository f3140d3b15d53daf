package secret

import "strings"

// longest bounds every look around a cue, which keeps the pass linear.
const longest = 8 << 10

func isLower(c byte) bool      { return c-'a' < 26 }
func isUpper(c byte) bool      { return c-'A' < 26 }
func isDigit(c byte) bool      { return c-'0' < 10 }
func isLetter(c byte) bool     { return isLower(c | 0x20) }
func isAlnum(c byte) bool      { return isLetter(c) || isDigit(c) }
func isBlank(c byte) bool      { return c == ' ' || c == '\t' }
func isWord(c byte) bool       { return isAlnum(c) || c == '_' || c == '-' }
func isBase64(c byte) bool     { return isAlnum(c) || c == '+' || c == '/' || c == '=' }
func isCredential(c byte) bool { return isWord(c) || isBase64(c) || strings.IndexByte(".~|:", c) >= 0 }

// isBare reports whether c can be part of a value without quotes.
func isBare(c byte) bool { return isCredential(c) || strings.IndexByte("!@#$%^*?", c) >= 0 }

func skip(text string, i int, in func(byte) bool) int {
	for stop := min(len(text), i+longest); i < stop && in(text[i]); {
		i++
	}
	return i
}

// skipBack goes to the start of a name, leaving out the letter of an escape before it.
func skipBack(text string, i int, in func(byte) bool) int {
	from := i
	for stop := max(0, i-64); i > stop && in(text[i-1]); {
		i--
	}
	if i > 0 && i < from && text[i-1] == '\\' {
		i++
	}
	return i
}

// skipDotted passes words joined by dots, but not a sentence's full stop.
func skipDotted(text string, i int) int {
	end := skip(text, i, func(c byte) bool { return isWord(c) || c == '.' })
	return i + len(strings.TrimRight(text[i:end], "."))
}

// skipQuote passes a quote, escaped or not, and returns it; or returns i and 0.
func skipQuote(text string, i int) (next int, quote byte) {
	next = skip(text, i, func(c byte) bool { return c == '\\' })
	if next < len(text) && (text[next] == '"' || text[next] == '\'') {
		return next + 1, text[next]
	}
	return i, 0
}

// startsWord reports whether a word starts at i, also after an escape such as \n or \u003d.
func startsWord(text string, i int) bool {
	return i == 0 || !isAlnum(text[i-1]) && text[i-1] != '\\' ||
		i >= 2 && text[i-2] == '\\' && text[i-1] != 'u' ||
		i >= 6 && text[i-6:i-2] == `\u00`
}

func has(text string, in func(byte) bool) bool {
	for i := range len(text) {
		if in(text[i]) {
			return true
		}
	}
	return false
}

// looksRandom tells a generated string from words: it keeps changing between
// digits, capitals and small letters, or holds a very long run of them.
func looksRandom(text string) bool {
	run, changes := 0, 0
	for i := range len(text) {
		c := text[i]
		if !isAlnum(c) {
			run, changes = 0, 0
			continue
		}
		if run++; run > 1 && (isDigit(c) != isDigit(text[i-1]) || isUpper(c) && isLower(text[i-1])) {
			changes++
		}
		if changes >= 4 || run >= 20 {
			return true
		}
	}
	return false
}

// looksGenerated is the looser test for a value whose name says that it is a credential.
func looksGenerated(value string) bool {
	return len(value) >= 8 && has(value, isDigit) && has(value, isLetter) ||
		len(value) >= 32 && has(value, isLetter) && looksRandom(value)
}

// isPlaceholder reports whether a value stands for a credential without being one.
func isPlaceholder(value string) bool {
	if value == "" || strings.IndexByte("*${<%[(-", value[0]) >= 0 && (value[0] != '-' || !looksRandom(value)) {
		return true
	}
	for _, sign := range [...]string{Marker, "***", "...", "…", `\u003c`, "${", "{{", "xxxx", "XXXX", "your-", "your_", "YOUR_"} {
		if strings.Contains(value, sign) {
			return true
		}
	}
	return false
}

func isPath(value string) bool {
	return strings.HasPrefix(value, "./") || strings.HasPrefix(value, "~/") || strings.Contains(value, "://") ||
		strings.HasPrefix(value, "/") && !looksRandom(value)
}

// isName reports whether a value given to a password only names or describes one.
func isName(value string) bool {
	if has(value, isDigit) {
		return false
	}
	lower := strings.ToLower(value)
	switch lower {
	case "string", "required", "optional", "hidden", "redacted", "inherit", "undefined":
		return true
	}
	return strings.HasSuffix(lower, "password") || strings.HasSuffix(value, "_SECRET") || lower == "secret"
}

// isSelector reports whether a value reads as code: a.b, or a name with at most a number in it.
func isSelector(value string) bool {
	if has(value, func(c byte) bool { return !isAlnum(c) && c != '_' && c != '.' && c != ':' }) || looksRandom(value) {
		return false
	}
	lower := strings.ToLower(value)
	return strings.ContainsAny(value, ".:") || strings.Contains(lower, "token") || strings.Contains(lower, "key") ||
		strings.Contains(lower, "uint") || strings.Contains(lower, "bytes")
}
