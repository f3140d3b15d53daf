package secret

import (
	"encoding/base64"
	"strings"
)

// addressCues are for URLs, connection strings and HTTP headers.
func addressCues() []cue {
	cues := []cue{
		{text: "://", rule: (*scan).userInURL},
		{text: "@tcp(", rule: (*scan).userBeforeHost},
		{text: "@unix(", rule: (*scan).userBeforeHost},
		{text: ":5432", rule: (*scan).userBeforePort},
		{text: ":3306", rule: (*scan).userBeforePort},
		{text: ":6379", rule: (*scan).userBeforePort},
		{text: ":27017", rule: (*scan).userBeforePort},
		{text: "oracle:thin:", rule: (*scan).oracleUser},
		{text: "hooks/", rule: (*scan).anyWebhook},
		{text: "/webhook/", rule: (*scan).anyWebhook},
		{text: "cookie", anyCase: true, rule: (*scan).cookieHeader},
		{text: "basic ", anyCase: true, rule: (*scan).basicAuth},
		{text: "bearer ", anyCase: true, rule: (*scan).bearer},
		{text: "authorization", anyCase: true, rule: (*scan).authorization},
	}
	for i := range webhooks {
		cues = append(cues, cue{text: webhooks[i].address, rule: webhooks[i].match})
	}
	return cues
}

// A webhook is an address whose path is all that a caller needs.
type webhook struct{ address, kind string }

var webhooks = [...]webhook{
	{"hooks.slack.com/services/", "slack webhook"},
	{"hooks.slack.com/workflows/", "slack webhook"},
	{"hooks.slack.com/triggers/", "slack webhook"},
	{"discord.com/api/webhooks/", "discord webhook"},
	{"discordapp.com/api/webhooks/", "discord webhook"},
	{".office.com/webhook", "teams webhook"},
	{"hooks.zapier.com/hooks/catch/", "zapier webhook"},
	{"api.telegram.org/bot", "telegram token"},
	{"/open-apis/bot/v2/hook/", "feishu webhook"},
	{"maker.ifttt.com/", "ifttt webhook"},
	{"api.netlify.com/build_hooks/", "netlify webhook"},
	{"api.vercel.com/v1/integrations/deploy/", "vercel webhook"},
	{"events.pagerduty.com/integration/", "pagerduty webhook"},
	{"hc-ping.com/", "healthchecks webhook"},
	{".tines.com/webhook/", "tines webhook"},
	{".infura.io/v3/", "infura key"},
	{".alchemy.com/v2/", "alchemy key"},
}

func (w *webhook) match(s *scan, _, after int) {
	end := s.skip(after, func(c byte) bool { return isWord(c) || oneOf(c, "/@:") })
	if path := s.span(after, end); len(path) >= 12 &&
		(looksRandom(path) || has(path, isDigit) && !strings.Contains(path, "00000")) &&
		!isPlaceholder(path) {
		s.reportValue(value{from: after, to: end}, w.kind)
	}
}

// anyWebhook finds the generated part of a webhook's address on any host.
func (s *scan) anyWebhook(at, after int) {
	end := s.skip(after, func(c byte) bool { return isWord(c) || c == '/' })
	path := s.span(after, end)
	isGenerated := isUUID(path) || isUnmistakableToken(path, true)
	if isGenerated && strings.Contains(s.span(s.skipBack(at, isUnquoted), at), "://") {
		s.reportValue(value{from: after, to: end}, kindToken)
	}
}

// userInURL finds the password in scheme://user:password@host, or a token in the place of the user.
func (s *scan) userInURL(_, after int) {
	user := s.skip(after, func(c byte) bool { return isUnquoted(c) && !oneOf(c, `:/?#<>\`) })
	login, _, hasHost := strings.Cut(s.span(after, user), "@")
	if (hasHost || s.at(user) == ':' && strings.Contains(s.span(user, user+window), "@")) &&
		looksIssued(login, 20) && !strings.Contains(login, ".") {
		s.report(after, after+len(login), kindToken)
	}
	if s.at(user) != ':' || s.at(after) == '[' {
		return
	}
	// People leave / ? # and @ unescaped in passwords, so only a port ends the search.
	if port := s.skip(user+1, isDigit); port > user+1 && oneOf(s.at(port), "/?,;) ") || s.at(user+1) == '/' {
		return
	}
	rest := s.span(user+1, s.skip(user+1, func(c byte) bool { return c > ' ' && c != '"' && c != '`' }))
	host := strings.IndexByte(rest, '@')
	if host < 0 {
		return
	}
	if end := strings.IndexAny(rest[host:], "?,'"); end >= 0 {
		rest = rest[:host+end]
	}
	if path := strings.IndexByte(rest[host:], '/'); path >= 0 && strings.ContainsAny(rest[host:host+path], ".:") {
		rest = rest[:host+path]
	}
	s.reportUserPassword(user+1, user+1+strings.LastIndexByte(rest, '@'))
}

// reportUserPassword reports what stands in the place of a password after "user:".
func (s *scan) reportUserPassword(from, to int) {
	const standIns wordList = " password pass passwd pwd pw secret token x-oauth-basic port apikey api_key "
	if text := s.span(from, to); len(text) >= 3 && !isPlaceholder(text) && !standIns.has(text) && !isReference(text) &&
		!strings.Contains(text, "://") {
		s.report(from, to, kindPassword)
	}
}

// userBeforeHost finds the password before an @, as in Go's user:password@tcp(host).
func (s *scan) userBeforeHost(at, _ int) {
	from := s.skipBack(at, isUnquoted)
	if scheme := strings.Index(s.span(from, at), "://"); scheme >= 0 {
		from += scheme + len("://")
	}
	if colon := strings.IndexByte(s.span(from, at), ':'); colon >= 0 {
		s.reportUserPassword(from+colon+1, at)
	}
}

// userBeforePort finds the password in user:password@host:5432, a database's address without its scheme.
func (s *scan) userBeforePort(at, _ int) {
	if host := s.skipBack(at, isDotted); s.at(host-1) == '@' {
		s.userBeforeHost(host-1, host)
	}
}

// oracleUser finds the password in user/password@host, which starts at i.
func (s *scan) oracleUser(_, i int) {
	slash := s.skip(i, isIdentifier)
	if slash == i || s.at(slash) != '/' {
		return
	}
	end := s.skip(slash, isUnquoted)
	if host := strings.LastIndexByte(s.span(slash, end), '@'); host >= 0 {
		end = slash + host
	}
	s.reportUserPassword(slash+1, end)
}

func (s *scan) cookieHeader(_, after int) {
	i := s.skip(s.skipClosers(s.pass(after, "s")), isBlank)
	i = s.skip(s.pass(i, ":", "=", ","), isBlank)
	if i > after && !s.endsString(i) {
		s.cookies(s.pass(i, `"`, "'"))
	}
}

// cookies finds the generated values in "a=1; b=2", which starts at i.
func (s *scan) cookies(i int) {
	if i < s.read.cookies {
		return
	}
	for {
		sign := s.skip(i, isDotted)
		if sign == i || s.at(sign) != '=' {
			return
		}
		end := s.skipAll(sign+1, func(c byte) bool { return isUnquoted(c) && !oneOf(c, `;,\`) })
		isAnalytics := s.pass(i, "_ga", "_gid", "_fbp") > i
		text := s.span(sign+1, end)
		if !isAnalytics && (looksIssued(text, 12) || isShortToken(text) || isLoginCookie(s.span(i, sign), text)) {
			s.report(sign+1, end, "cookie")
		}
		s.read.cookies = end
		i = s.skip(s.pass(end, ";"), isBlank)
	}
}

// isLoginCookie reports a cookie whose name says that it keeps a user logged in. Its value need not look random.
func isLoginCookie(name, text string) bool {
	isLogin := mentionsCredential(name) || containsAnyFold(name, "sess", "sid", "jwt", "csrf", "xsrf", "remember", "login")
	return isLogin && len(text) >= shortestToken && all(text, isTokenByte) && has(text, isDigit) &&
		!isPlaceholder(text) && !isJoinedWords(text) && !aboutWord.has(lastWord(name))
}

// basicAuth finds "user:password" in base64.
func (s *scan) basicAuth(_, after int) {
	end := s.skip(after, isBase64)
	var buffer [window]byte
	n, err := base64.RawStdEncoding.Decode(buffer[:], []byte(strings.TrimRight(s.span(after, end), "=")))
	login := string(buffer[:n])
	if err == nil && n >= 5 && strings.Contains(login, ":") && all(login, func(c byte) bool { return c-' ' < 95 }) {
		s.reportValue(value{from: after, to: end}, kindPassword)
	}
}

func (s *scan) bearer(_, after int) {
	v := s.readBare(after, maybeCode)
	text := s.textOf(v)
	if strings.Contains(strings.TrimRight(text, "="), "=") {
		return // a challenge's parameter
	}
	if (looksIssued(text, 8) || len(text) >= 16 && accepts(private, text, maybeCode)) && !isCode(text) {
		s.reportValue(v, kindToken)
	}
}

// authorization finds the credential after any scheme in an Authorization header.
func (s *scan) authorization(_, after int) {
	sign := s.skip(s.skipClosers(after), isBlank)
	if !oneOf(s.at(sign), ":=,") {
		return
	}
	scheme := s.pass(s.skip(s.pass(sign+1, ">"), isBlank), `"`, "'", "`")
	end := s.skip(scheme, isWord)
	if end == scheme || s.at(end) != ' ' {
		return
	}
	v := s.readBare(end+1, maybeCode)
	if !strings.Contains(strings.TrimRight(s.textOf(v), "="), "=") {
		s.offer(name{strength: issued, kind: kindToken}, v)
	}
}
