package forget

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/RoaringBitmap/roaring/v2"
	"github.com/tidwall/gjson"

	"ctx/engine/internal/archive"
	"ctx/engine/internal/archive/schema"
	"ctx/engine/internal/forget/ledger"
	"ctx/engine/record"
)

// unreadEntries returns ledger entries for lines that no reader understood, but that belong to the sessions to erase:
//
//   - A title of one of the sessions in another transcript. Claude Code names only a
//     message, which may be far from the session's end, or in a file that is gone.
//   - If the sessions are a workspace's, a source that gave no events and ran in one of their folders.
func unreadEntries(g *archive.Generation, going []*record.Session, isWorkspace bool) (entries []ledger.Entry) {
	var folders []string // as values in JSON
	for _, s := range going {
		quoted, _ := json.Marshal(s.Cwd) // a string always encodes
		if isWorkspace && s.Cwd != "" && !slices.Contains(folders, string(quoted)) {
			folders = append(folders, string(quoted))
		}
	}
	isRaw := func(c schema.Class) bool { return c.Kind() == record.KindRaw }
	for doc := range roaring.Values(g.Where(isRaw)) {
		raw, ok := g.Record(doc).Body.(*record.Raw)
		if !ok {
			continue
		}
		if isTitleOf(g, raw.Data, going) &&
			!slices.ContainsFunc(going, func(s *record.Session) bool { return s.Source == raw.Source }) {
			entries = append(entries, ledger.TextEntries(raw.Data)...)
		}
		cursor := g.Cursor(raw.Source.Key())
		isNamed := func(folder string) bool { return strings.Contains(raw.Data, folder) }
		if raw.Session.IsZero() && cursor != nil && cursor.Events == 0 && slices.ContainsFunc(folders, isNamed) {
			entries = append(entries, ledger.Entry{Source: raw.Source})
		}
	}
	return entries
}

func isTitleOf(g *archive.Generation, line string, sessions []*record.Session) bool {
	message := gjson.Get(line, "leafUuid").Str
	if message == "" || !gjson.Get(line, "summary").Exists() {
		return false
	}
	return slices.ContainsFunc(sessions, func(s *record.Session) bool {
		_, has := g.Find(record.EventID(s.Provider, s.Native, message).Key())
		return has
	})
}
