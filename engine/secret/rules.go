package secret

import "strings"

// A rule recognises one sort of credential from a cue of three bytes or more.
type rule struct {
	cue string
	// least is how many bytes must follow a cue that is the credential's own prefix.
	least int
	// dotted says that such a credential has parts joined by dots.
	dotted bool
	// context finds the credential near a cue at text[at:after], which may be in any case.
	context func(text string, at, after int) (start, end int)
}

// rules holds at most 64 entries, one for each bit of a sieve's word.
var rules = [...]rule{
	{cue: "AKIA", context: awsKey}, {cue: "ASIA", context: awsKey},
	{cue: "ghp_", least: 20}, {cue: "gho_", least: 20}, {cue: "ghu_", least: 20}, // GitHub
	{cue: "ghs_", least: 20}, {cue: "ghr_", least: 20}, {cue: "github_pat_", least: 20},
	{cue: "glpat-", least: 20, dotted: true}, {cue: "glrt-", least: 20, dotted: true}, // GitLab
	{cue: "gldt-", least: 20}, {cue: "glptt-", least: 20},
	{cue: "sk-", least: 20},                                                         // OpenAI, Anthropic, OpenRouter, DeepSeek
	{cue: "xoxb-", least: 10}, {cue: "xoxp-", least: 10}, {cue: "xoxa-", least: 10}, // Slack
	{cue: "xoxs-", least: 10}, {cue: "xoxc-", least: 10}, {cue: "xapp-", least: 20},
	{cue: "sk_live_", least: 16}, {cue: "sk_test_", least: 16}, {cue: "rk_live_", least: 16}, // Stripe
	{cue: "rk_test_", least: 16}, {cue: "whsec_", least: 20},
	{cue: "AIza", least: 30}, {cue: "ya29.", least: 20, dotted: true}, {cue: "GOCSPX-", least: 20}, // Google
	{cue: "npm_", least: 30}, {cue: "pypi-", least: 40}, {cue: "hf_", least: 30},
	{cue: "gsk_", least: 40}, {cue: "xai-", least: 40}, {cue: "pplx-", least: 40}, // Groq, xAI, Perplexity
	{cue: "SG.", least: 60, dotted: true}, {cue: "hvs.", least: 24}, // SendGrid, Vault
	{cue: "dop_v1_", least: 40}, {cue: "dckr_pat_", least: 20}, {cue: "shpat_", least: 30},
	{cue: "lin_api_", least: 30}, {cue: "sbp_", least: 30}, {cue: "AGE-SECRET-KEY-", least: 40},
	{cue: "eyJ", context: webToken},
	{cue: "private key", context: privateKey},
	{cue: "://", context: inURL},
	{cue: "bearer ", context: bearer},
	{cue: "authorization", context: authorization},
	{cue: "password", context: password}, {cue: "passwd", context: password},
	{cue: "passphrase", context: password}, {cue: "_pass", context: password}, {cue: "_pwd", context: password},
	{cue: "secret", context: password},
	{cue: "token", context: token}, {cue: "credential", context: token}, {cue: "_auth", context: token},
	{cue: "key", context: key},
	{cue: " -u ", context: curlUser}, {cue: "mysql", context: mysqlPassword},
}

func (r *rule) match(text string, at int) (start, end int) {
	after := at + len(r.cue)
	if after >= len(text) {
		return 0, 0
	}
	if r.context != nil {
		if !strings.EqualFold(text[at:after], r.cue) {
			return 0, 0
		}
		return r.context(text, at, after)
	}
	if text[at:after] != r.cue || !startsWord(text, at) {
		return 0, 0
	}
	end = skip(text, after, isWord)
	if r.dotted {
		end = skipDotted(text, after)
	}
	if end-after < r.least || !looksRandom(text[after:end]) {
		return 0, 0
	}
	return at, end
}

func awsKey(text string, at, _ int) (start, end int) {
	end = skip(text, at, func(c byte) bool { return isUpper(c) || isDigit(c) })
	if end-at != 20 || !startsWord(text, at) || skip(text, end, isAlnum) != end {
		return 0, 0
	}
	return at, end
}

// webToken finds a JSON Web Token: three parts, of which the first is a JSON object in base64.
func webToken(text string, at, _ int) (start, end int) {
	if text[at:at+3] != "eyJ" || !startsWord(text, at) {
		return 0, 0
	}
	end = skipDotted(text, at)
	if end-at < 40 || strings.Count(text[at:end], ".") < 2 {
		return 0, 0
	}
	return at, end
}

// privateKey finds the body of a PEM block. It ends at its last long run of
// base64, since the block may be cut off, quoted, or printed with line numbers.
func privateKey(text string, at, after int) (start, end int) {
	rest := strings.TrimPrefix(text[after:], " BLOCK")
	if !strings.HasPrefix(rest, "-----") || !strings.Contains(text[max(0, at-24):at], "-BEGIN ") {
		return 0, 0
	}
	const longRun, widestGap = 16, 100
	last := len(text) - len(rest) + len("-----")
	short := 0 // the end of the latest run of any length
	for i := last; i < len(text) && i-last < widestGap; {
		switch c := text[i]; {
		case strings.HasPrefix(text[i:], "-----END"):
			if start > 0 {
				end = short
			}
			return start, end
		case c == '"' && start > 0 && text[i-1] != '\\' && !strings.ContainsRune(text[start:i], '\n'):
			return start, end // the end of a JSON string
		case c == '\\':
			i = min(skip(text, i, func(c byte) bool { return c == '\\' })+1, len(text))
		case isBase64(c):
			short = skip(text, i, isBase64)
			if short-i >= longRun {
				if start == 0 {
					start = i
				}
				end, last = short, short
			}
			i = short
		default:
			i++
		}
	}
	return start, end
}

// inURL finds the password in scheme://user:password@host.
func inURL(text string, _, after int) (start, end int) {
	inUser := func(c byte) bool { return c > ' ' && !strings.ContainsRune(`/\"'<>?#`+"`", rune(c)) }
	authority := text[after:skip(text, after, inUser)]
	host, colon := strings.LastIndexByte(authority, '@'), strings.IndexByte(authority, ':')
	if colon < 0 || colon > host || isPlaceholder(authority[colon+1:host]) {
		return 0, 0
	}
	return after + colon + 1, after + host
}

// curlUser finds the password in curl -u user:password.
func curlUser(text string, at, after int) (start, end int) {
	after, _ = skipQuote(text, after)
	end = skip(text, after, isBare)
	colon := strings.IndexByte(text[after:end], ':')
	if colon < 0 || isPlaceholder(text[after+colon+1:end]) || !strings.Contains(text[max(0, at-200):at], "curl") {
		return 0, 0
	}
	return after + colon + 1, end
}

// mysqlPassword finds the password in mysql -pPASSWORD, and likewise for mysqldump.
func mysqlPassword(text string, _, after int) (start, end int) {
	command := text[after:min(len(text), after+200)]
	if stop := strings.IndexAny(command, "\n;|&"); stop >= 0 {
		command = command[:stop]
	}
	flag := strings.Index(command, " -p")
	if flag < 0 {
		return 0, 0
	}
	start, _ = skipQuote(text, after+flag+len(" -p"))
	end = skip(text, start, isBare)
	if value := text[start:end]; isPlaceholder(value) || !has(value, isLetter) || !has(value, isDigit) || len(value) < 7 {
		return 0, 0 // another program's flag, such as find's -print0 or Docker's -p3306:3306
	}
	return start, end
}

func bearer(text string, _, after int) (start, end int) {
	end = skip(text, after, isCredential)
	if value := text[after:end]; isPlaceholder(value) || !looksGenerated(value) {
		return 0, 0
	}
	return after, end
}

// authorization finds what follows the scheme in an Authorization header.
func authorization(text string, at, after int) (start, end int) {
	start, _ = skipQuote(text, after)
	if start == len(text) || text[start] != ':' && text[start] != '=' {
		return 0, 0
	}
	start, _ = skipQuote(text, skip(text, start+1, isBlank))
	scheme := skip(text, start, isAlnum)
	if scheme == start || scheme-start > 10 || !strings.HasPrefix(text[scheme:], " ") {
		return token(text, at, after)
	}
	end = skip(text, scheme+1, isCredential)
	value := text[scheme+1 : end]
	basic := strings.EqualFold(text[start:scheme], "basic") && len(value) >= 8 && len(value)%4 == 0 && has(value[1:], isUpper)
	if isPlaceholder(value) || !basic && !looksGenerated(value) {
		return 0, 0
	}
	return scheme + 1, end
}
