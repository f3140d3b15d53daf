package secret

import "strings"

// An issuer starts its credentials with a prefix of its own. The formats are
// those that the issuers document and that gitleaks and TruffleHog list.
type issuer struct {
	kind string
	// prefixes is separated by spaces. Each has three bytes or more.
	prefixes string
	// least is how many bytes of the body must follow a prefix.
	least int
	body  func(byte) bool
}

var issuers = [...]issuer{
	{"github token", "ghp_ gho_ ghu_ ghr_ github_pat_", 20, isWord},
	{"github token", "ghs_", 20, isDotted},
	{"gitlab token", "glpat- glrt- gldt- glptt- glcbt- glft- glffct- glimt- glagent- gloas- glsoat- GR1348941", 20, isDotted},
	{"atlassian token", "ATATT3 ATCTT3 ATBB BBDC-", 24, isTokenByte},
	{"anthropic key", "sk-ant-", 20, isWord},
	{"openai key", "sk-proj- sk-svcacct- sk-admin-", 20, isWord},
	{"openrouter key", "sk-or-", 20, isWord},
	{"api key", "sk- sk_", 20, isWord},
	{"groq key", "gsk_", 40, isWord},
	{"xai key", "xai-", 40, isWord},
	{"perplexity key", "pplx-", 40, isWord},
	{"cerebras key", "csk-", 40, isWord},
	{"nvidia key", "nvapi-", 40, isWord},
	{"replicate token", "r8_", 30, isWord},
	{"hugging face token", "hf_ api_org_", 30, isWord},
	{"langsmith key", "lsv2_pt_ lsv2_sk_", 30, isWord},
	{"pinecone key", "pcsk_", 40, isWord},
	{"tavily key", "tvly-", 24, isWord},
	{"together key", "tgp_v1_", 30, isWord},
	{"weights & biases key", "wandb_v1_", 30, isWord},
	{"aws key", "ABSK bedrock-api-key-", 60, isTokenByte},
	{"aws session token", "IQoJb3JpZ2lu FwoGZXIvYXdz FQoGZXIvYXdz", 40, isTokenByte},
	{"google key", "AIza", 30, isWord},
	{"google key", "AQ.", 30, isDotted},
	{"google token", "ya29.", 20, isDotted},
	{"google token", "1//0", 30, isWord},
	{"google client secret", "GOCSPX-", 20, isWord},
	{"alibaba key", "LTAI", 12, isWord},
	{"tencent key", "AKID", 32, isWord},
	{"yandex key", "AQVN", 32, isWord},
	{"cloudflare token", "cfk_ cfut_ cfat_ v1.0-", 40, isWord},
	{"digitalocean token", "dop_v1_ doo_v1_ dor_v1_", 40, isWord},
	{"heroku key", "HRKU-", 30, isWord},
	{"fly.io token", "fo1_ fm1a_ fm1r_ fm2_", 40, isTokenByte},
	{"netlify token", "nfp_", 30, isWord},
	{"vercel token", "vcp_ vck_ vercel_blob_rw_", 24, isWord},
	{"render key", "rnd_", 24, isWord},
	{"supabase key", "sbp_ sb_secret_", 20, isWord},
	{"neon key", "npg_ napi_", 12, isWord},
	{"planetscale token", "pscale_tkn_ pscale_pw_ pscale_oauth_", 30, isDotted},
	{"aiven password", "AVNS_", 16, isWord},
	{"databricks token", "dapi", 32, isWord},
	{"tailscale key", "tskey-", 20, isWord},
	{"vault token", "hvs. hvb. hvr.", 24, isWord},
	{"doppler token", "dp.pt. dp.st. dp.ct. dp.sa. dp.scim. dp.audit.", 30, isDotted},
	{"1password token", "ops_eyJ", 40, isTokenByte},
	{"1password key", "A3-", 34, isWord},
	{"age key", "AGE-SECRET-KEY-", 40, isWord},
	{"pulumi token", "pul-", 40, isWord},
	{"openshift token", "sha256~", 40, isWord},
	{"docker token", "dckr_pat_ dckr_oat_ SWMTKN-", 20, isWord},
	{"npm token", "npm_", 30, isWord},
	{"pypi token", "pypi-", 40, isWord},
	{"rubygems key", "rubygems_", 40, isWord},
	{"nuget key", "oy2", 43, isWord},
	{"clojars token", "CLOJARS_", 40, isWord},
	{"artifactory token", "AKCp cmVmdGtu", 50, isTokenByte},
	{"circleci token", "CCIPAT_ CCIPRJ_", 40, isWord},
	{"buildkite token", "bkua_ bkct_", 40, isWord},
	{"sonar token", "squ_ sqp_ sqa_ sqco_", 40, isWord},
	{"sourcegraph token", "sgp_", 40, isWord},
	{"sentry token", "sntrys_ sntryu_", 40, isTokenByte},
	{"grafana token", "glsa_ glc_ eyJrIjoi", 32, isTokenByte},
	{"new relic key", "NRAK- NRII- NRIQ-", 24, isWord},
	{"dynatrace token", "dt0c01.", 60, isDotted},
	{"posthog key", "phx_", 40, isWord},
	{"postman key", "PMAK-", 40, isWord},
	{"prefect key", "pnu_", 36, isWord},
	{"slack token", "xoxb- xoxp- xoxa- xoxs- xoxc- xoxr- xoxe- xapp-", 10, isWord},
	{"slack token", "xoxd- xoxe.", 20, isTokenByte},
	{"facebook token", "EAA", 80, isWord},
	{"linear key", "lin_api_ lin_oauth_", 30, isWord},
	{"notion token", "ntn_ secret_", 40, isWord},
	{"figma token", "figd_ figp_", 30, isWord},
	{"hubspot token", "pat-na1- pat-eu1-", 30, isWord},
	{"contentful token", "CFPAT-", 40, isWord},
	{"typeform token", "tfp_", 40, isWord},
	{"readme key", "rdme_", 40, isWord},
	{"apify token", "apify_api_", 30, isWord},
	{"adobe secret", "p8e-", 32, isWord},
	{"mapbox token", "sk.eyJ", 40, isDotted},
	{"sendgrid key", "SG.", 60, isDotted},
	{"brevo key", "xkeysib- xsmtpsib-", 40, isWord},
	{"mailgun key", "key-", 32, isHex},
	{"twilio key", "SK0 SK1 SK2 SK3 SK4 SK5 SK6 SK7 SK8 SK9 SKa SKb SKc SKd SKe SKf", 31, isHex},
	{"resend key", "re_", 32, isWord},
	{"stripe key", "sk_live_ sk_test_ rk_live_ rk_test_", 16, isWord},
	{"webhook secret", "whsec_", 20, isTokenByte},
	{"square token", "sq0atp- sq0csp-", 20, isWord},
	{"shopify token", "shpat_ shpca_ shppa_ shpss_", 30, isWord},
	{"flutterwave key", "FLWSECK", 30, isWord},
	{"shippo token", "shippo_live_ shippo_test_", 40, isWord},
	{"easypost key", "EZAK EZTK", 50, isWord},
	{"password hash", "$2a$ $2b$ $2y$ $6$ $apr1$ $y$ $argon2 pbkdf2_sha256$", 24, isHashByte},
}

func isHashByte(c byte) bool { return isBase64(c) || oneOf(c, ".$,") }

func issuerCues() []cue {
	cues := []cue{
		{text: "AKIA", rule: (*scan).awsKey},
		{text: "ASIA", rule: (*scan).awsKey},
		{text: "eyJ", rule: (*scan).webToken},
		{text: ":AA", rule: marked("telegram token", 8, 32)},
		{text: ".atlasv1.", rule: marked("terraform token", 14, 40)},
		{text: "7Q~", rule: marked("azure secret", 3, 30)},
		{text: "8Q~", rule: marked("azure secret", 3, 30)},
		{text: "JQQJ99", rule: marked("azure key", 32, 20)},
		{text: "T3BlbkFJ", rule: marked("openai key", 20, 20)},
		{text: ":APA91b", rule: marked("firebase key", 11, 100)},
		{text: "-us", rule: (*scan).mailchimpKey},
		{text: "pat", rule: dotted("airtable token", 17, 64)},
	}
	// A Discord token starts with the digits of an id, in base64.
	for _, start := range [...]string{"MTA", "MTE", "MTI", "MTM", "MTQ", "MTU"} {
		cues = append(cues, cue{text: start, rule: dotted("discord token", 26, 6)})
	}
	for i := range issuers {
		rule := issuers[i].match
		for prefix := range strings.FieldsSeq(issuers[i].prefixes) {
			cues = append(cues, cue{text: prefix, rule: rule})
		}
	}
	return cues
}

func (is *issuer) match(s *scan, at, after int) {
	// A prefix turns up by chance inside base64, and as a word inside names.
	if !s.startsWord(at) || s.insideEncoding(at) {
		return
	}
	body := s.span(after, s.skip(after, is.body))
	if len(body) < is.least || !looksRandom(body) || isJoinedWords(body) || isPlaceholder(body) {
		return
	}
	if after-at <= 4 && oneOf(s.at(at-1), "_-") && isAlnum(s.at(at-2)) {
		return
	}
	s.reportToken(at, s.skipAll(after, is.body), is.kind)
}

// insideEncoding reports whether i is in the middle of a long run of base64.
func (s *scan) insideEncoding(i int) bool {
	const long = 40
	return i >= long && oneOf(s.at(i-1), "+/_-") &&
		all(s.span(i-long, i), func(c byte) bool { return isWord(c) || c == '+' || c == '/' }) &&
		looksRandom(s.span(i-long, i))
}

// reportToken reports a token without the punctuation of its sentence.
func (s *scan) reportToken(from, to int, kind string) {
	s.report(from, from+len(strings.TrimRight(s.span(from, to), ".,:|")), kind)
}

// marked returns the rule for a credential with a mark inside, and at least so many bytes before and after it.
func marked(kind string, before, after int) func(*scan, int, int) {
	inBody := func(c byte) bool { return isDotted(c) || c == '~' }
	return func(s *scan, markFrom, markTo int) {
		from, to := s.skipBack(markFrom, inBody), s.skip(markTo, inBody)
		if markFrom-from >= before && to-markTo >= after && looksIssued(s.span(markTo, to), after) {
			s.reportToken(from, s.skipAll(to, inBody), kind)
		}
	}
}

// dotted returns the rule for a credential whose first two parts, between dots, have these lengths.
func dotted(kind string, first, second int) func(*scan, int, int) {
	return func(s *scan, at, _ int) {
		dot := at + first
		if s.at(dot) != '.' || !s.startsWord(at) || s.skip(at, isWord) != dot || s.skip(dot+1, isWord) != dot+1+second {
			return
		}
		if looksRandom(s.span(at, dot+1+second)) {
			s.reportToken(at, s.skipAll(dot, isDotted), kind)
		}
	}
}

// awsKey finds an access key's id, and the secret key if it stands close behind, as in a CSV file.
func (s *scan) awsKey(at, _ int) {
	const idLength, secretLength, reach = 20, 40, 40
	end := s.skip(at, isAlnum)
	if id := s.span(at, end); len(id) != idLength || has(id, isLower) || !s.startsWord(at) || strings.Contains(id, "XXXX") {
		return
	}
	s.report(at, end, "aws key")
	inSecret := func(c byte) bool { return isBase64(c) && c != '=' }
	for i := end; i < end+reach; i++ {
		to := s.skip(i, inSecret)
		if to-i == secretLength && looksRandom(s.span(i, to)) && !all(s.span(i, to), isHex) {
			s.report(i, to, "aws key")
		}
		i = to
	}
}

// webToken finds a JSON Web Token: three parts, of which the first is a JSON object in base64.
func (s *scan) webToken(at, _ int) {
	start := s.span(at, s.skip(at, isDotted))
	if s.startsWord(at) && len(start) >= 40 &&
		(strings.Count(strings.TrimRight(start, "."), ".") >= 2 ||
			strings.Contains(start, ".eyJ") ||
			len(start) == window && strings.HasPrefix(start, "eyJhbGci")) {
		s.reportToken(at, s.skipAll(at, isDotted), "json web token")
	}
}

// mailchimpKey finds 32 hex digits before the name of a data centre, such as -us14.
func (s *scan) mailchimpKey(at, after int) {
	from, to := s.skipBack(at, isAlnum), s.skip(after, isDigit)
	if at-from == 32 && to > after && isHexadecimal(s.span(from, at)) {
		s.report(from, to, "mailchimp key")
	}
}
