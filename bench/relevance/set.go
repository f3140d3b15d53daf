// Package relevance measures ranking on labelled data in BEIR's layout, through
// the engine and beside SQLite FTS5.
package relevance

import (
	"encoding/csv"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

// Doc is a line of corpus.jsonl. Conversation and Session are optional: they
// make it a turn of a dialogue, with its speaker as the Title.
type Doc struct {
	ID           string `json:"_id"`
	Title        string `json:"title"`
	Text         string `json:"text"`
	Conversation label  `json:"conversation"`
	Session      label  `json:"session"`
}

// Query is a line of queries.jsonl. With a Conversation it is searched only there.
type Query struct {
	ID           string `json:"_id"`
	Text         string `json:"text"`
	Conversation label  `json:"conversation"`
}

// label is a JSON string or number.
type label string

func (l *label) UnmarshalJSON(data []byte) error {
	*l = label(strings.Trim(string(data), `"`))
	return nil
}

// Set is a corpus and its labelled queries.
type Set struct {
	Docs    []Doc
	Queries []Query
	Gains   map[string]map[string]float64 // by query, then document
}

// Load reads corpus.jsonl, queries.jsonl, and qrels.tsv or qrels/test.tsv.
func Load(dir string) (*Set, error) {
	s := &Set{Gains: map[string]map[string]float64{}}
	labels := filepath.Join(dir, "qrels.tsv")
	if _, err := os.Stat(labels); err != nil {
		labels = filepath.Join(dir, "qrels", "test.tsv")
	}
	err := errors.Join(readLines(filepath.Join(dir, "corpus.jsonl"), &s.Docs), readLines(filepath.Join(dir, "queries.jsonl"), &s.Queries), s.readLabels(labels))
	s.Queries = slices.DeleteFunc(s.Queries, func(q Query) bool { return s.Gains[q.ID] == nil })
	return s, err
}

func readLines[T Doc | Query](path string, into *[]T) error {
	f, err := os.Open(path)
	if err != nil {
		return err
	}
	defer f.Close()
	for decoder := json.NewDecoder(f); decoder.More(); {
		var item T
		if err := decoder.Decode(&item); err != nil {
			return fmt.Errorf("%s, item %d: %w", path, len(*into)+1, err)
		}
		*into = append(*into, item)
	}
	return nil
}

func (s *Set) readLabels(path string) error {
	f, err := os.Open(path)
	if err != nil {
		return err
	}
	defer f.Close()
	reader := csv.NewReader(f)
	reader.Comma, reader.FieldsPerRecord = '\t', 3
	rows, err := reader.ReadAll()
	for _, row := range rows {
		if gain, err := strconv.ParseFloat(row[2], 64); err == nil && gain > 0 { // the header has no number
			if s.Gains[row[0]] == nil {
				s.Gains[row[0]] = map[string]float64{}
			}
			s.Gains[row[0]][row[1]] = gain
		}
	}
	return err
}

// Depth is how many results a Ranker gives.
const Depth = 100

// Ranker returns the ids of the best documents for a query.
type Ranker func(Query) ([]string, error)

// Score is the mean over a set's queries.
type Score struct{ NDCG10, Recall100 float64 }

// Evaluate scores a ranker, with linear gain.
func (s *Set) Evaluate(rank Ranker) (mean Score, err error) {
	for _, q := range s.Queries {
		ids, err := rank(q)
		if err != nil {
			return mean, fmt.Errorf("query %s: %w", q.ID, err)
		}
		gains, found := s.Gains[q.ID], 0.0
		got := make([]float64, len(ids))
		for i, id := range ids {
			got[i] = gains[id]
			if got[i] > 0 {
				found++
			}
		}
		ideal := slices.Sorted(maps.Values(gains))
		slices.Reverse(ideal)
		mean.NDCG10 += dcg10(got) / dcg10(ideal) / float64(len(s.Queries))
		mean.Recall100 += found / float64(len(gains)*len(s.Queries))
	}
	return mean, nil
}

func dcg10(gains []float64) (sum float64) {
	for i, gain := range gains[:min(len(gains), 10)] {
		sum += gain / math.Log2(float64(i+2))
	}
	return sum
}
