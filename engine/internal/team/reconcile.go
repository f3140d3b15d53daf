package team

import (
	"cmp"
	"context"
	"slices"

	"ctx/engine/internal/team/cluster"
	"ctx/engine/record"
	"ctx/segment/storage/blob"
)

// reconcile sends the documents that the cluster lacks or has in another form, and deletes those that are no longer shared.
func (p *pusher) reconcile(ctx context.Context, o *outgoing, parcels []parcel) error {
	entries := make([]sentPart, len(parcels))
	for i, one := range parcels {
		entries[i] = one.entry
	}
	held, err := p.held(ctx, p.inParts(entries))
	if err != nil {
		return err
	}
	terms, _ := p.analyzers.Get().(*analyzer)
	terms = cmp.Or(terms, new(analyzer))
	defer p.analyzers.Put(terms)
	cleaned, err := p.cleaned(ctx, held)
	if err != nil {
		return err
	}
	var actions []cluster.Action
	for _, one := range parcels {
		if len(one.documents) > 0 && held[one.documents[0].ID].withdrawn {
			continue
		}
		for _, d := range one.documents {
			if left := cleaned[d.ID]; left != nil {
				actions = append(actions, o.putOverCleaned(d, left, terms))
			} else if h := held[d.ID]; h.digest != d.Digest && !h.withdrawn {
				actions = append(actions, cluster.Put(d.ID, d.index(terms)))
			}
			delete(held, d.ID)
		}
	}
	err = blob.Guard(func() error {
		for id, h := range held {
			// An event that this store has never seen came from a machine that is further on in the session.
			if _, known := o.g.Find(h.event.Key()); !h.withdrawn && (known || h.event.IsZero()) {
				actions = append(actions, cluster.Delete(id))
			}
		}
		return nil
	})
	return cmp.Or(err, p.index.Apply(ctx, actions...))
}

// inParts matches the person's documents in some parts.
func (c *connection) inParts(parts []sentPart) cluster.Query {
	sessions := map[string][]string{}
	for _, part := range parts {
		sessions[part.Project] = append(sessions[part.Project], part.Session.String())
	}
	var each []cluster.Query
	for project, ids := range sessions {
		each = append(each, cluster.All(cluster.Is("project", project), cluster.Is("session", ids...)))
	}
	return c.mine(cluster.Any(each...))
}

// mine narrows queries to the person's own documents.
func (c *connection) mine(queries ...cluster.Query) cluster.Query {
	return cluster.All(append(queries, cluster.Is("person", c.Person))...)
}

// heldDocument is what a push needs to know of a document in the cluster.
type heldDocument struct {
	digest    string
	event     record.ID
	withdrawn bool
}

func (c *connection) held(ctx context.Context, query cluster.Query) (map[string]heldDocument, error) {
	held := map[string]heldDocument{}
	err := c.index.Scan(ctx, query, "id", []string{"id", "digest", "event", "kind"}, func(hits []cluster.Hit) error {
		for _, hit := range hits {
			h := heldDocument{digest: hit.Value("digest"), withdrawn: hit.Value("kind") == kindWithdrawn}
			_ = h.event.UnmarshalText([]byte(hit.Value("event"))) // a session has none
			held[hit.Value("id")] = h
		}
		return nil
	})
	return held, err
}

// cleaned fetches those of the held documents that have had something forgotten, by id.
func (c *connection) cleaned(ctx context.Context, held map[string]heldDocument) (map[string]*document, error) {
	var ids []string
	for id, h := range held {
		if h.digest == cleanedDigest {
			ids = append(ids, id)
		}
	}
	byID := map[string]*document{}
	for some := range slices.Chunk(ids, cluster.MaxHits) {
		documents, err := c.fetch(ctx, cluster.Is("id", some...))
		if err != nil {
			return nil, err
		}
		for _, d := range documents {
			byID[d.ID] = d
		}
	}
	return byID, nil
}
