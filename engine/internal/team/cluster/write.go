package cluster

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"

	"github.com/tidwall/gjson"
)

// bulkBytes is the size of a bulk request. Some hosted clusters refuse more than 10 MB.
const bulkBytes = 4 << 20

// Action is the lines of one item of a bulk request. Each names its document, so it is safe to repeat.
type Action []byte

// Put stores a document, in place of any with that id.
func Put[T any](id string, document T) Action {
	return fmt.Appendf(nil, "{\"index\":{\"_id\":%s}}\n%s\n", encode(id), encode(document))
}

// Delete removes a document, if it is there.
func Delete(id string) Action { return fmt.Appendf(nil, "{\"delete\":{\"_id\":%s}}\n", encode(id)) }

// Apply carries out actions, in as many bulk requests as they need.
func (ix *Index) Apply(ctx context.Context, actions ...Action) error {
	for limit := bulkBytes; len(actions) > 0; {
		n, size := 1, len(actions[0])
		for n < len(actions) && size+len(actions[n]) <= limit {
			n, size = n+1, size+len(actions[n])
		}
		switch err := ix.bulk(ctx, actions[:n]); {
		case HasStatus(err, http.StatusRequestEntityTooLarge) && n > 1:
			limit = size / 2
		case err != nil:
			return err
		default:
			actions = actions[n:]
		}
	}
	return nil
}

// bulk sends one request, and again the items of it that the cluster was too busy for.
func (ix *Index) bulk(ctx context.Context, actions []Action) error {
	return ix.patience.retry(ctx, func() (busy error) {
		answer, err := ix.callOnce(ctx, http.MethodPost, "/_bulk?filter_path=items.*.status,items.*.error", slices.Concat(actions...))
		if err != nil {
			return err
		}
		items := gjson.GetBytes(answer, "items").Array()
		if len(items) != len(actions) {
			return ix.unexpected()
		}
		var left []Action
		for i, item := range items {
			failure := item.Get("*.error")
			if !failure.Exists() {
				continue
			}
			refusal := refusalOf(int(item.Get("*.status").Int()), failure)
			if !refusal.Is(ErrUnavailable) {
				return refusal
			}
			left, busy = append(left, actions[i]), refusal
		}
		actions = left
		return busy
	})
}

// Refresh makes all that has been written visible to searches.
func (ix *Index) Refresh(ctx context.Context) error {
	_, err := ix.call(ctx, http.MethodPost, "/_refresh", nil)
	return err
}

// Create makes the index, with its settings and mappings in JSON, unless someone else just has.
func (ix *Index) Create(ctx context.Context, definition string) error {
	_, err := ix.call(ctx, http.MethodPut, "", []byte(definition))
	if refusal, ok := errors.AsType[*Refusal](err); ok && refusal.Type == "resource_already_exists_exception" {
		return nil
	}
	return err
}

// Meta returns a member of the _meta in the index's mappings, or "".
func (ix *Index) Meta(ctx context.Context, name string) (string, error) {
	answer, err := ix.call(ctx, http.MethodGet, "/_mapping", nil)
	if err == nil && !gjson.GetBytes(answer, "*.mappings").Exists() {
		err = ix.unexpected()
	}
	return gjson.GetBytes(answer, "*.mappings._meta."+name).String(), err
}
