package original

import (
	"cmp"
	"context"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/RoaringBitmap/roaring/v2"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"ctx/engine/internal/archive"
	"ctx/engine/internal/archive/piece"
	"ctx/engine/internal/mask"
	"ctx/engine/record"
	"ctx/segment/storage/blob"
)

// Role says what a file is to the session that was asked for.
type Role string

// The roles.
const (
	Main       Role = "main"       // its transcript; several if its agent spreads that over a folder
	Transcript Role = "transcript" // another that holds some of it
	Subagent   Role = "subagent"   // the transcript of one of its sub-agents
	Metadata   Role = "metadata"
	Output     Role = "output" // a file from the session's own folder, such as a tool's spilled output
)

// File is one version of one of an agent's files.
type File struct {
	// Path is relative to the agent's folder, with forward slashes: "projects/-src-app/ID.jsonl"
	// for Claude Code. It may have come from another machine, so check IsLocal.
	Path     string `json:"path"`
	Folder   string `json:"agent_folder"` // where that was, such as /home/me/.claude
	Provider string `json:"provider"`
	Role     Role   `json:"role"`
	Bytes    uint64 `json:"bytes"` // that the agent's file had
	// Exact says that no line was cut, so that the bytes are the agent's own unless they are masked.
	Exact bool `json:"exact"`
	// Compressed says that the agent had made it Path.zst. The bytes are its content.
	Compressed bool `json:"compressed,omitzero"`
	// Shared says that it holds other sessions too.
	Shared bool `json:"shared,omitzero"`
	// Earlier counts back through the versions of a file that was rewritten, from 0 for the current one.
	Earlier    int       `json:"earlier,omitzero"`
	ModifiedAt time.Time `json:"modified_at"`

	version version
}

// FilesOf returns the files of a session and of its sub-agents, in all their versions, Main first.
func FilesOf(g *archive.Generation, session uint64) (files []File) {
	family := familyOf(g, session)
	if len(family) == 0 {
		return nil
	}
	own := family[0].keys()
	var keys []uint64
	for _, s := range family {
		keys = append(keys, s.keys()...)
	}
	for _, versions := range versionsOf(g, keys) {
		for earlier, v := range versions {
			f := describe(g, v, keys)
			f.Earlier = earlier
			if f.Role == Transcript && !slices.ContainsFunc(keysOf(v.last().Owners), func(key uint64) bool { return slices.Contains(own, key) }) {
				f.Role = Subagent
			}
			files = append(files, f)
		}
	}
	markMain(files, family[0].Native)
	sortFiles(files)
	return files
}

// FilesOfSource returns the current files that a reader needs to read a source again, Main first.
func FilesOfSource(g *archive.Generation, source record.ID) (files []File) {
	keys := []uint64{source.Key()}
	for _, state := range g.OriginalsOf(source.Key()) {
		for _, session := range state.Sessions.All() {
			for _, s := range familyOf(g, session.Key()) {
				keys = append(keys, s.keys()...)
			}
		}
	}
	for _, versions := range versionsOf(g, keys) {
		f := describe(g, versions[0], keys)
		if f.Role == Transcript && versions[0].last().Source == source {
			f.Role = Main
		}
		files = append(files, f)
	}
	sortFiles(files)
	if len(files) == 0 || files[0].Role != Main {
		return nil
	}
	return files
}

func sortFiles(files []File) {
	order := []Role{Main, Transcript, Subagent, Metadata, Output}
	slices.SortFunc(files, func(a, b File) int {
		return cmp.Or(cmp.Compare(a.Earlier, b.Earlier), slices.Index(order, a.Role)-slices.Index(order, b.Role), strings.Compare(a.Path, b.Path))
	})
}

type member struct{ *record.Session }

// keys returns those under which the session's files may have been stored.
func (m member) keys() []uint64 {
	keys := []uint64{m.ID().Key()}
	for _, alias := range m.Aliases.All() {
		keys = append(keys, alias.ID().Key())
	}
	return keys
}

// familyOf returns a session, and then its sub-agents and theirs.
func familyOf(g *archive.Generation, session uint64) (family []member) {
	seen := map[uint64]bool{session: true}
	for keys := []uint64{session}; len(keys) > 0; keys = keys[1:] {
		s := g.Session(keys[0])
		if s == nil {
			continue
		}
		family = append(family, member{s})
		for child := range roaring.Values(g.ChildrenOf(keys[0])) {
			if key := g.Key(child); g.Class(child).Relation() == record.Subagent && !seen[key] {
				seen[key], keys = true, append(keys, key)
			}
		}
	}
	return family
}

// SourcesOf returns the sources that last gave events to a session and its sub-agents.
func SourcesOf(g *archive.Generation, session uint64) (sources []record.ID) {
	for _, s := range familyOf(g, session) {
		sources = append(sources, s.Source)
	}
	return sources
}

func describe(g *archive.Generation, v version, family []uint64) File {
	last := v.last()
	f := File{
		Path: last.Path, Folder: last.Folder, Provider: last.Provider, Role: Transcript, Exact: v[0].Base.IsZero(),
		Compressed: last.Compressed, ModifiedAt: record.TimeOf(last.Modified), version: v,
		Shared: slices.ContainsFunc(keysOf(last.Owners), func(key uint64) bool { return !slices.Contains(family, key) }),
	}
	switch last.Role {
	case record.MetadataFile:
		f.Role = Metadata
	case record.OutputFile:
		f.Role = Output
	}
	isLost := func(id record.ID) bool {
		_, stored := g.Find(id.Key())
		return !stored
	}
	for _, span := range v.spans() {
		p := g.Piece(span.Piece)
		f.Bytes += span.Size
		f.Exact = f.Exact && p != nil && !p.Cut && !slices.ContainsFunc(p.Images.All(), isLost)
	}
	return f
}

// Reach returns the time of the latest event in the file's transcript, in Unix milliseconds.
func (f File) Reach() int64 { return f.version.last().Reach }

func (v version) spans() (spans []record.Span) {
	for _, state := range v {
		spans = append(spans, state.Spans...)
	}
	return spans
}

// markMain picks among a session's transcripts: one that is named after it, or else the one that goes on furthest.
func markMain(files []File, native string) {
	isNamed := func(f *File) bool { return strings.Contains(f.Path, native) }
	var best *File
	for i := range files {
		f := &files[i]
		if f.Role != Transcript || f.Earlier > 0 {
			continue
		}
		if best == nil || isNamed(f) && !isNamed(best) || isNamed(f) == isNamed(best) && f.version.last().Compare(best.version.last()) > 0 {
			best = f
		}
	}
	for i := range files {
		if f := &files[i]; f.Role == Transcript && f.Earlier == 0 && f.version.last().Source == best.version.last().Source {
			f.Role = Main
		}
	}
}

// Write writes the file, a piece at a time, with its credentials masked unless m reveals them.
func (f File) Write(ctx context.Context, g *archive.Generation, m mask.Masker, to io.Writer) error {
	if !m.Reveals {
		m = m.Knowing(f.credentials(ctx, g))
	}
	var wide []byte // UTF-16, which no rule reads, and which a piece may cut in the middle of a character
	for _, span := range f.version.spans() {
		p := g.Piece(span.Piece)
		if p == nil {
			continue
		}
		text, err := piece.Text(p)
		if err = cmp.Or(err, ctx.Err()); err != nil {
			return err
		}
		if p.Form == record.WideText && !m.Reveals {
			wide = append(wide, text...)
		} else if _, err := io.WriteString(to, withImages(g, p, masked(m, p.Form, text))); err != nil {
			return err
		}
	}
	if wide == nil {
		return nil
	}
	text, _, _ := transform.String(unicode.BOMOverride(transform.Nop), blob.AsString(wide)) // it replaces what it cannot decode
	if hidden := m.MaskEncoded(text); hidden != text {
		wide = []byte(hidden)
	}
	_, err := to.Write(wide)
	return err
}

func withImages(g *archive.Generation, p *record.Piece, text string) string {
	if p.Images == "" {
		return text
	}
	return piece.PutImages(text, func(id record.ID) string { return cmp.Or(g.Image(id), &record.Image{}).Data })
}
