package provider

import (
	"encoding/binary"
	"errors"
	"io"
	"io/fs"
	"math"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/cespare/xxhash/v2"

	"ctx/segment/storage/vfs"
)

// Source is one file or database of a provider.
type Source struct {
	Provider *Provider
	Format   *Format
	Path     string
	Size     int64
	Modified int64 // the latest change time of it and its side files, in Unix milliseconds
	// Stamp sums up the size and change time of the file and its side files, and
	// the parser's version. It is never 0.
	Stamp uint64
}

// frameworkVersion is raised when a change in this package alters what every
// format gives.
const frameworkVersion = 2

func (f *Format) parser() uint64 { return frameworkVersion<<16 + f.Version }

// Find returns the provider's sources under root, which is a file or any folder:
// one of Roots, a home folder, the agent's own folder or a copy of it. A root
// that does not exist has none. The error names what could not be listed, and
// the sources are good even then.
func (p *Provider) Find(root string) ([]Source, error) {
	root, err := filepath.Abs(root)
	if err != nil {
		return nil, err
	}
	// Every search asks about some hundred roots, of which few exist.
	if _, err := os.Lstat(root); errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	folders := p.Folders(root)
	return p.findIn(root, folders, folders)
}

// Folders returns what Find searches of root: of a home folder, only the agent's own part.
func (p *Provider) Folders(root string) []string {
	if !vfs.Exists(root) { // as most do not, and listing their places is slow
		return []string{root}
	}
	if folders := slices.DeleteFunc(p.rootsIn(root), func(path string) bool { return !vfs.Exists(path) }); len(folders) > 0 {
		return folders
	}
	return []string{root}
}

// findIn searches some paths within the Folders of root.
func (p *Provider) findIn(root string, folders, paths []string) ([]Source, error) {
	return search(paths, p.Narrow, func(file *candidate) (*Provider, *Format) {
		file.chosen = file.chosen && (file.path == root || slices.Contains(folders, file.path))
		format := p.named(file)
		if format == nil {
			format = p.sniffed(file)
		}
		if format == nil && file.chosen && file.path == root {
			// Reading it will tell the user what is wrong with it.
			format = &p.Formats[max(0, slices.IndexFunc(p.Formats, func(f Format) bool { return f.hasExtension(file) }))]
		}
		return p, format
	})
}

// Detect returns the sources under root, each with the one provider that it
// belongs to. Lying in an agent's own folder counts most, then content, then the
// name. Of equals the first provider wins.
func Detect(providers []*Provider, root string) ([]Source, error) {
	root, err := filepath.Abs(root)
	if err != nil {
		return nil, err
	}
	if _, err := os.Stat(root); err != nil {
		return nil, err
	}
	homes := make([][]string, len(providers))
	for i, p := range providers {
		homes[i] = p.homeFolders()
	}
	return search([]string{root}, nil, func(file *candidate) (owner *Provider, format *Format) {
		best := 0
		for i, p := range providers {
			if f, score := p.claim(file, homes[i]); score > best {
				owner, format, best = p, f, score
			}
		}
		return owner, format
	})
}

// homeFolders returns the default roots as they appear inside a path, such as
// "/.claude/projects/".
func (p *Provider) homeFolders() []string {
	home := filepath.FromSlash("/no/such/home")
	roots := p.rootsIn(home)
	for i, root := range roots {
		roots[i] = filepath.ToSlash(root[len(home):]) + "/"
	}
	return roots
}

// claim returns the provider's format for a file, and a score for how surely the file is this
// provider's. From the highest score down: it lies in the agent's own folder, its name and
// content both fit, only its content fits, only its name fits.
func (p *Provider) claim(file *candidate, homes []string) (format *Format, score int) {
	format = p.named(file)
	for _, home := range homes {
		if format != nil && strings.Contains(file.slashed+"/", home) {
			// The longer match wins, as one agent's folder may hold a path like another's.
			score = max(score, 4+len(home))
		}
	}
	switch {
	case score > 0:
		return format, score
	case format == nil:
		format = p.sniffed(file)
		if format != nil {
			return format, 2
		}
	case format.recognises(file):
		return format, 3
	case format.Sniff == nil:
		return format, 1
	}
	return nil, 0
}

// Supersedes reports whether a file is in one of the provider's formats, but is not read because
// a better source has the same history.
func (p *Provider) Supersedes(path string) bool {
	format := p.named(newCandidate(path, false))
	return format != nil && format.Superseded != nil && format.Superseded(path)
}

// named returns the format that a file's path tells.
func (p *Provider) named(file *candidate) *Format {
	for i := range p.Formats {
		for _, pattern := range p.Formats[i].Files {
			if endsLike(pattern, file.slashed) {
				return &p.Formats[i]
			}
		}
	}
	return nil
}

// sniffed returns the format that a file's content tells.
func (p *Provider) sniffed(file *candidate) *Format {
	for i := range p.Formats {
		if f := &p.Formats[i]; (file.chosen || f.hasExtension(file)) && f.recognises(file) {
			return f
		}
	}
	return nil
}

func (f *Format) hasExtension(file *candidate) bool {
	extension := path.Ext(file.slashed)
	return slices.ContainsFunc(f.Files, func(pattern string) bool { return strings.EqualFold(path.Ext(pattern), extension) })
}

func (f *Format) recognises(file *candidate) bool {
	if f.Reader.tables != nil {
		return strings.HasPrefix(file.start(), sqliteMagic) && hasTables(file.path, f.Reader.tables)
	}
	if f.Reader.zipped != "" && strings.HasPrefix(file.start(), zipMagic) {
		return f.Sniff(zipHead(file.path, f.Reader.zipped))
	}
	return f.Sniff != nil && f.Sniff(file.start())
}

// endsLike reports whether the last elements of name match those of pattern.
func endsLike(pattern, name string) bool {
	for {
		i := strings.LastIndexByte(pattern, '/')
		j := strings.LastIndexByte(name, '/')
		if !elementLike(pattern[i+1:], name[j+1:]) || i >= 0 && j < 0 {
			return false
		}
		if i < 0 {
			return true
		}
		pattern, name = pattern[:i], name[:j]
	}
}

func elementLike(pattern, name string) bool {
	// path.Match tries a star at every position, which costs as much as the stat.
	if prefix, suffix, ok := strings.Cut(pattern, "*"); ok && isLiteral(prefix) && isLiteral(suffix) {
		return strings.HasPrefix(name, prefix) && strings.HasSuffix(name[len(prefix):], suffix)
	}
	ok, _ := path.Match(pattern, name)
	return ok
}

func isLiteral(pattern string) bool { return !strings.ContainsAny(pattern, `*?[\`) }

// candidate is a file that may be a source.
type candidate struct {
	path    string
	slashed string // with forward slashes, and without ".zst"
	chosen  bool   // the file was asked for by name, and not found by a walk
	head    *string
}

func newCandidate(path string, chosen bool) *candidate {
	return &candidate{path: path, slashed: strings.TrimSuffix(filepath.ToSlash(path), ".zst"), chosen: chosen}
}

// start returns the file's first text, or "" if it cannot be read.
func (c *candidate) start() string {
	if c.head == nil {
		c.head = new(string)
		if file, err := openText(c.path); err == nil {
			defer file.close()
			*c.head = headOf(file.from(0))
		}
	}
	return *c.head
}

func headOf(text io.Reader) string {
	var head strings.Builder
	_, _ = io.CopyN(&head, text, 64<<10) // what was read is enough to judge by
	return head.String()
}

// search walks roots and returns the files that claim gives a format, in the
// order of their paths.
func search(roots []string, narrow []Narrowing, claim func(*candidate) (*Provider, *Format)) ([]Source, error) {
	var sources []Source
	var file candidate
	folders := map[string]bool{} // those that are sources
	w := walker{
		narrow: narrow,
		visit: func(path string, chosen bool) {
			file = *newCandidate(path, chosen)
			if p, format := claim(&file); format != nil && (file.chosen || format.Superseded == nil || !format.Superseded(path)) {
				if format.Reader.folder {
					path = filepath.Dir(path)
					if folders[path] {
						return
					}
					folders[path] = true
				}
				sources = append(sources, Source{Provider: p, Format: format, Path: path})
			}
		},
	}
	for _, root := range roots {
		w.follow(root, true)
	}
	// Most of the time goes in asking the system about each file.
	var group sync.WaitGroup
	for part := range slices.Chunk(sources, 128) {
		group.Go(func() {
			for i := range part {
				part[i].stamp()
			}
		})
	}
	group.Wait()
	return sources, errors.Join(w.errs...)
}

// stamp sets Size and Stamp from the files as they are now.
func (s *Source) stamp() {
	sum := binary.AppendUvarint(make([]byte, 0, 64), s.Format.parser())
	add := func(path string) int64 {
		info, err := os.Stat(path)
		if err != nil {
			sum = append(sum, 0)
			return 0
		}
		sum = binary.AppendVarint(binary.AppendVarint(sum, info.Size()), info.ModTime().UnixNano())
		// An edit that puts the modification time back still moves this one. Merely
		// opening a database can move it too.
		if changed := statusChanged(info); changed != info.ModTime().UnixNano() && !s.Format.Reader.IsDatabase() {
			sum = binary.AppendVarint(sum, changed)
		}
		s.Modified = max(s.Modified, info.ModTime().UnixMilli())
		return info.Size()
	}
	if s.Format.Reader.folder {
		files, _ := s.members() // reading it will tell what is wrong
		sum = binary.AppendUvarint(sum, markOf(files, math.MaxInt64).Sum)
		s.Size = 0
		for _, file := range files {
			s.Size += file.Size()
			s.Modified = max(s.Modified, file.ModTime().UnixMilli())
		}
	} else {
		s.Size = add(s.Path)
	}
	if s.Format.Reader.tables != nil {
		s.Size += add(s.Path + "-wal")
	}
	if s.Format.Beside != nil {
		for _, path := range s.Format.Beside(s.Path) {
			add(path)
		}
	}
	s.Stamp = max(1, xxhash.Sum64(sum))
}
