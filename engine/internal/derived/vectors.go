package derived

import (
	"context"
	"errors"

	"github.com/RoaringBitmap/roaring/v2"

	"ctx/engine/internal/archive"
	"ctx/engine/internal/derived/semantic"
	"ctx/segment/storage/shelf"
	"ctx/vector/encoder"
)

// vectors is the product behind search by meaning.
type vectors struct{ *Products }

func (vectors) Name() string { return Semantic }

func (v vectors) shelf() shelf.Shelf { return semantic.Shelf(v.FS, v.Path) }

func (v vectors) Clear(ctx context.Context) error { return v.shelf().Clear(ctx) }

func (v vectors) Purge(ctx context.Context, store string, docs *roaring.Bitmap) error {
	return semantic.Purge(ctx, v.shelf(), store, docs)
}

func (v vectors) CatchUp(ctx context.Context) error {
	model, err := v.Model()
	if errors.Is(err, encoder.ErrNotInstalled) {
		return nil
	} else if err != nil {
		return err
	}
	return semantic.Builder{Store: v.Store, Shelf: v.shelf(), Model: model, Progress: v.Progress("embedding", false)}.CatchUp(ctx)
}

func (v vectors) Coverage(g *archive.Generation) Coverage {
	c := Coverage{Name: Semantic}
	model, err := v.Model()
	if errors.Is(err, encoder.ErrNotInstalled) {
		return c
	}
	var set *semantic.Set
	if err == nil {
		set, err = semantic.Open(v.shelf(), g, model.ID())
	}
	if err != nil {
		return Unusable(Semantic, err)
	}
	defer set.Close()
	c = coverageOf(g, set)
	if settings, err := v.Settings(); err == nil {
		c.Detail = v.specOf(settings.Semantic).Model
	}
	return c
}

func coverageOf(g *archive.Generation, set *semantic.Set) Coverage {
	pending, total := set.Pending(g)
	return Coverage{Name: Semantic, Enabled: true, Covered: total - pending.GetCardinality(), Total: total}
}
