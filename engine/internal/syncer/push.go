package syncer

import (
	"context"
	"fmt"
	"os"
	"time"

	"github.com/RoaringBitmap/roaring/v2"

	"ctx/engine/internal/archive"
	"ctx/engine/internal/syncer/bundle"
	"ctx/engine/internal/syncer/remote"
)

// heartbeat is how often a machine with nothing to send writes an empty bundle, so that silence means trouble.
const heartbeat = 24 * time.Hour

// push sends every record and fact that the remote does not hold.
func (l *link) push(ctx context.Context) error {
	if err := l.dropPending(ctx); err != nil {
		return err
	}
	isSent, err := l.isSent()
	if err != nil {
		return err
	}
	hasLosses := len(l.state.Damaged) > 0 || l.WriteOff
	for _, b := range l.state.Bundles {
		hasLosses = hasLosses || l.isGivenUp(b)
	}
	if isSent && !hasLosses && !l.isQuiet() {
		return nil
	}
	err = archive.Retry(ctx, func() error {
		l.isReady = false // a conflict may be a forget that was cut short
		if err := l.prepareStore(ctx); err != nil {
			return err
		}
		return l.Store.Write(func(w *archive.Writer) error { return l.pushFrom(ctx, w) })
	})
	if err != nil {
		return err
	}
	return l.noteLosses(ctx)
}

func (l *link) isQuiet() bool { return time.Since(l.state.Head.Written).Abs() > heartbeat }

func (l *link) pushFrom(ctx context.Context, w *archive.Writer) error {
	s, g := l.state, w.Base()
	if w.Ledger().Len() != g.Forgets.Erased {
		return archive.ErrConflict
	}
	s.follow(g)
	s.Ledger = sumOf(w.Ledger())
	scratch, err := l.scratch()
	if err != nil {
		return err
	}
	records, facts := s.held(func(b *known) bool { return !l.isGivenUp(b) })
	// Facts go first: credentials must be known, and forgets applied, before the records that they bear on.
	h := bundle.Header{Facts: s.unsentFacts(g, w.Ledger(), facts), Ledger: s.Ledger}
	unsent, err := w.Send(ctx, archive.Dispatch{
		Due: s.unsent(g.Records(), records), Scratch: scratch, Progress: l.Progress("sending", false),
		Ship: func(p archive.Parcel, records *roaring.Bitmap) error {
			entry, err := l.write(ctx, h, l.nextRank(), p)
			if err != nil {
				return err
			}
			entry.Records.Or(records)
			entry.Ours = true
			h.Facts = bundle.Facts{}
			return l.save()
		},
	})
	if err != nil {
		return err
	}
	s.Local.Or(unsent.Local)
	s.Excluded.Or(unsent.Excluded)

	last := l.claims(func(b *known) bool { return b.Records.Intersects(&s.Excluded.Bitmap) })
	last.Facts = h.Facts
	if !isEmpty(last.Facts) || len(last.Mends)+len(last.Covers)+len(last.Wants) > 0 || l.isQuiet() {
		if err := l.announce(ctx, last); err != nil {
			return err
		}
	}
	s.Sent = g.Number
	return nil
}

// announce writes a bundle that has no records.
func (l *link) announce(ctx context.Context, h bundle.Header) error {
	h.Ledger = l.state.Ledger
	entry, err := l.write(ctx, h, l.nextRank(), archive.Parcel{})
	if err != nil {
		return err
	}
	entry.Ours = true
	for _, name := range h.Wants {
		l.state.Damaged[name].Asked = true
	}
	for _, name := range h.Mends {
		if l.state.Bundles[name] != nil && !l.WriteOff {
			l.report.Mended++
		}
	}
	return l.save()
}

// nextRank is higher than that of every bundle read so far. No clock has a part in it.
func (l *link) nextRank() (rank uint64) {
	for name := range l.state.Bundles {
		rank = max(rank, l.key.Rank(name))
	}
	return rank + 1
}

// write puts the next bundle of this root's chain on the remote. The caller completes its entry, and saves the state.
func (l *link) write(ctx context.Context, h bundle.Header, rank uint64, p archive.Parcel) (entry *known, err error) {
	s := l.state
	h.Name, h.Machine, h.Written, h.Records = l.key.NewName(rank), s.Machine, time.Now().UTC(), p.Records
	h.Place, h.Previous = bundle.Place{Chain: s.Head.Chain, Number: s.Head.Number + 1}, s.Head.Sum
	var packed []byte
	if p.Records > 0 {
		if packed, err = os.ReadFile(p.Path()); err != nil {
			return nil, err
		}
	}
	sealed, err := l.key.Seal(h, packed)
	if err != nil {
		return nil, err
	}
	if len(sealed) > remote.MaxObject {
		return nil, fmt.Errorf("a bundle cannot be sent: %w", remote.ErrTooLarge)
	}
	s.Pending = h.Name // or after a kill it would look like the work of a clone
	if err := l.save(); err != nil {
		return nil, err
	}
	if err := l.remote.Put(ctx, h.Name, sealed); err != nil {
		return nil, fmt.Errorf("writing a bundle: %w", err)
	}
	l.report.Sent.add(sealed)
	l.listed[h.Name], l.wrote = stamp{Size: int64(len(sealed))}, true
	return l.enter(&opened{Header: h, sum: bundle.Sum(sealed)}), nil
}
