package derived

import (
	"cmp"
	"context"
	"os"
	"path/filepath"

	"ctx/engine/internal/config"
	"ctx/engine/internal/rootfiles"
	"ctx/vector/encoder"
	"ctx/vector/hub"
)

// ModelsDir is the folder of the installed models.
func (ps *Products) ModelsDir() string { return filepath.Join(ps.Path, rootfiles.Models) }

// specOf returns the model that the settings name. If they name none it is the
// default, except in a root that was set up with the earlier default, MiniLM:
// a change of model embeds everything again, so it waits until it is asked for.
func (ps *Products) specOf(c config.Semantic) encoder.Spec {
	has := func(model string) bool { return encoder.Spec{Model: model}.IsIn(ps.ModelsDir()) }
	if c.Model == "" && !has(encoder.Default) && has(hub.MiniLM) {
		c.Model = hub.MiniLM
	}
	return encoder.Spec{
		Model:         cmp.Or(c.Model, encoder.Default),
		Pooling:       c.Pooling,
		QueryPrefix:   c.QueryPrefix,
		PassagePrefix: c.PassagePrefix,
	}
}

// fullName returns what the settings hold for a model as the user named it.
func (ps *Products) fullName(model string) string {
	if info, err := os.Stat(ps.Abs(model)); model != "" && err == nil && info.IsDir() {
		return ps.Abs(model)
	}
	switch model {
	case "multilingual":
		return hub.Granite
	case "english":
		return hub.MiniLM
	}
	return model
}

// InstallModel switches on search by meaning. The model is "multilingual",
// "english", a hub name or a local folder, and becomes the setting; if empty,
// it is the one already in use.
func (ps *Products) InstallModel(ctx context.Context, model string) (err error) {
	if err := ps.Store.Check(); err != nil {
		return err
	}
	c, err := ps.Settings()
	if err != nil {
		return err
	}
	model = ps.fullName(model)
	c.Semantic.Model = cmp.Or(model, c.Semantic.Model)
	if err := encoder.Install(ctx, ps.FS, ps.ModelsDir(), ps.specOf(c.Semantic), ps.Progress("downloading the model", true)); err != nil {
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
	spec := ps.specOf(c)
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
