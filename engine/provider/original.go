package provider

import (
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/klauspost/compress/zstd"

	"ctx/engine/internal/project"
	"ctx/engine/record"
)

// This file says which files make up a source, so that Core can keep their own bytes.

// MaxLine is the longest line that is read or kept whole.
const MaxLine = maxLine

// File is one of a source's files.
type File struct {
	Path string
	Role record.FileRole
}

// Parser returns the version of the code that reads the format, as cursors have it.
func (f *Format) Parser() uint64 { return f.parser() }

// HasOriginals reports that the format's files are an agent's own transcripts: no database, and no export.
func (f *Format) HasOriginals() bool {
	return !f.Reader.IsDatabase() && f.Reader.zipped == "" && !f.Exported
}

// SourceAt returns the source that a cursor with that path stands for, as it is now.
func (p *Provider) SourceAt(path string) (Source, bool) {
	sources, _ := p.findIn(path, []string{path}, []string{path}) // what cannot be listed is not there
	at := slices.IndexFunc(sources, func(s Source) bool { return s.Path == path })
	if at < 0 {
		return Source{}, false
	}
	return sources[at], true
}

// NewestParser returns the version of the code that would now read a source which is gone.
// Where its name does not tell the format, that is the newest of the provider's.
func (p *Provider) NewestParser(path string) (parser uint64) {
	if format := p.named(newCandidate(path, false)); format != nil {
		return format.parser()
	}
	for i := range p.Formats {
		parser = max(parser, p.Formats[i].parser())
	}
	return parser
}

// Transcripts returns the files that the source's reader is given.
func (s *Source) Transcripts() (files []File) {
	if !s.Format.Reader.folder {
		return []File{{s.Path, record.TranscriptFile}}
	}
	members, _ := s.members() // the import reports what is wrong
	for _, member := range members {
		files = append(files, File{filepath.Join(s.Path, member.Name()), record.TranscriptFile})
	}
	return files
}

// SideFiles returns the other files of the source's session, which its agent calls native.
// Transcripts among them, such as those of sub-agents, are sources of their own and are returned
// as nested. Links are not followed, so that they cannot make ctx keep files from elsewhere.
func (s *Source) SideFiles(native string) (files []File, nested []Source) {
	taken := map[string]bool{}
	for _, file := range s.Transcripts() {
		taken[file.Path] = true
	}
	for _, top := range s.sidePaths(native) {
		_ = filepath.WalkDir(top, func(path string, entry fs.DirEntry, err error) error {
			if err != nil || !entry.Type().IsRegular() || taken[path] || isDatabaseFile(path) {
				return nil //nolint:nilerr // most of the paths do not exist
			}
			taken[path] = true
			format := s.Provider.named(newCandidate(path, false))
			switch {
			case format == nil && path == top:
				files = append(files, File{path, record.MetadataFile})
			case format == nil:
				files = append(files, File{path, record.OutputFile})
			case path != top && !format.Reader.folder:
				nested = append(nested, Source{Provider: s.Provider, Format: format, Path: path})
			}
			return nil
		})
	}
	theirs := map[string]bool{}
	for i := range nested {
		nested[i].stamp()
		for _, path := range nested[i].sidePaths("") {
			theirs[path] = true
		}
	}
	return slices.DeleteFunc(files, func(f File) bool { return theirs[f.Path] }), nested
}

// sidePaths lists where side files may be.
func (s *Source) sidePaths(native string) (paths []string) {
	name := strings.TrimSuffix(s.Path, ".zst")
	if stem := strings.TrimSuffix(name, filepath.Ext(name)); stem != name && !os.IsPathSeparator(stem[len(stem)-1]) {
		paths = []string{stem, stem + ".json", stem + ".meta.json", stem + ".settings.json"}
	}
	switch {
	case s.Format.Side != nil && filepath.Base(native) == native:
		paths = append(paths, s.Format.Side(s.Path, native)...)
	case s.Format.Side == nil && s.Format.Beside != nil:
		paths = append(paths, s.Format.Beside(s.Path)...)
	}
	return paths
}

func isDatabaseFile(path string) bool {
	for _, suffix := range []string{".db", ".sqlite", ".sqlite3", "-wal", "-shm"} {
		if strings.HasSuffix(path, suffix) {
			return true
		}
	}
	return false
}

// FolderOf returns the agent's folder that a source lies in, such as ~/.claude: the
// one above the place where history is looked for. A copy made elsewhere is known
// by that place's name, and a lone file has only its own folder.
func (p *Provider) FolderOf(env Env, path string) string {
	for _, root := range p.Roots(env) {
		if project.Within(path, root) {
			return filepath.Dir(root)
		}
	}
	slashed, homes := filepath.ToSlash(path), p.homeFolders()
	lastName := func(home string) string { return home[strings.LastIndexByte(home[:len(home)-1], '/'):] }
	for _, home := range homes {
		if at := strings.LastIndex(slashed, home); at >= 0 {
			return path[:at+len(home)-len(lastName(home))]
		}
	}
	for _, home := range homes {
		if at := strings.LastIndex(slashed, lastName(home)); at > 0 {
			return path[:at]
		}
	}
	return filepath.Dir(path)
}

// Bytes is an open file whose end is fixed, whatever is appended later.
type Bytes struct{ text *textFile }

// OpenBytes opens a regular file.
func OpenBytes(path string) (Bytes, error) {
	text, err := openText(path)
	return Bytes{text}, err
}

// Close closes the file.
func (b Bytes) Close() { b.text.close() }

// Compressed reports that the agent has compressed the file.
func (b Bytes) Compressed() bool { return b.text.compressed }

// Size returns the file's size when it was opened.
func (b Bytes) Size() int64 { return b.text.size }

// Modified returns the file's change time when it was opened, in Unix milliseconds.
func (b Bytes) Modified() int64 { return b.text.modified.UnixMilli() }

// Changed reports that the file was written since it was opened. With mayGrow, growth does not count.
func (b Bytes) Changed(mayGrow bool) bool {
	info, err := b.text.file.Stat()
	if err != nil {
		return true
	}
	if info.Size() > b.text.size {
		return !mayGrow
	}
	return info.Size() < b.text.size || !info.ModTime().Equal(b.text.modified)
}

// FromStart returns the file's bytes, decompressed but not decoded. It ends any earlier reader.
func (b Bytes) FromStart() io.Reader {
	t := b.text
	content := io.NewSectionReader(t.file, 0, t.size)
	if !t.compressed {
		return content
	}
	if t.decoder != nil {
		t.decoder.Close()
	}
	t.decoder, _ = zstd.NewReader(content, zstd.WithDecoderConcurrency(1)) // fails only for bad options
	return &expansion{t.decoder, 512<<20 + maxExpansion*t.size}
}
