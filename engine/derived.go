package engine

import (
	"context"
	"errors"

	"github.com/RoaringBitmap/roaring/v2"

	"ctx/engine/core"
	"ctx/engine/daemon"
)

// The products that are derived from Core.
const (
	Lexical     = "lexical"
	Semantic    = "semantic"
	Attribution = "attribution"
)

// product is something derived from Core that may trail it.
type product interface {
	// catchUp brings it up to date. It does nothing for one that is switched off.
	catchUp(ctx context.Context) error
	// clear drops it without opening it.
	clear(ctx context.Context) error
	// purge erases at least what was made from some of a store's records.
	purge(ctx context.Context, store string, docs *roaring.Bitmap) error
	coverage(g *core.Generation) Coverage
	name() string
}

// products lists them, the quickest to build first.
func (e *Engine) products() []product { return []product{facts{e}, vectors{e}} }

// Coverage says how much of Core a derived product has taken in.
type Coverage struct {
	Name    string `json:"name"`
	Enabled bool   `json:"enabled"`
	Covered uint64 `json:"covered"` // records
	Total   uint64 `json:"total"`
	Detail  string `json:"detail,omitempty"`  // such as the model's name
	Problem string `json:"problem,omitempty"` // why it cannot be used

	cause error // of Problem
}

// unusable is the coverage of a product that failed to open.
func unusable(product string, cause error) Coverage {
	return Coverage{Name: product, Enabled: true, Problem: cause.Error(), cause: cause}
}

// Remedy says what to do about Problem.
func (c Coverage) Remedy() string {
	if errors.Is(c.cause, ErrBadModel) {
		return "run `ctx setup --semantic` to install the model again"
	}
	return "run `ctx index rebuild --only " + c.Name + "`"
}

// Complete reports that there is nothing left to do.
func (c Coverage) Complete() bool { return !c.Enabled || c.Problem == "" && c.Covered >= c.Total }

// Complete brings everything that is derived up to date with Core.
func (e *Engine) Complete(ctx context.Context) (err error) {
	defer e.exit(&err)
	if err := e.resumeForget(ctx); err != nil {
		return err
	}
	defer daemon.Relieve(e.root)()
	for _, p := range e.products() {
		if err := p.catchUp(ctx); err != nil {
			return err
		}
	}
	return nil
}

// ValidateProduct checks the name that Rebuild takes.
func ValidateProduct(only string) error {
	return oneOf("product", only, Lexical, Semantic, Attribution)
}

// Rebuild makes one derived product again, or all if only is empty. It reads
// Core's packs and nothing else, so it also repairs them.
func (e *Engine) Rebuild(ctx context.Context, only string) (err error) {
	defer e.exit(&err)
	if err := ValidateProduct(only); err != nil {
		return err
	}
	if err := e.store.Check(); err != nil {
		return err
	}
	if only == Semantic {
		if _, err := e.model(); err != nil {
			return err
		}
	}
	defer daemon.Relieve(e.root)()
	if only == "" || only == Lexical {
		if err := e.rebuildLexical(ctx); err != nil {
			return err
		}
	}
	if err := e.resumeForget(ctx); err != nil {
		return err
	}
	for _, p := range e.products() {
		if only != "" && only != p.name() {
			continue
		}
		if err := p.clear(ctx); err != nil {
			return err
		}
		if err := p.catchUp(ctx); err != nil {
			return err
		}
	}
	return nil
}
