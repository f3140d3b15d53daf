package provider_test

import (
	"database/sql"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"ctx/engine/provider"
	"ctx/engine/provider/providertest"
	"ctx/engine/record"
)

func toyDatabase() *provider.Provider {
	return toy(provider.Database([]string{"said"}, func(tail *provider.Tail, o *provider.Output, db *provider.DB) {
		for row := range db.Rows(`SELECT * FROM said WHERE rowid > ?`, tail.Advance(db, "said", "text")) {
			o.Event(row.Text("text"), provider.Said(record.Event{}, record.User, record.Message, row.Text("text")+row.Text("newer")))
		}
	}), "toy.db")
}

// writer opens a database as its agent would, and returns a way to change it.
func writer(t *testing.T, path string) (exec func(string), db *sql.DB) {
	db, err := sql.Open("sqlite", path)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { db.Close() })
	return func(statement string) {
		t.Helper()
		if _, err := db.Exec(statement); err != nil {
			t.Fatal(err)
		}
	}, db
}

func TestDatabaseIsReadInEveryStateAndLeftAlone(t *testing.T) {
	live := filepath.Join(t.TempDir(), "toy.db")
	exec, db := writer(t, live)
	exec(`PRAGMA journal_mode = WAL; CREATE TABLE said (text); INSERT INTO said VALUES ('a'), ('b')`)
	check := func(state string, suffixes ...string) {
		folder := filepath.Join(t.TempDir(), "odd #name 100%")
		for _, suffix := range suffixes {
			content, err := os.ReadFile(live + suffix)
			if err != nil {
				t.Fatal(err)
			}
			providertest.Write(t, folder, "renamed.db"+suffix, string(content))
		}
		before := providertest.Snapshot(t, folder)
		if a := providertest.New(t).Import(toyDatabase(), folder); a.Sent != 2 || !maps.Equal(before, providertest.Snapshot(t, folder)) {
			t.Errorf("%s: %d events, %v, files %v", state, a.Sent, a.Problems(), providertest.Snapshot(t, folder))
		}
	}
	check("after a crash", "", "-wal", "-shm")
	check("copied without the index", "", "-wal")
	db.Close()
	check("closed", "")
}

func TestTailFindsRowsThatReuseARowid(t *testing.T) {
	s := newSource(t, toyDatabase())
	exec, _ := writer(t, s.path)
	s.touched(0).has("", 0, nil)
	exec(`CREATE TABLE other (x)`)
	s.touched(1e9).has("", 0, map[string]uint64{`unknown schema: no table "said"`: 1})
	exec(`CREATE TABLE said (text); INSERT INTO said VALUES ('a'), ('b')`)
	s.touched(2e9).has("a b", 2, nil)
	exec(`INSERT INTO said VALUES ('c')`)
	s.touched(3e9).has("a b c", 3, nil)
	exec(`DELETE FROM said WHERE text = 'c'; INSERT INTO said VALUES ('d')`)
	s.touched(4e9).has("a b c d", 6, nil)
}

func TestDamagedDatabaseIsAProblem(t *testing.T) {
	s := newSource(t, toyDatabase()).becomes(strings.Repeat("not a database", 100))
	if problems := s.Cursors[s.path].Problems; len(problems) != 1 || !strings.Contains(problems[0].Cause, "not a database") {
		t.Errorf("got %v", problems)
	}
}

func TestRowPastTheLimitCostsOnlyItself(t *testing.T) {
	s := newSource(t, toyDatabase())
	exec, _ := writer(t, s.path)
	exec(`PRAGMA journal_mode = off; PRAGMA synchronous = off; PRAGMA page_size = 65536;
		CREATE TABLE said (text, newer); CREATE TABLE keyed (k PRIMARY KEY) WITHOUT ROWID;
		INSERT INTO said VALUES ('a', ''); INSERT INTO said VALUES ('b', zeroblob(257 << 20)); INSERT INTO said VALUES ('c', '')`)
	s.touched(1e9).has("a c", 3, map[string]uint64{"rows larger than 256 MB were left out": 1})
}
