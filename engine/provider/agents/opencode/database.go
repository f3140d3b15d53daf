package opencode

import (
	"slices"
	"strings"

	"ctx/engine/provider"
	"ctx/engine/record"
)

// database finds the messages that are new or were changed in place,
// without a scan of the tables, which have no index by time.
type database struct {
	reader
	Parts provider.Tail `json:"parts"`
	Log   provider.Tail `json:"log"`
	// The latest time_updated seen in sessions, and in their content.
	SessionTime int64 `json:"sessionTime"`
	ContentTime int64 `json:"contentTime"`
	// Open lists the messages that were still being written.
	Open []string `json:"open,omitempty"`
}

func (d *database) read(o *provider.Output, db *provider.DB) {
	const (
		touched = `SELECT id FROM session WHERE time_updated >= ?2`
		open    = `SELECT value FROM json_each(?4)`
	)
	sessionTime, contentTime, unfinished := d.SessionTime, d.ContentTime, `["`+strings.Join(d.Open, `","`)+`"]`
	if !provider.ParseJSON(unfinished).Exists() {
		unfinished = "[]"
	}
	d.Open = nil
	after := d.Parts.Advance(db, "part", "id")
	for row := range db.Rows(`SELECT id, time_updated FROM session WHERE time_updated >= ?`, sessionTime) {
		// Its title may have changed. A read from the start comes to it anyway.
		d.SessionTime = max(d.SessionTime, row.Int("time_updated"))
		if sessionTime > 0 {
			d.enterRow(o, db, row.Text("id"))
		}
	}

	changed := `true`
	if after > 0 {
		changed = `id IN (SELECT message_id FROM part WHERE rowid > ?1 UNION ` + open +
			` UNION SELECT message_id FROM part WHERE session_id IN (` + touched + `) AND time_updated > ?3)`
	}
	for row := range db.Rows(`SELECT id, session_id, time_created, data FROM message WHERE `+changed+
		` ORDER BY session_id, time_created, id`, after, sessionTime, contentTime, unfinished) {
		d.enterRow(o, db, row.Text("session_id"))
		d.readMessage(o, db, row)
	}

	if !db.Has("session_message", "data") {
		return
	}
	// Some versions write both forms, and then the older one is read.
	for row := range db.Rows(`SELECT rowid AS n, * FROM session_message AS s WHERE rowid IN (
			SELECT rowid FROM session_message WHERE rowid > ?1
			UNION SELECT rowid FROM session_message WHERE id IN (`+open+`)
			UNION SELECT rowid FROM session_message WHERE session_id IN (`+touched+`) AND time_updated > ?3)
		AND NOT EXISTS (SELECT 1 FROM message WHERE session_id = s.session_id AND time_created > s.time_created - 60000)
		ORDER BY rowid`, d.Log.Advance(db, "session_message", "id"), sessionTime, contentTime, unfinished) {
		d.enterRow(o, db, row.Text("session_id"))
		o.Position, d.ContentTime = uint64(row.Int("n")), max(d.ContentTime, row.Int("time_updated"))
		if data := o.JSON(row.Text("data")); data.Exists() {
			d.entry(o, row.Text("id"), row.Text("type"), data, row.Time("time_created"))
			d.keepOpen(row.Text("id"))
		}
	}
}

func (d *database) readMessage(o *provider.Output, db *provider.DB, row provider.Row) {
	id := row.Text("id")
	d.message(o, id, o.JSON(row.Text("data")), row.Time("time_created"))
	for part := range db.Rows(`SELECT rowid AS n, id, time_updated, data FROM part WHERE message_id = ? ORDER BY id`, id) {
		o.Position, d.ContentTime = uint64(part.Int("n")), max(d.ContentTime, part.Int("time_updated"))
		if data := o.JSON(part.Text("data")); data.Exists() {
			d.part(o, part.Text("id"), data)
		}
	}
	d.keepOpen(id)
}

// keepOpen has the message that was just read looked at again, if it is unfinished.
func (d *database) keepOpen(id string) {
	if d.unfinished {
		// A crash can leave messages unfinished for ever, so only the newest are remembered.
		d.Open = append(d.Open, id)
		slices.Sort(d.Open)
		d.Open = d.Open[max(0, len(d.Open)-32):]
	}
}

func (d *database) enterRow(o *provider.Output, db *provider.DB, id string) {
	if id == d.session.Native {
		return
	}
	row := db.Row(`SELECT * FROM session WHERE id = ?`, id)
	s := record.Session{
		Native: id, Parent: row.Text("parent_id"), Title: row.Text("title"),
		Cwd: row.Text("directory"), Version: row.Text("version"), Started: row.Time("time_created"),
	}
	// A fork names no parent. Its copies keep their times, so the parent is the
	// first session to have had the last of them.
	copied := db.Row(`SELECT max(time_created) AS t FROM message WHERE session_id = ? AND time_created < ?`, id, s.Started).Int("t")
	if copied > 0 && s.Parent == "" {
		s.Relation = record.Fork
		s.Parent = db.Row(`SELECT id FROM session AS s WHERE time_created <= ?1 AND time_updated > ?1 - 86400000 AND
			EXISTS (SELECT 1 FROM message WHERE session_id = s.id AND time_created = ?1) ORDER BY time_created`, copied).Text("id")
	}
	d.enter(o, s)
}
