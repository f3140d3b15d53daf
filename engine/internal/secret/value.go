package secret

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// A form is what the syntax says about a value.
type form int

const (
	// inProse is a word of a sentence.
	inProse form = iota
	// maybeCode is a value without quotes that may as well be an expression.
	maybeCode
	// literal is data: a quoted string, or the value of a variable, flag or element.
	literal
)

// A value is a span that may be a credential. The zero value is none.
type value struct {
	from, to int
	form     form
}

func (s *scan) textOf(v value) string { return s.span(v.from, v.to) }

// readValue reads the value at i by its quotes. Without quotes it has the given form.
func (s *scan) readValue(i int, unquoted form) value {
	if v, ok := s.readQuoted(i); ok {
		return v
	}
	return s.readBare(i, unquoted)
}

// readQuoted reads a string, if one starts at i.
func (s *scan) readQuoted(i int) (v value, ok bool) {
	if c := s.at(i); !isQuote(c) && !isNonASCII(c) && c != '&' {
		return value{}, false
	}
	if s.endsString(i) && !s.followsJSONKey(i) {
		return value{}, true
	}
	for _, quotes := range [...][2]string{
		{`"""`, `"""`}, {"'''", "'''"}, {`"`, `"`}, {"'", "'"}, {"`", "`"},
		{"“", "”"}, {"‘", "’"}, {"„", "“"}, {"«", "»"}, {"「", "」"}, {"&quot;", "&quot;"},
	} {
		if strings.HasPrefix(s.span(i, len(s.text)), quotes[0]) {
			return s.readUntil(i+len(quotes[0]), quotes[1]), true
		}
	}
	return value{}, false
}

// followsJSONKey reports whether the quote at i comes after "key":, and so opens a string.
func (s *scan) followsJSONKey(i int) bool {
	colon := s.skipBack(i, isBlank) - 1
	return s.at(colon) == ':' && s.at(colon-1) == '"' && isAlnum(s.at(colon-2)) && s.depth(colon-1) == s.depth(i)
}

// readUntil reads the content of a string that starts at from.
func (s *scan) readUntil(from int, closing string) value {
	depth := s.depth(from - 1)
	if start, ok := s.nextLine(from); ok && len(closing) == 3 {
		return s.readBare(start, literal)
	}
	i := from
	for ; i < from+window && inLine(s.at(i)); i++ {
		switch c := s.at(i); {
		case c == '\'' && closing == "'" && s.at(i+1) == '\'' && i > from:
			i++ // SQL and YAML double a quote
		case c == closing[0] && strings.HasPrefix(s.span(i, len(s.text)), closing) && (!isQuote(c) || s.depth(i) <= depth):
			return value{from, i, literal}
		case c == '"' && closing != `"` && s.endsString(i):
			return s.readBare(from, maybeCode)
		}
	}
	return s.readBare(from, maybeCode) // the string is long, or was cut off
}

// readBare reads a value that has no quotes. It ends at white space or at the next
// name=, and leaves out the punctuation of what surrounds it.
func (s *scan) readBare(from int, f form) value {
	i, open := from, 0
	for ; i < from+window && !s.endsBare(from, i); i++ {
		switch s.at(i) {
		case '(', '[', '{':
			open++
		case ')', ']', '}':
			open--
		}
	}
	for ; i > from; i-- {
		c := s.at(i - 1)
		if open < 0 && oneOf(c, ")]}") {
			open++
		} else if !oneOf(c, `,;\`) && (f == literal || !oneOf(c, ".:") || s.at(i-2) == '.') {
			break
		}
	}
	return value{from, i, f}
}

func (s *scan) endsBare(from, i int) bool {
	switch c := s.at(i); {
	case isAlnum(c):
		return false
	case c <= ' ':
		return true
	case isQuote(c):
		return i == from || !isAlnum(s.at(i-1)) || !isAlnum(s.at(i+1))
	case c == '<':
		return s.at(i+1) == '/' || s.pass(i, "<br") > i
	case c == '&' && s.at(i+1) == '&':
		return s.at(i+2) <= ' '
	case c == '&' || c == ';' || c == ',':
		// The next pair of a query, a connection string or a list.
		next := s.skip(i+1, func(c byte) bool { return isDotted(c) || c == ' ' && s.at(i) == ';' })
		return next > i+1 && s.at(next) == '=' && isLetter(s.at(i+1)) && !looksRandom(s.span(i+1, next))
	case isNonASCII(c):
		r, _ := utf8.DecodeRuneInString(s.span(i, len(s.text)))
		return unicode.IsPunct(r) && r != '…' && r != '•' && r != '§' && r != '¡' && r != '¿' || unicode.IsSpace(r) ||
			isUnspaced(r) && i-from >= 8 && !has(s.span(from, i), isNonASCII)
	}
	return false
}

// isUnspaced reports whether r belongs to Chinese, Japanese or Korean, which put no space after a value.
func isUnspaced(r rune) bool { return r >= '\u3000' && r != utf8.RuneError }

// offer reports a value if it can be the credential that a name announces.
func (s *scan) offer(n name, v value) bool {
	if length := v.to - v.from; length < 4 || length < 8 && n.strength < chosen {
		return false
	}
	if after := s.pass(v.from, "bearer ", "basic ", "token ", "bot "); after > v.from && after < v.to {
		v.from = after
	}
	text := s.textOf(v)
	// A password may be ordinary words, but a token or a key is generated. Words in the place of one
	// are a name, or a test's dummy value.
	isStandIn := n.strength == private && !looksRandom(text) &&
		(len(text) < 10 || !looksChosen(text) || n.kind == kindToken && len(text) < 12)
	if isStandIn && !containsAnyFold(s.label(n), "secret") && n.kind != kindSecret || !accepts(n.strength, text, v.form) {
		return false
	}
	s.reportValue(v, n.kind)
	return true
}

// reportValue reports an accepted value, with the rest of it if reading stopped at the window.
func (s *scan) reportValue(v value, kind string) {
	if v.to-v.from >= window-len("bearer ") {
		v.to = s.skipAll(v.to, func(c byte) bool { return isTokenByte(c) || c >= 0x80 && c < 0xc0 })
	}
	s.report(v.from, v.to, kind)
}

// accepts decides whether a text is a credential, given its name's strength and its form.
func accepts(name strength, text string, f form) bool {
	if name <= issued && !looksRandom(text) || isVersion(text) || f != literal && (isExpression(text) || isTerm(text)) {
		return false
	}
	if name <= issued {
		least := 10
		if name == vague || f == inProse {
			least = 16
		}
		// Ids and hashes are what vague names have most often.
		isID := name == vague &&
			(isUUID(text) || len(text) < 32 && isHexadecimal(text) || !all(text, isTokenByte) || hasLabel(text))
		isAddress := len(text) == 42 && strings.HasPrefix(text, "0x") // of a blockchain's token
		return !isID && !isAddress && looksIssued(text, least) && (f == literal || !isCode(text)) &&
			!isReference(text) && !isJoinedWords(text)
	}
	if len(text) < 4 || f != literal && isCode(text) || isPlaceholder(text) || isLocation(text) || isReference(text) {
		return false
	}
	if name == private {
		return acceptsPrivate(text, f)
	}
	switch {
	case f == literal:
		return !isDescription(text) && (has(text, isAlnum) || has(text, isNonASCII))
	case strings.ContainsFunc(text, isUnspaced):
		return looksChosen(text) && !isNonASCII(text[len(text)-1]) // or else it is a sentence with a number in it
	case all(text, isDigit):
		return len(text) >= 6
	}
	return looksChosen(text) && !isQuantity(text) || len(text) >= 10 && looksRandom(text)
}

func acceptsPrivate(text string, f form) bool {
	switch {
	case strings.Contains(text, " "):
		return f == literal && len(text) >= 16 && !isDescription(text)
	case len(text) >= 8 && looksRandom(text):
		return f != inProse || len(text) >= 12 && !isJoinedWords(text)
	case f == inProse || len(text) < 8 || containsAnyFold(text, "test", "mock", "invalid", "wrong"):
		return false
	case f == literal:
		return looksChosen(text) || len(text) >= 16 && !isDescription(text)
	}
	// What is left may be the name of a resource, such as postgres15-auth.
	return looksChosen(text) && (!all(text, isWord) || has(text, isUpper) && endsInNumber(text) || len(text) >= 20)
}

// isExpression reports whether a text has the marks of a setting, a path or a phrase, and no random part.
func isExpression(text string) bool {
	return (strings.ContainsAny(strings.TrimRight(text, "="), " =/`") || strings.Contains(text, "**")) && !looksRandom(text)
}

// hasLabel reports whether a text is a hash with words before it, as the keys of caches are: v2:6d01…, linux-x64-f804….
func hasLabel(text string) bool {
	last := strings.LastIndexAny(text, ":-_")
	return last >= 0 && len(text)-last > 16 && isHexadecimal(text[last+1:])
}

// isJoinedWords reports whether a text is mostly short words with separators, as names of models, branches and files are.
func isJoinedWords(text string) bool {
	parts, words := 0, 0
	for part := range strings.FieldsFuncSeq(text, func(r rune) bool { return r < utf8.RuneSelf && !isAlnum(byte(r)) }) {
		if len(part) >= 12 && looksRandom(part) {
			return false
		}
		parts++
		if len(part) >= 3 && all(part, isLetter) && all(part[1:], isLower) &&
			oftenFollows(part[0], part[1]) && oftenFollows(part[1], part[2]) {
			words++
		}
	}
	return words >= 2 && 3*words >= parts && !isUUID(text[max(0, len(text)-36):])
}

// isQuantity reports whether a text is a number with a unit, a version or a date, as 12-char and v1.2.3 are.
func isQuantity(text string) bool {
	unit := strings.TrimLeft(strings.TrimPrefix(text, "v"), "0123456789.-+/:%TZ")
	const units wordList = " char chars character characters bit bits byte bytes digit digits day days min minutes ms s h "
	return unit == "" || units.has(unit)
}
