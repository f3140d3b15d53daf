package provider

import (
	"bufio"
	"iter"

	"ctx/engine/record"
)

// Peek yields the log's lines from a position on, each with its own position, for
// the rare reader that must look back or ahead.
func (o *Output) Peek(from uint64) iter.Seq2[uint64, JSON] { return linesOf(o.Path, from) }

func linesOf(path string, from uint64) iter.Seq2[uint64, JSON] {
	return func(yield func(uint64, JSON) bool) {
		file, err := openText(path)
		if err != nil {
			return
		}
		defer file.close()
		var p parser
		buffer := bufio.NewReaderSize(file.from(int64(from)), 64<<10)
		for position := from; err == nil; {
			var next line
			next, err = readLine(buffer)
			if !yield(position, p.parse(next.text)) {
				return
			}
			position += next.size
		}
	}
}

// Replay gives read the lines of a log that begin before end, with an Output that
// keeps nothing. By that a reader learns the keys of earlier events.
func (o *Output) Replay(path string, end uint64, read func(*Output, JSON)) {
	scratch := &Output{Path: path, ctx: o.ctx, source: o.source, sink: discard{}}
	for position, line := range linesOf(path, 0) {
		if position >= end || scratch.stopped() {
			return
		}
		if line.IsObject() {
			scratch.Position, scratch.lineEvents = position, 0
			read(scratch, line)
		}
	}
}

// discard is a Sink that keeps nothing.
type discard struct{}

func (discard) Session(*record.Session)             {}
func (discard) Event(string, string, *record.Event) {}
func (discard) Raw(*record.Raw)                     {}
func (discard) Checkpoint(record.Cursor) error      { return nil }
