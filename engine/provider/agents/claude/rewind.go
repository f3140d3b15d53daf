package claude

import (
	"cmp"
	"strings"

	"ctx/engine/provider"
	"ctx/engine/provider/agents/internal/emit"
)

// noteRewind adds a notice if the line goes on from an earlier point than the last
// one, and leaves a prompt behind. That is all that a rewind shows in the file.
func (c *transcript) noteRewind(o *provider.Output, l *entry) {
	if l.uuid == "" || l.sidechain || l.kind == "progress" {
		return
	}
	leaf := c.Leaf
	c.Leaf = l.uuid
	// The results of parallel calls branch too, each from its call.
	if leaf == "" || l.parent == leaf || l.kind != "user" || l.summary || isResult(l.message) {
		return
	}
	// Early versions give a command that the person runs any parent, and programs that
	// imitate the format may give a prompt none.
	if !c.NamesLeaves && (l.parent == "" || !isPrompt(l)) {
		return
	}
	if c.tree == nil {
		c.tree = emit.ReadTree(o, describeLine)
	}
	if first := c.tree.FirstAbandoned(leaf, l.parent); first != "" {
		key, base := c.enter(o, l, "")
		o.Event(key+"/rewind", emit.RewoundFrom(o, base, first))
	}
}

func isResult(message provider.JSON) bool {
	return message.Get("content.0.type").Str() == "tool_result"
}

func describeLine(text provider.JSON) (id string, line emit.TreeLine) {
	var l entry
	if !l.parse(text) {
		return "", line
	}
	// A compaction starts a new root, and names the line before it apart.
	line.Parent = cmp.Or(l.parent, text.Get("logicalParentUuid").Str())
	line.IsPrompt = isPrompt(&l)
	return l.uuid, line
}

// isPrompt reports a line with which the person starts a turn.
func isPrompt(l *entry) bool {
	if l.kind != "user" || l.injected || l.summary || isResult(l.message) {
		return false
	}
	said, _ := provider.Flatten(l.message.Get("content"))
	return typedIn(l, said) != "" && !strings.HasPrefix(said, interruptedMark) || strings.HasPrefix(said, "<command-message>")
}
