package agents

import (
	"iter"
	"unsafe"

	"google.golang.org/protobuf/encoding/protowire"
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
		for at := 0; at < len(data); {
			tag, kind, size := protowire.ConsumeField(data[at:])
			if size < 0 {
				yield(0, protoField{})
				return
			}
			_, _, head := protowire.ConsumeTag(data[at:])
			value := data[at+head : at+size]
			at += size
			var field protoField
			switch kind {
			case protowire.BytesType:
				content, _ := protowire.ConsumeBytes(value)
				field.bytes = p[at-len(content) : at]
			case protowire.VarintType:
				field.number, _ = protowire.ConsumeVarint(value)
			case protowire.Fixed64Type:
				field.number, _ = protowire.ConsumeFixed64(value)
			}
			if !yield(int(tag), field) {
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
