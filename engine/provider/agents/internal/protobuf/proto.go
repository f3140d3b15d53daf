// Package protobuf reads protobuf messages by field number, without a schema.
package protobuf

import (
	"iter"
	"unsafe"

	"github.com/VictoriaMetrics/easyproto"
)

// Message is a protobuf message, or the bytes of one of its fields. Asking for a
// field that is missing, or past damage, gives an empty answer.
type Message string

// Field is a field of a message: its bytes, or else its number.
type Field struct {
	Bytes  Message
	Number uint64
}

// Fields yields a message's fields in order. Damage ends them with field 0.
func (p Message) Fields() iter.Seq2[int, Field] {
	return func(yield func(int, Field) bool) {
		// The library only reads, and a copy at each level would cost more than the rest.
		data := unsafe.Slice(unsafe.StringData(string(p)), len(p))
		for len(data) > 0 {
			var next easyproto.FieldContext
			var err error
			if data, err = next.NextField(data); err != nil {
				yield(0, Field{})
				return
			}
			var field Field
			if text, ok := next.String(); ok {
				field.Bytes = Message(text)
			} else if field.Number, ok = next.Uint64(); !ok {
				field.Number, _ = next.Fixed64()
			}
			if !yield(int(next.FieldNum), field) {
				return
			}
		}
	}
}

// All yields each value of a repeated field.
func (p Message) All(tag int) iter.Seq[Message] {
	return func(yield func(Message) bool) {
		for n, field := range p.Fields() {
			if n == tag && !yield(field.Bytes) {
				return
			}
		}
	}
}

// field follows a path of field numbers.
func (p Message) field(path ...int) (Field, bool) {
	for n, field := range p.Fields() {
		if n == path[0] && len(path) == 1 {
			return field, true
		} else if n == path[0] {
			return field.Bytes.field(path[1:]...)
		}
	}
	return Field{}, false
}

// Has reports whether there is a field at a path of field numbers.
func (p Message) Has(path ...int) bool {
	_, found := p.field(path...)
	return found
}

// Text returns the bytes of the field at a path.
func (p Message) Text(path ...int) string {
	field, _ := p.field(path...)
	return string(field.Bytes)
}

// Int returns the number in the field at a path.
func (p Message) Int(path ...int) int64 {
	field, _ := p.field(path...)
	return int64(field.Number)
}
