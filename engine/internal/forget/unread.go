package forget

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/RoaringBitmap/roaring/v2"

	"ctx/engine/internal/archive"
	"ctx/engine/internal/archive/schema"
	"ctx/engine/internal/forget/ledger"
	"ctx/engine/record"
)

// unreadEntries returns ledger entries for the sources that no reader understood, and that ran
// in a folder of one of a workspace's sessions.
func unreadEntries(g *archive.Generation, going []*record.Session) (entries []ledger.Entry) {
	var folders []string // as values in JSON
	for _, s := range going {
		quoted, _ := json.Marshal(s.Cwd) // a string always encodes
		if s.Cwd != "" && !slices.Contains(folders, string(quoted)) {
			folders = append(folders, string(quoted))
		}
	}
	isRaw := func(c schema.Class) bool { return c.Kind() == record.KindRaw }
	for doc := range roaring.Values(g.Where(isRaw)) {
		raw, ok := g.Record(doc).Body.(*record.Raw)
		if !ok {
			continue
		}
		cursor := g.Cursor(raw.Source.Key())
		isNamed := func(folder string) bool { return strings.Contains(raw.Data, folder) }
		if raw.Session.IsZero() && cursor != nil && cursor.Events == 0 && slices.ContainsFunc(folders, isNamed) {
			entries = append(entries, ledger.Entry{Source: raw.Source})
		}
	}
	return entries
}
