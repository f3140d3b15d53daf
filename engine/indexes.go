package engine

import (
	"context"

	"ctx/engine/internal/upkeep"
)

// ValidateProduct checks the name that Rebuild takes.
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

// Rebuild makes one derived product again, or all if only is empty. It reads
// Core's packs and nothing else, so it also repairs them.
func (e *Engine) Rebuild(ctx context.Context, only string) (err error) {
	defer e.exit(&err)
	return e.upkeep.Rebuild(ctx, only)
}

// Build brings one derived product up to date. The daemon runs its command with
// --build PRODUCT to have this done in a process of lower priority.
func (e *Engine) Build(ctx context.Context, product string) (err error) {
	defer e.exit(&err)
	return e.upkeep.Build(ctx, product)
}

// Wait returns once all that the sources hold now is in Core and in everything
// derived, and a daemon has done its merges and its snapshot.
func (e *Engine) Wait(ctx context.Context) (err error) {
	defer e.exit(&err)
	return e.upkeep.Wait(ctx)
}

// Mode returns the index mode, config.Auto or config.Manual.
func (e *Engine) Mode(ctx context.Context) (mode string, err error) {
	defer e.exit(&mode, &err)
	return e.upkeep.Mode(ctx)
}

// SetMode changes the index mode.
func (e *Engine) SetMode(ctx context.Context, mode string) (err error) {
	defer e.exit(&err)
	return e.upkeep.SetMode(ctx, mode)
}
