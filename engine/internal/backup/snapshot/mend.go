package snapshot

import (
	"context"
	"errors"

	"ctx/engine/internal/archive"
	"ctx/engine/internal/archive/pack"
	"ctx/segment/storage/blob"
)

// Mended says what Mend did.
type Mended struct {
	Packs  []string // put back, byte for byte
	Ledger bool     // the ledger was damaged, and was put together from those of the copies
	// Base is set if damage remains. It is the longest whole history, to start again from.
	Base *archive.Copy
}

// Mend repairs from the copies what it can of the store, in place. The caller holds the lock.
func (mg Manager) Mend(ctx context.Context) (done Mended, err error) {
	entries, err := mg.List()
	if err != nil {
		return done, err
	}
	done.Packs, done.Base, err = mg.Store.Mend(ctx, Paths(entries))
	switch {
	case errors.Is(err, archive.ErrLost), errors.Is(err, blob.ErrCorrupt):
		done.Base = archive.EmptyCopy()
	case err != nil:
		return done, err
	case done.Base == nil:
		done.Ledger, err = mg.mendLedger(ctx)
		return done, err
	}
	for _, entry := range entries {
		c, err := mg.Open(entry)
		if base := done.Base; err == nil && (base.Store == "" || c.Store == base.Store) &&
			c.Records() > base.Records() && c.Verify(ctx, pack.Deep) == nil {
			done.Base = c
		}
	}
	return done, nil
}

func (mg Manager) mendLedger(ctx context.Context) (wasDamaged bool, err error) {
	m, err := mg.Store.Manifest()
	if err != nil {
		return false, err
	}
	if _, err := mg.Store.Ledger(&m); !errors.Is(err, blob.ErrCorrupt) {
		return false, err
	}
	return true, mg.Store.ReplaceLedger(ctx, mg.Ledger())
}
