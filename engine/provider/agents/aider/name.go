package aider

import (
	"path/filepath"
	"slices"
	"strings"

	"ctx/engine/provider"
	"ctx/engine/record"
)

// Aider gives a chat no id, and its file moves with the project. So our id is made
// of what the chat holds: "2026-05-25T18:26:45_HASH", the time of its start and a
// hash of all up to its first answer. The answer counts because a script may give
// one request to many projects in the same second. Until there is an answer, the
// hash is of the first request, and Core joins that session to the later one.
//
// Release 0.1.0 had "2026-05-25T18:26:45-HASH", with a hash of the folder's name.

// start returns the first part of the chat's id. For a chat without a header, its first line does.
func (c *recordedChat) start() string {
	if c.started == "" {
		return "undated." + provider.Hash(c.turns[0].lines[0])
	}
	return strings.ReplaceAll(c.started, " ", "T")
}

func (c *recordedChat) firstOf(role record.Role) int {
	return slices.IndexFunc(c.turns, func(t speakerTurn) bool { return t.role == role && t.text() != "" })
}

func (c *recordedChat) native() string {
	answer := c.firstOf(record.Assistant)
	if answer < 0 {
		return c.nativeBeforeAnswer()
	}
	var opening strings.Builder
	for _, turn := range c.turns[:answer+1] {
		opening.WriteString(turn.role.String() + ": " + turn.text() + "\n")
	}
	return c.start() + "_" + provider.Hash(opening.String())
}

func (c *recordedChat) nativeBeforeAnswer() string {
	var request string
	if i := c.firstOf(record.User); i >= 0 {
		request = c.turns[i].text()
	}
	return c.start() + "_" + provider.Hash(request)
}

// releasedNative returns the id that release 0.1.0 gave the chat in a folder.
func (c *recordedChat) releasedNative(folder string) string {
	return c.start() + "-" + provider.Hash(filepath.Base(folder))
}

// aliases returns the other ids that the chat may have had. Folders are those of provider.Past.
func (c *recordedChat) aliases(o *provider.Output, folders []string) (aliases record.Aliases) {
	natives := []string{c.nativeBeforeAnswer()}
	if c.started != "" {
		here := c.releasedNative(filepath.Dir(o.Path))
		natives = append(natives, here)
		// Of a forgotten chat nothing is left to compare with, so it is known by its time and where it was.
		for _, folder := range folders {
			past, there := o.Past(), c.releasedNative(folder)
			if past.Forgot(there) && !past.Has(here) && !past.Has(c.native()) && c.mayComeFrom(folder) {
				natives = append(natives, there)
			}
		}
	}
	for _, native := range natives {
		aliases = aliases.With(record.Name{Provider: record.AiderProvider, Native: native})
	}
	return aliases
}

// mayComeFrom is false if the folder still has a chat of the same time that is not this one.
func (c *recordedChat) mayComeFrom(folder string) bool {
	text, _ := provider.ReadText(filepath.Join(folder, historyFile), 256<<20) // as a rule it is gone
	rival := false
	for _, other := range chatsIn(text) {
		if other.started == c.started {
			if other.native() == c.native() {
				return true
			}
			rival = true
		}
	}
	return !rival
}
