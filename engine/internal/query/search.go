package query

import (
	"cmp"
	"context"
	"errors"
	"strings"

	"ctx/engine/internal/config"
	"ctx/engine/internal/derived"
	"ctx/engine/internal/derived/semantic"
	"ctx/engine/internal/fault"
	"ctx/engine/internal/ingest"
	"ctx/engine/internal/query/rank"
	"ctx/engine/remedy"
	"ctx/segment"
	"ctx/segment/storage/blob"
	"ctx/vector/encoder"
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
	Team bool `json:"team,omitempty" jsonschema:"what colleagues shared"`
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
		return remedy.ListInstead.For(fault.New(fault.ErrInvalid, "a search needs a query"))
	case len(text) > MaxQueryBytes:
		return fault.New(fault.ErrInvalid, "the query has %d bytes, and the limit is %d", len(text), MaxQueryBytes)
	case r.SemanticWeight != nil && !(*r.SemanticWeight >= 0 && *r.SemanticWeight <= 1):
		return fault.New(fault.ErrInvalid, "invalid semantic weight: %v is not from 0 to 1", *r.SemanticWeight)
	case r.Semantic && r.Backend == derived.Lexical:
		return fault.New(fault.ErrInvalid, "a semantic search cannot use the lexical backend")
	case r.Sort == "time" && r.Backend == derived.Semantic:
		return fault.New(fault.ErrInvalid, "sorting by time needs keyword matches, and the semantic backend has none")
	}
	return cmp.Or(r.Filter.Validate(), fault.OneOf("backend", r.Backend, derived.Lexical, derived.Semantic, Hybrid), fault.OneOf("sort", r.Sort, "relevance", "time"),
		ingest.ValidateRefresh(r.Refresh), fault.InRange("limit", r.Limit, MaxLimit), fault.InRange("max chars", r.MaxChars, maxChars))
}

func (r SearchRequest) text() string {
	return strings.TrimSpace(r.Query + " " + strings.Join(r.Terms, " "))
}

// SearchResponse is the answer to a search.
type SearchResponse struct {
	Query      string           `json:"query"`
	Results    []Result         `json:"results"`
	Window     Window           `json:"result_window"`
	Retrieval  Retrieval        `json:"retrieval"`
	Freshness  ingest.Freshness `json:"freshness"`
	Understood *Understood      `json:"understood,omitempty"`
	// Confidence is Weak if no result is likely to be what the query asks for.
	Confidence Confidence `json:"confidence"`
	// Partial says that no result has every word of the query.
	Partial     bool              `json:"partial"`
	Missing     []string          `json:"missing_words,omitempty"` // words that occur nowhere
	Corrections []rank.Correction `json:"corrections,omitempty"`
	Unsearched  string            `json:"unsearched,omitempty"` // says what part of the query was left out
	// Gist is a short form of the query, for ShowSession.
	Gist string     `json:"gist,omitempty"`
	Work *rank.Work `json:"work,omitempty"` // with Explain
	Team *FromTeam  `json:"team,omitempty"`
}

// Confidence says whether any result fits the query.
type Confidence string

// The levels of confidence.
const (
	Strong Confidence = "strong"
	Weak   Confidence = "weak"
)

// Retrieval says how a search was ranked.
type Retrieval struct {
	RequestedMode string            `json:"requested_mode"`
	EffectiveMode string            `json:"effective_mode"`
	Coverage      *derived.Coverage `json:"semantic_coverage,omitempty"`
}

// Search ranks history and notes. No hits is no error.
func (rd *Reader) Search(ctx context.Context, req SearchRequest, fresh ingest.Freshness) (resp SearchResponse, err error) {
	settings, err := rd.Settings()
	if err != nil {
		return resp, err
	}
	req.Limit = cmp.Or(req.Limit, defaultSearchLimit)
	err = rd.viewSelection(ctx, req.Filter, func(s *selection) error {
		if !req.IncludeCurrentSession && req.Session == "" {
			s.excluded = append(s.excluded, rd.callers(ctx, s.g, ownCall{"search", req.Query}, fresh)...)
		}
		rest, understood, err := rd.understand(ctx, s, req)
		if err != nil {
			return err
		}
		sought := req
		sought.Query = rest
		found, err := rd.find(s, sought, settings.Semantic)
		if err == nil {
			resp = rd.respond(s.g, req, found)
			resp.Understood = understood
			resp.Freshness = fresh.Of(s.g)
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

func (rd *Reader) find(s *selection, req SearchRequest, settings config.Semantic) (found ranking, err error) {
	if req.Semantic || req.SemanticWeight != nil {
		req.Backend = cmp.Or(req.Backend, Hybrid)
	}
	found.retrieval = Retrieval{RequestedMode: cmp.Or(req.Backend, derived.Lexical), EffectiveMode: derived.Lexical}
	var side *derived.VectorSide
	if req.Backend != derived.Lexical {
		side, err = rd.Products.OpenVectors(s.g, settings, req.text())
		switch {
		case err == nil:
			defer side.Close()
			found.retrieval.RequestedMode, found.retrieval.Coverage = cmp.Or(req.Backend, Hybrid), &side.Coverage
		case req.Backend != "":
			return found, err
		case !errors.Is(err, encoder.ErrNotInstalled): // keywords still give a right answer
			found.retrieval.RequestedMode, found.retrieval.Coverage = Hybrid, new(derived.Unusable(derived.Semantic, err))
		}
	}
	found.query = rank.NewQueryAmong(s.g, s.among, req.Query, req.Terms)
	found.filter = s.events()
	search := rank.Request{Query: found.query, Filter: found.filter, Favoured: s.favoured, Period: s.reach(), Limit: req.Limit, Events: req.Events}
	if req.ContentScope == "notes" {
		search.Definition = rank.NameIn(req.text())
	}
	switch {
	case req.text() == "":
		found.hits, found.more = rank.Newest(s.g, search, rd.touching(s.g, req.File))
		return found, nil
	case req.Sort == "time":
		found.hits, found.more = rank.Latest(s.g, search)
		return found, nil
	case side != nil && (len(side.Set.Files) > 0 && found.query.HasMeaning() || req.Backend == derived.Semantic):
		found.retrieval.EffectiveMode = found.retrieval.RequestedMode
		search.Meaning = &rank.Meaning{Files: side.Set.Files, Covered: side.Set.Covered, Weight: weightOf(req, settings), Exact: req.ExactScan}
		search.Meaning.Vector = func() []float32 {
			vector, err := side.Query()
			if err != nil {
				blob.Abort(err)
			}
			return vector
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
	case req.Backend == derived.Semantic:
		return 1
	case req.SemanticWeight != nil:
		return *req.SemanticWeight
	default:
		return settings.Weight
	}
}
