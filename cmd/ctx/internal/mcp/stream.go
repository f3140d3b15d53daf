package mcp

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"sync/atomic"
	"time"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/tidwall/gjson"
)

// What a client may send in a line. Decoded, a small value takes a hundred times its bytes.
const (
	maxMessage = 64 << 20
	maxTokens  = 100_000
)

// stream stands between the client and the SDK, which would end the session at
// the first bad line, and drop the replies that it owes when input ends.
type stream struct {
	in      *bufio.Reader
	out     io.Writer // each Write is whole, as with a file
	pending []byte    // of a good line
	owed    atomic.Int64
	ended   atomic.Bool
}

func newStream(in io.Reader, out io.Writer) *stream {
	return &stream{in: bufio.NewReaderSize(in, 64<<10), out: out}
}

func (s *stream) Read(p []byte) (int, error) {
	for len(s.pending) == 0 {
		line, size, err := s.line()
		line = bytes.TrimSpace(bytes.TrimPrefix(line, []byte("\ufeff")))
		if len(line) > 0 {
			s.take(line, size)
		} else if err != nil {
			for until := time.Now().Add(gracePeriod); s.owed.Load() > 0 && time.Now().Before(until); {
				time.Sleep(time.Millisecond)
			}
			s.ended.Store(true)
			return 0, err
		}
	}
	n := copy(p, s.pending)
	s.pending = s.pending[n:]
	if len(s.pending) == 0 {
		s.pending = nil
	}
	return n, nil
}

// line returns the next line and its size. Of one that is too long it keeps the two ends, where the id is.
func (s *stream) line() (line []byte, size int, err error) {
	const end = 256
	for {
		part, err := s.in.ReadSlice('\n')
		line, size = append(line, part...), size+len(part)
		if size > maxMessage {
			line = append(line[:end], line[len(line)-end:]...)
		}
		if !errors.Is(err, bufio.ErrBufferFull) {
			return line, size, err
		}
	}
}

func (s *stream) take(line []byte, size int) {
	switch {
	case size > maxMessage:
		_, rest, _ := bytes.Cut(line, []byte(`"id":`))
		s.refuse(gjson.ParseBytes(rest), jsonrpc.CodeInvalidRequest, fmt.Sprintf("a message may have %d MiB; put the text in a file and give its path", maxMessage>>20))
	case isCrowded(line):
		s.refuse(gjson.GetBytes(line, "id"), jsonrpc.CodeInvalidRequest, "the message is past the limit of 100,000 values or 10,000 levels")
	case !json.Valid(line):
		s.refuse(gjson.Result{}, jsonrpc.CodeParseError, "the line is not JSON")
	default:
		message, err := jsonrpc.DecodeMessage(line)
		if err != nil {
			s.refuse(gjson.GetBytes(line, "id"), jsonrpc.CodeInvalidRequest, "the line is not one message of JSON-RPC 2.0")
			return
		}
		if request, ok := message.(*jsonrpc.Request); ok && request.IsCall() {
			s.owed.Add(1)
		}
		line = append(line, '\n')
		s.pending = line
	}
}

func isCrowded(line []byte) bool {
	const maxDepth = 10_000
	decoder := jsontext.NewDecoder(bytes.NewBuffer(line), jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	for range maxTokens {
		if _, err := decoder.ReadToken(); err != nil {
			return decoder.StackDepth() == maxDepth
		}
	}
	return true
}

func (s *stream) refuse(id gjson.Result, code int, message string) {
	if id.Type == gjson.JSON || !json.Valid([]byte(id.Raw)) {
		id.Raw = ""
	}
	fmt.Fprintf(s.out, `{"jsonrpc":"2.0","id":%s,"error":{"code":%d,"message":%q}}`+"\n", cmp.Or(id.Raw, "null"), code, message)
}

// Write takes one message. The server sends nothing but replies.
func (s *stream) Write(p []byte) (int, error) {
	defer s.owed.Add(-1)
	return s.out.Write(p)
}

// Close leaves the process's streams open.
func (s *stream) Close() error { return nil }
