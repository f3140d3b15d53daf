package agents

import (
	"iter"
	"unsafe"

	"github.com/VictoriaMetrics/easyproto"
)

// proto is a protobuf message, or the bytes of one of its fields. Asking for a
// field that is missing, or past damage, gives an empty answer.
type proto string

// protoField is a field of a message: its bytes, or else its number.
type protoField struct {
	bytes  proto
	number uint64
}

// fields yields a message's fields in order. Damage ends them with field 0.
func (p proto) fields() iter.Seq2[int, protoField] {
	return func(yield func(int, protoField) bool) {
		// The library only reads, and a copy at each level would cost more than the rest.
		data := unsafe.Slice(unsafe.StringData(string(p)), len(p))
		for len(data) > 0 {
			var next easyproto.FieldContext
			var err error
			if data, err = next.NextField(data); err != nil {
				yield(0, protoField{})
				return
			}
			var field protoField
			if text, ok := next.String(); ok {
				field.bytes = proto(text)
			} else if field.number, ok = next.Uint64(); !ok {
				field.number, _ = next.Fixed64()
			}
			if !yield(int(next.FieldNum), field) {
				return
			}
		}
	}
}

// all yields each value of a repeated field.
func (p proto) all(tag int) iter.Seq[proto] {
	return func(yield func(proto) bool) {
		for n, field := range p.fields() {
			if n == tag && !yield(field.bytes) {
				return
			}
		}
	}
}

// field follows a path of field numbers.
func (p proto) field(path ...int) (protoField, bool) {
	for n, field := range p.fields() {
		if n == path[0] && len(path) == 1 {
			return field, true
		} else if n == path[0] {
			return field.bytes.field(path[1:]...)
		}
	}
	return protoField{}, false
}

func (p proto) has(path ...int) bool {
	_, found := p.field(path...)
	return found
}

func (p proto) text(path ...int) string {
	field, _ := p.field(path...)
	return string(field.bytes)
}

func (p proto) int(path ...int) int64 {
	field, _ := p.field(path...)
	return int64(field.number)
}
