package resume

import (
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"
	"time"

	"github.com/google/uuid"

	"ctx/engine/excerpt"
	"ctx/engine/provider"
	"ctx/engine/provider/agenthome"
)

// layout is how one agent keeps its transcripts. In its methods, home is the agent's
// folder, cwd is the real path of the folder to work in, and id has passed isUUID.
type layout interface {
	folder() agenthome.Folder
	newID() string
	// find returns a session's transcripts, in any project.
	find(home, id string) []string
	// opens reports that the agent finds a transcript when it is started in cwd.
	opens(home, cwd, transcript string) bool
	// path returns where the transcript of a session that began at some time belongs.
	path(home, cwd, id string, began time.Time) string
	// timeIn returns the time in the stored path of a transcript, if path makes use of one.
	timeIn(stored string) (began time.Time, ok bool)
	// prepare returns the missing files without which the agent would not look there.
	prepare(home, cwd string) []file
	// sidePath returns where a side file of a transcript belongs, given the path that it was stored under, or "".
	sidePath(transcript, id, stored string) string
	encode(t transcript) content
}

// layoutOf returns the layout of a provider, or nil if ctx does not write its transcripts.
func layoutOf(name string) layout {
	switch name {
	case "claude":
		return claude{}
	case "codex":
		return codex{}
	case "gemini":
		return gemini{}
	}
	return nil
}

func homeOf(l layout, env provider.Env) string {
	home := l.folder().Current(env.Home, env.Getenv)
	if home != "" && !filepath.IsAbs(home) {
		return filepath.Join(env.Cwd, home)
	}
	return home
}

// transcript is a new session, before it has an agent's form.
type transcript struct {
	id, cwd  string
	time     time.Time // of every line, by which an import knows them
	messages []message
}

func (t transcript) timestamp() string { return t.time.UTC().Format("2006-01-02T15:04:05.000Z") }

// jsonLines returns the content of a log: a line for the header, if there is one, and then the others.
func jsonLines[Header, Line any](header *Header, lines []Line) content {
	return func(w io.Writer) error {
		encoder := excerpt.NewJSONEncoder(w)
		if header != nil {
			if err := encoder.Encode(header); err != nil {
				return err
			}
		}
		for _, line := range lines {
			if err := encoder.Encode(line); err != nil {
				return err
			}
		}
		return nil
	}
}

// isUUID reports the one form of id that may become part of a path.
func isUUID(id string) bool { return len(id) == len(uuid.Nil.String()) && uuid.Validate(id) == nil }

// isPlainName reports a name that can be neither a flag nor a path.
func isPlainName(name string) bool {
	isOdd := func(r rune) bool { return !isAlphanumeric(r) && !strings.ContainsRune("._-", r) }
	return name != "" && isAlphanumeric(rune(name[0])) && !strings.ContainsFunc(name, isOdd)
}

func isAlphanumeric(r rune) bool {
	return 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' || '0' <= r && r <= '9'
}

// below returns the place in folder of a stored path that leads through mark, or
// "" if it does not, or if any name after the mark is not plain.
func below(folder, stored, mark string) string {
	_, rest, found := strings.Cut(stored, mark)
	for name := range strings.SplitSeq(rest, "/") {
		found = found && isPlainName(name)
	}
	if !found {
		return ""
	}
	return filepath.Join(folder, filepath.FromSlash(rest))
}

// timeAfter reads the time that follows a prefix in a file's name. It is read as UTC, whatever it was, to be written back the same.
func timeAfter(stored, prefix, format string) (time.Time, bool) {
	rest := strings.TrimPrefix(path.Base(stored), prefix)
	began, err := time.Parse(format, excerpt.Prefix(rest, len(format)))
	return began, err == nil
}

// glob returns the files in home that match some patterns. The name of home is no pattern.
func glob(home string, patterns ...string) (paths []string) {
	for _, pattern := range patterns {
		matches, _ := fs.Glob(os.DirFS(home), pattern) // fails only for a bad pattern
		for _, match := range matches {
			paths = append(paths, filepath.Join(home, filepath.FromSlash(match)))
		}
	}
	return paths
}
