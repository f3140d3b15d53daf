package engine

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"ctx/engine/core"
	"ctx/engine/daemon"
	"ctx/engine/notes"
	"ctx/engine/project"
)

// Global in place of a project's path means every project.
const Global = "global"

const maxLabelBytes = 4096

// NoteRequest adds a text, a file or a folder to this project's notes.
type NoteRequest struct {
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

// NoteReport says what AddNotes kept, and what it left out.
type NoteReport = notes.Report

// NoteLabel is what one project holds under one label.
type NoteLabel = notes.Label

func valueOr[T int | bool | string](given *T, otherwise T) T {
	if given == nil {
		return otherwise
	}
	return *given
}

func (r NoteRequest) walk() notes.Walk {
	return notes.Walk{
		Include: r.Include, Exclude: r.Exclude, Extensions: r.Extensions, Gitignore: valueOr(r.RespectGitignore, true), FollowSymlinks: r.FollowSymlinks,
		MaxDepth: valueOr(r.MaxDepth, notes.DefaultDepth), MaxFiles: valueOr(r.MaxFiles, notes.DefaultFiles),
	}
}

// Validate checks the request without touching storage.
func (r NoteRequest) Validate() error {
	switch {
	case r.Path == "" && r.Content == nil, r.Path != "" && valueOr(r.Content, "") != "":
		return errorOf(ErrInvalid, "give exactly one of content and path")
	case len(r.Source) > maxLabelBytes || strings.ContainsFunc(strings.TrimSpace(r.Source), unicode.IsControl):
		return errorOf(ErrInvalid, "invalid source: a label is one line of at most %d bytes", maxLabelBytes)
	}
	if err := r.walk().Validate(); err != nil && r.Path != "" {
		return errorOf(ErrInvalid, "%v", err)
	}
	return nil
}

// AddNotes keeps a text, a file or a folder. Once it returns, they are durable and searchable.
func (e *Engine) AddNotes(ctx context.Context, req NoteRequest) (report NoteReport, err error) {
	defer e.exit(&report, &err)
	if err := req.Validate(); err != nil {
		return report, err
	}
	if _, err := e.settings(); err != nil {
		return report, err
	}
	job := notes.Job{Store: e.store, Dir: e.opts.Dir, Label: strings.TrimSpace(req.Source), Progress: e.progress("indexing", false)}
	if req.Path == "" {
		job.Label = cmp.Or(job.Label, "untitled")
		report, err = job.AddText(ctx, *req.Content)
	} else {
		path := e.inProject(req.Path)
		job.Label = cmp.Or(job.Label, path)
		report, err = job.AddPath(ctx, path, req.walk())
	}
	return report, err
}

// inProject resolves a path from the working folder or, if it is only there, from the project's top.
func (e *Engine) inProject(path string) string {
	near := e.abs(path)
	if _, err := os.Lstat(near); err != nil && filepath.IsLocal(path) {
		top := filepath.Join(project.HomeOf(e.opts.Dir).Folder, path)
		if _, err := os.Lstat(top); err == nil {
			return top
		}
	}
	return near
}

// projectDir resolves a project's path. It is this project's by default, and empty for Global.
func (e *Engine) projectDir(path string) string {
	if strings.EqualFold(path, Global) {
		return ""
	}
	return e.abs(path)
}

// ListNotes returns a project's labels, the latest first.
func (e *Engine) ListNotes(project string) (labels []NoteLabel, err error) {
	defer e.exit(&labels, &err)
	err = e.view(func(g *core.Generation) error {
		labels = e.labels(g, e.projectDir(project))
		return nil
	})
	return labels, err
}

func (e *Engine) labels(g *core.Generation, dir string) []NoteLabel {
	labels := notes.List(g, notes.Of(g, e.store.Disk(), dir))
	for i := range labels {
		labels[i].Label = e.mask(labels[i].Label)
	}
	return labels
}

// RemoveNotes takes a label from a project's notes, and returns how many had it.
// Those with no other label are no longer found; only Forget erases their bytes.
func (e *Engine) RemoveNotes(ctx context.Context, project, label string) (removed int, err error) {
	defer e.exit(&err)
	names := []string{label, e.abs(label)} // a path, as it was typed to add it
	for _, name := range names {
		if n, err := notes.Remove(ctx, e.store, e.projectDir(project), name); n > 0 || err != nil {
			return n, err
		}
	}
	all, err := e.ListNotes(Global)
	if at := slices.IndexFunc(all, func(l NoteLabel) bool { return slices.Contains(names, l.Label) }); at >= 0 {
		return 0, errorOf(ErrNotFound, "the label %q is in another project; add --project %s", label, all[at].Project)
	}
	return 0, cmp.Or(err, errorOf(ErrNotFound, "no note has the label %q; `ctx notes list` shows the labels", label))
}

// AfterWrite is the upkeep that follows a change of notes, and that no caller
// need wait for: a snapshot if one is due, and in auto mode a daemon to embed them.
// The change is safe without it, and Doctor reports what is overdue.
func (e *Engine) AfterWrite(ctx context.Context) {
	_ = e.SnapshotIfDue(ctx)
	if _, err := e.model(); err != nil {
		return
	}
	if _, alive := daemon.Probe(e.root); !alive && e.WantsDaemon() {
		_, _ = daemon.Spawn(e.root, e.DaemonCommand())
	}
}
