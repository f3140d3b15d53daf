package syncer

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/RoaringBitmap/roaring/v2"
	"github.com/dustin/go-humanize"

	"ctx/engine/internal/archive"
	"ctx/engine/internal/archive/schema"
	"ctx/engine/internal/project"
	"ctx/engine/record"
	"ctx/engine/remedy"
)

// Status is the state of each remote. It has none if sync is not set up.
type Status struct {
	Machine string         `json:"machine"`
	Remotes []RemoteStatus `json:"remotes"`
}

// RemoteStatus is the state of one remote.
type RemoteStatus struct {
	Remote   string    `json:"remote"`
	SyncedAt time.Time `json:"synced_at,omitzero"` // when a sync last ran to its end
	Stored   Traffic   `json:"stored"`
	ToFetch  int       `json:"bundles_to_fetch"`
	ToSend   uint64    `json:"events_to_send"`
	Machines []Machine `json:"machines"` // the latest heard first
	Problems []Problem `json:"problems"`
}

// Machine is one that writes to a remote, together with those that it was restored or copied from.
type Machine struct {
	Name    string    `json:"name"`
	Here    bool      `json:"this_machine"`
	HeardAt time.Time `json:"heard_at"`
	Quiet   bool      `json:"quiet"` // it has written nothing for QuietAfter
}

// QuietAfter is three heartbeats and a little, so that a weekend passes.
const QuietAfter = 3*heartbeat + 12*time.Hour

func hasGoneQuiet(heard time.Time) bool { return time.Since(heard) > QuietAfter }

// otherKey explains the bundles of a remote on which two machines have each made a key.
const otherKey = "another machine has set this remote up with a key of its own, and its bundles only look damaged"

// ProblemKind says what is wrong with a remote.
type ProblemKind string

// The kinds of problem.
const (
	Unreachable ProblemKind = "unreachable"
	Failed      ProblemKind = "failed"  // the last sync did not run to its end
	Missing     ProblemKind = "missing" // a bundle was removed, or later ones have come before it
	Damaged     ProblemKind = "damaged"
	NotErased   ProblemKind = "not_erased" // bundles may still hold what was forgotten
)

// Problem is one thing that is wrong with a remote.
type Problem struct {
	Kind    ProblemKind `json:"kind"`
	Detail  string      `json:"detail"`
	Bundle  string      `json:"bundle,omitempty"`  // its object's name, if that is known
	Machine string      `json:"machine,omitempty"` // that wrote it, likewise
}

// Remedy says what to do about it.
func (p Problem) Remedy() remedy.Remedy {
	if p.Kind == Missing || p.Kind == Damaged {
		return remedy.MendRemote.Remedy()
	}
	return remedy.SyncAgain.Remedy()
}

// Status looks at each remote, and changes nothing. With verify it reads every bundle.
func (sy *Syncer) Status(ctx context.Context, verify bool) (status Status, err error) {
	if err := ctx.Err(); err != nil {
		return status, err
	}
	m, err := sy.Store.Manifest()
	if err != nil {
		return status, err
	}
	status = Status{Machine: m.Machines().Name(m.Machine), Remotes: []RemoteStatus{}}
	open := connections{}
	defer open.close()
	links, err := sy.links(Request{Verify: verify}, open)
	if err != nil {
		return status, err
	}
	for _, l := range links {
		r, err := l.inspect(ctx)
		if err != nil {
			return status, err
		}
		status.Remotes = append(status.Remotes, r)
	}
	return status, ctx.Err()
}

// inspect does what a fetch does to the state, without merging or saving.
func (l *link) inspect(ctx context.Context) (r RemoteStatus, err error) {
	const mostToRead = 32 << 20
	s := l.state
	err = l.View(ctx, func(g *archive.Generation) error {
		s.follow(g)
		forgotten, err := l.Store.Ledger(&g.Manifest)
		if err != nil {
			return err
		}
		s.Ledger = sumOf(forgotten)
		held, _ := s.held(func(b *known) bool { return b.Lost.IsZero() })
		r.ToSend = roaring.And(s.unsent(g.Records(), held), g.Where(schema.Class.IsEvent)).GetCardinality()
		return nil
	})
	if err != nil {
		return r, err
	}
	readAll := true
	l.attempt(ctx, l.connect)
	l.attempt(ctx, func(ctx context.Context) error {
		for _, name := range l.unmerged() {
			if l.report.Fetched.Bytes+l.listed[name].Size > mostToRead && !l.Verify {
				readAll = false
				r.ToFetch++
			} else if b, err := l.read(ctx, name); err != nil {
				return err
			} else if b != nil {
				l.enter(b)
				maps.Copy(l.met, b.Machines)
				r.ToFetch++
			}
		}
		return nil
	})
	l.attempt(ctx, l.verify)
	l.attempt(ctx, l.noteLosses)
	for _, listed := range l.listed {
		r.Stored.Bundles++
		r.Stored.Bytes += listed.Size
	}
	r.Remote, r.SyncedAt, r.Machines, r.Problems = l.address.URL, s.Synced, l.machines(), l.problems(readAll)
	if l.err == nil && s.Failure != "" {
		r.Problems = append(r.Problems, Problem{Kind: Failed, Detail: "the last sync failed: " + s.Failure})
	}
	return r, nil
}

// knownMachines returns the machines that the store or a bundle has told of.
func (l *link) knownMachines() project.Machines {
	m, _ := l.Store.Manifest() // then they have no names
	all := project.Machines{Here: m.Machine, Known: maps.Clone(l.met)}
	maps.Copy(all.Known, m.Met)
	return all
}

// machines lists those that have written to the remote. A root that was restored takes
// the place of its former self, but a copy that has another name is another machine.
func (l *link) machines() []Machine {
	all := l.knownMachines()
	type identity struct {
		line record.ID
		name string
	}
	latest := map[identity]Machine{}
	for id, heard := range l.state.Heard {
		who := identity{all.Line(id), nameOf(all, id)}
		if m := latest[who]; heard.After(m.HeardAt) && !l.isSucceeded(all, id) {
			here := who == identity{all.Line(all.Here), nameOf(all, all.Here)}
			latest[who] = Machine{Name: who.name, Here: here, HeardAt: heard.UTC(), Quiet: hasGoneQuiet(heard)}
		}
	}
	machines := slices.AppendSeq([]Machine{}, maps.Values(latest))
	slices.SortFunc(machines, func(a, b Machine) int { return cmp.Or(b.HeardAt.Compare(a.HeardAt), strings.Compare(a.Name, b.Name)) })
	return machines
}

// isSucceeded reports a machine that has not been heard since another of its name was set up, as on a new disk.
func (l *link) isSucceeded(all project.Machines, id record.ID) bool {
	for other, joined := range l.state.Joined {
		isLater := joined.After(l.state.Heard[id]) && l.state.Heard[other].After(l.state.Heard[id])
		if isLater && id != all.Here && nameOf(all, other) == nameOf(all, id) {
			return true
		}
	}
	return false
}

func nameOf(all project.Machines, id record.ID) string { return cmp.Or(all.Name(id), id.Short()) }

// problems lists what is wrong. A bundle is known to be missing only if all that are there have been read.
func (l *link) problems(readAll bool) []Problem {
	if errors.Is(l.err, errUnreachable) {
		return []Problem{{Kind: Unreachable, Detail: l.err.Error()}}
	} else if l.err != nil {
		return []Problem{{Kind: Failed, Detail: l.err.Error()}}
	}
	s, problems, replaced := l.state, []Problem{}, l.replaced()
	writers := map[string]record.ID{} // by chain
	for name, b := range s.Bundles {
		writers[b.Chain] = b.Machine
		if _, isListed := l.listed[name]; !isListed && readAll {
			who := nameOf(l.knownMachines(), b.Machine)
			problems = append(problems, Problem{Missing, fmt.Sprintf("bundle %d of %s is missing (%s)", b.Number, who, name), name, who})
		}
	}
	for name, damage := range s.Damaged {
		p := Problem{Kind: Damaged, Detail: fmt.Sprintf("bundle %s was refused: %s", name, damage.Cause), Bundle: name}
		if b := s.Bundles[name]; b != nil {
			p.Machine = nameOf(l.knownMachines(), b.Machine)
		} else if l.isShared {
			p.Detail = fmt.Sprintf("bundle %s was refused: %s", name, otherKey)
		}
		if replaced[name] == "" {
			problems = append(problems, p)
		}
	}
	slices.SortFunc(problems, func(a, b Problem) int { return strings.Compare(a.Detail, b.Detail) })
	for _, gap := range l.gaps() {
		who, what := "another machine", fmt.Sprintf("bundles %d to %d", gap.First, gap.Last)
		if id, ok := writers[gap.Chain]; ok {
			who = nameOf(l.knownMachines(), id)
		}
		if gap.First == gap.Last {
			what = fmt.Sprintf("bundle %d", gap.First)
		}
		if readAll {
			problems = append(problems, Problem{Kind: Missing, Detail: fmt.Sprintf("%s of %s: missing or out of order, as later ones are there", what, who), Machine: who})
		}
	}
	if count := len(l.unchecked()); count > 0 && !l.onlyFetch && !l.unattended {
		problems = append(problems, Problem{Kind: NotErased, Detail: fmt.Sprintf("what was forgotten may still be in %s of its bundles", humanize.Comma(int64(count)))})
	}
	return problems
}

// Peers returns the other machines that the root has heard of through its remotes. It asks none of those.
func (sy *Syncer) Peers() (peers []Machine) {
	links, _ := sy.links(Request{}, nil) // a sync reports that
	for _, l := range links {
		peers = append(peers, slices.DeleteFunc(l.machines(), func(m Machine) bool { return m.Here })...)
	}
	slices.SortFunc(peers, func(a, b Machine) int { return cmp.Or(strings.Compare(a.Name, b.Name), b.HeardAt.Compare(a.HeardAt)) })
	return slices.CompactFunc(peers, func(a, b Machine) bool { return a.Name == b.Name })
}
