// Package browser drives headless Chromium for tests and benchmarks of the pages.
package browser

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"testing"
	"time"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"ctx/engine/testenv"
)

// patience is how long a page may take to come to a state. Only a failing test waits that long.
const patience = 30 * time.Second

// Tab is the page of a browser. Its methods end the test if they fail.
type Tab struct {
	t   testing.TB
	ctx context.Context
}

// Start runs Chromium with an empty profile until the test ends, or skips the test if the PATH
// has none. A script's error or a breach of a content policy fails the test.
func Start(t testing.TB) *Tab {
	t.Helper()
	names := []string{"chromium", "chromium-browser", "google-chrome"}
	at := slices.IndexFunc(names, func(name string) bool {
		_, err := exec.LookPath(name)
		return err == nil
	})
	if at < 0 {
		testenv.Missing(t, errors.New("there is no chromium on the PATH"))
	}
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(names[at]), chromedp.DisableGPU, chromedp.WindowSize(1280, 900),
		chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true),
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost")) // it can reach nothing else
	if os.Geteuid() == 0 {
		options = append(options, chromedp.NoSandbox)
	}
	allocator, stopAllocator := chromedp.NewExecAllocator(context.Background(), options...)
	ctx, stop := chromedp.NewContext(allocator)
	messages, done := chromedp.Console(ctx), make(chan struct{})
	go func() {
		defer close(done)
		for m, err := range messages {
			if err != nil {
				return
			}
			if m.IsException() || m.Source == "security" {
				t.Errorf("in the browser: %s", m)
			}
		}
	}()
	t.Cleanup(func() {
		stop()
		stopAllocator()
		<-done
	})
	if err := chromedp.Do(ctx); err != nil {
		t.Fatal(err)
	}
	return &Tab{t, ctx}
}

// In returns the same tab for a subtest. Opening another would take longer than most tests.
func (tab *Tab) In(t testing.TB) *Tab { return &Tab{t, tab.ctx} }

// Do runs actions.
func (tab *Tab) Do(actions ...chromedp.Action[chromedp.Void]) {
	tab.t.Helper()
	ctx, cancel := context.WithTimeout(tab.ctx, patience)
	defer cancel()
	if err := chromedp.Do(ctx, actions...); err != nil {
		tab.t.Fatal(err)
	}
}

// Open loads an address.
func (tab *Tab) Open(address string) {
	tab.t.Helper()
	tab.Do(chromedp.Navigate(address))
}

// Press types keys into whatever has the focus. "\r" is Enter.
func (tab *Tab) Press(keys string) {
	tab.t.Helper()
	tab.Do(chromedp.Func(func(ctx context.Context, _ *chromedp.Target) error {
		for _, key := range keys {
			events := kb.Encode(key)
			if len(events) == 3 { // a real key carries its text, so that a page can keep it from being typed
				events[0].Text = events[1].Text
				events = slices.Delete(events, 1, 2)
			}
			for _, event := range events {
				if _, err := chromedp.Call(ctx, input.DispatchKeyEvent, *event); err != nil {
					return err
				}
			}
		}
		return nil
	}))
}

// Click clicks the first element that a selector finds, once there is one.
func (tab *Tab) Click(selector string) {
	tab.t.Helper()
	tab.Await(fmt.Sprintf("document.querySelector(%q)", selector))
	tab.Do(chromedp.Click(chromedp.CSS(selector)))
}

// Await waits until an expression is true, on this page or on one that it leads to.
func (tab *Tab) Await(expression string) {
	tab.t.Helper()
	var err error
	for began := time.Now(); time.Since(began) < patience; time.Sleep(10 * time.Millisecond) {
		var holds bool
		holds, err = evaluate[bool](tab, "document.readyState === 'complete' && Boolean("+expression+")")
		if holds {
			return
		}
	}
	page, _ := evaluate[string](tab, "location.href + '\\n' + document.body.innerText.replace(/\\s+/g, ' ').slice(0, 700)")
	tab.t.Fatalf("never true: %s (%v)\nat %s", expression, err, page)
}

// Shows waits until an element that a selector finds has some text in view of the reader.
func (tab *Tab) Shows(selector, text string) {
	tab.t.Helper()
	tab.Await(fmt.Sprintf("[...document.querySelectorAll(%q)].some(e => e.checkVisibility() && (e.innerText ?? e.textContent).includes(%q))", selector, text))
}

// Value returns what an expression gives, or what it promises.
func Value[T any](tab *Tab, expression string) T {
	tab.t.Helper()
	value, err := evaluate[T](tab, expression)
	if err != nil {
		tab.t.Fatalf("%s: %v", expression, err)
	}
	return value
}

// Run evaluates statements for their effect.
func (tab *Tab) Run(statements string) {
	tab.t.Helper()
	Value[bool](tab, statements+"; true")
}

func evaluate[T any](tab *Tab, expression string) (T, error) {
	ctx, cancel := context.WithTimeout(tab.ctx, patience)
	defer cancel()
	return chromedp.Run(ctx, chromedp.Evaluate[T](expression, chromedp.EvalAwaitPromise))
}
