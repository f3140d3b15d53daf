package segment

import "iter"

// A sketch has a bit for each run of three bytes in the keys of a dictionary's
// group. It lets a search for a part of a key pass over most groups: on 1 GB of
// history, reading every key took 30 ms.
type sketch [sketchSize / 8]uint64

const sketchSize = 64 // bytes

// add takes each run of three bytes in text.
func (k *sketch) add(text []byte) {
	const hexBits = 64
	var run uint32
	hexDigits := 0
	for i, c := range text {
		run = run<<8&0xffffff | uint32(c)
		hexDigits = (hexDigits + 1) * count(c-'0' <= 9 || c-'a' <= 'f'-'a')
		if i < 2 {
			continue
		}
		// Hashes would set every bit, so their runs share a few.
		hash := run * 0x9e3779b1 >> 16
		bit := hexBits + hash*(8*sketchSize-hexBits)>>16
		if hexDigits >= 3 {
			bit = hash * hexBits >> 16
		}
		k[bit/64] |= 1 << (bit % 64)
	}
}

func (k *sketch) append(out []byte) []byte {
	for _, word := range k {
		out = le.AppendUint64(out, word)
	}
	return out
}

// groupsWith yields the groups in which some key may contain part.
func (d *dictionary) groupsWith(part []byte) iter.Seq[int] {
	var wanted sketch
	wanted.add(part)
	return func(yield func(int) bool) {
		all := d.sketches.All()
		for group := range d.groups() {
			stored, lacking := (*[sketchSize]byte)(all[group*sketchSize:]), uint64(0)
			for i, word := range wanted {
				lacking |= word &^ le.Uint64(stored[8*i:])
			}
			if lacking == 0 && !yield(group) {
				return
			}
		}
	}
}
