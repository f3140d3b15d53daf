// Package serving lets a data root have one server of pages, and tells later
// processes of the same user where it is.
//
// The server holds a lock in the operating system, so a note that outlives it counts for nothing.
package serving

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"

	"ctx/engine/internal/root"
	"ctx/engine/internal/rootfiles"
	"ctx/segment/storage/vfs"
)

// startWait is how long a server that holds the lock may take to say where it is.
const startWait = 5 * time.Second

// Server is where a server listens, and the key that its links are signed with.
type Server struct {
	Port int `json:"port"`
	Key  Key `json:"key"`
}

// Key is an array, since the engine would take a slice of bytes for text, and mask it.
type Key = [32]byte

// Claim is a data root's server.
type Claim struct {
	Server
	// Release gives up the claim. It is nil if the server is another process's.
	Release func()
}

// Take returns the server that is running. If there is none, it calls start and makes that one known.
func Take(ctx context.Context, rt *root.Root, start func() (Server, error)) (Claim, error) {
	if err := ctx.Err(); err != nil {
		return Claim{}, err
	}
	lock := flock.New(filepath.Join(rt.Path, rootfiles.WebLock))
	note := filepath.Join(rt.Path, rootfiles.WebServer)
	for began := time.Now(); time.Since(began) < startWait && ctx.Err() == nil; time.Sleep(10 * time.Millisecond) {
		locked, err := lock.TryLock()
		if err != nil { // a root that cannot be written can still be read, by as many servers as are started
			server, err := start()
			return Claim{Server: server, Release: func() {}}, err
		}
		if locked {
			return announce(rt.FS, lock, note, start)
		}
		var running Server
		if text, err := vfs.ReadFile(note); err == nil && json.Unmarshal(text, &running) == nil {
			return Claim{Server: running}, nil
		}
	}
	return Claim{}, errors.Join(ctx.Err(), fmt.Errorf("another process holds %s, and does not say where it listens", lock.Path()))
}

func announce(fs vfs.FS, lock *flock.Flock, note string, start func() (Server, error)) (Claim, error) {
	_ = fs.Remove(note) // that of a server which was killed, if any
	release := func() {
		_ = fs.Remove(note) // without the lock it is ignored
		_ = lock.Unlock()
	}
	server, err := start()
	if err == nil {
		text, _ := json.Marshal(server) // a number and bytes always encode
		err = vfs.WriteFile(fs, note, bytes.NewReader(text))
	}
	if err != nil {
		release()
		return Claim{}, err
	}
	return Claim{Server: server, Release: release}, nil
}
