// Package forget decides what to erase, lists it, and has package erase carry that out.
package forget

import (
	"context"
	"slices"
	"strings"

	"ctx/engine/internal/fault"
	"ctx/engine/internal/forget/erase"
	"ctx/engine/internal/forget/ledger"
	"ctx/engine/internal/ingest"
	"ctx/engine/internal/mask"
	"ctx/engine/internal/query"
	"ctx/engine/internal/root"
)

// Forgetter forgets in one data root.
type Forgetter struct {
	*root.Root
	mask.Masker
	Eraser   *erase.Eraser
	Importer *ingest.Importer
	Reader   *query.Reader
}

// MaxText is the longest text to forget, in bytes.
const MaxText = ledger.MaxText

// Request names what to erase: sessions, a workspace, a text or a credential.
type Request struct {
	Sessions  []string
	Workspace string
	// Text is also matched in another case, spacing or Unicode form, under escapes, and across a note's sections.
	Text string
	// Secret is an id from Secrets. A common value, such as "postgres", is erased only where it is
	// recognised as a credential.
	Secret string
}

// Validate checks the request without touching storage.
func (r Request) Validate() error {
	given := slices.DeleteFunc([]string{strings.Join(r.Sessions, ""), r.Workspace, r.Text, r.Secret}, func(s string) bool { return s == "" })
	if len(given) != 1 {
		return fault.New(fault.ErrInvalid, "name exactly one of a session, a workspace, a text or a secret to forget")
	}
	if err := ledger.CheckText(strings.TrimSpace(r.Text)); err != nil && r.Text != "" {
		return fault.New(fault.ErrInvalid, "%v", err)
	}
	return nil
}

// Forget erases what a plan names from Core, from all that is derived, and from
// the root's snapshots and pre-restore copies. No import or restore brings it
// back. If it is interrupted, the next import or snapshot finishes it.
func (fg *Forgetter) Forget(ctx context.Context, plan Plan) (err error) {
	if plan.entries == nil {
		return fault.New(fault.ErrInvalid, "the plan was not made by PlanForget")
	}
	if err := fg.WithCopies(ctx, func() error { return fg.Eraser.Erase(ctx, plan.entries) }); err != nil {
		return err
	}
	return fg.Eraser.CheckErased()
}
