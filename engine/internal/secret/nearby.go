package secret

import "strings"

// nearby is the last resort for a name whose syntax no rule knows:
//
//	string ApiKey { get; set; } = "x";        $ cat /run/secrets/db_password
//	password = crypt('x', gen_salt('bf'))     x
//
// It takes the first word on the rest of the line, or alone on the next, that
// has no label of its own and can hardly be anything but a credential.
func (s *scan) nearby(n name) {
	const reach = 100
	if n.strength == vague || s.label(n) == "pwd" || n.to < s.read.nearby || s.endsString(n.to) && !oneOf(s.at(n.to+1), ",:") {
		return
	}
	i := n.to
	for ; i < n.to+reach && inLine(s.at(i)); i++ {
		if !isAlnum(s.at(i)) || !oneOf(s.at(i-1), " \t\"'`") {
			continue
		}
		end := s.skip(i, isUnquoted)
		if end-i >= 8 && s.offerNearby(n, i, false) {
			return
		}
		i = end - 1
	}
	if n.strength == chosen {
		s.read.nearby = i // a later name on the line would find nothing more
	}
	start, ok := s.nextLine(i)
	if !ok {
		return
	}
	if below, ok := s.nextLine(start); ok {
		start = below
	}
	s.offerNearby(n, s.pass(start, "value: ", "new value: "), true)
}

func (s *scan) offerNearby(n name, i int, alone bool) bool {
	if !has(s.span(i, s.skip(i, isUnquoted)), isDigit) {
		return false
	}
	v := s.readBare(i, inProse)
	text := s.textOf(v)
	quoted := isQuote(s.at(i-1)) && s.at(v.to) == s.at(i-1) && s.at(i-1) != '`'
	if len(text) < 8 || alone && !s.endsLine(v.to) ||
		isQuote(s.at(i-1)) && !isQuote(s.at(v.to)) || s.at(v.to+1) == ':' && quoted ||
		!alone && s.hasOtherLabel(i) {
		return false
	}
	if isUnmistakableToken(text, alone || quoted && n.strength >= private) ||
		n.strength == chosen && isUnmistakablePassword(text, alone || quoted) {
		return s.offer(n, v)
	}
	return false
}

// hasOtherLabel reports whether the word at i is the value of something else, as in user="x" or "commit x".
func (s *scan) hasOtherLabel(i int) bool {
	sign := s.skipBack(i, func(c byte) bool { return isBlank(c) || isQuote(c) })
	end := sign
	if oneOf(s.at(sign-1), ":=") {
		end = s.skipBack(sign-1, func(c byte) bool { return isBlank(c) || isQuote(c) })
	}
	label := s.span(s.skipBack(end, isWord), end)
	const others wordList = " commit session request trace account for on in at from by branch "
	if end < sign || strings.HasPrefix(label, "-") {
		return label != "" && !hasSuffixFold(label, "value") && !mentionsCredential(label)
	}
	return aboutWord.has(lastWord(label)) || others.has(label)
}

// isUnmistakableToken reports whether a text is one long random word. Hex is a hash, unless it is set apart.
func isUnmistakableToken(text string, setApart bool) bool {
	body := strings.TrimRight(text, "=")
	if len(body) < 20 || !all(body, func(c byte) bool { return isWord(c) || c == '+' || c == '/' }) || isUUID(body) {
		return false
	}
	if isHexadecimal(body) {
		return setApart && len(body) >= 32
	}
	prefix, _, hasPrefix := strings.Cut(body, "_")
	isID := hasPrefix && all(prefix, isLower) // such as req_… and call_…
	return !isID && has(body, isLower) && looksRandom(body) && !isJoinedWords(body) && !hasLabel(body)
}

// isUnmistakablePassword reports whether a text is words with a number,
// as people make passwords, and no identifier or version.
func isUnmistakablePassword(text string, setApart bool) bool {
	digits := 0
	for i := range len(text) {
		if isDigit(text[i]) {
			digits++
		}
	}
	if digits < 2 || !isLetter(text[0]) || !has(text, isLower) || isHexadecimal(text) || strings.ContainsAny(text, "./:=_([<") {
		return false
	}
	if containsAnyFold(text, "sha", "base64", "int32", "int64", "aes", "utf", "rfc", "iso", "pkcs", "x509", "25519", "test", "cve-") {
		return false
	}
	return setApart ||
		len(text) >= 10 && !strings.Contains(text, "-") ||
		strings.Count(text, "-") >= 2 && len(text) >= 14 && digits <= 4
}
