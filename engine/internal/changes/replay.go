package changes

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/RoaringBitmap/roaring/v2"

	"ctx/engine/excerpt"
	"ctx/engine/internal/archive"
	"ctx/engine/internal/derived/activity"
	"ctx/engine/internal/forget/ledger"
	"ctx/engine/internal/project"
	"ctx/engine/internal/secret"
	"ctx/engine/internal/tool"
	"ctx/engine/record"
)

// A replay follows files through the calls of some sessions.
type replay struct {
	g        *archive.Generation
	sessions map[uint64]*record.Session
	files    map[string]*file
	// crlf remembers, by path, whether a file seems to have CRLF line endings.
	crlf map[string]bool
	// made is what the sessions' own calls committed, opened and merged.
	made Outcomes
	// unfollowed holds the scripts that may have changed files without naming them.
	unfollowed []string
	// sweeps counts the steps that may have done so.
	sweeps int
	// moved holds the last text of each path whose file was moved away.
	moved map[string]*version
	// lastSession is, for each file, the session that last showed or changed it.
	lastSession map[*file]record.ID
	// isMasked says that some of the calls came from an export, which masks credentials.
	isMasked bool
}

func newReplay(g *archive.Generation, keys []uint64) *replay {
	r := &replay{
		g: g, sessions: map[uint64]*record.Session{}, files: map[string]*file{}, crlf: map[string]bool{},
		moved: map[string]*version{}, lastSession: map[*file]record.ID{},
	}
	for _, key := range keys {
		if s := g.Session(key); s != nil {
			r.sessions[key] = s
		}
	}
	return r
}

// Family returns a session's key, and then those of its sub-agents and theirs.
func Family(g *archive.Generation, key uint64) []uint64 {
	family := []uint64{key}
	for i := 0; i < len(family); i++ {
		for doc := range roaring.Values(g.ChildrenOf(family[i])) {
			if child := g.Key(doc); g.Class(doc).Relation() == record.Subagent && !slices.Contains(family, child) {
				family = append(family, child)
			}
		}
	}
	return family
}

// inOrder returns the calls and notices of some sessions by time. Each session's stay in their own order.
func inOrder(g *archive.Generation, keys []uint64) []uint32 {
	type timed struct {
		doc  uint32
		time int64
	}
	var all []timed
	for _, key := range keys {
		var latest int64
		for _, doc := range g.Timeline(key) {
			if t := g.Class(doc).Type(); t == record.ToolCall || t == record.Notice {
				latest = max(latest, g.Time(doc))
				all = append(all, timed{doc, latest})
			}
		}
	}
	slices.SortStableFunc(all, func(a, b timed) int { return cmp.Compare(a.time, b.time) })
	docs := make([]uint32, len(all))
	for i, t := range all {
		docs[i] = t.doc
	}
	return docs
}

// run replays the sessions. Of a call that was copied from another session, only what it shows of the files is kept.
func (r *replay) run(ctx context.Context, keys []uint64) error {
	for _, doc := range inOrder(r.g, keys) {
		if err := ctx.Err(); err != nil {
			return err
		}
		original := r.g.Original(doc)
		if original != doc && r.sessions[r.g.SessionKey(original)] != nil {
			continue
		}
		isInherited := original != doc || r.g.Class(doc).Has(record.Copied)
		if isInherited && r.g.SessionKey(doc) != keys[0] && r.sessions[r.g.SessionKey(doc)].Relation == record.Subagent {
			continue
		}
		r.take(doc, isInherited)
		for _, f := range r.files {
			if isInherited && f.changed {
				f.forgetChanges()
			}
		}
	}
	return nil
}

func (r *replay) take(doc uint32, isInherited bool) {
	id, event := r.g.Event(doc)
	session := r.sessions[r.g.SessionKey(doc)]
	if event.Type == record.Notice {
		r.takeNotice(event)
		return
	}
	parsed := tool.Parse(event.Tool, event.Arguments)
	isRead := isReadTool(event.Tool)
	if len(parsed.Commands)+len(parsed.Edits) == 0 && !isRead || excerpt.ContainsAny(strings.ToLower(event.Tool), "github", "gitlab") {
		return
	}
	c := &call{
		Event: event, result: new(record.Event), provider: session.Provider, folder: project.Clean(cmp.Or(event.Cwd, session.Cwd)),
		cited: citation{id, session.ID(), event.Time}, session: session,
	}
	r.isMasked = r.isMasked || event.Via == record.ViaExport
	result, isAnswered := r.g.Partner(doc)
	if isAnswered {
		_, c.result = r.g.Event(result)
	} else {
		c.doubt = noResult
	}
	parsed = tool.Done(event.Tool, event.Arguments, c.result.Result)
	sweeps := r.sweeps
	r.runCommands(c, parsed.Commands)
	if r.sweeps > sweeps && !isInherited {
		r.unfollowed = append(r.unfollowed, parsed.Commands[0].Script)
	}
	if isAnswered && !isInherited {
		r.made.add(event, c.result, parsed.Commands)
	}
	switch {
	case !isRead && len(parsed.Edits) == 0, activity.Failed(c.result, !isRead):
	case isRead && isAnswered:
		r.read(c, result)
	case isAnswered, (activity.Records{Generation: r.g}).LacksResults(doc):
		r.applyEdits(c, c.folder, parsed.Edits)
	default: // it was interrupted, or is still waiting for permission
		for _, e := range parsed.Edits {
			r.suspect(project.Join(c.folder, e.Path), noResult)
		}
	}
}

func (r *replay) takeNotice(notice *record.Event) {
	if notice.Text == record.RewoundText {
		var since int64 // agents differ in whether they put the files back, and some ask
		if first, ok := r.g.Find(notice.Abandons.Key()); ok && !notice.Abandons.IsZero() {
			since = r.g.Time(first)
		}
		for _, f := range r.files {
			if f.cited.time >= since || f.cited.time == 0 {
				f.suspect(rewound)
			}
		}
		return
	}
	// Claude Code attaches a file's path and text when it is mentioned, or has changed on disk.
	path, text, _ := strings.Cut(notice.Text, "\n")
	if f := r.files[project.Clean(path)]; f != nil && strings.TrimSpace(text) != strings.TrimSpace(withLF(f.draft.text())) {
		f.suspect(changedUnseen)
	}
}

func (r *replay) read(c *call, result uint32) {
	paths := tool.Paths(c.Tool, c.Arguments)
	if len(paths) != 1 || len(c.result.Omitted) > 0 {
		return
	}
	if next := result + 1; next < r.g.Records() && r.g.Class(next).IsEvent() && r.g.Class(next).Type() == record.Notice {
		_, notice := r.g.Event(next)
		c.notice = notice.Text
	}
	if shown := readingOf(c); shown != nil {
		f := r.touch(c, project.Join(c.folder, paths[0]))
		r.see(f, shown)
		f.cited = c.cited
	}
}

// see gives a file a reading, with the line endings that the tool hid put back.
func (r *replay) see(f *file, shown *reading) {
	if shown.hidesCR && (f.draft.usesCRLF() || f.draft.isBlank() && r.seemsCRLF(f.path)) {
		for i, text := range shown.lines {
			shown.lines[i] = withCRLF(text)
		}
	}
	f.see(shown)
}

// touch returns the file that a call is about to show or change.
func (r *replay) touch(c *call, path string) *file {
	f := r.files[path]
	if f == nil {
		f = newFile(strings.Clone(path))
		r.files[f.path] = f
	}
	top := r.topOf(c.cited.session)
	if last, ok := r.lastSession[f]; ok && last != top {
		f.suspect(betweenRuns)
	}
	r.lastSession[f] = top
	return f
}

// topOf returns the session that a sub-agent works for, or else the session itself.
func (r *replay) topOf(id record.ID) record.ID {
	for range len(r.sessions) {
		s := r.sessions[id.Key()]
		if s == nil || s.Relation != record.Subagent {
			break
		}
		id = record.SessionID(s.Provider, s.Parent)
	}
	return id
}

func (r *replay) suspect(path string, why Doubt) {
	if f := r.files[path]; f != nil {
		f.suspect(why)
	}
}

// move gives a file another path.
func (r *replay) move(c *call, from, to string) {
	if from == to {
		return
	}
	f := r.touch(c, from)
	if target := r.files[to]; target != nil { // it replaces a file that is known
		r.copyOnto(r.touch(c, to), f, wasThere)
		target.cited = c.cited
		f.remove()
		return
	}
	r.moved[from] = f.lastVersion()
	delete(r.files, from)
	f.markChanged()
	f.path, f.cited = strings.Clone(to), c.cited
	r.files[f.path] = f
}

func (r *replay) copyOnto(target, source *file, was origin) {
	if source == nil || source.deleted || !source.draft.isWhole() {
		target.alter()
		return
	}
	target.write(source.draft.text(), was)
	target.textDoubts.add(source.version().doubts...)
}

// erasures returns the doubts that come from what was taken out of the record, given the text that was rebuilt from it.
func (r *replay) erasures(text string) (found doubts) {
	if strings.Contains(text, ledger.Mark) {
		found.add(forgotten)
	}
	for _, s := range r.sessions {
		if s.Cut {
			found.add(forgotten)
		}
	}
	if r.isMasked && strings.Contains(text, secret.Marker) {
		found.add(masked)
	}
	return found
}
