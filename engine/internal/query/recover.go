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

// Recover rebuilds a file from the recorded writes, reads and edits. It seeks the
// very path, and failing that the one recorded path that ends with the request's.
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
		attempts := []func(path string) bool{
			func(path string) bool { return path == here },
			rd.sameFileElsewhere(ctx, g, here),
			func(path string) bool { return path == typed || strings.HasSuffix(path, "/"+typed) },
		}
		for i, wants := range attempts {
			sessions := only
			if sessions == nil {
				sessions = sessionsNaming(g, path.Base(typed), wants)
			}
			inGit := func(recorded string) *changes.Committed {
				if i < len(attempts)-1 || checkoutOf(recorded) == "" && strings.HasSuffix(here, "/"+typed) {
					recorded = here
				}
				return lastCommitted(ctx, recorded)
			}
			found, err := changes.Recover(ctx, g, rd.Masker, changes.Sought{Sessions: sessions, Wants: wants, InGit: inGit, Latest: only == nil})
			if err != nil {
				return err
			}
			if len(found) > 1 && i == len(attempts)-1 {
				return ambiguousPath(req.Path, found)
			}
			if len(found) > 0 {
				out = Recovered{found[0], fresh.Of(g)}
				return nil
			}
		}
		return fault.New(fault.ErrNotFound, "no session has recorded any text of %q", req.Path)
	})
	return out, err
}

// sameFileElsewhere returns a test for the paths that a file has in the other checkouts of its project.
func (rd *Reader) sameFileElsewhere(ctx context.Context, g *archive.Generation, file string) func(string) bool {
	paths := sync.OnceValue(func() (paths []string) {
		top := checkoutOf(file)
		if top == "" {
			return nil
		}
		for _, folder := range project.FoldersOf(g.Places.ProjectAt(ctx, rd.Store.Disk(), top).Sites()) {
			if !project.Within(folder, top) { // one inside this checkout is only a part of it
				paths = append(paths, project.Key(folder+strings.TrimPrefix(file, top)))
			}
		}
		return paths
	})
	return func(other string) bool { return slices.Contains(paths(), project.Key(other)) }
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

func ambiguousPath(typed string, found []changes.Recovered) error {
	var paths []string
	for _, f := range found[:min(len(found), candidatesShown)] {
		paths = append(paths, f.Path)
	}
	return fault.New(fault.ErrAmbiguous, "%q fits more than one file; use one of %s", typed, strings.Join(paths, ", "))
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
