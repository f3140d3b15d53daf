package opencode

import (
	"cmp"
	"math"
	"slices"

	"ctx/engine/provider"
	"ctx/engine/provider/agents/internal/emit"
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

	hasVersion1, hasVersion2 bool   // which tables there are
	stays                    []stay // of the current session, in order
}

// stay is a folder in which a session worked, until the entry that moved it.
type stay struct {
	folder string
	until  int64
}

// since is what the last read had seen.
type since struct {
	sessionTime, contentTime int64
	open                     string // the ids in Open, as a JSON array
}

// Version 1 keeps sessions in the tables session, message and part. Version 2 has
// session_v2 and session_message, and an upgrade copies the old rows into those
// under the same ids. Both versions may go on using one database.
func (d *database) read(o *provider.Output, db *provider.DB) {
	last := since{d.SessionTime, d.ContentTime, emit.AsArguments(append([]string{}, d.Open...))}
	d.Open = nil
	d.hasVersion1, d.hasVersion2 = db.Has("part", "data"), db.Has("session_v2", "id")
	for row := range db.Rows(`SELECT id, time_updated FROM `+d.sessions()+` WHERE time_updated >= ?`, last.sessionTime) {
		// Its title may have changed. A read from the start comes to it anyway.
		d.SessionTime = max(d.SessionTime, row.Int("time_updated"))
		if last.sessionTime > 0 {
			d.enterRow(o, db, row.Text("id"))
		}
	}
	if d.hasVersion1 {
		d.readMessages(o, db, last)
	}
	if db.Has("session_message", "data") {
		d.readEntries(o, db, last)
	}
}

// sessions returns what to select the id and time_updated of every session from.
func (d *database) sessions() string {
	switch {
	case !d.hasVersion2:
		return `session`
	case !d.hasVersion1:
		return `session_v2`
	}
	return `(SELECT id, time_updated FROM session UNION ALL SELECT id, time_updated FROM session_v2)`
}

// The queries for changed rows share their arguments: ?1 is the last rowid that
// was read, and ?2, ?3 and ?4 are the fields of since.
const openIDs = `SELECT value FROM json_each(?4)`

func (d *database) touchedSessions() string {
	return `SELECT id FROM ` + d.sessions() + ` WHERE time_updated >= ?2`
}

// readMessages reads the changed messages of version 1.
func (d *database) readMessages(o *provider.Output, db *provider.DB, last since) {
	after := d.Parts.Advance(db, "part", "id")
	changed := `true`
	if after > 0 {
		changed = `id IN (SELECT message_id FROM part WHERE rowid > ?1 UNION ` + openIDs +
			` UNION SELECT message_id FROM part WHERE session_id IN (` + d.touchedSessions() + `) AND time_updated > ?3)`
	}
	for row := range db.Rows(`SELECT id, session_id, time_created, data FROM message WHERE `+changed+
		` ORDER BY session_id, time_created, id`, after, last.sessionTime, last.contentTime, last.open) {
		d.enterRow(o, db, row.Text("session_id"))
		d.readMessage(o, db, row)
	}
}

// readEntries reads the changed rows of session_message, less those that version 1 has too.
func (d *database) readEntries(o *provider.Output, db *provider.DB, last since) {
	const inSession = `EXISTS (SELECT 1 FROM message WHERE session_id = s.session_id AND `
	isCopy := `false`
	switch {
	case d.hasVersion1 && d.hasVersion2:
		isCopy = `(s.id IN (SELECT id FROM message) OR ` + inSession + `time_created = s.time_created))`
	case d.hasVersion1: // its last releases wrote both forms at once, under different ids
		isCopy = inSession + `time_created > s.time_created - 60000)`
	}
	after := d.Log.Advance(db, "session_message", "id")
	for row := range db.Rows(`SELECT rowid AS n, * FROM session_message AS s WHERE rowid IN (
			SELECT rowid FROM session_message WHERE rowid > ?1
			UNION SELECT rowid FROM session_message WHERE id IN (`+openIDs+`)
			UNION SELECT rowid FROM session_message WHERE session_id IN (`+d.touchedSessions()+`) AND time_updated > ?3)
		AND NOT `+isCopy+` ORDER BY rowid`, after, last.sessionTime, last.contentTime, last.open) {
		d.enterRow(o, db, row.Text("session_id"))
		o.Position = uint64(row.Int("n"))
		d.ContentTime = max(d.ContentTime, row.Int("time_updated"))
		if data := o.JSON(row.Text("data")); data.Exists() {
			d.readEntry(o, db, row, data)
		}
	}
}

func (d *database) readEntry(o *provider.Output, db *provider.DB, row provider.Row, data provider.JSON) {
	id, kind := row.Text("id"), row.Text("type")
	d.session.Cwd = d.folderAt(row.Int("seq"))
	isStreaming := kind == "assistant" && !data.Get("content.0").Exists()
	d.entry(o, id, kind, data, row.Time("time_created"))
	// Until a reply is complete, its parts are in a table of their own.
	if isStreaming && db.Has("session_part", "data") {
		for part := range db.Rows(`SELECT ordinal, data FROM session_part WHERE message_id = ? ORDER BY ordinal`, id) {
			if content := o.JSON(part.Text("data")); content.Exists() {
				d.part(o, provider.Part(id, int(part.Int("ordinal"))), content)
			}
		}
	}
	d.keepOpen(id)
}

// folderAt returns where the current session worked at one of its entries.
func (d *database) folderAt(sequence int64) string {
	return d.stays[slices.IndexFunc(d.stays, func(s stay) bool { return sequence < s.until })].folder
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
	var row, older provider.Row
	if d.hasVersion2 {
		row = db.Row(`SELECT * FROM session_v2 WHERE id = ?`, id)
	}
	if d.hasVersion1 {
		older = db.Row(`SELECT * FROM session WHERE id = ?`, id)
	}
	if !row.Exists() || older.Int("time_updated") > row.Int("time_updated") {
		row = older
	}
	s := record.Session{
		Native: id, Parent: row.Text("parent_id"), Title: row.Text("title"),
		Cwd: row.Text("directory"), Version: row.Text("version"), Started: row.Time("time_created"),
	}
	markFork(&s, row.Text("fork_session_id"))
	if older.Exists() {
		findFork(db, &s)
	}
	d.stays = nil
	if d.hasVersion2 {
		for move := range db.Rows(`SELECT seq, data ->> '$.previous.location.directory' AS folder FROM session_message
			WHERE session_id = ? AND type = 'location-switched' AND json_valid(data) ORDER BY seq`, id) {
			d.stays = append(d.stays, stay{cmp.Or(move.Text("folder"), s.Cwd), move.Int("seq")})
		}
	}
	d.stays = append(d.stays, stay{s.Cwd, math.MaxInt64})
	s.Cwd = d.stays[0].folder
	d.enter(o, s)
}

// findFork marks a fork of version 1, which names no parent. Its copies keep their
// times, so the parent is the first session to have had the last of them.
func findFork(db *provider.DB, s *record.Session) {
	copied := db.Row(`SELECT max(time_created) AS t FROM message WHERE session_id = ? AND time_created < ?`, s.Native, s.Started).Int("t")
	if copied > 0 && s.Parent == "" {
		s.Relation = record.Fork
		s.Parent = db.Row(`SELECT id FROM session AS s WHERE time_created <= ?1 AND time_updated > ?1 - 86400000 AND
			EXISTS (SELECT 1 FROM message WHERE session_id = s.id AND time_created = ?1) ORDER BY time_created`, copied).Text("id")
	}
}
