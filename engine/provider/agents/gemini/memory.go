package gemini

import (
	"cmp"
	"strings"

	"github.com/cespare/xxhash/v2"

	"ctx/engine/provider"
	"ctx/engine/provider/agents/internal/emit"
	"ctx/engine/record"
)

// The log also follows what the model remembers, which Gemini rewrites at a resume
// and when it shortens the context. Most of that repeats earlier lines in a poorer
// form: times are reset, outputs masked, and after a compression ids are new. This
// file takes from it only text that the log has not had.

// seenMessages is what the log's lines so far have held.
type seenMessages struct {
	byID  map[uint64]seenMessage // by a hash of the id
	texts map[uint64]bool        // hashes
}

type seenMessage struct {
	time    int64
	isReply bool
	length  int    // of its text
	sum     uint64 // likewise
}

// earlier returns the messages before the current line. Few reads need them.
func (g *chatLog) earlier(o *provider.Output) *seenMessages {
	if g.seen != nil {
		return g.seen
	}
	g.seen = &seenMessages{map[uint64]seenMessage{}, map[uint64]bool{}}
	for position, line := range o.Peek(0) {
		if position >= o.Position {
			break
		}
		if line.Get("id").Exists() {
			g.seen.add(line)
		}
		for _, message := range cmp.Or(line.Get("$set.messages"), line.Get("messages")).Items() {
			g.seen.add(message)
		}
		for _, update := range updatesIn(line.Get("$patch")) {
			g.seen.texts[xxhash.Sum64String(textOf(update))] = true
		}
	}
	return g.seen
}

// add notes a message, and reports whether it is new.
func (seen *seenMessages) add(message provider.JSON) bool {
	text := textOf(message)
	id, sum := xxhash.Sum64String(message.Get("id").Str()), xxhash.Sum64String(text)
	before, hasID := seen.byID[id]
	isNew := !hasID && (!seen.texts[sum] || message.Get("toolCalls.0").Exists())
	seen.byID[id] = seenMessage{cmp.Or(before.time, message.Get("timestamp").Time()), message.Get("type").Str() != "user", len(text), sum}
	seen.texts[sum] = true
	return isNew
}

func textOf(message provider.JSON) string {
	var text strings.Builder
	for _, part := range message.Get("content").Items() {
		if !part.Get("thought").Bool() {
			text.WriteString(cmp.Or(part.Get("text"), part).Str())
		}
	}
	return strings.TrimSpace(text.String())
}

// remembered reads a message from the model's memory.
func (g *chatLog) remembered(o *provider.Output, message provider.JSON) {
	if g.earlier(o).add(message) {
		g.message(o, message)
	}
}

// updatesIn returns the changes to messages in a $patch, which is one or lists several.
func updatesIn(patch provider.JSON) (updates []provider.JSON) {
	if patch.Get("id").Exists() {
		updates = append(updates, patch)
	}
	for _, update := range patch.Get("updates").Items() {
		updates = append(updates, update)
	}
	return updates
}

// patch reads a $patch. What it removes or reorders was said all the same, and the
// results in it are masked forms of those that the log has.
func (g *chatLog) patch(o *provider.Output, patch provider.JSON) {
	for _, update := range updatesIn(patch) {
		text, id := textOf(update), update.Get("id").Str()
		if text == "" || strings.HasPrefix(text, sessionContext) {
			continue
		}
		seen, sum := g.earlier(o), xxhash.Sum64String(text)
		if seen.texts[sum] {
			continue
		}
		seen.texts[sum] = true
		before, known := seen.byID[xxhash.Sum64String(id)]
		base := record.Event{Time: cmp.Or(before.time, g.Time), Cwd: g.Cwd}
		if known && before.isReply && before.length < len(text) && xxhash.Sum64String(text[:before.length]) == before.sum {
			o.Event(id, provider.Said(base, record.Assistant, record.Message, text)) // the rest of a reply
		} else {
			o.Event(id+"/patch/"+provider.Hash(text), emit.Attached(base, text)) // the program's rewording
		}
	}
}
