// Package sqlrows finds the rows of an agent's database that changed since the last read.
package sqlrows

import (
	"iter"
	"time"

	"github.com/klauspost/compress/zstd"

	"ctx/engine/provider"
)

// Rewritten follows a table that has a row for each session, which is
// rewritten whole at every turn.
type Rewritten struct {
	Tail   provider.Tail `json:"tail"`
	Latest string        `json:"latest,omitempty"` // the latest updated_at seen, as the table spells it
}

// Changed yields the rows that are new or were updated. Filter is the condition
// of the table's index of updated_at, which spares a walk through every row.
func (r *Rewritten) Changed(o *provider.Output, db *provider.DB, table, key, filter string) iter.Seq[provider.Row] {
	return func(yield func(provider.Row) bool) {
		for row := range db.Rows(`SELECT rowid AS n, CAST(updated_at AS TEXT) AS stamp, * FROM `+table+` WHERE rowid IN (
			SELECT rowid FROM `+table+` WHERE rowid > ?1 UNION ALL
			SELECT rowid FROM `+table+` WHERE ?1 > 0 AND (?2 = '' OR updated_at >= ?2) AND `+filter+`) ORDER BY rowid`,
			r.Tail.Advance(db, table, key), r.Latest) {
			// A time in the future would hide every change until then.
			if updated := row.Time("stamp"); updated > provider.ParseTime(r.Latest) && updated <= time.Now().UnixMilli() {
				r.Latest = row.Text("stamp")
			}
			o.Position = uint64(row.Int("n"))
			if !yield(row) {
				return
			}
		}
	}
}

// Retitle passes on the titles of the newest sessions, which agents write some
// time after the first messages. The query selects id and title.
func Retitle(o *provider.Output, db *provider.DB, query string) {
	for row := range db.Rows(query + ` ORDER BY rowid DESC LIMIT 32`) {
		o.Title(row.Text("id"), row.Text("title"))
	}
}

// AdvanceMark moves a mark, in Unix seconds, up to a row's time. A wrong clock
// must not take it into the future, where it would hide later changes.
func AdvanceMark(mark, milliseconds int64) int64 {
	return max(mark, min(milliseconds/1000, time.Now().Unix()))
}

// NewDecoder returns a decoder for rows that are compressed with zstd, each of at most 256 MB.
func NewDecoder() *zstd.Decoder {
	decoder, _ := zstd.NewReader(nil, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxMemory(256<<20)) // fails only for bad options
	return decoder
}
