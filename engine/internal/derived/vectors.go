package derived

import (
	"context"
	"errors"

	"ctx/engine/internal/archive"
	"ctx/engine/internal/derived/lifecycle"
	"ctx/engine/internal/derived/semantic"
	"ctx/vector"
	"ctx/vector/encoder"
)

// vectors is the product behind search by meaning.
type vectors struct {
	lifecycle.Index[*vector.File] // of no model yet, which is enough to clear or purge it
	products                      *Products
}

func (ps *Products) vectors() vectors { return vectors{semantic.Index(ps.FS, ps.Path, ""), ps} }

// vectorsOf returns the vectors that a model makes.
func (ps *Products) vectorsOf(model *encoder.Model) lifecycle.Index[*vector.File] {
	return semantic.Index(ps.FS, ps.Path, model.ID())
}

func (v vectors) CatchUp(ctx context.Context) error {
	model, err := v.products.Model()
	if errors.Is(err, encoder.ErrNotInstalled) {
		return nil
	}
	if err != nil {
		return err
	}
	return semantic.CatchUp(ctx, v.products.vectorsOf(model), v.products.Store, model, v.products.Progress("embedding", false))
}

func (v vectors) Coverage(g *archive.Generation) Coverage {
	c := Coverage{Name: Semantic}
	model, err := v.products.Model()
	if errors.Is(err, encoder.ErrNotInstalled) {
		return c
	}
	var set *semantic.Set
	if err == nil {
		set, err = v.products.vectorsOf(model).Open(g)
	}
	if err != nil {
		return Unusable(Semantic, err)
	}
	defer set.Close()
	c = coverageOf(g, set)
	if settings, err := v.products.Settings(); err == nil {
		c.Detail = v.products.specOf(settings.Semantic).Model
	}
	return c
}

func coverageOf(g *archive.Generation, set *semantic.Set) Coverage {
	pending, total := set.Pending(g)
	return Coverage{Name: Semantic, Enabled: true, Covered: total - pending.GetCardinality(), Total: total}
}
