package syncer

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"ctx/engine/internal/archive"
	"ctx/engine/internal/syncer/bundle"
	"ctx/engine/internal/syncer/remote"
	"ctx/engine/record"
)

// This file deals with the bundles that are gone, damaged or no longer needed.

// replaced returns, by name, a sound bundle that makes another needless.
func (l *link) replaced() map[string]string {
	by := map[string]string{}
	for name, b := range l.state.Bundles {
		if !l.isSound(name) || b.Stale {
			continue
		}
		for _, old := range b.Replaces {
			by[old] = name
		}
		for _, old := range b.Mends {
			if !l.isSound(old) { // one that turns up whole is merged like any other
				by[old] = name
			}
		}
	}
	return by
}

// heirOf returns a sound bundle that stands for one which is not, or nil.
func (l *link) heirOf(lost *known) *known {
	for name, b := range l.state.Bundles {
		if b.Covers.Has(lost.Place) && l.isSound(name) && !b.Stale {
			return b
		}
	}
	return nil
}

// noteLosses drops the bundles that have an heir, and dates the loss of the others.
//
// An heir is not trusted to hold all that it stands for. It was merged, so it is
// known which records it holds, and any that it lacks are sent again.
func (l *link) noteLosses(ctx context.Context) error {
	s := l.state
	maps.DeleteFunc(s.Damaged, func(name string, _ *damaged) bool {
		_, isListed := l.listed[name]
		return !isListed
	})
	for name, b := range s.Bundles {
		if l.isSound(name) {
			b.Lost = time.Time{}
			continue
		}
		heir := l.heirOf(b)
		if heir == nil {
			if b.Lost.IsZero() {
				b.Lost = time.Now()
			}
			continue
		}
		err := l.View(ctx, func(g *archive.Generation) error {
			heir.Records.Or(g.Descriptive(&b.Records.Bitmap))
			return nil
		})
		if err != nil {
			return err
		}
		delete(s.Bundles, name)
		s.Sent = 0
	}
	return nil
}

// isGivenUp reports a lost bundle whose records are to be sent again. The daemon
// waits first: a folder that another program carries may show a deletion before its cause.
func (l *link) isGivenUp(b *known) bool {
	return !b.Lost.IsZero() && (!l.unattended || time.Since(b.Lost).Abs() > patience)
}

// prepareWriteOff stops a write-off that would delete bundles which only look damaged. It gives up the quiet machines.
func (l *link) prepareWriteOff(context.Context) error {
	if !l.WriteOff {
		return nil
	}
	for name, damage := range l.state.Damaged {
		if l.isShared {
			return errors.New("nothing was written off: " + otherKey)
		} else if damage.Denied {
			return fmt.Errorf("nothing was written off: %s may be whole, but this account may not read it", name)
		}
	}
	maps.DeleteFunc(l.state.Heard, func(_ record.ID, heard time.Time) bool { return hasGoneQuiet(heard) })
	return nil
}

// claims returns what the last bundle of a push is to say of lost ones, given the records that were not sent.
func (l *link) claims(isWithheld func(*known) bool) (h bundle.Header) {
	s := l.state
	for name, b := range s.Bundles {
		if l.isGivenUp(b) && (l.WriteOff || !b.Stale && !b.LeftOut && !isWithheld(b)) {
			h.Mends = slices.Concat(h.Mends, []string{name}, b.Mends)
			h.Covers = h.Covers.With(b.Span()).With(b.Covers...)
		}
	}
	replaced := l.replaced()
	for name, damage := range s.Damaged {
		switch {
		case replaced[name] != "" || slices.Contains(h.Mends, name):
		case l.WriteOff:
			h.Mends = append(h.Mends, name)
		case !damage.Asked:
			h.Wants = append(h.Wants, name)
		}
	}
	if l.WriteOff {
		h.Covers = h.Covers.With(l.gaps()...)
	}
	return h
}

// gaps returns the places in chains that no bundle known here fills.
func (l *link) gaps() bundle.Spans {
	var places, covers []bundle.Span
	sums := map[string]bool{}
	for _, b := range l.state.Bundles {
		places, covers, sums[b.Sum] = append(places, b.Span()), append(covers, b.Covers...), true
	}
	covered := bundle.Spans{}.With(covers...)
	gaps := covered.With(places...).Gaps()
	// In a forked chain the place may be filled, but from the other branch.
	for _, b := range l.state.Bundles {
		if before := (bundle.Place{Chain: b.Chain, Number: b.Number - 1}); before.Number > 0 && !sums[b.Previous] && !covered.Has(before) {
			gaps = gaps.With(before.Span())
		}
	}
	return gaps
}

// sweep deletes the bundles that others have replaced, once those have been read back, and what killed uploads left.
func (l *link) sweep(ctx context.Context) error {
	const abandonedAfter = 24 * time.Hour
	isReadBack := map[string]bool{}
	for old, heir := range l.replaced() {
		if _, isListed := l.listed[old]; !isListed {
			continue
		}
		if !isReadBack[heir] {
			b, err := l.read(ctx, heir)
			if err != nil {
				return err
			}
			isReadBack[heir] = b != nil
		}
		if !isReadBack[heir] {
			continue
		}
		if err := l.remote.Delete(ctx, old); err != nil {
			return err
		}
		delete(l.listed, old)
	}
	for _, o := range l.unfinished {
		if time.Since(o.Modified) > abandonedAfter {
			if err := l.remote.Delete(ctx, o.Name); err != nil {
				return err
			}
		}
	}
	return l.noteLosses(ctx)
}

// dropPending removes what is left of a bundle of ours that was never stored.
func (l *link) dropPending(ctx context.Context) error {
	if l.state.Pending == "" {
		return nil
	}
	if err := l.remote.Delete(ctx, l.state.Pending+remote.Unfinished); err != nil {
		return err
	}
	if _, isListed := l.listed[l.state.Pending]; isListed { // but damaged, and its records are still to be sent
		if err := l.remote.Delete(ctx, l.state.Pending); err != nil {
			return err
		}
		delete(l.listed, l.state.Pending)
		delete(l.state.Damaged, l.state.Pending)
	}
	l.state.Pending = ""
	return nil
}
