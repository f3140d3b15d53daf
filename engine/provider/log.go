package provider

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"strings"
	"sync"
)

// Log returns a Reader for a file of JSON objects, one a line, that grows at its
// end. It may be compressed with zstd. Only new lines are read, unless the file
// was rewritten.
//
// The function read gets each whole, valid object once. The exported fields of
// State last from one read to the next, as JSON in the cursor: keep them small
// and free of transcript text.
func Log[State any](read func(*State, *Output, JSON)) Reader {
	return Reader{
		log: true,
		read: func(o *Output) error {
			file, err := openText(o.Path)
			if err != nil {
				return err
			}
			defer file.close()
			if o.rewritten(file) {
				o.restart()
			}
			state := loadState[State](o)
			file.content = summingReader{file.file, &o.memory.Prefix}
			log := logReader{
				Output: o,
				file:   file,
				read:   func(object JSON) { o.guard(object.Raw(), func() { read(state, o, object) }) },
				save:   func() { saveState(o, state) },
			}
			err = log.run()
			if ender, ok := any(state).(interface{ End(*Output) }); ok {
				ender.End(o)
			}
			return err
		},
	}
}

// Lines is like [Log] for a file whose lines may come in any order, so that a new
// one can change what the others mean. It is read from its start whenever it changes.
// If State has a method End(*Output), that is called after the last line, to add
// what was held back.
func Lines[State any](read func(*State, *Output, JSON)) Reader {
	return Reader{read: func(o *Output) error {
		o.restart()
		return Log(read).read(o)
	}}
}

type logReader struct {
	*Output
	file *textFile
	read func(object JSON)
	save func()
}

var lineBuffers sync.Pool // of *bufio.Reader

func (l *logReader) run() error {
	buffer, _ := lineBuffers.Get().(*bufio.Reader)
	if buffer == nil {
		buffer = bufio.NewReaderSize(nil, 256<<10)
	}
	defer lineBuffers.Put(buffer)
	buffer.Reset(l.file.from(int64(l.cursor.Offset)))
	defer l.mark()

	for saved := l.cursor.Offset; !l.stopped(); {
		line, err := readLine(buffer)
		l.Position = l.cursor.Offset
		if err != nil {
			return l.finish(line, err)
		}
		l.take(line)
		if line.text == "\n" { // skip a run of empty lines at once, which is fifty times as fast
			ahead, _ := buffer.Peek(buffer.Buffered())
			blank, _ := buffer.Discard(len(ahead) - len(bytes.TrimLeft(ahead, "\n")))
			l.cursor.Offset += uint64(blank)
		}
		if l.cursor.Offset-saved >= checkpointBytes {
			saved = l.cursor.Offset
			l.mark()
			l.checkpoint()
		}
	}
	return nil
}

// mark brings the cursor's state and fingerprint up to its offset.
func (l *logReader) mark() {
	l.save()
	l.memory.Covered = l.file.size
	if l.file.plain() {
		l.memory.Covered = int64(l.cursor.Offset)
	}
	l.cursor.Fingerprint = l.file.fingerprint(l.memory.Covered)
}

// take reads a line and moves past it.
func (l *logReader) take(line line) {
	text := trimBlank(line.text)
	l.cutBytes = line.size - uint64(len(line.text))
	if l.cutBytes > 0 {
		l.Problem(fmt.Sprintf("line longer than %d MB: its bulk was left out", maxLine>>20))
	}
	var value JSON
	if text != "" {
		value = l.parser.parse(text)
	}
	switch {
	case text == "":
	case value.IsObject():
		l.read(value)
	case l.cutBytes > 0:
		l.Keep("line too long", text)
	case l.parser.excess() != "":
		l.Damaged(l.parser.excess(), text)
	default:
		l.rescue(line.text)
	}
	l.cutBytes, l.lineEvents = 0, 0
	l.cursor.Offset += line.size
}

// rescue reads the whole records in a line that is not just one record.
func (l *logReader) rescue(text string) {
	l.Problem("damaged line")
	for piece, whole := range pieces(text) {
		if whole {
			l.read(l.parser.parse(piece))
		} else {
			l.Keep("damaged line", trimBlank(piece))
		}
		l.Position += uint64(len(piece))
	}
}

// finish deals with what follows the last newline. Whole records there are read.
// The rest may still be being written, so it is left for the next read.
func (l *logReader) finish(last line, err error) error {
	if text := trimBlank(last.text); l.parser.parse(text).IsObject() {
		l.take(last)
	} else if text != "" {
		if end := lastWholeRecord(last.text); end > 0 && last.size == uint64(len(last.text)) {
			l.take(line{text: last.text[:end], size: uint64(end)})
			text = trimBlank(last.text[end:])
		}
		l.Position = l.cursor.Offset
		if text != "" && l.file.quiet() {
			l.Damaged("the last line is cut off", text)
		} else if text != "" {
			l.retry = true // look again later, so that the cut line is reported if its writer has died
		}
	}
	if errors.Is(err, io.EOF) {
		return nil
	}
	if errors.Is(err, io.ErrUnexpectedEOF) && !l.file.quiet() {
		l.retry = true
		return nil
	}
	return fmt.Errorf("damaged file: %w", err)
}

func trimBlank(text string) string { return strings.Trim(text, " \t\r\n") }
