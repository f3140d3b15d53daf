package provider

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io"
	"iter"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"modernc.org/sqlite"
	sqlite3 "modernc.org/sqlite/lib"

	"ctx/segment/storage/vfs"
)

const sqliteMagic = "SQLite format 3\x00"

// Database returns a Reader for a SQLite database that has the given tables;
// "a|b" is a table with either name. Its agent may be writing to it: read sees one
// consistent state, WAL included.
//
// The exported fields of State last from one read to the next, as for a Log, but
// only from a read in which no query failed. A [Tail] there finds the new rows.
func Database[State any](tables []string, read func(*State, *Output, *DB)) Reader {
	return Reader{tables: append([]string{}, tables...), read: func(o *Output) error {
		state := loadState[State](o)
		db, err := openDatabase(o.Path)
		if err != nil {
			return err
		}
		defer db.close()
		db.output = o
		if missing := db.missing(tables); missing != "" && db.err == nil {
			if !db.Has("", "") {
				return nil // the agent has only just made it
			}
			return fmt.Errorf("unknown schema: no table %q", missing)
		}
		if db.err == nil {
			read(state, o, db)
		}
		if db.hideLargeRows() {
			state = loadState[State](o)
			o.memory.Clocks = nil
			o.Problem(fmt.Sprintf("rows larger than %d MB were left out", maxDocument>>20))
			read(state, o, db)
		}
		if db.unlocked {
			now := o.source
			now.stamp()
			o.retry = now.Stamp != o.source.Stamp
			if o.retry {
				return nil // what was read may be a blend of two states
			}
		}
		if db.err != nil {
			o.retry = strings.Contains(db.err.Error(), "locked")
			return fmt.Errorf("cannot read the database: %w", db.err)
		}
		// SQLite reads a last page that is cut short as if zeros filled it.
		if info, err := os.Stat(o.Path); err == nil && info.Size()%max(1, db.Row(`PRAGMA page_size`).Int("page_size")) != 0 {
			return errors.New("the database is cut off")
		}
		saveState(o, state)
		// Read drops the problems at or after the cursor's offset. Move the offset past them, so that
		// they are still reported after later reads.
		for _, problem := range o.cursor.Problems {
			o.cursor.Offset = max(o.cursor.Offset, problem.Position+1)
		}
		return nil
	}}
}

// DB is a database in a read transaction. After a query fails, later ones give
// no rows, and the failure becomes the source's problem.
type DB struct {
	prepared map[string]*sql.Stmt
	pool     *sql.DB
	conn     *sql.Conn
	tx       *sql.Tx
	output   *Output
	unlocked bool   // SQLite takes no lock, so the agent may change the file during the read
	discard  func() // removes a private copy
	err      error
}

// openDatabase opens path in a way that neither makes side files nor harms a writer.
func openDatabase(path string) (*DB, error) {
	file, err := os.Stat(path)
	if err != nil {
		return nil, err
	}
	if !file.Mode().IsRegular() {
		return nil, errIrregular
	}
	// SQLite keeps its side files beside the target of a link.
	if path, err = filepath.EvalSymlinks(path); err != nil {
		return nil, err
	}
	db := &DB{prepared: map[string]*sql.Stmt{}, unlocked: true}
	options := "immutable=1"
	switch {
	case vfs.Exists(path+"-wal") && vfs.Exists(path+"-shm"):
		db.unlocked = false
		options = "mode=ro&readonly_shm=1&_pragma=busy_timeout(2000)"
	case hasBytes(path+"-wal") || hasBytes(path+"-journal"):
		// Opening the database in place would write to the agent's folder: SQLite would index the WAL,
		// or roll back the journal.
		options = "mode=rw"
		path, err = db.copy(path)
	}
	if err == nil {
		err = db.begin(path, options)
	}
	if err != nil {
		db.close()
		return nil, err
	}
	return db, nil
}

func hasBytes(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular() && info.Size() > 0
}

// copy makes a private copy of a database and its side files.
func (db *DB) copy(path string) (private string, err error) {
	dir, remove, err := vfs.Scratch()
	if err != nil {
		return "", err
	}
	db.discard = remove
	private = filepath.Join(dir, "copy.db")
	for _, suffix := range []string{"", "-wal", "-journal"} {
		if hasBytes(path + suffix) {
			err = errors.Join(err, copyFile(private+suffix, path+suffix))
		}
	}
	return private, err
}

func copyFile(to, from string) error {
	source, err := os.Open(from)
	if err != nil {
		return err
	}
	defer source.Close()
	target, err := os.Create(to)
	if err != nil {
		return err
	}
	_, err = io.Copy(target, source)
	return errors.Join(err, target.Close())
}

func (db *DB) begin(path, options string) (err error) {
	location := url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(path), "/"), RawQuery: options}
	if db.pool, err = sql.Open("sqlite", location.String()); err != nil {
		return err
	}
	if db.conn, err = db.pool.Conn(context.Background()); err == nil {
		_, err = sqlite.Limit(db.conn, sqlite3.SQLITE_LIMIT_LENGTH, maxDocument)
	}
	if err == nil {
		db.tx, err = db.conn.BeginTx(context.Background(), nil)
	}
	if err != nil {
		// As a PathError it is tried again: it may be a lock or a permission.
		return &os.PathError{Op: "open", Path: path, Err: err}
	}
	return nil
}

func (db *DB) close() {
	if db.tx != nil {
		_ = db.tx.Rollback() // nothing was written
	}
	if db.conn != nil {
		db.conn.Close()
	}
	if db.pool != nil {
		db.pool.Close()
	}
	if db.discard != nil {
		db.discard()
	}
}

// hasTables reports whether the database at path has all the tables.
func hasTables(path string, tables []string) bool {
	db, err := openDatabase(path)
	if err != nil {
		return false
	}
	defer db.close()
	return len(tables) > 0 && db.missing(tables) == ""
}

// ReadDatabase lets read look into a side database, such as an index, if it opens.
func ReadDatabase(path string, read func(*DB)) {
	if db, err := openDatabase(path); err == nil {
		defer db.close()
		read(db)
	}
}

func (db *DB) missing(tables []string) string {
	for _, table := range tables {
		names := strings.Split(table, "|")
		if !slices.ContainsFunc(names, func(name string) bool { return db.Has(name, "") }) {
			return names[0]
		}
	}
	return ""
}

// ReadsTable reports whether the format's reader takes a table.
func (f *Format) ReadsTable(name string) bool {
	return slices.ContainsFunc(slices.Concat(f.Reader.tables, f.Tables), func(table string) bool {
		return slices.Contains(strings.Split(table, "|"), name)
	})
}

// Has reports whether there is a table with a column. An empty name stands for any.
func (db *DB) Has(table, column string) bool {
	if column == "" {
		return db.Row(`SELECT 1 FROM sqlite_master WHERE type IN ('table', 'view') AND ?1 IN ('', name)`, table).Exists()
	}
	return db.Row(`SELECT 1 FROM pragma_table_info(?) WHERE name = ?`, table, column).Exists()
}

// Rows runs a query. A Row is valid only until the next one, but the strings that it returns stay
// valid. Other queries may run inside the loop.
func (db *DB) Rows(query string, arguments ...any) iter.Seq[Row] {
	return func(yield func(Row) bool) {
		if db.err != nil {
			return
		}
		// A statement is out of the cache while it runs, in case the loop runs it too.
		statement := db.prepared[query]
		delete(db.prepared, query)
		if statement == nil {
			statement, db.err = db.tx.Prepare(query)
			if db.err != nil {
				return
			}
		}
		defer func() { db.prepared[query] = statement }()
		rows, err := statement.Query(arguments...)
		db.err = err
		if err != nil {
			return
		}
		defer rows.Close()
		var row Row
		row.columns, db.err = rows.Columns()
		row.values = make([]sql.NullString, len(row.columns))
		targets := make([]any, len(row.columns))
		for i := range targets {
			targets[i] = &row.values[i]
		}
		for db.err == nil && (db.output == nil || !db.output.stopped()) && rows.Next() {
			db.err = rows.Scan(targets...)
			if db.err == nil && !yield(row) {
				return
			}
		}
		if db.err == nil {
			db.err = rows.Err()
		}
	}
}

// Row returns the first row of a query, or one that does not exist.
func (db *DB) Row(query string, arguments ...any) Row {
	for row := range db.Rows(query, arguments...) {
		return row
	}
	return Row{}
}
