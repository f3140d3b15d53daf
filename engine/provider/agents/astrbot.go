package agents

// AstrBot was checked against a hand-written sample and its source.

import (
	"cmp"

	"ctx/engine/provider"
	"ctx/engine/record"
)

func astrbot() *provider.Provider {
	const database = "data/data_v4.db"
	return &provider.Provider{
		Name: "astrbot", Title: "AstrBot",
		Places: func(env provider.Env) []string {
			return append(matching(env.InHome(".astrbot_launcher/instances"), "*/"+database, "*/*/"+database),
				env.InHome(".astrbot/"+database), env.InVar("ASTRBOT_ROOT", database), provider.Under(env.Cwd, database))
		},
		Formats: []provider.Format{{
			Files:  []string{"data_v4.db"},
			Reader: provider.Database([]string{"conversations"}, readAstrbot),
		}},
	}
}

// readAstrbot leaves out platform_message_history, which repeats the conversations
// among the lines of other people in a chat.
func readAstrbot(rows *rewrittenRows, o *provider.Output, db *provider.DB) {
	for row := range rows.changed(o, db, "conversations", "conversation_id", "true") {
		if messages := o.JSON(row.Text("content")); messages.Get("0").Exists() {
			s := record.Session{Native: cmp.Or(row.Text("conversation_id"), row.Text("n")), Title: row.Text("title"), Started: row.Time("created_at")}
			o.Session(s)
			addChat(o, record.Event{Time: s.Started}, messages, "system_reminder")
		}
	}
}
