package query

import (
	"cmp"
	"context"
	"path"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/RoaringBitmap/roaring/v2"

	"ctx/attribution"
	"ctx/engine/internal/archive"
	"ctx/engine/internal/archive/history"
	"ctx/engine/internal/archive/schema"
	"ctx/engine/internal/changes"
	"ctx/engine/internal/fault"
	"ctx/engine/internal/ingest"
	"ctx/engine/internal/project"
	"ctx/engine/internal/tool"
	"ctx/engine/record"
	"ctx/segment"
	"ctx/segment/analysis"
	"ctx/segment/storage/vfs"
)

const (
	recoverSessions = 32   // the latest that name a file are replayed
	recoverMentions = 5000 // the latest calls that have the words of its name are looked at
)

// RecoverRequest asks for a file's last known text.
type RecoverRequest struct {
	// Path is the file's path here, or the end of the path that was recorded.
	Path    string
	Session string // if set, the text as this session and its sub-agents left it
	Refresh string
}

// Validate checks the request without touching storage.
func (r RecoverRequest) Validate() error {
	if strings.Trim(r.Path, `./\ `) == "" {
		return fault.New(fault.ErrInvalid, "a file's path is needed")
	}
	return ingest.ValidateRefresh(r.Refresh)
}

// Recovered is a file's last known text.
type Recovered struct {
	changes.Recovered
	Freshness ingest.Freshness `json:"freshness"`
}

// Recover rebuilds a file from the recorded writes, reads and edits. It seeks the very path, then the same file in the
// project's other checkouts, and then the one recorded path that ends with the request's: in this project, or else anywhere.
func (rd *Reader) Recover(ctx context.Context, req RecoverRequest, fresh ingest.Freshness) (out Recovered, err error) {
	typed, here := project.Clean(req.Path), project.Clean(rd.Abs(req.Path))
	err = rd.View(ctx, func(g *archive.Generation) error {
		var only []uint64
		if req.Session != "" {
			key, err := FindSession(g, req.Session, "")
			if err != nil {
				return err
			}
			only = changes.Family(g, key)
		}
		own := rd.checkoutsAround(ctx, g, here)
		endsAsTyped := func(path string) bool { return path == typed || strings.HasSuffix(path, "/"+typed) }
		attempts := []struct {
			wants      func(path string) bool
			isSameFile bool // as the one here, so that several matches are no ambiguity
		}{
			{func(path string) bool { return path == here }, true},
			{func(path string) bool { return own.isSameFile(here, path) }, true},
			{func(path string) bool { return endsAsTyped(path) && own.hold(path) }, false},
			{endsAsTyped, false},
		}
		for _, attempt := range attempts {
			sessions := only
			if sessions == nil {
				sessions = sessionsNaming(g, path.Base(typed), attempt.wants)
			}
			inGit := func(recorded string) *changes.Committed {
				if attempt.isSameFile || checkoutOf(recorded) == "" && strings.HasSuffix(here, "/"+typed) {
					recorded = here
				}
				return lastCommitted(ctx, recorded)
			}
			found, err := changes.Recover(ctx, g, rd.Masker, changes.Sought{Sessions: sessions, Wants: attempt.wants, InGit: inGit, Latest: only == nil})
			switch {
			case err != nil:
				return err
			case len(found) == 0:
				continue
			case attempt.isSameFile:
			case only == nil && found[0].Path != typed && own.exclude(found[0].Path):
				return fault.New(fault.ErrNotFound, "no session has recorded any text of %q in this project; to get a file from elsewhere, use its path: %s", req.Path, pathsOf(found))
			case len(found) > 1:
				return fault.New(fault.ErrAmbiguous, "%q fits more than one file; use one of %s", req.Path, pathsOf(found))
			}
			out = Recovered{found[0], fresh.Of(g)}
			return nil
		}
		return fault.New(fault.ErrNotFound, "no session has recorded any text of %q", req.Path)
	})
	return out, err
}

// checkouts are those of the project that a file lies in.
type checkouts struct {
	top string // of the file's own; empty if it is in none
	// folders returns all the project's, on any machine, or none if it has no history.
	folders func() []string
}

func (rd *Reader) checkoutsAround(ctx context.Context, g *archive.Generation, file string) checkouts {
	top := checkoutOf(file)
	return checkouts{top, sync.OnceValue(func() []string {
		if top == "" {
			return nil
		}
		sites := g.Places.ProjectAt(ctx, rd.Store.Disk(), top).Sites()
		if g.Places.AtSites(sites...).IsEmpty() {
			return nil
		}
		return project.FoldersOf(sites)
	})}
}

// isSameFile reports that other is the path that a file has in another checkout.
func (c checkouts) isSameFile(file, other string) bool {
	return slices.ContainsFunc(c.folders(), func(folder string) bool {
		isAnother := !project.Within(folder, c.top) // one inside this checkout is only a part of it
		return isAnother && project.Key(folder+strings.TrimPrefix(file, c.top)) == project.Key(other)
	})
}

func (c checkouts) hold(file string) bool {
	return c.top != "" && project.Within(file, c.top) || slices.ContainsFunc(c.folders(), func(folder string) bool { return project.Within(file, folder) })
}

// exclude reports a file that is not the project's. If the project has no history
// under any known path, a checkout that is gone may have been an earlier one of its own.
func (c checkouts) exclude(file string) bool {
	return c.top != "" && !c.hold(file) && (len(c.folders()) > 0 || checkoutOf(file) != "")
}

// checkoutOf returns the top of the checkout that holds a file, which need not exist, or "".
func checkoutOf(file string) string {
	for top := path.Dir(file); top != path.Dir(top); top = path.Dir(top) {
		if vfs.Exists(path.Join(top, ".git")) {
			return top
		}
	}
	return ""
}

func lastCommitted(ctx context.Context, file string) *changes.Committed {
	top := checkoutOf(file)
	if top == "" {
		return nil
	}
	text, seconds, ok := attribution.LastCommitted(ctx, top, strings.TrimPrefix(file, top+"/"))
	if !ok {
		return nil
	}
	return &changes.Committed{Text: text, Time: time.Unix(seconds, 0)}
}

func pathsOf(found []changes.Recovered) string {
	var paths []string
	for _, f := range found[:min(len(found), candidatesShown)] {
		paths = append(paths, f.Path)
	}
	return strings.Join(paths, ", ")
}

// sessionsNaming returns the latest sessions whose calls may have shown or changed a wanted
// file with that base name, each with the session that it works for and their sub-agents.
func sessionsNaming(g *archive.Generation, base string, wants func(path string) bool) (keys []uint64) {
	calls := g.Where(func(c schema.Class) bool { return c.IsEvent() && c.Type() == record.ToolCall })
	naming := roaring.Or(g.Touching(base), withAllWords(g, base, calls)) // a shell command has no tags for its files
	naming.And(calls)
	found := 0
	for _, doc := range g.Newest(naming, history.Always(), func(uint32) bool { return true }, recoverMentions) {
		key := g.SessionKey(doc)
		if slices.Contains(keys, key) || !mayName(g, doc, base, wants) {
			continue
		}
		if s := g.Session(key); s != nil && s.Relation == record.Subagent && g.Session(record.SessionID(s.Provider, s.Parent).Key()) != nil {
			key = record.SessionID(s.Provider, s.Parent).Key()
		}
		for _, member := range changes.Family(g, key) {
			if !slices.Contains(keys, member) {
				keys = append(keys, member)
			}
		}
		found++
		if found == recoverSessions {
			break
		}
	}
	return keys
}

// withAllWords returns those of some events that have every word of a text.
func withAllWords(g *archive.Generation, text string, among *roaring.Bitmap) *roaring.Bitmap {
	query := analysis.Parse(text)
	for _, term := range query.Terms {
		if !term.Part {
			among = g.Index.Prepare(analysis.Query{Terms: []analysis.Term{term}, Language: query.Language}).Matches(segment.Filter{Allow: among})
		}
	}
	return among
}

// mayName reports whether a call names a wanted file.
func mayName(g *archive.Generation, doc uint32, base string, wants func(path string) bool) bool {
	_, call := g.Event(doc)
	folder := call.Cwd
	if s := g.Session(g.SessionKey(doc)); folder == "" && s != nil {
		folder = s.Cwd
	}
	if slices.ContainsFunc(tool.Paths(call.Tool, call.Arguments), func(file string) bool { return wants(project.Join(folder, file)) }) {
		return true
	}
	for _, command := range tool.Parse(call.Tool, call.Arguments).Commands {
		for _, step := range attribution.Steps(command.Script, cmp.Or(project.Join(folder, command.Dir), folder), true) {
			words := step.Operands()
			for _, w := range step.Writes {
				words = append(words, w.File)
			}
			if slices.ContainsFunc(words, func(word string) bool { return path.Base(word) == base && wants(project.Join(step.Folder, word)) }) {
				return true
			}
		}
	}
	return false
}
