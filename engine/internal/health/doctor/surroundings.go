package doctor

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/RoaringBitmap/roaring/v2"

	"ctx/engine/internal/archive"
	"ctx/engine/internal/archive/schema"
	"ctx/engine/internal/backup/snapshot"
	"ctx/engine/internal/config"
	"ctx/engine/internal/daemon"
	"ctx/engine/internal/rootfiles"
	"ctx/engine/provider"
	"ctx/engine/provider/agenthome"
	"ctx/engine/record"
	"ctx/engine/remedy"
	"ctx/segment/storage/vfs"
)

// Roots looks for a history that is split between data roots.
func (x Exam) Roots() Check {
	const name = "data roots"
	var files []fs.FileInfo
	var others []string
	seen(&files, x.Root)
	for _, root := range []string{filepath.Join(x.Env.Cwd, ".ctx"), x.Env.InHome(".ctx"), x.Env.Getenv("CTX_DATA_ROOT")} {
		if root == "" || seen(&files, root) {
			continue
		}
		if err := archive.Open(x.FS, root).Check(); !errors.Is(err, archive.ErrNoStore) && !errors.Is(err, archive.ErrForeign) {
			others = append(others, root)
		}
	}
	if len(others) == 0 {
		return Pass(name, "no stray one beside "+x.Root)
	}
	return Advise(name, fmt.Sprintf("%s is in use, and there is a stray data root: %s", x.Root, strings.Join(others, ", ")),
		remedy.MergeRoot.On(others[0]))
}

// Settings checks config.toml and the variables that govern snapshots.
func (x Exam) Settings() Check {
	const name = "configuration"
	if _, err := config.Load(x.Root); err != nil {
		return Fail(name, err.Error(), remedy.CorrectOrRemove.On(config.Path(x.Root)))
	}
	if _, err := snapshot.PolicyOf(x.Env.Getenv); err != nil {
		return Advise(name, err.Error(), remedy.CorrectVariable.Remedy())
	}
	return Pass(name, "valid")
}

// Daemon checks that a daemon which holds the lock still has this store open.
func (x Exam) Daemon(owner daemon.Owner, alive bool) Check {
	const name = "daemon"
	switch {
	case !alive:
		return Pass(name, "not running")
	case owner.StoreReplaced(x.Store.Dir()):
		return Fail(name, fmt.Sprintf("inode drift: pid %d opened a store that has since been removed or replaced", owner.PID),
			remedy.StopDaemon.Remedy(), remedy.ExamineAgain.Remedy())
	}
	return Pass(name, fmt.Sprintf("pid %d has this store open", owner.PID))
}

// Permissions checks that no other user can read the history.
func (x Exam) Permissions() Check {
	const name = "permissions"
	if runtime.GOOS == "windows" {
		return Pass(name, "inherited from the folder above")
	}
	var open []string
	for _, part := range []string{rootfiles.Search, rootfiles.Snapshots, rootfiles.Logs} {
		_ = filepath.WalkDir(filepath.Join(x.Root, part), func(path string, _ fs.DirEntry, _ error) error {
			open = appendIfOpen(open, path)
			return nil
		})
	}
	open = append(appendIfOpen(nil, x.Root), open...)
	if len(open) == 0 {
		return Pass(name, "private")
	}
	return Advise(name, "other users have access to "+open[0], remedy.MakePrivate.On(x.Root))
}

func appendIfOpen(paths []string, path string) []string {
	if info, err := os.Stat(path); err == nil && info.Mode().Perm()&0o077 != 0 {
		return append(paths, path)
	}
	return paths
}

// Sources looks for sources that gave no events, or only a part.
func (x Exam) Sources() Check {
	const name = "sources"
	const sizeable = 16 << 10 // a smaller file may hold only an agent's bookkeeping
	var total uint64
	var empty, troubled []string
	err := x.Store.View(func(g *archive.Generation) error {
		sources := g.Where(func(c schema.Class) bool { return c.IsSource() && !c.IsGone() || c.HasProblem() })
		total = sources.GetCardinality()
		empty = nil
		troubled = nil
		for doc := range roaring.Values(sources) {
			switch r := g.Record(doc).Body.(type) {
			case *record.Root:
				troubled = append(troubled, r.Path+": "+r.Problem)
			case *record.Cursor:
				if r.Events == 0 &&
					(len(r.Problems) > 0 || r.Offset > sizeable && !strings.Contains(filepath.Base(r.Path), "index")) {
					empty = append(empty, r.Path)
				} else if len(r.Problems) > 0 {
					troubled = append(troubled, r.Path+": "+r.Problems[0].Cause)
				}
			}
		}
		return nil
	})
	switch {
	case err != nil:
		return Damage(name, err)
	case total == 0:
		return Advise(name, "no agent's history was found", remedy.FindSources.Remedy())
	case len(empty) > 0:
		return Advise(name, fmt.Sprintf("%d of %d gave nothing, such as %s", len(empty), total, empty[0]), remedy.SeeUnread.Remedy())
	case len(troubled) > 0:
		return Advise(name, fmt.Sprintf("%d of %d were read only in part, such as %s", len(troubled), total, troubled[0]), remedy.SeeProblems.Remedy())
	}
	return Pass(name, fmt.Sprintf("%d read", total))
}

// Deletion reports the agents that delete their own transcripts. That is only
// worth advice if ctx could miss some first.
func (x Exam) Deletion() (checks []Check) {
	const name = "agent deletion"
	const usual = "30" // days, unless the agent's settings say otherwise
	settings, _ := config.Load(x.Root)
	_, watched := daemon.Probe(x.Root)
	add := func(agent, file, key, age string) {
		detail := fmt.Sprintf("%s deletes its transcripts after %s (%s in %s)", agent, age, key, file)
		if watched && settings.Index.Mode == config.Auto {
			checks = append(checks, Pass(name, detail+"; the daemon imports them first"))
		} else {
			checks = append(checks, Advise(name, detail, remedy.OutrunDeletion.On(key)))
		}
	}
	if dir := agenthome.Claude.Current(x.Env.Home, x.Env.Getenv); vfs.Exists(dir) {
		file := filepath.Join(dir, "settings.json")
		if days := cmp.Or(provider.ReadJSON(file).Get("cleanupPeriodDays").Raw(), usual); len(days) < 4 {
			add("Claude Code", file, "cleanupPeriodDays", days+" days")
		}
	}
	if dir := agenthome.Gemini.Current(x.Env.Home, x.Env.Getenv); vfs.Exists(filepath.Join(dir, "tmp")) {
		file := filepath.Join(dir, "settings.json")
		if retention := provider.ReadJSON(file).Get("general").Get("sessionRetention"); retention.Get("enabled").Raw() != "false" {
			add("Gemini CLI", file, "general.sessionRetention.maxAge", cmp.Or(retention.Get("maxAge").Str(), usual+"d"))
		}
	}
	return checks
}
