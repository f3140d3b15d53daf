package pack

import (
	"iter"
	"path/filepath"

	"ctx/engine/record"
	"ctx/segment/storage/blob"
)

// Part is one file of a generation.
type Part struct {
	Name    string `json:"name"`
	Records uint32 `json:"records"`
	Size    int64  `json:"size"`
}

// PartOf describes a draft that holds so many records.
func PartOf(d blob.Draft, records uint32) Part { return Part{d.Name, records, d.Size} }

// CountRecords returns how many records some files hold.
func CountRecords(parts []Part) (n uint32) {
	for _, p := range parts {
		n += p.Records
	}
	return n
}

// IsName reports whether a file has the name of a pack.
func IsName(name string) bool { return blob.IsName(name) && filepath.Ext(name) == "."+Format.Kind }

// Records yields a pack's records, each with its stored form. One that cannot
// be read comes as an erased record, and sets *damage.
func Records(path string, part Part, damage *error) iter.Seq2[string, record.Record] {
	return func(yield func(string, record.Record) bool) {
		p, err := Open(path, part)
		if err != nil {
			*damage = err
		} else {
			defer p.Close()
		}
		for i := range part.Records {
			stored, r := string(rune(record.KindErased)), record.Record{}
			if p != nil {
				err := blob.Guard(func() error {
					data, regions := p.stored(i)
					if regions > 0 { // it has moved on from the one before
						p.Release()
					}
					r, _ = p.decode(i, data)
					stored = data
					return nil
				})
				if err != nil {
					*damage = err
				}
			}
			if !yield(stored, r) {
				return
			}
		}
	}
}
