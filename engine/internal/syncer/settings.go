package syncer

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"

	"ctx/engine/internal/project"
	"ctx/engine/internal/rootfiles"
	"ctx/engine/internal/syncer/bundle"
	"ctx/engine/internal/syncer/remote"
	"ctx/engine/record"
	"ctx/engine/remedy"
	"ctx/segment/storage/vfs"
)

// The files in rootfiles.Sync, beside one state for each remote. None is in
// config.toml, which backups carry: a restore must not turn sync on.
const (
	keyFile       = "key"
	settingsFile  = "remotes.json"
	lockFile      = rootfiles.SyncLock
	scratchFolder = rootfiles.SyncScratch
)

// settings is what setting up has stored.
type settings struct {
	Name    string           `json:"machine,omitempty"` // if the user gave one
	Remotes []remote.Address `json:"remotes"`
}

func (s settings) find(url string) int {
	return slices.IndexFunc(s.Remotes, func(a remote.Address) bool { return a.URL == url })
}

func (sy *Syncer) path(name string) string { return filepath.Join(sy.Path, rootfiles.Sync, name) }

func (sy *Syncer) statePath(url string) string { return sy.path(record.NewID(url).Short() + ".state") }

// IsSetUp reports whether the root has a remote.
func (sy *Syncer) IsSetUp() bool { return vfs.Exists(sy.path(settingsFile)) }

func (sy *Syncer) loadSettings() (s settings, err error) {
	text, err := vfs.ReadFile(sy.path(settingsFile))
	if errors.Is(err, fs.ErrNotExist) {
		return s, nil
	} else if err != nil {
		return s, err
	}
	if err := json.Unmarshal(text, &s); err != nil {
		return s, remedy.CorrectOrRemove.On(sy.path(settingsFile)).For(fmt.Errorf("%s: %w", sy.path(settingsFile), err))
	}
	return s, nil
}

func (sy *Syncer) saveSettings(s settings) error {
	if len(s.Remotes) == 0 {
		return sy.FS.Remove(sy.path(settingsFile))
	}
	text, err := json.MarshalIndent(s, "", "  ")
	if err != nil {
		return err
	}
	return vfs.WriteFile(sy.FS, sy.path(settingsFile), bytes.NewReader(append(text, '\n')))
}

// loadKey fails with fs.ErrNotExist if the root has none.
func (sy *Syncer) loadKey() (*bundle.Key, error) {
	text, err := vfs.ReadFile(sy.path(keyFile))
	if err != nil {
		return nil, remedy.GiveSyncKey.For(err)
	}
	key, err := bundle.ParseKey(string(text))
	if err != nil {
		return nil, remedy.GiveSyncKey.For(fmt.Errorf("%s: %w", sy.path(keyFile), err))
	}
	return key, nil
}

// links returns a link to each remote, not yet connected.
func (sy *Syncer) links(req Request, open connections) (links []*link, err error) {
	s, err := sy.loadSettings()
	if err != nil || len(s.Remotes) == 0 {
		return nil, err
	}
	key, err := sy.loadKey()
	if err != nil {
		return nil, err
	}
	for _, address := range s.Remotes {
		links = append(links, &link{
			Syncer: sy, Request: req, address: address, name: s.Name, key: key, open: open,
			state: loadState(sy.statePath(address.URL)), report: Exchange{Remote: address.URL}, met: map[record.ID]project.Machine{},
		})
	}
	return links, nil
}
