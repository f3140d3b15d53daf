package engine

import (
	"cmp"
	"context"
	"errors"
	"strings"

	"ctx/engine/config"
	"ctx/engine/rank"
	"ctx/engine/semantic"
	"ctx/segment"
)

// Hybrid is the backend that ranks by keywords and vectors together. The others are Lexical and Semantic.
const Hybrid = "hybrid"

// MaxQueryBytes is the longest query.
const MaxQueryBytes = 64 << 10

const defaultSearchLimit = 10

// SearchRequest is a search of history and notes.
type SearchRequest struct {
	// Query is keywords or a whole question. Any word may match; "quoted phrases" rank first.
	Query string `json:"query,omitempty" jsonschema:"keywords, an error string or a whole question; quote a phrase to put exact matches first"`
	// Terms are more words, any of which may match.
	Terms []string `json:"term,omitempty" jsonschema:"more words, any of which may match"`
	Filter
	// Semantic insists on the hybrid backend, which is the default once there is a model.
	Semantic bool   `json:"semantic,omitempty" jsonschema:"insist on ranking by meaning too"`
	Backend  string `json:"backend,omitempty" jsonschema:"lexical, semantic or hybrid"`
	// SemanticWeight is the share of meaning in a hybrid score; nil for the setting.
	SemanticWeight *float64 `json:"semantic_weight,omitempty" jsonschema:"the share of meaning in a hybrid score, from 0 to 1"`
	// ExactScan compares the query with every vector, not only those that the prefilter picks.
	ExactScan             bool   `json:"-"`
	IncludeCurrentSession bool   `json:"include_current_session,omitempty" jsonschema:"also search the calling session"`
	Events                bool   `json:"events,omitempty" jsonschema:"single events, not the best of each session"`
	Sort                  string `json:"sort,omitempty" jsonschema:"relevance or time"`
	Limit                 int    `json:"limit,omitempty" jsonschema:"results; 10 by default"`
	Refresh               string `json:"refresh,omitempty" jsonschema:"background, wait or off"`
	Explain               bool   `json:"explain,omitempty" jsonschema:"show the parts of each score"`
	// MaxChars is about how much text the results may take when printed, or 0 for full snippets.
	MaxChars int `json:"-"`
}

// Validate checks the request without touching storage.
func (r SearchRequest) Validate() error {
	switch text := r.text(); {
	case text == "" && r.File == "":
		return errorOf(ErrInvalid, "a search needs a query; `ctx list sessions` shows the latest without one")
	case len(text) > MaxQueryBytes:
		return errorOf(ErrInvalid, "the query has %d bytes, and the limit is %d", len(text), MaxQueryBytes)
	case r.SemanticWeight != nil && !(*r.SemanticWeight >= 0 && *r.SemanticWeight <= 1):
		return errorOf(ErrInvalid, "invalid semantic weight: %v is not from 0 to 1", *r.SemanticWeight)
	case r.Semantic && r.Backend == Lexical:
		return errorOf(ErrInvalid, "a semantic search cannot use the lexical backend")
	case r.Sort == "time" && r.Backend == Semantic:
		return errorOf(ErrInvalid, "sorting by time needs keyword matches, and the semantic backend has none")
	}
	return cmp.Or(r.Filter.Validate(), oneOf("backend", r.Backend, Lexical, Semantic, Hybrid), oneOf("sort", r.Sort, "relevance", "time"),
		validateRefresh(r.Refresh), inRange("limit", r.Limit, MaxLimit), inRange("max chars", r.MaxChars, maxChars))
}

func (r SearchRequest) text() string {
	return strings.TrimSpace(r.Query + " " + strings.Join(r.Terms, " "))
}

// SearchResponse is the answer to a search.
type SearchResponse struct {
	Query     string    `json:"query"`
	Results   []Result  `json:"results"`
	Window    Window    `json:"result_window"`
	Retrieval Retrieval `json:"retrieval"`
	Freshness Freshness `json:"freshness"`
	// Partial says that no result has every word of the query.
	Partial     bool              `json:"partial"`
	Missing     []string          `json:"missing_words,omitempty"` // words that occur nowhere
	Corrections []rank.Correction `json:"corrections,omitempty"`
	Unsearched  string            `json:"unsearched,omitempty"` // says what part of the query was left out
	// Gist is the query's rarest words: a short query for ShowSession.
	Gist string     `json:"-"`
	Work *rank.Work `json:"work,omitempty"` // with Explain
}

// Retrieval says how a search was ranked.
type Retrieval struct {
	RequestedMode string    `json:"requested_mode"`
	EffectiveMode string    `json:"effective_mode"`
	Coverage      *Coverage `json:"semantic_coverage,omitempty"`
}

// Search ranks history and notes. No hits is no error.
func (e *Engine) Search(ctx context.Context, req SearchRequest) (resp SearchResponse, err error) {
	defer e.exit(&resp, &err)
	if err := req.Validate(); err != nil {
		return resp, err
	}
	settings, err := e.settings()
	if err != nil {
		return resp, err
	}
	fresh, err := e.refresh(ctx, req.Refresh, settings)
	if err != nil {
		return resp, err
	}
	req.Limit = cmp.Or(req.Limit, defaultSearchLimit)
	err = e.viewSelection(req.Filter, func(s *selection) error {
		if !req.IncludeCurrentSession && req.Session == "" {
			e.excludeCaller(ctx, s)
		}
		found, err := e.find(s, req, settings.Semantic)
		if err == nil {
			resp = e.respond(s.g, req, found)
			resp.Freshness = fresh.of(s.g)
		}
		return err
	})
	return resp, err
}

// ranking is the hits of a search, before any text is read.
type ranking struct {
	query     *rank.Query
	filter    segment.Filter
	hits      []rank.Hit
	more      bool
	work      rank.Work
	retrieval Retrieval
}

func (e *Engine) find(s *selection, req SearchRequest, settings config.Semantic) (found ranking, err error) {
	if req.Semantic || req.SemanticWeight != nil {
		req.Backend = cmp.Or(req.Backend, Hybrid)
	}
	found.retrieval = Retrieval{RequestedMode: cmp.Or(req.Backend, Lexical), EffectiveMode: Lexical}
	var side *vectorSide
	if req.Backend != Lexical {
		side, err = e.openVectors(s.g, settings, req.text())
		switch {
		case err == nil:
			defer side.close()
			found.retrieval.RequestedMode, found.retrieval.Coverage = cmp.Or(req.Backend, Hybrid), &side.coverage
		case req.Backend != "":
			return found, err
		case !errors.Is(err, ErrNoModel): // keywords still give a right answer
			found.retrieval.RequestedMode, found.retrieval.Coverage = Hybrid, new(unusable(Semantic, err))
		}
	}
	found.query = rank.NewQueryAmong(s.g, s.among, req.Query, req.Terms)
	found.filter = s.events()
	search := rank.Request{Query: found.query, Filter: found.filter, Period: s.reach(), Limit: req.Limit, Events: req.Events}
	if req.ContentScope == "notes" {
		search.Definition = rank.NameIn(req.text())
	}
	switch {
	case req.text() == "":
		found.hits, found.more = rank.Newest(s.g, search, e.touching(s.g, req.File))
		return found, nil
	case req.Sort == "time":
		found.hits, found.more = rank.Latest(s.g, search)
		return found, nil
	case side != nil && (len(side.set.Files) > 0 && found.query.HasMeaning() || req.Backend == Semantic):
		found.retrieval.EffectiveMode = found.retrieval.RequestedMode
		search.Meaning = &rank.Meaning{Files: side.set.Files, Covered: side.set.Covered, Weight: weightOf(req, settings), Exact: req.ExactScan}
		if search.Meaning.Vector, err = side.query(); err != nil {
			return found, err
		}
	}
	err = semantic.Guard(func() error {
		found.hits, found.more, found.work = rank.Search(s.g, search)
		return nil
	})
	return found, err
}

func weightOf(req SearchRequest, settings config.Semantic) float64 {
	switch {
	case req.Backend == Semantic:
		return 1
	case req.SemanticWeight != nil:
		return *req.SemanticWeight
	default:
		return settings.Weight
	}
}
