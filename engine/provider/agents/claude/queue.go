package claude

import (
	"slices"
	"strings"

	"github.com/cespare/xxhash/v2"

	"ctx/engine/provider"
	"ctx/engine/record"
)

// What the person types while the agent is busy waits in a queue, whose operations
// the transcript logs:
//
//	enqueue   it has the text
//	dequeue   it starts the next turn, and comes again as a user's line
//	popAll    the person took it back to edit it
//	remove    the running turn took it in
//
// Some versions repeat a removed prompt as a "queued_command" attachment, and others
// never do. So a removed prompt is added when the model next speaks, unless such an
// attachment has come or is close ahead.

const (
	maxQueue = 32
	// attachmentReach is how many lines after the model's the attachment may still come.
	attachmentReach = 40
)

// queuedPrompt is a prompt of the person's that has entered the queue.
type queuedPrompt struct {
	Sum      uint64 `json:"sum"`      // of its text
	Position uint64 `json:"position"` // of the line that has its text
	Removed  bool   `json:"removed,omitempty"`
	Added    bool   `json:"added,omitempty"` // as an event, so an attachment must not add it again
}

func sumOf(content provider.JSON) uint64 {
	text, _ := provider.Flatten(content)
	return xxhash.Sum64String(strings.TrimSpace(text))
}

func (c *transcript) queueOperation(o *provider.Output, l *entry, line provider.JSON) {
	sum := sumOf(l.content)
	// Only newer versions say which prompt leaves the queue. It is the oldest.
	at := slices.IndexFunc(c.Queue, func(p queuedPrompt) bool { return !p.Removed && (p.Sum == sum || l.content.IsNull()) })
	operation, reason := line.Get("operation").Str(), line.Get("reason").Str()
	absorbed := operation == "remove" && (reason == "" || strings.HasPrefix(reason, "absorbed"))
	switch {
	case operation == "enqueue", absorbed && at < 0:
		text, _ := provider.Flatten(l.content)
		if typed := typedIn(l, text); typed != "" && !isSlashCommand(typed) {
			c.Queue = append(c.Queue[max(0, len(c.Queue)+1-maxQueue):], queuedPrompt{Sum: sum, Position: o.Position, Removed: absorbed})
		}
	case absorbed:
		c.Queue[at].Removed = true
	case at >= 0:
		c.Queue = slices.Delete(c.Queue, at, at+1)
	}
}

func isSlashCommand(text string) bool {
	word, _, _ := strings.Cut(text, " ")
	return strings.LastIndexByte(word, '/') == 0
}

// leaveQueue notes that a line has a queued prompt's text. It reports whether that prompt has been added already.
func (c *transcript) leaveQueue(content provider.JSON) (added bool) {
	if len(c.Queue) == 0 {
		return false
	}
	sum := sumOf(content)
	at := slices.IndexFunc(c.Queue, func(p queuedPrompt) bool { return p.Sum == sum && !p.Added })
	if at < 0 {
		at = slices.IndexFunc(c.Queue, func(p queuedPrompt) bool { return p.Sum == sum })
	}
	if at >= 0 {
		added = c.Queue[at].Added
		c.Queue = slices.Delete(c.Queue, at, at+1)
	}
	return added
}

// addAbsorbed adds the prompts that the turn took in and that no other line repeats.
// Next is the model's line that follows them.
func (c *transcript) addAbsorbed(o *provider.Output, next *entry) {
	for i := range c.Queue {
		p := &c.Queue[i]
		if !p.Removed || p.Added || isAttachedAhead(o, p.Sum) {
			continue
		}
		p.Added = true
		for _, line := range o.Peek(p.Position) {
			var queued entry
			if queued.parse(line) && sumOf(queued.content) == p.Sum {
				_, base := c.enter(o, next, "")
				base.Time = queued.time
				e := provider.Said(base, record.User, record.Message, "")
				e.Text, e.Omitted = provider.Flatten(queued.content)
				addPrompt(o, &queued, "queued/"+line.Get("timestamp").Verbatim()+"/"+provider.Hash(e.Text), e)
			}
			break
		}
	}
}

func isAttachedAhead(o *provider.Output, sum uint64) bool {
	lines := 0
	for _, line := range o.Peek(o.Position) {
		if a := line.Get("attachment"); a.Get("type").Str() == "queued_command" && sumOf(a.Get("prompt")) == sum {
			return true
		}
		lines++
		if lines > attachmentReach {
			break
		}
	}
	return false
}
