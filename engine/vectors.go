package engine

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
	"sync"

	"github.com/RoaringBitmap/roaring/v2"

	"ctx/engine/config"
	"ctx/engine/core"
	"ctx/engine/semantic"
	"ctx/segment/shelf"
	"ctx/vector/encoder"
)

func (e *Engine) modelsDir() string { return filepath.Join(e.root, "models") }

func specOf(c config.Semantic) encoder.Spec {
	return encoder.Spec{Model: cmp.Or(c.Model, encoder.Default), Pooling: c.Pooling, QueryPrefix: c.QueryPrefix, PassagePrefix: c.PassagePrefix}
}

// InstallModel switches on search by meaning. The model is a hub name or a
// local folder, and becomes the setting; if empty, it is the one already set.
// This is the only call that uses the network.
func (e *Engine) InstallModel(ctx context.Context, model string) (err error) {
	defer e.exit(&err)
	if err := e.store.Check(); err != nil {
		return err
	}
	c, err := e.settings()
	if err != nil {
		return err
	}
	if info, err := os.Stat(e.abs(model)); model != "" && err == nil && info.IsDir() {
		model = e.abs(model)
	}
	c.Semantic.Model = cmp.Or(model, c.Semantic.Model)
	if err := encoder.Install(ctx, e.opts.FS, e.modelsDir(), specOf(c.Semantic), e.progress("downloading the model", true)); err != nil {
		return err
	}
	if model != "" {
		_, err = config.Set(e.opts.FS, e.root, "semantic", "model", model)
	}
	return err
}

// model returns the model that is set, or ErrNoModel.
func (e *Engine) model() (*encoder.Model, error) {
	c, err := e.settings()
	if err != nil {
		return nil, err
	}
	return e.modelOf(c.Semantic)
}

func (e *Engine) modelOf(c config.Semantic) (*encoder.Model, error) {
	e.mu.Lock()
	defer e.mu.Unlock()
	spec := specOf(c)
	if model := e.models[spec]; model != nil {
		return model, nil
	}
	model, err := encoder.Open(e.modelsDir(), spec)
	if err != nil {
		return nil, err
	}
	if e.models == nil {
		e.models = map[encoder.Spec]*encoder.Model{}
	}
	e.models[spec] = model
	return model, nil
}

// vectorSide is what a search needs to rank by meaning.
type vectorSide struct {
	set      *semantic.Set
	coverage Coverage
	query    func() ([]float32, error) // waits for the query's vector
}

// openVectors starts to embed the query, which goes on while keywords are looked up.
func (e *Engine) openVectors(g *core.Generation, settings config.Semantic, query string) (*vectorSide, error) {
	model, err := e.modelOf(settings)
	if err != nil {
		return nil, err
	}
	side := &vectorSide{query: sync.OnceValues(func() ([]float32, error) { return model.Query(query) })}
	go side.query() //nolint:errcheck // the search asks for the result again
	if side.set, err = semantic.Open(vectors{e}.shelf(), g, model.ID()); err != nil {
		side.close()
		return nil, err
	}
	side.coverage = coverageOf(g, side.set)
	return side, nil
}

func (v *vectorSide) close() {
	_, _ = v.query() // the model must not be in use once the search has returned
	if v.set != nil {
		v.set.Close()
	}
}

// vectors is the product behind search by meaning.
type vectors struct{ e *Engine }

func (vectors) name() string { return Semantic }

func (v vectors) shelf() shelf.Shelf { return semantic.Shelf(v.e.opts.FS, v.e.root) }

func (v vectors) clear(ctx context.Context) error { return v.shelf().Clear(ctx) }

func (v vectors) purge(ctx context.Context, store string, docs *roaring.Bitmap) error {
	return semantic.Purge(ctx, v.shelf(), store, docs)
}

func (v vectors) catchUp(ctx context.Context) error {
	model, err := v.e.model()
	if errors.Is(err, ErrNoModel) {
		return nil
	} else if err != nil {
		return err
	}
	return semantic.Builder{Store: v.e.store, Shelf: v.shelf(), Model: model, Progress: v.e.progress("embedding", false)}.CatchUp(ctx)
}

func (v vectors) coverage(g *core.Generation) Coverage {
	c := Coverage{Name: Semantic}
	model, err := v.e.model()
	if errors.Is(err, ErrNoModel) {
		return c
	}
	var set *semantic.Set
	if err == nil {
		set, err = semantic.Open(v.shelf(), g, model.ID())
	}
	if err != nil {
		return unusable(Semantic, err)
	}
	defer set.Close()
	c = coverageOf(g, set)
	if settings, err := v.e.settings(); err == nil {
		c.Detail = specOf(settings.Semantic).Model
	}
	return c
}

func coverageOf(g *core.Generation, set *semantic.Set) Coverage {
	pending, total := set.Pending(g)
	return Coverage{Name: Semantic, Enabled: true, Covered: total - pending.GetCardinality(), Total: total}
}
