package team

import (
	"cmp"
	"context"
	"net/http"
	"slices"
	"strings"
	"time"
	"unicode"

	"ctx/engine/internal/archive/schema"
	"ctx/engine/internal/fault"
	"ctx/engine/internal/ingest"
	"ctx/engine/internal/query"
	"ctx/engine/internal/query/phrase"
	"ctx/engine/internal/secret"
	"ctx/engine/internal/team/cluster"
	"ctx/engine/record"
	"ctx/segment"
	"ctx/segment/analysis"
)

const (
	// MaxLimit is the most results of one search or listing.
	MaxLimit = 1000
	// depth is how many candidates each way of finding them gives, at least.
	depth = 40
	// embedded is how many of them are compared by meaning, which takes about 10 ms each.
	embedded = 40
	// A query may have only so many clauses. Of a pasted page, the rarest terms are sought.
	mostTerms, mostPhrases, mostTypos = 64, 16, 4
	// quotedBoost puts the documents with a quoted phrase before all others.
	quotedBoost = 100
)

// Search ranks the team's history.
func (t *Team) Search(ctx context.Context, req query.SearchRequest) (resp query.SearchResponse, err error) {
	if err := cmp.Or(req.Validate(), fault.InRange("limit", req.Limit, MaxLimit)); err != nil {
		return resp, err
	}
	c, err := t.connect(cluster.Reading)
	if err != nil {
		return resp, err
	}
	defer c.index.Close()
	filter, err := c.clusterFilter(ctx, req.Filter)
	if err != nil {
		return resp, err
	}
	// The cluster may log a query, so it gets no credential.
	question := phrase.ReadQuestion(t.Masker.Mask(req.Query), time.Now(), func(string) bool { return false })
	if req.Sort == "time" {
		question = phrase.Question{Rest: t.Masker.Mask(req.Query)}
	}
	sought := analysis.Parse(strings.ReplaceAll(question.Rest+" "+t.Masker.Mask(strings.Join(req.Terms, " ")), secret.Marker, " "))
	collection, err := c.statistics(ctx, sought)
	if err != nil {
		return resp, err
	}
	local := req
	local.Filter = onEvents(req.Filter)
	local.IncludeCurrentSession = req.IncludeCurrentSession || req.Session != ""
	var searches []cluster.Search
	words := wordsQuery(sought, collection)
	switch {
	case strings.TrimSpace(req.Query+strings.Join(req.Terms, "")) == "":
		local.File = t.sharedPath(req.File)
		searches = latest(req, filter, cluster.Is("files", local.File))
	case req.Sort == "time":
		searches = latest(req, cluster.All(filter, cluster.Is("kind", kindEvent)), everyWord(sought), words)
	default:
		searches = best(req, filter, words, question.Period)
	}
	found, err := c.gather(ctx, someTurns, searches...)
	if err != nil {
		return resp, err
	}
	found.Collection = collection
	local.MaxChars = lessLabels(req.MaxChars, cmp.Or(req.Limit, usualResults))
	resp, err = t.Reader.Over(&found.Excerpt).Search(ctx, local, ingest.Freshness{Refresh: ingest.RefreshOff, State: ingest.Unchecked})
	for i, r := range resp.Results {
		resp.Results[i].Person = found.people[r.SessionID]
	}
	resp.Team = c.fromTeam()
	return resp, err
}

// statistics returns those of the team's whole history, for the terms of a query.
func (c *connection) statistics(ctx context.Context, q analysis.Query) (segment.Collection, error) {
	if len(q.Terms) == 0 {
		return segment.Collection{}, nil
	}
	terms := make([]string, len(q.Terms))
	for i, term := range q.Terms {
		terms[i] = spell(term.Text)
	}
	collection, err := c.index.Statistics(ctx, "terms", strings.Join(terms, " "))
	if cluster.HasStatus(err, http.StatusServiceUnavailable) { // that one shard is away, and the search will say so
		return collection, nil
	}
	return collection, err
}

// wordsQuery scores as the first stage of a local search does: any term, and more for phrases.
func wordsQuery(q analysis.Query, collection segment.Collection) cluster.Query {
	terms := slices.Clone(q.Terms)
	rarity := func(t analysis.Term) int { return cmp.Or(collection.Docs[spell(t.Text)], int(collection.Texts)) }
	slices.SortStableFunc(terms, func(a, b analysis.Term) int { return rarity(a) - rarity(b) })
	should, typos := []cluster.Query{cluster.Is("id")}, 0 // which matches nothing, where no clause would match all
	for _, term := range terms[:min(len(terms), mostTerms)] {
		should = append(should, cluster.Term("terms", spell(term.Text)))
		// Spelling is corrected from the excerpt, which must then have the word that was meant.
		if collection.Docs[spell(term.Text)] == 0 && typos < mostTypos && !strings.ContainsFunc(term.Text, unicode.IsDigit) {
			should, typos = append(should, cluster.Near("terms", spell(term.Text))), typos+1
		}
	}
	phrases := q.WithWholePhrase().Phrases
	slices.SortStableFunc(phrases, func(a, b analysis.Phrase) int { return cmp.Compare(a.Kind, b.Kind) })
	for _, p := range phrases[:min(len(phrases), mostPhrases)] {
		should = append(should, phraseQuery(p))
	}
	return cluster.Any(should...)
}

func phraseQuery(p analysis.Phrase) cluster.Query {
	words := slices.Clone(p.Words[:min(len(p.Words), mostTerms)])
	for i, word := range words {
		words[i] = spell(word)
	}
	boost := 0.5
	if p.Kind == analysis.Quoted {
		boost = quotedBoost
	}
	return cluster.Phrase("terms", strings.Join(words, " "), boost)
}

// everyWord matches the documents that have each word and quoted phrase.
func everyWord(q analysis.Query) cluster.Query {
	all := []cluster.Query{cluster.Is("kind", kindEvent)}
	for _, term := range q.Terms[:min(len(q.Terms), mostTerms)] {
		if !term.Part {
			all = append(all, cluster.Term("terms", spell(term.Text)))
		}
	}
	for _, p := range q.Phrases[:min(len(q.Phrases), mostPhrases)] {
		if p.Kind == analysis.Quoted {
			all = append(all, phraseQuery(p))
		}
	}
	return cluster.All(all...)
}

// best asks for the best messages, the best of all, and the best of enough sessions, and for the best of a time that the question names.
func best(req query.SearchRequest, filter, words cluster.Query, named phrase.Period) []cluster.Search {
	within := func(more ...cluster.Query) cluster.Query {
		return cluster.Bool{Must: []cluster.Query{words}, Filter: append(more, filter)}.Query()
	}
	size := max(depth, 2*req.Limit)
	searches := []cluster.Search{
		{Query: within(cluster.Is("type", record.Message.String())), Size: size},
		{Query: within(), Size: size},
	}
	if !req.Events {
		searches = append(searches, cluster.Search{Query: within(), Size: size/2 + spareResults, OnePer: "session"})
	}
	if named != (phrase.Period{}) {
		period := query.PeriodOf(named)
		searches = append(searches, cluster.Search{Query: within(cluster.Between("time", period.Since, period.Until)), Size: depth})
	}
	return searches
}

// spareResults are fetched beyond a limit: to tell that there are more, and for copies and the calling session, which are left out.
const spareResults = 5

// latest asks for the newest matches of each query.
func latest(req query.SearchRequest, filter cluster.Query, queries ...cluster.Query) (searches []cluster.Search) {
	for _, q := range queries {
		s := cluster.Search{Query: cluster.All(filter, q), Size: max(depth, req.Limit+spareResults), Latest: "time"}
		searches = append(searches, s)
		if !req.Events {
			s.Size, s.OnePer = max(depth/2, req.Limit)+spareResults, "session"
			searches = append(searches, s)
		}
	}
	return searches
}

// gather makes an excerpt of what some searches find, each document with its context.
func (c *connection) gather(ctx context.Context, fetched scope, searches ...cluster.Search) (*assembly, error) {
	for i := range searches {
		searches[i].Fields = []string{"id", "context"}
	}
	hits, err := c.index.Find(ctx, searches...)
	if err := c.tolerate(err); err != nil {
		return nil, err
	}
	ids := valuesOf(hits, "id")
	documents, err := c.fetch(ctx, cluster.Any(cluster.Is("id", ids...), cluster.Is("keys", valuesOf(hits, "context")...)))
	if err := c.tolerate(err); err != nil {
		return nil, err
	}
	found := assemble(documents, fetched)
	for _, id := range ids {
		number, ok := found.numbers[id]
		if ok && len(found.Embed) < embedded && schema.ClassOf(found.Records[number].Body).IsSaid() {
			found.Embed = append(found.Embed, number)
		}
	}
	return found, nil
}
