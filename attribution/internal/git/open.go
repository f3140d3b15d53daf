package git

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os/exec"
	"path/filepath"
	"strings"
)

// The reasons why a repository cannot be read.
var (
	// ErrNoRepository means that a folder is not in a Git checkout.
	ErrNoRepository = errors.New("not in a Git repository")
	// ErrRefused means that there is a repository, but that Git will not or cannot read it,
	// as when another user owns it and safe.directory does not list it.
	ErrRefused = errors.New("in a repository that Git does not read")
	// ErrPartialClone marks a failure in a clone that leaves some objects on its server.
	ErrPartialClone = errors.New("this partial clone lacks older versions of files, and blame never fetches")
)

// Remote is one URL of a configured remote.
type Remote struct {
	IsOrigin bool // it is the fetch URL of the remote named "origin"
	URL      string
}

// wantedSettings matches the names of the settings that configure reads.
const wantedSettings = `^(remote\..*\.(url|pushurl|promisor)|url\..*\.insteadof|filter\..*|extensions\.partialclone)$`

// Open returns the repository that contains dir.
func Open(ctx context.Context, dir string) (*Repository, error) {
	r := New(ctx, dir)
	wait := r.start("config", "-z", "--get-regexp", wantedSettings)
	top, err := r.run("rev-parse", "--show-toplevel")
	settings, _ := wait() // it fails if there are none
	switch {
	case errors.Is(err, exec.ErrNotFound):
		return nil, errors.New("blame needs Git, and there is no git program on the PATH")
	case errors.Is(err, fs.ErrNotExist), err != nil && strings.Contains(err.Error(), "not a git repository"):
		return nil, ErrNoRepository
	case err != nil:
		return nil, fmt.Errorf("%w: %w", ErrRefused, err)
	}
	r.Top = filepath.FromSlash(strings.TrimSuffix(top, "\n"))
	if err := r.configure(settings); err != nil {
		return nil, err
	}
	return r, nil
}

// configure takes the output of git config -z, and switches off each filter in it.
func (r *Repository) configure(settings string) error {
	aliases := map[string]string{} // a prefix of URLs, and what it stands for
	for setting := range strings.SplitSeq(settings, "\x00") {
		name, value, _ := strings.Cut(setting, "\n")
		section, rest, _ := strings.Cut(name, ".")
		switch {
		case section == "filter" && strings.Contains(name, "="):
			return fmt.Errorf("%w safely: its setting %q cannot be switched off", ErrRefused, name)
		case section == "filter":
			r.hasFilters = true
			r.switches = append(r.switches, "-c", name+"=")
		case section == "url":
			aliases[value] = strings.TrimSuffix(rest, ".insteadof")
		case section == "extensions", strings.HasSuffix(name, ".promisor"):
			r.partial = r.partial || value != "false"
		case section == "remote":
			r.Remotes = append(r.Remotes, Remote{IsOrigin: name == "remote.origin.url", URL: value})
		}
	}
	// Sessions may have recorded a URL as it is configured, or as Git expands it.
	for _, remote := range r.Remotes {
		if expanded := expandAlias(remote.URL, aliases); expanded != remote.URL {
			r.Remotes = append(r.Remotes, Remote{remote.IsOrigin, expanded})
		}
	}
	return nil
}

// expandAlias applies url.BASE.insteadOf as Git does: the longest prefix wins.
func expandAlias(url string, aliases map[string]string) string {
	best := ""
	for prefix := range aliases {
		if strings.HasPrefix(url, prefix) && len(prefix) > len(best) {
			best = prefix
		}
	}
	return aliases[best] + url[len(best):]
}
