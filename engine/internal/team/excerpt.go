package team

import (
	"cmp"
	"context"
	"maps"
	"math"
	"slices"
	"strings"
	"unicode"

	"encoding/json"

	"ctx/engine/excerpt"
	"ctx/engine/internal/archive/history"
	"ctx/engine/internal/query"
	"ctx/engine/internal/team/cluster"
	"ctx/engine/record"
)

// fetch returns every document that passes a query.
func (c *connection) fetch(ctx context.Context, query cluster.Query) (documents []*document, err error) {
	err = c.index.Scan(ctx, query, "id", nil, func(hits []cluster.Hit) error {
		documents = append(documents, decode(hits)...)
		return nil
	})
	return documents, err
}

// decode passes over what ctx could not have written, since anyone on the team can write anything.
func decode(hits []cluster.Hit) (documents []*document) {
	const longestName = 200
	for _, hit := range hits {
		d := new(document)
		if json.Unmarshal([]byte(hit.Source()), d) != nil || !d.isSound() {
			continue
		}
		// A line break in a name could pass for the start of ctx's own words.
		for _, name := range [...]*string{&d.Person, &d.Name, &d.Remote, &d.Folder, &d.Cwd, &d.Branch, &d.Model, &d.Tool} {
			if !isOneLine(*name) {
				*name = excerpt.Head(*name, longestName)
			}
		}
		documents = append(documents, d)
	}
	return documents
}

func isOneLine(text string) bool { return !strings.ContainsFunc(text, unicode.IsControl) }

func (d *document) isSound() bool {
	switch d.Kind {
	case kindSession:
		return d.Events > 0 && d.Provider != record.NotesProvider && isOneLine(d.Provider+d.Native) && d.Session == record.SessionID(d.Provider, d.Native)
	case kindEvent:
		return d.Sequence < math.MaxUint32 && (d.Type == record.Message || d.Type == record.ToolCall || d.Type == record.ToolOutput)
	default:
		return d.Kind == kindShare
	}
}

// assembly is an excerpt that is made from documents.
type assembly struct {
	history.Excerpt
	people   map[record.ID]string // who shared each session
	projects map[record.ID]string // the key of the project where each began
	numbers  map[string]uint32    // the record of each event's document, by its id
}

// scope says what was fetched of each session.
type scope int

const (
	asItIs scope = iota
	// someTurns is a search's candidates and the frames of their turns.
	someTurns
)

// assemble leaves out an event whose session is missing, as it is for a moment while that is taken back.
func assemble(documents []*document, fetched scope) *assembly {
	a := &assembly{people: map[record.ID]string{}, projects: map[record.ID]string{}, numbers: map[string]uint32{}}
	slices.SortFunc(documents, func(x, y *document) int {
		return cmp.Or(cmp.Compare(x.Sequence, y.Sequence), cmp.Compare(x.Started, y.Started), cmp.Compare(x.ID, y.ID))
	})
	parts, events := map[record.ID][]*document{}, map[record.ID][]*document{}
	for _, d := range documents {
		// If two people have shared one session, the first one's is shown.
		if d.Kind == kindSession && cmp.Or(a.people[d.Session], d.Person) == d.Person {
			a.people[d.Session], parts[d.Session] = d.Person, append(parts[d.Session], d)
		}
	}
	seen := map[record.ID]bool{} // an event may be in two shared projects, one within the other
	for _, d := range documents {
		if d.Kind == kindEvent && a.people[d.Session] == d.Person && !seen[d.Event] && parts[d.Event] == nil {
			seen[d.Event], events[d.Session] = true, append(events[d.Session], d)
		}
	}
	for _, id := range slices.SortedFunc(maps.Keys(parts), func(x, y record.ID) int { return cmp.Compare(x.Key(), y.Key()) }) {
		if fetched == asItIs || len(events[id]) > 0 {
			a.projects[id] = parts[id][0].Project
			a.add(id, joinParts(parts[id]))
			a.addEvents(events[id], parts[id], fetched)
		}
	}
	return a
}

func (a *assembly) add(id record.ID, body record.Body) uint32 {
	a.Records = append(a.Records, record.Record{ID: id, Revision: 1, Body: body})
	return uint32(len(a.Records) - 1)
}

// joinParts makes one session of its parts in each shared project, the earliest first.
func joinParts(parts []*document) *record.Session {
	s := parts[0].session()
	var places []record.Place
	for i, part := range parts {
		places = append(places, record.Place{Folder: part.Cwd, Checkout: part.Folder, Remote: part.Remote})
		if i > 0 {
			s.Events, s.Updated = s.Events+part.Events, max(s.Updated, part.Time)
		}
	}
	s.Places = record.JoinPlaces(places)
	return s
}

func (a *assembly) addEvents(events, parts []*document, fetched scope) {
	for i, d := range events {
		e := d.event()
		if at := slices.IndexFunc(parts, func(part *document) bool { return part.Project == d.Project }); at >= 0 {
			e.WorkedIn = parts[at].Cwd
		}
		number := a.add(d.Event, e)
		a.numbers[d.ID] = number
		if fetched == asItIs {
			continue
		}
		if i > 0 && (d.Turn > events[i-1].Turn+1 || d.Project != events[i-1].Project) {
			a.Breaks.Add(number)
		}
		if d.Remark { // ranking knows a remark by the call after it; this one has no text, so it is never a hit
			a.add(record.NewID(d.ID, "call"), &record.Event{Session: d.Session, Time: d.Time, Sequence: d.Sequence, Role: record.Assistant, Type: record.ToolCall})
		}
	}
}

// tolerate lets a reader go on with what some shards gave, and notes that for the answer.
func (c *connection) tolerate(err error) error {
	if cluster.IsPartial(err) {
		c.incomplete = err.Error()
		return nil
	}
	return err
}

func (c *connection) fromTeam() *query.FromTeam {
	return &query.FromTeam{Quoted: true, Incomplete: c.incomplete}
}
