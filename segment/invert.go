package segment

import (
	"slices"

	"ctx/segment/storage/blob"
)

// roundWords is the number of words in a round, which keeps it to a few megabytes.
// Much shorter ones leave more pieces to join, and are slower.
const roundWords = 512 << 10

// inverter turns documents' words into each term's postings, in rounds.
//
// A round notes the form of each word. At its end it sorts the occurrences by
// term, by counting, and encodes a piece of each term's postings: the short form,
// then the positions. That takes a quarter of the memory. write joins the pieces.
type inverter struct {
	stream []uint32 // the form of each word of the round
	starts []uint32 // where each of its documents starts in stream

	rounds [][]byte
	pieces []piece
	last   []uint32 // by term: its newest piece, counted from 1
	bytes  int      // in rounds

	// Scratch space.
	forms, terms []uint32 // those of the round
	next         []uint32 // by term: first its count, then its place in inverted
	inverted     []uint32 // places in stream, grouped by term
	near         []uint32 // the document at every nearStep'th place
	list         postingsWriter
	encoded      []byte
}

const nearStep = 16

type piece struct {
	round, at      uint32
	postings, bits uint32 // bits of positions
	previous       uint32 // of the same term, counted from 1
}

func (v *inverter) size() int {
	return v.bytes + 25*len(v.pieces) + 8*len(v.last) + 4*(cap(v.stream)+cap(v.inverted))
}

func (v *inverter) reset() {
	v.stream, v.starts, v.pieces, v.last, v.next = v.stream[:0], v.starts[:0], v.pieces[:0], v.last[:0], v.next[:0]
	v.rounds, v.bytes = nil, 0
}

// endRound takes the lengths of all documents so far, of which the round's are the last.
func (v *inverter) endRound(words *vocabulary, lengths []byte) {
	v.scatter(words, v.count(words))
	v.encode(uint32(len(lengths)-len(v.starts)), lengths)
	v.stream, v.starts = v.stream[:0], v.starts[:0]
}

// count finds the round's terms, gives each its start in inverted, and returns its length.
func (v *inverter) count(words *vocabulary) (total uint32) {
	added := make([]uint32, words.terms.len()-len(v.last))
	v.last, v.next = append(v.last, added...), append(v.next, added...)
	forms, info := v.forms[:0], words.formInfo
	for _, id := range v.stream {
		info[id].count++
		if info[id].count == 1 {
			forms = append(forms, id)
		}
	}
	v.forms, v.terms = forms, v.terms[:0]
	for _, id := range v.forms {
		f := &words.formInfo[id]
		for _, t := range words.tokens[f.first:][:f.size] {
			if v.next[t.term] == 0 {
				v.terms = append(v.terms, t.term)
			}
			v.next[t.term] += f.count
			if t.word != noWord {
				words.wordInfo[t.word].count += f.count
			}
		}
		f.count = 0
	}
	for _, term := range v.terms {
		v.next[term], total = total, total+v.next[term]
	}
	return total
}

// scatter fills inverted, and leaves in next where each term ends.
func (v *inverter) scatter(words *vocabulary, total uint32) {
	v.inverted = slices.Grow(v.inverted[:0], int(total))[:total]
	inverted, next, forms := v.inverted, v.next, words.formInfo
	for place, id := range v.stream {
		f := &forms[id]
		inverted[next[f.term]] = uint32(place)
		next[f.term]++
		for i := f.first + 1; i < f.first+f.size; i++ {
			term := words.tokens[i].term
			inverted[next[term]] = uint32(place)
			next[term]++
		}
	}
}

// encode makes the round's pieces. Its documents are numbered from base.
func (v *inverter) encode(base uint32, lengths []byte) {
	v.starts = append(v.starts, uint32(len(v.stream)))
	starts, near := v.starts, v.near[:0]
	for doc, end := range starts[1:] {
		for uint32(len(near))*nearStep < end {
			near = append(near, uint32(doc))
		}
	}
	const bytesPerOccurrence = 3 // as a rule; growing by steps would take five times the memory
	out, list, start := slices.Grow(v.encoded[:0], bytesPerOccurrence*len(v.inverted)), &v.list, uint32(0)
	for _, term := range v.terms {
		for places := v.inverted[start:v.next[term]]; len(places) > 0; {
			doc, n := near[places[0]/nearStep], 1
			for starts[doc+1] <= places[0] {
				doc++
			}
			for n < len(places) && places[n] < starts[doc+1] {
				n++
			}
			list.add(base+doc, uint32(n))
			list.positions.putPositions(places[:n], starts[doc], lengths[base+doc])
			places = places[n:]
		}
		v.pieces = append(v.pieces, piece{uint32(len(v.rounds)), uint32(len(out)), uint32(len(list.docs)), uint32(list.positions.size), v.last[term]})
		out = append(list.appendShort(out), list.positions.bytes()...)
		start, v.next[term], v.last[term] = v.next[term], 0, uint32(len(v.pieces))
		list.reset()
	}
	out = append(out, make([]byte, slack)...)
	v.near, v.encoded = near, out
	v.rounds, v.bytes = append(v.rounds, slices.Clone(out)), v.bytes+len(out)
}

// write ends the round, and writes the dictionary of terms.
func (v *inverter) write(out *blob.Writer, words *vocabulary, lengths []byte) {
	v.endRound(words, lengths)
	terms := &words.terms
	dictionary, list := newDictionaryWriter(out, "terms"), postingsWriter{lengths: lengths}
	var chain []piece
	for _, term := range terms.sorted(nil) {
		chain = chain[:0]
		for i := v.last[term]; i > 0; i = v.pieces[i-1].previous {
			chain = append(chain, v.pieces[i-1])
		}
		for _, p := range slices.Backward(chain) {
			list.positions.copyBits(list.readShort(v.rounds[p.round][p.at:], int(p.postings), 0), uint(p.bits))
		}
		list.flush(dictionary, terms.key(term))
	}
	dictionary.finish()
}
