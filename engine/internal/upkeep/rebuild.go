package upkeep

import (
	"context"

	"ctx/engine/internal/archive"
	"ctx/engine/internal/daemon"
	"ctx/engine/internal/derived"
	"ctx/engine/internal/fault"
)

// Complete brings everything that is derived up to date with Core.
func (up *Upkeep) Complete(ctx context.Context) (err error) {
	if err := up.Eraser.Resume(ctx); err != nil {
		return err
	}
	defer daemon.PauseBuilds(up.Path)()
	if err := up.completeOriginals(ctx); err != nil { // first, since the products cover their records too
		return err
	}
	for _, p := range up.Products.All() {
		if err := p.CatchUp(ctx); err != nil {
			return err
		}
	}
	return nil
}

// ValidateProduct checks the name that Rebuild takes.
func ValidateProduct(only string) error {
	return fault.OneOf("product", only, derived.Names()...)
}

// Rebuild builds the index named by only again, or every index if only is empty. It reads nothing
// but Core's packs, so it also repairs a damaged index.
func (up *Upkeep) Rebuild(ctx context.Context, only string) (err error) {
	if err := ValidateProduct(only); err != nil {
		return err
	}
	if err := up.Store.Check(); err != nil {
		return err
	}
	if only == derived.Semantic {
		if _, err := up.Products.Model(); err != nil {
			return err
		}
	}
	defer daemon.PauseBuilds(up.Path)()
	if only == "" || only == derived.Lexical {
		if err := up.RebuildLexical(ctx); err != nil {
			return err
		}
	}
	// The products read Core through the keyword index, which a view brings up to this version.
	if err := up.View(ctx, func(*archive.Generation) error { return nil }); err != nil {
		return err
	}
	if err := up.Eraser.Resume(ctx); err != nil {
		return err
	}
	for _, p := range up.Products.All() {
		if only != "" && only != p.Name() {
			continue
		}
		if err := p.Clear(ctx); err != nil {
			return err
		}
		if err := p.CatchUp(ctx); err != nil {
			return err
		}
	}
	return nil
}

// Build brings one derived product up to date. The daemon has this done
// in a process of lower priority.
func (up *Upkeep) Build(ctx context.Context, product string) (err error) {
	for _, p := range up.Products.All() {
		if p.Name() == product {
			return p.CatchUp(ctx)
		}
	}
	return fault.New(fault.ErrInvalid, "invalid product: %q", product)
}

// AfterWrite is the upkeep that follows a change of notes, and that no caller
// need wait for: a snapshot if one is due, and in auto mode a daemon to embed them.
// The change is safe without it, and Doctor reports what is overdue.
func (up *Upkeep) AfterWrite(ctx context.Context) {
	_ = up.Copies.SnapshotIfDue(ctx)
	if _, err := up.Products.Model(); err != nil {
		return
	}
	if _, alive := daemon.Probe(up.Path); !alive && up.wantsDaemon() {
		_, _ = up.spawnDaemon()
	}
}
