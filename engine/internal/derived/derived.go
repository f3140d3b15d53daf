// Package derived lists the indexes that are made from the store and may trail it: vectors and attribution.
// Package lifecycle, beneath it, does all that they have in common, and says how to add one.
package derived

import (
	"context"
	"errors"
	"sync"

	"github.com/RoaringBitmap/roaring/v2"

	"ctx/engine/internal/archive"
	"ctx/engine/internal/root"
	"ctx/engine/internal/rootfiles"
	"ctx/engine/remedy"
	"ctx/vector/encoder"
)

// Products is the derived indexes of one data root, and the models that they need.
type Products struct {
	*root.Root

	mu     sync.Mutex
	models map[encoder.Spec]*encoder.Model
}

// Close releases the models. No call may be under way.
func (ps *Products) Close() {
	for _, model := range ps.models {
		model.Close()
	}
	ps.models = nil
}

// The names of the indexes. Lexical, the keyword index, is published with Core itself, and so is not a Product.
const (
	Lexical     = rootfiles.Lexical
	Semantic    = rootfiles.Semantic
	Attribution = rootfiles.Attribution
)

// Product is a derived index as upkeep, forget and the health checks see it. Every method but
// CatchUp and Coverage comes from embedding a lifecycle.Index.
type Product interface {
	Name() string
	// CatchUp brings it up to date. It does nothing for one that is switched off.
	CatchUp(ctx context.Context) error
	// Coverage says how much of a generation it has taken in.
	Coverage(g *archive.Generation) Coverage
	// Clear drops it without opening it.
	Clear(ctx context.Context) error
	// Purge erases at least what was made from some of a store's records.
	Purge(ctx context.Context, store string, docs *roaring.Bitmap) error
	// IsDamage reports whether err says that it must be cleared and built again.
	IsDamage(err error) bool
}

// All lists the products, the quickest to build first.
func (ps *Products) All() []Product { return []Product{ps.facts(), ps.vectors()} }

// Names returns the name of every index that can be rebuilt.
func Names() []string {
	names := []string{Lexical}
	for _, p := range (&Products{Root: new(root.Root)}).All() {
		names = append(names, p.Name())
	}
	return names
}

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

// Unusable is the coverage of a product that failed to open.
func Unusable(name string, cause error) Coverage {
	return Coverage{Name: name, Enabled: true, Problem: cause.Error(), cause: cause}
}

// Cause returns the error behind Problem, or nil.
func (c Coverage) Cause() error { return c.cause }

// Remedy says what to do about Problem.
func (c Coverage) Remedy() remedy.Remedy {
	if errors.Is(c.cause, encoder.ErrDamaged) {
		return remedy.InstallModel.Remedy()
	}
	return remedy.Rebuild.On(c.Name)
}

// Complete reports that there is nothing left to do.
func (c Coverage) Complete() bool { return !c.Enabled || c.Problem == "" && c.Covered >= c.Total }
