package pi

// OpenClaw's files were checked against a made-up sample, and its database
// against the schema in its source. Neither was checked against a recording.

import (
	"cmp"
	"path/filepath"
	"strings"

	"github.com/klauspost/compress/zstd"

	"ctx/engine/provider"
	"ctx/engine/provider/agents/internal/sqlrows"
	"ctx/engine/record"
)

// OpenClaw describes OpenClaw.
func OpenClaw() *provider.Provider {
	return &provider.Provider{
		Name: "openclaw", Title: "OpenClaw",
		Places: func(env provider.Env) []string {
			return []string{
				env.InHome(".openclaw/agents"), env.InHome(".clawdbot/agents"), env.InHome(".moltbot/agents"),
				env.InVar("OPENCLAW_STATE_DIR", "agents"), env.InVar("OPENCLAW_HOME", ".openclaw/agents"),
			}
		},
		Formats: []provider.Format{{
			// Both hold Pi's lines, whose ids keep a session that is in both from doubling.
			Files: []string{
				"agents/*/sessions/*.jsonl",
				// The archives of sessions that were reset, deleted, or moved into the database.
				"sessions/*.jsonl.reset.*", "sessions/*.jsonl.deleted.*",
				"session-sqlite-import-archive/*.jsonl", "session-sqlite-import-archive/*.jsonl.*",
			},
			Sniff: sniff,
			Quiet: true,
			Reader: provider.Log(func(p *transcript, o *provider.Output, line provider.JSON) {
				// A checkpoint is a copy, and a trajectory a trace for debugging.
				if name := filepath.Base(o.Path); !strings.Contains(name, ".checkpoint.") && !strings.Contains(name, ".trajectory.") {
					p.read(o, line)
				}
			}),
		}, {
			Files:  []string{"openclaw-agent.sqlite"},
			Reader: provider.Database([]string{"transcript_events", "session_windows"}, (*openclawDatabase).read),
		}},
	}
}

// openclawDatabase reads a row for each of Pi's lines, and the whole files that
// reset and deleted sessions become.
type openclawDatabase struct {
	Events   provider.Tail `json:"events"`
	Archives provider.Tail `json:"archives"`

	decoder *zstd.Decoder
	session string
	log     transcript
}

func (d *openclawDatabase) read(o *provider.Output, db *provider.DB) {
	d.decoder = sqlrows.NewDecoder()
	defer d.decoder.Close()

	if db.Has("session_transcript_archives", "archive_blob") {
		after := d.Archives.Advance(db, "session_transcript_archives", "session_id || created_at")
		for row := range db.Rows(`SELECT * FROM session_transcript_archives WHERE rowid > ? ORDER BY rowid`, after) {
			text := row.Text("archive_blob")
			if row.Text("encoding") == "zstd" {
				text = d.expand(o, text)
			}
			o.Session(record.Session{Native: row.Text("session_id")})
			d.log = transcript{}
			for line := range strings.Lines(text) {
				d.line(o, strings.TrimSpace(line))
			}
		}
	}
	after := d.Events.Advance(db, "transcript_events", "session_id || seq || created_at")
	for row := range db.Rows(`SELECT rowid AS n, * FROM transcript_events WHERE rowid > ? ORDER BY rowid`, after) {
		o.Position = uint64(row.Int("n"))
		d.enter(o, db, row.Text("session_id"))
		d.line(o, d.text(o, row))
	}
	if after == 0 && db.Has("session_transcript_cold_archives", "") && db.Row(`SELECT 1 FROM session_transcript_cold_archives`).Exists() {
		o.Problem("sessions in cold storage are not read until OpenClaw restores them")
	}
}

func (d *openclawDatabase) enter(o *provider.Output, db *provider.DB, id string) {
	if id == d.session {
		return
	}
	d.session, d.log = id, transcript{}
	var s record.Session
	first := provider.ParseJSON(d.text(o, db.Row(`SELECT * FROM transcript_events WHERE session_id = ? ORDER BY seq LIMIT 1`, id)))
	if first.Get("type").Str() == "session" {
		s = d.log.header(first)
	}
	window := db.Row(`SELECT * FROM session_windows WHERE session_id = ?`, id)
	s.Native, s.Title, s.Started = id, window.Text("display_name"), cmp.Or(s.Started, window.Time("created_at"))
	if spawner := window.Text("spawned_by"); spawner != "" {
		// A key names a series of sessions.
		s.Relation = record.Subagent
		s.Parent = db.Row(`SELECT session_id FROM session_windows WHERE session_key = ? AND created_at <= ? ORDER BY created_at DESC LIMIT 1`,
			spawner, window.Int("created_at")).Text("session_id")
	}
	o.Session(s)
}

func (d *openclawDatabase) line(o *provider.Output, text string) {
	switch line := o.JSON(text); {
	case !line.Exists():
	case line.Get("type").Str() != "session":
		d.log.Leaf = "" // sessions interleave, and reads begin anywhere, so rewinds go unmarked
		d.log.entry(o, line)
	case d.session == "": // in an archive
		s := d.log.header(line)
		s.Native = ""
		o.Session(s)
	}
}

func (d *openclawDatabase) text(o *provider.Output, row provider.Row) string {
	if packed := row.Text("event_zstd"); packed != "" {
		return d.expand(o, packed)
	}
	return row.Text("event_json")
}

func (d *openclawDatabase) expand(o *provider.Output, packed string) string {
	text, err := d.decoder.DecodeAll([]byte(packed), nil)
	if err != nil {
		o.Damaged("damaged or oversized compressed row", packed)
	}
	return string(text)
}
