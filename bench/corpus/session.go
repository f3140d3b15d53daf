package corpus

import (
	"bytes"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"strings"
	"time"
)

// agent writes the steps of a session in one program's format.
type agent interface {
	path() string // from HOME
	begin()
	request(text string)
	inject(text string)
	think(text string)
	answer(text string)
	use(c call)
}

// call is a tool call and its result: an edit if it has new text, else a command.
type call struct {
	id, path        string
	command, output string
	old, new        string
	whole           string // the file before an edit
	exit            int
}

// session is the state that the formats share.
type session struct {
	agent
	r               *rand.Rand
	id, cwd, needle string
	project         uint64
	now             time.Time
	out             io.Writer
	written         int64
}

func newSession(seed uint64, number int, isCodex bool) *session {
	s := &session{r: rand.New(rand.NewPCG(seed, uint64(number)+1))}
	s.id, s.needle = s.uuid(), fmt.Sprintf("zq%sj", spell(2*number+1001))
	s.project = s.popular(40)
	s.cwd = "/home/dev/" + spell(int(s.project)+200)
	s.now = time.Date(2026, 1, 1, 0, 0, s.r.IntN(300*24*3600), 0, time.UTC)
	s.agent = (&claude{s: s})
	if isCodex {
		s.agent = codex{s}
	}
	return s
}

// popular draws a number below n, the small ones more often.
func (s *session) popular(n float64) uint64 { return uint64(math.Pow(n+1, s.r.Float64())) - 1 }

func (s *session) uuid() string {
	a, b := s.r.Uint64(), s.r.Uint64()
	return fmt.Sprintf("%08x-%04x-4%03x-a%03x-%012x", a>>32, a>>16&0xffff, a&0xfff, b>>52, b&(1<<48-1))
}

// tick returns the time of the next record.
func (s *session) tick() string {
	s.now = s.now.Add(time.Duration(s.r.IntN(4000)) * time.Millisecond)
	return s.now.Format("2006-01-02T15:04:05.000Z")
}

func (s *session) line(text string) {
	n, _ := io.WriteString(s.out, text+"\n") // a buffer, which keeps its error
	s.written += int64(n)
}

func (s *session) say(size spread) string { return prose(s.r, size.draw(s.r)) }

// write plays turns until the session has about that size. A turn has some 11
// tool calls and 5 answers.
func (s *session) write(out io.Writer, size int64) {
	s.out = out
	s.begin()
	s.request(s.say(spread{80, 700, 60e3}))
	for s.written+tinySession < size {
		if s.r.IntN(11) == 0 {
			s.answer(s.say(spread{400, 1500, 14e3}))
			s.request(s.say(spread{80, 700, 60e3}))
			s.inject(code(s.project, 0, spread{2500, 8000, 30e3}.draw(s.r)))
		}
		if s.r.IntN(2) == 0 {
			s.think(s.say(spread{50, 250, 5000}))
		}
		if s.r.IntN(3) == 0 {
			s.answer(s.say(spread{130, 600, 14e3}))
		}
		s.use(s.nextCall())
	}
	s.answer(prose(s.r, 150) + s.needle)
}

func (s *session) nextCall() call {
	file := s.popular(projectFiles)
	c := call{id: noise(s.r, 24), path: pathOf(file)}
	file += s.project * projectFiles
	line, size := 20*s.r.IntN(3), spread{550, 6000, 80e3}.draw(s.r)
	switch s.r.IntN(5) {
	case 0:
		c.old, c.whole = code(file, line, 300), code(file, 0, spread{6000, 22e3, 1e6}.draw(s.r))
		c.new = code(file, 1000+s.r.IntN(1e6), spread{900, 4500, 30e3}.draw(s.r))
	case 1:
		c.command, c.exit = "go test -run "+identifier(s.r)+" ./...", s.r.IntN(4)/3
		var log strings.Builder
		for log.Len() < size {
			fmt.Fprintf(&log, `=== RUN   Test_%[1]s\n    %s:%d: %s\n--- PASS: Test_%[1]s (0.00s)\n`, identifier(s.r), c.path, s.r.IntN(400), prose(s.r, 15))
		}
		c.output = log.String()
	default:
		c.command, c.output = fmt.Sprintf("tail -n +%d %s", line, c.path), code(file, line, size)
	}
	return c
}

// Live is a Claude Code session that is still being written.
type Live struct{ s *session }

// NewLive starts a session that no generated HOME has.
func NewLive(number int) Live { return Live{newSession(math.MaxUint64, number, false)} }

// ID is the agent's own id of the session.
func (l Live) ID() string { return l.s.id }

// Path is where its transcript belongs, from HOME.
func (l Live) Path() string { return l.s.path() }

// Line returns one more line: a request that ends with the given word.
func (l Live) Line(last string) []byte {
	var out bytes.Buffer
	l.s.out = &out
	l.s.request(l.s.say(spread{200, 900, 5000}) + last)
	return out.Bytes()
}
