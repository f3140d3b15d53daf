package secret

import "strings"

// sentence finds a credential that words announce: "the password for staging is x", "use x as the token".
func (s *scan) sentence(n name) {
	i := s.pass(n.to, "'s")
	if i == n.to {
		i = s.skipClosers(n.to)
	}
	if s.at(n.to) == '"' || !isBlank(s.at(i)) && !isNonASCII(s.at(i)) {
		s.sentenceBefore(n)
		return
	}
	most := 8
	if n.strength == vague {
		most = 2
	}
	linked := true // the value may follow the name directly
	for words := most; words > 0; words-- {
		i = s.skip(i, isBlank)
		if after := s.afterUnspacedLink(i); after > i {
			i = s.skip(after, isBlank)
			linked = true
		}
		if isLineBreak(s.at(i)) && s.at(s.skipBack(i, isBlank)-1) == ':' {
			start, _ := s.skipToBlock(i)
			s.onNextLine(n, start, false)
			return
		}
		end := s.skip(i, func(c byte) bool { return c > ' ' })
		word := s.span(i, end)
		if word == "" ||
			s.endsString(i) ||
			linked && (n.strength == chosen || len(word) >= shortestToken || s.pass(end, " / ") > end) && s.offerInProse(n, i) {
			return
		}
		if words == most && aboutWord.has(strings.TrimSuffix(word, ":")) {
			return // "the token endpoint is …"
		}
		if has(word, isCodePunctuation) || strings.HasSuffix(word, ".") {
			break
		}
		linked = isLink(word) || word[len(word)-1] == ':'
		i = end
	}
	s.sentenceBefore(n)
}

// isLink reports a word that joins a name to its value in a sentence, such as "is" in several languages.
func isLink(word string) bool {
	switch word {
	case "is", "are", "was", "to", "be", "as", "now", "it's", "ist", "lautet", "est", "es", "é", "è", "er", "är", "jest", "это", "—", "–", "-", "=", "→", "->":
		return true
	}
	return false
}

func isCodePunctuation(c byte) bool { return c == '"' || c == '(' || c == '{' || c == '}' || c == ';' }

// verbOrName finds the value of "pass" or "pin": one that is assigned, or comes after a user's name.
func (s *scan) verbOrName(n name) {
	if hasPrefixFold(s.label(n), "pin") {
		if v := s.readValue(s.skip(s.skipClosers(n.to), func(c byte) bool { return oneOf(c, " :=") }), literal); !all(s.textOf(v), isDigit) {
			return // of a circuit, or of a version
		}
	}
	inSentence := s.at(n.from-1) == ' ' && isAlnum(s.at(n.from-2))
	if inSentence && containsAnyFold(s.span(n.from-40, n.from), "user", "login", "admin", "root") {
		s.offerInProse(n, s.skip(s.pass(n.to, " is", ":", "="), isBlank))
		return
	}
	sign := s.skip(s.skipClosers(n.to), isBlank)
	if !oneOf(s.at(sign), ":=") || inSentence && isBlank(s.at(sign+1)) && !oneOf(s.at(sign+2), `"'`) {
		return
	}
	if _, below := s.nextLine(sign + 1); !below {
		s.assigned(n)
	}
}

// afterUnspacedLink passes the "is" of languages that write no spaces, and the few characters before it.
func (s *scan) afterUnspacedLink(i int) int {
	for j := i; j < i+24 && isNonASCII(s.at(j)); j++ {
		if after := s.pass(j, "是", "为", "為", "成", "は", "を", "는", "은", "："); after > j {
			return s.pass(after, "：", ":", "、")
		}
	}
	return i
}

func (s *scan) offerInProse(n name, i int) bool {
	v, quoted := s.readQuoted(i)
	if s.pass(i, "**") > i {
		v = s.readUntil(i+2, "**")
		quoted = true
	}
	if !quoted {
		v = s.readBare(i, inProse)
		if s.at(v.to-1) == '?' {
			v.to--
		}
	}
	text := s.textOf(v)
	isStated := hasSuffixFold(s.span(0, i), " is ") || hasSuffixFold(s.span(0, i), " to ")
	if !isStated && all(text, isLetter) && len(text) < 16 {
		return s.offerPair(n, v)
	}
	// A short word in hex is more often a commit, as in "moved the token to 9f3c7a1b2e".
	if n.strength >= issued && isShortToken(text) && (!isHexadecimal(text) || hasSuffixFold(s.span(n.to, i), " is ")) {
		s.reportValue(v, n.kind)
		return true
	}
	// Backticks and emphasis mark code as often as data.
	v.form = inProse
	if n.strength == chosen && isStated && !isCode(text) &&
		(quoted && s.at(i) != '`' && s.at(i) != '*' || strings.Count(text, "-") >= 3) {
		v.form = literal
	}
	if n.strength == vague && !isStated && !quoted && !isUnmistakableToken(text, len(text) == 32) {
		return s.offerPair(n, v) // the word itself may be a commit or a checksum
	}
	return s.offer(n, v) || s.offerPair(n, v)
}

// sentenceBefore offers the word before "as the password" or "is my token".
func (s *scan) sentenceBefore(n name) {
	if n.strength == vague || s.at(n.from-1) != ' ' {
		return
	}
	before := strings.TrimSuffix(s.span(0, n.from), "API ")
	for _, link := range [...]string{" as the ", " as ", " as my ", " as your ", " is the ", " is my ", " for the "} {
		if strings.HasSuffix(before, link) {
			end := len(before) - len(link)
			if from := s.skipBack(end, func(c byte) bool { return c > ' ' && c != '"' }); from < end {
				s.offerInProse(n, from)
			}
			return
		}
	}
}

// offerPair offers the password in "credentials: admin/x" or "auth=admin:x", where v holds the user.
func (s *scan) offerPair(n name, v value) bool {
	if label := s.label(n); v.to == v.from || !hasSuffixFold(label, "auth") && !containsAnyFold(label, "cred") {
		return false
	}
	return s.offerUserAndPassword(v.from)
}

// offerUserAndPassword offers what follows a user's name at i and a colon or slash.
func (s *scan) offerUserAndPassword(i int) bool {
	user := s.skip(i, func(c byte) bool { return isDotted(c) || c == '@' })
	from := s.pass(user, " / ", "` / `", ":", "/")
	if user == i || from == user {
		return false
	}
	password := s.readValue(from, inProse)
	password.form = inProse
	if text := s.span(password.from, password.to); strings.Contains(text, "/") || all(text, isDigit) {
		return false
	}
	return s.offer(passwordName(), password)
}

// offerPhrase reports text[from:to] if it is a passphrase or a wallet's seed: a line of four plain words or more.
func (s *scan) offerPhrase(n name, from, to int) bool {
	text := strings.TrimRight(s.span(from, to), " ")
	spaces := strings.Count(text, " ")
	if n.strength != chosen || spaces < 3 || !all(text, func(c byte) bool { return isLower(c) || c == ' ' }) {
		return false
	}
	label := s.label(n)
	isSeed := (spaces == 11 || spaces == 23) && (containsAnyFold(label, "mnemonic", "phrase"))
	if !isSeed && (!s.endsLine(to) || isDescription(text) || len(label) <= len("pass")) {
		return false
	}
	s.report(from, from+len(text), n.kind)
	return true
}
