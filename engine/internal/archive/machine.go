package archive

import (
	"context"
	"crypto/rand"
	"maps"
	"os"
	"path/filepath"

	"ctx/engine/internal/project"
	"ctx/engine/internal/rootfiles"
	"ctx/engine/record"
	"ctx/segment/storage/vfs"
)

// Identity is the part of a manifest that says which machine a data root is.
type Identity struct {
	Machine record.ID `json:"machine,omitzero"` // random
	// Seal is the vfs.Identity of the root's mark file. It differs in a root that was copied, which
	// thus knows that it is a new machine.
	Seal uint64 `json:"seal,omitzero"`
	// Met describes this machine, and each one that history has come from.
	Met map[record.ID]project.Machine `json:"machines,omitempty"`
}

// Machines returns the same in the form that package project takes.
func (id *Identity) Machines() project.Machines {
	return project.Machines{Here: id.Machine, Known: id.Met}
}

// addMachines takes in the machines that another store knows.
func (id *Identity) addMachines(other Identity) {
	known := map[record.ID]project.Machine{}
	maps.Copy(known, id.Met)
	for each, machine := range other.Met {
		if ours, met := known[each]; !met || machine.Renames > ours.Renames {
			known[each] = machine
		}
	}
	id.Met = known
}

// renew gives the root a new machine id. The new machine inherits the projects of the old id, and
// of the store that a restore has replaced, if any.
func (id *Identity) renew(replaced Identity) {
	name, _ := os.Hostname() // a machine may do without a name
	machine := project.Machine{Name: name, Predecessor: id.Machine, Replaced: replaced.Machine}
	id.addMachines(replaced)
	_, _ = rand.Read(id.Machine[:]) // it never fails
	id.Met[id.Machine], id.Seal = machine, 0
}

// identify gives a manifest that is about to be published a machine, if it has none or the root is a copy.
func (s *Store) identify(id *Identity) {
	seal := vfs.Identity(filepath.Join(s.root, rootfiles.Mark))
	if id.Machine.IsZero() || id.Seal != 0 && id.Seal != seal {
		id.renew(Identity{})
	}
	id.Seal = seal
}

// learnMachines records the machines that another store's history came from, before it is merged.
func (s *Store) learnMachines(ctx context.Context, theirs Identity) error {
	return s.changeIdentity(ctx, func(id *Identity) { id.addMachines(theirs) })
}

// NameMachine gives this machine a name, unless that is empty. A root that was
// copied becomes a new machine now, and not only at its next write.
func (s *Store) NameMachine(ctx context.Context, name string) error {
	return s.changeIdentity(ctx, func(id *Identity) {
		s.identify(id)
		if machine := id.Met[id.Machine]; name != "" && name != machine.Name {
			machine.Name = name
			machine.Renames++
			id.Met[id.Machine] = machine
		}
	})
}

// RenewMachine makes this root a new machine. It is for a copy that the root's seal cannot show, such as a disk image.
func (s *Store) RenewMachine(ctx context.Context) error {
	return s.changeIdentity(ctx, func(id *Identity) { id.renew(Identity{}) })
}

// changeIdentity publishes a generation only if change changes anything.
func (s *Store) changeIdentity(ctx context.Context, change func(*Identity)) error {
	latest, err := s.Manifest()
	if err != nil {
		return err
	}
	before := latest.Identity
	latest.Met = maps.Clone(before.Met)
	change(&latest.Identity)
	if maps.Equal(latest.Met, before.Met) {
		return nil
	}
	return s.amend(ctx, nil, nil, func(next *Manifest) error {
		change(&next.Identity)
		return nil
	})
}

// IsCopyOf reports whether m describes a copy of that store, or of an earlier store on the same machine.
func (m *Manifest) IsCopyOf(store *Manifest) bool {
	_, known := store.Met[m.Machine]
	return m.Store == store.Store || known && store.Machines().IsHere(m.Machine)
}
