// Package original keeps the agents' own files in Core, and gives them back.
//
// Readers of moving formats drop things, and agents delete their files. So after a
// source has been imported, [Keeper] stores its transcript and side files as
// records (see record.Original). They are not indexed, and no search reads them.
//
//	coverage.go  says which sources are done
//	keep.go      chooses among the others
//	screen.go    reads a source again, to learn whose history it holds and whether it may be kept
//	split.go     cuts a file into pieces, after the part that is already stored
//	store.go     compresses the pieces and writes them
//	version.go   chains the stored states of a file
//	files.go     finds a session's files and reads them back; save.go and images.go build on it
//
// Erasing is in package redact, and merging in package archive.
package original
