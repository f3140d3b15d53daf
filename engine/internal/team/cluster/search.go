package cluster

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"

	"github.com/tidwall/gjson"

	"ctx/segment"
	"ctx/segment/storage/blob"
)

// MaxHits is the most that one search gives, by OpenSearch's default.
const MaxHits = 10_000

// Search asks for the best or the latest documents.
type Search struct {
	Query  Query
	Size   int
	Latest string   // if set, the field whose highest values come first, in place of the best scores
	OnePer string   // if set, the field of which each value gives only one hit
	Fields []string // if set, the hits have these in place of their source
}

// Hit is a document that was found.
type Hit struct{ json gjson.Result }

// Source returns the document's JSON.
func (h Hit) Source() string { return h.json.Get("_source").Raw }

// Values returns one of the Fields that were asked for.
func (h Hit) Values(field string) (values []string) {
	for _, value := range h.json.Get("fields." + field).Array() {
		values = append(values, value.String())
	}
	return values
}

// Value is Values for a field that has one.
func (h Hit) Value(field string) string { return h.json.Get("fields." + field + ".0").String() }

// PartialError comes with the hits of a search that some shards did not finish.
type PartialError struct{ Answered, Shards int64 }

func (e *PartialError) Error() string {
	if e.Answered == e.Shards {
		return "the team's cluster ran out of time"
	}
	return fmt.Sprintf("only %d of the %d shards of the team's index answered", e.Answered, e.Shards)
}

type request struct {
	Query    Query           `json:"query"`
	Size     int             `json:"size"`
	Count    bool            `json:"track_total_hits"`
	Sort     json.RawMessage `json:"sort,omitempty"`
	After    json.RawMessage `json:"search_after,omitempty"`
	Collapse json.RawMessage `json:"collapse,omitempty"`
	Stored   string          `json:"stored_fields,omitempty"`
	Fields   []string        `json:"docvalue_fields,omitempty"`
}

func (s Search) request() request {
	r := request{Query: s.Query, Size: min(s.Size, MaxHits), Fields: s.Fields}
	if s.Latest != "" {
		r.Sort = fmt.Appendf(nil, `[{%q:"desc"}]`, s.Latest)
	}
	if s.OnePer != "" {
		r.Collapse = fmt.Appendf(nil, `{"field":%q}`, s.OnePer)
	}
	if len(s.Fields) > 0 {
		r.Stored = "_none_"
	}
	return r
}

// Find returns the hits of each search. With a PartialError they are what the other shards had.
func (ix *Index) Find(ctx context.Context, searches ...Search) ([][]Hit, error) {
	requests := make([]request, len(searches))
	for i, s := range searches {
		requests[i] = s.request()
	}
	return ix.find(ctx, requests...)
}

func (ix *Index) find(ctx context.Context, requests ...request) (hits [][]Hit, err error) {
	const wanted = "?filter_path=responses.error,responses.status,responses.timed_out,responses._shards," +
		"responses.hits.hits._source,responses.hits.hits.fields,responses.hits.hits.sort"
	var body []byte
	for _, r := range requests {
		body = fmt.Appendf(body, "{}\n%s\n", encode(r))
	}
	hits = make([][]Hit, len(requests))
	err = ix.patience.retry(ctx, func() (partial error) {
		answer, err := ix.callOnce(ctx, http.MethodPost, "/_msearch"+wanted, body)
		if err != nil {
			return err
		}
		responses := gjson.Get(blob.AsString(answer), "responses").Array()
		if len(responses) != len(requests) {
			return ix.unexpected()
		}
		for i, response := range responses {
			members := response.Map()
			if failure, failed := members["error"]; failed {
				return refusalOf(int(members["status"].Int()), failure)
			}
			if p := partOf(members["_shards"]); p.Answered < p.Shards || members["timed_out"].Bool() {
				partial = p
			}
			hits[i] = nil
			for _, hit := range members["hits"].Get("hits").Array() {
				hits[i] = append(hits[i], Hit{hit})
			}
		}
		return partial
	})
	return hits, err
}

func partOf(shards gjson.Result) *PartialError {
	return &PartialError{shards.Get("successful").Int(), shards.Get("total").Int()}
}

// Scan hands over every document that passes a query, a page at a time, in the order of a field
// whose values are unique. If some shards are missing it goes on, and ends with a PartialError.
func (ix *Index) Scan(ctx context.Context, query Query, by string, fields []string, each func([]Hit) error) (partial error) {
	r := Search{Query: query, Size: MaxHits, Fields: fields}.request()
	r.Sort = encode([]string{by})
	if len(fields) == 0 {
		r.Size = 1000 // a page of whole documents must fit in maxAnswer
	}
	for {
		hits, err := ix.find(ctx, r)
		if IsPartial(err) {
			partial = err
		} else if err != nil {
			return err
		}
		page := hits[0]
		if err := each(page); err != nil {
			return err
		}
		if len(page) < r.Size {
			return partial
		}
		r.After = json.RawMessage(page[len(page)-1].json.Get("sort").Raw)
	}
}

// IsPartial reports a PartialError.
func IsPartial(err error) bool {
	_, ok := errors.AsType[*PartialError](err)
	return ok
}

// Statistics returns those of a text field, and of some of its terms, which have spaces between them. They are
// read from the dictionary of one shard, which costs the same for any size and is a fair sample of the others.
func (ix *Index) Statistics(ctx context.Context, field, terms string) (segment.Collection, error) {
	body := fmt.Appendf(nil, `{"doc":{%q:%s},"term_statistics":true,"positions":false,"offsets":false}`, field, encode(terms))
	answer, err := ix.call(ctx, http.MethodPost, "/_termvectors", body)
	found := gjson.GetBytes(answer, "term_vectors."+field)
	c := segment.Collection{
		Texts: found.Get("field_statistics.doc_count").Uint(), Words: found.Get("field_statistics.sum_ttf").Uint(), Docs: map[string]int{},
	}
	for term, counts := range found.Get("terms").Map() {
		c.Docs[term] = int(min(counts.Get("doc_freq").Uint(), c.Texts))
	}
	return c, err
}
