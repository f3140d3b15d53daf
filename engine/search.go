package engine

import (
	"context"

	"ctx/engine/internal/derived"
	"ctx/engine/internal/ingest"
	"ctx/engine/internal/query"
	"ctx/engine/internal/upkeep"
)

// Filter narrows a search or a listing. Empty fields do not narrow it.
type Filter = query.Filter

// SearchRequest is a search of history and notes.
type SearchRequest = query.SearchRequest

// SearchResponse is the answer to a search.
type SearchResponse = query.SearchResponse

// Result is one hit: an event, and unless single events were asked for, the best of its session.
type Result = query.Result

// Quote is a part of an event.
type Quote = query.Quote

// Understood is the time and the project that a question names.
type Understood = query.Understood

// Confidence says whether any result fits the query.
type Confidence = query.Confidence

// The levels of confidence.
const (
	Strong = query.Strong
	Weak   = query.Weak
)

// Retrieval says how a search was ranked.
type Retrieval = query.Retrieval

// Window says how many results were returned, and whether there are more.
type Window = query.Window

// Freshness says how up to date an answer is.
type Freshness = ingest.Freshness

// The backends of a search, and the products that are derived from Core.
const (
	Lexical     = derived.Lexical
	Semantic    = derived.Semantic
	Hybrid      = query.Hybrid
	Attribution = derived.Attribution
)

// The limits of a request.
const (
	MaxQueryBytes = query.MaxQueryBytes
	MaxLimit      = query.MaxLimit
)

// The values of a request's Refresh.
const (
	RefreshBackground = ingest.RefreshBackground
	RefreshWait       = ingest.RefreshWait
	RefreshOff        = ingest.RefreshOff
)

// The values of Freshness.State.
const (
	Current   = ingest.Current
	Watched   = ingest.Watched
	Behind    = ingest.Behind
	Unchecked = ingest.Unchecked
	Stale     = ingest.Stale
)

// Search ranks history and notes. No hits is no error.
func (e *Engine) Search(ctx context.Context, req SearchRequest) (resp SearchResponse, err error) {
	defer e.exit(&resp, &err)
	if err := req.Validate(); err != nil {
		return resp, err
	}
	if req.Team {
		return e.team.Search(ctx, req)
	}
	return upkeep.ReadFresh(ctx, e.upkeep, req.Refresh, func(ctx context.Context, fresh Freshness) (SearchResponse, error) {
		return e.reader.Search(ctx, req, fresh)
	})
}

// Freshness says how up to date the calls are that read without a refresh, such
// as ShowSession. It is Stale if neither this process nor a daemon can import.
func (e *Engine) Freshness(ctx context.Context) (f Freshness, err error) {
	defer e.exit(&f, &err)
	return e.upkeep.Freshness(ctx)
}

// WithCaller names the agent's session that a call is made for, where the environment does not.
func WithCaller(ctx context.Context, provider, session string) context.Context {
	return query.WithCaller(ctx, provider, session)
}

// AsServer marks the calls of a long-lived process, such as an MCP server. An agent may move on to a new session while
// its server runs, so the session named in the environment counts as the caller only while the agent is still in it.
func AsServer(ctx context.Context) context.Context { return query.AsServer(ctx) }
