package bench

import (
	"cmp"
	"math/rand/v2"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"ctx/engine"
)

// query is a search that must have results.
type query struct {
	class   string
	req     engine.SearchRequest
	session string // if known, the agent's id of the first result
}

// queriesPerClass keeps a round of all classes short.
const queriesPerClass = 5

var drawnQueries []query

// queries draws searches from the store's own text, so that they suit any history.
// They come in order of class.
func queries(b *testing.B) []query {
	b.Helper()
	if drawnQueries != nil {
		return drawnQueries
	}
	s := imported(b)
	said, all := s.newest(b, "transcript"), s.newest(b, "all")
	var list []query
	add := func(class string, texts ...string) {
		for _, text := range texts {
			list = append(list, query{class: class, req: engine.SearchRequest{Query: text}})
		}
	}
	for _, needle := range s.manifest.Needles[:min(queriesPerClass, len(s.manifest.Needles))] {
		list = append(list, query{"rare", engine.SearchRequest{Query: needle.Word}, needle.Session})
	}
	if list == nil {
		add("rare", s.rarest(b, matches(all, `\b[a-z]{8,14}\b`, 100))...)
	}
	add("common", "the", "error", "test", "file", "return")
	add("identifier", matches(all, `\b[a-z]{3,}(_[a-z]{3,}|[A-Z][a-z]{2,})+\b`, queriesPerClass)...)
	add("path", matches(all, `\b([a-z]+/){2,}\w+\.[a-z]{1,4}\b`, queriesPerClass)...)
	add("phrase", `"of the"`, `"in the"`, `"to the test"`, `"it is not"`, `"and the file"`)
	add("question", "why did the push get rejected after we changed how the build reads its config")
	add("question", matches(said, `\b([a-z]+[,.]? ){13,19}[a-z]+\b`, queriesPerClass-1)...)

	hit := s.anyHit(b)
	for _, filter := range []engine.Filter{
		{Session: hit.ProviderSessionID},
		{Workspace: hit.Project, Role: "assistant"},
		{Since: hit.Timestamp.Format("2006-01-02T00:00:00Z"), Until: hit.Timestamp.AddDate(0, 0, 1).Format("2006-01-02T00:00:00Z")},
		{Provider: hit.Provider, Role: "user"},
	} {
		list = append(list, query{class: "filter", req: engine.SearchRequest{Query: "the test", Filter: filter}})
	}
	for _, text := range []string{"the", "error", "test failed", list[0].req.Query} {
		list = append(list, query{class: "time", req: engine.SearchRequest{Query: text, Sort: "time"}})
	}
	drawnQueries = list
	return list
}

// anyHit returns something that an agent said.
func (s store) anyHit(b *testing.B) engine.Result {
	b.Helper()
	q := query{req: engine.SearchRequest{Query: "the test", Filter: engine.Filter{Role: "assistant"}}}
	hits := decoded[engine.SearchResponse](b, s, q.args(engine.Lexical)...).Results
	if len(hits) == 0 {
		b.Fatalf("%s has too little history to measure on", s.home)
	}
	return hits[0]
}

// newest returns the text of the latest events in a content scope.
func (s store) newest(b *testing.B, scope string) (texts []string) {
	b.Helper()
	for _, event := range decoded[engine.EventList](b, s, "list", "events", "--content-scope", scope, "--limit", "3000").Events {
		texts = append(texts, event.Text)
	}
	return texts
}

// matches returns up to n distinct matches of a pattern, at random.
func matches(texts []string, pattern string, n int) []string {
	found := regexp.MustCompile(pattern).FindAllString(strings.Join(texts, "\n"), -1)
	found = slices.Compact(slices.Sorted(slices.Values(found)))
	rand.New(rand.NewPCG(*seedFlag, 0)).Shuffle(len(found), func(i, j int) { found[i], found[j] = found[j], found[i] })
	return found[:min(n, len(found))]
}

// rarest returns the words that the fewest sessions have.
func (s store) rarest(b *testing.B, words []string) []string {
	b.Helper()
	sessions := map[string]int{}
	for _, word := range words {
		q := query{req: engine.SearchRequest{Query: word, Limit: 100}}
		sessions[word] = len(decoded[engine.SearchResponse](b, s, q.args(engine.Lexical)...).Results)
	}
	words = slices.DeleteFunc(words, func(word string) bool { return sessions[word] == 0 }) // its text was cut, or is not indexed
	slices.SortStableFunc(words, func(a, b string) int { return cmp.Compare(sessions[a], sessions[b]) })
	return words[:min(queriesPerClass, len(words))]
}

// args is the query as a command line.
func (q query) args(backend string) []string {
	args, r := []string{"search", q.req.Query, "--refresh", "off", "--backend", backend}, q.req
	for _, option := range [][2]string{
		{"--session", r.Session}, {"--workspace", r.Workspace}, {"--provider", r.Provider}, {"--role", r.Role},
		{"--since", r.Since}, {"--until", r.Until}, {"--sort", r.Sort},
	} {
		if option[1] != "" {
			args = append(args, option[:]...)
		}
	}
	if r.Limit > 0 {
		args = append(args, "--limit", strconv.Itoa(r.Limit))
	}
	return args
}

func (q query) String() string {
	return strings.Join(slices.Delete(q.args(""), 2, 6)[1:], " ")
}

// verify checks an answer against all that the query says of it.
func (q query) verify(b *testing.B, backend string, resp engine.SearchResponse) {
	b.Helper()
	if len(resp.Results) == 0 || q.session != "" && resp.Results[0].ProviderSessionID != q.session {
		b.Fatalf("%s: got %+v", q, resp.Results)
	}
	if q.req.Sort == "" && resp.Retrieval.EffectiveMode != backend {
		b.Fatalf("%s: ranked as %+v", q, resp.Retrieval)
	}
	for i, r := range resp.Results {
		inOrder := q.req.Sort == "" || i == 0 || !r.Timestamp.After(resp.Results[i-1].Timestamp)
		if role := r.Role.String(); !inOrder || cmp.Or(q.req.Role, role) != role || cmp.Or(q.req.Provider, r.Provider) != r.Provider {
			b.Fatalf("%s: got %+v", q, r)
		}
	}
}

// byClass runs a benchmark for each class of queries, and one for them all.
func byClass(b *testing.B, list []query, run func(*testing.B, []query)) {
	b.Run("all", func(b *testing.B) { run(b, list) })
	for rest := list; len(rest) > 0; {
		n := 1
		for n < len(rest) && rest[n].class == rest[0].class {
			n++
		}
		b.Run(rest[0].class, func(b *testing.B) { run(b, rest[:n]) })
		rest = rest[n:]
	}
}
