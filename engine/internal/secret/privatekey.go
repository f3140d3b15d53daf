package secret

import (
	"encoding/base64"
	"encoding/binary"
	"slices"
	"strings"
)

const kindPrivateKey = "private key"

// shortestKeyLine is the least run of base64 that counts as a line of a key. Only its last line may be shorter.
const shortestKeyLine = 16

func keyCues() []cue {
	cues := []cue{
		{text: "PRIVATE KEY", rule: (*scan).keyArmour},
		{text: "BEGIN OpenVPN Static key", rule: (*scan).keyAfterHeader},
		{text: "Private-Lines: ", rule: (*scan).keyAfterHeader}, // PuTTY
		{text: "LS0tLS1CRUdJTi", rule: (*scan).encodedArmour},   // "-----BEGIN" in base64
	}
	// What PKCS #8, PKCS #1, SEC 1 and OpenSSH put in the first bytes of a key, in base64.
	for _, start := range [...]string{
		"IBADANBgkqhkiG9w0BAQEFAAS", "IBAAKCA", "IBAAKBg", "MHcCAQEEI", "MHQCAQEEI", "MIGkAgEBBD", "AgEAMBMGByqGSM49", "MC4CAQAwBQYDK2V", "b3BlbnNzaC1rZXktdjE",
	} {
		cues = append(cues, cue{text: start, rule: (*scan).keyWithoutArmour})
	}
	return cues
}

// keyArmour finds the body after a PEM block's first line, or before its last if the first is cut off.
func (s *scan) keyArmour(at, after int) {
	after = s.pass(after, " block")
	if s.pass(after, "-----", " ----") == after {
		return
	}
	start := s.skipBack(at, func(c byte) bool { return isUpper(c) || isDigit(c) || c == ' ' })
	switch label := strings.TrimLeft(s.span(start, at), " "); {
	case strings.HasPrefix(label, "BEGIN "):
		s.keyAfterHeader(at, after)
	case strings.HasPrefix(label, "END "):
		s.keyBeforeFooter(s.skipBack(start, func(c byte) bool { return c == '-' }))
	}
}

func (s *scan) keyAfterHeader(at, after int) {
	const longestHeaders = 200 // such as Proc-Type and DEK-Info
	if at < s.read.key {
		return
	}
	for i := after; i < after+longestHeaders && i < len(s.text) && s.pass(i, "-----end") == i; i++ {
		end := s.skip(i, isBase64)
		if end-i >= shortestKeyLine && s.at(i-1) != ',' && looksRandom(s.span(i, end)) {
			s.reportKey(i)
			return
		}
		i = max(i, end-1)
	}
}

func (s *scan) reportKey(from int) {
	s.read.key = s.keyBodyEnd(s.skipAll(from, isBase64))
	s.report(from, s.read.key, kindPrivateKey)
}

// keyBodyEnd follows a key's body from the end of one of its lines to the end of
// its last. Lines may be parted by blanks, or carry a gutter or a string's quotes.
func (s *scan) keyBodyEnd(end int) int {
	for {
		next := s.nextKeyLine(end)
		lineEnd := s.skipAll(next, isBase64)
		if next == end || lineEnd == next {
			return end
		}
		if lineEnd-next >= shortestKeyLine && looksRandom(s.span(next, lineEnd)) {
			end = lineEnd
			continue
		}
		footer := s.nextKeyLine(lineEnd)
		if s.at(lineEnd-1) == '=' && (lineEnd-next)%4 == 0 || s.pass(footer, "-----end", "=") > footer {
			return lineEnd
		}
		return end
	}
}

// nextKeyLine passes what stands between two lines of a key, the first of which ends at i.
func (s *scan) nextKeyLine(i int) int {
	if s.at(i) == ' ' && s.at(i+1) > ' ' {
		return i + 1
	}
	start, ok := s.nextLine(i)
	if !ok {
		return i
	}
	if s.at(start) == '-' && s.at(start+1) != '-' || s.pass(start, "# ", "------end", "+-----end") > start {
		start = s.skip(start+1, isBlank)
	}
	// grep puts "file:" before each line.
	place := s.skip(start, func(c byte) bool { return isDotted(c) || c == '/' })
	if s.at(place) == ':' && isBase64(s.at(place+1)) {
		return place + 1
	}
	return start
}

// keyBeforeFooter finds the lines of base64 above a PEM block's last line, which starts at footer.
func (s *scan) keyBeforeFooter(footer int) {
	const widestGap = 100
	var lines []int
	for i, top := footer, footer; i > s.read.key && top-i < widestGap && s.pass(i, "-----begin") == i; {
		start := i
		for start > s.read.key && isBase64(s.at(start-1)) {
			start--
		}
		if i-start >= shortestKeyLine && looksRandom(s.span(start, i)) && s.at(i) != '.' {
			lines = append(lines, start)
			top = start
		}
		i = min(start, i-1)
	}
	// Lines in a program's strings have quotes between them, and are reported one by one.
	for _, start := range slices.Backward(lines) {
		if start >= s.read.key {
			s.reportKey(start)
		}
	}
	s.read.key = max(s.read.key, footer)
}

func (s *scan) keyWithoutArmour(at, _ int) {
	from := s.skipBack(at, isAlnum)
	if from >= s.read.key && at-from <= 8 && s.skip(at, isBase64)-from >= 40 {
		s.reportKey(from)
	}
}

// encodedArmour finds a whole PEM file in base64, as kubeconfig holds it.
func (s *scan) encodedArmour(at, _ int) {
	const header = 48
	if at < s.read.key || s.skip(at, isBase64)-at < header {
		return
	}
	decoded, err := base64.StdEncoding.DecodeString(s.span(at, at+header))
	if err == nil && strings.Contains(string(decoded), "PRIVATE") {
		s.reportKey(at)
	}
}

// findKeyFragments finds the middle of a key that was cut from both its first and
// its last line: three lines or more of base64, as wide as PEM or OpenSSH makes
// them. It has no cue, so it looks for half a line without a space.
func (s *scan) findKeyFragments() {
	const pemWidth, sshWidth, leastLines = 64, 70, 3
	text := bytesOf(s.text)
	for i := 0; i+halfLine <= len(text); i += halfLine {
		if !mayBeBase64((*[halfLine]byte)(text[i:])) {
			continue
		}
		end := s.skip(i, isBase64)
		if end == i || end-i > sshWidth || !isLineBreak(s.at(end)) {
			continue
		}
		from := s.skipBack(i, isBase64)
		line := s.span(from, end)
		width := len(line)
		if line[0] == '+' && (width == pemWidth+1 || width == sshWidth+1) {
			width--
		}
		if width != pemWidth && width != sshWidth || all(line, isHex) || !has(line, isUpper) || !looksRandom(line) {
			continue
		}
		to := s.keyBodyEnd(end)
		i = max(i, to-halfLine)
		// If the BEGIN line or the key's first bytes are near, the rules above have already decided.
		// That leaves certificates unmasked.
		around := s.span(from-window, to+100)
		if to-from >= leastLines*pemWidth && !strings.HasPrefix(line, "MII") && !strings.Contains(around, "-----") {
			s.report(from, to, kindPrivateKey)
		}
	}
}

const halfLine = 32

// mayBeBase64 is false if a byte is below '+', the lowest of base64, as white space and quotes are.
func mayBeBase64(text *[halfLine]byte) bool {
	const ones = 0x0101010101010101
	below := func(at int) uint64 { return binary.LittleEndian.Uint64(text[at:]) - ones*'+' }
	return (below(0)|below(8)|below(16)|below(24))&(ones*0x80) == 0
}
