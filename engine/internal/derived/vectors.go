package derived

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"

	"github.com/RoaringBitmap/roaring/v2"

	"ctx/engine/internal/archive"
	"ctx/engine/internal/config"
	"ctx/engine/internal/derived/semantic"
	"ctx/segment/storage/shelf"
	"ctx/vector/encoder"
)

// ModelsDir is the folder of the installed models.
func (ps *Products) ModelsDir() string { return filepath.Join(ps.Path, "models") }

func specOf(c config.Semantic) encoder.Spec {
	return encoder.Spec{Model: cmp.Or(c.Model, encoder.Default), Pooling: c.Pooling, QueryPrefix: c.QueryPrefix, PassagePrefix: c.PassagePrefix}
}

// InstallModel switches on search by meaning. The model is a hub name or a
// local folder, and becomes the setting; if empty, it is the one already set.
// This is the only call that uses the network.
func (ps *Products) InstallModel(ctx context.Context, model string) (err error) {
	if err := ps.Store.Check(); err != nil {
		return err
	}
	c, err := ps.Settings()
	if err != nil {
		return err
	}
	if info, err := os.Stat(ps.Abs(model)); model != "" && err == nil && info.IsDir() {
		model = ps.Abs(model)
	}
	c.Semantic.Model = cmp.Or(model, c.Semantic.Model)
	if err := encoder.Install(ctx, ps.FS, ps.ModelsDir(), specOf(c.Semantic), ps.Progress("downloading the model", true)); err != nil {
		return err
	}
	if model != "" {
		_, err = config.Set(ps.FS, ps.Path, "semantic", "model", model)
	}
	return err
}

// Model returns the model that is set, or ErrNoModel.
func (ps *Products) Model() (*encoder.Model, error) {
	c, err := ps.Settings()
	if err != nil {
		return nil, err
	}
	return ps.modelOf(c.Semantic)
}

func (ps *Products) modelOf(c config.Semantic) (*encoder.Model, error) {
	ps.mu.Lock()
	defer ps.mu.Unlock()
	spec := specOf(c)
	if model := ps.models[spec]; model != nil {
		return model, nil
	}
	model, err := encoder.Open(ps.ModelsDir(), spec)
	if err != nil {
		return nil, err
	}
	if ps.models == nil {
		ps.models = map[encoder.Spec]*encoder.Model{}
	}
	ps.models[spec] = model
	return model, nil
}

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
		c.Detail = specOf(settings.Semantic).Model
	}
	return c
}

func coverageOf(g *archive.Generation, set *semantic.Set) Coverage {
	pending, total := set.Pending(g)
	return Coverage{Name: Semantic, Enabled: true, Covered: total - pending.GetCardinality(), Total: total}
}
