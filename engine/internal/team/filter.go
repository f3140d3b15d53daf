package team

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"ctx/engine/internal/archive"
	"ctx/engine/internal/archive/history"
	"ctx/engine/internal/fault"
	"ctx/engine/internal/project"
	"ctx/engine/internal/query"
	"ctx/engine/internal/team/cluster"
	"ctx/engine/record"
)

// clusterFilter returns a filter as a query on sessions and events.
func (c *connection) clusterFilter(ctx context.Context, f query.Filter) (cluster.Query, error) {
	provider, period, err := f.Resolved()
	if err != nil {
		return nil, err
	}
	if f.Machine != "" {
		return nil, fault.New(fault.ErrInvalid, "the team's history does not say which machine a session ran on")
	}
	b := cluster.Bool{Filter: []cluster.Query{cluster.Is("kind", kindSession, kindEvent)}}
	for _, is := range [...][2]string{{"provider", provider}, {"role", f.Role}, {"type", f.EventType}, {"type", typeOfScope(f)}, {"status", f.Status}} {
		if is[1] != "" {
			b.Filter = append(b.Filter, cluster.Is(is[0], is[1]))
		}
	}
	if period != history.Always() {
		b.Filter = append(b.Filter, cluster.Between("time", period.Since, period.Until))
	}
	if f.PrimaryOnly {
		b.MustNot = append(b.MustNot, cluster.Is("relation", record.Subagent.String()))
	}
	for _, ref := range f.ExcludeSessions {
		id, err := c.findSession(ctx, ref, "")
		if err != nil {
			return nil, err
		}
		b.MustNot = append(b.MustNot, cluster.Is("session", id.String()))
	}
	if f.Session != "" {
		id, err := c.findSession(ctx, f.Session, provider)
		if err != nil {
			return nil, err
		}
		b.Filter = append(b.Filter, cluster.Is("session", id.String()))
	}
	if f.Workspace != "" {
		names, err := c.workspaceNames(ctx, f.Workspace)
		if err != nil {
			return nil, err
		}
		if err := c.narrow(ctx, &b, "project", cluster.Is("names", names...)); err != nil {
			return nil, err
		}
	}
	if f.File != "" {
		err = c.narrow(ctx, &b, "session", cluster.Is("files", c.sharedPath(f.File)))
	}
	return b.Query(), err
}

// narrow keeps the values of a field that the documents have which pass a query.
func (c *connection) narrow(ctx context.Context, b *cluster.Bool, field string, having cluster.Query) error {
	hits, err := c.index.Find(ctx, cluster.Search{Query: having, Size: cluster.MaxHits, Latest: "time", OnePer: field, Fields: []string{field}})
	b.Filter = append(b.Filter, cluster.Is(field, valuesOf(hits, field)...))
	return c.tolerate(err)
}

// valuesOf returns the distinct values that hits have in a field, in the order of the hits.
func valuesOf(hits [][]cluster.Hit, field string) (values []string) {
	seen := map[string]bool{}
	for _, hit := range slices.Concat(hits...) {
		for _, value := range hit.Values(field) {
			if !seen[value] {
				seen[value], values = true, append(values, value)
			}
		}
	}
	return values
}

// typeOfScope returns the one type of shared event that a filter's scope has, or "" for all. No note is shared.
func typeOfScope(f query.Filter) string {
	switch {
	case f.Source != "" || f.ContentScope == "notes":
		return record.Note.String()
	case f.ContentScope == "transcript":
		return record.Message.String()
	case f.ContentScope == "calls":
		return record.ToolCall.String()
	case f.ContentScope == "outputs":
		return record.ToolOutput.String()
	}
	return ""
}

// onEvents returns the part of a filter that tells a session's events apart. An excerpt
// needs it again, since the turns around the candidates are fetched whatever they are.
func onEvents(f query.Filter) query.Filter {
	return query.Filter{Since: f.Since, Until: f.Until, Role: f.Role, EventType: f.EventType, Status: f.Status, ContentScope: f.ContentScope, Source: f.Source}
}

// sharedPath returns the end of a file's path that is the same in a colleague's checkout.
func (t *Team) sharedPath(file string) string {
	path := project.Clean(file)
	if project.IsAbs(path) {
		if checkout := t.Store.Disk().Look(filepath.Dir(file)).Checkout; checkout != "" {
			path = strings.TrimPrefix(path, checkout+"/")
		}
	}
	return t.cleaner().clean(path)
}

// findSession returns the shared session that ref names, by the rules of query.FindSession.
func (c *connection) findSession(ctx context.Context, ref, provider string) (id record.ID, err error) {
	const enough = 50 // to tell that a prefix is ambiguous
	typed := strings.ToLower(c.Masker.Mask(strings.TrimSpace(ref)))
	search := func(q cluster.Query) cluster.Search {
		return cluster.Search{Query: cluster.All(cluster.Is("kind", kindSession), q), Size: enough}
	}
	hits, err := c.index.Find(ctx, search(cluster.Is("native", typed)), search(cluster.Any(cluster.StartsWith("session", typed), cluster.StartsWith("native", typed))))
	if err := c.tolerate(err); err != nil {
		return id, err
	}
	sessions := assemble(decode(slices.Concat(hits...)), asItIs)
	err = c.Reader.Over(&sessions.Excerpt).View(ctx, func(g *archive.Generation) error {
		key, err := query.FindSession(g, ref, provider)
		if err == nil {
			id = g.Session(key).ID()
		}
		return err
	})
	return id, c.notShared(err)
}

// notShared says where an id was sought, in place of advice that is about the store.
func (c *connection) notShared(err error) error {
	switch {
	case !errors.Is(err, fault.ErrNotFound):
		return err
	case c.incomplete != "":
		return fmt.Errorf("%w: %s", ErrUnavailable, c.incomplete)
	default:
		return fault.New(fault.ErrNotFound, "%v in the team's history", err)
	}
}
