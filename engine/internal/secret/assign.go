package secret

import "strings"

// assigned finds the value that any syntax gives to a name, and reports whether there was a credential.
func (s *scan) assigned(n name) bool {
	i := s.skipClosers(n.to)
	quoted := has(s.span(n.to, i), isQuote)
	next := s.skip(i, isBlank)
	if after := s.pass(next, "===", "!==", "==", "!=", "||=", "??=", "||", "??", "or "); after > next {
		return s.offerString(n, s.skip(after, isBlank))
	}
	if s.pass(next, "::") > next {
		return false
	}
	if after := s.pass(i, "%3d", "%22%3a%22", "&quot;:&quot;"); after > i {
		return s.encodedPair(n, after)
	}
	if after := s.pass(i, ".fill(", ".type(", ".send_keys(", ".sendkeys(", ".setvalue("); after > i && quoted {
		v, _ := s.readQuoted(after) // a browser test fills in a field
		return s.offer(n, v)
	}
	if after := s.pass(next, ":=", "=>", "?=", "<-", "->", "=", ":", "：", "＝", "→"); after > next {
		return s.afterOperator(n, next, after) || s.paired(n, after)
	}
	switch c := s.at(next); {
	case (c == '(' || c == '{') && next == i:
		return s.arguments(n, next+1)
	case c == '>':
		return s.element(n, next+1) || s.paired(n, next)
	case next > i && s.afterAttributes(n, next):
		return true
	case c == ',' && quoted:
		return s.secondArgument(n, s.skip(next+1, isBlank)) || s.paired(n, next)
	case c == '|':
		return s.cell(n, s.skip(next+1, isBlank))
	case next > i && s.afterBlank(n, next):
		return true
	}
	return s.paired(n, next)
}

// encodedPair offers a value inside a URL's parameter or an HTML attribute, where signs are spelt %3D or &quot;.
func (s *scan) encodedPair(n name, from int) bool {
	v := s.readBare(from, literal)
	for _, end := range [...]string{"%26", "%22", "&quot"} {
		if at := strings.Index(s.textOf(v), end); at >= 0 {
			v.to = from + at
		}
	}
	return s.offer(n, v)
}

// afterAttributes offers the text of an element whose tag holds the name, and more attributes from i on.
func (s *scan) afterAttributes(n name, i int) bool {
	if s.at(s.skip(i, func(c byte) bool { return isWord(c) || c == ':' })) != '=' {
		return false
	}
	inTag := func(c byte) bool { return inLine(c) && c != '<' && c != '>' }
	end := s.skip(i, inTag)
	return s.at(s.skipBack(n.from, inTag)-1) == '<' && s.at(end) == '>' && s.element(n, end+1)
}

// skipClosers skips what may stand between a name and its value: closing quotes and brackets,
// Markdown's emphasis, and a remark such as " [None]".
func (s *scan) skipClosers(i int) int {
	if s.at(i) == '[' && s.at(s.skip(i+1, isDigit)) == ']' {
		i = s.skip(i+1, isDigit)
	}
	for stop := i + 4; i < stop && (isQuote(s.at(i)) || oneOf(s.at(i), "])*")); {
		i++
	}
	if s.at(i) == ' ' && oneOf(s.at(i+1), "[(") {
		end := s.skip(i+2, func(c byte) bool { return isWord(c) || oneOf(c, " *,.") })
		if oneOf(s.at(end), "])") && oneOf(s.at(end+1), ":*") {
			return s.skip(end+1, func(c byte) bool { return c == '*' })
		}
	}
	return i
}

// afterOperator reads what follows the sign of an assignment, which is text[sign:after].
func (s *scan) afterOperator(n name, sign, after int) bool {
	if strings.HasSuffix(s.span(0, n.from), "${") { // ${NAME:-default}
		from := s.pass(after, "-")
		to := s.skip(from, func(c byte) bool { return isUnquoted(c) && c != '}' })
		return s.at(from) != '?' && s.offer(n, value{from, to, literal})
	}
	i := s.skip(s.pass(after, "** ", "__ ", "* "), isBlank)
	if s.pass(i, "**") > i && isAlnum(s.at(i+2)) {
		return s.offer(n, s.readUntil(i+2, "**"))
	}
	if start, block := s.skipToBlock(i); start > i {
		found := s.onNextLine(n, start, block)
		if added, ok := s.replacement(start); ok {
			return s.onNextLine(n, added, block) || found
		}
		return found
	}
	if v, ok := s.readQuoted(i); ok {
		if s.at(n.from-2) == ',' && sign > n.to && s.at(sign) == '=' && s.pass(v.to+1, `, "`, ", '") > v.to+1 {
			v, _ = s.readQuoted(v.to + len(`", `)) // user, password = "a", "x"
		}
		// Markdown and the shell put code in backticks.
		if text := s.textOf(v); s.at(i) == '`' && (isCode(text) || isExpression(text)) {
			return false
		}
		return s.offer(n, v) || s.offerPhrase(n, v.from, v.to) || s.offerPair(n, v)
	}
	if s.at(sign-1) == '"' && !isLetter(s.at(i)) && s.at(i) != '[' && s.isJSONLiteral(i) {
		return false
	}
	if s.offerString(n, i) || s.typed(n, i) || s.withScheme(n, i) {
		return true
	}
	if s.at(i) == '(' {
		return s.arguments(n, i+1)
	}
	if s.at(i) == '[' && s.at(sign-1) == '"' {
		return false
	}
	v := s.readBare(i, maybeCode)
	isTight := i == sign+1 && sign == n.to && s.at(sign) == '='
	if i > after && sign == n.to && s.at(sign) == '=' && s.pass(v.to-1, "=") < v.to && strings.Contains(s.textOf(v), "=") {
		return false // an empty value, and then the next variable
	}
	if s.isData(n, v, isTight) {
		v = s.readBare(i, literal)
	} else if s.at(sign) != '=' && !s.startsLine(n.from) && s.at(v.to) == ' ' && n.strength < chosen {
		n.strength = min(n.strength, issued)
	}
	return s.offerPhrase(n, i, s.skip(i, func(c byte) bool { return isLower(c) || c == ' ' })) || s.offer(n, v) || s.offerPair(n, v)
}

// isJSONLiteral reports whether a number, true, false, null or a
// bracket stands at i. A marker in its place would break JSON.
func (s *scan) isJSONLiteral(i int) bool {
	end := s.skip(i, func(c byte) bool { return isDigit(c) || oneOf(c, "+-.eE") })
	return s.pass(i, "true", "false", "null", "[", "{") > i || oneOf(s.at(end), ",]} \t\r\n")
}

// isData reports whether a value without quotes is surely no code.
func (s *scan) isData(n name, v value, isTight bool) bool {
	label, text := s.label(n), s.textOf(v)
	if isTight && (!has(label, isLower) || label[0] == '-' || oneOf(s.at(n.from-1), "?&;=")) {
		return true
	}
	// A setting on a line of its own, in YAML, INI or a properties file.
	if text == "" || n.strength < private || !s.endsLine(v.to) || !s.startsLine(n.from) || isCode(text) {
		return false
	}
	isVariable := !has(label, isLower)
	isColon := s.at(s.skipBack(v.from, isBlank)-1) == ':'
	return isTight || n.strength == chosen && len(text) >= 6 && !has(text[:1], isUpper) &&
		(isColon || isVariable || !all(text, isIdentifier)) &&
		(!has(text, isUpper) || has(text, isDigit)) || n.strength == chosen && strings.Count(text, "-") >= 2
}

// offerString offers a string at i, which may have a prefix or stand in a call: b"…", []byte("…"), ["…"].
func (s *scan) offerString(n name, i int) bool {
	start := s.skip(s.pass(i, "new ", "[]"), func(c byte) bool { return isIdentifier(c) || oneOf(c, ".:@$!") })
	callee := s.span(i, start)
	switch {
	case s.at(start) == '(' && callee != "":
		start++
		if !containsAnyFold(callee, "byte", "secretstr", "securestring", "secret::", "some", "string", "buffer.from") ||
			containsAnyFold(callee, "get", "read") {
			if containsAnyFold(callee, "auth", "credential") {
				return s.arguments(n, start)
			}
			n.strength = vague // more often the name of a setting or a prompt
		}
	case s.at(start) == '[' && callee == "":
		return s.list(n, start+1)
	case len(callee) > 2:
		return false
	}
	v, _ := s.readQuoted(start)
	return s.offer(n, v)
}

// list offers each string of a list that starts at i.
func (s *scan) list(n name, i int) (found bool) {
	n.strength = min(n.strength, issued)
	for {
		i, _ = s.skipToBlock(s.skip(i, isBlank))
		v, _ := s.readQuoted(i)
		if !s.offer(n, v) {
			return found
		}
		found, i = true, s.pass(v.to+1, ",")
	}
}

// typed offers the value in `name: Type = "value"`, where the type starts at i.
func (s *scan) typed(n name, i int) bool {
	const longestType = 40
	sign := s.skip(i, func(c byte) bool { return isIdentifier(c) || oneOf(c, " []<>&'?|.*") })
	if sign == i ||
		sign-i > longestType ||
		s.at(sign) != '=' ||
		!containsAnyFold(s.span(i, sign), "str", "byte", "char", "text", "final", "u8") {
		return false
	}
	return s.offerString(n, s.skip(sign+1, isBlank))
}

// withScheme offers what follows the scheme in "Authorization: Basic …".
func (s *scan) withScheme(n name, i int) bool {
	const schemes wordList = " bearer basic token bot apikey api-key key oauth ssws negotiate ntlm splunk geniekey "
	end := s.skip(i, isWord)
	if s.at(end) != ' ' || !schemes.has(s.span(i, end)) {
		return false
	}
	n.strength = issued
	return s.offer(n, s.readValue(end+1, literal))
}

// skipToBlock passes the end of a line at i, with any sign that a value follows
// below: YAML's |, a shell's \ or a code fence. It returns i if the line goes on.
func (s *scan) skipToBlock(i int) (start int, block bool) {
	after := s.pass(i, "|-", "|+", "|", ">-", ">", `\`, "(", "!!binary |")
	start, ok := s.nextLine(after)
	if !ok {
		return i, false
	}
	if below, ok := s.nextLine(start); ok {
		start = below
	}
	if fence := s.pass(start, "```"); fence > start {
		start, _ = s.nextLine(s.skip(fence, isLetter))
		return start, true
	}
	return start, after > i
}

// onNextLine offers a value that has a line to itself, and the lines that continue it.
func (s *scan) onNextLine(n name, start int, block bool) bool {
	if v, ok := s.readQuoted(start); ok {
		return s.at(v.to+1) != ':' && s.offer(n, v)
	}
	if s.members(n, start) {
		return true
	}
	if s.isJSONLiteral(start) && !block {
		return false
	}
	v := s.readBare(start, inProse)
	text := s.textOf(v)
	if !s.endsLine(v.to) && len(text) < window || strings.Contains(strings.TrimRight(text, "="), "=") && !block {
		return false
	}
	if block && !isCode(text) {
		v.form = literal
	}
	if !s.offer(n, v) {
		return false
	}
	if len(text) >= shortestKeyLine && all(text, isBase64) {
		s.report(v.from, s.keyBodyEnd(v.to), n.kind)
	}
	return true
}

// members offers the items of a YAML list or map under a plural such as "api_keys:". The first starts at i.
func (s *scan) members(n name, i int) (found bool) {
	if lower(s.at(n.to-1)) != 's' || n.strength == vague {
		return false
	}
	if n.strength == private {
		n.strength = issued // "secrets:" also lists the names of secrets
	}
	for more := true; more && (s.at(i-1) == ' ' || s.at(i) == '-'); {
		from := s.pass(i, "- ")
		if key := s.skip(from, isDotted); s.pass(key, ": ") > key && !aboutWord.has(lastWord(s.span(from, key))) {
			from = key + len(": ")
		}
		v := s.readValue(from, inProse)
		v.form = inProse
		if !s.endsLine(s.pass(v.to, `"`, "'")) || !s.offer(n, v) {
			break
		}
		found = true
		i, more = s.nextLine(s.skip(v.to, inLine))
	}
	return found
}

// afterBlank offers a value that is separated from its name only by blanks: --token x, ENV TOKEN x, PASSWORD 'x'.
func (s *scan) afterBlank(n name, i int) bool {
	label := s.label(n)
	if s.at(n.to) == '"' && s.at(i) != '"' {
		return false
	}
	if label[0] == '-' {
		i, _ = s.skipToBlock(i)
		v := s.readValue(i, literal)
		isHelp := s.pass(v.to, "  ") > v.to || !has(s.textOf(v), isLower) && !has(s.textOf(v), isDigit)
		if isHelp || s.at(n.from-1) == '`' && !isQuote(s.at(i)) {
			v.form = inProse
		}
		return s.at(i) != '-' && s.offer(n, v)
	}
	if v, ok := s.readQuoted(i); ok {
		if s.at(i) == '`' ||
			strings.Contains(s.textOf(v), " ") && has(label, isLower) ||
			n.strength < chosen && has(label, isLower) {
			v.form = maybeCode
		}
		return s.offer(n, v)
	}
	if s.typed(n, i) {
		return true
	}
	if all(label, isLetter) && !hasSuffixFold(label, "requirepass") &&
		!hasSuffixFold(label, "masterauth") && !s.followsLogin(n.from) {
		return false // a word of a sentence
	}
	v := s.readBare(i, inProse)
	if s.pass(s.skipBack(n.from-1, isLetter), "env ", "setenv ") == n.from || s.followsLogin(n.from) {
		v.form = literal
	}
	return s.offer(n, v)
}

// followsLogin reports whether "login NAME " stands before i, as in a .netrc file.
func (s *scan) followsLogin(i int) bool {
	isSpace := func(c byte) bool { return c <= ' ' }
	user := s.skipBack(s.skipBack(i, isSpace), isUnquoted)
	return strings.HasSuffix(s.span(0, user), "login ") && strings.Contains(s.span(user-100, user), "machine ")
}

// arguments offers the last of up to three strings that a call at i takes:
// setPassword("x"), BasicAuth("user", "x").
func (s *scan) arguments(n name, i int) bool {
	var last value
	count := 0
	for ; count < 3; count++ {
		v, _ := s.readQuoted(s.skip(i, isBlank))
		if v.to == 0 {
			break
		}
		last, i = v, s.pass(v.to+1, ",")
	}
	label := s.label(n)
	switch {
	case count == 0:
		return false
	case count == 2 && (hasSuffixFold(label, "auth") || containsAnyFold(label, "credential")):
		n.strength = chosen
		n.kind = kindPassword
		last.form = maybeCode
	case containsAnyFold(label, "get", "read", "has", "find"):
		n.strength = vague
	case !containsAnyFold(label, "set", "with"):
		last.form = inProse
		if n.strength == private {
			n.strength = issued
		}
	}
	return s.offer(n, last)
}

// secondArgument offers the string after a quoted name: define('PASSWORD', 'x'), ["--password", "x"].
func (s *scan) secondArgument(n name, i int) bool {
	i, _ = s.skipToBlock(s.pass(i, "default="))
	v, _ := s.readQuoted(i)
	if s.at(v.to+1) == ':' || s.at(v.from) == '-' {
		return false // the next member or flag
	}
	opener := s.at(s.skipBack(n.from, func(c byte) bool { return isQuote(c) || c == '#' }) - 1)
	if s.at(n.from) != '-' && (opener != '(' || has(s.label(n), isLower)) {
		v.form = inProse // perhaps only a list of names
	}
	return s.offer(n, v)
}

// element offers the text of an XML element, which starts at i.
func (s *scan) element(n name, i int) bool {
	if s.at(n.from-1) == '/' {
		return false
	}
	if from := s.pass(i, "<![cdata["); from > i {
		return s.offer(n, s.readUntil(from, "]]>"))
	}
	from, _ := s.skipToBlock(i)
	to := s.skip(from, func(c byte) bool { return inLine(c) && c != '<' && c != '"' })
	end, _ := s.skipToBlock(to)
	return (s.pass(end, "</") > end || to-from == window) && s.offer(n, value{from, to, literal})
}

// paired offers a value that stands in a field of its own after the name's field:
//
//   - name: DB_PASSWORD       <add key="Password" value="x"/>
//     value: x                <key>Password</key><string>x</string>
func (s *scan) paired(n name, i int) bool {
	if i == n.to+1 && s.at(n.to) == ' ' && s.at(i) != '-' {
		return false
	}
	const fields wordList = " value default parametervalue string secret-string secretstring body content td "
	const between wordList = " key name type sensitive true securestring td android "
	for range 5 {
		for stop := i + window; i < stop && !isLetter(s.at(i)); i++ {
			if isLineBreak(s.at(i)) && i < len(s.text) {
				i = s.skipGutter(i+1) - 1
			} else if !oneOf(s.at(i), " \t\"',<>/{=:-\\") {
				return false
			}
		}
		word := i
		i = s.skip(i, isWord)
		if s.at(word-1) != '/' && fields.has(s.span(word, i)) && s.offerFieldAndReplacement(n, word, i) {
			return true
		}
		if !between.has(s.span(word, i)) && s.span(word, i) != "string" {
			return false
		}
	}
	return false
}

// replacement returns where the next line's text starts, if the line at i is one that a diff
// removes and the next one that it adds. A changed value then stands under the same name as the old.
func (s *scan) replacement(i int) (start int, ok bool) {
	end := s.skip(i, inLine)
	start, ok = s.nextLine(end)
	return start, ok && strings.Contains(s.span(s.skipBack(i, inLine), i), "-") && strings.Contains(s.span(end, start), "+")
}

func (s *scan) offerFieldAndReplacement(n name, from, to int) bool {
	found := s.offerField(n, from, to)
	if added, ok := s.replacement(from); ok && strings.HasPrefix(s.span(added, len(s.text)), s.span(from, to)) {
		return s.offerField(n, added, added+to-from) || found
	}
	return found
}

// offerField offers the value of the field whose name is text[from:to].
func (s *scan) offerField(n name, from, to int) bool {
	if s.at(to) == '>' {
		return s.element(n, to+1)
	}
	sign := s.skip(s.pass(to, `"`, "'"), isBlank)
	after := s.pass(sign, "=>", "=", ":")
	if after == sign && (s.at(from-1) != '-' || s.at(to) != ' ') {
		return false
	}
	after = s.skip(after, isBlank)
	if s.at(to) == '"' && s.at(after) != '"' {
		return false
	}
	v := s.readValue(after, literal)
	if !isQuote(s.at(after)) && isCode(s.textOf(v)) {
		return false
	}
	return s.offer(n, v)
}
