package engine

import (
	"context"
	"io"

	"ctx/engine/internal/forget"
	"ctx/engine/internal/original"
	"ctx/engine/internal/query"
)

// OriginalRequest names the session whose agent's own files are wanted.
type OriginalRequest = query.OriginalRequest

// Originals is the agent's own files of a session and of its sub-agents.
type Originals = query.Originals

// OriginalFile is one version of one of those files.
type OriginalFile = original.File

// OriginalsCoverage says how many of the sources on disk have their originals in the store.
type OriginalsCoverage = original.Coverage

// OriginalErased is an agent's file of which a forget takes all or a part.
type OriginalErased = forget.OriginalErased

// Image is a picture that was pasted into a session, or that a tool returned.
type Image = original.Image

// MainFile is the role of a session's own transcript.
const MainFile = original.Main

// Originals lists a session's files. It fails with ErrNotFound if its transcript was not kept. It first stores what
// has been added to the files on disk, if the data root can be written. So do WriteOriginal and SaveOriginals.
func (e *Engine) Originals(ctx context.Context, req OriginalRequest) (found Originals, err error) {
	defer e.exit(&found, &err)
	return e.reader.Originals(ctx, req)
}

// WriteOriginal writes a session's main transcript. Credentials in it are masked, so call it
// through Reveal to get the exact bytes.
func (e *Engine) WriteOriginal(ctx context.Context, req OriginalRequest, to io.Writer) (found Originals, err error) {
	defer e.exit(&found, &err)
	return e.reader.WriteOriginal(ctx, req, to)
}

// SaveOriginals writes all of a session's files into a folder, laid out as in the agent's own. It replaces no file.
func (e *Engine) SaveOriginals(ctx context.Context, req OriginalRequest, folder string) (found Originals, err error) {
	defer e.exit(&found, &err)
	return e.reader.SaveOriginals(ctx, req, folder)
}

// AfterRead is the upkeep that follows a search, grep or recap once its answer is delivered:
// in a root with no daemon, it now and then spends a moment on keeping originals.
func (e *Engine) AfterRead(ctx context.Context) {
	e.upkeep.AfterRead(ctx)
}

// EventImages returns the images that an event lists as omitted, as far as its original has them. No image is masked.
func (e *Engine) EventImages(ctx context.Context, id string) (images []Image, err error) {
	defer e.exit(&images, &err)
	return e.reader.EventImages(ctx, id)
}
