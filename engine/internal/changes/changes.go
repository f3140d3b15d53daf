package changes

import (
	"cmp"
	"context"
	"path"
	"slices"
	"strings"

	"ctx/engine/excerpt"
	"ctx/engine/internal/archive"
	"ctx/engine/internal/forget/ledger"
	"ctx/engine/internal/mask"
	"ctx/engine/internal/project"
	"ctx/engine/internal/secret"
	"ctx/engine/record"
)

// Changes is what a session and its sub-agents did to files and to the repository.
type Changes struct {
	Root  string `json:"root"`  // the folder that paths are relative to, where the patch applies
	Files []File `json:"files"` // by path
	Outcomes
	// Unfollowed holds the commands, such as a formatter, that may have changed files which are not listed.
	Unfollowed []string `json:"unfollowed_commands,omitempty"`
	Complete   bool     `json:"complete"` // every file is, and no command is unfollowed
	// Patch is a diff for git apply. What that cannot or must not apply is there as comments.
	Patch string `json:"patch,omitempty"`
}

// File is the net change to one file.
type File struct {
	Path    string `json:"path"` // absolute if it is outside the root
	OldPath string `json:"old_path,omitempty"`
	Outside bool   `json:"outside,omitzero"` // of the root
	Status  Status `json:"status"`
	Added   int    `json:"added"`
	Removed int    `json:"removed"`
	// Complete says that the counts and the patch are exact. If not, they cover what was recorded, and Doubts says why.
	Complete bool    `json:"complete"`
	Doubts   []Doubt `json:"doubts,omitempty"`
}

// Status is what happened to a file.
type Status string

// The statuses.
const (
	Added    Status = "added"
	Modified Status = "modified"
	Deleted  Status = "deleted"
	Renamed  Status = "renamed"
)

// Options narrow and widen an answer.
type Options struct {
	Patch bool
	// Wants picks files by their absolute path. Nil picks all.
	Wants func(root, path string) bool
}

// Of returns the changes of a session and its sub-agents.
func Of(ctx context.Context, g *archive.Generation, masker mask.Masker, session uint64, opts Options) (Changes, error) {
	family := Family(g, session)
	r := newReplay(g, family)
	if err := r.run(ctx, family); err != nil {
		return Changes{}, err
	}
	var changed []*file
	for _, f := range r.files {
		cameAndWent := f.created && f.deleted
		if f.changed && !cameAndWent {
			changed = append(changed, f)
		}
	}
	out := Changes{Root: rootOf(r.sessions[session], changed), Files: []File{}, Outcomes: r.made.listed(), Complete: true}
	for _, script := range r.unfollowed {
		if line := excerpt.Head(masker.Mask(script), 120); opts.Wants == nil && !slices.Contains(out.Unfollowed, line) {
			out.Unfollowed, out.Complete = append(out.Unfollowed, strings.Clone(line)), false
		}
	}
	isOutside := func(f *file) bool { return !project.Within(f.path, out.Root) }
	slices.SortFunc(changed, func(a, b *file) int {
		if isOutside(a) && !isOutside(b) {
			return 1
		} else if isOutside(b) && !isOutside(a) {
			return -1
		}
		return cmp.Compare(a.path, b.path)
	})
	var patches strings.Builder
	for _, f := range changed {
		if opts.Wants != nil && !opts.Wants(out.Root, f.path) && !opts.Wants(out.Root, f.firstPath) {
			continue
		}
		view := f.view(out.Root)
		patch := f.describe(&view, masker)
		if erased := r.erasures(patch.applicable + patch.rest); len(erased) > 0 {
			(*doubts)(&view.Doubts).add(erased...)
			if excerpt.ContainsAny(patch.applicable, ledger.Mark, secret.Marker) {
				patch = filePatch{rest: patch.applicable + patch.rest}
			}
		}
		view.Complete = len(view.Doubts) == 0
		view.Outside = isOutside(f)
		if view.Complete && view.Status == Modified && view.Added+view.Removed == 0 { // it was changed back
			continue
		}
		out.Files, out.Complete = append(out.Files, view), out.Complete && view.Complete
		if opts.Patch {
			patches.WriteString(patch.text(&view))
		}
	}
	out.Patch = patches.String()
	return out, nil
}

// view returns a file's names and status.
func (f *file) view(root string) File {
	view := File{Path: relative(f.path, root), Status: Modified}
	switch {
	case f.created:
		view.Status = Added
	case f.deleted:
		view.Path, view.Status = relative(f.firstPath, root), Deleted
	case f.firstPath != f.path:
		view.OldPath, view.Status = relative(f.firstPath, root), Renamed
	}
	if !isPatchable(view.Path) || !isPatchable(view.OldPath) {
		view.Doubts = []Doubt{elsewhere}
	}
	return view
}

// isPatchable reports a path that Git accepts in a patch.
func isPatchable(path string) bool {
	return !project.IsAbs(path) && !strings.HasPrefix(path, "../") && !strings.Contains("/"+path, "/.git/")
}

func relative(path, root string) string {
	if path == root || !project.Within(path, root) {
		return path
	}
	return strings.TrimPrefix(path[len(root):], "/")
}

// rootOf returns the session's checkout that holds the most of some files, or else the folder where it began.
func rootOf(s *record.Session, files []*file) string {
	if s == nil {
		return ""
	}
	holds := func(folder string) (count int) {
		for _, f := range files {
			if project.Within(f.path, folder) {
				count++
			}
		}
		return count
	}
	root := cmp.Or(project.StartOf(s).Checkout, project.Clean(s.Cwd))
	if root == "" && len(files) > 0 { // the agent recorded no folder
		root = path.Dir(files[0].path)
		for holds(root) < len(files) && root != path.Dir(root) {
			root = path.Dir(root)
		}
	}
	for _, place := range project.PlacesOf(s) {
		other := place.Checkout
		if holds(root) == 0 {
			other = cmp.Or(other, place.Folder)
		}
		if more := holds(other) - holds(root); more > 0 || more == 0 && holds(root) > 0 && len(other) > len(root) {
			root = other
		}
	}
	return strings.Clone(root)
}
