package query

import (
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"ctx/engine/excerpt"
	"ctx/engine/internal/archive"
	"ctx/engine/internal/archive/schema"
	"ctx/engine/internal/notes"
	"ctx/engine/internal/project"
	"ctx/engine/internal/query/rank"
	"ctx/engine/internal/query/wording"
	"ctx/engine/internal/secret"
	"ctx/engine/record"
)

// Result is one hit: an event, and unless single events were asked for, the best of its session.
type Result struct {
	Rank              int         `json:"rank"`
	SessionID         record.ID   `json:"ctx_session_id"`
	EventID           record.ID   `json:"ctx_event_id"`
	Sequence          uint64      `json:"sequence"` // the event's place in its session, for ShowRequest.At
	Provider          string      `json:"provider"`
	ProviderSessionID string      `json:"provider_session_id"`
	Title             string      `json:"title"`
	Snippet           string      `json:"snippet"`
	Role              record.Role `json:"role"`
	Type              record.Type `json:"event_type"`
	Timestamp         time.Time   `json:"timestamp"`
	Project           string      `json:"project"`
	Machine           string      `json:"machine,omitempty"`
	Elsewhere         bool        `json:"other_machine,omitzero"` // Machine is not this one
	Person            string      `json:"person,omitempty"`       // who shared it with the team
	Cwd               string      `json:"cwd"`
	Score             float64     `json:"retrieval_score"`
	MoreMatches       int         `json:"more_matches_in_session"` // at least

	Abandoned bool `json:"abandoned,omitzero"` // a rewind took it back
	Injected  bool `json:"injected,omitzero"`  // the agent's program put it there
	// Brief says that the budget leaves this result one line. It has a short snippet if the title cannot tell it
	// from the others, as among notes, single events or results in order of time, and no other quotes.
	Brief bool `json:"brief,omitzero"`

	// For a tool call or its result: the call in one line, and how it ended.
	Call   string        `json:"call,omitempty"`
	Status record.Status `json:"status,omitzero"`
	// Output is what a command printed, if the hit is that command and Call shows all that matched.
	Output string `json:"output,omitempty"`
	// Diff is some lines of the edit, if the hit is one, each after "-", "+" or a space.
	Diff string `json:"diff,omitempty"`
	// Outcome is the conclusion of the hit's turn, if it has one and the hit is not that.
	Outcome *Quote `json:"outcome,omitempty"`
	// LastWord is the session's last answer on the topic, if a later turn has one.
	LastWord *Quote `json:"last_word,omitempty"`

	// For a note.
	Source  string          `json:"source,omitempty"`
	Path    string          `json:"path,omitempty"`
	Line    uint64          `json:"line,omitzero"`
	Heading string          `json:"heading,omitempty"`
	File    notes.FileState `json:"file_state,omitempty"` // if its file no longer has the stored text

	Explain *rank.Parts `json:"explain,omitempty"`

	hidden bool // it matched only inside a credential, and is left out
}

// Quote is a part of an event.
type Quote struct {
	EventID record.ID `json:"ctx_event_id"`
	Text    string    `json:"text,omitempty"`
}

// wanted is how much of a hit to quote.
type wanted struct {
	room    int // the characters that its quotes share; 0 for a brief result
	outcome bool
	snippet bool // even if it is brief
}

// result reads a hit's text.
func (rd *Reader) result(g *archive.Generation, q *rank.Query, hit rank.Hit, want wanted) Result {
	room := want.room
	session, stored := rd.SessionSummary(g, hit.Session)
	id, event := g.Event(hit.Doc)
	r := Result{
		SessionID: session.ID, EventID: id, Sequence: event.Sequence, Provider: session.Provider, ProviderSessionID: session.ProviderSessionID,
		Title: session.Title, Role: event.Role, Type: event.Type, Timestamp: record.TimeOf(event.Time),
		Project: g.Places.Atlas().NameAt(stored, project.FolderOf(event)), Cwd: session.Cwd, Score: hit.Score, MoreMatches: hit.More,
		Machine: session.Machine, Elsewhere: session.Elsewhere,
		Abandoned: g.IsAbandoned(hit.Doc), Injected: event.Flags.Has(record.Injected), Brief: room == 0,
	}
	text := rd.PlainText(event)
	r.hidden = hit.Parts.Cosine == 0 && matchesOnlyHidden(g, q, event, text)
	if event.IsChunk() {
		r.Source, r.Path, r.Line, r.Heading = session.Title, stored.Path, event.Line, rd.MaskShortened(event.Heading)
		r.File = notes.StateOf(stored)
	} else if room > 0 && want.outcome {
		room -= rd.addConclusions(&r, g, q, hit, room)
	}
	if r.Brief && !want.snippet && !event.IsChunk() {
		return r
	}
	room = max(room, briefSnippet)
	if call, result := pairOf(g, hit.Doc, event); call != nil {
		r.Call, r.Status = rd.callLine(call), result.Status
		rd.addToolText(&r, q, text, call, result, room)
	} else {
		r.Snippet = snippetOf(q, hit, event, text, room)
	}
	return r
}

// addConclusions quotes how the hit's turn ended and the session's last word on
// the topic, and returns how much of the room that took.
func (rd *Reader) addConclusions(r *Result, g *archive.Generation, q *rank.Query, hit rank.Hit, room int) (taken int) {
	quote := func(answer uint32, length int) *Quote {
		id, text := rd.conclusion(g, answer)
		if text == "" {
			return nil
		}
		marks := q.Marks(text)
		if excerpt.Weight(marks) < q.Weight()/2 { // its opening, which sums up, then says more than a stray word
			marks = nil
		}
		text = excerpt.Sentences(text, marks, min(length, fullSnippet))
		taken += utf8.RuneCountInString(text)
		return &Quote{id, text}
	}
	if answer, ok := lastAnswer(g, hit.Doc); ok {
		r.Outcome = quote(answer, room/2)
	}
	if left := room - taken - fullSnippet; left >= briefSnippet && (hit.Fits || hit.Complete) {
		if answer, ok := lastWord(g, hit); ok {
			r.LastWord = quote(answer, left)
		}
	}
	return taken
}

// snippetOf quotes a message or a note: in whole sentences, unless it is code.
func snippetOf(q *rank.Query, hit rank.Hit, event *record.Event, text string, room int) string {
	room = min(room, fullSnippet)
	if hit.Parts.Meaning >= hit.Parts.Keyword && !hit.Parts.Exact {
		text = windowOf(text, hit.Window)
	}
	marks := q.Marks(text)
	if !event.Flags.Has(record.Code) {
		for _, tidy := range proseForms(event) {
			prose := tidy(text)
			if left := q.Marks(prose); prose != "" && excerpt.Weight(left) >= keptWeight*excerpt.Weight(marks) {
				return excerpt.Sentences(prose, left, room)
			}
		}
	}
	return excerpt.Around(text, marks, room)
}

// keptWeight is the share of a text's matching words, by weight, that a tidier form of it must keep.
const keptWeight = 0.75

// proseForms returns the ways to make an event's text read better, the most thorough first.
func proseForms(event *record.Event) []func(string) string {
	if event.Role == record.Assistant {
		return []func(string) string{wording.Substance, excerpt.Prose}
	}
	return []func(string) string{excerpt.Prose}
}

// windowOf returns the sentences of a masked text that hold the window which is nearest in meaning, if there is one.
func windowOf(text string, w rank.Window) string {
	if w.End == 0 || int(w.End) > len(text) {
		return text
	}
	start, end := 0, len(text)
	for _, s := range excerpt.Split(text) {
		if s.Start <= int(w.Start) {
			start = s.Start
		}
		if s.End >= int(w.End) {
			end = s.End
			break
		}
	}
	if strings.Count(text[:start], "```")%2 == 1 { // it starts inside a block of code
		return "```\n" + text[start:end]
	}
	return text[start:end]
}

// addToolText quotes a hit on a tool call or its result, given the hit's text.
func (rd *Reader) addToolText(r *Result, q *rank.Query, text string, call, result *record.Event, room int) {
	marks := q.Marks(text)
	r.Snippet = excerpt.Around(text, marks, min(room, fullSnippet))
	if r.Type != record.ToolCall {
		return
	}
	if diff := rd.diffOf(call); diff != "" {
		_, changes, _ := strings.Cut(diff, "\n") // Call names the file
		r.Diff = excerpt.Changes(changes, q.Marks(changes), min(room, fullSnippet))
		return
	}
	if left := room - len(r.Call); left >= briefSnippet/2 && strings.HasPrefix(r.Call, "$ ") && hasTerms(q.Marks(r.Call), marks) {
		output := rd.PlainText(result)
		r.Output = excerpt.Around(output, q.Marks(output), min(left, fullSnippet))
	}
}

// matchesOnlyHidden reports an event that a query matches only inside a known credential,
// given its masked text. As a hit, it would confirm a guess at a piece of that credential.
func matchesOnlyHidden(g *archive.Generation, q *rank.Query, event *record.Event, masked string) bool {
	if !strings.Contains(masked, secret.Marker) || len(q.Marks(g.Known.Mask(event.Heading)+"\n"+masked)) > 0 {
		return false
	}
	return len(q.Marks(secret.Mask(excerpt.Plain(schema.Text(event))))) > 0
}

// hasTerms reports whether marks has every term that wanted has.
func hasTerms(marks, wanted []excerpt.Mark) bool {
	return !slices.ContainsFunc(wanted, func(w excerpt.Mark) bool {
		return !slices.ContainsFunc(marks, func(m excerpt.Mark) bool { return m.Term == w.Term })
	})
}
