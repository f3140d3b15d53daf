// Package grep finds the lines of stored text that match a regular expression.
//
// Only the expression, run on masked text, decides what matches. All else here
// spares it work, and so must never rule out a match:
//
//   - literals.go reads from the expression which strings a match must hold
//   - narrow.go asks the index which events may hold those
//   - sieve.go rules out lines faster than the expression can
//   - scan.go reads these events, newest first, until it has enough
package grep

import (
	"errors"
	"iter"
	"regexp"
	"regexp/syntax"
	"slices"
	"strings"
)

// Options say how a pattern is read.
type Options struct {
	Fixed      bool // it is a string, not a regular expression
	IgnoreCase bool
	Word       bool // a match may not touch a letter, digit or underscore
}

// Pattern is a compiled pattern.
type Pattern struct {
	tree       *syntax.Regexp
	expression *regexp.Regexp
	sieve      sieve // made only for a long scan
	word       bool  // the match proper is the expression's first group
	needs      need
	anchor     *literal // the longest that every match holds, if any
	folds      bool     // some of needs is sought in lowered text
}

// Compile reads a pattern in the syntax of package regexp.
func Compile(pattern string, o Options) (*Pattern, error) {
	flags := syntax.Perl
	if o.Fixed {
		flags |= syntax.Literal
	}
	if o.IgnoreCase {
		flags |= syntax.FoldCase
	}
	tree, err := syntax.Parse(pattern, flags)
	if bad, ok := errors.AsType[*syntax.Error](err); ok {
		return nil, errors.New(bad.Code.String()) // the rest quotes the pattern, which may hold a credential
	} else if err != nil {
		return nil, err
	}
	p := &Pattern{tree: tree, word: o.Word, needs: needsOf(tree)}
	if p.needs.has(func(l *literal) bool { return strings.Contains(l.text, "\n") }) {
		return nil, errors.New("it has a line break, and each line is matched alone")
	}
	p.folds = p.needs.has(func(l *literal) bool { return l.anyCase })
	p.anchor = p.needs.longest()
	source := tree.String()
	if o.Word {
		const edge = `[^\pL\pM\pN_]`
		source = `(?:^|` + edge + `)(` + source + `)(?:` + edge + `|$)`
	}
	p.expression, err = regexp.Compile(source)
	return p, err
}

// Spans returns where the first n matches in a line start and end, in bytes.
func (p *Pattern) Spans(line string, n int) (spans [][2]int) {
	for _, at := range p.expression.FindAllStringSubmatchIndex(line, n) {
		if p.word {
			at = at[2:]
		}
		spans = append(spans, [2]int(at))
	}
	return spans
}

// Lines yields the index and the text of each line that matches.
func (p *Pattern) Lines(text string) iter.Seq2[int, string] {
	return p.linesOf(p.subjectOf(text))
}

func (p *Pattern) linesOf(s subject) iter.Seq2[int, string] {
	return func(yield func(int, string) bool) {
		index, counted := 0, 0
		for start, line := range p.candidates(s) {
			if !p.sieve.passes(line) || !p.expression.MatchString(line) {
				continue
			}
			index += strings.Count(s.text[counted:start], "\n")
			counted = start
			if !yield(index, line) {
				return
			}
		}
	}
}

// candidates yields the start and the text of each line that has the literals which a match needs.
func (p *Pattern) candidates(s subject) iter.Seq2[int, string] {
	return func(yield func(int, string) bool) {
		for start := 0; start < len(s.text); {
			if p.anchor != nil {
				at := p.anchor.indexIn(s.slice(start, len(s.text)))
				if at < 0 {
					return
				}
				start += strings.LastIndexByte(s.text[start:start+at], '\n') + 1
			}
			line, _, _ := strings.Cut(s.text[start:], "\n")
			if p.needs.metBy(s.slice(start, start+len(line))) && !yield(start, line) {
				return
			}
			start += len(line) + 1
		}
	}
}

// mayMatch reports whether a text could have a matching line once it is masked, which costs
// more than this. joinsLines says whether masking may make one line of several.
func (p *Pattern) mayMatch(s subject, joinsLines func() bool) bool {
	for range p.candidates(s) {
		return true
	}
	return p.needs.metBy(s) && joinsLines()
}

// count returns how many lines match, up to most.
func (p *Pattern) count(s subject, most int) (lines int) {
	for range p.linesOf(s) {
		lines++
		if lines == most {
			break
		}
	}
	return lines
}

// subject is a text to look for literals in.
type subject struct {
	text string
	// lowered has the text's ASCII letters in lower case. It is empty if no
	// literal needs it, or if it would not show all that matches in any case.
	lowered string
}

func (p *Pattern) subjectOf(text string) subject {
	// The Kelvin sign and the long s are the only other cases of ASCII letters.
	if !p.folds || slices.ContainsFunc([]string{"\u212a", "\u017f"}, func(sign string) bool { return strings.Contains(text, sign) }) {
		return subject{text: text}
	}
	return subject{text, lowerASCII(text)}
}

func (s subject) slice(start, end int) subject {
	if s.lowered != "" {
		s.lowered = s.lowered[start:end]
	}
	s.text = s.text[start:end]
	return s
}
