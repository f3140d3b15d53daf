package team

import (
	"encoding/json"
	"strconv"
	"strings"

	"github.com/cespare/xxhash/v2"

	"ctx/engine/internal/archive/schema"
	"ctx/engine/internal/project"
	"ctx/engine/internal/tool"
	"ctx/engine/record"
	"ctx/segment"
)

const (
	formatName    = "ctx_team"
	formatVersion = "1"
)

// definition is the index. Its shards and replicas are left to the cluster's templates.
// Terms come analysed, so the cluster only splits them at spaces.
const definition = `{
  "settings": {"index.codec": "best_compression"},
  "mappings": {
    "_meta": {"` + formatName + `": "` + formatVersion + `"},
    "dynamic": false,
    "_source": {"excludes": ["terms", "files", "keys", "context"]},
    "properties": {
      "id":       {"type": "keyword"},
      "kind":     {"type": "keyword"},
      "person":   {"type": "keyword"},
      "project":  {"type": "keyword"},
      "session":  {"type": "keyword"},
      "event":    {"type": "keyword"},
      "digest":   {"type": "keyword", "index": false},
      "time":     {"type": "long"},
      "provider": {"type": "keyword"},
      "relation": {"type": "keyword"},
      "role":     {"type": "keyword"},
      "type":     {"type": "keyword"},
      "status":   {"type": "keyword"},
      "native":   {"type": "keyword", "doc_values": false, "normalizer": "lowercase", "ignore_above": 1024},
      "names":    {"type": "keyword", "doc_values": false},
      "terms":    {"type": "text", "analyzer": "whitespace"},
      "files":    {"type": "keyword", "doc_values": false, "ignore_above": 1024},
      "keys":     {"type": "keyword", "doc_values": false},
      "context":  {"type": "keyword", "index": false}
    }
  }
}`

// The kinds of document.
const (
	kindShare   = "share"   // a person shares a project
	kindSession = "session" // the part of a session that is in one project
	kindEvent   = "event"
	// kindWithdrawn takes the place of a session or an event that was forgotten, so that no other machine sends it again.
	kindWithdrawn = "withdrawn"
)

// document is all that the cluster is told of a share, a session or an event.
type document struct {
	ID      string    `json:"id"`
	Kind    string    `json:"kind"`
	Person  string    `json:"person"`
	Project string    `json:"project"` // the share's Key
	Session record.ID `json:"session,omitzero"`
	Digest  string    `json:"digest,omitempty"` // of the document as it was first sent
	// CleanedBy stands for the machine that took forgotten text out of the document, unless several did.
	CleanedBy string `json:"cleaned_by,omitempty"`

	// Of a share and of a session.
	Name   string `json:"name,omitempty"`
	Remote string `json:"remote,omitempty"`
	Folder string `json:"folder,omitempty"`

	// Of a share.
	Names []string `json:"names,omitempty"` // see nameKey
	Token string   `json:"token,omitempty"`
	// Outputs is what the person last chose, on any machine.
	Outputs bool `json:"outputs,omitzero"`

	// Of a session and of an event.
	Time     int64           `json:"time,omitzero"`
	Provider string          `json:"provider,omitempty"`
	Relation record.Relation `json:"relation,omitzero"`
	Cwd      string          `json:"cwd,omitempty"`

	// Of a session.
	Native  string `json:"native,omitempty"`
	Parent  string `json:"parent,omitempty"`
	Title   string `json:"title,omitempty"`   // the agent's
	Request string `json:"request,omitempty"` // what stands for a title otherwise
	Branch  string `json:"branch,omitempty"`
	Model   string `json:"model,omitempty"`
	Started int64  `json:"started,omitzero"`
	Events  uint64 `json:"events,omitzero"`

	// Of an event.
	Event     record.ID     `json:"event,omitzero"`
	Origin    record.ID     `json:"origin,omitzero"`
	Sequence  uint64        `json:"sequence,omitzero"`
	Role      record.Role   `json:"role,omitzero"`
	Type      record.Type   `json:"type,omitzero"`
	Flags     record.Flags  `json:"flags,omitzero"`
	Text      string        `json:"text,omitempty"`
	Tool      string        `json:"tool,omitempty"`
	Call      string        `json:"call,omitempty"` // a hash that a call and its result share
	Arguments string        `json:"arguments,omitempty"`
	Status    record.Status `json:"status,omitzero"`
	ExitCode  int64         `json:"exit_code,omitzero"`
	CutBytes  uint64        `json:"cut_bytes,omitzero"` // past maxText
	Turn      int           `json:"turn,omitzero"`      // how many of its part's requests there are up to it
	Frames    bool          `json:"frames,omitzero"`    // it is the first event or the last answer of its turn
	Remark    bool          `json:"remark,omitzero"`    // it is an answer after which the agent went on, or was stopped
}

// indexed is a document with the fields that follow from it, which are searched and not stored.
type indexed struct {
	*document
	Terms string   `json:"terms,omitempty"`
	Files []string `json:"files,omitempty"` // each path that a call names, and each ending of one
	// Context names what must be fetched with the document to rank and show it: the documents that have those Keys.
	Keys    []string `json:"keys,omitempty"`
	Context []string `json:"context,omitempty"`
}

// keyOf returns a short hash of some values.
func keyOf(values ...string) string { return strconv.FormatUint(record.NewID(values...).Key(), 36) }

// identify gives the document an id, which is the same from every machine of a person.
func (d *document) identify() *document {
	d.ID = record.NewID(d.Person, d.Project, d.Session.String(), d.Event.String()).String()
	return d
}

// sum changes with the document, and with the analyzer that gives its terms.
func (d *document) sum() string {
	encoded, _ := json.Marshal(d) // it has nothing that cannot be encoded
	return strconv.FormatUint(xxhash.Sum64(encoded)+uint64(segment.Format.Version), 36)
}

// withdrawn returns the document that takes this one's place.
func (d *document) withdrawn() *document {
	return &document{ID: d.ID, Kind: kindWithdrawn, Person: d.Person, Project: d.Project, Session: d.Session}
}

func (d *document) sessionKey() string { return keyOf(d.Person, d.Session.String()) }

func (d *document) turnKey(turn int) string {
	return keyOf(d.Person, d.Session.String(), d.Project, strconv.Itoa(turn))
}

func (d *document) isRequest() bool { return d.Type == record.Message && d.Role == record.User }

// index adds the fields that are searched.
func (d *document) index(terms *analyzer) indexed {
	x := indexed{document: d}
	switch d.Kind {
	case kindSession:
		x.Terms, x.Keys = terms.of(d.Title), []string{d.sessionKey()}
		x.Context = []string{d.sessionKey(), d.turnKey(0), d.turnKey(1)}
	case kindEvent:
		x.Terms, x.Files = terms.of(schema.Text(d.event())), d.files()
		x.Context = []string{d.sessionKey(), d.turnKey(d.Turn)}
		if d.isRequest() { // its answer may follow an interruption and one more request
			x.Context = append(x.Context, d.turnKey(d.Turn+1))
		}
		if d.Frames {
			x.Keys = append(x.Keys, d.turnKey(d.Turn))
		}
		if d.Call != "" {
			x.Keys, x.Context = append(x.Keys, d.Call), append(x.Context, d.Call)
		}
	}
	return x
}

func (d *document) files() (endings []string) {
	for _, file := range tool.Paths(d.Tool, d.Arguments) {
		if strings.HasPrefix(file, "~") {
			file = project.Clean(file)
		} else {
			file = project.Join(d.Cwd, file)
		}
		for more := true; more; _, file, more = strings.Cut(file, "/") {
			endings = append(endings, file)
		}
	}
	return endings
}

func (d *document) event() *record.Event {
	e := &record.Event{
		Session: d.Session, Origin: d.Origin, Time: d.Time, Sequence: d.Sequence, Role: d.Role, Type: d.Type, Flags: d.Flags & sharedFlags,
		Text: d.Text, Cwd: d.Cwd, Tool: d.Tool, CallID: d.Call, Arguments: d.Arguments, Status: d.Status, ExitCode: d.ExitCode,
	}
	if d.CutBytes > 0 {
		e.Omitted = []record.Omission{{What: "text past the team's size limit", Bytes: d.CutBytes}}
	}
	return e
}

func (d *document) session() *record.Session {
	return &record.Session{
		Provider: d.Provider, Native: d.Native, Parent: d.Parent, Relation: d.Relation, Title: d.Title, Request: d.Request,
		Cwd: d.Cwd, Branch: d.Branch, Model: d.Model, Started: d.Started, Updated: d.Time, Events: d.Events,
	}
}
