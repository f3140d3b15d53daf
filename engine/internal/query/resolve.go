package query

import (
	"slices"
	"strconv"
	"strings"

	"github.com/RoaringBitmap/roaring/v2"

	"ctx/engine/internal/archive"
	"ctx/engine/internal/archive/schema"
	"ctx/engine/internal/fault"
	"ctx/engine/provider/agents"
	"ctx/engine/record"
	"ctx/engine/remedy"
)

// candidatesShown is how many matches an ErrAmbiguous lists.
const candidatesShown = 5

// withPrefix returns some of the records whose ids start with those hex digits.
func withPrefix(g *archive.Generation, prefix string, is func(schema.Class) bool) (docs []uint32) {
	const keyDigits = 16
	head := prefix[:min(len(prefix), keyDigits)]
	lo, err := strconv.ParseUint(head, 16, 64)
	if err != nil {
		return nil
	}
	free := 4 * (keyDigits - len(head))
	for _, doc := range g.WithKeys(lo<<free, lo<<free|(1<<free-1), candidatesShown, is) {
		if len(prefix) <= keyDigits || strings.HasPrefix(g.Record(doc).ID.String(), prefix) {
			docs = append(docs, doc)
		}
	}
	return docs
}

// FindSession returns the key of the session that ref names: our id or the
// agent's, whole or as a unique prefix. provider may be empty.
func FindSession(g *archive.Generation, ref, provider string) (uint64, error) {
	typed := strings.TrimSpace(ref) // an error quotes it as it is, or a credential in it would not be masked
	ref = strings.ToLower(typed)
	within := func(docs *roaring.Bitmap) *roaring.Bitmap {
		if provider != "" {
			docs.And(roaring.Or(g.OfProvider(provider), joinedFrom(g, provider, docs)))
		}
		return docs
	}
	docs := within(g.WithNative(ref))
	if docs.IsEmpty() && ref != "" {
		docs.AddMany(withPrefix(g, ref, schema.Class.IsSession))
		docs.Or(g.WithNativePrefix(ref, candidatesShown))
		// A short prefix that names a session must not become ambiguous by an id that is never shown.
		if docs.IsEmpty() {
			docs = g.WithAlias(ref, candidatesShown)
		}
		docs = within(docs)
	}
	doc, err := theOne(g, "session", typed, docs.ToArray())
	if err != nil {
		return 0, err
	}
	return g.Key(doc), nil
}

// joinedFrom returns those of the sessions that have an alias from a provider.
func joinedFrom(g *archive.Generation, provider string, sessions *roaring.Bitmap) *roaring.Bitmap {
	joined := roaring.New()
	for doc := range roaring.Values(sessions) {
		s := g.Session(g.Key(doc))
		if slices.ContainsFunc(s.Aliases.All(), func(name record.Name) bool { return name.Provider == provider }) {
			joined.Add(doc)
		}
	}
	return joined
}

// findEvent returns the event that ref names: our id, a unique prefix of it, or the agent's whole id.
func findEvent(g *archive.Generation, ref string) (uint32, error) {
	isEvent := func(c schema.Class) bool { return c.Kind() == record.KindEvent }
	ref = strings.TrimSpace(ref)
	docs := withPrefix(g, strings.ToLower(ref), isEvent)
	if len(docs) == 0 && kindOf(g, ref) == "" {
		docs = withAgentsID(g, ref)
	}
	doc, err := theOne(g, "event", ref, docs)
	if err != nil {
		return 0, err
	}
	return g.StandIn(doc), nil
}

// withAgentsID returns the events, less copies, that their agent calls key. No key
// is stored, but origins and ids are hashes of one, so each that it could give is tried.
func withAgentsID(g *archive.Generation, key string) (docs []uint32) {
	for _, p := range agents.All() {
		for doc := range g.WithOrigin(record.OriginID(p.Name, key).Key()) {
			if !g.Dead.Contains(doc) {
				return []uint32{g.Original(doc)}
			}
		}
	}
	for session := range roaring.Values(g.Where(schema.Class.IsSession)) {
		s, _ := g.Record(session).Body.(*record.Session)
		if s == nil {
			continue
		}
		doc, ok := g.Find(record.EventID(s.Provider, s.Native, key).Key())
		if !ok {
			doc, ok = g.Call(g.Key(session), key)
		}
		if ok && !slices.Contains(docs, g.Original(doc)) {
			docs = append(docs, g.Original(doc))
		}
	}
	return docs
}

func theOne(g *archive.Generation, what, ref string, docs []uint32) (uint32, error) {
	switch len(docs) {
	case 0:
		next := remedy.ListLatest.On(what)
		switch other := kindOf(g, strings.ToLower(ref)); other {
		case "", what:
		case "session":
			next = remedy.ShowSession.On(ref)
		default:
			next = remedy.ShowEvent.On(ref)
		}
		return 0, next.For(fault.New(fault.ErrNotFound, "no %s has the id %q", what, ref))
	case 1:
		return docs[0], nil
	}
	var ids []string
	for _, doc := range docs[:min(len(docs), candidatesShown)] {
		ids = append(ids, g.Record(doc).ID.Short())
	}
	return 0, fault.New(fault.ErrAmbiguous, "%q fits more than one %s; use one of %s, or more digits", ref, what, strings.Join(ids, ", "))
}

// kindOf returns "session" or "event" if ref is the printed id of one, since the two look alike.
func kindOf(g *archive.Generation, ref string) string {
	switch {
	case len(ref) < len(record.ID{}.Short()):
		return ""
	case len(withPrefix(g, ref, schema.Class.IsSession)) > 0, !g.WithAlias(ref, 1).IsEmpty():
		return "session"
	case len(withPrefix(g, ref, schema.Class.IsEvent)) > 0:
		return "event"
	default:
		return ""
	}
}
