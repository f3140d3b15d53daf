package record

import "strings"

// Label is a name that a note was given.
type Label struct {
	Name string
	File string // where the note's file lies in the folder that was given the name, if one was
}

// Labels is a list of labels, oldest first: each Name and each File ends in a NUL.
type Labels string

// JoinLabels returns the stored form of a list.
func JoinLabels(list []Label) (joined Labels) {
	for _, l := range list {
		joined += Labels(l.Name + "\x00" + l.File + "\x00")
	}
	return joined
}

// All returns the list.
func (l Labels) All() (list []Label) {
	for parts := strings.Split(string(l), "\x00"); len(parts) > 2; parts = parts[2:] {
		list = append(list, Label{parts[0], parts[1]})
	}
	return list
}
