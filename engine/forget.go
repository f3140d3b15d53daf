package engine

import (
	"context"

	"ctx/engine/internal/forget"
	"ctx/engine/internal/query"
	"ctx/engine/internal/secret"
)

// ForgetRequest names what to erase: sessions, a workspace, a text or a credential.
type ForgetRequest = forget.Request

// ForgetPlan says what a forget will erase, and what it will not.
type ForgetPlan = forget.Plan

// Erasure lists all that a forget erases from the store and from the data root's copies of it.
type Erasure = forget.Erasure

// PartErased is a session that loses some of its events.
type PartErased = forget.PartErased

// NearMiss is a project that a forget leaves alone, although it shares a name or a folder with the one to forget.
type NearMiss = forget.NearMiss

// SimilarText is an event that keeps the words of a forgotten text, in a form that
// may be another text: with other punctuation, accents or endings.
type SimilarText = forget.SimilarText

// Secret is a credential that the store holds. It never has the value.
type Secret = query.Secret

// SecretList is credentials, the most recently first seen first.
type SecretList = query.SecretList

// MaxForgetText is the longest text to forget, in bytes.
const MaxForgetText = forget.MaxText

// MaskedText stands in the place of a credential.
const MaskedText = secret.Marker

// PlanForget imports what is pending and fetches from each remote, and
// then finds what a request would erase. It erases nothing.
func (e *Engine) PlanForget(ctx context.Context, req ForgetRequest) (plan ForgetPlan, err error) {
	defer e.exit(&plan, &err)
	return e.upkeep.PlanForget(ctx, e.forgetter, req)
}

// Forget erases what a plan names from Core, from all that is derived, and from
// the root's snapshots and pre-restore copies, and then syncs. No import, restore or
// sync brings it back. If it is interrupted, the next import or snapshot finishes it.
func (e *Engine) Forget(ctx context.Context, plan ForgetPlan) (err error) {
	defer e.exit(&err)
	return e.upkeep.Forget(ctx, plan)
}

// Secrets lists the credentials that the store holds, or those in an event that
// passes a filter. It reads every record. It is masked even through Reveal.
func (e *Engine) Secrets(ctx context.Context, f Filter) (list SecretList, err error) {
	defer e.exit(&list, &err)
	return e.reader.Secrets(ctx, f)
}
