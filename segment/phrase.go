package segment

import (
	"slices"

	"ctx/segment/analysis"
)

// phraseMatcher tests the documents of one segment for a phrase, in ascending order.
type phraseMatcher struct {
	words         []phraseWord // rarest first
	starts, other []uint32
}

type phraseWord struct {
	reader
	offset uint32
}

// newPhraseMatcher returns nil if the segment lacks one of the words.
func (p *Plan) newPhraseMatcher(phrase analysis.Phrase, segment int) *phraseMatcher {
	for _, term := range phrase.Words {
		if p.source(term).entries[segment].count == 0 {
			return nil
		}
	}
	m := &phraseMatcher{words: make([]phraseWord, len(phrase.Words))}
	for i, term := range phrase.Words {
		m.words[i] = phraseWord{newReader(p.list(term, segment)), uint32(i)}
	}
	slices.SortFunc(m.words, func(a, b phraseWord) int { return a.list.count - b.list.count })
	return m
}

// hasWords reports whether doc has all the words, in any order.
func (m *phraseMatcher) hasWords(doc uint32) bool {
	for i := range m.words {
		if !m.words[i].seek(doc) {
			return false
		}
	}
	return true
}

func (m *phraseMatcher) matches(doc uint32) bool {
	if !m.hasWords(doc) {
		return false
	}
	m.starts = m.words[0].appendPositions(m.starts[:0])
	for i := 1; i < len(m.words) && len(m.starts) > 0; i++ {
		m.other = m.words[i].appendPositions(m.other[:0])
		m.starts = keepFollowed(m.starts, m.other, int(m.words[i].offset)-int(m.words[0].offset))
	}
	return len(m.starts) > 0
}

// keepFollowed keeps the starts that have one of other at this distance.
func keepFollowed(starts, other []uint32, distance int) []uint32 {
	kept := starts[:0]
	for _, start := range starts {
		for len(other) > 0 && int(other[0]) < int(start)+distance {
			other = other[1:]
		}
		if len(other) > 0 && int(other[0]) == int(start)+distance {
			kept = append(kept, start)
		}
	}
	return kept
}

// conjunction walks the documents that have all of a phrase's words.
type conjunction []cursor

func (m *phraseMatcher) conjunction() conjunction {
	all := make(conjunction, len(m.words))
	for i := range all {
		all[i] = m.words[i].cursor
	}
	return all
}

// seek returns the first such document from target on, or noDoc.
func (all conjunction) seek(target uint32) uint32 {
	for i := 0; i < len(all) && target != noDoc; {
		switch has, known := all[i].peek(target); {
		case has:
			i++
		case known && i > 0:
			target, i = target+1, 0
		case all[i].seek(target):
			i++
		default:
			target, i = all[i].doc, 0
		}
	}
	return target
}
