package secret

import (
	"cmp"
	"slices"
	"sync"
)

// window is how far a rule reads before it decides. Only a value that has been
// accepted is followed further, which keeps the time linear in the text.
const window = 256

// A cue is a string of three bytes or more at which a rule is tried.
type cue struct {
	text string
	// anyCase is set for a cue in lower case that also matches capitals.
	anyCase bool
	// rule reports the credentials that belong to the cue at text[at:after].
	rule func(s *scan, at, after int)
}

func allCues() []cue {
	return slices.Concat(issuerCues(), nameCues(), addressCues(), commandCues(), keyCues(), manifestCues())
}

// The kinds that say least. Where two rules find one value, any other kind wins.
const (
	kindPassword = "password"
	kindSecret   = "secret"
	kindToken    = "token"
	kindKey      = "api key"
)

func isGeneralKind(kind string) bool {
	return kind == kindPassword || kind == kindSecret || kind == kindToken || kind == kindKey
}

// A scan is the state of one search. Its offsets are those of the unescaped text.
type scan struct {
	unescaped
	matches []Match
	// read holds, for the rules that read more than a window, where each last
	// stopped. They pass over the cues before that place.
	read struct{ cookies, command, key, table, manifest, nearby int }
	// lastName is where the latest name's stem started, and crowd counts the stems before it in the same word.
	lastName, crowd int
}

var scans = sync.Pool{New: func() any { return new(scan) }}

func find(text string) []Match {
	s := scans.Get().(*scan)
	s.load(text)
	loadSieve().run(s)
	s.findKeyFragments()
	matches := s.results()
	*s = scan{unescaped: s.emptied()}
	scans.Put(s)
	return matches
}

// try runs a cue's rule, unless the cue lies deep inside the latest credential.
// Near its start a cue may still tell the issuer.
func (s *scan) try(c *cue, at int) {
	const start = 16
	if n := len(s.matches); n > 0 && s.matches[n-1].From+start < at && at < s.matches[n-1].To {
		return
	}
	c.rule(s, at, at+len(c.text))
}

func (s *scan) report(from, to int, kind string) {
	if from < to {
		s.matches = append(s.matches, Match{from, to, kind})
	}
}

// results sorts the matches, joins those that overlap, and gives them the offsets of the original text.
func (s *scan) results() []Match {
	slices.SortStableFunc(s.matches, func(a, b Match) int { return cmp.Compare(a.From, b.From) })
	joined := s.matches[:0]
	for _, m := range s.matches {
		m.From, m.To = s.original(m.From), s.original(m.To)
		if len(joined) == 0 || m.From >= joined[len(joined)-1].To {
			joined = append(joined, m)
			continue
		}
		last := &joined[len(joined)-1]
		last.To = max(last.To, m.To)
		if isGeneralKind(last.Kind) && !isGeneralKind(m.Kind) {
			last.Kind = m.Kind
		}
	}
	return joined
}
