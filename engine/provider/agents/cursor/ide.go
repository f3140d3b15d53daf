package cursor

// Cursor's editor was checked against a made-up sample and descriptions of
// real databases. Of its global database only two tables are read, never
// ItemTable, which holds the sign-in.
//
//	cursorDiskKV     composerData:<session>        its title, and the order of its bubbles
//	                 bubbleId:<session>:<bubble>   a message, reasoning or a tool call
//	                 composer.content.<hash>       a file before or after an edit
//	composerHeaders  <session>                     its folder and parent, in newer versions

import (
	"cmp"
	"maps"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"ctx/engine/provider"
	"ctx/engine/provider/agents/internal/disk"
	"ctx/engine/provider/agents/internal/emit"
	"ctx/engine/provider/agents/internal/locate"
	"ctx/engine/record"
)

// IDE describes Cursor's editor.
func IDE() *provider.Provider {
	return &provider.Provider{
		Name: record.CursorIDEProvider, Title: "Cursor",
		Places: func(env provider.Env) []string {
			const database = "/User/globalStorage/state.vscdb"
			return append(env.Config("Cursor"+database), env.Config("Cursor Nightly"+database)...)
		},
		Formats: []provider.Format{{
			// Every fork of VS Code has a file of this name. Others are known by their table.
			Files:  []string{"Cursor/User/globalStorage/state.vscdb"},
			Reader: provider.Database([]string{"cursorDiskKV"}, (*ideDatabase).read),
		}},
	}
}

// ideDatabase relies on the table's ON CONFLICT REPLACE, by which a row that
// is written again moves to the end.
type ideDatabase struct {
	Rows provider.Tail `json:"rows"`

	o       *provider.Output
	db      *provider.DB
	first   bool
	headers bool
	folders map[string]string // by session, from the workspaces' own databases
}

func (c *ideDatabase) read(o *provider.Output, db *provider.DB) {
	after := c.Rows.Advance(db, "cursorDiskKV", "key || ifnull(octet_length(value), '')")
	c.o, c.db, c.first, c.headers = o, db, after == 0, db.Has("composerHeaders", "value")
	rows := db.Rows(`SELECT rowid AS n, key FROM cursorDiskKV WHERE rowid > ? ORDER BY rowid`, after)
	if c.first {
		// This reads the index alone.
		rows = db.Rows(`SELECT rowid AS n, key FROM cursorDiskKV WHERE key BETWEEN 'bubbleId:' AND 'bubbleId;' OR key BETWEEN 'composerData:' AND 'composerData;'`)
	}
	changed := map[string]map[string]int64{} // the rowids of each session's bubbles
	for row := range rows {
		kind, rest, _ := strings.Cut(row.Text("key"), ":")
		if kind != "bubbleId" && kind != "composerData" {
			continue
		}
		session, bubble, _ := strings.Cut(rest, ":")
		if changed[session] == nil {
			changed[session] = map[string]int64{}
		}
		if kind == "bubbleId" {
			changed[session][bubble] = row.Int("n")
		}
	}
	for _, session := range slices.Sorted(maps.Keys(changed)) {
		c.session(session, changed[session])
	}
}

func (c *ideDatabase) value(key string) string {
	return c.db.Row(`SELECT value FROM cursorDiskKV WHERE key = ?`, key).Text("value")
}

func (c *ideDatabase) load(rowid int64) provider.JSON {
	c.o.Position = uint64(rowid)
	return c.o.JSON(c.db.Row(`SELECT value FROM cursorDiskKV WHERE rowid = ?`, rowid).Text("value"))
}

func (c *ideDatabase) session(id string, changed map[string]int64) {
	data := c.o.JSON(c.value("composerData:" + id))
	inline := data.Get("conversation")
	if id == "" || len(changed) == 0 && !inline.Get("0").Exists() && !data.Get("fullConversationHeadersOnly.0").Exists() {
		return // a draft
	}
	base := record.Event{Cwd: c.enter(id, data)}
	for n, bubble := range inline.Items() {
		c.bubble(cmp.Or(bubble.Get("bubbleId").Str(), strconv.Itoa(n)), &base, bubble)
	}

	type place struct {
		key         string
		rowid, time int64
	}
	var listed, unlisted []place
	for _, header := range data.Get("fullConversationHeadersOnly").Items() {
		if key := header.Get("bubbleId").Str(); changed[key] != 0 {
			listed = append(listed, place{key: key, rowid: changed[key]})
			delete(changed, key)
		}
	}
	// The others were rewound, or are not listed yet. They go by their time.
	for key, rowid := range changed {
		bubble := provider.ParseJSON(c.value("bubbleId:" + id + ":" + key))
		unlisted = append(unlisted, place{key, rowid, cmp.Or(bubbleTime(bubble), math.MaxInt64)})
	}
	slices.SortFunc(unlisted, func(a, b place) int { return cmp.Or(cmp.Compare(a.time, b.time), cmp.Compare(a.rowid, b.rowid)) })
	for _, p := range listed {
		bubble := c.load(p.rowid)
		for ; len(unlisted) > 0 && unlisted[0].time < bubbleTime(bubble); unlisted = unlisted[1:] {
			c.bubble(unlisted[0].key, &base, c.load(unlisted[0].rowid))
		}
		c.bubble(p.key, &base, bubble)
	}
	for _, p := range unlisted {
		c.bubble(p.key, &base, c.load(p.rowid))
	}
}

// enter makes a session current, and returns its folder if the session itself names it.
func (c *ideDatabase) enter(id string, data provider.JSON) string {
	var header provider.JSON
	if c.headers {
		header = provider.ParseJSON(c.db.Row(`SELECT value FROM composerHeaders WHERE composerId = ?`, id).Text("value"))
	}
	get := func(path string) provider.JSON { return cmp.Or(data.Get(path), header.Get(path)) }
	s := record.Session{
		Native: id, Title: get("name").Str(), Started: get("createdAt").Time(), Model: get("modelConfig.modelName").Str(),
		Cwd: locate.EditorPath(get("workspaceIdentifier.uri")), Parent: get("subagentInfo.parentComposerId").Str(),
	}
	emit.MarkSubagent(&s)
	named := s.Cwd
	if named == "" {
		s.Cwd = c.folder(cmp.Or(s.Parent, id))
	}
	c.o.Session(s)
	return named
}

// folder finds the workspace that lists a session. Once all have been looked
// through, a new session can only be in one that was written lately.
func (c *ideDatabase) folder(session string) string {
	if c.folders != nil {
		return c.folders[session]
	}
	c.folders = map[string]string{}
	storage := filepath.Join(c.o.Path, "../../workspaceStorage")
	entries, _ := os.ReadDir(storage) // a copy of the database has none beside it
	written := map[string]int64{}
	for _, entry := range entries {
		database := filepath.Join(storage, entry.Name(), "state.vscdb")
		written[database] = max(disk.ChangedAt(database), disk.ChangedAt(database+"-wal"))
	}
	databases := slices.SortedFunc(maps.Keys(written), func(a, b string) int { return cmp.Or(cmp.Compare(written[a], written[b]), cmp.Compare(a, b)) })
	if !c.first {
		databases = databases[max(0, len(databases)-8):]
	}
	for _, database := range databases {
		folder := locate.WorkspaceFolder(filepath.Dir(database))
		provider.ReadDatabase(database, func(db *provider.DB) {
			for row := range db.Rows(`SELECT value FROM ItemTable WHERE key = 'composer.composerData' OR key GLOB 'workbench.panel.composerChatViewPane*'`) {
				value := provider.ParseJSON(row.Text("value"))
				for _, composer := range value.Get("allComposers").Items() {
					c.folders[composer.Get("composerId").Str()] = folder
				}
				for _, id := range value.Get("selectedComposerIds").Items() {
					c.folders[id.Str()] = folder
				}
				for view := range value.Fields() {
					c.folders[strings.TrimPrefix(view, "workbench.panel.aichat.view.")] = folder
				}
			}
		})
	}
	return c.folders[session]
}
