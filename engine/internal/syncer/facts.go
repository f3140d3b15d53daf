package syncer

import (
	"context"
	"encoding/json"
	"maps"
	"slices"
	"time"

	"github.com/RoaringBitmap/roaring/v2"
	"github.com/cespare/xxhash/v2"

	"ctx/engine/internal/archive"
	"ctx/engine/internal/forget/ledger"
	"ctx/engine/internal/project"
	secrets "ctx/engine/internal/secret/known"
	"ctx/engine/internal/syncer/bundle"
	"ctx/engine/record"
)

// Facts travel as records do: each is sent unless a bundle on the remote holds it.

func hashOfForget(e ledger.Entry) uint64 {
	text, _ := json.Marshal(e) // plain data cannot fail
	return xxhash.Sum64(text)
}

func hashOfSecret(entry []byte) uint64 { return xxhash.Sum64(secrets.KeyOf(entry)) }

func hashOfMachine(id record.ID, m project.Machine) uint64 {
	text, _ := json.Marshal(m) // plain data cannot fail
	return xxhash.Sum64(append(text, id[:]...))
}

// sumOf is the same for two ledgers with the same portable entries, and 0 for none.
func sumOf(l *ledger.Ledger) (sum uint64) {
	for _, e := range l.Portable().Entries() {
		sum += hashOfForget(e)
	}
	return sum
}

// numberFacts returns the numbers of some facts, and gives each new one the next.
func (s *state) numberFacts(f bundle.Facts) *roaring.Bitmap {
	wanted := map[uint64]bool{}
	for _, e := range f.Forgets {
		wanted[hashOfForget(e)] = true
	}
	for _, entry := range f.Secrets {
		wanted[hashOfSecret(entry)] = true
	}
	for id, m := range f.Machines {
		wanted[hashOfMachine(id, m)] = true
	}
	found := roaring.New()
	for i := 0; i < len(s.Facts) && len(wanted) > 0; i++ {
		if wanted[s.Facts[i]] {
			found.AddInt(i)
			delete(wanted, s.Facts[i])
		}
	}
	found.AddRange(uint64(len(s.Facts)), uint64(len(s.Facts)+len(wanted)))
	s.Facts = slices.AppendSeq(s.Facts, maps.Keys(wanted))
	return found
}

// unsentFacts returns a store's facts, less those with some numbers.
func (s *state) unsentFacts(g *archive.Generation, l *ledger.Ledger, held *roaring.Bitmap) bundle.Facts {
	isHeld := map[uint64]bool{}
	for number := range roaring.Values(held) {
		isHeld[s.Facts[number]] = true
	}
	f := bundle.Facts{
		Forgets:  slices.DeleteFunc(slices.Clone(l.Portable().Entries()), func(e ledger.Entry) bool { return isHeld[hashOfForget(e)] }),
		Secrets:  slices.DeleteFunc(g.Known.Entries(), func(entry []byte) bool { return isHeld[hashOfSecret(entry)] }),
		Machines: maps.Clone(g.Met),
	}
	maps.DeleteFunc(f.Machines, func(id record.ID, m project.Machine) bool { return isHeld[hashOfMachine(id, m)] })
	return f
}

func isEmpty(f bundle.Facts) bool { return len(f.Forgets)+len(f.Secrets)+len(f.Machines) == 0 }

// unite adds more to f.
func unite(f *bundle.Facts, more bundle.Facts) {
	f.Forgets = append(f.Forgets, more.Forgets...)
	f.Secrets = append(f.Secrets, more.Secrets...)
	if f.Machines == nil {
		f.Machines = map[record.ID]project.Machine{}
	}
	for id, machine := range more.Machines {
		if machine.Renames >= f.Machines[id].Renames {
			f.Machines[id] = machine
		}
	}
}

// adopt takes in a bundle's facts, and erases here what was forgotten elsewhere.
func (l *link) adopt(ctx context.Context, f bundle.Facts) error {
	if err := l.Store.Adopt(ctx, secrets.FromEntries(f.Secrets), f.Machines); err != nil || len(f.Forgets) == 0 {
		return err
	}
	ours, err := ledger.Load(l.Path)
	if err != nil {
		return err
	}
	entries := ledger.New(f.Forgets...).Portable().Less(ours)
	if entries.Len() == 0 {
		return nil
	}
	l.report.Forgets += entries.Len()
	l.state.Adopted, l.state.Ledger = time.Now(), sumOf(ours.Unite(entries))
	return l.WithCopies(ctx, func() error { return l.Eraser.Erase(ctx, entries) })
}
