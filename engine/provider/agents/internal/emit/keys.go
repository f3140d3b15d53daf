package emit

import (
	"strconv"

	"ctx/engine/provider"
	"ctx/engine/record"
)

// ContentKeys gives keys to the messages of one session that have no ids. A place in
// the list would not do: after a rewind or a compaction another message has it.
type ContentKeys map[string]int

// Key returns a key made of a sum of the content, and how often that came before.
func (r ContentKeys) Key(sum string) string {
	r[sum]++
	return sum + "/" + strconv.Itoa(r[sum])
}

// Add keys by its content an event of a session that is rewritten whole and has no
// ids. Keyed by their place, the turns after a rewind would replace those before it.
func (r ContentKeys) Add(o *provider.Output, e record.Event) { o.Event(r.Key(ContentKey(&e)), e) }

// ContentKey sums up what kind of event e is and what it says.
func ContentKey(e *record.Event) string {
	kind := e.Role.String() + "/" + e.Type.String()
	if e.Flags.Has(record.Injected) {
		kind += "/injected"
	}
	if e.CallID != "" {
		return kind + "/" + e.CallID
	}
	return kind + "/" + provider.Hash(e.Text+e.Arguments)
}

// AddCopyable adds an event that forks copy under the same key. The content counts
// too, since unrelated sessions may have equal keys.
func AddCopyable(o *provider.Output, key string, e record.Event) {
	e.Origin = CopyOrigin(o, key, &e)
	o.Event(key, e)
}

// CopyOrigin returns the Origin that AddCopyable gives an event.
func CopyOrigin(o *provider.Output, key string, e *record.Event) record.ID {
	return o.Origin(key + provider.Hash(e.Text) + provider.Hash(e.Arguments))
}

// AppendRecent appends to a list that a cursor stores, and keeps only its last items.
func AppendRecent(list []string, item string, most int) []string {
	return append(list[max(0, len(list)+1-most):], item)
}
