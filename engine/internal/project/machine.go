package project

import (
	"bytes"

	"ctx/engine/record"
)

// Machine describes one data root.
type Machine struct {
	Name string `json:"name"`
	// Renames counts the times that the user has named it. Of two descriptions, the higher count wins.
	Renames int `json:"renames,omitzero"`
	// Predecessor is the root that this one was restored or copied from, if any.
	Predecessor record.ID `json:"predecessor,omitzero"`
	// Replaced is the root that stood in this one's place before a restore, if any.
	Replaced record.ID `json:"replaced,omitzero"`
}

// Machines are the data roots that a store's history came from.
type Machines struct {
	Here  record.ID
	Known map[record.ID]Machine
}

// Line returns the same id for all machines that took over from one another, by a restore or a
// copy. On those, equal paths are the same folder. An unknown machine counts as this one.
func (m Machines) Line(id record.ID) record.ID {
	if _, known := m.Known[id]; !known {
		id = m.Here
	}
	if len(m.Known) < 2 {
		return id
	}
	related := map[record.ID]bool{id: true}
	for count := 0; count != len(related); {
		count = len(related)
		for own, machine := range m.Known {
			if related[own] || related[machine.Predecessor] || related[machine.Replaced] {
				related[own], related[machine.Predecessor], related[machine.Replaced] = true, true, true
				delete(related, record.ID{})
			}
		}
	}
	for other := range related {
		if bytes.Compare(other[:], id[:]) < 0 {
			id = other
		}
	}
	return id
}

// IsHere reports this machine, one that it took over from, or an unknown one.
func (m Machines) IsHere(id record.ID) bool {
	return id == m.Here || id.IsZero() || m.Line(id) == m.Line(m.Here)
}

// Name returns a machine's name, or "" if it is unknown.
func (m Machines) Name(id record.ID) string { return m.Known[id].Name }
