package emit

import (
	"strings"

	"ctx/engine/provider"
)

// Tree is a log in which each line names the one that it follows. A rewind removes
// nothing from such a log: the next line just follows an earlier one.
//
//	ask ─ answer ┬ ask again ─ answer      abandoned, from "ask again" on
//	             └ ask otherwise
type Tree map[string]TreeLine

// TreeLine is what a Tree knows of a line.
type TreeLine struct {
	Parent   string // empty for a root
	IsPrompt bool
}

// ReadTree reads the whole log. Describe returns an empty id for a line that is not in the tree.
func ReadTree(o *provider.Output, describe func(provider.JSON) (id string, line TreeLine)) Tree {
	tree := Tree{}
	for _, text := range o.Peek(0) {
		id, line := describe(text)
		if _, repeated := tree[id]; id != "" && !repeated {
			// Parts of a line would keep all of its text in memory.
			tree[strings.Clone(id)] = TreeLine{strings.Clone(line.Parent), line.IsPrompt}
		}
	}
	return tree
}

// FirstAbandoned returns the earliest prompt that is left behind when the log moves
// from its leaf back to an ancestor, or to its start if that is empty. It returns
// "" if no prompt is, or if the two are not on one branch.
func (t Tree) FirstAbandoned(leaf, ancestor string) (prompt string) {
	for steps := 0; leaf != ancestor; steps++ {
		line, known := t[leaf]
		if !known || steps > len(t) { // a gap, or a cycle
			return ""
		}
		if line.IsPrompt {
			prompt = leaf
		}
		leaf = line.Parent
	}
	return prompt
}
