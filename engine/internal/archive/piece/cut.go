package piece

import (
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"ctx/engine/internal/forget/ledger"
	"ctx/engine/record"
)

// Cut returns a piece's text without each line that holds a forgotten text, or that quotes, titles or
// relays a forgotten session. It returns "" if the text is of a form in which those lines cannot be singled out.
func Cut(l *ledger.Ledger, p *record.Piece, text string) string {
	if l.Len() == 0 {
		return text
	}
	if p.Form == record.WideText { // which is not decoded here
		if l.NamesTexts() || len(l.Citations(strings.ReplaceAll(text, "\x00", ""))) > 0 {
			return ""
		}
		return text
	}
	places := l.Citations(text)
	if len(places) > 0 && p.Form == record.PlainText { // the quotation is on the lines around it
		return ""
	}
	if p.Form != record.JSONLines {
		places = append(places, l.Places(text)...)
	}
	titlesForgotten := slices.ContainsFunc(p.Mentions.All(), l.Touches)
	at := 0
	for line := range strings.Lines(text) {
		holds := p.Form == record.JSONLines && len(l.Places(line)) > 0 || l.HoldsUnderColour(line)
		if holds || titlesForgotten && isTitle(line) || relaysForgotten(l, line) {
			places = append(places, [2]int{at, at + len(line)})
		}
		at += len(line)
	}
	return withoutLines(text, places)
}

// isTitle reports a line of the kinds with which a transcript can title another session.
func isTitle(line string) bool {
	return strings.Contains(line, `"summary":`) || strings.Contains(line, `Title":`)
}

// relaysForgotten reports a line in which Claude Code repeats a message of a forgotten sub-agent.
func relaysForgotten(l *ledger.Ledger, line string) bool {
	if !strings.Contains(line, `"progress"`) {
		return false
	}
	agent := gjson.Get(line, "data.agentId").Str
	return agent != "" && slices.ContainsFunc(record.ClaudeFormatProviders(), func(provider string) bool {
		return l.Touches(record.SessionID(provider, agent))
	})
}

// withoutLines returns text less each line that one of the places touches.
func withoutLines(text string, places [][2]int) string {
	if len(places) == 0 {
		return text
	}
	slices.SortFunc(places, func(a, b [2]int) int { return a[0] - b[0] })
	var kept strings.Builder
	done := 0
	for _, place := range places {
		if place[1] <= done {
			continue
		}
		if place[0] > done {
			before := text[done:place[0]]
			kept.WriteString(before[:strings.LastIndexByte(before, '\n')+1])
		}
		done = len(text)
		if end := strings.IndexByte(text[place[1]-1:], '\n'); end >= 0 {
			done = place[1] + end
		}
	}
	kept.WriteString(text[done:])
	return kept.String()
}
