package syncer

import (
	"cmp"
	"context"
	"slices"
	"time"

	"ctx/engine/internal/archive"
	"ctx/engine/internal/archive/pack"
	"ctx/engine/internal/archive/redact"
	"ctx/engine/internal/forget/ledger"
	"ctx/engine/internal/syncer/bundle"
	"ctx/segment/storage/blob"
)

// isClean reports a bundle that is known to hold nothing forgotten.
func (l *link) isClean(b *known) bool {
	return b.Bare || l.state.Ledger == 0 || b.Ledger == l.state.Ledger
}

// unchecked returns the bundles that may hold something forgotten, in order.
func (l *link) unchecked() []string {
	replaced := l.replaced()
	return slices.DeleteFunc(l.sound(func(b *known) bool { return !l.isClean(b) }), func(name string) bool { return replaced[name] != "" })
}

// scrub rewrites the bundles that hold anything forgotten, whichever machine wrote
// them. It reads them and not the store, which may lack some of what must stay.
func (l *link) scrub(ctx context.Context) error {
	names := l.unchecked()
	// The machine that forgot is most likely at it.
	if len(names) == 0 || l.unattended && time.Since(l.state.Adopted).Abs() < patience {
		return nil
	}
	forgotten, err := ledger.Load(l.Path)
	if err != nil {
		return err
	}
	forgotten, l.state.Ledger = forgotten.Portable(), sumOf(forgotten)
	scratch, err := l.scratch()
	if err != nil {
		return err
	}
	headers, packs, err := l.download(ctx, names, "erasing on the remote")
	if err != nil {
		return err
	}
	out, err := redact.New(forgotten).Rewrite(ctx, scratch, scratch, packs)
	defer scratch.Discard(out.Drafts...)
	if err := cmp.Or(err, out.Damage); err != nil {
		return err
	}
	// Events show what else must go, in titles and originals. Those come later, and so are rewritten first.
	var notice bundle.Header
	for i, old := range slices.Backward(headers) {
		if out.Packs[i] == packs[i] {
			notice.Cleared = append(notice.Cleared, old.Name)
			continue
		}
		draft := out.Drafts[slices.IndexFunc(out.Drafts, func(d blob.Draft) bool { return d.Name == out.Packs[i].Name })]
		// With the ledger, so that no machine sees records gone and sends them again.
		if err := l.replace(ctx, []bundle.Header{old}, archive.ParcelOf(draft, old.Records), forgotten.Entries()); err != nil {
			return err
		}
		l.report.Rewritten++
	}
	if len(notice.Cleared) == 0 {
		return nil
	}
	return l.announce(ctx, notice)
}

// download puts the packs of some bundles in the scratch folder. It passes over those that are gone or damaged.
func (l *link) download(ctx context.Context, names []string, stage string) (headers []bundle.Header, packs []pack.Part, err error) {
	for i, name := range names {
		l.Progress(stage, false)(int64(i), int64(len(names)))
		b, err := l.read(ctx, name)
		if err != nil {
			return nil, nil, err
		} else if b == nil {
			continue
		}
		parcel, err := l.unpack(b)
		if err != nil {
			return nil, nil, err
		}
		headers, packs = append(headers, b.Header), append(packs, parcel.Part)
	}
	return headers, packs, nil
}

// replace writes one bundle in the place of some, which are in order. sweep deletes them.
func (l *link) replace(ctx context.Context, old []bundle.Header, p archive.Parcel, forgets []ledger.Entry) error {
	h := bundle.Header{Facts: bundle.Facts{Forgets: forgets}, Ledger: l.state.Ledger}
	for _, each := range old {
		unite(&h.Facts, each.Facts)
		h.Replaces = append(h.Replaces, each.Name)
		h.Covers = h.Covers.With(each.Place.Span()).With(each.Covers...)
		h.Wants = append(h.Wants, slices.DeleteFunc(each.Wants, func(name string) bool { return l.state.Damaged[name] == nil })...)
		h.Mends = append(h.Mends, slices.DeleteFunc(each.Mends, func(name string) bool { return l.state.Damaged[name] == nil })...)
		h.Replaces = append(h.Replaces, slices.DeleteFunc(each.Replaces, func(name string) bool { return !l.isSound(name) })...)
		if each.Ledger == h.Ledger {
			h.Cleared = append(h.Cleared, slices.DeleteFunc(each.Cleared, func(name string) bool { return !l.isSound(name) })...)
		}
	}
	h.Forgets = ledger.New(h.Forgets...).Entries() // each once
	entry, err := l.write(ctx, h, l.key.Rank(old[0].Name), p)
	if err != nil {
		return err
	}
	entry.Ours = true
	for _, each := range old {
		b := l.state.Bundles[each.Name]
		entry.Records.Or(&b.Records.Bitmap)
		entry.Ours, entry.LeftOut, entry.Stale = entry.Ours && b.Ours, entry.LeftOut || b.LeftOut, entry.Stale || b.Stale
	}
	return l.save()
}
