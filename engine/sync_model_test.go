package engine_test

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"ctx/engine"
	"ctx/engine/internal/forget/ledger"
	"ctx/engine/internal/syncer/syncertest"
	"ctx/segment/storage/vfs/faultfs"
)

var (
	firstFleetSeed = flag.Uint64("sync.seed", 18, "the first seed of the sync simulation")
	fleetSeedCount = flag.Uint64("sync.seeds", 3, "how many seeds the sync simulation tries")
)

// Five machines write the same sessions in random pieces, and sync through a folder
// that loses, delays, cuts and revives files. They are killed, restored, wiped and
// put back in time, and they forget. In the end each, and a new machine, must show
// and rank as one import of all that was not forgotten.
func TestFiveMachinesFollowTheModel(t *testing.T) {
	for seed := *firstFleetSeed; seed < *firstFleetSeed+*fleetSeedCount; seed++ {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			t.Parallel()
			f := newFleet(t, seed)
			defer func() {
				if t.Failed() {
					t.Logf("replay with -sync.seed=%d -sync.seeds=1; the steps were:\n%s", seed, strings.Join(f.log, "\n"))
				}
			}()
			for range 120 {
				f.step()
			}
			f.converge()
		})
	}
}

// fleet is a world whose roots sync.
type fleet struct {
	*world
	machines  []*modelRoot
	remote    string
	key       string
	imported  held // by any machine
	forgotten forgotten
	delayed   map[string][]byte // files that will be put back whole
}

func newFleet(t *testing.T, seed uint64) *fleet {
	f := &fleet{world: newWorld(t, seed), remote: t.TempDir(), imported: held{}, forgotten: forgotten{}, delayed: map[string][]byte{}}
	for i := range 5 {
		f.machines = append(f.machines, f.newMachine(fmt.Sprint("machine", i)))
	}
	return f
}

func (f *fleet) newMachine(name string) *modelRoot {
	m := &modelRoot{Home: quickHome(f.T), name: name, files: map[string][]turn{}, held: f.imported}
	f.key = syncertest.Join(m.Home, f.remote, name, f.key)
	return m
}

func (f *fleet) step() {
	i := f.random.IntN(len(f.machines))
	m, n := f.machines[i], f.random.IntN(len(f.threads))
	switch choice := f.random.IntN(100); {
	case choice < 35:
		f.grow(n, choice < 8)
		f.write(m, fmt.Sprint("thread", n), f.threads[n][len(f.threads[n])-1])
		f.refresh(m)
	case choice < 39:
		f.copyOldState(m, n)
		f.refresh(m)
	case choice < 43:
		f.moveOrDelete(m, false)
	case choice < 72:
		f.sync(m, engine.SyncRequest{})
	case choice < 81:
		f.kill(m)
	case choice < 89:
		f.harmRemote()
	case choice < 92:
		f.deliver()
	case choice < 96:
		f.forget(m)
	default:
		f.mishap(i)
	}
}

func (f *fleet) sync(m *modelRoot, req engine.SyncRequest) engine.SyncExchange {
	x := syncertest.Try(m.Home, req)
	f.note("%s: sync: %+v", m.name, x)
	for _, p := range x.Problems {
		if p.Kind != "missing" && p.Kind != "damaged" {
			f.Fatalf("%s: %s", m.name, p.Detail)
		}
	}
	return x
}

// endsAfter is a context that ends when it has been asked so many times.
type endsAfter struct {
	context.Context
	cancel context.CancelFunc
	left   atomic.Int32
}

func (c *endsAfter) Err() error {
	if c.left.Add(-1) < 0 {
		c.cancel()
	}
	return c.Context.Err()
}

// kill cuts a sync short, at a write to the root or between any two steps.
func (f *fleet) kill(m *modelRoot) {
	at, byDisk := f.random.IntN(60), f.random.IntN(2) == 0
	f.note("%s: killed at step %d, by the disk: %v", m.name, at, byDisk)
	if byDisk {
		e := m.Open(engine.Options{FS: faultfs.New(faultfs.Crash, at)})
		defer e.Close()
		_, _ = e.Sync(f.Context(), engine.SyncRequest{}, engine.FollowUp{})
		return
	}
	ctx := new(endsAfter)
	ctx.Context, ctx.cancel = context.WithCancel(f.Context())
	defer ctx.cancel()
	ctx.left.Store(int32(at))
	_, _ = m.Sync(ctx, engine.SyncRequest{}, engine.FollowUp{})
}

// harmRemote loses, cuts or changes a file. Mostly it turns up whole later, even if it has been replaced by then.
func (f *fleet) harmRemote() {
	paths := syncertest.Bundles(f.T, f.remote, f.key)
	if len(paths) == 0 {
		return
	}
	at, harm, returns := f.random.IntN(len(paths)), f.random.IntN(4), f.random.IntN(3) > 0
	f.note("harm %d to %s, which returns: %v", harm, filepath.Base(paths[at]), returns)
	data, err := os.ReadFile(paths[at])
	f.machines[0].Check(err)
	if returns && f.delayed[paths[at]] == nil {
		f.delayed[paths[at]] = slices.Clone(data)
	}
	switch {
	case harm == 0 || len(data) == 0:
		err = os.Remove(paths[at])
	case harm == 1:
		err = os.WriteFile(paths[at], data[:len(data)/2], 0o600)
	case harm == 2:
		data[len(data)/2]++
		err = os.WriteFile(paths[at], data, 0o600)
	}
	f.machines[0].Check(err)
}

func (f *fleet) deliver() {
	f.note("deliver %d files", len(f.delayed))
	for path, data := range f.delayed {
		f.machines[0].Check(os.WriteFile(path, data, 0o600))
	}
	clear(f.delayed)
}

func (f *fleet) forget(m *modelRoot) {
	turns := f.forgotten.leaves(f.imported)
	if len(turns) == 0 {
		return
	}
	t := turns[f.random.IntN(len(turns))]
	name, _, _ := strings.Cut(t.text, " ")
	req := engine.ForgetRequest{Text: name}
	if name == ledger.Mark || f.random.IntN(4) == 0 {
		name = sessionName(t.session)
		req = engine.ForgetRequest{Sessions: []string{name}}
	}
	f.note("%s: forget %s", m.name, name)
	if err := m.Erase(m.Engine, req); !errors.Is(err, engine.ErrNotFound) { // it may not have arrived
		m.Check(err)
		f.forgotten[name] = true
	}
}

// mishap takes a machine back in time, or wipes it. First another gets all that it has, or history could be lost for good.
func (f *fleet) mishap(i int) {
	m, other := f.machines[i], f.machines[(i+1)%len(f.machines)]
	if m.backup == "" {
		f.note("%s: back up", m.name)
		m.backup = m.Clone()
		return
	}
	f.sync(m, engine.SyncRequest{Verify: true})
	f.sync(other, engine.SyncRequest{})
	kind := f.random.IntN(3)
	f.note("%s: mishap %d", m.name, kind)
	switch kind {
	case 0:
		m.Check(m.BringBack(m.Engine, m.backup))
	case 1:
		syncertest.PutBack(m.Home, m.backup)
	default:
		f.machines[i] = f.newMachine(m.name)
	}
	m.backup = ""
}

func (f *fleet) converge() {
	f.deliver()
	for round, moves := 0, true; moves; round++ {
		if round == 8 {
			f.Fatal("the machines go on sending")
		}
		moves = false
		for _, m := range f.machines {
			x := f.sync(m, engine.SyncRequest{Verify: round == 0})
			moves = moves || round == 0 || x.Sent.Bundles+x.Added+x.Revised+x.Forgets > 0
		}
	}
	atOnce := quickHome(f.T)
	put(atOnce, "all", transcriptOf(f.forgotten.leaves(f.imported)), 0)
	atOnce.Refresh()
	newcomer := f.newMachine("newcomer")
	f.sync(newcomer, engine.SyncRequest{})
	for _, m := range append(f.machines, newcomer) {
		m.forgotten = f.forgotten
		f.check(m)
		if got, want := appearance(m.Home), appearance(atOnce); got != want {
			f.Fatalf("%s shows\n%s\nand one import of the same history\n%s", m.name, got, want)
		}
	}
	plain := syncertest.Decrypted(f.T, f.remote, f.key)
	for _, name := range slices.Sorted(maps.Keys(f.forgotten)) {
		if strings.Contains(plain, name) {
			f.Errorf("the remote still holds %s", name)
		}
	}
}
