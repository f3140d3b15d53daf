package engine

import (
	"context"

	"ctx/engine/internal/upkeep"
)

// ValidateProduct checks the name of an index, as Rebuild takes it: Lexical, Semantic, Attribution, or "" for all.
func ValidateProduct(only string) error { return upkeep.ValidateProduct(only) }

// InstallModel switches on search by meaning. The model is a hub name or a
// local folder, and becomes the setting; if empty, it is the one already set.
// This is the only call that uses the network.
func (e *Engine) InstallModel(ctx context.Context, model string) (err error) {
	defer e.exit(&err)
	return e.products.InstallModel(ctx, model)
}

// Complete brings everything that is derived up to date with Core.
func (e *Engine) Complete(ctx context.Context) (err error) {
	defer e.exit(&err)
	return e.upkeep.Complete(ctx)
}

// Rebuild builds the index named by only again, or every index if only is empty. It reads nothing
// but Core's packs, so it also repairs a damaged index.
func (e *Engine) Rebuild(ctx context.Context, only string) (err error) {
	defer e.exit(&err)
	return e.upkeep.Rebuild(ctx, only)
}

// Wait returns once all that the sources hold now is in Core and in everything
// derived, and any merges and snapshot that were due are done.
func (e *Engine) Wait(ctx context.Context) (err error) {
	defer e.exit(&err)
	return e.upkeep.Wait(ctx)
}

// Mode returns the index mode, "auto" or "manual".
func (e *Engine) Mode(ctx context.Context) (mode string, err error) {
	defer e.exit(&mode, &err)
	return e.upkeep.Mode(ctx)
}

// SetMode changes the index mode. In manual mode no daemon runs once it returns.
func (e *Engine) SetMode(ctx context.Context, mode string) (err error) {
	defer e.exit(&err)
	return e.upkeep.SetMode(ctx, mode)
}
