package syncer

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
	"unicode"

	"ctx/engine/internal/archive"
	"ctx/engine/internal/archive/schema"
	"ctx/engine/internal/fault"
	"ctx/engine/internal/project"
	"ctx/engine/internal/syncer/bundle"
	"ctx/engine/internal/syncer/remote"
	"ctx/engine/remedy"
	"ctx/segment/storage/vfs"
)

// SetupRequest names a remote to sync with.
type SetupRequest struct {
	Remote string // a folder, sftp://host/path or s3://bucket/prefix
	Name   string // of this machine; by default the host's
	Key    string // as Key gave it on another machine; empty on the first
}

// Validate checks the request without touching storage.
func (r SetupRequest) Validate() error {
	const longestName = 64
	if len(r.Name) > longestName || strings.ContainsFunc(r.Name, unicode.IsControl) {
		return fault.New(fault.ErrInvalid, "invalid name: it must be one line of at most %d bytes", longestName)
	}
	_, err := remote.Spell(r.Remote, filepath.Clean)
	return err
}

// SetupPlan says what will leave this machine, and where to.
type SetupPlan struct {
	Remote  string `json:"remote"`
	Machine string `json:"machine"`
	// Joins says that another machine has set the remote up.
	Joins bool `json:"joins"`
	// MakesKey says that the key is new, and that the user must save it.
	MakesKey bool `json:"makes_key"`
	// Sessions counts the sessions and notes in the store, and Bytes its size.
	Sessions uint64   `json:"sessions"`
	Bytes    int64    `json:"bytes"`
	Excluded []string `json:"excluded"` // these neither leave nor arrive
	// KeepsCredentials says that the remote's access key is saved in the data root, for the daemon.
	KeepsCredentials bool `json:"keeps_credentials"`

	address remote.Address
	name    string
	key     *bundle.Key
}

// PlanSetup reaches a remote and checks the key. It writes nothing, here or there.
func (sy *Syncer) PlanSetup(ctx context.Context, req SetupRequest) (plan SetupPlan, err error) {
	if err := cmp.Or(ctx.Err(), req.Validate()); err != nil {
		return plan, err
	}
	plan.Remote, _ = remote.Spell(req.Remote, sy.Abs) // it was validated
	if project.Within(plan.Remote, sy.Path) {
		return plan, fault.New(fault.ErrInvalid, "%s is inside the data root, and would be lost with it", plan.Remote)
	}
	plan.name = strings.TrimSpace(req.Name)
	if err := sy.describeStore(ctx, &plan); err != nil {
		return plan, err
	}
	if plan.key, err = sy.chooseKey(req.Key); err != nil {
		return plan, err
	}
	if plan.address, err = remote.Locate(plan.Remote, sy.surroundings(false)); err != nil {
		return plan, err
	}
	plan.KeepsCredentials = plan.address.S3.Secret != ""
	err = sy.withRemote(ctx, plan.address, func(r remote.Remote) (err error) {
		plan.Joins, err = checkKey(ctx, r, plan.key)
		return err
	})
	if err == nil && plan.key == nil {
		plan.key, plan.MakesKey = bundle.NewKey(), true
	}
	return plan, err
}

func (sy *Syncer) describeStore(ctx context.Context, plan *SetupPlan) error {
	settings, err := sy.Settings()
	if err != nil {
		return err
	}
	plan.Excluded = append([]string{}, settings.Import.Exclude...)
	host, _ := os.Hostname() // a machine may do without a name
	plan.Machine = cmp.Or(plan.name, host)
	err = sy.View(ctx, func(g *archive.Generation) error {
		plan.Machine = cmp.Or(plan.name, g.Machines().Name(g.Machine), host)
		plan.Sessions, plan.Bytes = g.Where(schema.Class.IsSession).GetCardinality(), g.Size()
		return nil
	})
	if errors.Is(err, archive.ErrNoStore) {
		return nil
	}
	return err
}

// chooseKey returns the key that was given, or else the root's, or nil.
func (sy *Syncer) chooseKey(given string) (*bundle.Key, error) {
	ours, err := sy.loadKey()
	if given == "" {
		if errors.Is(err, fs.ErrNotExist) {
			return nil, nil
		}
		return ours, err
	}
	key, err := bundle.ParseKey(given)
	if err != nil {
		return nil, fmt.Errorf("the key file cannot be used: %w", err)
	}
	if ours != nil && ours.Text() != key.Text() && sy.IsSetUp() {
		return nil, errors.New("that is not the key that this machine syncs with, and all its remotes must have the same")
	}
	return key, nil
}

func (sy *Syncer) withRemote(ctx context.Context, address remote.Address, use func(remote.Remote) error) error {
	r, err := remote.Open(ctx, address, sy.surroundings(false))
	if err == nil {
		defer r.Close()
		err = use(r)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", address.URL, err)
	}
	return nil
}

// checkKey reports whether a remote is in use, and fails if that is with another key.
func checkKey(ctx context.Context, r remote.Remote, key *bundle.Key) (inUse bool, err error) {
	const mostTries = 5
	objects, err := r.List(ctx)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return false, err
	}
	objects = slices.DeleteFunc(objects, func(o remote.Object) bool { return !bundle.IsName(o.Name) && !bundle.IsMark(o.Name) })
	if len(objects) == 0 {
		return false, nil
	}
	if key == nil {
		return true, remedy.GiveSyncKey.For(errors.New("another machine has set it up, and its key is needed"))
	}
	if slices.ContainsFunc(objects, func(o remote.Object) bool { return o.Name == key.Mark() }) {
		return true, nil
	}
	// The mark may be lost, or still on its way.
	objects = slices.DeleteFunc(objects, func(o remote.Object) bool { return o.Size == 0 })
	slices.SortFunc(objects, func(a, b remote.Object) int { return cmp.Compare(a.Size, b.Size) })
	for _, o := range objects[:min(len(objects), mostTries)] {
		sealed, err := r.Get(ctx, o.Name)
		if err != nil {
			return true, err
		}
		if _, _, err := key.Open(o.Name, sealed); err == nil {
			return true, nil
		}
	}
	return true, remedy.GiveSyncKey.For(errors.New("wrong key: it was set up with another one; nothing was written"))
}

// Setup makes a plan's remote one of the root's, and creates the root if there is none. It sends no history.
func (sy *Syncer) Setup(ctx context.Context, plan SetupPlan) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	if plan.key == nil {
		return fault.New(fault.ErrInvalid, "the plan was not made by PlanSyncSetup")
	}
	return sy.withRemote(ctx, plan.address, func(r remote.Remote) error {
		if _, err := checkKey(ctx, r, plan.key); err != nil { // the user may have taken long to answer
			return err
		}
		if err := r.Prepare(ctx); err != nil {
			return err
		}
		if _, err := sy.Store.Init(ctx); err != nil {
			return err
		}
		if err := sy.FS.MkdirAll(sy.path("")); err != nil {
			return err
		}
		return sy.locked(ctx, func() error { return sy.enrol(ctx, r, plan) })
	})
}

// enrol stores the key before the remote depends on it, and the settings last.
func (sy *Syncer) enrol(ctx context.Context, r remote.Remote, plan SetupPlan) error {
	s, err := sy.loadSettings()
	if err != nil {
		return err
	}
	if err := sy.saveKey(plan.key); err != nil {
		return err
	}
	if err := putMark(ctx, r, plan.key); err != nil {
		return err
	}
	if at := s.find(plan.Remote); at >= 0 {
		s.Remotes[at] = plan.address
	} else {
		s.Remotes = append(s.Remotes, plan.address)
	}
	s.Name = cmp.Or(plan.name, s.Name)
	if err := sy.Store.NameMachine(ctx, s.Name); err != nil {
		return err
	}
	return sy.saveSettings(s)
}

func putMark(ctx context.Context, r remote.Remote, key *bundle.Key) error {
	if _, err := r.Get(ctx, key.Mark()); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if err := r.Delete(ctx, key.Mark()+remote.Unfinished); err != nil {
		return err
	}
	return r.Put(ctx, key.Mark(), nil)
}

// saveKey keeps an earlier key under another name, as it may be the only copy.
func (sy *Syncer) saveKey(key *bundle.Key) error {
	if ours, err := sy.loadKey(); err == nil && ours.Text() == key.Text() {
		return nil
	} else if err == nil {
		if err := sy.FS.Rename(sy.path(keyFile), sy.path(fmt.Sprintf("%s.until-%d", keyFile, time.Now().Unix()))); err != nil {
			return err
		}
	}
	return vfs.WriteFile(sy.FS, sy.path(keyFile), strings.NewReader(key.Text()+"\n"))
}

// Key returns the root's key, which stays when its last remote is removed.
func (sy *Syncer) Key(ctx context.Context) (string, error) {
	if err := ctx.Err(); err != nil {
		return "", err
	}
	key, err := sy.loadKey()
	if errors.Is(err, fs.ErrNotExist) && !sy.IsSetUp() {
		return "", errNotSetUp
	} else if err != nil {
		return "", err
	}
	return key.Text(), nil
}

// Remove ends syncing with a remote, and returns its spelling. All history stays, here and there.
func (sy *Syncer) Remove(ctx context.Context, text string) (url string, err error) {
	url, err = remote.Spell(text, sy.Abs)
	if err := cmp.Or(ctx.Err(), err); err != nil {
		return "", err
	}
	if !sy.IsSetUp() {
		return "", errNotSetUp
	}
	return url, sy.locked(ctx, func() error {
		s, err := sy.loadSettings()
		if err != nil {
			return err
		}
		at := s.find(url)
		if at < 0 {
			return remedy.ListRemotes.For(fault.New(fault.ErrNotFound, "this machine does not sync with %s", url))
		}
		if err := os.RemoveAll(sy.statePath(url)); err != nil {
			return err
		}
		s.Remotes = slices.Delete(s.Remotes, at, at+1)
		return sy.saveSettings(s)
	})
}
