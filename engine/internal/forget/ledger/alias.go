package ledger

import (
	"slices"

	"ctx/engine/record"
)

// AliasEntries returns the entries that forget a session under its other names.
func AliasEntries(s *record.Session) (entries []Entry) {
	for _, name := range s.OtherNames() {
		entries = append(entries, Entry{Session: name.ID(), Alias: true, From: s.Source})
	}
	return entries
}

// TakesAlias reports that a session which arrives from a source was forgotten under another name. Two different
// chats can have an alias in common. So a match between two aliases counts only if the source is the same too.
func (l *Ledger) TakesAlias(s *record.Session, source record.ID) bool {
	if len(l.sessions) == 0 {
		return false
	}
	for _, name := range s.OtherNames() {
		if l.NamesItself(name.ID()) || l.aliases[[2]record.ID{name.ID(), source}] {
			return true
		}
	}
	twin := record.TwinProvider(s.Provider)
	return twin != "" && s.Relation == record.Subagent && l.sessions[record.SessionID(twin, s.Parent)]
}

// NamesItself reports that a session was forgotten under that id, and not just had it as an alias.
func (l *Ledger) NamesItself(session record.ID) bool { return l.own[session] }

// namesAliasOf reports that a session was forgotten before it had its present id.
func (l *Ledger) namesAliasOf(s *record.Session) bool {
	return slices.ContainsFunc(s.Aliases.All(), func(name record.Name) bool { return l.own[name.ID()] })
}

func (l *Ledger) noteName(e Entry) {
	if e.Alias {
		l.aliases[[2]record.ID{e.Session, e.From}] = true
	} else {
		l.own[e.Session] = true
	}
}
