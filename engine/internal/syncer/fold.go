package syncer

import (
	"context"
	"slices"

	"ctx/engine/internal/archive"
	"ctx/engine/internal/archive/pack"
	"ctx/segment/storage/blob"
	"ctx/segment/storage/shelf"
)

// foldTiers keeps a machine to a few dozen small bundles, and sends each byte of them again two or three times.
var foldTiers = shelf.Tiers{Fanout: 16, Floor: 16 << 10, Sealed: 1 << 20}

// fold makes one bundle of a run of this root's small ones. Only those of one store
// can be folded, because each store numbers a session's events in its own way.
func (l *link) fold(ctx context.Context) error {
	if !l.wrote {
		return nil
	}
	replaced := l.replaced()
	names := l.sound(func(b *known) bool { return b.Ours && l.isClean(b) })
	names = slices.DeleteFunc(names, func(name string) bool { return replaced[name] != "" })
	sizes := make([]int64, len(names))
	for i, name := range names {
		sizes[i] = l.listed[name].Size
	}
	from, to := foldTiers.Pick(sizes)
	if from == to {
		return nil
	}
	headers, packs, err := l.download(ctx, names[from:to], "folding")
	if err != nil || len(headers) < to-from {
		return err
	}
	scratch, err := l.scratch()
	if err != nil {
		return err
	}
	parcel, err := archive.Fold(scratch, slices.DeleteFunc(packs, func(p pack.Part) bool { return p.Records == 0 }))
	if err != nil {
		return err
	}
	if parcel.Records > 0 {
		defer scratch.Discard(blob.Draft{Path: parcel.Path()})
	}
	return l.replace(ctx, headers, parcel, nil)
}
