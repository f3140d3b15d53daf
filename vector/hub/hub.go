// Package hub downloads a model's files from the Hugging Face hub, or from the
// mirror that HF_ENDPOINT names. As the hub's own client does, it sends HF_TOKEN
// to that host, and makes no request if HF_HUB_OFFLINE is set.
package hub

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"ctx/segment/storage/vfs"
)

const maxListing = 32 << 20

// Client reaches one hub. The zero value is ready to use.
type Client struct {
	Endpoint string        // default: HF_ENDPOINT, or else https://huggingface.co
	Stall    time.Duration // how long the hub may stay silent; default: a minute
	Pause    time.Duration // before the first retry, doubled for each further one; default: a second
}

// Repo is one revision of a model.
type Repo struct {
	client         Client
	name, revision string
	files          []file
}

type file struct {
	path string
	size int64
	hash string // in hex: SHA-256 of the content, or for small files Git's SHA-1 of the blob
}

// IsName reports whether s has the form of a model's name: owner/model.
func IsName(s string) bool {
	parts := strings.Split(s, "/")
	return len(parts) == 2 && !slices.ContainsFunc(parts, func(part string) bool {
		return part == "" || part[0] == '.' || url.QueryEscape(part) != part || strings.Contains(part, "~")
	})
}

// Resolve finds a model: a pinned one without asking, any other at the revision
// and with the hashes that the hub reports now.
func (c Client) Resolve(ctx context.Context, name string) (*Repo, error) {
	if !IsName(name) {
		return nil, fmt.Errorf("%q is not a model's name, such as %s", name, Granite)
	}
	c.Endpoint = strings.TrimRight(cmp.Or(c.Endpoint, os.Getenv("HF_ENDPOINT"), "https://huggingface.co"), "/")
	c.Stall = cmp.Or(c.Stall, time.Minute)
	c.Pause = cmp.Or(c.Pause, time.Second)
	r := &Repo{client: c, name: name}
	r.revision, r.files = pinned(name)
	if r.revision != "" {
		return r, nil
	}
	if err := r.list(ctx); err != nil {
		return nil, fmt.Errorf("look up %s at %s: %w", name, c.host(), err)
	}
	return r, nil
}

func (r *Repo) list(ctx context.Context) error {
	var info struct{ SHA string }
	if err := getJSON(ctx, r.client, "/api/models/"+r.name+"/revision/main", &info); err != nil {
		return err
	}
	r.revision = url.PathEscape(info.SHA)
	var entries []struct {
		Type, Path, OID string
		Size            int64
		LFS             struct{ OID string }
	}
	if err := getJSON(ctx, r.client, "/api/models/"+r.name+"/tree/"+r.revision+"?recursive=true", &entries); err != nil {
		return err
	}
	for _, e := range entries {
		if e.Type == "file" {
			r.files = append(r.files, file{e.Path, e.Size, cmp.Or(e.LFS.OID, e.OID)})
		}
	}
	return nil
}

func getJSON[T any](ctx context.Context, c Client, path string, into *T) error {
	read := func(body io.Reader, _ bool) error {
		if err := json.NewDecoder(io.LimitReader(body, maxListing)).Decode(into); err != nil {
			return fmt.Errorf("its answer is unreadable: %w", err)
		}
		return nil
	}
	retries := retrier{pause: c.Pause}
	for {
		err := c.get(ctx, path, 0, read)
		if !isBusy(err) {
			return err
		}
		if err := retries.wait(ctx, err); err != nil {
			return err
		}
	}
}

// Fetch downloads into dir those of paths that the model has. A file appears
// only once its hash is right. What arrived before a failure stays in dir, and
// the next Fetch goes on from there. Progress, if not nil, gets counts of bytes.
func (r *Repo) Fetch(ctx context.Context, fs vfs.FS, dir string, paths []string, progress func(done, total int64)) error {
	wanted := slices.DeleteFunc(slices.Clone(r.files), func(f file) bool { return !slices.Contains(paths, f.path) })
	var finished, total int64
	for _, f := range wanted {
		total += f.size
	}
	report := func(have int64) {
		if progress != nil {
			progress(finished+have, total)
		}
	}
	for _, f := range wanted {
		d := download{file: f, client: r.client, url: "/" + r.name + "/resolve/" + r.revision + "/" + f.path, progress: report}
		if err := d.saveAs(ctx, fs, filepath.Join(dir, filepath.FromSlash(f.path))); err != nil {
			return fmt.Errorf("download %s of %s from %s: %w", f.path, r.name, r.client.host(), err)
		}
		finished += f.size
	}
	return nil
}
