// Package team shares chosen projects with a team through an OpenSearch index, and reads what the team has shared.
//
// Sharing. outgoing.go is the one place that decides what may leave: it turns a session's
// events in a shared project, a "part", into masked documents (document.go). A push
// (push.go) makes the cluster hold exactly those, by comparing digests and sending
// the difference. So a new event, a credential that is learnt later, a forget and an
// exclusion all go the same way, and a push that fails is simply made again. withdraw.go
// takes back what the person's other machines have sent.
//
// Reading. The cluster finds candidates by our analyzer's terms (search.go). They are
// fetched with the turns around them into an excerpt (excerpt.go), and package query
// ranks and shows that as it does the store. Nothing that is read is written to disk.
package team

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"

	"ctx/engine/internal/forget/ledger"
	"ctx/engine/internal/ingest"
	"ctx/engine/internal/mask"
	"ctx/engine/internal/project"
	"ctx/engine/internal/query"
	"ctx/engine/internal/root"
	"ctx/engine/internal/rootfiles"
	"ctx/engine/internal/team/cluster"
	"ctx/segment/storage/shelf"
	"ctx/segment/storage/vfs"
)

var (
	// ErrNoTeam means that the data root has not been given a cluster.
	ErrNoTeam = errors.New("no team is set up")
	// ErrUnavailable marks a cluster that cannot be reached, or is too busy to answer.
	ErrUnavailable = cluster.ErrUnavailable
)

// Team is one data root's side of a team.
type Team struct {
	*root.Root
	Masker   mask.Masker   // never reveals
	Reader   *query.Reader // likewise
	Importer *ingest.Importer

	OnWarning func(error)
}

// settings is the file rootfiles.Team. No backup has it, so a restore never turns sharing on.
type settings struct {
	Address string  `json:"address"`
	Person  string  `json:"person"`
	Shares  []share `json:"shares,omitempty"`
	// Leaving has the projects that are no longer shared, until the cluster has let go of them.
	Leaving []share `json:"leaving,omitempty"`
}

// share is a project that the user has agreed to share.
type share struct {
	Key     string       `json:"key"` // the same on every machine; see projectKey
	Name    string       `json:"name"`
	Site    project.Site `json:"site"` // by which its sessions are found
	Outputs bool         `json:"outputs,omitzero"`
	// Token is also in the share's document. If that goes or changes, another machine has unshared the project.
	Token string `json:"token,omitempty"`
}

// redacted returns a share as documents may describe it. The settings keep a forgotten text, since
// they find sessions by it, and two projects may look alike without it.
func (s share) redacted(forgotten *ledger.Ledger) share {
	s.Name = forgotten.Redact(s.Name)
	s.Site.Remote = forgotten.Redact(s.Site.Remote)
	s.Site.Folder = forgotten.Redact(s.Site.Folder)
	return s
}

// SettingsPath is the file that says what is shared.
func (t *Team) SettingsPath() string { return filepath.Join(t.Path, rootfiles.Team) }

// IsSetUp reports whether the root has a cluster.
func (t *Team) IsSetUp() bool { return vfs.Exists(t.SettingsPath()) }

func (t *Team) loadSettings() (s settings, err error) {
	data, err := vfs.ReadFile(t.SettingsPath())
	if errors.Is(err, fs.ErrNotExist) {
		return s, ErrNoTeam
	} else if err != nil {
		return s, err
	}
	if err := json.Unmarshal(data, &s); err != nil {
		return s, fmt.Errorf("%s is damaged; remove it and set the team up again: %w", t.SettingsPath(), err)
	}
	return s, nil
}

// changeSettings has a lock of its own, so that the user's word never waits for a push.
func (t *Team) changeSettings(ctx context.Context, change func(*settings) error) error {
	return shelf.Locked(ctx, t.SettingsPath()+".lock", func() error {
		s, err := t.loadSettings()
		if err != nil && !errors.Is(err, ErrNoTeam) {
			return err
		}
		if err := change(&s); err != nil {
			return err
		}
		return save(t.FS, t.SettingsPath(), s)
	})
}

func save[T settings | sent](files vfs.FS, path string, value T) error {
	data, err := json.Marshal(value)
	if err != nil {
		return err
	}
	return vfs.WriteFile(files, path, bytes.NewReader(data))
}

// connection is the team's index, for one call.
type connection struct {
	*Team
	settings
	index *cluster.Index
	// incomplete is set once the cluster has answered a reader in part.
	incomplete string
}

// connect makes no request yet. The caller closes the index.
func (t *Team) connect(patience cluster.Patience) (*connection, error) {
	s, err := t.loadSettings()
	if err != nil {
		return nil, err
	}
	index, err := cluster.Open(s.Address, t.Env.Getenv, patience)
	return &connection{Team: t, settings: s, index: index}, err
}
