package engine

import "ctx/engine/internal/secret"

// This file is the one way out for stored text.
//
// Every exported method of Engine begins with `defer e.exit(…)` on all its
// results, which masks each string in them. So a new field is masked with no
// more code, and TestEveryCallLeavesByTheExit fails for a method that lacks the line.
//
// The exit cannot recognise half a credential. Code that cuts a text, or takes
// a range of it, must first mask the whole with package mask.

// Reveal returns the engine for one request that asks for credentials unmasked,
// as in e.Reveal().ShowEvent(ctx, req). It shares e's files, and e goes on masking.
func (e *Engine) Reveal() *Engine { return assemble(e.opts, e.root, e.products, true) }

// Masked undoes Reveal, for a face that must never show a credential.
func (e *Engine) Masked() *Engine { return assemble(e.opts, e.root, e.products, false) }

// Mask hides the credentials that ctx recognises in any text. It knows nothing of a store.
func Mask(text string) string { return secret.Mask(text) }

// Mask also hides the credentials that the store knows. It is for text that did
// not come from the engine, as when a face repeats what the user typed.
func (e *Engine) Mask(text string) (masked string) {
	defer e.exit(&masked)
	return text
}

// exit masks what a call returns, given a pointer to each result.
func (e *Engine) exit(results ...any) { e.masker.MaskAll(results...) }
