// Package original keeps the agents' own files in Core, and gives them back.
//
// Readers of moving formats drop things, and agents delete their files. So after a
// source has been imported, [Keeper] stores its transcript and side files as
// records (see record.Original). They are not indexed, and no search reads them.
//
//	screen.go  reads a source again, to learn whose history it holds and whether it may be kept
//	split.go   cuts a file into pieces, after the part that is already stored
//	store.go   compresses the pieces and writes them
//	keep.go    decides which sources are due
//	files.go   finds a session's files and reads them back
//
// Erasing is in package redact, and merging in package archive.
package original
