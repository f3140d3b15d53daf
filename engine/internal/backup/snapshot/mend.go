package snapshot

import (
	"context"
	"errors"

	"ctx/engine/internal/archive"
	"ctx/segment/storage/blob"
)

// Mended says what Mend did.
type Mended struct {
	Packs  []string // put back, byte for byte
	Ledger bool     // it was put together from the copies'
	// Base is set if damage remains. It is the longest whole history, to start again from.
	Base *archive.Copy
}

// Mend repairs from the copies what it can of the store, in place. The caller holds the lock.
func (k Keeper) Mend(ctx context.Context) (done Mended, err error) {
	entries, err := k.List()
	if err != nil {
		return done, err
	}
	done.Packs, done.Base, err = k.Store.Mend(ctx, Paths(entries))
	switch {
	case errors.Is(err, archive.ErrLost), errors.Is(err, blob.ErrCorrupt):
		done.Base = archive.EmptyCopy()
	case err != nil:
		return done, err
	case done.Base == nil:
		done.Ledger, err = k.mendLedger(ctx)
		return done, err
	}
	for _, entry := range entries {
		c, err := k.Open(entry)
		if base := done.Base; err == nil && (base.Store == "" || c.Store == base.Store) && c.Records() > base.Records() && c.Verify(ctx, archive.Deep) == nil {
			done.Base = c
		}
	}
	return done, nil
}

func (k Keeper) mendLedger(ctx context.Context) (wasDamaged bool, err error) {
	m, err := k.Store.Manifest()
	if err != nil {
		return false, err
	}
	if _, err := k.Store.Ledger(&m); !errors.Is(err, blob.ErrCorrupt) {
		return false, err
	}
	return true, k.Store.ReplaceLedger(ctx, k.Ledger())
}
