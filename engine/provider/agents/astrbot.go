package agents

// AstrBot was checked against a made-up sample and its source.

import (
	"cmp"

	"ctx/engine/provider"
	"ctx/engine/provider/agents/internal/locate"
	"ctx/engine/provider/agents/internal/openai"
	"ctx/engine/provider/agents/internal/sqlrows"
	"ctx/engine/record"
)

func astrbot() *provider.Provider {
	const database = "data/data_v4.db"
	return &provider.Provider{
		Name: "astrbot", Title: "AstrBot",
		Places: func(env provider.Env) []string {
			return append(locate.Matching(env.InHome(".astrbot_launcher/instances"), "*/"+database, "*/*/"+database),
				env.InHome(".astrbot/"+database), env.InVar("ASTRBOT_ROOT", database), provider.Under(env.Cwd, database))
		},
		Formats: []provider.Format{{
			Files:  []string{"data_v4.db"},
			Reader: provider.Database([]string{"conversations"}, (*astrbotDatabase).read),
		}},
	}
}

// astrbotDatabase finds changed conversations by their lengths, which SQLite knows
// without reading them. Their updated_at has no index and may lie behind the content:
// in 1 GB that scan took 2 s.
type astrbotDatabase struct {
	Lengths map[int64]string `json:"lengths"` // a sum for each group of 16 rowids
}

// read leaves out platform_message_history, which repeats the conversations among
// the lines of other people in a chat.
func (d *astrbotDatabase) read(o *provider.Output, db *provider.DB) {
	before := d.Lengths
	d.Lengths = map[int64]string{}
	for group := range db.Rows(`SELECT n / 16 AS number, group_concat(n || ':' || size) AS sizes
		FROM (SELECT rowid AS n, octet_length(content) AS size FROM conversations LIMIT -1) GROUP BY number`) {
		number := group.Int("number")
		d.Lengths[number] = provider.Hash(group.Text("sizes"))
		if d.Lengths[number] == before[number] {
			continue
		}
		for row := range db.Rows(`SELECT rowid AS n, * FROM conversations WHERE rowid BETWEEN ?1 AND ?1 + 15`, number*16) {
			o.Position = uint64(row.Int("n"))
			if messages := o.JSON(row.Text("content")); messages.Get("0").Exists() {
				s := record.Session{Native: cmp.Or(row.Text("conversation_id"), row.Text("n")), Title: row.Text("title"), Started: row.Time("created_at")}
				o.Session(s)
				openai.AddAll(o, record.Event{Time: s.Started}, messages, "system_reminder")
			}
		}
	}
	if before != nil && db.Has("conversations", "title") {
		sqlrows.Retitle(o, db, `SELECT conversation_id AS id, title FROM conversations WHERE octet_length(content) > 4`)
	}
}
