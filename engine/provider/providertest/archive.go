// Package providertest reads sources as an import would, into memory, and holds
// providers to the rules that they all must keep.
package providertest

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"ctx/engine/provider"
	"ctx/engine/record"
)

// Event is an event with its identity.
type Event struct {
	Native, Key string
	record.Event
}

// Archive is a provider.Sink that keeps the latest form of all that it is sent.
type Archive struct {
	Sessions    map[string]*record.Session // by native id
	Events      []Event                    // in the order of first arrival
	Raws        []record.Raw
	Cursors     map[string]record.Cursor // by path
	Checkpoints []record.Cursor
	Sent        int      // events received
	Changed     int      // of those, the ones that replaced a different event
	Recounted   int      // events that came again only because their tokens came in a later read
	Clashes     []string // the keys under which they replaced another kind of event

	t         testing.TB
	index     map[[2]string]int
	announced map[string]bool // in the current read
}

// New returns an empty archive.
func New(t testing.TB) *Archive {
	return &Archive{t: t, Sessions: map[string]*record.Session{}, Cursors: map[string]record.Cursor{}, index: map[[2]string]int{}}
}

// Import reads what is new in the provider's sources under root.
func (a *Archive) Import(p *provider.Provider, root string) *Archive {
	a.t.Helper()
	sources, err := p.Find(root)
	if err != nil {
		a.t.Fatal(err)
	}
	for _, source := range sources {
		a.Read(source)
	}
	return a
}

// Read reads what is new in one source.
func (a *Archive) Read(source provider.Source) {
	a.t.Helper()
	a.announced = map[string]bool{}
	cursor, err := provider.Read(a.t.Context(), source, a.Cursors[source.Path], a)
	if err != nil {
		a.t.Fatal(err)
	}
	a.Cursors[source.Path] = cursor
}

// Session implements provider.Sink.
func (a *Archive) Session(s *record.Session) {
	if a.Sessions[s.Native] == nil {
		a.Sessions[s.Native] = &record.Session{}
	}
	a.Sessions[s.Native].Update(s)
	a.announced[s.Native] = true
}

// Event implements provider.Sink.
func (a *Archive) Event(native, key string, e *record.Event) {
	if !a.announced[native] {
		a.t.Errorf("event %q came before its session %q", key, native)
	}
	a.Sent++
	event := Event{native, key, *e}
	i, seen := a.index[[2]string{native, key}]
	if !seen {
		a.index[[2]string{native, key}] = len(a.Events)
		a.Events = append(a.Events, event)
	} else if !a.Events[i].Same(event) {
		if old := a.Events[i]; old.Type != e.Type || old.Role != e.Role || (old.Flags ^ e.Flags).Has(record.Injected) {
			a.Clashes = append(a.Clashes, key)
		}
		a.Events[i] = event
		a.Changed++
	}
}

// Stored implements provider.Archived.
func (a *Archive) Stored(native, key string) *record.Event {
	i, ok := a.index[[2]string{native, key}]
	if !ok {
		return nil
	}
	a.Recounted++
	stored := a.Events[i].Event
	return &stored
}

// Tokens returns the sum over all events that are no copies.
func (a *Archive) Tokens() (sum record.Tokens) {
	for _, e := range a.Events {
		if !e.Tokens.IsZero() && a.Original(e) {
			sum = sum.Plus(e.Tokens)
		}
	}
	return sum
}

// Abandoned returns the texts of the messages that a rewind took back, in order.
func (a *Archive) Abandoned() (texts []string) {
	abandoned := make([]bool, len(a.Events))
	for end, notice := range a.Events {
		first := slices.IndexFunc(a.Events, func(e Event) bool {
			return record.EventID(a.Sessions[e.Native].Provider, e.Native, e.Key) == notice.Abandons
		})
		for i := first; i >= 0 && i < end; i++ {
			abandoned[i] = true
		}
	}
	for i, e := range a.Events {
		if abandoned[i] && e.Type == record.Message {
			texts = append(texts, e.Text)
		}
	}
	return texts
}

// Typed returns the texts that are the person's own, in order.
func (a *Archive) Typed() (texts []string) {
	for _, e := range a.Events {
		if e.Role == record.User && e.Type == record.Message && !e.Flags.Has(record.Injected) {
			texts = append(texts, strings.TrimSpace(e.Text))
		}
	}
	return texts
}

// Raw implements provider.Sink.
func (a *Archive) Raw(raw *record.Raw) { a.Raws = append(a.Raws, *raw) }

// Checkpoint implements provider.Sink.
func (a *Archive) Checkpoint(cursor record.Cursor) error {
	a.Checkpoints = append(a.Checkpoints, cursor)
	return nil
}

// Same reports whether two events differ at most in where they were found.
func (e Event) Same(other Event) bool {
	e.Position = other.Position
	return reflect.DeepEqual(e, other)
}

// Holding returns the events whose text or arguments contain phrase.
func (a *Archive) Holding(phrase string) []Event {
	return slices.DeleteFunc(slices.Clone(a.Events), func(e Event) bool {
		return !strings.Contains(e.Text, phrase) && !strings.Contains(e.Arguments, phrase)
	})
}

// One returns the only event that contains phrase.
func (a *Archive) One(phrase string) Event {
	a.t.Helper()
	events := a.Holding(phrase)
	if len(events) != 1 {
		a.t.Fatalf("%d events hold %q, want 1: %+v", len(events), phrase, events)
	}
	return events[0]
}

// Problems returns the count of each cause of trouble, over all sources.
func (a *Archive) Problems() map[string]uint64 {
	counts := map[string]uint64{}
	for _, cursor := range a.Cursors {
		for _, problem := range cursor.Problems {
			counts[problem.Cause] += problem.Count
		}
	}
	return counts
}

// Write makes a file, and its folders, and returns its path.
func Write(t testing.TB, folder, name, content string) string {
	t.Helper()
	path := filepath.Join(folder, filepath.FromSlash(name))
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

// Listing describes the sessions and events of the named provider, one a line,
// with their ids.
func (a *Archive) Listing(name string) string {
	var text strings.Builder
	for _, native := range slices.Sorted(maps.Keys(a.Sessions)) {
		s := a.Sessions[native]
		fmt.Fprintf(&text, "%s %s %s of=%s title=%q started=%d cwd=%s\n", s.ID(), native, s.Relation, s.Parent, s.Title, s.Started, s.Cwd)
		for _, e := range a.Events {
			if e.Native == native {
				line := fmt.Sprintf("%s %s origin=%s %s/%s flags=%d %s %s %s exit=%d %q %s %s %v", record.EventID(name, native, e.Key).Short(),
					e.Key, e.Origin.Short(), e.Role, e.Type, e.Flags, e.Tool, e.CallID, e.Status, e.ExitCode, e.Text, e.Arguments, e.Result, e.Omitted)
				text.WriteString("  " + strings.Join(strings.Fields(strings.TrimSuffix(line, "[]")), " ") + "\n")
			}
		}
	}
	return text.String()
}
