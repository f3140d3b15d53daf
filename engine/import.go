package engine

import (
	"cmp"
	"context"
	"os"
	"slices"
	"strings"

	"ctx/engine/ingest"
	"ctx/engine/provider"
	"ctx/engine/provider/agents"
	"ctx/engine/record"
)

// ImportRequest narrows an import. The zero value reads every agent's history
// from its default places, its overrides, and wherever it was found before.
type ImportRequest struct {
	Provider string
	Path     string // a file, or a folder to search
}

// ImportReport says what an import did.
type ImportReport = ingest.Report

// Validate checks the request without touching storage.
func (r ImportRequest) Validate() error {
	_, err := providerNamed(r.Provider)
	return err
}

// providerNamed returns nil for an empty name.
func providerNamed(name string) (*provider.Provider, error) {
	if name == "" {
		return nil, nil
	}
	if p := agents.Named(strings.ToLower(name)); p != nil {
		return p, nil
	}
	var names []string
	for _, p := range agents.All() {
		names = append(names, p.Name)
	}
	return nil, oneOf("provider", name, names...)
}

// Import brings Core up to date with the agents' own files, reading only what
// is new. Trouble in a source is no error: Status reports it. It is the one
// call that lifts an exclusion which config.toml no longer lists.
func (e *Engine) Import(ctx context.Context, req ImportRequest) (report ImportReport, err error) {
	defer e.exit(&report, &err)
	return e.importAll(ctx, req, true)
}

// importAll is Import. Unless the user has asked for it, it lifts no exclusion.
func (e *Engine) importAll(ctx context.Context, req ImportRequest, asked bool) (ImportReport, error) {
	only, err := providerNamed(req.Provider)
	if err != nil {
		return ImportReport{}, err
	}
	job := ingest.Job{Complete: req == ImportRequest{}}
	job.Find = func(remembered []record.Root) ([]provider.Source, []record.Root, error) {
		if req.Path != "" {
			return findAt(only, e.abs(req.Path))
		}
		sources, roots := e.findAll(only, remembered)
		return sources, roots, nil
	}
	report, err := e.runImport(ctx, job, asked)
	if err != nil {
		return report, err
	}
	return report, e.store.MatchCommits(ctx, e.opts.Dir)
}

func (e *Engine) runImport(ctx context.Context, job ingest.Job, asked bool) (ImportReport, error) {
	job.Progress = e.progress("importing", true)
	var report ImportReport
	err := e.withCurrentIndex(ctx, func() (err error) {
		if err = e.prepareImport(ctx, asked); err == nil {
			report, err = ingest.Run(ctx, e.store, job)
		}
		return err
	})
	if err == nil && !report.Behind {
		_ = e.store.Retire(ctx) // the files do no harm where they are, and the next import tries again
	}
	return report, err
}

// rootsOf returns every place to look for a provider's history.
func (e *Engine) rootsOf(p *provider.Provider, remembered []record.Root) []string {
	paths := p.Roots(e.env)
	for _, root := range remembered {
		if root.Provider == p.Name && !slices.Contains(paths, root.Path) {
			paths = append(paths, root.Path)
		}
	}
	return paths
}

// own drops what is another agent's from the sources found in a folder that the
// user named, such as a backup of several machines.
func (e *Engine) own(p *provider.Provider, root string, found []provider.Source) []provider.Source {
	if len(found) == 0 || slices.Contains(p.Roots(e.env), root) {
		return found
	}
	return p.Own(agents.All(), root, found)
}

func (e *Engine) findAll(only *provider.Provider, remembered []record.Root) (sources []provider.Source, roots []record.Root) {
	for _, p := range agents.All() {
		if only != nil && p != only {
			continue
		}
		for _, path := range e.rootsOf(p, remembered) {
			found, err := p.Find(path)
			found = e.own(p, path, found)
			root := record.Root{Provider: p.Name, Path: path, Problem: problemOf(err)}
			if len(found) > 0 || err != nil || isRemembered(remembered, p, path) {
				sources, roots = append(sources, found...), append(roots, root)
			}
		}
	}
	return sources, roots
}

func isRemembered(remembered []record.Root, p *provider.Provider, path string) bool {
	return slices.ContainsFunc(remembered, func(r record.Root) bool { return r.Provider == p.Name && r.Path == path })
}

func problemOf(err error) string {
	if err == nil {
		return ""
	}
	return err.Error()
}

func findAt(only *provider.Provider, path string) (sources []provider.Source, roots []record.Root, err error) {
	if _, err := os.Stat(path); err != nil {
		return nil, nil, errorOf(ErrNotFound, "cannot import: %v", err)
	}
	find, whose := agents.Detect, "of an agent that ctx knows"
	if only != nil {
		find, whose = only.Find, "of "+only.Title
	}
	if sources, err = find(path); len(sources) == 0 {
		return nil, nil, cmp.Or(err, errorOf(ErrNotFound, "%s holds no history %s", path, whose))
	}
	for _, src := range sources {
		if root := (record.Root{Provider: src.Provider.Name, Path: path, Problem: problemOf(err)}); !slices.Contains(roots, root) {
			roots = append(roots, root)
		}
	}
	return sources, roots, nil
}
