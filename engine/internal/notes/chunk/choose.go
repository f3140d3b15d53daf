package chunk

import (
	"math"
	"strings"
	"unicode/utf8"

	"github.com/cespare/xxhash/v2"
)

// Where a text may be cut in several places, its content decides: the cut falls where the preceding bytes have
// the lowest hash. If each chunk were simply filled up, one new line would move every later cut. This way the
// cuts after an edit soon fall where they did before, and the chunks from there on need not be stored again.

// hashedBytes is enough to tell apart the ends of lines that look much alike.
const hashedBytes = 128

// choice is the best of the places that were offered.
type choice struct {
	text  string
	at    int // 0 if there was none
	least uint64
}

func (c *cutter) choose() choice { return choice{text: c.text, least: math.MaxUint64} }

// offer reports whether a place is the best so far. Of equals the later one wins.
func (c *choice) offer(at int) bool {
	hash := xxhash.Sum64String(c.text[max(0, at-hashedBytes):at])
	if hash > c.least {
		return false
	}
	c.at, c.least = at, hash
	return true
}

// boundary returns the best place to cut within the next size bytes.
func (c *cutter) boundary(size int) int {
	window, best := c.text[c.at:c.at+size], c.choose()
	for _, mark := range [...]string{"\n\n", "\n", " ", ","} {
		for at := size / 2; ; {
			found := strings.Index(window[at:], mark)
			if found < 0 {
				break
			}
			at += found + len(mark)
			best.offer(c.at + at)
		}
		if best.at > 0 {
			return best.at
		}
		if mark == "\n" { // a short chunk is better than a broken line
			if at := strings.LastIndexByte(window, '\n'); at > 0 {
				return c.at + at + 1
			}
		}
	}
	for at := c.at + size/2; at <= c.at+size; at++ {
		if utf8.RuneStart(c.text[at]) {
			best.offer(at)
		}
	}
	if best.at == 0 {
		return c.at + size
	}
	return best.at
}

// part is a paragraph, a declaration or a member that is not yet in a chunk.
type part[T any] struct {
	end  int
	what T
}

// anyNumber puts no limit on the parts of a group.
const anyNumber = math.MaxInt

// group returns how many of the first parts make the next chunk: at least one,
// and otherwise no more than most, in no more than size bytes.
func group[T any](c *cutter, parts []part[T], size, most int) int {
	n, best := 1, c.choose()
	for i, p := range parts[:min(len(parts), most)] {
		if p.end-c.at > size {
			break
		}
		halfFull := p.end-c.at >= size/2 || i >= most/2
		if !halfFull || best.offer(p.end) {
			n = i + 1
		}
	}
	return n
}
