package agents

// Lingma was checked against a made-up sample. It encrypts its answers, so a
// summary is all that there is of each.

import (
	"cmp"

	"ctx/engine/provider"
	"ctx/engine/provider/agents/internal/locate"
	"ctx/engine/record"
)

func lingma() *provider.Provider {
	return &provider.Provider{
		Name: "lingma", Title: "Lingma", Aliases: []string{"qoder-cn"},
		Places: func(env provider.Env) (places []string) {
			folders := []string{
				env.InHome(".lingma/vscode/sharedClientCache"), env.InHome(".lingma/vscode-insiders/sharedClientCache"),
				env.InHome(".lingma"), env.InHome(".qoder-cn/shared_client"),
			}
			for _, user := range append(env.Config("Code/User"), env.Config("Code - Insiders/User")...) {
				chosen := locate.FolderSetting(env, provider.Under(user, "settings.json"), "Lingma.LocalMachineStoragePath")
				folders = append(folders, chosen, provider.Under(chosen, "sharedClientCache"))
			}
			for _, folder := range folders {
				places = append(places, provider.Under(folder, "cache/db/local.db"))
			}
			return places
		},
		Formats: []provider.Format{{
			Files:  []string{"db/local.db"},
			Reader: provider.Database([]string{"chat_record"}, readLingma),
		}},
	}
}

func readLingma(tail *provider.Tail, o *provider.Output, db *provider.DB) {
	// A turn's row gains its summary later, so the last few are read again.
	after := tail.Advance(db, "chat_record", "session_id || gmt_create") - 16
	titled := db.Has("chat_session", "session_id")
	for row := range db.Rows(`SELECT rowid AS n, * FROM chat_record WHERE rowid > ? ORDER BY rowid`, after) {
		o.Position = uint64(row.Int("n"))
		s := record.Session{Native: row.Text("session_id"), Model: provider.ParseJSON(row.Text("extra")).Get("model").Str()}
		if titled && s.Native != o.Native() {
			header := db.Row(`SELECT * FROM chat_session WHERE session_id = ?`, s.Native)
			s.Title, s.Cwd = header.Text("session_title"), provider.LocalPath(header.Text("project_uri"))
		}
		o.Session(s)
		base, prompt := record.Event{Time: row.Time("gmt_create")}, row.Text("chat_prompt")
		key := cmp.Or(row.Text("request_id"), row.Text("gmt_create")+"/"+provider.Hash(prompt))
		o.Event(key, provider.Said(base, record.User, record.Message, prompt))
		o.Event(key+"/summary", provider.Said(base, record.Assistant, record.Message, row.Text("summary")))
		failure := provider.ParseJSON(row.Text("error_result"))
		o.Event(key+"/error", provider.Said(base, record.System, record.Notice, cmp.Or(failure.Get("message").Str(), failure.Without())))
	}
}
