// Package hook answers the hooks of Claude Code, Codex and Gemini CLI: a recap when
// a session starts, and a hint after a command has failed in a way that was overcome before.
//
// An agent waits for its hooks, and takes an exit status of 2 as an order to block.
// So nothing here fails: whatever goes wrong or takes too long ends in silence.
package hook

import (
	"context"
	"fmt"
	"io"
	"time"

	"ctx/cmd/ctx/internal/render"
	"ctx/engine"
)

const (
	// patience leaves time, within 200 ms, for the process to start and end.
	patience = 190 * time.Millisecond
	// catchingUp is how long a recap waits for new history before it does without.
	catchingUp = 120 * time.Millisecond
)

// Hook is one run of an agent's hook.
type Hook struct {
	Agent string
	// Open returns the engine, for a working folder.
	Open func(dir string) (*engine.Engine, error)
	// DataRoot is the one that the command line named, which a follow-up must name too.
	DataRoot string
}

// Run reads an event from in, and writes any answer to out. The error says why
// there was none, for someone who is debugging. Work may still be going on when it returns.
func (h Hook) Run(ctx context.Context, in io.Reader, out io.Writer) error {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	select {
	case a := <-inBackground(func() (string, error) { return h.answer(ctx, in) }):
		if a.err == nil && a.text != "" {
			_, a.err = io.WriteString(out, a.text)
		}
		return a.err
	case <-ctx.Done():
		return fmt.Errorf("gave up after %v", patience)
	}
}

type answer struct {
	text string
	err  error
}

// inBackground runs work on another goroutine, and turns a panic into an error.
func inBackground(work func() (string, error)) <-chan answer {
	done := make(chan answer, 1)
	go func() {
		var a answer
		defer func() {
			if bug := recover(); bug != nil {
				a = answer{err: fmt.Errorf("ctx has a bug: %v", bug)}
			}
			done <- a
		}()
		a.text, a.err = work()
	}()
	return done
}

func (h Hook) answer(ctx context.Context, in io.Reader) (string, error) {
	event, err := readEvent(in)
	if err != nil {
		return "", err
	}
	failed, hasFailed := event.failure()
	if !hasFailed && !event.startsAfresh() {
		return "", nil
	}
	e, err := h.Open(event.Cwd)
	if err != nil {
		return "", err
	}
	ctx = engine.WithCaller(ctx, h.Agent, event.SessionID)
	var text string
	if hasFailed {
		text, err = h.hint(ctx, e, failed)
	} else {
		text, err = h.freshestRecap(ctx, e)
	}
	if err != nil || text == "" {
		return "", err
	}
	return event.reply(text)
}

func (h Hook) hint(ctx context.Context, e *engine.Engine, req engine.HintRequest) (string, error) {
	hint, err := e.Hint(ctx, req)
	p := &render.Printer{DataRoot: h.DataRoot, Mask: e.Mask}
	p.Hint(hint)
	return p.String(), err
}

// freshestRecap catches up first, as the session that has just ended matters most, unless that is slow.
func (h Hook) freshestRecap(ctx context.Context, e *engine.Engine) (string, error) {
	select {
	case a := <-inBackground(func() (string, error) { return h.recap(ctx, e, "background") }):
		return a.text, a.err
	case <-time.After(catchingUp):
		return h.recap(ctx, e, "off")
	}
}

func (h Hook) recap(ctx context.Context, e *engine.Engine, refresh string) (string, error) {
	recap, err := e.Recap(ctx, engine.RecapRequest{Refresh: refresh, OnlyThisProject: true})
	p := &render.Printer{DataRoot: h.DataRoot, Mask: e.Mask}
	p.SessionStart(recap)
	return p.String(), err
}
