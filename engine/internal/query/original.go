package query

import (
	"context"
	"io"
	"strings"

	"ctx/engine/internal/archive"
	"ctx/engine/internal/fault"
	"ctx/engine/internal/original"
	"ctx/engine/provider"
	"ctx/engine/record"
)

// OriginalRequest names the session whose agent's own files are wanted.
type OriginalRequest struct {
	ID       string
	Provider string // settles an id that two agents use
}

// Originals is the agent's own files of a session and of its sub-agents.
type Originals struct {
	Session Session         `json:"session"`
	Files   []original.File `json:"files"` // the main transcript first
	// Behind says that a file on disk has changed since, and could not be kept just now.
	Behind bool `json:"behind,omitzero"`
}

// Originals lists a session's files. It fails with ErrNotFound if its transcript was not kept.
func (rd *Reader) Originals(ctx context.Context, req OriginalRequest) (Originals, error) {
	return rd.withOriginals(ctx, req, func(*archive.Generation, []original.File) error { return nil })
}

// WriteOriginal writes a session's main transcript.
func (rd *Reader) WriteOriginal(ctx context.Context, req OriginalRequest, to io.Writer) (Originals, error) {
	return rd.withOriginals(ctx, req, func(g *archive.Generation, files []original.File) error {
		for _, f := range files {
			if f.Role != original.Main {
				break
			}
			if err := f.Write(ctx, g, rd.Masker, to); err != nil {
				return err
			}
		}
		return nil
	})
}

// SaveOriginals writes all of a session's files into a folder.
func (rd *Reader) SaveOriginals(ctx context.Context, req OriginalRequest, folder string) (Originals, error) {
	return rd.withOriginals(ctx, req, func(g *archive.Generation, files []original.File) error {
		return original.Save(ctx, g, rd.Masker, files, rd.Abs(folder))
	})
}

// withOriginals first keeps what the session's files have gained, if it can, and then calls use once.
func (rd *Reader) withOriginals(ctx context.Context, req OriginalRequest, use func(*archive.Generation, []original.File) error) (found Originals, err error) {
	if strings.TrimSpace(req.ID) == "" {
		return found, fault.New(fault.ErrInvalid, "an id is required")
	}
	var key uint64
	var sources []record.ID
	var behind bool
	err = rd.viewSelection(ctx, Filter{Session: req.ID, Provider: req.Provider}, func(s *selection) error {
		key, sources = s.only, original.SourcesOf(s.g, s.only)
		behind = original.IsBehind(ctx, s.g, sources)
		return nil
	})
	if err != nil {
		return found, err
	}
	keeper := original.Keeper{Root: rd.Root}
	if behind && rd.Store.Probe() == nil && rd.Importer.Prepare(ctx) == nil {
		_, _ = keeper.Keep(ctx, original.Job{Sources: sources, SideFiles: true}) // Behind tells of a failure
	}
	err = rd.ViewOnce(ctx, func(g *archive.Generation) error {
		found = Originals{Files: original.FilesOf(g, key), Behind: original.IsBehind(ctx, g, sources)}
		if len(found.Files) == 0 || found.Files[0].Role != original.Main {
			return fault.New(fault.ErrNotFound, "the session has no original: %s", keeper.WhyNone(g, key))
		}
		found.Session, _ = rd.SessionSummary(g, key)
		return use(g, found.Files)
	})
	return found, err
}

// EventImages returns the images that an event lists as omitted, as far as its original has them.
func (rd *Reader) EventImages(ctx context.Context, id string) (images []original.Image, err error) {
	var event *record.Event
	read := func(g *archive.Generation) error {
		doc, err := findEvent(g, id)
		if err == nil {
			_, event = g.Event(doc)
			images, err = original.ImagesOf(g, doc)
		}
		return err
	}
	if err := rd.View(ctx, read); err != nil || len(images) > 0 || !event.Lacks(provider.Image) {
		return images, err
	}
	// A live session's file is kept only once it has gone quiet, or is asked for.
	if _, err := rd.Originals(ctx, OriginalRequest{ID: event.Session.String()}); err != nil {
		return nil, ctx.Err() // having no original is no error here
	}
	err = rd.View(ctx, read)
	return images, err
}
