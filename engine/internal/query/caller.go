package query

import (
	"context"
	"iter"
	"slices"
	"strings"
	"time"

	"ctx/engine/internal/archive"
	"ctx/engine/internal/archive/history"
	"ctx/engine/internal/archive/schema"
	"ctx/engine/internal/ingest"
	"ctx/engine/internal/project"
	"ctx/engine/internal/tool"
	"ctx/engine/provider"
	"ctx/engine/provider/agents"
	"ctx/engine/record"
)

// The session that is running ctx already knows what it said, so a search, a grep and a
// recap leave it out. It is the first of these that there is:
//
//  1. The session that the agent names in the call, or in a command's environment.
//  2. The session that ends in this very call, still unanswered.
//  3. The session in a server's environment, unless the agent has moved on from it.
//     A server outlives the session that started it, as after Claude Code's /clear.
//  4. The agent's session in this folder that is in the middle of a turn. Its call
//     may not have been written or imported yet, but the request before that has.

const (
	// callWait is how long a call may have waited, as for the user's permission.
	callWait = time.Hour
	// turnWait is how long a session may have been silent before it made a call.
	turnWait = 5 * time.Minute
	// The caller is sought in this many of the newest records, and of their sessions.
	newestRecords, newestSessions = 2000, 16
)

type (
	callerKey struct{}
	serverKey struct{}
)

// WithCaller names the agent's session that a call is made for.
func WithCaller(ctx context.Context, provider, session string) context.Context {
	return context.WithValue(ctx, callerKey{}, record.SessionID(provider, session))
}

// AsServer marks the calls of a process that may outlive the session which its environment names.
func AsServer(ctx context.Context) context.Context { return context.WithValue(ctx, serverKey{}, true) }

// ownCall is what a transcript would show of the call that is being answered.
type ownCall struct {
	command string // such as "search"
	query   string
}

// callers returns the keys of the calling session and of those that it runs under.
func (rd *Reader) callers(ctx context.Context, g *archive.Generation, call ownCall, fresh ingest.Freshness) []uint64 {
	if id, ok := ctx.Value(callerKey{}).(record.ID); ok {
		return []uint64{id.Key()}
	}
	named, around := rd.agentsAround()
	isServer := ctx.Value(serverKey{}) != nil
	var keys []uint64
	if !isServer {
		keys, named = named, nil
		// One agent may run another, and only the outer one names its session.
		around = slices.DeleteFunc(around, rd.namesSession)
		if len(keys) > 0 && len(around) == 0 {
			return keys
		}
	}
	recent := recentSessions(g)
	for _, session := range recent {
		if call.isPendingIn(g, session) {
			return append(keys, withParent(g, session)...)
		}
	}
	if current := slices.DeleteFunc(named, func(key uint64) bool { return wasLeft(g, key, recent) }); len(current) > 0 {
		return current
	}
	if fresh.State == ingest.Current || fresh.State == ingest.Watched {
		keys = append(keys, rd.sessionAtWork(g, around, recent)...)
	}
	return keys
}

// recentSessions returns the keys of the sessions that have been active within callWait, the latest first.
func recentSessions(g *archive.Generation) (keys []uint64) {
	now, seen := time.Now(), 0
	for doc := range g.Index.Descending(schema.ColTime, uint64(now.Add(callWait).UnixMilli())) { // a clock may run ahead
		seen++
		if seen > newestRecords || len(keys) == newestSessions || g.Time(doc) < now.Add(-callWait).UnixMilli() {
			break
		}
		if key := g.SessionKey(doc); g.Class(doc).IsEvent() && !slices.Contains(keys, key) {
			keys = append(keys, key)
		}
	}
	return keys
}

// fromTheEnd yields a session's events, the last first, without putting them all in order.
func fromTheEnd(g *archive.Generation, session uint64) iter.Seq[uint32] {
	return func(yield func(uint32) bool) {
		events := g.EventsOf(session)
		if events.IsEmpty() {
			return
		}
		last := events.Maximum() // the last to be stored, which may be a revision of an earlier one
		for later := range g.Walk(last, history.Later) {
			last = later
		}
		if yield(last) {
			g.Walk(last, history.Earlier)(yield)
		}
	}
}

// agentsAround returns the sessions that the environment names, and the agents that it shows this process to run under.
func (rd *Reader) agentsAround() (named []uint64, around []*provider.Provider) {
	for _, p := range agents.All() {
		for _, variable := range p.SessionEnv {
			if native := rd.Env.Getenv(variable); native != "" {
				named = append(named, record.SessionID(p.Name, native).Key())
			}
		}
		if rd.namesSession(p) || p.MarkerEnv != "" && rd.Env.Getenv(p.MarkerEnv) != "" {
			around = append(around, p)
		}
	}
	return named, around
}

func (rd *Reader) namesSession(p *provider.Provider) bool {
	return slices.ContainsFunc(p.SessionEnv, func(variable string) bool { return rd.Env.Getenv(variable) != "" })
}

// isPendingIn reports a session whose last events, back to its last message, have this call without a result.
func (c ownCall) isPendingIn(g *archive.Generation, session uint64) bool {
	const mostEvents = 32 // calls that were made together, and the results of some
	seen := 0
	for doc := range fromTheEnd(g, session) {
		class := g.Class(doc)
		seen++
		if seen > mostEvents || class.IsSaid() || class.Has(record.Interrupted) {
			return false
		}
		if class.Type() != record.ToolCall {
			continue
		}
		if _, answered := g.Partner(doc); answered {
			continue
		}
		if _, event := g.Event(doc); c.matches(event) {
			return true
		}
	}
	return false
}

// matches compares only the query's first plain word, since the shell and JSON have each quoted the rest.
func (c ownCall) matches(call *record.Event) bool {
	words := strings.FieldsFunc(c.query, func(r rune) bool { return (r < 'a' || r > 'z') && (r < 'A' || r > 'Z') })
	if len(words) > 0 && !strings.Contains(call.Arguments, words[0]) {
		return false
	}
	return strings.Contains(call.Tool+call.Arguments, c.command) && tool.Recalls(call.Tool, call.Arguments) != tool.NoRecall
}

// withParent adds to a sub-agent the session that it works for.
func withParent(g *archive.Generation, key uint64) []uint64 {
	if s := g.Session(key); s != nil && s.Relation == record.Subagent && s.Parent != "" {
		return []uint64{key, record.SessionID(s.Provider, s.Parent).Key()}
	}
	return []uint64{key}
}

// wasLeft reports a session whose agent has since worked in another in the same folder. If the
// session is in the middle of a turn, the other may be a second window: then it must have begun since.
func wasLeft(g *archive.Generation, key uint64, recent []uint64) bool {
	s := g.Session(key)
	if s == nil {
		return false
	}
	return slices.ContainsFunc(recent, func(otherKey uint64) bool {
		other := g.Session(otherKey)
		if other == nil || other.Provider != s.Provider || other.Cwd != s.Cwd || other.Relation == record.Subagent || other.Updated <= s.Updated {
			return false
		}
		return other.Started > s.Updated || !isMidTurn(g, key)
	})
}

// sessionAtWork returns the latest session of some agents that is in the middle of a turn in this folder.
func (rd *Reader) sessionAtWork(g *archive.Generation, around []*provider.Provider, recent []uint64) []uint64 {
	for _, key := range recent {
		s := g.Session(key)
		if s == nil || time.Since(record.TimeOf(s.Updated)) > turnWait || s.Cwd == "" || !project.Within(rd.Dir, s.Cwd) {
			continue
		}
		isAgent := func(p *provider.Provider) bool { return p.Name == s.Provider }
		if slices.ContainsFunc(around, isAgent) && isMidTurn(g, key) {
			return withParent(g, key)
		}
	}
	return nil
}

// isMidTurn reports a session that has neither answered its last request nor been
// interrupted. One that has only just begun, and has no request yet, counts too.
func isMidTurn(g *archive.Generation, session uint64) bool {
	for doc := range fromTheEnd(g, session) {
		switch class := g.Class(doc); {
		case class.IsAnswer(), class.Has(record.Interrupted):
			return false
		case class.IsRequest(), class.Type() == record.ToolCall, class.Type() == record.ToolOutput:
			return true
		}
	}
	return true
}
