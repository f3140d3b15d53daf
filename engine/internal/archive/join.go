package archive

import (
	"context"

	"ctx/engine/internal/archive/join"
	"ctx/engine/record"
)

// Join makes one session of each conversation that the store has more than once.
func (s *Store) Join(ctx context.Context) error {
	return Retry(ctx, func() error {
		var chats [][]uint64
		err := s.View(func(g *Generation) error {
			chats = join.Pending(g.Reader)
			return nil
		})
		if err != nil || len(chats) == 0 {
			return err
		}
		return s.Write(func(w *Writer) error {
			for _, sessions := range chats {
				join.Joiner{History: w.base.Reader, Ledger: w.ledger, Disk: w.disk, Put: w.Put, Revise: w.revise}.Chat(sessions)
				if !w.Full() {
					continue
				}
				if err := w.Commit(ctx); err != nil {
					return err
				}
			}
			return w.Commit(ctx)
		})
	})
}

// revise stores a stored event's next revision.
func (w *Writer) revise(id record.ID, revision uint32, e *record.Event) {
	w.add(record.Record{ID: id, Revision: revision, Body: e}, e.Sequence)
}
