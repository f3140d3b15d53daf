// Package sample is a small, made-up history in the formats of Claude Code and Codex.
package sample

import "embed"

// Files has Claude Code's transcripts under projects, and Codex's under sessions.
//
//go:embed projects sessions
var Files embed.FS
