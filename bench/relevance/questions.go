package relevance

import (
	"encoding/csv"
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"strings"
	"unicode/utf8"

	"mvdan.cc/sh/v3/shell"

	"ctx/engine"
)

// Question is asked of real history.
type Question struct {
	Session  string // the start of the agent's id for the session that answers it; empty if none does
	Text     string
	Answer   string // text that shows the answer has been reached
	Language string // empty for English
}

// LoadQuestions reads a file of tab-separated questions. A session of "-" stands for none.
func LoadQuestions(path string) ([]Question, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	reader := csv.NewReader(f)
	reader.Comma, reader.Comment, reader.FieldsPerRecord, reader.LazyQuotes = '\t', '#', -1, true
	rows, err := reader.ReadAll()
	questions := make([]Question, len(rows))
	for i, row := range rows {
		if len(row) != 3 && len(row) != 4 {
			return nil, fmt.Errorf("%s: question %d has %d fields, not 3 or 4", path, i+1, len(row))
		}
		questions[i] = Question{strings.TrimPrefix(row[0], "-"), row[1], row[2], strings.Join(row[3:], "")}
	}
	return questions, err
}

// Outcome is how a set of questions fared. Shares are from 0 to 1.
type Outcome struct {
	// Of the English questions that have an answer:
	First, TopFive       float64 // the right session is there
	Reached              float64 // the answer was shown within MaxCommands and MaxCharacters
	Commands, Characters int     // the median cost of reading
	WronglyWeak          float64 // the search said that nothing fits

	RightlyWeak    float64 // of the questions that have no answer
	ForeignTopFive float64 // of those in other languages
	ForeignWeak    float64
}

// What a reader will spend on one question.
const (
	MaxCommands   = 3
	MaxCharacters = 7000
)

// Program runs ctx with some arguments, and returns what it printed.
type Program func(args ...string) (string, error)

// Ask reads each question, and sums up.
func Ask(ctx Program, backend string, questions []Question) (out Outcome, err error) {
	var english, foreign, unanswerable []Reading
	for _, q := range questions {
		r, err := Read(ctx, backend, q)
		switch {
		case err != nil:
			return out, fmt.Errorf("%q: %w", q.Text, err)
		case q.Session == "":
			unanswerable = append(unanswerable, r)
		case q.Language != "":
			foreign = append(foreign, r)
		default:
			english = append(english, r)
		}
	}
	inTopFive := func(r Reading) bool { return r.Place >= 1 && r.Place <= 5 }
	weak := func(r Reading) bool { return r.Weak }
	return Outcome{
		First:          share(english, func(r Reading) bool { return r.Place == 1 }),
		TopFive:        share(english, inTopFive),
		Reached:        share(english, func(r Reading) bool { return r.Shown && r.Characters <= MaxCharacters }),
		Commands:       median(english, func(r Reading) int { return r.Commands }),
		Characters:     median(english, func(r Reading) int { return r.Characters }),
		WronglyWeak:    share(english, weak),
		RightlyWeak:    share(unanswerable, weak),
		ForeignTopFive: share(foreign, inTopFive),
		ForeignWeak:    share(foreign, weak),
	}, nil
}

func share(readings []Reading, is func(Reading) bool) (sum float64) {
	for _, r := range readings {
		if is(r) {
			sum += 1 / float64(len(readings))
		}
	}
	return sum
}

func median(readings []Reading, value func(Reading) int) int {
	if len(readings) == 0 {
		return 0
	}
	values := make([]int, len(readings))
	for i, r := range readings {
		values[i] = value(r)
	}
	slices.Sort(values)
	return values[len(values)/2]
}

// Reading is how one question fared.
type Reading struct {
	Place                int // of the right session among the results, from 1; 0 for none
	Weak                 bool
	Commands, Characters int
	Shown                bool // the answer was printed, from the right session
}

// run runs a command, and counts it and what it printed.
func (r *Reading) run(ctx Program, args ...string) (string, error) {
	printed, err := ctx(args...)
	r.Commands++
	r.Characters += utf8.RuneCountInString(printed)
	return printed, err
}

// Read plays a reader who searches, and then runs the command that the page prints
// for each result in turn, until the answer has been shown. The reader always opens
// a result, since a snippet alone seldom settles a question, and never skips one.
func Read(ctx Program, backend string, q Question) (r Reading, err error) {
	search := []string{"search", "--refresh", "off", "--backend", backend}
	encoded, err := ctx(slices.Concat(search, []string{"--json", "--", q.Text})...)
	if err != nil {
		return r, err
	}
	var resp engine.SearchResponse
	if err := json.Unmarshal([]byte(encoded), &resp); err != nil {
		return r, err
	}
	r.Weak = resp.Confidence == engine.Weak
	if q.Session == "" {
		return r, nil
	}
	r.Place = 1 + slices.IndexFunc(resp.Results, func(hit engine.Result) bool { return strings.HasPrefix(hit.ProviderSessionID, q.Session) })
	page, err := r.run(ctx, slices.Concat(search, []string{"--", q.Text})...)
	if err != nil {
		return r, err
	}
	for i, result := range resultsOn(page) {
		if r.Shown || r.Commands == MaxCommands {
			break
		}
		args, err := shell.Fields(result[strings.LastIndex(result, "ctx show "):], func(string) string { return "" })
		if err != nil {
			return r, err
		}
		printed, err := r.run(ctx, args[1:]...)
		if err != nil {
			return r, err
		}
		r.Shown = i+1 == r.Place && strings.Contains(strings.ToLower(result+printed), strings.ToLower(q.Answer))
	}
	return r, nil
}

// resultsOn returns the text of each result on a page. It starts with its rank, and ends with its command.
func resultsOn(page string) (results []string) {
	for line := range strings.Lines(page) {
		if strings.HasPrefix(line, fmt.Sprintf("%d. ", len(results)+1)) {
			results = append(results, line)
		} else if len(results) > 0 && strings.HasPrefix(line, "   ") {
			results[len(results)-1] += line
		}
	}
	return results
}
