// Package hub downloads a model's files from the Hugging Face hub, or from the
// mirror that HF_ENDPOINT names. It is the only part of ctx that uses the network.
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
		return nil, fmt.Errorf("%q is not a model's name, such as %s", name, MiniLM)
	}
	c.Endpoint = strings.TrimRight(cmp.Or(c.Endpoint, os.Getenv("HF_ENDPOINT"), "https://huggingface.co"), "/")
	c.Stall = cmp.Or(c.Stall, time.Minute)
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
	return c.get(ctx, path, func(body io.Reader) error {
		if err := json.NewDecoder(io.LimitReader(body, maxListing)).Decode(into); err != nil {
			return fmt.Errorf("its answer is unreadable: %w", err)
		}
		return nil
	})
}

// Fetch downloads into dir those of paths that the model has. A file appears
// only once its hash is right. Progress, if not nil, gets counts of bytes.
func (r *Repo) Fetch(ctx context.Context, fs vfs.FS, dir string, paths []string, progress func(done, total int64)) error {
	wanted := slices.DeleteFunc(slices.Clone(r.files), func(f file) bool { return !slices.Contains(paths, f.path) })
	var done, total int64
	for _, f := range wanted {
		total += f.size
	}
	count := func(n int) {
		done += int64(n)
		if progress != nil {
			progress(done, total)
		}
	}
	for _, f := range wanted {
		target := filepath.Join(dir, filepath.FromSlash(f.path))
		if err := fs.MkdirAll(filepath.Dir(target)); err != nil {
			return err
		}
		err := r.client.get(ctx, "/"+r.name+"/resolve/"+r.revision+"/"+f.path, func(body io.Reader) error {
			return vfs.WriteFile(fs, target, verify(body, f, count))
		})
		if err != nil {
			return fmt.Errorf("download %s of %s from %s: %w", f.path, r.name, r.client.host(), err)
		}
	}
	return nil
}
