package phrase

import (
	"slices"
	"strings"
	"time"
)

const (
	// longestQuestion is in words. A longer text, like one of several lines, was pasted.
	longestQuestion = 60
	longestTime     = 6 // words
	// firstYear is the earliest that a question can mean as the time of a session.
	firstYear = 2020
)

// Question is a query, taken apart.
type Question struct {
	Rest    string // what is left to search for
	Period  Period // zero if it names no time
	Project string // a name or "."; empty if it names none
}

// ReadQuestion takes a time and a project out of a query. It errs towards leaving
// words alone, and always leaves those in quotes and those that are the whole query.
func ReadQuestion(text string, now time.Time, isProject func(name string) bool) Question {
	q, s := Question{Rest: text}, split(text)
	if len(s.typed) > longestQuestion || strings.Contains(strings.TrimSpace(text), "\n") {
		return q
	}
	for at := 0; at < len(s.words); at++ {
		taken := 0
		if q.Project == "" {
			q.Project, taken = s.projectAt(at, isProject)
		}
		if taken == 0 && q.Period == (Period{}) {
			q.Period, taken = s.timeAt(at, now)
		}
		if taken == len(s.words) {
			return Question{Rest: text}
		}
		if taken > 0 {
			s.remove(at, taken)
			q.Rest = strings.Join(s.typed, " ")
			at--
		}
	}
	return q
}

// sentence is a query's words, as they were typed and as they are compared.
type sentence struct{ typed, words []string }

const punctuation = "?!.,;"

func split(text string) sentence {
	s, quoted := sentence{typed: strings.Fields(text)}, false
	for _, typed := range s.typed {
		word := strings.ToLower(strings.TrimRight(typed, punctuation))
		if quoted {
			word = `"` + word // which no phrase has
		}
		for _, r := range typed {
			quoted = quoted != strings.ContainsRune("\"“”„`", r)
		}
		s.words = append(s.words, word)
	}
	return s
}

// remove takes out n words, and keeps a question mark that followed them.
func (s *sentence) remove(at, n int) {
	if at > 0 && strings.HasSuffix(s.typed[at+n-1], "?") {
		s.typed[at-1] += "?"
	}
	s.typed, s.words = slices.Delete(s.typed, at, at+n), slices.Delete(s.words, at, at+n)
}

// is reports whether there is a word at that place, and it is one of some.
func (s *sentence) is(at int, choices string) bool {
	return at >= 0 && at < len(s.words) && slices.Contains(strings.Fields(choices), s.words[at])
}

// endsClause reports whether nothing follows a word, or punctuation does.
func (s *sentence) endsClause(at int) bool {
	return at == len(s.words)-1 || strings.TrimRight(s.typed[at], punctuation) != s.typed[at]
}

// projectAt reads "in the hk repo", "in project hk" and "in this repo", and returns how many words that is.
func (s *sentence) projectAt(at int, isProject func(string) bool) (name string, taken int) {
	const kinds = "repo repository project codebase workspace"
	if !s.is(at, "in from on for of within") {
		return "", 0
	}
	next := at + 1
	if s.is(next, "the my our") {
		next++
	}
	switch {
	case s.is(next, "this") && s.is(next+1, kinds):
		name = "."
	case s.is(next+1, kinds):
		name = s.typed[next]
	case s.is(next, kinds) && next+1 < len(s.words):
		name = strings.TrimRight(s.typed[next+1], punctuation)
	}
	if name == "" || !isProject(name) {
		return "", 0
	}
	return name, next + 2 - at
}

// timeAt reads a time with the words that lead up to it, and returns how many words that is.
func (s *sentence) timeAt(at int, now time.Time) (p Period, taken int) {
	start := at
	if s.is(start, "back") && s.is(start+1, "in on") {
		start++
	}
	cue := ""
	if s.is(start, "in on during from since after before until around over within between") {
		cue, start = s.words[start], start+1
	}
	p, end := s.bareTimeAt(start, cue, now)
	if end == 0 {
		return Period{}, 0
	}
	if cue == "between" && s.is(end, "and") || cue == "from" && s.is(end, "to until through") {
		if second, after := s.bareTimeAt(end+1, cue, now); after > 0 && second.Last.After(p.First) {
			return Period{p.First, second.Last}, after - at
		}
	}
	switch cue {
	case "between":
		return Period{}, 0
	case "since":
		p.Last = time.Time{}
	case "after":
		p = Period{First: p.Last.Add(time.Millisecond)}
	case "until":
		p.First = time.Time{}
	case "before":
		p = Period{Last: p.First.Add(-time.Millisecond)}
	}
	return p, end - at
}

// bareTimeAt reads the longest time that starts at a word. It returns where that ends, or 0.
func (s *sentence) bareTimeAt(start int, cue string, now time.Time) (p Period, end int) {
	for end := min(start+longestTime, len(s.words)); end > start; end-- {
		r, ok := read(s.words[start:end], now)
		if !ok {
			continue
		}
		if r.needsCue && cue == "" || s.isOrdinary(start, end, cue) || r.First.After(now) || r.First.Year() < firstYear {
			break
		}
		if r.loose != (Period{}) {
			return r.loose, end
		}
		return r.Period, end
	}
	return Period{}, 0
}

// isOrdinary reports words that could be a time, and by their neighbours are not.
func (s *sentence) isOrdinary(start, end int, cue string) bool {
	const (
		determiners = "the a an its each every"
		// These words may follow a time. Most others would be a noun that it describes, or a verb after "may".
		goesOn = "i we you when where why how what which who that and or but in on at for to about with from while after before until through"
	)
	last := end - 1
	followed := !s.endsClause(last) && !s.is(end, goesOn)
	_, isYear := yearOf(s.words[start])
	switch {
	case s.is(start, "now"), s.is(start-1, determiners): // "the today button"
		return true
	case s.is(end, "of") && !s.endsClause(last): // "the last week of the month"
		return true
	case cue == "between" && strings.HasSuffix(s.words[start], "day"): // "the difference between Monday and Sunday"
		return true
	case s.is(start, "this") && s.is(last, "may"):
		return true
	case s.is(last, "may"): // "logging in may fail"
		return followed && !s.isCapitalised(last) || cue == "on" && end == start+1
	case s.is(last, "march"), s.is(start, "today") && cue == "" && start > 0, isYear: // "in march cubes", "in 2025 files"
		return followed && !s.isCapitalised(last)
	}
	// Shortened names are mostly other words, unless a number goes with them: "in dec", "on sun".
	return s.is(last, "jan feb mar apr jun jul aug sep oct nov dec mon tue wed thu fri sat sun") && !s.isCapitalised(last) &&
		!strings.ContainsAny(s.words[start], "0123456789")
}

func (s *sentence) isCapitalised(at int) bool {
	word := s.typed[at]
	return word[0] >= 'A' && word[0] <= 'Z' && word != strings.ToUpper(word)
}
