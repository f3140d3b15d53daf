package secret

import "strings"

// A command is a program that takes a password after a short flag or in a fixed
// place. Long flags such as --password are names, and need no entry.
type command struct {
	// cues lists the starts of the program's names, separated by commas.
	cues string
	// flags lists the flags that a password follows, separated by spaces.
	flags string
	style argumentStyle
}

type argumentStyle int

const (
	separate  argumentStyle = iota // -p x, or -px
	attached                       // only -px
	afterUser                      // -u user:x, or user%x
	atEnd                          // the command's last word, once it has one of the flags
)

var commands = [...]command{
	{"mysql,mariadb,7z ,7za ,rar ", "-p", attached},
	{" login ,sshpass,mongo,cqlsh,rabbitmqadmin,nxc ,useradd ,add-generic-password", "-p -w", separate},
	{"redis-cli,valkey-cli", "-a AUTH", separate},
	{"sqlcmd,bcp ,zip ,mosquitto_,ipmitool,ssh-keygen", "-P -N", separate}, //nolint:misspell // the MQTT broker
	{"ldapsearch,ldapadd,ldapmodify,ldapwhoami,ldapdelete", "-w", separate},
	{"openssl enc,openssl aes", "-k -K", separate},
	{"gh secret set", "-b --body", separate},
	{"snmpwalk,snmpget", "-c -A -X", separate},
	{"curl ,curl.exe,lftp,smbclient,etcdctl", "-u -U --user --proxy-user", afterUser},
	{"http -,https -", "-a --auth", afterUser},
	{"htpasswd", "-b -bc -cb -nb -bn -Bb -bB -nbB -Bbn -Bbc -bBc -cbB", atEnd},
	{"rabbitmqctl", "add_user change_password", atEnd},
	{"wpa_passphrase,net user ,net use ,config http-basic,mc alias set,operator unseal", "", atEnd},
}

func commandCues() []cue {
	cues := []cue{
		{text: "sqlplus ", rule: (*scan).oracleUser},
		{text: "enable secret ", rule: (*scan).nextWord},
		{text: " password 0 ", rule: (*scan).nextWord},
		{text: " password 7 ", rule: (*scan).nextWord},
		{text: " secret 0 ", rule: (*scan).nextWord},
		{text: "snmp-server community ", rule: (*scan).nextWord},
		{text: "> AUTH ", rule: (*scan).nextWord},
		{text: "bcrypt.hash(", rule: (*scan).nextString},
		{text: "hashpw(b", rule: (*scan).nextString},
		{text: "ConvertTo-SecureString ", rule: (*scan).nextString},
		{text: ".login(", rule: (*scan).loginCall},
		{text: "getConnection(", rule: (*scan).loginCall},
		{text: "WiFi.begin(", rule: (*scan).loginCall},
		{text: "mysqli", rule: (*scan).loginCall},
		{text: "new PDO(", rule: (*scan).loginCall},
		{text: "login", anyCase: true, rule: (*scan).loginPair},
		{text: "account:", anyCase: true, rule: (*scan).loginPair},
		{text: "sign in ", anyCase: true, rule: (*scan).loginPair},
		{text: "log in ", anyCase: true, rule: (*scan).loginPair},
	}
	for _, reader := range [...]string{"-stdin", "sudo -S", "chpasswd", "--with-token", "secret create", "secret put", "secret set", "--data-file=-"} {
		cues = append(cues, cue{text: reader, rule: (*scan).piped})
	}
	for _, call := range [...]string{
		"Fernet(", "jwt.sign(", "jwt.verify(", "jwt.encode(", "jwt.decode(", "createHmac(",
		"hmac.new(", "hmac.New(", "NewCipher(", "SecretKeySpec(", "SignedString(",
	} {
		cues = append(cues, cue{text: call, rule: (*scan).signingCall})
	}
	for _, text := range [...]string{"vault login ", "bao login ", "vault token ", "bao token ", "vault unwrap ", "bao unwrap "} {
		cues = append(cues, cue{text: text, rule: (*scan).vaultToken})
	}
	for i := range commands {
		for text := range strings.SplitSeq(commands[i].cues, ",") {
			cues = append(cues, cue{text: text, rule: commands[i].match})
		}
	}
	return cues
}

// nextArgument reads the next word of a command from i on, in a shell or in a JSON list.
func (s *scan) nextArgument(i int) (v value, end int, ok bool) {
	afterComma := s.pass(i, `",`, "',", ",")
	inList := afterComma > i
	i = s.skip(afterComma, isBlank)
	if inList {
		i, _ = s.skipToBlock(i)
	}
	if s.at(i) == '\\' {
		i, _ = s.skipToBlock(i)
	}
	if oneOf(s.at(i), "\r\n|;&>#]}:") || inList && !isQuote(s.at(i)) {
		return value{}, i, false
	}
	v = s.readValue(i, literal)
	if v.to == 0 || v.to == i {
		return v, i, false
	}
	if v.from > i {
		return v, min(v.to+1, len(s.text)), true
	}
	return v, v.to, true
}

func (c *command) match(s *scan, at, after int) {
	const mostArguments = 24
	if at < s.read.command {
		return
	}
	if s.at(at-1) == '.' {
		return // a file's extension
	}
	i := s.skip(after-1, isWord)
	if s.at(after-1) == '-' {
		i = after - 1
	}
	var last value
	flagged, count := c.flags == "", 0
	for ; count < mostArguments && i < after+2*window; count++ {
		v, end, ok := s.nextArgument(i)
		if !ok {
			break
		}
		i = end
		word := s.textOf(v)
		if isSwitch := count > 0 && strings.HasPrefix(word, "/"); !isSwitch || s.span(at, at+4) != "net " { // as in net user ann x /add
			last = v
		}
		if s.span(at, after) == "curl " && word == "-b" {
			s.cookies(s.pass(s.skip(end, isBlank), `"`, "'"))
		}
		for flag := range strings.FieldsSeq(c.flags) {
			isCluster := c.style == afterUser && flag == "-u" && len(word) <= 6 &&
				strings.HasPrefix(word, "-") && all(word[1:], isLetter) &&
				strings.HasSuffix(word, "u")
			switch {
			case c.style == atEnd:
				flagged = flagged || word == flag
			case (word == flag || isCluster) && c.style != attached:
				password, _, _ := s.nextArgument(end)
				c.offer(s, password)
			case word == flag && isQuote(s.at(v.to)) && v.from == s.skipBack(v.to, isUnquoted) && !isQuote(s.at(v.from-1)):
				c.offer(s, s.readValue(v.to, literal))
			case len(word) > len(flag) && strings.HasPrefix(word, flag) && flag[0] == '-':
				c.offerAttached(s, s.pass(v.from+len(flag), "="))
			}
		}
		if s.span(at, after) == "sshpass" && word == "ssh" {
			break // its -p is a port
		}
	}
	if c.style == atEnd && flagged && (count >= 2 || looksIssued(s.textOf(last), 20)) &&
		!isExpression(s.textOf(last)) && !oneOf(s.at(last.from), "-/") {
		last.form = maybeCode
		s.offer(passwordName(), last)
	}
	if count >= mostArguments || i >= after+2*window {
		s.read.command = i
	}
}

// offerAttached offers the rest of a word that starts with a flag. It may also be another program's flag, such as -print0.
func (c *command) offerAttached(s *scan, i int) {
	const otherFlags wordList = " rint rint0 rintf rune ath erm assword ort lain retty "
	v := s.readValue(i, literal)
	text := s.textOf(v)
	if !otherFlags.has(text) && (c.style != separate || looksChosen(text)) {
		c.offer(s, v)
	}
}

func (c *command) offer(s *scan, v value) {
	text := s.textOf(v)
	isPorts := all(text, func(c byte) bool { return isDigit(c) || c == ':' || c == '.' }) && (len(text) < 6 || !all(text, isDigit))
	if isPorts || s.at(v.from) == '-' {
		return
	}
	if c.style != afterUser {
		s.offer(passwordName(), v)
		return
	}
	split := strings.IndexAny(text, ":%,")
	if split < 0 || strings.Contains(text, "://") {
		return
	}
	if looksIssued(text[:split], 20) && len(text)-split <= 2 {
		s.report(v.from, v.from+split, kindKey) // a key as the user, with no password
	}
	s.reportUserPassword(v.from+split+1, v.to)
}

// piped finds what echo hands to a program that reads a password: echo x | sudo -S.
func (s *scan) piped(at, after int) {
	if here := strings.Index(s.span(after, s.skip(after, inLine)), "<<<"); here >= 0 {
		s.offer(passwordName(), s.readValue(s.skip(after+here+len("<<<"), isBlank), literal))
	}
	start := s.skipBack(at, inLine)
	pipe := strings.LastIndexByte(s.span(start, at), '|')
	if pipe < 0 {
		return
	}
	before := s.span(start, start+pipe)
	echo := max(strings.LastIndex(before, "echo "), strings.LastIndex(before, "printf "))
	if echo < 0 {
		return
	}
	v, end, _ := s.nextArgument(s.skip(start+echo, isLetter))
	if oneOf(s.at(v.from), "-%") {
		v, _, _ = s.nextArgument(end)
	}
	if s.span(at, after) == "chpasswd" {
		v.from += strings.IndexByte(s.textOf(v), ':') + 1
	}
	s.offer(passwordName(), v)
}

// nextWord finds a password that directly follows its cue, as in a router's settings.
func (s *scan) nextWord(_, after int) {
	s.offer(passwordName(), s.readValue(after, maybeCode))
}

// vaultToken finds the token that Vault's commands take after their flags. It may be one that a person chose.
func (s *scan) vaultToken(_, after int) {
	const mostArguments = 8
	const switches wordList = " -no-print -no-store -token-only -tls-skip-verify -self - "
	i := s.pass(after, "lookup ", "renew ", "revoke ")
	for range mostArguments {
		v, end, ok := s.nextArgument(i)
		word := s.textOf(v)
		switch {
		case !ok:
			return
		case s.at(v.from) != '-':
			v.from = s.pass(v.from, "token=")
			if !isQuote(s.at(v.from - 1)) { // it may be a word of a sentence
				v = s.readValue(v.from, inProse)
			}
			s.offer(name{strength: chosen, kind: "vault token"}, v)
			return
		case !strings.Contains(word, "=") && !switches.has(word):
			_, end, _ = s.nextArgument(end) // the flag's value
		}
		i = end
	}
}

// nextString finds a password that is the first string after its cue.
func (s *scan) nextString(_, after int) {
	v, _ := s.readQuoted(s.pass(after, "-string "))
	s.offer(passwordName(), v)
}

// loginCall finds the password among the strings of a call that opens a connection. It follows the user's name.
func (s *scan) loginCall(_, after int) {
	open := s.skip(after-1, isIdentifier)
	if s.at(open) != '(' {
		return
	}
	i := open + 1
	for place := range 3 {
		i, _ = s.skipToBlock(s.skip(i, isBlank))
		v, quoted := s.readQuoted(i)
		end := v.to + 1
		if !quoted {
			end = s.skip(i, func(c byte) bool { return isDotted(c) || c == '$' })
		}
		v.form = maybeCode
		if quoted && (place == 2 || place == 1 && s.at(end) == ')') {
			s.offer(passwordName(), v)
		}
		if end <= i || s.at(end) != ',' {
			return
		}
		i = end + 1
	}
}

// signingCall finds the key among the strings of a call that signs or encrypts.
func (s *scan) signingCall(_, i int) {
	for stop := s.skip(i, func(c byte) bool { return inLine(c) && c != ')' }); i < stop; i++ {
		v, quoted := s.readQuoted(i)
		if quoted && v.to == 0 {
			return
		}
		if quoted && s.at(s.skipBack(i, isBlank)-1) != ':' {
			s.offer(name{strength: issued, kind: kindSecret}, v)
		}
		i = max(i, v.to)
	}
}

// loginPair finds the password in "login: admin / x" and "log in with admin/x", and the token in "tool login x".
func (s *scan) loginPair(_, after int) {
	i := s.skip(s.pass(after, ":", " is", " with", " as", "with", "as"), isBlank)
	if i == after || s.at(i-1) != ' ' {
		return
	}
	if v := s.readValue(i, inProse); s.at(after) == ' ' && s.endsLine(v.to) && isUnmistakableToken(s.textOf(v), true) {
		s.reportValue(v, kindToken)
	}
	s.offerUserAndPassword(s.pass(i, "`"))
}
