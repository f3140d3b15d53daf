package engine

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/RoaringBitmap/roaring/v2"

	"ctx/engine/core"
	"ctx/engine/daemon"
	"ctx/engine/ledger"
)

// MaxForgetText is the longest text to forget, in bytes.
const MaxForgetText = ledger.MaxText

// ForgetRequest names what to erase: sessions, a workspace, a text or a credential.
type ForgetRequest struct {
	Sessions  []string
	Workspace string
	// Text is also matched in another case, spacing or Unicode form, under escapes, and across a note's sections.
	Text string
	// Secret is an id from Secrets. A value that does not spread is erased only where it is recognised.
	Secret string
}

// Validate checks the request without touching storage.
func (r ForgetRequest) Validate() error {
	given := slices.DeleteFunc([]string{strings.Join(r.Sessions, ""), r.Workspace, r.Text, r.Secret}, func(s string) bool { return s == "" })
	if len(given) != 1 {
		return errorOf(ErrInvalid, "name exactly one of a session, a workspace, a text or a secret to forget")
	}
	if err := ledger.CheckText(strings.TrimSpace(r.Text)); err != nil && r.Text != "" {
		return errorOf(ErrInvalid, "%v", err)
	}
	return nil
}

// Forget erases what a plan names from Core, from all that is derived, and from
// the root's snapshots and pre-restore copies. No import or restore brings it
// back. If it is interrupted, the next import or snapshot finishes it.
func (e *Engine) Forget(ctx context.Context, plan ForgetPlan) (err error) {
	defer e.exit(&err)
	if plan.entries == nil {
		return errorOf(ErrInvalid, "the plan was not made by PlanForget")
	}
	if err := e.withCopies(ctx, func() error { return e.erase(ctx, plan.entries) }); err != nil {
		return err
	}
	return e.checkLeftovers()
}

// withCopies runs change under the lock on the root's copies, which a forget also holds.
func (e *Engine) withCopies(ctx context.Context, change func() error) error {
	if err := e.store.Check(); errors.Is(err, ErrForeign) || errors.Is(err, ErrNoStore) {
		return err
	}
	return e.keeper().Locked(ctx, change)
}

// erase adds to the ledger and applies all of it. The caller holds the lock on the copies.
func (e *Engine) erase(ctx context.Context, more *ledger.Ledger) error {
	defer daemon.Relieve(e.root)()
	all, err := e.store.Enter(ctx, more)
	if err != nil {
		return err
	}
	x := core.NewEraser(all)
	err = e.store.Erase(ctx, x, func(store string, changed *roaring.Bitmap) error {
		for _, p := range e.products() {
			if err := p.purge(ctx, store, changed); err != nil {
				return err
			}
		}
		return nil
	})
	if err == nil {
		err = e.keeper().Erase(ctx, x)
	}
	if err == nil {
		err = e.eraseLeftovers(ctx)
	}
	if err != nil {
		return err
	}
	return e.store.Settle(ctx, all)
}

// settle finishes a forget that was interrupted. The caller holds the lock on the copies.
func (e *Engine) settle(ctx context.Context) error {
	if unsettled, err := e.store.Unsettled(); err != nil || !unsettled {
		return err
	}
	return e.erase(ctx, ledger.New())
}

// resumeForget is settle for those who need not wait for a forget that is under way.
func (e *Engine) resumeForget(ctx context.Context) error {
	e.retryLeftovers(ctx)
	if unsettled, err := e.store.Unsettled(); err != nil || !unsettled || e.keeper().Busy() {
		return err
	}
	return e.withCopies(ctx, func() error { return e.settle(ctx) })
}
