package relevance

import (
	"context"
	"encoding/csv"
	"os"
	"slices"
	"strings"
	"unicode/utf8"

	"ctx/cmd/ctx/render"
	"ctx/engine"
)

// Question is asked of real history.
type Question struct {
	Session string // the start of the agent's id for the session that answers it
	Text    string
	Answer  string // text that shows the answer has been reached
}

// LoadQuestions reads a file of tab-separated questions.
func LoadQuestions(path string) ([]Question, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	reader := csv.NewReader(f)
	reader.Comma, reader.Comment, reader.FieldsPerRecord, reader.LazyQuotes = '\t', '#', 3, true
	rows, err := reader.ReadAll()
	questions := make([]Question, len(rows))
	for i, row := range rows {
		questions[i] = Question{row[0], row[1], row[2]}
	}
	return questions, err
}

// Outcome is how a set of questions fared. Shares are from 0 to 1.
type Outcome struct {
	First, TopFive float64 // the share with the right session there
	Reached        float64 // the share answered within maxShows
	// The median cost of the answer, over all questions.
	Commands, Characters int
}

// maxShows is how many results a reader opens before giving up.
const maxShows = 5

// Ask plays a reader who searches, then runs each result's printed command in
// turn until the answer has been shown from the right session.
func Ask(ctx context.Context, e *engine.Engine, backend string, questions []Question) (out Outcome, err error) {
	var commands, characters []int
	share := 1 / float64(len(questions))
	for _, q := range questions {
		req := engine.SearchRequest{Query: q.Text, Backend: backend, Refresh: engine.RefreshOff, MaxChars: render.SearchBudget(0)}
		resp, err := e.Search(ctx, req)
		if err != nil {
			return out, err
		}
		place := slices.IndexFunc(resp.Results, func(r engine.Result) bool { return strings.HasPrefix(r.ProviderSessionID, q.Session) })
		if place == 0 {
			out.First += share
		}
		if place >= 0 && place < 5 {
			out.TopFive += share
		}
		c, err := follow(e, q, req, resp, place)
		if err != nil {
			return out, err
		}
		if c.reached {
			out.Reached += share
		}
		commands, characters = append(commands, c.commands), append(characters, c.characters)
	}
	slices.Sort(commands)
	slices.Sort(characters)
	out.Commands, out.Characters = commands[len(commands)/2], characters[len(characters)/2]
	return out, nil
}

type cost struct {
	commands, characters int
	reached              bool
}

func (c *cost) read(draw func(*render.Printer)) {
	var p render.Printer
	draw(&p)
	c.commands, c.characters = c.commands+1, c.characters+utf8.RuneCountInString(p.String())
}

// follow always opens a result: a snippet alone seldom settles a question.
func follow(e *engine.Engine, q Question, req engine.SearchRequest, resp engine.SearchResponse, place int) (c cost, err error) {
	c.read(func(p *render.Printer) { p.Search(req, resp) })
	for i := 0; i < min(maxShows, len(resp.Results)) && !c.reached; i++ {
		show := engine.ShowRequest{ID: resp.Results[i].SessionID.String(), Query: resp.Gist, MaxChars: render.ShowBudget(resp.Gist)}
		t, err := e.ShowSession(show)
		if err != nil {
			return c, err
		}
		c.read(func(p *render.Printer) { p.Transcript(show, t) })
		c.reached = i == place && slices.ContainsFunc(t.Events, func(event engine.Event) bool {
			return strings.Contains(strings.ToLower(event.Text), strings.ToLower(q.Answer))
		})
	}
	return c, nil
}
