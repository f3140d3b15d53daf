package engine

import (
	"context"

	"ctx/engine/internal/notes"
	"ctx/engine/internal/query"
)

// NoteRequest adds a text, a file or a folder to this project's notes.
type NoteRequest = notes.Request

// NoteReport says what AddNotes kept, and what it left out.
type NoteReport = notes.Report

// NoteLabel is what one project holds under one label.
type NoteLabel = notes.Label

// NoteSearchRequest asks several things of a project's notes.
type NoteSearchRequest = query.NoteSearchRequest

// NoteAnswers is the answer to each query, in order.
type NoteAnswers = query.NoteAnswers

// NoteAnswer is what one query found.
type NoteAnswer = query.NoteAnswer

// NoteHit is a chunk of a note.
type NoteHit = query.NoteHit

// Global in place of a project's path means every project.
const Global = notes.Global

// The limits and defaults of a NoteRequest.
const (
	MaxNoteBytes          = notes.MaxBytes
	DefaultNoteDepth      = notes.DefaultDepth
	DefaultNoteFiles      = notes.DefaultFiles
	DefaultNoteExtensions = notes.DefaultExtensions
)

// LeftOutReason is why AddNotes did not keep a file.
type LeftOutReason = notes.Reason

// The reasons.
const (
	LeftOutOverCap     = notes.OverCap
	LeftOutTooDeep     = notes.TooDeep
	LeftOutTooVast     = notes.TooVast
	LeftOutSkipped     = notes.Skipped
	LeftOutIgnored     = notes.Ignored
	LeftOutExcluded    = notes.Excluded
	LeftOutNotIncluded = notes.NotIncluded
	LeftOutOtherKind   = notes.OtherKind
	LeftOutSecret      = notes.Secret
	LeftOutOutside     = notes.Outside
	LeftOutLinked      = notes.Linked
	LeftOutSpecial     = notes.Special
	LeftOutBinary      = notes.Binary
	LeftOutTooLarge    = notes.TooLarge
	LeftOutForgotten   = notes.Forgotten
	LeftOutUnreadable  = notes.Unreadable
)

// AddNotes keeps a text, a file or a folder. Once it returns, they are durable and searchable.
func (e *Engine) AddNotes(ctx context.Context, req NoteRequest) (report NoteReport, err error) {
	defer e.exit(&report, &err)
	return e.notebook.AddNotes(ctx, req)
}

// ListNotes returns a project's labels, the latest first.
func (e *Engine) ListNotes(ctx context.Context, project string) (labels []NoteLabel, err error) {
	defer e.exit(&labels, &err)
	return e.notebook.ListNotes(ctx, project)
}

// RemoveNotes takes a label from a project's notes, and returns how many had it.
// Those with no other label are no longer found; only Forget erases their bytes.
func (e *Engine) RemoveNotes(ctx context.Context, project, label string) (removed int, err error) {
	defer e.exit(&err)
	return e.notebook.RemoveNotes(ctx, project, label)
}

// SearchNotes ranks the chunks of a project's notes, as Search does. It opens no indexed file.
func (e *Engine) SearchNotes(ctx context.Context, req NoteSearchRequest) (all NoteAnswers, err error) {
	defer e.exit(&all, &err)
	return e.reader.SearchNotes(ctx, req)
}

// AfterWrite is the upkeep that follows a change of notes, and that no caller
// need wait for: a snapshot if one is due, and in auto mode a daemon to embed them.
// The change is safe without it, and Doctor reports what is overdue.
func (e *Engine) AfterWrite(ctx context.Context) {
	e.upkeep.AfterWrite(ctx)
}

// FileState says how a note's file differs from the stored text. It is empty if it does not.
type FileState = notes.FileState

// The states of a note's file.
const (
	FileChanged = notes.FileChanged
	FileGone    = notes.FileGone
)
