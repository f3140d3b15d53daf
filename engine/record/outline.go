package record

import (
	"cmp"
	"encoding/binary"
	"slices"
	"strconv"
	"strings"
)

// Outline says where the chunks of a note now stand, so that an edit need not
// store again the chunks that it only moved. A chunk's stored Sequence is its
// number within the note. The outline lists those numbers in reading order.
//
// It is stored as runs of chunks whose numbers follow each other and that moved
// alike. Each run is varints: the first number, the count, the lines moved, and
// the length and the values of Move.Positions. A new section of three lines,
// above 200 old ones, gives
//
//	201 1 0 0   1 200 3 0
//
// In a note without an outline, every chunk stands where it was stored.
type Outline string

// Move is how far a chunk has moved since it was stored.
type Move struct {
	Lines int64
	// Positions is added to the array positions in its heading, such as those of
	// "items > [12] … [30]". It is empty if none has changed.
	Positions []int64
}

// Slot is one entry of an outline.
type Slot struct {
	Number uint64
	Move
}

// run is count slots, from the one that it embeds, which is at a place from 1.
type run struct {
	Slot
	count, place uint64
}

func (m Move) equal(other Move) bool {
	return m.Lines == other.Lines && slices.Equal(m.Positions, other.Positions)
}

// NewOutline returns the outline of slots, which are in reading order.
func NewOutline(slots []Slot) Outline {
	var runs []run
	for _, slot := range slots {
		if last := len(runs) - 1; last >= 0 && runs[last].Number+runs[last].count == slot.Number && runs[last].equal(slot.Move) {
			runs[last].count++
		} else {
			runs = append(runs, run{Slot: slot, count: 1})
		}
	}
	if len(runs) == 1 && runs[0].Number == 1 && runs[0].equal(Move{}) {
		return ""
	}
	var out []byte
	for _, r := range runs {
		values := []int64{int64(r.Number), int64(r.count), r.Lines, int64(len(r.Positions))}
		for _, value := range append(values, r.Positions...) {
			out = binary.AppendVarint(out, value)
		}
	}
	return Outline(out)
}

// Layout is an outline that is ready for look-ups.
type Layout struct{ runs []run } // by number

// Layout decodes the outline, up to any bytes that are not a run.
func (o Outline) Layout() Layout {
	var values []int64
	for rest := []byte(o); len(rest) > 0; {
		value, width := binary.Varint(rest)
		if width <= 0 {
			break
		}
		values, rest = append(values, value), rest[width:]
	}
	const fixed = 4 // values before the positions
	var runs []run
	for place := uint64(1); len(values) >= fixed && uint64(values[3]) <= uint64(len(values)-fixed); {
		end := fixed + int(values[3])
		r := run{Slot{uint64(values[0]), Move{values[2], values[fixed:end]}}, uint64(values[1]), place}
		runs, place, values = append(runs, r), place+r.count, values[end:]
	}
	slices.SortFunc(runs, func(a, b run) int { return cmp.Compare(a.Number, b.Number) })
	return Layout{runs}
}

// Find returns the place of the chunk with that number, from 1, and how it has moved.
func (l Layout) Find(number uint64) (place uint64, move Move) {
	after, _ := slices.BinarySearchFunc(l.runs, number+1, func(r run, n uint64) int { return cmp.Compare(r.Number, n) })
	if after == 0 || number-l.runs[after-1].Number >= l.runs[after-1].count {
		return number, Move{}
	}
	r := l.runs[after-1]
	return r.place + number - r.Number, r.Move
}

// MoveBetween returns the move that takes a stored chunk to where an equal one stands.
func MoveBetween(stored, now *Event) Move {
	move := Move{Lines: int64(now.Line - stored.Line)}
	if stored.Heading != now.Heading {
		_, from := SplitPositions(stored.Heading)
		_, move.Positions = SplitPositions(now.Heading)
		for i := range min(len(from), len(move.Positions)) {
			move.Positions[i] -= from[i]
		}
	}
	return move
}

// Apply moves a stored chunk.
func (m Move) Apply(chunk *Event) {
	chunk.Line += uint64(m.Lines)
	if len(m.Positions) == 0 {
		return
	}
	words, shifts := strings.Split(chunk.Heading, " "), m.Positions
	for i, word := range words {
		if position, ok := positionIn(word); ok && len(shifts) > 0 {
			words[i], shifts = "["+strconv.FormatInt(position+shifts[0], 10)+"]", shifts[1:]
		}
	}
	chunk.Heading = strings.Join(words, " ")
}

// SplitPositions takes the array positions out of a heading: "items > [12]" gives "items > [#]" and 12.
func SplitPositions(heading string) (pattern string, positions []int64) {
	if !strings.Contains(heading, "[") {
		return heading, nil
	}
	words := strings.Split(heading, " ")
	for i, word := range words {
		if position, ok := positionIn(word); ok {
			words[i], positions = "[#]", append(positions, position)
		}
	}
	return strings.Join(words, " "), positions
}

func positionIn(word string) (int64, bool) {
	if !strings.HasPrefix(word, "[") {
		return 0, false
	}
	position, err := strconv.ParseUint(strings.Trim(word, "[]"), 10, 31)
	return int64(position), err == nil && word == "["+strconv.FormatUint(position, 10)+"]"
}
