package provider

import "ctx/engine/record"

// Restorer is a [Sink] that also takes records which ctx itself exported. They
// have their provider and ids already.
type Restorer interface {
	// Restore gives an event of a session or, if e is nil, the session alone.
	Restore(s *record.Session, id record.ID, e *record.Event)
}

// Restore hands an exported session, or an event of it, to a sink that is a [Restorer].
func (o *Output) Restore(s *record.Session, id record.ID, e *record.Event) {
	sink, ok := o.sink.(Restorer)
	if !ok {
		o.Problem("an export cannot be read here")
		return
	}
	if e != nil {
		e.Position, o.memory.HasMessage = o.Position, true
		o.cursor.Events++
	}
	sink.Restore(s, id, e)
}
