package secret

import "strings"

// An assignment is the value given to a name, as in NAME=value, "name": "value" or --name value.
type assignment struct {
	start, end int
	// literal is set where the syntax says that the value is data. Elsewhere it may be code.
	literal bool
}

// assigned reads the value given to a name that ends with text[at:after].
func assigned(text string, at, after int) (a assignment) {
	after = skip(text, after, isDigit)
	if after == len(text) || isAlnum(text[after]) {
		return a
	}
	name := text[skipBack(text, at, isWord):after]
	i, closing := skipQuote(text, after)
	if closing != 0 && strings.HasPrefix(text[i:], "]") {
		i++
	}
	i = skip(text, i, isBlank)
	flag := strings.HasPrefix(name, "--")
	switch rest := text[i:]; {
	case strings.HasPrefix(rest, ":="), strings.HasPrefix(rest, "=>"):
		i += 2
	case strings.HasPrefix(rest, "=="), strings.HasPrefix(rest, "::"):
		return a
	case strings.HasPrefix(rest, "="), strings.HasPrefix(rest, ":"):
		i++
	case flag && closing != 0 && strings.HasPrefix(rest, ","): // in a list of arguments
		i++
	case !flag || closing != 0 || i == after:
		return a
	}
	i = skip(text, i, isBlank)
	if start, quote := skipQuote(text, i); quote != 0 {
		return quoted(text, start, quote, start-i > 1)
	}
	end := skip(text, i, isBare)
	if closing != 0 || end < len(text) && strings.ContainsRune("([{<", rune(text[end])) {
		return a // a JSON number, a call or an index
	}
	tight := i == after+1 && text[after] == '='
	return assignment{i, end, tight && (flag || !has(name, isLower))}
}

// quoted reads a value up to its closing quote, never splitting an escape.
func quoted(text string, start int, quote byte, escaped bool) assignment {
	if start == len(text) || strings.ContainsRune(",:;)]}+", rune(text[start])) {
		return assignment{} // that quote closed a string
	}
	for i := start; i < len(text); i++ {
		switch c := text[i]; {
		case c == quote:
			return assignment{start, i, true}
		case c <= ' ', c == '"':
			return assignment{}
		case c == '\\':
			if _, next := skipQuote(text, i); next == quote && escaped {
				return assignment{start, i, true}
			}
			if i++; i < len(text) && text[i] == 'n' {
				return assignment{}
			}
		}
	}
	return assignment{}
}

// password finds a value that a person may have chosen, so it need not look random.
func password(text string, at, after int) (start, end int) {
	a := assigned(text, at, after)
	value := text[a.start:a.end]
	if len(value) < 6 || isPlaceholder(value) || isPath(value) {
		return 0, 0
	}
	if a.literal && !isName(value) || has(value, isDigit) && has(value, isLetter) && !isSelector(value) {
		return a.start, a.end
	}
	return 0, 0
}

// token finds a value that a machine issued.
func token(text string, at, after int) (start, end int) {
	a := assigned(text, at, after)
	value := text[a.start:a.end]
	if !looksGenerated(value) || isPlaceholder(value) || isPath(value) || !a.literal && isSelector(value) {
		return 0, 0
	}
	return a.start, a.end
}

// key finds a token whose name says that it is a key to a service, not to a table.
func key(text string, at, after int) (start, end int) {
	if after < len(text) && isLetter(text[after]) {
		return 0, 0
	}
	before := strings.TrimRight(text[max(0, at-16):at], "_- ")
	for _, use := range [...]string{
		"api", "access", "secret", "private", "auth", "signing", "encryption", "license", "master", "account", "app", "subscription",
	} {
		if len(before) >= len(use) && strings.EqualFold(before[len(before)-len(use):], use) {
			return token(text, at, after)
		}
	}
	if start, end = token(text, at, after); strings.HasSuffix(text[:after], "_KEY") && end-start >= 20 && looksRandom(text[start:end]) {
		return start, end
	}
	return 0, 0
}
