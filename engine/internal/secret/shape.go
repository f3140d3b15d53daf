package secret

import "strings"

// followers holds, for each letter, the letters that often follow it in English words and in code.
var followers = [26]string{
	"bcdfgiklmnprstuvwxy", "aeijlorsuy", "acehiklorstuy", "abdegilorsuy", "abcdefgilmnopqrstvwxy", "aefilortuy",
	"aeghilnorsu", "aeimortuy", "abcdefglmnoprstvxz", "aeosu", "aeins", "adefilopstuvy", "abeilmopsuy",
	"acdefgiklnopstuvy", "abcdefgiklmnoprstuvwxy", "adehiloprstu", "lu", "acdefgiklmnoprstuvy", "acehiklmnopqstuwy",
	"acehilmoprstuwy", "abcdefgilmnprst", "aeio", "aehinors", "aceipt", "elmnopst", "aeio",
}

func oftenFollows(a, b byte) bool { return oneOf(lower(b), followers[lower(a)-'a']) }

// looksRandom tells a generated string from words and identifiers. It counts the
// neighbouring characters that seldom meet in a word: a letter and a digit, a
// capital after a small letter that starts no word, or a pair such as "qz".
// They are 7 in 10 in base64, and 3 in 10 in "Utf8Decoder".
func looksRandom(text string) bool {
	text = text[:min(len(text), window)]
	if len(text) >= 12 && isHexadecimal(text) {
		return true
	}
	pairs, odd := 0, 0
	for i := 1; i < len(text); i++ {
		a, b := text[i-1], text[i]
		if !isAlnum(a) || !isAlnum(b) {
			continue
		}
		pairs++
		switch {
		case isDigit(a) && isDigit(b):
		case isDigit(a) || isDigit(b):
			odd++
		case isLower(a) && isUpper(b):
			if !startsSyllable(text[i:]) {
				odd++
			}
		case !oftenFollows(a, b):
			odd++
		}
	}
	return odd >= 4 && odd*100 >= pairs*36 || odd >= 8 && odd*100 >= pairs*26
}

func startsSyllable(text string) bool {
	return len(text) >= 3 && isLower(text[1]) && isLower(text[2]) &&
		oftenFollows(text[0], text[1]) && oftenFollows(text[1], text[2])
}

// isHexadecimal reports whether text is a number in hex or a UUID.
func isHexadecimal(text string) bool {
	text = strings.TrimPrefix(text, "0x")
	return all(text, func(c byte) bool { return isHex(c) || c == '-' }) && has(text, isDigit) && has(text, isLetter)
}

func isUUID(text string) bool {
	return len(text) == 36 && text[8] == '-' && text[13] == '-' && isHexadecimal(text)
}

// looksIssued reports whether a value, of at least so many bytes, has the shape of a machine's token.
func looksIssued(value string, least int) bool {
	return len(value) >= least && !strings.Contains(value, " ") && looksRandom(value) && !isPlaceholder(value) && !isLocation(value)
}

// shortestToken is the fewest bytes of a token that its shape alone can tell from a word.
const shortestToken = 8

// isShortToken reports one generated word, with digits in it, that is too short for the rules that expect a whole key.
func isShortToken(value string) bool {
	if len(value) >= 16 || !all(value, isWord) || !has(value, isDigit) || isTerm(value) || isJoinedWords(value) {
		return false
	}
	return looksIssued(value, shortestToken) || len(value) >= shortestToken+2 && isHexadecimal(value) && all(value, isAlnum)
}

// looksChosen reports whether a value has what people add to a word to make a password: a digit or a symbol.
func looksChosen(value string) bool {
	hasLetter := has(value, isLetter) || has(value, isNonASCII)
	return len(value) >= 6 && hasLetter && (has(value, isDigit) || strings.ContainsAny(value[1:len(value)-1], "!@#$%^&*+~"))
}

// isPlaceholder reports whether a value stands for a credential without being one.
func isPlaceholder(value string) bool {
	if value == "" || strings.Count(value, value[:1]) == len(value) || isVariable(value) {
		return true
	}
	if containsAnyFold(value, "redacted", "***", "...", "…", "•••", "xxxxx", "${", "{{", "your_", "your-", "_here", "-here", "%s:%s", "&#x3c;", "&lt;", `\x1b`, `\033`) {
		return true
	}
	return containsAnyFold(value,
		"your", "example", "placeholder", "changeme", "change_me", "change-me", "replace", "insert", "dummy", "fake", "sample", "todo", "xxx",
	) && !looksRandom(value)
}

// isVariable reports whether a value is filled in later, as $NAME, %s, {name} and <name> are.
func isVariable(value string) bool {
	name := strings.TrimLeft(value, `\$%#@{<[(:`)
	sigil := value[:len(value)-len(name)]
	inner := strings.TrimRight(name, `%@}>])`)
	switch {
	case sigil == "":
		return false
	case strings.Contains(sigil, "$(") || strings.HasPrefix(sigil, "<%") || strings.HasPrefix(sigil, "%("):
		return true
	case strings.ContainsAny(sigil, "{<[("):
		isClosed := len(inner) < len(name) &&
			(sigil != "{" || all(inner, isDotted) && !endsInNumber(inner) || strings.ContainsAny(inner, "[( "))
		return !looksRandom(inner) && (isClosed || !looksChosen(inner))
	case len(inner) <= 2:
		return true
	case sigil == "#" || sigil == "@":
		return all(inner, isDotted) && !has(inner, isDigit) && !looksRandom(inner)
	}
	isName := all(inner, func(c byte) bool { return isDotted(c) || c == ':' })
	return isName &&
		(!has(inner, isLower) && strings.Contains(inner, "_") ||
			!looksRandom(inner) && (!has(inner, isDigit) || !has(inner, isLower) || mentionsCredential(inner)))
}

// isLocation reports whether a value says where a credential is kept: a path, an address or a vault's entry.
func isLocation(value string) bool {
	for _, start := range [...]string{"./", "../", "~/", "arn:", "urn:", "vault:", "env:", "file:", "ssm:", "secret/", "secrets/", "projects/", "enc[", "c:\\"} {
		if hasPrefixFold(value, start) {
			return true
		}
	}
	const extensions wordList = " c h json yaml yml toml txt pem key crt env go py js ts tsx rs md sh p12 jks conf log html png jpg pdf csv zip gz xml "
	if dot := strings.LastIndexByte(value, '.'); dot > 0 && extensions.has(strings.TrimRight(value[dot+1:], ":-0123456789")) {
		return true
	}
	if strings.Contains(value, "://") {
		return true
	}
	first, _, nested := strings.Cut(strings.TrimPrefix(value, "/"), "/")
	return value[0] == '/' && (!looksRandom(value) || nested && len(first) >= 3 && all(first, isLower))
}

// isCode reports whether a value without quotes reads as an expression: a call,
// an index, a.b, a constant or a type.
func isCode(value string) bool {
	value = strings.TrimLeft(value, "&*!@:.(-[]")
	end := 0
	for end < len(value) && (isIdentifier(value[end]) || oneOf(value[end], ".:$") || strings.HasPrefix(value[end:], "?.")) {
		end++
	}
	head, rest := value[:end], strings.TrimRight(value[end:], "!?")
	if head == "" || isDigit(head[0]) || looksRandom(head) && (has(head, isDigit) || len(head) >= 32) {
		return value == ""
	}
	if rest != "" {
		return (!looksRandom(rest) || !has(rest, isDigit)) &&
			(oneOf(rest[0], "([<{") && (!has(head, isDigit) || len(rest) <= 2 || strings.ContainsAny(head, "._")) ||
				strings.HasPrefix(rest, "->"))
	}
	if dot := strings.LastIndexAny(head, ".:"); dot >= 0 {
		member := head[dot+1:]
		return !strings.Contains(head, "$") &&
			(!has(member, isDigit) ||
				mentionsCredential(head) ||
				strings.Contains(member, "_") ||
				isLower(head[0]) && isLower(member[0]) && !endsInNumber(member))
	}
	const types wordList = " uint8array bytes32 base64 utf8 utf-8 int32 int64 uint8 uint16 uint32 uint64 float64 sha1 sha256 sha512 argon2 argon2id pbkdf2 oauth2 aes256 varchar2 "
	isConstant := !has(head, isLower) && strings.Contains(head, "_")
	return isConstant || types.has(head) || mentionsCredential(head) && !endsInNumber(head)
}

func endsInNumber(value string) bool {
	return len(value) >= 2 && all(value[len(value)-2:], isDigit)
}

func mentionsCredential(value string) bool {
	return containsAnyFold(value, "pass", "pwd", "secret", "token", "key", "cred", "auth")
}

// ordinaryWords are what stands after a credential's name in schemas, messages and documents.
const ordinaryWords wordList = " a an the this that it its is are was were be been not no yes or and of to for in on if with from by as at must " +
	"should can cannot may will please enter again too least new old current confirm forgot reset change changed invalid incorrect wrong " +
	"missing required optional empty blank unset set none null nil undefined true false hidden masked encrypted hashed string str text " +
	"bytes number boolean bool object any unknown value default inherit include omit same-origin enabled disabled error failed expired " +
	"valid denied mismatch match prompt input field name user username email env auto always never test ok plain sensitive unchanged " +
	"password passwords passwd pass pwd passphrase secret secrets token key apikey credentials bearer basic bcrypt scrypt varchar " +
	"new-password current-password await async function func lambda self found provided configured generated rotated described "

// isDescription reports whether a value with no digit in it describes a credential, as a label, message or type does.
func isDescription(value string) bool {
	words := 0
	for word := range strings.FieldsSeq(value) {
		if ordinaryWords.has(strings.Trim(word, ".,:;!?()")) {
			words++
		}
	}
	spaces := strings.Count(value, " ")
	switch {
	case spaces == 0:
		return words > 0 || isLabel(value)
	case words == 0:
		return !has(value, isDigit) && (isLabel(value) || oneOf(value[len(value)-1], ".: "))
	}
	return words >= 2 || !has(value, isDigit) && (spaces < 3 || !isLower(value[0]))
}

// isTerm reports whether a value is the name of an algorithm, an encoding or an error.
func isTerm(value string) bool {
	for _, start := range [...]string{"sha1", "sha2", "sha5", "sha-", "aes-", "aes1", "aes2", "base64-", "base64e", "pbkdf2", "argon2", "bcrypt", "scram-", "utf-", "utf8"} {
		if hasPrefixFold(value, start) && len(value) <= 24 {
			return true
		}
	}
	isErrorCode := len(value) <= 6 && strings.HasPrefix(value, "E") && all(value[1:], isDigit)
	return isErrorCode || strings.Contains(value, "Error") || strings.Contains(value, "Exception")
}

// isVersion reports whether a value is a version or a range of them, such as ^1.7.1.
func isVersion(value string) bool {
	numbers := strings.TrimLeft(value, "^~>=v")
	return strings.Contains(numbers, ".") && len(numbers) <= 12 && all(numbers, func(c byte) bool { return isDigit(c) || c == '.' })
}

// isReference reports whether a value is the name of a credential, as DB_PASSWORD and userPassword are.
func isReference(value string) bool {
	if !all(value, func(c byte) bool { return isDotted(c) || c == '/' }) || endsInNumber(value) || looksRandom(value) {
		return false
	}
	last := lastWord(strings.TrimRight(value, "0123456789"))
	const names wordList = " password passwd pass pwd passphrase secret secrets token key credential credentials creds auth hash "
	return len(last) < len(value) && names.has(last) ||
		!has(value, isLower) && strings.Contains(value, "_") && mentionsCredential(value)
}
