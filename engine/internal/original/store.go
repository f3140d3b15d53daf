package original

import (
	"bufio"
	"context"
	"errors"
	"io"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"ctx/engine/internal/archive"
	"ctx/engine/internal/archive/piece"
	"ctx/engine/internal/project"
	"ctx/engine/provider"
	"ctx/engine/record"
	"ctx/segment/storage/blob"
)

// compressingAtOnce bounds the pieces in memory.
const compressingAtOnce = 4

var (
	// errLater ends the work on a source that cannot be read or is being rewritten. It stays due.
	errLater = errors.New("the source has to be tried again")
	// errFound ends a search of files.
	errFound = errors.New("found")
)

// storer writes sources' files through one Writer. Pieces are compressed on other
// goroutines, and all records are stored in the order in which they were queued.
type storer struct {
	ctx    context.Context
	env    provider.Env
	writer *archive.Writer
	buffer *bufio.Reader
	queue  []chan func() error // each gives the step that stores something, once that is ready
}

// file is a file of the source that is being stored.
type file struct {
	provider.File
	bytes provider.Bytes // of a transcript, which is opened before it is screened
	isLog bool
}

// keep stores a source's files if they may be, and queues the record that says so.
func (s *storer) keep(src provider.Source) error {
	done := &record.Keeping{Source: record.SourceID(src.Provider.Name, src.Path), Stamp: src.Stamp, Outcome: record.NoFiles}
	if src.Format.HasOriginals() {
		var err error
		if done.Outcome, err = s.keepFiles(src, done); err != nil {
			return err
		}
	}
	if done.Outcome == record.Withheld {
		done.Stamp ^= s.writer.Base().ExclusionsSum() // so that it is due again when an exclusion is lifted
	}
	return s.then(func() error {
		s.writer.Put(done.ID(), done)
		return nil
	})
}

// keepFiles notes in done what it has kept.
func (s *storer) keepFiles(src provider.Source, done *record.Keeping) (record.Outcome, error) {
	var files []file
	for _, transcript := range src.Transcripts() {
		files = append(files, file{File: transcript, isLog: src.Format.Reader.IsLog()})
	}
	if len(files) == 1 { // its end is fixed first, so that nothing is stored which was not screened
		var err error
		if files[0].bytes, err = provider.OpenBytes(files[0].Path); err != nil {
			return 0, errLater
		}
		defer files[0].bytes.Close()
	}
	found, err := screen(s.ctx, s.writer, src)
	if err != nil {
		return 0, err
	}
	if len(found.sessions) == 0 && (!found.troubled || src.Format.Quiet) {
		return record.Skipped, nil
	}
	sides, nested := src.SideFiles(found.native)
	sideStamp := stampOf(sides) // before they are read, so that a later change shows
	for _, side := range sides {
		files = append(files, file{File: side})
	}
	var subagents []record.ID
	for _, inner := range nested {
		theirs, err := screen(s.ctx, s.writer, inner)
		if err != nil {
			return 0, err
		}
		subagents = slices.AppendSeq(subagents, maps.Keys(theirs.sessions))
		found.refused = found.refused || theirs.refused && len(theirs.sessions) > 0
	}
	model := record.Original{
		Owners: found.owners(done.Source, subagents), Provider: src.Provider.Name, Indirect: src.Format.Indirect,
		Reach: found.reach, Folder: s.folderOf(src, files), Source: done.Source, Parser: src.Format.Parser(),
	}
	if admitted, err := s.admits(src, found, model, files); err != nil || !admitted {
		return record.Withheld, err
	}
	stored := versionsOf(s.writer.Base(), keysOf(model.Owners))
	for _, f := range files {
		if err := s.keepFile(f, model, stored); err != nil {
			return 0, err
		}
	}
	done.Owners, done.SideStamp, done.Native = model.Owners, sideStamp, found.native
	return record.Kept, nil
}

// folderOf returns the agent's folder, or one above it if a side file lies outside.
func (s *storer) folderOf(src provider.Source, files []file) string {
	folder := src.Provider.FolderOf(s.env, src.Path)
	for _, f := range files {
		for !project.Within(f.Path, folder) && folder != filepath.Dir(folder) {
			folder = filepath.Dir(folder)
		}
	}
	return folder
}

// admits applies the rules by which package redact would drop the files.
func (s *storer) admits(src provider.Source, found verdict, model record.Original, files []file) (bool, error) {
	base := s.writer.Base()
	if found.refused || found.holds && model.Indirect {
		return false, nil
	}
	for session := range found.sessions {
		if _, stored := base.Find(session.Key()); stored {
			continue
		}
		if cursor := base.Cursor(model.Source.Key()); cursor == nil || cursor.Stamp != src.Stamp {
			return false, errLater // the import comes first
		}
		return false, nil // which has left it out
	}
	if !found.holds {
		return true, nil
	}
	for _, f := range files {
		err := s.read(f, func(_ file, form record.Form) error {
			return split(s.buffer, form, 0, func(p part) error {
				text := blob.AsString(p.text)
				if len(piece.Cut(s.writer.Ledger(), &record.Piece{Owners: model.Owners, Form: form}, text)) < len(text) {
					return errFound
				}
				return s.ctx.Err()
			})
		})
		if errors.Is(err, errFound) {
			return true, nil
		}
	}
	return false, s.ctx.Err()
}

// read calls use with the file open, and s.buffer at its start.
func (s *storer) read(f file, use func(file, record.Form) error) error {
	if f.bytes == (provider.Bytes{}) {
		var err error
		if f.bytes, err = provider.OpenBytes(f.Path); err != nil {
			return errLater
		}
		defer f.bytes.Close()
	}
	s.rewind(f)
	start, _ := s.buffer.Peek(2) // a fault shows again when the file is read
	return use(f, formOf(f.Path, f.isLog, start))
}

func (s *storer) rewind(f file) { s.buffer.Reset(faultsAreLater{f.bytes.FromStart()}) }

// faultsAreLater tells trouble with an agent's file from trouble with the store.
type faultsAreLater struct{ io.Reader }

func (r faultsAreLater) Read(data []byte) (int, error) {
	n, err := r.Reader.Read(data)
	if err != nil && !errors.Is(err, io.EOF) {
		err = errLater
	}
	return n, err
}

// keepFile stores what a file has beyond its current version, or all of it if it was rewritten.
func (s *storer) keepFile(f file, state record.Original, stored map[fileName][]version) error {
	path, err := filepath.Rel(state.Folder, strings.TrimSuffix(f.Path, ".zst"))
	if err != nil {
		return errLater
	}
	state.Path, state.Role = filepath.ToSlash(path), f.Role
	return s.read(f, func(f file, form record.Form) error {
		state.Modified, state.Compressed = f.bytes.Modified(), f.bytes.Compressed()
		if versions := stored[nameOf(&state)]; len(versions) > 0 {
			if current := versions[0]; current.isWhole(s.writer.Base()) && skipStored(s.buffer, current) {
				state.Base = current.last().ID()
			} else {
				s.rewind(f)
			}
		}
		err := split(s.buffer, form, f.bytes.Size(), func(p part) error {
			if f.bytes.Changed(f.isLog) {
				return errLater
			}
			id := record.PieceID(state.Owners, p.sum[:])
			state.Spans = append(state.Spans, record.Span{Piece: id, Size: p.size})
			return s.compress(id, &record.Piece{Owners: state.Owners, Form: form, Cut: p.omitted}, blob.AsString(p.text))
		})
		if err != nil || len(state.Spans) == 0 && !state.Base.IsZero() {
			return err
		}
		return s.then(func() error { return s.putOriginal(&state) })
	})
}

func (s *storer) putOriginal(state *record.Original) error {
	if s.writer.InBatch(state.ID()) { // from a copy of the file in another folder
		if err := s.commit(); err != nil {
			return err
		}
	}
	s.writer.PutOriginal(state)
	return nil
}

// compress queues a piece, and the images in it.
func (s *storer) compress(id record.ID, p *record.Piece, text string) error {
	forgotten := s.writer.Ledger()
	ready := make(chan func() error, 1)
	go func() {
		var images map[record.ID]*record.Image
		if p.Form == record.JSONLines || p.Form == record.JSONDocument {
			text, images = piece.TakeImages(text)
			p.Images = record.JoinIDs(slices.Collect(maps.Keys(images)))
		}
		rest := piece.Cut(forgotten, p, text)
		p.Cut = p.Cut || len(rest) < len(text)
		piece.SetText(p, rest)
		ready <- func() error {
			for _, image := range p.Images.All() {
				s.writer.PutContent(image, images[image])
			}
			s.writer.PutContent(id, p)
			return nil
		}
	}()
	return s.enqueue(ready)
}

// then queues a step that is ready.
func (s *storer) then(step func() error) error {
	ready := make(chan func() error, 1)
	ready <- step
	return s.enqueue(ready)
}

func (s *storer) enqueue(ready chan func() error) error {
	s.queue = append(s.queue, ready)
	const stepsPerFile = 3 // as a rule, of which one compresses
	isReady := func() bool { return len(s.queue) > 0 && len(s.queue[0]) > 0 }
	isFull := func() bool {
		return s.compressing() >= min(blob.Workers(), compressingAtOnce) || len(s.queue) > stepsPerFile*compressingAtOnce
	}
	for isReady() || isFull() {
		if err := s.step(); err != nil {
			return err
		}
	}
	return s.ctx.Err()
}

func (s *storer) compressing() (count int) {
	for _, ready := range s.queue {
		count += 1 - len(ready)
	}
	return count
}

func (s *storer) step() error {
	step := <-s.queue[0]
	s.queue = s.queue[1:]
	if err := step(); err != nil || !s.writer.Full() {
		return err
	}
	return s.commit()
}

// commit publishes the batch. What is queued was judged by a generation with the
// same ledger and exclusions, so any other ends the work.
func (s *storer) commit() error {
	before := s.writer.Base().Manifest
	if err := s.writer.Commit(s.ctx); err != nil {
		return err
	}
	if after := s.writer.Base(); after.Store != before.Store || after.Forgets != before.Forgets || after.ExclusionsSum() != before.ExclusionsSum() {
		return archive.ErrConflict
	}
	return nil
}

// finish stores all that is queued.
func (s *storer) finish() error {
	for len(s.queue) > 0 {
		if err := s.step(); err != nil {
			return err
		}
	}
	return s.writer.Commit(s.ctx)
}
