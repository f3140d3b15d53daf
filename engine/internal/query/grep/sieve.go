package grep

import (
	"fmt"
	"regexp/syntax"
	"slices"
	"unicode/utf8"
)

// sieve rules out most lines at one table look-up a byte, many times faster than
// package regexp. It is the deterministic automaton of a looser expression, in
// which ^, $ and \b always hold and all characters outside ASCII are alike.
//
// A state stands for the instructions that wait for a character, and is a row of the table.
type sieve [][symbols]uint16

const (
	wide    = utf8.RuneSelf // the symbol of any character outside ASCII
	symbols = wide + 1

	passed     = 0 // the state after a match
	firstState = 1
	mostStates = 512
)

// newSieve returns nil for an expression that is too large, or passes every line.
func newSieve(tree *syntax.Regexp) sieve {
	program, err := syntax.Compile(tree.Simplify())
	if err != nil || len(program.Inst) > mostStates {
		return nil
	}
	states, numbers := [][]uint32{passed: nil}, map[string]uint16{}
	stateOf := func(next []uint32) uint16 {
		waiting, matched := follow(program, append(next, uint32(program.Start))) // a match may start anywhere
		if matched {
			return passed
		}
		key := fmt.Sprint(waiting)
		if numbers[key] == 0 {
			numbers[key], states = uint16(len(states)), append(states, waiting)
		}
		return numbers[key]
	}
	if stateOf(nil) == passed {
		return nil
	}
	table := make(sieve, firstState)
	for state := firstState; state < len(states); state++ {
		if state == mostStates {
			return nil
		}
		var row [symbols]uint16
		var previous []uint32
		for symbol := range row {
			next := step(program, states[state], rune(symbol))
			if symbol > 0 && slices.Equal(next, previous) {
				row[symbol] = row[symbol-1]
			} else {
				row[symbol], previous = stateOf(slices.Clone(next)), next
			}
		}
		table = append(table, row)
	}
	return table
}

// step returns where the waiting instructions that accept a symbol lead.
func step(program *syntax.Prog, waiting []uint32, symbol rune) (next []uint32) {
	for _, at := range waiting {
		inst := &program.Inst[at]
		accepts := inst.MatchRune(symbol)
		if symbol == wide {
			accepts = syntax.Flags(inst.Arg)&syntax.FoldCase != 0 || len(inst.Rune) > 0 && slices.Max(inst.Rune) >= wide
		}
		if accepts {
			next = append(next, inst.Out)
		}
	}
	return next
}

// follow goes from some instructions to all that wait for a character, or to a match.
func follow(program *syntax.Prog, pending []uint32) (waiting []uint32, matched bool) {
	seen := make([]bool, len(program.Inst))
	for i := 0; i < len(pending); i++ {
		at := pending[i]
		if seen[at] {
			continue
		}
		seen[at] = true
		switch inst := &program.Inst[at]; inst.Op {
		case syntax.InstMatch:
			return nil, true
		case syntax.InstAlt, syntax.InstAltMatch:
			pending = append(pending, inst.Out, inst.Arg)
		case syntax.InstCapture, syntax.InstEmptyWidth, syntax.InstNop:
			pending = append(pending, inst.Out)
		case syntax.InstFail:
		default:
			waiting = append(waiting, at)
		}
	}
	slices.Sort(waiting)
	return waiting, false
}

// passes is false only for a line that has no match.
func (s sieve) passes(line string) bool {
	if s == nil {
		return true
	}
	state := uint16(firstState)
	for _, r := range line {
		state = s[state][min(r, wide)]
		if state == passed {
			return true
		}
	}
	return false
}
