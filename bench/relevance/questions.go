package relevance

import (
	"encoding/csv"
	"encoding/json"
	"os"
	"slices"
	"strings"
	"unicode/utf8"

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

// Program runs ctx with some arguments, and returns what it printed.
type Program func(args ...string) (string, error)

// Ask plays a reader who searches, then opens each result in turn until the
// answer has been shown from the right session.
func Ask(ctx Program, backend string, questions []Question) (out Outcome, err error) {
	var commands, characters []int
	share := 1 / float64(len(questions))
	for _, q := range questions {
		r, err := read(ctx, backend, q)
		if err != nil {
			return out, err
		}
		if r.place == 0 {
			out.First += share
		}
		if r.place >= 0 && r.place < 5 {
			out.TopFive += share
		}
		if r.reached {
			out.Reached += share
		}
		commands = append(commands, r.commands)
		characters = append(characters, r.characters)
	}
	slices.Sort(commands)
	slices.Sort(characters)
	out.Commands, out.Characters = commands[len(commands)/2], characters[len(characters)/2]
	return out, nil
}

// reading is how one question fared.
type reading struct {
	place                int // of the right session among the results; -1 for none
	commands, characters int
	reached              bool
}

// run runs a command, and counts it and what it printed.
func (r *reading) run(ctx Program, args ...string) (string, error) {
	printed, err := ctx(args...)
	r.commands++
	r.characters += utf8.RuneCountInString(printed)
	return printed, err
}

// read always opens a result: a snippet alone seldom settles a question.
func read(ctx Program, backend string, q Question) (r reading, err error) {
	search := []string{"search", "--refresh", "off", "--backend", backend}
	if _, err := r.run(ctx, slices.Concat(search, []string{"--", q.Text})...); err != nil {
		return r, err
	}
	encoded, err := ctx(slices.Concat(search, []string{"--json", "--", q.Text})...)
	if err != nil {
		return r, err
	}
	var resp engine.SearchResponse
	if err := json.Unmarshal([]byte(encoded), &resp); err != nil {
		return r, err
	}
	r.place = slices.IndexFunc(resp.Results, func(hit engine.Result) bool { return strings.HasPrefix(hit.ProviderSessionID, q.Session) })
	for i := 0; i < min(maxShows, len(resp.Results)) && !r.reached; i++ {
		printed, err := r.run(ctx, "show", "session", resp.Results[i].SessionID.String(), "--query", resp.Gist)
		if err != nil {
			return r, err
		}
		r.reached = i == r.place && strings.Contains(strings.ToLower(printed), strings.ToLower(q.Answer))
	}
	return r, nil
}
