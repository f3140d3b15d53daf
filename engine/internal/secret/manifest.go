package secret

import "strings"

// manifestCues are for documents whose credentials have no telling names.
func manifestCues() []cue {
	return []cue{
		{text: "kind: Secret", rule: (*scan).kubernetesSecret},
		{text: `"kty"`, rule: (*scan).webKey},
		{text: ":5432:", rule: (*scan).pgpass},
		{text: "IDENTIFIED ", rule: (*scan).identifiedBy},
		{text: "identified by ", rule: (*scan).identifiedBy},
	}
}

// kubernetesSecret finds the values under data or stringData, which may stand before or after the kind.
func (s *scan) kubernetesSecret(at, after int) {
	const reach = 4 << 10
	if !s.endsLine(after) {
		return
	}
	from := max(s.read.manifest, at-reach)
	if from > at {
		return
	}
	from += max(0, strings.LastIndex(s.span(from, at), "apiVersion:"))
	dataIndent := -1
	i := from
	for i < min(len(s.text), at+reach) {
		start := s.skipGutter(i)
		colon := s.skip(start, isDotted)
		key := s.span(start, colon)
		if start > at && (key == "---" || key == "apiVersion" || key == "kind") {
			break
		}
		switch indent := start - s.skipBack(start, func(c byte) bool { return c == ' ' }); {
		case s.at(colon) != ':':
		case key == "data" || key == "stringData":
			dataIndent = indent
		case indent <= dataIndent:
			dataIndent = -1
		case dataIndent >= 0 && !containsAnyFold(key, "user", "host", "port", "name", ".crt"):
			v := s.readValue(s.skip(colon+1, isBlank), literal)
			if text := s.textOf(v); looksChosen(text) || looksRandom(text) || strings.HasSuffix(text, "=") {
				s.offer(name{strength: chosen, kind: kindSecret}, v)
			}
		}
		i = s.skipAll(colon, inLine) + 1
	}
	s.read.manifest = min(i, len(s.text))
}

// webKey finds the private members of a JSON Web Key.
func (s *scan) webKey(at, _ int) {
	const private wordList = " d p q dp dq qi k "
	const reach = 8 << 10
	if at < s.read.key {
		return
	}
	i := s.skipBack(at, func(c byte) bool { return c != '{' })
	for ; i < min(len(s.text), at+reach) && s.at(i) != '}'; i++ {
		if s.at(i) != ':' || s.at(i-1) != '"' || !private.has(s.span(s.skipBack(i-1, isLetter), i-1)) {
			continue
		}
		if v, _ := s.readQuoted(s.skip(i+1, isBlank)); looksIssued(s.textOf(v), 16) {
			s.reportValue(v, kindPrivateKey)
		}
	}
	s.read.key = i
}

// pgpass finds the last field of host:5432:database:user:password.
func (s *scan) pgpass(_, i int) {
	for range 2 {
		end := s.skip(i, func(c byte) bool { return isDotted(c) || c == '*' })
		if end == i || s.at(end) != ':' || isDigit(s.at(i)) {
			return
		}
		i = end + 1
	}
	s.offer(passwordName(), s.readBare(i, literal))
}

// identifiedBy finds the password in SQL's IDENTIFIED [WITH plugin] BY 'x'.
func (s *scan) identifiedBy(at, _ int) {
	i := at + len("identified ")
	if plugin := s.pass(i, "with "); plugin > i {
		i = s.skip(plugin, isIdentifier) + 1
	}
	from := s.pass(i, "by ")
	if from == i {
		return
	}
	v := s.readValue(from, inProse)
	if isLower(s.at(at)) && !containsAnyFold(s.span(at-80, at), "create user", "alter user", "grant ") {
		return
	}
	s.offer(passwordName(), v)
}

// passwordName stands in for a name where the syntax alone says that a password follows.
func passwordName() name { return name{strength: chosen, kind: kindPassword} }
