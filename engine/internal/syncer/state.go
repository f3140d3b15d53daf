package syncer

import (
	"bytes"
	"crypto/rand"
	"encoding/json"
	"slices"
	"time"

	"github.com/RoaringBitmap/roaring/v2"

	"ctx/engine/internal/archive"
	"ctx/engine/internal/syncer/bundle"
	"ctx/engine/record"
	"ctx/segment/storage/shelf"
	"ctx/segment/storage/vfs"
)

// state is what a root knows of one remote. It is derived: without it, every
// bundle is read again. Its file is a shelf manifest, whose Meta is this as JSON.
type state struct {
	// Store and Tail tell whether the record numbers below still mean what they did.
	Store   string   `json:"store"`
	Records uint32   `json:"records"`
	Tail    []uint64 `json:"tail"` // the keys of the last of those records

	Machine record.ID `json:"machine"` // whose chain Head is
	Head    head      `json:"head"`
	Pending string    `json:"pending,omitempty"` // a bundle of ours that may or may not have been stored

	Bundles map[string]*known   `json:"bundles"`
	Damaged map[string]*damaged `json:"damaged"`
	Facts   []uint64            `json:"facts"` // the hashes of those met so far, to number them by

	Local      numbers  `json:"local"`    // records that are never sent
	Excluded   numbers  `json:"excluded"` // records that are not sent under these Exclusions
	Exclusions []string `json:"exclusions"`
	// Sent is a generation of which the remote holds all that it should, or 0.
	Sent   uint64 `json:"sent"`
	Ledger uint64 `json:"ledger"` // the sum of the root's ledger
	// Adopted is when another machine's forget last arrived.
	Adopted time.Time `json:"adopted,omitzero"`

	Heard   map[record.ID]time.Time `json:"heard"`  // by this machine's clock
	Joined  map[record.ID]time.Time `json:"joined"` // when each machine wrote its first bundle, by its own clock
	Synced  time.Time               `json:"synced,omitzero"`
	Failure string                  `json:"failure,omitempty"` // of the last sync

	saved []byte
}

// head is the last bundle of this root's chain.
type head struct {
	bundle.Place
	Sum     string    `json:"sum"`
	Written time.Time `json:"written"`
}

// stamp is how an object appears in a listing. It is read again if that changes.
type stamp struct {
	Size     int64 `json:"size"`
	Modified int64 `json:"modified"` // 0 until it has been listed
}

// known is a bundle that this root has read or written.
type known struct {
	bundle.Place
	stamp
	Sum      string       `json:"sum"`
	Previous string       `json:"previous,omitempty"`
	Machine  record.ID    `json:"machine"`
	Replaces []string     `json:"replaces,omitempty"`
	Mends    []string     `json:"mends,omitempty"`
	Covers   bundle.Spans `json:"covers,omitempty"`

	Records numbers `json:"records"` // this store's, that it holds
	Facts   numbers `json:"facts"`
	// Ledger is the sum of a ledger of which it holds nothing. One that is Bare holds no history at all.
	Ledger uint64 `json:"ledger,omitzero"`
	Bare   bool   `json:"bare,omitzero"`

	Ours    bool      `json:"ours,omitzero"`     // its events have this store's sequence numbers
	LeftOut bool      `json:"left_out,omitzero"` // the exclusions kept some of it out
	Stale   bool      `json:"stale,omitzero"`    // it is to be merged again
	Suspect bool      `json:"suspect,omitzero"`  // another machine could not read it
	Lost    time.Time `json:"lost,omitzero"`     // since when it has been missing or damaged
}

// damaged is an object that failed its check.
type damaged struct {
	stamp
	Cause string `json:"cause"`
	Asked bool   `json:"asked,omitzero"` // a bundle of ours wants it
	// Denied says that this account may not read it. It may well be whole.
	Denied bool `json:"denied,omitzero"`
}

// numbers is a set that JSON holds in roaring's form.
type numbers struct{ roaring.Bitmap }

func (n *numbers) MarshalText() ([]byte, error) {
	n.RunOptimize()
	text, err := n.ToBase64()
	return []byte(text), err
}

func (n *numbers) UnmarshalText(text []byte) error {
	_, err := n.FromBase64(string(text))
	return err
}

func newState() *state {
	return &state{
		Bundles: map[string]*known{},
		Damaged: map[string]*damaged{},
		Heard:   map[record.ID]time.Time{},
		Joined:  map[record.ID]time.Time{},
	}
}

// loadState starts afresh if the file is missing or damaged.
func loadState(path string) *state {
	s := newState()
	file, _ := vfs.ReadFile(path)
	frame, ok := shelf.Decode(file)
	if !ok || json.Unmarshal(frame.Meta, s) != nil {
		return newState()
	}
	s.saved = frame.Meta
	return s
}

// save writes the state, if it has changed.
func (s *state) save(files vfs.FS, path string) error {
	text, err := json.Marshal(s)
	if err != nil || bytes.Equal(text, s.saved) {
		return err
	}
	if err := vfs.WriteFile(files, path, bytes.NewReader(shelf.Manifest{Meta: text}.Encode())); err != nil {
		return err
	}
	s.saved = text
	return nil
}

// follow fits the state to a store that may have been restored, put back by hand, copied, or given other exclusions.
func (s *state) follow(g *archive.Generation) {
	if !s.describes(g) {
		s.Local.Clear()
		s.Excluded.Clear()
		s.Store, s.Machine, s.Sent = g.Store, record.ID{}, 0
		for _, b := range s.Bundles {
			b.Records.Clear()
			b.Stale = true
		}
	}
	if s.Machine != g.Machine {
		s.Machine, s.Head, s.Pending = g.Machine, head{Place: bundle.Place{Chain: rand.Text()[:16]}}, ""
		for _, b := range s.Bundles {
			b.Ours = false
		}
	}
	if !slices.Equal(s.Exclusions, g.Excluded) {
		s.Excluded.Clear()
		s.Exclusions, s.Sent = g.Excluded, 0
		for _, b := range s.Bundles {
			b.Stale = b.Stale || b.LeftOut
		}
	}
	const tailLength = 16
	s.Records, s.Tail = g.Records(), nil
	for doc := s.Records - min(s.Records, tailLength); doc < s.Records; doc++ {
		s.Tail = append(s.Tail, g.Key(doc))
	}
}

func (s *state) describes(g *archive.Generation) bool {
	if s.Store != g.Store || s.Records > g.Records() {
		return false
	}
	for i, key := range s.Tail {
		if doc := s.Records - uint32(len(s.Tail)-i); g.Key(doc) != key && g.Class(doc).Kind() != record.KindErased {
			return false
		}
	}
	return true
}

// held returns the records and facts that the remote holds, as far as some bundles go.
func (s *state) held(counts func(*known) bool) (records, facts *roaring.Bitmap) {
	records, facts = roaring.New(), roaring.New()
	for _, b := range s.Bundles {
		if counts(b) {
			records.Or(&b.Records.Bitmap)
			facts.Or(&b.Facts.Bitmap)
		}
	}
	return records, facts
}

// unsent returns those of so many records that are neither held nor to stay here.
func (s *state) unsent(records uint32, held *roaring.Bitmap) *roaring.Bitmap {
	return roaring.Flip(roaring.FastOr(held, &s.Local.Bitmap, &s.Excluded.Bitmap), 0, uint64(records))
}
