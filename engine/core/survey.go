package core

import (
	"context"
	"errors"

	"ctx/engine/record"
)

// Found is what a ledger would take from a store.
type Found struct {
	Events   int                // revisions of events
	Others   int                // titles, unread lines and the like
	Sessions map[record.ID]bool // that hold any of those
}

// Survey says what Erase would change in the store.
func (s *Store) Survey(ctx context.Context, x *Eraser) (found Found, err error) {
	err = s.read(func(m Manifest) (damage error) {
		found = Found{Sessions: map[record.ID]bool{}}
		x.learn(s.shelf, m.Packs)
		for _, part := range m.Packs {
			for _, r := range readPack(s.shelf.Path(part.Name), part, &damage) {
				if before := r; x.apply(&r) {
					found.add(before)
				}
			}
			if damage = errors.Join(damage, ctx.Err()); damage != nil {
				break
			}
		}
		return damage
	})
	return found, err
}

func (f *Found) add(r record.Record) {
	switch body := r.Body.(type) {
	case *record.Event:
		f.Events++
		f.Sessions[body.Session] = true
	case *record.Session:
		f.Others++
		f.Sessions[r.ID] = true
	default:
		f.Others++
	}
}
