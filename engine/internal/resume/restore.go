package resume

import (
	"context"
	"errors"
	"io"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"ctx/engine/internal/archive"
	"ctx/engine/internal/mask"
	"ctx/engine/internal/original"
	"ctx/engine/record"
	"ctx/segment/storage/vfs"
)

// agentHasSession reports that the agent, started in the plan's folder, will find all of the session.
func (j *job) agentHasSession(g *archive.Generation) bool {
	s := j.session
	switch {
	case !j.isOwnAgent():
		return false
	case j.layout == nil:
		cursor := g.Cursor(s.Source.Key())
		return cursor != nil && g.Machines().IsHere(cursor.Machine) && vfs.Exists(cursor.Path) && !isBehind(g, s, cursor.Path)
	case !isUUID(s.Native): // ctx cannot look for it, but knows where it read it
		cursor := g.Cursor(s.Source.Key())
		return cursor != nil && strings.HasPrefix(cursor.Path, j.home) && vfs.Exists(cursor.Path)
	}
	return slices.ContainsFunc(j.layout.find(j.home, s.Native), func(path string) bool {
		return j.layout.opens(j.home, j.plan.Cwd, path) && !isBehind(g, s, path)
	})
}

// isBehind reports a transcript that was emptied, or that lacks what another machine has added to the session.
func isBehind(g *archive.Generation, s *record.Session, path string) bool {
	info, err := os.Stat(path)
	if err != nil || info.Size() == 0 && !info.IsDir() {
		return true
	}
	timeline := g.Timeline(s.ID().Key())
	if len(timeline) == 0 {
		return false
	}
	_, last := g.Event(timeline[len(timeline)-1])
	return last.Via == record.ViaMerge && info.ModTime().UnixMilli() < last.Time && last.Time < time.Now().UnixMilli()
}

// restore puts the session's own files back, if the store has them exactly and the agent has nothing under that id.
func (j *job) restore(ctx context.Context) (restored bool, err error) {
	s := j.session
	if !j.isOwnAgent() || !isUUID(s.Native) || len(j.layout.find(j.home, s.Native)) > 0 {
		return false, nil
	}
	// The transcript may lie where the agent does not look, as in a backup. If it cannot be kept, the session is rebuilt.
	_, _ = j.Originals.Keep(ctx, original.Job{Sources: []record.ID{s.Source}})
	err = j.ViewOnce(ctx, func(g *archive.Generation) error {
		files := j.originalFiles(ctx, g)
		if files == nil {
			return nil
		}
		handover := &record.Handover{From: s.ID(), Time: time.Now().UnixMilli(), Provider: s.Provider, Native: s.Native}
		if err := j.Store.RecordHandover(ctx, handover); err != nil {
			return err
		}
		restored = true
		j.plan.Written, err = writeAll(j.FS, files)
		return err
	})
	return restored, err
}

// originalFiles returns the files to put back, the transcript last, or nil if the store lacks an exact and complete one.
// They get the present time, or the agent would delete them again as too old.
func (j *job) originalFiles(ctx context.Context, g *archive.Generation) []file {
	s := j.session
	stored := slices.DeleteFunc(original.FilesOf(g, s.ID().Key()), func(f original.File) bool { return f.Earlier > 0 })
	if len(stored) == 0 {
		return nil
	}
	main, sides := stored[0], stored[1:]
	if main.Role != original.Main || !main.Exact || main.Shared || main.Provider != s.Provider || main.Reach() < s.Updated {
		return nil
	}
	verbatim := func(f original.File) content {
		return func(w io.Writer) error { return f.Write(ctx, g, mask.New(j.Store, true), w) }
	}
	if continuesAnother(verbatim(main)) {
		return nil
	}
	began, ok := j.layout.timeIn(main.Path)
	if !ok {
		began = record.TimeOf(s.Started).Local()
	}
	path := j.layout.path(j.home, j.plan.Cwd, s.Native, began)
	if strings.HasSuffix(main.Path, ".json") { // Gemini's older form, which it still reads
		path = strings.TrimSuffix(path, "l")
	}
	files := j.layout.prepare(j.home, j.plan.Cwd)
	for _, side := range sides {
		at := j.layout.sidePath(path, s.Native, side.Path)
		isTaken := vfs.Exists(at) || slices.ContainsFunc(files, func(f file) bool { return f.path == at })
		if at != "" && side.Exact && !isTaken {
			files = append(files, file{at, verbatim(side)})
		}
	}
	return append(files, file{path, verbatim(main)})
}

// continuesAnother reports a Codex transcript whose earlier turns lie in another file.
func continuesAnother(transcript content) bool {
	var first firstWrite
	_ = transcript(&first) // it ends with errEnough; any other failure comes again when the file is written
	header, _, _ := strings.Cut(string(first), "\n")
	return gjson.Get(header, "payload.history_base").IsObject()
}

var errEnough = errors.New("only the start is wanted")

// firstWrite keeps the first piece of a file, which is whole lines.
type firstWrite string

func (w *firstWrite) Write(piece []byte) (int, error) {
	*w = firstWrite(piece)
	return 0, errEnough
}
