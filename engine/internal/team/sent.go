package team

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"time"

	"ctx/engine/internal/archive"
	"ctx/engine/internal/rootfiles"
	"ctx/engine/record"
	"ctx/segment/storage/vfs"
)

// sent is the file rootfiles.TeamSent: what this machine has told the cluster. It spares
// work and holds no text. Without it, a push compares everything with the cluster again.
type sent struct {
	To    string              `json:"to"`    // the address and the person
	Parts map[string]sentPart `json:"parts"` // by part.key
	// Forgotten and Excluded say which of the ledger's entries, and which exclusions, the cluster has been rid of.
	Forgotten int    `json:"forgotten,omitzero"`
	Excluded  string `json:"excluded,omitempty"`

	At      time.Time `json:"at,omitzero"`
	Problem string    `json:"problem,omitempty"` // why the last push failed
}

// sentPart is entered before any of it is sent, so that it is taken back even if the push was cut short.
type sentPart struct {
	Project string    `json:"project"`
	Session record.ID `json:"session"`
	// These are set once the cluster has it all.
	Stamp  string `json:"stamp,omitempty"`
	Digest string `json:"digest,omitempty"`
	Events int    `json:"events,omitzero"`
}

func (t *Team) sentPath() string { return filepath.Join(t.Path, rootfiles.TeamSent) }

func (t *Team) loadSent(s settings) (state sent) {
	to := s.Address + " " + s.Person
	data, err := vfs.ReadFile(t.sentPath())
	if err != nil || json.Unmarshal(data, &state) != nil || state.To != to || state.Parts == nil {
		return sent{To: to, Parts: map[string]sentPart{}}
	}
	return state
}

func exclusionsOf(m *archive.Manifest) string {
	if len(m.Excluded) == 0 {
		return ""
	}
	return keyOf(fmt.Sprint(m.Exclusions))
}

// backlog is what the cluster may lack, or hold and should not.
type backlog struct {
	changed []*part
	gone    []string // the keys of parts that are no longer shared
	// review says that there is a new forget or exclusion, which also applies to what other machines have sent.
	review bool
}

func (o *outgoing) backlog(s settings, state *sent) (b backlog) {
	current := map[string]bool{}
	for _, share := range s.Shares {
		for _, p := range o.parts(share) {
			current[p.key()] = true
			if state.Parts[p.key()].Stamp != p.stamp {
				b.changed = append(b.changed, p)
			}
		}
	}
	for key := range state.Parts {
		if !current[key] {
			b.gone = append(b.gone, key)
		}
	}
	b.review = state.Forgotten != o.g.Forgets.Entered || state.Excluded != exclusionsOf(&o.g.Manifest)
	return b
}
