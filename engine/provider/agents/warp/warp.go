// Package warp reads the conversations of Warp's agent.
package warp

// Warp was checked against a made-up sample and its published task.proto.
// A conversation is a tree of tasks, each a protobuf that is rewritten whole:
//
//	task     1 id, 2 description, 3.1 parent task, 5 messages, 6 summary
//	message  1 id, 14 time (1 seconds, 2 nanoseconds), and one of 2.1 prompt,
//	         3.1 answer, 4 call, 5 result, 15.1 reasoning, 16.1.1 summary,
//	         23.2.1 prompt for a skill, 25.1 model

import (
	"cmp"
	"strconv"

	"github.com/tidwall/gjson"

	"ctx/engine/provider"
	"ctx/engine/provider/agents/internal/emit"
	"ctx/engine/provider/agents/internal/protobuf"
	"ctx/engine/provider/agents/internal/sqlrows"
	"ctx/engine/record"
)

// Provider describes Warp.
func Provider() *provider.Provider {
	return &provider.Provider{
		Name: "warp", Title: "Warp",
		Places: func(env provider.Env) (places []string) {
			var folders []string
			for _, build := range [...][3]string{{"warp-terminal", "Stable", "Warp"}, {"warp-terminal-preview", "Preview", "WarpPreview"}} {
				switch env.GOOS {
				case "darwin":
					support := "Library/Application Support/dev.warp.Warp-" + build[1]
					folders = append(folders, env.InHome("Library/Group Containers/2BBY89MBSN.dev.warp/"+support), env.InHome(support))
				case "windows":
					folders = append(folders, env.Data("warp/"+build[2]+"/data")...)
				default:
					folders = append(folders, env.InHome(".local/state/"+build[0]), env.InVar("XDG_STATE_HOME", build[0]))
				}
			}
			for _, folder := range folders {
				places = append(places, provider.Under(folder, "warp.sqlite"), provider.Under(folder, "tui/warp.sqlite"))
			}
			return places
		},
		Formats: []provider.Format{{
			Files:  []string{"warp.sqlite"},
			Reader: provider.Database([]string{"agent_conversations", "agent_tasks"}, (*database).read),
		}},
	}
}

// database goes by the conversations' times, since a task's own lies behind its blob.
type database struct {
	Tasks   provider.Tail `json:"tasks"`
	Updated int64         `json:"updated"`
}

func (w *database) read(o *provider.Output, db *provider.DB) {
	const touched = `SELECT conversation_id FROM agent_conversations WHERE unixepoch(last_modified_at) >= ?2`
	after, since := w.Tasks.Advance(db, "agent_tasks", "task_id"), w.Updated
	folders := map[string]string{}
	if db.Has("ai_queries", "working_directory") {
		for row := range db.Rows(`SELECT conversation_id, working_directory FROM ai_queries WHERE conversation_id IN (
			SELECT conversation_id FROM agent_tasks WHERE rowid > ?1 UNION `+touched+`) ORDER BY rowid`, after, since) {
			id := row.Text("conversation_id")
			folders[id] = cmp.Or(folders[id], row.Text("working_directory"))
		}
	}
	for row := range db.Rows(`SELECT rowid AS n, conversation_id, task_id, task FROM agent_tasks
		WHERE rowid > ?1 OR conversation_id IN (`+touched+`)`, after, since) {
		id, task := row.Text("conversation_id"), protobuf.Message(row.Text("task"))
		// The conversation's data also holds a token for the server.
		conversation := db.Row(`SELECT conversation_data, last_modified_at FROM agent_conversations WHERE conversation_id = ?`, id)
		o.Position, w.Updated = uint64(row.Int("n")), sqlrows.AdvanceMark(w.Updated, conversation.Time("last_modified_at"))
		s := record.Session{
			Native: id, Title: task.Text(2), Cwd: folders[id], Parent: gjson.Get(conversation.Text("conversation_data"), "parent_conversation_id").Str,
			Started: cmp.Or(timeOf(protobuf.Message(task.Text(5))), conversation.Time("last_modified_at")),
		}
		if task.Text(3, 1) != "" {
			s.Native, s.Parent = row.Text("task_id"), id
		}
		emit.MarkSubagent(&s)
		readTask(o, s, row.Text("task_id"), task)
	}
}

func timeOf(message protobuf.Message) int64 {
	return message.Int(14, 1)*1000 + message.Int(14, 2)/1e6
}

func readTask(o *provider.Output, s record.Session, id string, task protobuf.Message) {
	if task.Has(0) {
		o.Damaged("damaged task", string(task))
	}
	if !task.Has(5) {
		return
	}
	o.Session(s)
	base, n := record.Event{Cwd: s.Cwd}, 0
	for message := range task.All(5) {
		n++
		key := id + "/" + cmp.Or(message.Text(1), strconv.Itoa(n))
		base.Time = cmp.Or(timeOf(message), base.Time)
		for tag, field := range message.Fields() {
			body := field.Bytes
			switch tag {
			case 2:
				o.Event(key, provider.Said(base, record.User, record.Message, body.Text(1)))
			case 23:
				o.Event(key, provider.Said(base, record.User, record.Message, body.Text(2, 1)))
			case 3:
				o.Event(key, provider.Said(base, record.Assistant, record.Message, body.Text(1)))
			case 15:
				o.Event(key, provider.Said(base, record.Assistant, record.Reasoning, body.Text(1)))
			case 16:
				o.Event(key, provider.Said(base, record.System, record.Summary, body.Text(1, 1)))
			case 25:
				o.Session(record.Session{Model: body.Text(1)})
			case 4:
				if name, arguments := readCall(body); name != "" {
					o.Event(key, provider.Call(base, name, body.Text(1), arguments))
				}
			case 5:
				if e := readResult(base, body); e.Text != "" || e.Status != 0 {
					o.Event(key, e)
				}
			}
		}
	}
	o.Event(id+"/summary", provider.Said(base, record.System, record.Summary, task.Text(6)))
}
