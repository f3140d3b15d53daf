package original

import (
	"slices"

	"ctx/engine/internal/archive"
	"ctx/engine/record"
)

// version is the states that make up one form of a file, from its first byte.
// It is the newest that continues them: a file that only grows has one version.
type version []*record.Original

// fileName is what the versions of a file have in common.
type fileName struct{ provider, path string }

func nameOf(state *record.Original) fileName { return fileName{state.Provider, state.Path} }

func (v version) last() *record.Original { return v[len(v)-1] }

// isWhole reports that damage has taken none of its states and pieces.
func (v version) isWhole(g *archive.Generation) bool {
	for _, state := range v {
		for _, span := range state.Spans {
			if _, stored := g.Find(span.Piece.Key()); !stored {
				return false
			}
		}
	}
	return v[0].Base.IsZero()
}

// versionsOf returns the versions of each file of some sessions, the current one first.
func versionsOf(g *archive.Generation, keys []uint64) map[fileName][]version {
	states := map[record.ID]*record.Original{}
	continued := map[record.ID]bool{}
	for _, state := range g.OriginalsOf(keys...) {
		states[state.ID()], continued[state.Base] = state, true
	}
	files := map[fileName][]version{}
	for id, state := range states {
		if continued[id] {
			continue
		}
		v := version{state}
		for base := state.Base; !base.IsZero(); base = v.last().Base {
			earlier := states[base]
			if earlier == nil { // from before the session began, in a file of several
				earlier = g.OriginalState(base)
			}
			if earlier == nil || earlier.ID() != base {
				break
			}
			v = append(v, earlier)
		}
		slices.Reverse(v)
		files[nameOf(state)] = append(files[nameOf(state)], v)
	}
	for _, versions := range files {
		slices.SortFunc(versions, func(a, b version) int { return b.last().Compare(a.last()) })
	}
	return files
}
