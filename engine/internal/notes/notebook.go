package notes

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"ctx/engine/internal/archive"
	"ctx/engine/internal/fault"
	"ctx/engine/internal/project"
	"ctx/engine/internal/root"
	"ctx/engine/remedy"
)

// Notebook is the notes of one data root.
type Notebook struct{ *root.Root }

// Global in place of a project's path means every project.
const Global = "global"

const maxLabelBytes = 4096

// Request adds a text, a file or a folder to this project's notes.
type Request struct {
	Content *string `json:"content,omitempty" jsonschema:"text to keep; give this or path"`
	Path    string  `json:"path,omitempty" jsonschema:"a file or folder"`
	// Source is the label. The default is the absolute path, or "untitled".
	Source string `json:"source,omitempty" jsonschema:"a label to filter on"`

	// The fields below are for a folder.
	Include          []string `json:"include,omitempty" jsonschema:"globs"`
	Exclude          []string `json:"exclude,omitempty" jsonschema:"globs"`
	MaxDepth         *int     `json:"maxDepth,omitempty" jsonschema:"default 5"`
	MaxFiles         *int     `json:"maxFiles,omitempty" jsonschema:"default 200"`
	Extensions       []string `json:"extensions,omitempty" jsonschema:"replaces the default of common source and doc types"`
	RespectGitignore *bool    `json:"respectGitignore,omitempty" jsonschema:"default true"`
	FollowSymlinks   bool     `json:"followSymlinks,omitempty"`
}

func valueOr[T int | bool | string](given *T, otherwise T) T {
	if given == nil {
		return otherwise
	}
	return *given
}

func (r Request) walk() Walk {
	return Walk{
		Include:        r.Include,
		Exclude:        r.Exclude,
		Extensions:     r.Extensions,
		Gitignore:      valueOr(r.RespectGitignore, true),
		FollowSymlinks: r.FollowSymlinks,
		MaxDepth:       valueOr(r.MaxDepth, DefaultDepth),
		MaxFiles:       valueOr(r.MaxFiles, DefaultFiles),
	}
}

// Validate checks the request without touching storage.
func (r Request) Validate() error {
	switch {
	case r.Path == "" && r.Content == nil, r.Path != "" && valueOr(r.Content, "") != "":
		return fault.New(fault.ErrInvalid, "give exactly one of content and path")
	case len(r.Source) > maxLabelBytes || strings.ContainsFunc(strings.TrimSpace(r.Source), unicode.IsControl):
		return fault.New(fault.ErrInvalid, "invalid source: a label is one line of at most %d bytes", maxLabelBytes)
	}
	if err := r.walk().Validate(); err != nil && r.Path != "" {
		return fault.New(fault.ErrInvalid, "%v", err)
	}
	return nil
}

// AddNotes keeps a text, a file or a folder. Once it returns, they are durable and searchable.
func (nb *Notebook) AddNotes(ctx context.Context, req Request) (report Report, err error) {
	if err := req.Validate(); err != nil {
		return report, err
	}
	if _, err := nb.Settings(); err != nil {
		return report, err
	}
	job := Job{Store: nb.Store, Dir: nb.Dir, Label: strings.TrimSpace(req.Source), Progress: nb.Progress("indexing", false)}
	if req.Path == "" {
		job.Label = cmp.Or(job.Label, "untitled")
		report, err = job.AddText(ctx, *req.Content)
	} else {
		path := nb.inProject(req.Path)
		job.Label = cmp.Or(job.Label, path)
		report, err = job.AddPath(ctx, path, req.walk())
	}
	return report, err
}

// inProject resolves a path from the working folder or, if it is only there, from the project's top.
func (nb *Notebook) inProject(path string) string {
	near := nb.Abs(path)
	if _, err := os.Lstat(near); err != nil && filepath.IsLocal(path) {
		top := filepath.Join(project.HomeOf(nb.Dir).Folder, path)
		if _, err := os.Lstat(top); err == nil {
			return top
		}
	}
	return near
}

// ProjectDir resolves a project's path. It is this project's by default, and empty for Global.
func (nb *Notebook) ProjectDir(path string) string {
	if strings.EqualFold(path, Global) {
		return ""
	}
	return nb.Abs(path)
}

// ListNotes returns a project's labels, the latest first.
func (nb *Notebook) ListNotes(ctx context.Context, project string) (labels []Label, err error) {
	err = nb.View(ctx, func(g *archive.Generation) error {
		labels = nb.Labels(g, nb.ProjectDir(project))
		return nil
	})
	return labels, err
}

// Labels returns the labels of the project at dir, or of all if dir is empty.
func (nb *Notebook) Labels(g *archive.Generation, dir string) []Label {
	return List(g, Of(g, nb.Store.Disk(), dir))
}

// RemoveNotes takes a label from a project's notes, and returns how many had it.
// Those with no other label are no longer found; only Forget erases their bytes.
func (nb *Notebook) RemoveNotes(ctx context.Context, project, label string) (removed int, err error) {
	names := []string{label, nb.Abs(label)} // a path, as it was typed to add it
	for _, name := range names {
		if n, err := Remove(ctx, nb.Store, nb.ProjectDir(project), name); n > 0 || err != nil {
			return n, err
		}
	}
	all, err := nb.ListNotes(ctx, Global)
	if at := slices.IndexFunc(all, func(l Label) bool { return slices.Contains(names, l.Label) }); at >= 0 {
		return 0, remedy.NameProject.On(all[at].Project).For(fault.New(fault.ErrNotFound, "the label %q is in another project", label))
	}
	return 0, cmp.Or(err, remedy.ListLabels.For(fault.New(fault.ErrNotFound, "no note has the label %q", label)))
}
