package query

import (
	"cmp"
	"slices"
	"sort"
	"strings"

	"github.com/RoaringBitmap/roaring/v2"

	"ctx/engine/excerpt"
	"ctx/engine/internal/archive"
	"ctx/engine/record"
)

const (
	// briefReach is how many steps before its start a sub-agent's brief is looked for.
	briefReach = 40
	// briefChars is how much of its first request tells one sub-agent from another.
	briefChars = 400
)

// branchesAt returns the sub-agents and forks of a session that began in steps[from:to], by the event at which they did.
func (rd *Reader) branchesAt(g *archive.Generation, session uint64, steps []step, from, to int) map[uint32][]Session {
	branches := map[uint32][]Session{}
	if from == to {
		return branches
	}
	for _, child := range childrenOf(g, session) {
		started := g.Session(child).Started
		at := max(0, sort.Search(len(steps), func(i int) bool { return g.Time(steps[i].doc) > started })-1)
		if shared, ok := lastInherited(g, child, session); ok {
			at, _ = seekStep(g, steps, g.Sequence(shared)+1)
			at = max(0, at-1)
		} else if at >= from && at < to+briefReach {
			at = rd.briefingCall(g, steps, at, child)
		}
		for at > 0 && shownWith(g, steps[at].doc) != steps[at].doc {
			at--
		}
		if at >= from && at < to {
			branches[steps[at].doc] = append(branches[steps[at].doc], rd.sessionView(g, child))
		}
	}
	return branches
}

// childrenOf returns the keys of a session's sub-agents and forks, the oldest first.
func childrenOf(g *archive.Generation, session uint64) (keys []uint64) {
	for doc := range roaring.Values(g.ChildrenOf(session)) {
		if g.Class(doc).IsSession() {
			keys = append(keys, g.Key(doc))
		}
	}
	// A fork that names no parent starts with a copy of its parent's first message.
	for doc := range g.InOrder(session) {
		if !g.Class(doc).IsSaid() {
			continue
		}
		for copied := range g.Copies(doc) {
			key := g.SessionKey(copied)
			if s := g.Session(key); s != nil && key != session && !slices.Contains(keys, key) {
				if parent, _ := g.Parent(s); parent.Key() == session {
					keys = append(keys, key)
				}
			}
		}
		break
	}
	started := map[uint64]int64{}
	for _, key := range keys {
		started[key] = g.Session(key).Started
	}
	slices.SortFunc(keys, func(a, b uint64) int { return cmp.Or(cmp.Compare(started[a], started[b]), cmp.Compare(a, b)) })
	return keys
}

// lastInherited returns the parent's last message of which a fork has a copy.
func lastInherited(g *archive.Generation, child, parent uint64) (shared uint32, ok bool) {
	if doc, _ := g.Find(child); g.Class(doc).Relation() == record.Subagent {
		return 0, false
	}
	for doc := range g.InOrder(child) {
		if !g.Class(doc).IsSaid() {
			continue
		}
		original := g.Original(doc)
		if original == doc {
			break
		}
		if g.SessionKey(original) == parent {
			shared, ok = original, true
		}
	}
	return shared, ok
}

// briefingCall returns the step, at or shortly before steps[at], whose call holds a
// sub-agent's first request. Time alone cannot tell those apart that started together.
func (rd *Reader) briefingCall(g *archive.Generation, steps []step, at int, child uint64) int {
	var brief string
	for doc := range g.InOrder(child) {
		if g.Class(doc).IsRequest() {
			_, request := g.Event(doc)
			brief = excerpt.Prefix(strings.TrimSpace(rd.PlainText(request)), briefChars)
			break
		}
	}
	for i := at; brief != "" && i >= max(0, at-briefReach); i-- {
		if g.Class(steps[i].doc).Type() != record.ToolCall {
			continue
		}
		if _, call := g.Event(steps[i].doc); strings.Contains(rd.PlainText(call), brief) {
			return i
		}
	}
	return at
}
