package provider

import (
	"cmp"
	"slices"

	"ctx/engine/record"
)

// A reply is one response of a model. It may give several events: reasoning, text
// and tool calls. Its model and tokens are stored once, on the first of them.
//
// Many agents log the final count after that event. So the event and those behind
// it wait in a queue until the next reply begins, and the count is filled in before
// the sink sees it. If the read ends first, the next read sends the event again.

const (
	// maxReplies is how many replies are remembered, for agents that interleave them.
	maxReplies = 4
	// maxQueued is how many events may wait behind the first of a reply.
	maxQueued = 256
)

// reply is what a cursor remembers of a recent reply.
type reply struct {
	ID      string        `json:"id,omitempty"`
	Session string        `json:"session"`
	Key     string        `json:"key,omitempty"` // of its first event; empty until it has one
	Model   string        `json:"model,omitempty"`
	Tokens  record.Tokens `json:"tokens,omitzero"`
	// Extra is the tokens of other replies, which gave no event to store them on.
	Extra record.Tokens `json:"extra,omitzero"`
	// Counted says that CountReply has ended it.
	Counted bool `json:"counted,omitempty"`

	first *record.Event // if this read has given it
}

// queuedEvent is an event that the sink has yet to see.
type queuedEvent struct {
	session, key string
	event        record.Event
}

// Archived is a [Sink] that can return what earlier reads gave it.
type Archived interface {
	// Stored returns a copy of the event with that key, or nil.
	Stored(native, key string) *record.Event
}

// Reply says that the assistant's events which follow are of one reply, and what
// that reply used. If an id comes again it is the same reply, which is counted
// once, with the larger count. An empty id is always a new reply.
func (o *Output) Reply(id, model string, tokens record.Tokens) {
	session := o.Native()
	for _, r := range o.memory.Replies {
		if id != "" && r.ID == id && r.Session == session {
			if tokens.Total() > r.Tokens.Total() {
				r.Model = cmp.Or(model, r.Model)
				r.Tokens = tokens
				o.updateFirstEvent(r)
			}
			return
		}
	}
	next := &reply{ID: id, Session: session, Model: model, Tokens: tokens}
	if last := o.lastReply(); last != nil && last.Key == "" && o.source.Format.Reader.log {
		next.Extra = last.Tokens.Plus(last.Extra)
		last.Tokens, last.Extra = record.Tokens{}, record.Tokens{}
	}
	o.beginReply(next)
}

// CountReply adds tokens to the reply whose events have just been given, and ends
// it. It is for a [Format] that sets CountsFollow.
func (o *Output) CountReply(model string, tokens record.Tokens) {
	if tokens.IsZero() {
		return
	}
	r := o.lastReply()
	if r == nil || r.Counted && r.Key != "" && r.Model != model {
		r = &reply{Session: o.Native()} // the next of the assistant's events takes the count
		o.beginReply(r)
	}
	r.Model, r.Tokens, r.Counted = cmp.Or(model, r.Model), r.Tokens.Plus(tokens), true
	o.updateFirstEvent(r)
}

// lastReply returns the current session's latest reply, or nil.
func (o *Output) lastReply() *reply {
	session := o.Native()
	for _, r := range slices.Backward(o.memory.Replies) {
		if r.Session == session {
			return r
		}
	}
	return nil
}

func (o *Output) beginReply(r *reply) {
	o.flush()
	dropped := max(0, len(o.memory.Replies)+1-maxReplies)
	o.memory.Replies = append(o.memory.Replies[dropped:], r)
}

// replyStartedBy returns the reply whose first event this is, or nil.
func (o *Output) replyStartedBy(key string, e *record.Event) *reply {
	if e.Role != record.Assistant {
		return nil
	}
	for _, r := range o.memory.Replies {
		if r.Key == key && r.Session == o.session.Native {
			return r // the source gives the event again
		}
	}
	r := o.lastReply()
	if o.source.Format.CountsFollow && !e.Flags.Has(record.Copied) && (r == nil || r.Counted && r.Key != "") {
		r = &reply{Session: o.session.Native}
		o.beginReply(r)
	}
	if r == nil || r.Key != "" {
		return nil
	}
	r.Key = key
	return r
}

// send gives an event of the current session to the sink, or queues it.
func (o *Output) send(key string, e *record.Event) {
	r := o.replyStartedBy(key, e)
	if r != nil {
		first := *e
		r.first = &first
		r.describe(e)
	}
	o.queue = append(o.queue, queuedEvent{o.session.Native, key, *e})
	if r == nil && len(o.queue) == 1 || len(o.queue) > maxQueued {
		o.flush()
	}
}

func (r *reply) describe(e *record.Event) { e.Model, e.Tokens = r.Model, r.Tokens.Plus(r.Extra) }

// updateFirstEvent puts a reply's new count on its first event: in the queue if it
// is still there, and otherwise by sending it again.
func (o *Output) updateFirstEvent(r *reply) {
	if r.Key == "" {
		return
	}
	for i := range o.queue {
		if q := &o.queue[i]; q.key == r.Key && q.session == r.Session {
			r.describe(&q.event)
			return
		}
	}
	if archive, ok := o.sink.(Archived); ok && r.first == nil {
		r.first = archive.Stored(r.Session, r.Key)
	}
	if r.first == nil { // the user has had it forgotten
		return
	}
	if !o.announced {
		o.Session(record.Session{})
	}
	r.describe(r.first)
	o.queue = append(o.queue, queuedEvent{r.Session, r.Key, *r.first})
}

// flush gives the sink the events that wait.
func (o *Output) flush() {
	queue := o.queue
	o.queue = queue[:0]
	for i := range queue {
		o.sink.Event(queue[i].session, queue[i].key, &queue[i].event)
		o.cursor.Events++
	}
}
