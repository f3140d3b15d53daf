package usage

import (
	"cmp"
	"database/sql"
	"errors"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"modernc.org/sqlite"
	sqlite3 "modernc.org/sqlite/lib"

	"ctx/segment/storage/vfs"
)

// keptDays bounds the totals.
const keptDays = 400

const schema = `CREATE TABLE IF NOT EXISTS daily (
	day TEXT NOT NULL, command TEXT NOT NULL,
	calls INTEGER NOT NULL, failures INTEGER NOT NULL, micros INTEGER NOT NULL,
	PRIMARY KEY (day, command)) WITHOUT ROWID`

const upsert = `INSERT INTO daily VALUES (?, ?, ?, ?, ?) ON CONFLICT DO UPDATE SET
	calls = calls + excluded.calls, failures = failures + excluded.failures, micros = micros + excluded.micros`

// use runs work on a root's database, which exists.
func use(root, options string, work func(*sql.DB) error) error {
	address := url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(Path(root)), "/"), RawQuery: options}
	db, err := sql.Open("sqlite", address.String())
	if err != nil {
		return err
	}
	defer db.Close()
	return work(db)
}

// Fold moves what Count has noted into usage.sqlite. If that is busy the lines
// wait for the next writer, and if it is damaged it is begun again.
func Fold(root string) error {
	if !vfs.Exists(logPath(root)) && !vfs.Exists(foldingPath(root)) {
		return nil
	}
	err := fold(root)
	if failure, ok := errors.AsType[*sqlite.Error](err); ok {
		switch failure.Code() & 0xff {
		case sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB:
			return cmp.Or(os.Rename(Path(root), Path(root)+".damaged"), fold(root))
		case sqlite3.SQLITE_BUSY: // the lines wait for the next writer
			return nil
		}
	}
	return err
}

func fold(root string) error {
	// SQLite would make the file readable by all.
	if f, err := os.OpenFile(Path(root), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600); err == nil {
		f.Close()
	}
	// The exclusive lock also keeps two writers from folding the same lines.
	return use(root, "mode=rw&_txlock=exclusive&_pragma=synchronous(off)", func(db *sql.DB) error {
		tx, err := db.Begin()
		if err != nil {
			return err
		}
		defer tx.Rollback() //nolint:errcheck // it does nothing after Commit
		if !vfs.Exists(foldingPath(root)) {
			if err := os.Rename(logPath(root), foldingPath(root)); errors.Is(err, fs.ErrNotExist) {
				return nil
			} else if err != nil {
				return err
			}
		}
		if _, err := tx.Exec(schema); err != nil {
			return err
		}
		for _, d := range sum(readLog(foldingPath(root))) {
			if _, err := tx.Exec(upsert, d.Day, d.Command, d.Calls, d.Failures, d.Micros); err != nil {
				return err
			}
		}
		if _, err := tx.Exec(`DELETE FROM daily WHERE day <= ?`, dayOf(time.Now().AddDate(0, 0, -keptDays))); err != nil {
			return err
		}
		if err := os.Remove(foldingPath(root)); err != nil {
			return err
		}
		return tx.Commit()
	})
}

// sum adds up the entries for each day and command, and sorts them.
func sum(days []Day) (sums []Day) {
	order := func(a, b Day) int { return cmp.Or(cmp.Compare(a.Day, b.Day), cmp.Compare(a.Command, b.Command)) }
	slices.SortFunc(days, order)
	for _, d := range days {
		if len(sums) == 0 || order(sums[len(sums)-1], d) != 0 {
			sums = append(sums, Day{Day: d.Day, Command: d.Command})
		}
		s := &sums[len(sums)-1]
		s.Calls += d.Calls
		s.Failures += d.Failures
		s.Micros += d.Micros
	}
	return sums
}

// ByCommand adds up all days, and puts the most used command first.
func ByCommand(days []Day) []Day {
	days = slices.Clone(days)
	for i := range days {
		days[i].Day = ""
	}
	days = sum(days)
	slices.SortStableFunc(days, func(a, b Day) int { return cmp.Compare(b.Calls, a.Calls) })
	return days
}

// readOnly waits a moment, since a fold takes a millisecond or two.
const readOnly = "mode=ro&_pragma=busy_timeout(50)"

// Read returns the totals, oldest first, with what is not yet folded. It
// changes nothing. With an error, it still returns what it could read.
func Read(root string) (days []Day, err error) {
	if info, missing := os.Stat(Path(root)); missing == nil && info.Size() > 0 {
		err = use(root, readOnly, func(db *sql.DB) error {
			rows, err := db.Query(`SELECT day, command, calls, failures, micros FROM daily`)
			if err != nil {
				return err
			}
			defer rows.Close()
			for rows.Next() {
				var d Day
				if err := rows.Scan(&d.Day, &d.Command, &d.Calls, &d.Failures, &d.Micros); err != nil {
					return err
				}
				days = append(days, d)
			}
			return rows.Err()
		})
	}
	return sum(slices.Concat(days, readLog(foldingPath(root)), readLog(logPath(root)))), err
}

// CopyTo writes a consistent copy of usage.sqlite to path, which must not
// exist, while others may be writing. The copy is not synced. If the root has
// no usage.sqlite, the error is fs.ErrNotExist. A failure leaves no file.
func CopyTo(root, path string) error {
	if _, err := os.Stat(Path(root)); err != nil {
		return err
	}
	f, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	f.Close()
	err = use(root, readOnly, func(db *sql.DB) error {
		_, err := db.Exec(`VACUUM INTO ?`, path)
		return err
	})
	if err != nil {
		_ = os.Remove(path) // the first failure is the one to report
	}
	return err
}
