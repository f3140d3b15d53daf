package ingest

import (
	"cmp"
	"context"
	"os"
	"slices"
	"sync"

	"ctx/engine/internal/fault"
	"ctx/engine/internal/ingest/unread"
	"ctx/engine/internal/root"
	"ctx/engine/provider"
	"ctx/engine/provider/agents"
	"ctx/engine/record"
)

// Importer imports into one data root.
type Importer struct {
	*root.Root
	// ResumeForget finishes a forget that was interrupted. It runs before each import.
	ResumeForget func(context.Context) error
}

// Request narrows an import. The zero value reads every agent's history
// from its default places, its overrides, and wherever it was found before.
type Request struct {
	Provider string
	Path     string // a file, or a folder to search
}

// Validate checks the request without touching storage.
func (r Request) Validate() error {
	_, err := ProviderNamed(r.Provider)
	return err
}

// ProviderNamed returns nil for an empty name.
func ProviderNamed(name string) (*provider.Provider, error) {
	if name == "" {
		return nil, nil
	}
	if p := agents.Named(name); p != nil {
		return p, nil
	}
	var names []string
	for _, p := range agents.All() {
		names = append(names, p.Name)
	}
	return nil, fault.OneOf("provider", name, names...)
}

// Import brings Core up to date with the agents' own files, reading only what is new. A source
// that cannot be read is not an error: Status reports it. Import is the only call that lifts an
// exclusion which config.toml no longer lists; see prepareImport.
func (im *Importer) Import(ctx context.Context, req Request) (report Report, err error) {
	return im.importAll(ctx, req, true)
}

// CatchUp is Import of everything, for upkeep that the user has not asked for. It lifts no exclusion.
func (im *Importer) CatchUp(ctx context.Context) (Report, error) {
	return im.importAll(ctx, Request{}, false)
}

// Prepare readies the store for writing as an import does, and reads no source.
func (im *Importer) Prepare(ctx context.Context) error {
	findNothing := func([]record.Root) ([]provider.Source, []record.Root, error) { return nil, nil, nil }
	_, err := im.runJob(ctx, Job{Find: findNothing}, false)
	return err
}

func (im *Importer) importAll(ctx context.Context, req Request, asked bool) (Report, error) {
	only, err := ProviderNamed(req.Provider)
	if err != nil {
		return Report{}, err
	}
	job := Job{Complete: req == Request{}}
	var beside []unread.Candidate
	var listing sync.WaitGroup
	job.Find = func(remembered []record.Root) ([]provider.Source, []record.Root, error) {
		if req.Path != "" {
			return findAt(only, im.Abs(req.Path))
		}
		sources, roots := im.FindAll(only, remembered)
		if job.Complete {
			listing.Wait() // for that of an earlier try
			found := slices.Clone(sources)
			listing.Go(func() { beside = im.listBeside(ctx, found) })
		}
		return sources, roots, nil
	}
	report, err := im.runJob(ctx, job, asked)
	listing.Wait()
	if err != nil {
		return report, err
	}
	if job.Complete {
		if err := im.saveUnreadAmong(ctx, beside); err != nil {
			return report, err
		}
	}
	return report, im.Store.MatchCommits(ctx, im.Dir)
}

// runJob prepares the store, and then has Run do the job. Every import goes through it. asked
// says that the user asked for this one.
func (im *Importer) runJob(ctx context.Context, job Job, asked bool) (Report, error) {
	job.Progress = im.Progress("importing", true)
	var report Report
	err := im.WithCurrentIndex(ctx, func() (err error) {
		if err = im.prepareImport(ctx, asked); err == nil {
			report, err = Run(ctx, im.Store, job)
		}
		return err
	})
	if err == nil && !report.Behind {
		_ = im.Store.Retire(ctx) // the files do no harm where they are, and the next import tries again
	}
	return report, err
}

// RootsOf returns every place to look for a provider's history.
func (im *Importer) RootsOf(p *provider.Provider, remembered []record.Root) []string {
	paths := p.Roots(im.Env)
	for _, root := range remembered {
		if root.Provider == p.Name && !slices.Contains(paths, root.Path) {
			paths = append(paths, root.Path)
		}
	}
	return paths
}

// Own returns those of the found sources that are really p's. A folder that the user named, such
// as a backup of several machines, may also hold other agents' files in the same format.
func (im *Importer) Own(p *provider.Provider, root string, found []provider.Source) []provider.Source {
	if len(found) == 0 || slices.Contains(p.Roots(im.Env), root) {
		return found
	}
	return p.Own(agents.All(), root, found)
}

// FindAll lists the sources of one provider, or of all if only is nil, and the roots to remember.
func (im *Importer) FindAll(only *provider.Provider, remembered []record.Root) (sources []provider.Source, roots []record.Root) {
	for _, p := range agents.All() {
		if only != nil && p != only {
			continue
		}
		for _, path := range im.RootsOf(p, remembered) {
			found, err := p.Find(path)
			found = im.Own(p, path, found)
			root := record.Root{Provider: p.Name, Path: path, Problem: fault.Text(err)}
			if len(found) > 0 || err != nil || isRemembered(remembered, p, path) {
				sources = append(sources, found...)
				roots = append(roots, root)
			}
		}
	}
	return sources, roots
}

func isRemembered(remembered []record.Root, p *provider.Provider, path string) bool {
	return slices.ContainsFunc(remembered, func(r record.Root) bool { return r.Provider == p.Name && r.Path == path })
}

func findAt(only *provider.Provider, path string) (sources []provider.Source, roots []record.Root, err error) {
	if _, err := os.Stat(path); err != nil {
		return nil, nil, fault.New(fault.ErrNotFound, "cannot import: %v", err)
	}
	find, whose := agents.Detect, "of an agent that ctx knows"
	if only != nil {
		find = only.Find
		whose = "of " + only.Title
	}
	sources, err = find(path)
	if len(sources) == 0 {
		return nil, nil, cmp.Or(err, fault.New(fault.ErrNotFound, "%s holds no history %s", path, whose))
	}
	for _, src := range sources {
		if root := (record.Root{Provider: src.Provider.Name, Path: path, Problem: fault.Text(err)}); !slices.Contains(roots, root) {
			roots = append(roots, root)
		}
	}
	return sources, roots, nil
}
