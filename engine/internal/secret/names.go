package secret

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// A strength is how surely a name says that its value is a credential. The
// weaker the name, the more the value must look like one.
type strength int

const (
	unnamed strength = iota
	// vague names, such as "key" and "salt", need a long random value.
	vague
	// issued names, such as "token", need a random value.
	issued
	// private names, such as "API_KEY" and "client_secret", take any value that is no word.
	private
	// chosen names, such as "password", take words too.
	chosen
)

// A name is an identifier or word that may announce a credential.
type name struct {
	from, to int
	strength strength
	kind     string
	// isVerb is set for a plain "pass" or "pin", which in a sentence seldom means a password.
	isVerb bool
}

func (s *scan) label(n name) string { return s.span(n.from, n.to) }

// A stem is the part of a name that says what it names.
type stem struct {
	// words lists its spellings, separated by commas.
	words    string
	strength strength
	kind     string
}

var stems = [...]stem{
	{"password,passwd,passphrase,pass phrase,passcode,pswd,pwd,pass,_pw,psk", chosen, kindPassword},
	{"passwort,kennwort,wachtwoord,mot de passe,mot_de_passe,motdepasse,mdp,contraseña,clave,contrasena,senha,hasło,haslo,heslo", chosen, kindPassword},
	{"lösenord,salasana,adgangskode,passord,jelszó,şifre,sifre,parola,mật khẩu,kata sandi,пароль,паролем,пароля,κωδικός", chosen, kindPassword},
	{"密码,密碼,口令,パスワード,暗証番号,비밀번호,암호,كلمة المرور,كلمة السر,رمز عبور,סיסמה,पासवर्ड,รหัสผ่าน", chosen, kindPassword},
	{"pw:,pw=,pw ,masterauth,pin,mnemonic,seed phrase,seed_phrase,recovery phrase", chosen, kindPassword},
	{"secret,secreto,segredo,geheimnis,секрет,シークレット", private, kindSecret},
	{"token,jeton,токен,令牌,トークン,토큰,bearer,jwt,_pat,authorization,credential,creds", issued, kindToken},
	{"schlüssel,clé,chave,chiave,ключ,密钥,秘钥,密鑰,金鑰,apiキー,api キー,api 키", issued, kindKey},
	{"key", vague, kindKey},
	{"auth,salt,pepper,hmac,totp,sig=,signature=,sessid,_sk,appid=,sessionid=,.sid=", vague, kindSecret},
	{"recovery code,recovery_code,backup code,backup_code,access code,access_code,auth_code,?code=,&code=", issued, kindSecret},
}

func nameCues() (cues []cue) {
	for i := range stems {
		st := &stems[i]
		rule := func(s *scan, at, after int) { s.named(st, at, after) }
		for word := range strings.SplitSeq(st.words, ",") {
			cues = append(cues, cue{word, true, rule})
			for _, spelling := range capitalised(word) {
				cues = append(cues, cue{spelling, true, rule})
			}
		}
	}
	return cues
}

// capitalised returns the spellings of a word with capitals outside ASCII, whose case a cue does not ignore.
func capitalised(word string) (spellings []string) {
	if !has(word, isNonASCII) {
		return nil
	}
	upper := strings.Map(func(r rune) rune {
		if r < utf8.RuneSelf {
			return r
		}
		return unicode.ToUpper(r)
	}, word)
	if upper == word {
		return nil
	}
	_, first := utf8.DecodeRuneInString(word)
	return []string{upper, upper[:first] + word[first:]}
}

// isLabel reports whether a value only says "password" or the like, in any language.
func isLabel(value string) bool {
	if has(value, isDigit) {
		return false
	}
	value = strings.ToLower(value)
	for i := range stems {
		for word := range strings.SplitSeq(stems[i].words, ",") {
			if value == word || (len(word) > 7 || has(word, isNonASCII)) && strings.Contains(value, word) && !all(value, isWord) {
				return true
			}
		}
	}
	return false
}

// named is the rule for a stem at text[at:after].
func (s *scan) named(st *stem, at, after int) {
	if oneOf(s.at(at), "_.?&") {
		at++
	}
	if oneOf(s.at(after-1), ":= ") {
		after--
	}
	if s.at(after)|0x20 == 's' && !isLower(s.at(after+1)) {
		after++ // a plural
	}
	if !s.endsWord(after) || s.isCrowded(at) {
		return
	}
	n := name{to: s.skip(after, isWord), strength: st.strength, kind: st.kind}
	for s.at(n.to) == '.' && isLetter(s.at(n.to+1)) && n.to-after < 32 && isLower(s.at(at)) {
		n.to = s.skip(n.to+1, isWord)
	}
	if !s.mayHaveValue(n.to) {
		return
	}
	const longestName = 100
	n.from = s.skipBack(at, isDotted)
	if n.to-n.from > longestName {
		return
	}
	s.weigh(&n, at, after)
	if n.strength == unnamed {
		return
	}
	if n.strength <= issued && !s.mayHaveToken(n) {
		s.column(n)
		return
	}
	if n.isVerb {
		s.verbOrName(n)
		return
	}
	if s.assigned(n) || s.column(n) || s.insertedRow(n) {
		return
	}
	found := len(s.matches)
	s.sentence(n)
	if len(s.matches) == found {
		s.nearby(n)
	}
}

// mayHaveToken reports whether something generated can be near a name: a digit
// inside a word, or a long word as its direct value. Code is full of "token"
// and "key", and this spares most of them the rules.
func (s *scan) mayHaveToken(n name) bool {
	const before, after, longWord = 40, 160, 10
	if hasDigitInWord(s.span(n.from-before, n.to+after)) {
		return true
	}
	from := s.skip(s.pass(n.to, " is"), func(c byte) bool { return !isAlnum(c) && inLine(c) })
	from = s.pass(from, "bearer ", "basic ", "token ")
	word := s.span(from, s.skip(from, isTokenByte))
	isPair := s.at(from-2) == '(' && isQuote(s.at(from-1)) // auth=("user", "password")
	return isPair || len(word) >= longWord && looksRandom(word)
}

func hasDigitInWord(text string) bool {
	for i := nextDigit(text, 1); i < len(text)-1; i = nextDigit(text, i+1) {
		if isLetter(text[i-1]) || isLetter(text[i+1]) || oneOf(text[i-1], "!@#$%^&*-_") {
			return true
		}
	}
	return false
}

// isCrowded reports whether the stem at i follows many others with no break between them, as
// in pw=pw=pw=…. No syntax does that, and each would read a whole window for nothing.
func (s *scan) isCrowded(i int) bool {
	const most, near = 8, 32
	s.crowd++
	if i-s.lastName > near || has(s.span(s.lastName, i), func(c byte) bool { return !isUnquoted(c) || oneOf(c, "&;,<%") }) {
		s.crowd = 0
	}
	s.lastName = i
	return s.crowd > most
}

// mayHaveValue rules out, cheaply, the commonest things that follow a name in code.
func (s *scan) mayHaveValue(i int) bool {
	next := s.at(i + 1)
	switch s.at(i) {
	case ';', '}':
		return false
	case '/':
		return next == '>'
	case ')':
		return next == ':' || next == '*' || s.pass(i+1, " values", "\nvalues", "values") > i+1
	case '(', '{':
		return isQuote(next)
	}
	return true
}

// endsWord reports whether a word of an identifier ends at i: "token" does in tokenValue, and not in tokenizer.
func (s *scan) endsWord(i int) bool {
	return !isLower(s.at(i)) && (!isUpper(s.at(i)) || !isUpper(s.at(i-1)) || isLower(s.at(i+1)))
}

// lastWord returns the last word of an identifier in any style.
func lastWord(identifier string) string {
	identifier = strings.TrimRight(identifier, "_-. ")
	i := len(identifier)
	for i > 0 && isAlnum(identifier[i-1]) {
		i--
		if isUpper(identifier[i]) && i+1 < len(identifier) && (isLower(identifier[i+1]) || i > 0 && isLower(identifier[i-1])) {
			break
		}
	}
	return identifier[i:]
}

// weigh sets a name's strength from the words around its stem, which is text[at:after].
func (s *scan) weigh(n *name, at, after int) {
	stem, prefix := s.span(at, after), s.span(n.from, at)
	before := lastWord(prefix)
	if prefix == "" && s.at(at-1) == ' ' {
		before = s.span(s.skipBack(at-1, isLetter), at-1)
	}
	joined := isLower(s.at(at-1)) && isLower(stem[0]) || isUpper(s.at(at-1)) && !has(stem, isLower)
	isVariable := prefix != "" && !has(s.label(*n), isLower)
	switch {
	case joined && len(stem) <= 5 && !privateWord.has(before) && !accountWord.has(before) && !mayJoin(stem, before):
		n.strength = unnamed // monkey, bypass, spin
	case n.strength < chosen && otherWord.has(before), hasPrefixFold(stem, "token") && containsAnyFold(prefix, "tokentype", "publickey"):
		n.strength = unnamed
	case n.strength == chosen && prefix != "" && interfaceWord.has(before):
		n.strength = issued
	case hasPrefixFold(stem, "key") || hasPrefixFold(stem, "token"):
		if privateWord.has(before) {
			n.strength = private
		} else if isVariable {
			n.strength++
		}
	case n.strength == chosen && len(stem) <= 4 && all(stem, isLetter):
		n.strength = weighAbbreviation(stem, prefix, before, isVariable)
		n.isVerb = prefix == "" && (hasPrefixFold(stem, "pass") || hasPrefixFold(stem, "pin")) &&
			stem != "PIN" && !accountWord.has(before)
	case n.strength == vague && isVariable:
		n.strength = issued
	}
	suffix := strings.Trim(s.span(after, n.to), "_-.0123456789")
	if suffix == "" || n.strength == unnamed {
		return
	}
	switch last := lastWord(suffix); {
	case aboutWord.has(last), hasPrefixFold(suffix, "type"):
		n.strength = unnamed
	case !variantWord.has(last):
		n.strength = max(vague, min(n.strength-1, private))
	}
}

// mayJoin reports whether a stem counts in a name that has no separators, as in SSHPASS and csrftoken.
func mayJoin(stem, before string) bool {
	return hasPrefixFold(stem, "token") ||
		hasPrefixFold(stem, "pwd") && !hasSuffixFold(before, "old") ||
		hasSuffixFold(before, "master")
}

// weighAbbreviation judges "pass", "pwd", "pin" and the like, which also have other meanings.
func weighAbbreviation(stem, prefix, before string, isVariable bool) strength {
	switch {
	case stem == "PASS" && prefix == "":
		return issued // a test's verdict, more often than not
	case accountWord.has(before), !hasPrefixFold(stem, "p") || lower(stem[1]) == 'w' || lower(stem[1]) == 's':
		return chosen
	case hasPrefixFold(stem, "pin") && prefix != "":
		return unnamed
	case prefix == "" || isVariable:
		return chosen
	}
	return private
}
