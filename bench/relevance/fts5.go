package relevance

import (
	"database/sql"
	"errors"
	"slices"
	"strconv"
	"strings"
	"unicode"

	_ "modernc.org/sqlite" // the driver, with FTS5
)

// FTS5 scores the baseline: the porter unicode61 tokenizer, the distinct query
// words joined by OR, ordered by bm25(), with an index for each conversation.
func (s *Set) FTS5() (Score, error) {
	db, err := sql.Open("sqlite", ":memory:")
	if err != nil {
		return Score{}, err
	}
	defer db.Close()
	tx, err := db.Begin()
	if err != nil {
		return Score{}, err
	}
	defer tx.Rollback() //nolint:errcheck // the database is thrown away
	tables := map[label]string{}
	for _, d := range s.Docs {
		if tables[d.Conversation] == "" {
			tables[d.Conversation] = "docs" + strconv.Itoa(len(tables))
			if _, err := tx.Exec("CREATE VIRTUAL TABLE " + tables[d.Conversation] + " USING fts5(id UNINDEXED, title, text, tokenize='porter unicode61')"); err != nil {
				return Score{}, err
			}
		}
		if _, err := tx.Exec("INSERT INTO "+tables[d.Conversation]+" VALUES (?, ?, ?)", d.ID, d.Title, d.Text); err != nil {
			return Score{}, err
		}
	}
	return s.Evaluate(func(q Query) (ids []string, err error) {
		words := strings.FieldsFunc(strings.ToLower(q.Text), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
		slices.Sort(words)
		table := tables[q.Conversation]
		rows, err := tx.Query("SELECT id FROM "+table+" WHERE "+table+" MATCH ? ORDER BY rank LIMIT ?", `"`+strings.Join(slices.Compact(words), `" OR "`)+`"`, Depth)
		if err != nil {
			return nil, err
		}
		defer rows.Close()
		for rows.Next() && err == nil {
			ids = append(ids, "")
			err = rows.Scan(&ids[len(ids)-1])
		}
		return ids, errors.Join(err, rows.Err())
	})
}
