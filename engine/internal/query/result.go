package query

import (
	"slices"
	"strings"
	"time"

	"ctx/engine/excerpt"
	"ctx/engine/internal/archive"
	"ctx/engine/internal/archive/schema"
	"ctx/engine/internal/derived"
	"ctx/engine/internal/project"
	"ctx/engine/internal/query/rank"
	"ctx/engine/internal/secret"
	"ctx/engine/record"
	"ctx/segment"
	"ctx/segment/storage/blob"
)

// Result is one hit: an event, and unless single events were asked for, the best of its session.
type Result struct {
	Rank              int         `json:"rank"`
	SessionID         record.ID   `json:"ctx_session_id"`
	EventID           record.ID   `json:"ctx_event_id"`
	Provider          string      `json:"provider"`
	ProviderSessionID string      `json:"provider_session_id"`
	Title             string      `json:"title"`
	Snippet           string      `json:"snippet"`
	Role              record.Role `json:"role"`
	Type              record.Type `json:"event_type"`
	Timestamp         time.Time   `json:"timestamp"`
	Project           string      `json:"project"`
	Cwd               string      `json:"cwd"`
	Score             float64     `json:"retrieval_score"`
	MoreMatches       int         `json:"more_matches_in_session"` // at least

	Injected bool `json:"injected,omitzero"` // the agent's program put it there

	// For a tool call or its result: the call in one line, and how it ended.
	Call   string        `json:"call,omitempty"`
	Status record.Status `json:"status,omitzero"`
	// Output is what a command printed, if the hit is that command and Call shows all that matched.
	Output string `json:"output,omitempty"`
	// Outcome is the answer that ended the hit's turn, if the hit is not that answer.
	Outcome *Quote `json:"outcome,omitempty"`
	// LastWord is the session's last answer on the topic, if a later turn has one.
	LastWord *Quote `json:"last_word,omitempty"`

	// For a note.
	Source  string `json:"source,omitempty"`
	Path    string `json:"path,omitempty"`
	Line    uint64 `json:"line,omitzero"`
	Heading string `json:"heading,omitempty"`

	Explain *rank.Parts `json:"explain,omitempty"`

	hidden bool // it matched only inside a credential, and is left out
}

// Quote is a part of an event.
type Quote struct {
	EventID record.ID `json:"ctx_event_id"`
	Text    string    `json:"text,omitempty"`
}

const (
	fullSnippet = 320
	gistWords   = 4
	// resultFrame is about what a printed result takes besides its quotes and the gist.
	resultFrame = 150
	leastQuotes = 80
	// withOutcome is how many results have an Outcome. Each walks its turn, which may hold all the others.
	withOutcome = 1000
)

// quoteLength shares out a budget. A reader seldom gets past the first results, so they get most.
func quoteLength(budget, frame, place, results int) int {
	if budget == 0 {
		return 3 * fullSnippet
	}
	var sum float64
	for i := range results {
		sum += 1 / float64(i+1)
	}
	spare := max(0, budget-results*(frame+leastQuotes))
	return min(3*fullSnippet, leastQuotes+int(float64(spare)/float64(place+1)/sum))
}

func (rd *Reader) respond(g *archive.Generation, req SearchRequest, found ranking) SearchResponse {
	q := found.query
	resp := SearchResponse{
		Query: rd.Mask(req.text()), Results: make([]Result, len(found.hits)), Retrieval: found.retrieval,
		Window: Window{req.Limit, len(found.hits), found.more}, Unsearched: unsearched(req.text(), q.Query),
	}
	if resp.Query == req.text() { // else the query holds a credential, which its words would give away
		resp.Missing, resp.Corrections, resp.Gist = q.Missing, q.Corrections, q.Gist(gistWords)
	}
	resp.Partial = len(found.hits) > 0 && found.retrieval.EffectiveMode != derived.Semantic &&
		!slices.ContainsFunc(found.hits, func(h rank.Hit) bool { return h.Complete })
	// Reading the hits' text is a third of a search, and each hit stands alone.
	blob.Each(len(found.hits), func(i int) {
		hit := found.hits[i]
		if !g.Class(hit.Doc).IsEvent() {
			hit = inPlaceOfTitle(g, hit, found.filter)
		}
		room := quoteLength(req.MaxChars, resultFrame+len(resp.Gist), i, len(found.hits))
		r := rd.result(g, q, hit, room, i < withOutcome)
		for r.hidden && len(hit.Others) > 0 {
			next := hit.Others[0]
			hit.Doc, hit.Window, hit.More, hit.Others = next.Doc, next.Window, max(hit.More-1, 0), hit.Others[1:]
			if !g.Class(hit.Doc).IsEvent() {
				continue
			}
			r = rd.result(g, q, hit, room, i < withOutcome)
		}
		if req.Explain {
			r.Explain = &found.hits[i].Parts
		}
		resp.Results[i] = r
	})
	resp.Results = slices.DeleteFunc(resp.Results, func(r Result) bool { return r.hidden })
	for i := range resp.Results {
		resp.Results[i].Rank = i + 1
	}
	resp.Window.Returned = len(resp.Results)
	resp.Partial = resp.Partial && len(resp.Results) > 0
	if req.Explain {
		resp.Work = &found.work
	}
	return resp
}

// result reads a hit's text. Its quotes share room characters.
func (rd *Reader) result(g *archive.Generation, q *rank.Query, hit rank.Hit, room int, outcome bool) Result {
	session, stored := rd.SessionSummary(g, hit.Session)
	id, event := g.Event(hit.Doc)
	r := Result{
		SessionID: session.ID, EventID: id, Provider: session.Provider, ProviderSessionID: session.ProviderSessionID,
		Title: session.Title, Role: event.Role, Type: event.Type, Timestamp: record.TimeOf(event.Time),
		Project: g.Places.Atlas().NameAt(stored, project.FolderOf(event)), Cwd: session.Cwd, Score: hit.Score, MoreMatches: hit.More, Injected: event.Flags.Has(record.Injected),
	}
	call, result := pairOf(g, hit.Doc, event)
	if call != nil {
		r.Call, r.Status = rd.callLine(call), result.Status
	}
	if answer, ok := lastWord(g, hit); ok {
		r.LastWord = &Quote{EventID: g.Record(answer).ID}
		if room >= 3*leastQuotes { // with less room it is only pointed to
			r.LastWord, room = rd.quote(g, q, answer, room/3), room-room/3
		}
	}
	if event.Type == record.Note {
		r.Source, r.Path, r.Line, r.Heading = session.Title, stored.Path, event.Line, rd.MaskShortened(event.Heading)
	} else if outcome {
		if answer, ok := g.Conclusion(hit.Doc); ok {
			r.Outcome, room = rd.quote(g, q, answer, min(room*2/5, fullSnippet)), room-room*2/5
		}
	}
	text := rd.PlainText(event)
	r.hidden = hit.Parts.Cosine == 0 && matchesOnlyHidden(g, q, event, text)
	// A hit by meaning shows the window that matched. Its range is of the masked text.
	if w := hit.Window; w.End > 0 && int(w.End) <= len(text) && hit.Parts.Meaning >= hit.Parts.Keyword && !hit.Parts.Exact {
		text = strings.ToValidUTF8(text[w.Start:w.End], "")
		if w.Start > 0 {
			text = excerpt.Ellipsis + text
		}
	}
	marks := q.Marks(text)
	r.Snippet = excerpt.Around(text, marks, min(room, fullSnippet))
	if left := room - len(r.Call); event == call && left >= leastQuotes/2 && strings.HasPrefix(r.Call, "$ ") && hasTerms(q.Marks(r.Call), marks) {
		output := rd.PlainText(result)
		r.Output = excerpt.Around(output, q.Marks(output), min(left, fullSnippet))
	}
	return r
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

func (rd *Reader) quote(g *archive.Generation, q *rank.Query, doc uint32, length int) *Quote {
	id, event := g.Event(doc)
	text := rd.PlainText(event)
	return &Quote{id, excerpt.Around(text, q.Marks(text), length)}
}

// inPlaceOfTitle turns a hit on a session's title into one on its best match, or its first words that pass f.
func inPlaceOfTitle(g *archive.Generation, hit rank.Hit, f segment.Filter) rank.Hit {
	if len(hit.Others) > 0 {
		hit.Doc, hit.Window, hit.More = hit.Others[0].Doc, hit.Others[0].Window, hit.More-1
		return hit
	}
	timeline := g.Timeline(hit.Session)
	hit.Doc = timeline[len(timeline)-1] // the title passed f with this one's time
	if at := slices.IndexFunc(timeline, func(doc uint32) bool { return g.Class(doc).IsSaid() && f.Passes(doc) }); at >= 0 {
		hit.Doc = timeline[at]
	}
	return hit
}

// onTopic is the least share of a hit's score that makes another match about the same thing.
const onTopic = 0.4

// lastWord returns the answer that ends the session's last turn on the topic,
// if that is a later turn than the hit's: a fix is often replaced by a better one.
func lastWord(g *archive.Generation, hit rank.Hit) (uint32, bool) {
	last, best := hit.Doc, hit.Parts.Keyword+hit.Parts.Meaning
	for _, other := range hit.Others {
		if g.Class(other.Doc).IsSaid() && other.Parts.Keyword+other.Parts.Meaning >= onTopic*best && g.Sequence(other.Doc) > g.Sequence(last) {
			last = other.Doc
		}
	}
	if last == hit.Doc {
		return 0, false
	}
	answer := endOfTurn(g, last)
	return answer, answer != endOfTurn(g, hit.Doc)
}

func endOfTurn(g *archive.Generation, doc uint32) uint32 {
	if answer, ok := g.Conclusion(doc); ok {
		return answer
	}
	return doc
}
