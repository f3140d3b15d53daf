package provider

import (
	"cmp"
	"database/sql"
	"errors"
	"fmt"
	"slices"
	"strconv"

	"modernc.org/sqlite"
	sqlite3 "modernc.org/sqlite/lib"
)

// Row is a row of a query. A column that is null or missing reads as empty, so
// "SELECT *" suits a table that gains columns over time.
type Row struct {
	columns []string
	values  []sql.NullString
}

// Exists reports whether the query gave a row.
func (r Row) Exists() bool { return r.columns != nil }

// Text returns a column as text, or a blob's bytes.
func (r Row) Text(column string) string {
	if i := slices.Index(r.columns, column); i >= 0 {
		return r.values[i].String
	}
	return ""
}

// Int returns a column as an integer.
func (r Row) Int(column string) int64 {
	number, _ := strconv.ParseInt(r.Text(column), 10, 64)
	return number
}

// Time returns a column as Unix milliseconds, as ParseTime reads it.
func (r Row) Time(column string) int64 { return ParseTime(r.Text(column)) }

// JSON parses text that should be JSON, such as a column. If it is not, that is
// reported, the text is kept, and the result does not exist.
func (o *Output) JSON(text string) JSON {
	value := o.parser.parse(text)
	if text != "" && !value.Exists() {
		o.Damaged(cmp.Or(o.parser.excess(), "damaged JSON"), text)
	}
	return value
}

// hideLargeRows reports whether a query failed on a value past the limit. If so it
// hides each table behind a view without such rows, so that the same queries give
// the others. That costs a scan, which is why it waits for a failure.
func (db *DB) hideLargeRows() bool {
	if failure, ok := errors.AsType[*sqlite.Error](db.err); !ok || failure.Code() != sqlite3.SQLITE_TOOBIG {
		return false
	}
	db.err = nil
	views := `PRAGMA temp_store = memory;`
	for table := range db.Rows(`SELECT format('CREATE TEMP VIEW "%w" AS SELECT %s * FROM main."%w" WHERE %s;', t.name, iif(t.wr, '', 'rowid AS rowid,'), t.name,
			(SELECT group_concat(format('ifnull(octet_length("%w"), 0) <= %d', name, ?1), ' AND ') FROM pragma_table_info(t.name))) AS view
		FROM pragma_table_list t WHERE t.schema = 'main' AND t.type = 'table' AND t.name NOT LIKE 'sqlite%'`, maxDocument) {
		views += table.Text("view")
	}
	if db.err == nil {
		_, db.err = db.tx.Exec(views)
	}
	clear(db.prepared) // they would still name the tables
	return db.err == nil
}

// Tail remembers how far a table has been read, so that new rows are found
// without a scan. SQLite gives a deleted last row's rowid to the next one, and
// VACUUM renumbers rows, so a rowid counts only while it names the same row.
type Tail struct {
	Marks []tailMark `json:"marks,omitempty"` // the last row, and some ever further before it
}

type tailMark struct {
	Rowid int64  `json:"rowid"`
	Key   string `json:"key"`
}

// Advance returns the rowid after which the table's rows may be new, and moves
// the tail to the table's end. Key is a column, or an expression, that tells a
// row from one that took its place.
func (t *Tail) Advance(db *DB, table, key string) (after int64) {
	query := fmt.Sprintf(`SELECT rowid AS n, hex(%s) AS k FROM %q WHERE rowid <= ? ORDER BY rowid DESC LIMIT 1`, key, table)
	at := func(rowid int64) tailMark {
		row := db.Row(query, rowid)
		return tailMark{Rowid: row.Int("n"), Key: row.Text("k")}
	}
	if i := slices.IndexFunc(t.Marks, func(mark tailMark) bool { return at(mark.Rowid) == mark }); i >= 0 {
		after = t.Marks[i].Rowid
	}
	last := at(1<<63 - 1)
	t.Marks = []tailMark{last}
	for back := int64(16); back < last.Rowid && back <= 1<<16; back *= 16 {
		t.Marks = append(t.Marks, at(last.Rowid-back))
	}
	return after
}
