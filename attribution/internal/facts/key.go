package facts

import (
	"path"
	"strconv"

	"github.com/cespare/xxhash/v2"
)

// ShortID is the fewest digits of a commit's id that Git prints by default.
const ShortID = 7

// A Key finds facts. Keys are hashes, so the caller must check the facts that it finds.
type Key uint64

func keyOf(space, value string) Key { return Key(xxhash.Sum64String(space + value)) }

// FileKey finds the edits and moves of files with the same base name.
func FileKey(file string) Key { return keyOf("f", path.Base(file)) }

// FolderKey finds the commits, remotes and worktrees that were seen or made in a folder.
func FolderKey(folder string) Key { return keyOf("d", folder) }

// RemoteKey finds where a remote was seen.
func RemoteKey(remote string) Key { return keyOf("r", remote) }

// CommitKey finds the calls for which Git printed a new commit's id.
func CommitKey(id string) Key { return keyOf("c", id[:min(len(id), ShortID)]) }

// TextKey finds the whole-file writes whose longest line is l.
func TextKey(l Line) Key { return Key(l.Text()) }

// PullKey finds the pull requests with a number.
func PullKey(n uint64) Key { return keyOf("p", strconv.FormatUint(n, 10)) }

// HourKey finds the commits that were made in the same hour as a time.
func HourKey(ms int64) Key { return keyOf("t", strconv.FormatInt(ms/Hour, 10)) }

// SessionKey finds a session's commits, and the changes that it discarded.
func SessionKey(id uint64) Key { return Key(id) }

const (
	// Hour is in milliseconds, as the times of facts are.
	Hour = 3_600_000
	// LoggedLate is how many milliseconds before its recorded time a call may have started, as some
	// agents record only when it ended.
	LoggedLate = 5000
)

func (f *Fact) keys() []Key {
	switch f.Kind {
	case Edited:
		if f.Is(WholeFile) && f.Lines.Len() > 0 {
			return []Key{FileKey(f.Path), TextKey(f.longestLine())}
		}
		return []Key{FileKey(f.Path)}
	case Moved:
		return []Key{FileKey(f.Path)}
	case Committed:
		keys := []Key{FolderKey(f.Folder), SessionKey(f.Session), HourKey(f.Start - LoggedLate), HourKey(f.End)}
		if f.Name != "" {
			keys = append(keys, CommitKey(f.Name))
		}
		return keys
	case Discarded:
		return []Key{SessionKey(f.Session)}
	case SawRemote:
		return []Key{FolderKey(f.Folder), RemoteKey(f.Name)}
	case OpenedPull, MergedPull:
		return []Key{PullKey(f.Number)}
	default:
		return []Key{FolderKey(f.Folder)}
	}
}

func (f *Fact) longestLine() (best Line) {
	for i := range f.Lines.Len() {
		best = max(best, f.Lines.At(i).Text())
	}
	return best
}
