package cli

import (
	"fmt"
	"io"
	"strings"
	"sync"
	"time"

	"ctx/cmd/ctx/internal/render"
	"ctx/engine"
)

// progress shows long work: as a bar on a terminal, and else as a line now and
// then. Work that ends soon shows nothing. The progress-bar libraries compile
// regular expressions when the program starts, which every search would pay for.
type progress struct {
	out   io.Writer
	quiet bool

	mu    sync.Mutex
	next  time.Time // when to draw again
	drawn bool      // a bar is on the screen
}

func (p *progress) update(now engine.Progress) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.next.IsZero() {
		p.next = time.Now().Add(time.Second / 2)
	}
	if p.quiet || now.Total <= 0 || time.Now().Before(p.next) {
		return
	}
	done := min(now.Done, now.Total)
	amount := fmt.Sprintf("%d of %d", done, now.Total)
	if now.Bytes {
		amount = render.Bytes(done) + " of " + render.Bytes(now.Total)
	}
	if !isTerminal(p.out) {
		p.next = time.Now().Add(5 * time.Second)
		fmt.Fprintf(p.out, "%s: %s\n", now.Stage, amount)
		return
	}
	const width = 24
	filled := int(width * done / now.Total)
	p.next, p.drawn = time.Now().Add(time.Second/10), true
	fmt.Fprintf(p.out, "\r%s %s%s %s\x1b[K", now.Stage, strings.Repeat("█", filled), strings.Repeat("░", width-filled), amount)
}

// silence shows no later progress.
func (p *progress) silence() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.quiet = true
}

// end clears the bar, before anything else is printed.
func (p *progress) end() {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.drawn {
		fmt.Fprint(p.out, "\r\x1b[K")
		p.drawn = false
	}
}
