package ledger

import (
	"slices"
	"strings"

	"ctx/engine/excerpt"
)

// This file finds what was forgotten in an agent's own bytes, where no reader has told one thing from another.

// Places returns the start and end of each forgotten text in s, in any of its forms.
func (l *Ledger) Places(s string) (places [][2]int) {
	if !l.NamesTexts() {
		return nil
	}
	for _, at := range slices.Concat(l.texts.find(s, escapeDepth), l.folded.findFolded(s), l.findSecrets(s)) {
		places = append(places, [2]int{at.from, at.to})
	}
	return places
}

// HoldsUnderColour reports a Secret in a line that is recognised only once the line is decoded and rid of colour codes.
func (l *Ledger) HoldsUnderColour(line string) bool {
	if len(l.secrets) == 0 || !strings.Contains(line, `\u001`) && !strings.Contains(line, "\x1b") {
		return false
	}
	for range escapeDepth {
		line = excerpt.Unescape(line, nil)
	}
	return len(l.findSecrets(excerpt.Plain(line))) > 0
}

// Citations returns where s has the id of a forgotten session or event, as ctx prints it beside a quotation.
func (l *Ledger) Citations(s string) (places [][2]int) {
	const short, whole = 12, 32
	if len(l.shortIDs) == 0 {
		return nil
	}
	isHex := func(c byte) bool { return c-'0' < 10 || c-'a' < 6 }
	for at := short - 1; at < len(s); at += short { // no id fits between two probes
		if !isHex(s[at]) {
			continue
		}
		from := at
		for from > 0 && isHex(s[from-1]) {
			from--
		}
		for at < len(s) && isHex(s[at]) {
			at++
		}
		if strings.HasSuffix(s[:from], `\u`) { // the digits of an escape are no part of the word
			from += len("0000")
		}
		if size := at - from; (size == short || size == whole) && l.shortIDs[s[from:from+short]] {
			places = append(places, [2]int{from, at})
		}
	}
	return places
}
