package unread

import (
	"cmp"
	"iter"
	"slices"
	"strings"

	"ctx/engine/excerpt"
	"ctx/engine/provider"
)

// talk is the last thing that the person and the agent each said in some JSON of
// unknown shape. A message is any object that names its speaker and holds text:
//
//	{"role":"user","content":"…"}
//	{"payload":{"type":"assistant.message","parts":[{"text":"…"}]}}
type talk struct{ person, agent string }

const (
	tailBytes   = 256 << 10 // of a log
	maxDocument = 4 << 20
	tailRows    = 50 // of a table
	maxDepth    = 12
)

func talkInFile(path string) (t talk) {
	if strings.HasSuffix(path, ".json") {
		if text, err := provider.ReadText(path, maxDocument); err == nil {
			t.visit(provider.ParseJSON(text), 0)
		}
		if t != (talk{}) {
			return t
		}
	}
	for line := range strings.Lines(string(provider.ReadTail(path, tailBytes))) {
		t.visit(provider.ParseJSON(line), 0)
	}
	return t
}

// historyTables returns the tables whose names suggest conversations.
func historyTables(db *provider.DB) (tables []string) {
	for row := range db.Rows(`SELECT name FROM pragma_table_list WHERE schema = 'main' AND type = 'table' AND NOT wr ORDER BY name`) {
		name := strings.ToLower(row.Text("name"))
		if !namesAccounts(name) &&
			excerpt.ContainsAny(name, "messag", "chat", "session", "conversation", "turn", "event", "transcript", "thread", "history", "entr") {
			tables = append(tables, row.Text("name"))
		}
	}
	return tables
}

// talkInTable reads each of a table's last rows as an object of its columns.
func talkInTable(db *provider.DB, table string) (t talk) {
	quoted := `"` + strings.ReplaceAll(table, `"`, `""`) + `"`
	columns := db.Row(`SELECT group_concat(format('%Q, iif(json_valid(CAST("%w" AS TEXT)), json(CAST("%w" AS TEXT)), CAST("%w" AS TEXT))', name, name, name, name)) AS list
		FROM (SELECT name FROM pragma_table_info(?) LIMIT 50)`, table).Text("list")
	for row := range db.Rows(`SELECT json_object(`+columns+`) AS row FROM (SELECT rowid AS last_row, * FROM `+quoted+` ORDER BY rowid DESC LIMIT ?) ORDER BY last_row`, tailRows) {
		t.visit(provider.ParseJSON(row.Text("row")), 0)
	}
	return t
}

func (t *talk) visit(value provider.JSON, depth int) {
	if said := t.speakerOf(value); said != nil {
		*said = cmp.Or(longestText(value, false, depth), *said)
	}
	for _, child := range children(value, depth) {
		t.visit(child, depth+1)
	}
}

// speakerOf returns which of t's texts a value would be, or nil if it names no speaker.
func (t *talk) speakerOf(value provider.JSON) *string {
	for _, member := range []string{"role", "type", "kind", "sender", "author", "speaker", "source", "from"} {
		switch name := strings.ToLower(value.Member(member).Str()); {
		case excerpt.HasAnyPrefix(name, "user", "human", "prompt"):
			return &t.person
		case excerpt.HasAnyPrefix(name, "assistant", "agent", "response"), slices.Contains([]string{"model", "ai", "bot", "gemini"}, name):
			return &t.agent
		}
	}
	return nil
}

// longestText returns the longest string in a value that stands under a name for what was said.
func longestText(value provider.JSON, isText bool, depth int) (longest string) {
	if value.IsString() && isText {
		return value.Str()
	}
	for name, child := range children(value, depth) {
		childIsText := isText && name == "" ||
			slices.Contains([]string{"content", "text", "message", "body", "prompt", "parts", "data", "value"}, name)
		if text := longestText(child, childIsText, depth+1); len(text) > len(longest) {
			longest = text
		}
	}
	return longest
}

// children yields an object's members by name, or an array's items under "".
func children(value provider.JSON, depth int) iter.Seq2[string, provider.JSON] {
	return func(yield func(string, provider.JSON) bool) {
		switch {
		case depth > maxDepth:
		case value.IsObject():
			value.Fields()(yield)
		case value.IsArray():
			value.Items()(func(_ int, item provider.JSON) bool { return yield("", item) })
		}
	}
}
