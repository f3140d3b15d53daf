package syncer

import (
	"context"
	"maps"
	"os"
	"slices"
	"time"

	"ctx/engine/internal/archive"
	"ctx/engine/internal/syncer/bundle"
)

// fetch is the first half of a sync. It changes nothing on the remote.
func (l *link) fetch(ctx context.Context) error {
	if err := l.connect(ctx); err != nil {
		return err
	}
	isSent, err := l.isSent()
	if err == nil && (!isSent || len(l.unmerged()) > 0) {
		err = l.prepareStore(ctx)
	}
	if err != nil {
		return err
	}
	if err := l.mergeAll(ctx, l.unmerged()); err != nil {
		return err
	}
	if err := l.verify(ctx); err != nil {
		return err
	}
	return l.noteLosses(ctx)
}

// unmerged returns the bundles to merge, in order.
func (l *link) unmerged() (names []string) {
	replaced := l.replaced()
	for name, listed := range l.listed {
		b, damage := l.state.Bundles[name], l.state.Damaged[name]
		isHopeless := damage != nil && damage.stamp == listed && l.unattended
		if (b == nil || b.Stale) && replaced[name] == "" && !isHopeless {
			names = append(names, name)
		}
	}
	return l.inOrder(names)
}

// A wave is the bundles that are downloaded and then merged together. A kill costs at most one.
const (
	waveBytes   = 64 << 20
	waveBundles = 32
)

func (l *link) mergeAll(ctx context.Context, names []string) error {
	if len(names) == 0 {
		return nil
	}
	var done, total, waveStart int64
	for _, name := range names {
		total += l.listed[name].Size
	}
	var wave []*opened
	var parcels []archive.Parcel
	for i, name := range names {
		l.Progress("fetching", true)(done, total)
		done += l.listed[name].Size
		b, err := l.read(ctx, name)
		if b != nil {
			var parcel archive.Parcel
			parcel, err = l.unpack(b)
			wave, parcels = append(wave, b), append(parcels, parcel)
		}
		if err == nil && (i == len(names)-1 || done-waveStart >= waveBytes || len(wave) == waveBundles) {
			err = l.merge(ctx, wave, parcels)
			wave, parcels, waveStart = nil, nil, done
		}
		if err != nil {
			return err
		}
	}
	return l.tidyStore(ctx)
}

// merge takes in a wave. If it is cut short, the next sync merges those bundles again.
func (l *link) merge(ctx context.Context, wave []*opened, parcels []archive.Parcel) error {
	var facts bundle.Facts
	for _, b := range wave {
		unite(&facts, b.Facts)
	}
	if err := l.adopt(ctx, facts); err != nil {
		return err
	}
	if slices.ContainsFunc(wave, l.isFork) {
		if err := l.Store.RenewMachine(ctx); err != nil {
			return err
		}
		if err := l.Store.NameMachine(ctx, l.name); err != nil {
			return err
		}
	}
	receipts, err := l.Store.Receive(ctx, parcels)
	if err != nil {
		return err
	}
	for i, b := range wave {
		entry := l.enter(b)
		entry.Records.Or(receipts[i].Held)
		entry.LeftOut = receipts[i].LeftOut
		l.report.Added += receipts[i].Added
		l.report.Revised += receipts[i].Revised
		_ = os.Remove(parcels[i].Path()) // the whole folder goes at the end
	}
	if err := l.followStore(ctx); err != nil {
		return err
	}
	if err := l.save(); err != nil {
		return err
	}
	if l.unattended { // the daemon has a task for the long merges
		return l.Store.Compact(ctx, archive.Quick)
	}
	return l.Store.Compact(ctx, archive.Thorough) // each record of the next wave is looked up in every segment
}

// tidyStore follows the last wave. It comes before sending, so that what it finds out goes too.
func (l *link) tidyStore(ctx context.Context) error {
	if err := l.Store.Join(ctx); err != nil {
		return err
	}
	if l.unattended { // the daemon has tasks for the rest
		return nil
	}
	if l.report.Added > 0 {
		if err := l.Store.MatchCommits(ctx); err != nil {
			return err
		}
	}
	return l.Store.Compact(ctx, archive.Thorough)
}

// isFork reports a bundle in this root's chain that it did not write: there is a copy of the root, or it was put back in time.
func (l *link) isFork(b *opened) bool {
	s := l.state
	if b.Chain != s.Head.Chain || b.Name == s.Pending || s.Bundles[b.Name] != nil {
		return false
	}
	hasPlace := func(other *known) bool { return other.Place == b.Place }
	return b.Number > s.Head.Number || slices.ContainsFunc(slices.Collect(maps.Values(s.Bundles)), hasPlace)
}

// enter notes what a bundle's header says.
func (l *link) enter(b *opened) *known {
	s := l.state
	entry := s.Bundles[b.Name]
	if entry == nil {
		entry = &known{
			Place: b.Place, Sum: b.sum, Previous: b.Previous, Machine: b.Machine,
			Replaces: b.Replaces, Mends: b.Mends, Covers: b.Covers, Ledger: b.Ledger, Bare: b.Records == 0,
		}
		entry.Facts.Or(s.numberFacts(b.Facts))
		s.Bundles[b.Name] = entry
		l.hear(b.Header)
	}
	entry.stamp, entry.Stale, entry.Suspect = l.listed[b.Name], false, false
	if b.Name == s.Pending {
		s.Head, s.Pending = head{b.Place, b.sum, b.Written}, ""
	}
	for _, name := range b.Cleared {
		if other := s.Bundles[name]; other != nil && b.Ledger == s.Ledger {
			other.Ledger = b.Ledger
		}
	}
	for _, name := range b.Wants {
		if other := s.Bundles[name]; other != nil {
			other.Suspect = true
		}
	}
	return entry
}

// hear notes a sign of life. The writer's clock may be wrong, so the bundle
// counts as no older than this root's last sync, and as not from the future.
func (l *link) hear(h bundle.Header) {
	if joined, ok := l.state.Joined[h.Machine]; !ok || h.Written.Before(joined) {
		l.state.Joined[h.Machine] = h.Written
	}
	times := []time.Time{h.Written, l.state.Synced, l.state.Heard[h.Machine]}
	l.state.Heard[h.Machine] = slices.MinFunc([]time.Time{slices.MaxFunc(times, time.Time.Compare), time.Now()}, time.Time.Compare)
}

// verify reads again the known bundles that may have changed.
func (l *link) verify(ctx context.Context) error {
	for name, b := range l.state.Bundles {
		listed, isListed := l.listed[name]
		last := b.stamp
		if damage := l.state.Damaged[name]; damage != nil {
			last = damage.stamp
		}
		if !isListed || last == listed && !b.Suspect && !l.Verify {
			continue
		}
		if _, err := l.read(ctx, name); err != nil {
			return err
		}
		b.stamp, b.Suspect = listed, false
	}
	return nil
}
