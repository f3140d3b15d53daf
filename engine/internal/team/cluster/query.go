package cluster

import (
	"encoding/json"
	"fmt"
)

// Query is a query in OpenSearch's JSON. The functions here encode each value
// and use only clauses that have no syntax of their own, so a value stays data.
type Query = json.RawMessage

func encode[T any](value T) json.RawMessage {
	encoded, _ := json.Marshal(value) // every type that comes here can be encoded
	return encoded
}

func clause(kind, field string, body json.RawMessage) Query {
	return fmt.Appendf(nil, `{%q:{%q:%s}}`, kind, field, body)
}

// Is matches a field that has any of the values.
func Is(field string, values ...string) Query {
	return clause("terms", field, encode(append([]string{}, values...)))
}

// StartsWith matches a field by its beginning.
func StartsWith(field, prefix string) Query { return clause("prefix", field, encode(prefix)) }

// Between matches a number from one to another, both included.
func Between(field string, from, to int64) Query {
	return clause("range", field, fmt.Appendf(nil, `{"gte":%d,"lte":%d}`, from, to))
}

// Term matches and scores one term of a text field.
func Term(field, term string) Query { return clause("term", field, encode(term)) }

// Near matches the terms that start as one does and are a typo or two away.
func Near(field, term string) Query {
	return clause("fuzzy", field, fmt.Appendf(nil, `{"value":%s,"prefix_length":1,"max_expansions":10}`, encode(term)))
}

// Phrase matches terms, with spaces between them, that follow each other.
func Phrase(field, terms string, boost float64) Query {
	return clause("match_phrase", field, fmt.Appendf(nil, `{"query":%s,"boost":%g}`, encode(terms), boost))
}

// Bool combines queries. Must and Should score, and Should alone asks for any one.
type Bool struct {
	Must    []Query `json:"must,omitempty"`
	Should  []Query `json:"should,omitempty"`
	Filter  []Query `json:"filter,omitempty"`
	MustNot []Query `json:"must_not,omitempty"`
}

// Query returns the combination.
func (b Bool) Query() Query { return fmt.Appendf(nil, `{"bool":%s}`, encode(b)) }

// All matches what passes each of the queries.
func All(queries ...Query) Query { return Bool{Filter: queries}.Query() }

// Any matches what passes one of the queries, of which there is at least one.
func Any(queries ...Query) Query { return Bool{Should: queries}.Query() }

// Not matches what fails the query.
func Not(query Query) Query { return Bool{MustNot: []Query{query}}.Query() }
