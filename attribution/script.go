package attribution

import (
	"ctx/attribution/internal/facts"
	"ctx/attribution/internal/shell"
)

// This file lends the reader of shell scripts to callers that follow files through a session.

// Step is one simple command of a script, as far as can be told without running it.
type Step = shell.Step

// Steps returns the simple commands of a script that started in folder, or none if it
// cannot be parsed. succeeded says whether the script did.
func Steps(script, folder string, succeeded bool) []Step {
	return shell.Follow(script, folder, succeeded)
}

// IsLiteral reports whether all of a step's word or text is known without running the script.
func IsLiteral(word string) bool { return shell.Known(word) }

// ComplainsOf reports whether a script's output says that it could not write a file.
func ComplainsOf(output, file string) bool { return facts.ComplainsOf(output, file) }
