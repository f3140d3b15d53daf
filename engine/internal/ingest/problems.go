package ingest

import (
	"ctx/engine/internal/archive"
	"ctx/engine/record"
)

// SourceHealth is one source that has a problem or is gone.
type SourceHealth struct {
	Provider string           `json:"provider"`
	Path     string           `json:"path"`
	Gone     bool             `json:"gone,omitzero"`
	Problems []record.Problem `json:"problems,omitempty"`
}

// HealthOf describes the cursor or root with that record number.
func HealthOf(g *archive.Generation, doc uint32) SourceHealth {
	switch body := g.Record(doc).Body.(type) {
	case *record.Cursor:
		return SourceHealth{body.Provider, body.Path, body.Gone, body.Problems}
	case *record.Root:
		return RootHealth(body)
	default:
		return SourceHealth{}
	}
}

// RootHealth describes a root that could not be listed.
func RootHealth(root *record.Root) SourceHealth {
	return SourceHealth{Provider: root.Provider, Path: root.Path, Problems: []record.Problem{{Cause: root.Problem, Count: 1}}}
}
