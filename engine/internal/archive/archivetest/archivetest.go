// Package archivetest gives tests a store that they fill with records, with no agent's files and no engine.
package archivetest

import (
	"math"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"ctx/engine/internal/archive"
	"ctx/engine/record"
	"ctx/segment/storage/vfs"
	"ctx/segment/storage/vfs/faultfs"
)

// Provider is the agent of the sessions that this package writes.
const Provider = "test"

// Store is a store in a scratch folder.
type Store struct {
	*archive.Store
	Root string

	t testing.TB
}

// FS returns a file system that does not wait for the disk.
func FS() vfs.FS { return faultfs.New(faultfs.Error, math.MaxInt) }

// New returns an empty store.
func New(t testing.TB) *Store {
	root := filepath.Join(t.TempDir(), "root")
	s := &Store{Store: archive.Open(FS(), root), Root: root, t: t}
	t.Cleanup(s.Close)
	_, err := s.Init(t.Context())
	s.Check(err)
	return s
}

// Check ends the test if there is an error.
func (s *Store) Check(err error) {
	s.t.Helper()
	if err != nil {
		s.t.Fatal(err)
	}
}

// Latest returns the latest generation, open until the test ends.
func (s *Store) Latest() *archive.Generation {
	s.t.Helper()
	g, err := s.Pin()
	s.Check(err)
	s.t.Cleanup(g.Unpin)
	return g
}

// Commit publishes what write gives a Writer.
func (s *Store) Commit(write func(*archive.Writer)) {
	s.t.Helper()
	s.Check(s.Write(func(w *archive.Writer) error {
		write(w)
		return w.Commit(s.t.Context())
	}))
}

// SessionID returns the id of the session that Add and Say call native.
func SessionID(native string) record.ID { return record.SessionID(Provider, native) }

// EventID returns the id that Add and Say give a session's event i.
func EventID(native string, i int) record.ID {
	return record.EventID(Provider, native, strconv.Itoa(i))
}

// Add stores a session's events from its first on. One that differs from the stored one supersedes it.
func (s *Store) Add(session record.Session, events ...record.Event) {
	s.t.Helper()
	session.Provider = Provider
	s.Commit(func(w *archive.Writer) {
		open := w.Session(&session)
		for i, e := range events {
			open.Add(EventID(session.Native, i), &e)
		}
	})
}

// Say is Add for a conversation of requests and answers in turn, a second apart.
func (s *Store) Say(native string, texts ...string) {
	s.t.Helper()
	s.Add(record.Session{Native: native, Cwd: "/work/" + native}, Messages(texts...)...)
}

// Messages returns the events that Say stores.
func Messages(texts ...string) (events []record.Event) {
	for i, text := range texts {
		role := record.User
		if i%2 == 1 {
			role = record.Assistant
		}
		events = append(events, record.Event{Type: record.Message, Role: role, Text: text, Time: int64(i+1) * 1000})
	}
	return events
}

// Texts returns the texts of some events, with a space between them.
func Texts(g *archive.Generation, docs []uint32) string {
	var texts []string
	for _, doc := range docs {
		_, e := g.Event(doc)
		texts = append(texts, e.Text)
	}
	return strings.Join(texts, " ")
}

// Transcript returns the Texts of a session's current events, in order.
func (s *Store) Transcript(native string) string {
	s.t.Helper()
	g := s.Latest()
	return Texts(g, g.Timeline(SessionID(native).Key()))
}
