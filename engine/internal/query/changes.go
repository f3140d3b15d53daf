package query

import (
	"context"
	"strings"

	"ctx/engine/internal/archive"
	"ctx/engine/internal/changes"
	"ctx/engine/internal/fault"
	"ctx/engine/internal/ingest"
	"ctx/engine/internal/project"
)

// ChangesRequest asks what a session and its sub-agents changed.
type ChangesRequest struct {
	Session string `json:"id" jsonschema:"the session"`
	Patch   bool   `json:"patch,omitempty" jsonschema:"give the diff"`
	// File is a file or a folder: its path, or the end of it.
	File    string `json:"file,omitempty" jsonschema:"only this file or folder"`
	Refresh string `json:"refresh,omitempty" jsonschema:"background, wait or off"`
}

// Validate checks the request without touching storage.
func (r ChangesRequest) Validate() error {
	if strings.TrimSpace(r.Session) == "" {
		return fault.New(fault.ErrInvalid, "a session's id is needed")
	}
	return ingest.ValidateRefresh(r.Refresh)
}

// Changes is what a session and its sub-agents did to files and to the repository.
type Changes struct {
	Session Session `json:"session"`
	changes.Changes
	Freshness ingest.Freshness `json:"freshness"`
}

// Changes replays a session's calls.
func (rd *Reader) Changes(ctx context.Context, req ChangesRequest, fresh ingest.Freshness) (out Changes, err error) {
	opts := changes.Options{Patch: req.Patch}
	if req.File != "" {
		typed, here := project.Clean(req.File), project.Clean(rd.Abs(req.File))
		opts.Wants = func(root, path string) bool {
			return project.Within(path, here) || project.Within(path, project.Join(root, typed)) || strings.HasSuffix(path, "/"+typed)
		}
	}
	err = rd.View(ctx, func(g *archive.Generation) error {
		key, err := FindSession(g, req.Session, "")
		if err != nil {
			return err
		}
		out = Changes{Session: rd.sessionView(g, key), Freshness: fresh.Of(g)}
		out.Changes, err = changes.Of(ctx, g, rd.Masker, key, opts)
		return err
	})
	return out, err
}
