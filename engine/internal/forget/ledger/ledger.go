// Package ledger is the list of what the user has had ctx forget. It only
// grows. Writers keep what it names out of Core, and backups carry it.
//
// The file forget.ledger is a shelf manifest, and so is checksummed and stored
// twice over, whose Meta is the entries as a JSON array. It lies outside
// search/, where it outlives a lost store. It holds hashes, never text.
package ledger

import (
	"bytes"
	"encoding/json"
	"errors"
	"io/fs"
	"path"
	"path/filepath"
	"slices"

	"ctx/engine/internal/project"
	"ctx/engine/internal/rootfiles"
	"ctx/engine/record"
	"ctx/segment/storage/blob"
	"ctx/segment/storage/shelf"
	"ctx/segment/storage/vfs"
)

// Entry names one thing to forget.
type Entry struct {
	// Session is erased with its sub-agents, and with the lines of its Source that no reader understood.
	Session record.ID `json:"session,omitzero"`
	Source  record.ID `json:"source,omitzero"`
	// Alias says that Session is only another name of the one that was forgotten, whose source was From.
	Alias bool      `json:"alias,omitzero"`
	From  record.ID `json:"from,omitzero"`
	// Event is a single event to erase. Of is its session, which stays.
	Event record.ID `json:"event,omitzero"`
	Of    record.ID `json:"of,omitzero"`
	// Folder stands for the sessions that began in or under it up to Before, in
	// Unix milliseconds. Only version 2 of the store made such entries. A folder
	// means something else on another machine, so they apply to this root's own
	// sources and older copies alone, and erase nothing that is stored.
	Folder record.ID `json:"folder,omitzero"`
	Before int64     `json:"before,omitzero"`
	Text   Text      `json:"text,omitzero"`
	Secret Secret    `json:"secret,omitzero"`
}

// folderID is the Folder of an Entry.
func folderID(folder string) record.ID { return record.NewID("", "folder", folder) }

// Ledger is a set of entries, ready to judge records. Goroutines may share it.
type Ledger struct {
	entries  []Entry
	sessions map[record.ID]bool
	own      map[record.ID]bool    // the sessions, less aliases
	aliases  map[[2]record.ID]bool // each with its source
	events   map[record.ID]bool
	cut      map[record.ID]bool // the sessions of those events
	shortIDs map[string]bool
	sources  map[record.ID]bool
	folders  map[record.ID]int64
	texts    *matcher // nil if there are none
	folded   *matcher // likewise, of the texts that are Folded
	secrets  []Secret
}

// New returns the ledger of those entries, each kept once.
func New(entries ...Entry) *Ledger {
	l := &Ledger{
		events:   map[record.ID]bool{},
		cut:      map[record.ID]bool{},
		sessions: map[record.ID]bool{},
		shortIDs: map[string]bool{},
		sources:  map[record.ID]bool{},
		folders:  map[record.ID]int64{},
	}
	l.own = map[record.ID]bool{}
	l.aliases = map[[2]record.ID]bool{}
	seen := map[Entry]bool{}
	for _, e := range entries {
		if seen[e] {
			continue
		}
		seen[e] = true
		l.entries = append(l.entries, e)
		if !e.Session.IsZero() {
			l.sessions[e.Session] = true
			l.shortIDs[e.Session.Short()] = true
			l.noteName(e)
		}
		if !e.Event.IsZero() {
			l.events[e.Event] = true
			l.cut[e.Of] = true
			l.shortIDs[e.Event.Short()] = true
		}
		if !e.Source.IsZero() {
			l.sources[e.Source] = true
		}
		if !e.Folder.IsZero() {
			l.folders[e.Folder] = max(l.folders[e.Folder], e.Before)
		}
		if e.Secret != (Secret{}) {
			l.secrets = append(l.secrets, e.Secret)
		}
		if e.Text.Folded {
			l.folded = l.folded.with(e.Text)
		} else if e.Text.Length > 0 {
			l.texts = l.texts.with(e.Text)
		}
	}
	return l
}

// Len is the number of entries. As none is ever removed, it is also a version.
func (l *Ledger) Len() int { return len(l.entries) }

// Entries returns the entries, the oldest first. The caller must not change them.
func (l *Ledger) Entries() []Entry { return l.entries }

// Valid reports whether entries that came from outside may be given to New.
func Valid(entries []Entry) bool {
	return !slices.ContainsFunc(entries, func(e Entry) bool { return !e.Text.valid() })
}

// Unite returns l with the entries of other added.
func (l *Ledger) Unite(other *Ledger) *Ledger { return New(slices.Concat(l.entries, other.entries)...) }

// Less returns the entries of l that other lacks.
func (l *Ledger) Less(other *Ledger) *Ledger {
	return New(New(slices.Concat(other.entries, l.entries)...).entries[other.Len():]...)
}

// After returns the entries that came after the first n.
func (l *Ledger) After(n int) *Ledger { return New(l.entries[min(n, l.Len()):]...) }

// Portable returns the entries that mean the same on any machine.
func (l *Ledger) Portable() *Ledger {
	return New(slices.DeleteFunc(slices.Clone(l.entries), func(e Entry) bool { return !e.Folder.IsZero() })...)
}

// Path returns where the ledger of a data root or a backup is.
func Path(dir string) string { return filepath.Join(dir, rootfiles.Ledger) }

// Load returns the ledger in dir, which is empty if there is none.
func Load(dir string) (*Ledger, error) {
	file, err := vfs.ReadFile(Path(dir))
	if errors.Is(err, fs.ErrNotExist) {
		return New(), nil
	}
	if err != nil {
		return nil, err
	}
	l, ok := decode(file)
	if !ok {
		return nil, &blob.CorruptError{Path: Path(dir), Reason: "it fails its checksum"}
	}
	return l, nil
}

func decode(file []byte) (*Ledger, bool) {
	var entries []Entry
	frame, ok := shelf.Decode(file)
	if !ok || json.Unmarshal(frame.Meta, &entries) != nil || !Valid(entries) {
		return nil, false
	}
	return New(entries...), true
}

// Save makes the ledger durable in dir. An empty one needs no file.
func (l *Ledger) Save(files vfs.FS, dir string) error {
	if l.Len() == 0 {
		return nil
	}
	entries, err := json.Marshal(l.entries)
	if err != nil {
		return err
	}
	return vfs.WriteFile(files, Path(dir), bytes.NewReader(shelf.Manifest{Meta: entries}.Encode()))
}

// NamesSessions reports whether any entry takes whole sessions.
func (l *Ledger) NamesSessions() bool { return len(l.sessions)+len(l.folders) > 0 }

// Names reports whether an entry names the session by its id.
func (l *Ledger) Names(session record.ID) bool { return l.sessions[session] }

// NamesSource reports whether a forgotten session was read from that source.
func (l *Ledger) NamesSource(source record.ID) bool { return l.sources[source] }

// NamesEvents reports whether any entry takes a single event.
func (l *Ledger) NamesEvents() bool { return len(l.events) > 0 }

// Cuts reports whether any entry takes a single event of that session.
func (l *Ledger) Cuts(session record.ID) bool { return l.cut[session] }

// Touches reports whether any entry takes that session, or a single event of it.
func (l *Ledger) Touches(session record.ID) bool { return l.Names(session) || l.Cuts(session) }

// NamesTexts reports whether any entry is a text or a Secret.
func (l *Ledger) NamesTexts() bool { return l.texts != nil || len(l.secrets) > 0 }

// NamesEvent reports whether an entry names the event.
func (l *Ledger) NamesEvent(event record.ID) bool { return len(l.events) > 0 && l.events[event] }

// Takes reports whether the ledger erases a session: it names the session, one of its earlier
// ids, or the session whose sub-agent it is.
func (l *Ledger) Takes(s *record.Session) bool {
	if len(l.sessions) == 0 {
		return false
	}
	return l.sessions[s.ID()] ||
		l.namesAliasOf(s) ||
		s.Relation == record.Subagent && l.sessions[record.SessionID(s.Provider, s.Parent)]
}

// TakesByFolder reports whether a folder entry keeps a session out. Notes are never kept out,
// since the user adds them on purpose.
func (l *Ledger) TakesByFolder(s *record.Session) bool {
	if len(l.folders) == 0 || s.IsNote() || s.Started == 0 {
		return false
	}
	for folder, below := project.WithoutClaudeWorktree(s.Cwd), ""; folder != below; folder, below = path.Dir(folder), folder {
		if before, ok := l.folders[folderID(folder)]; ok && s.Started <= before {
			return true
		}
	}
	return false
}
