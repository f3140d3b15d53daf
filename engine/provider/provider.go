// Package provider turns coding agents' own files into records.
//
// An agent is a [Provider]: where it keeps its history, and a [Format] for each
// shape of file found there. A format names its files and gives a function from
// their content to events, wrapped in one of three kinds of [Reader]:
//
//   - [Log], for JSON lines that are appended;
//   - [Document], [Export] and [Text], for files that are rewritten;
//   - [Database], for SQLite.
//
// The kinds deal with cursors, encodings, damage and limits. The function only
// tells an [Output] what it sees. Nothing here writes to an agent's folder, and
// any number of reads may run at once.
package provider

import (
	"cmp"
	"path/filepath"
	"slices"

	"ctx/engine/internal/project"
	"ctx/engine/provider/agenthome"
	"ctx/engine/record"
)

// Provider describes one agent.
type Provider struct {
	Name    string // as given to --provider; part of every id, so it never changes
	Title   string // as its makers spell it
	Aliases []string
	// SessionEnv lists the variables in which the agent gives the commands that
	// it runs the native id of their session.
	SessionEnv []string
	// MarkerEnv is a variable that the agent sets for those commands, if it may name no session.
	MarkerEnv string
	// Places returns the folders and files where history may be: the defaults
	// and the overrides too. Empty strings are ignored.
	Places func(Env) []string
	// Narrow keeps a search out of what else an agent stores in its places.
	Narrow []Narrowing
	// ResumeWith is the command that reopens a session, less the session's id.
	ResumeWith []string
	// OpenWith is the command that starts an interactive session, less its first prompt.
	OpenWith []string
	Formats  []Format
}

// Narrowing says that in a root whose path ends like Root, history lies only in
// what matches To. Both are patterns, as in Format.Files.
type Narrowing struct{ Root, To string }

// Format is one shape of file.
type Format struct {
	// Files are patterns, as for path.Match, for the end of a file's path, such
	// as "projects/*/*.jsonl". A file that matches is taken without a look inside.
	Files []string
	// Sniff recognises the format by the first 64 KB of text. It is asked about
	// files that match no pattern but have the extension of one, such as copies,
	// and settles which agent a file is from. A Database needs none.
	Sniff func(head string) bool
	// Beside names other files whose change calls for another read of path.
	Beside func(path string) []string
	// Side names the files and folders that belong to the session of path alone, and
	// are kept with its original. The default is Beside. Files that share the
	// transcript's name, and a folder of that name, need not be named.
	Side func(path, native string) []string
	// Exported says that the files are no agent's own, and have no originals.
	Exported bool
	// Indirect says that the reader puts text together from fragments or marked-up
	// lines. An original that held a forgotten text is then dropped, not cut.
	Indirect bool
	// Superseded reports that a better source holds the same history as path,
	// which is then read only if the user names it.
	Superseded func(path string) bool
	// Version is raised when the reader would give other records for the same
	// bytes. Sources that still exist are then read again.
	Version uint64
	// Copies says that the agent copies events between sessions and that a copy
	// keeps its key, so that the key gives the event's Origin.
	Copies bool
	// Distinct says that the agent never gives a key new content. Where one read
	// meets that, it is reported, and both events are kept.
	Distinct bool
	// CountsFollow says that the agent logs a reply's tokens after its events, with
	// nothing that ties the two together. The reader then calls Output.CountReply.
	CountsFollow bool
	// Tables names the tables that a Database reads if they are there, besides those that it needs.
	Tables []string
	// Quiet says that the format holds no messages, so their lack is no problem.
	Quiet  bool
	Reader Reader
}

// Roots returns the places where the agent's history may be. They need not exist.
func (p *Provider) Roots(env Env) []string {
	if p.Places == nil {
		return nil
	}
	var roots []string
	for _, place := range p.Places(env) {
		if place != "" && !slices.Contains(roots, filepath.Clean(place)) {
			roots = append(roots, filepath.Clean(place))
		}
	}
	return roots
}

// Resume returns the command that reopens a session, or for a sub-agent its
// parent. It returns nil if there is none.
func (p *Provider) Resume(s *record.Session) []string {
	id := s.Native
	if s.Relation == record.Subagent {
		id = s.Parent
	}
	if p.ResumeWith == nil || id == "" || id[0] == '-' {
		return nil
	}
	return append(slices.Clone(p.ResumeWith), id)
}

// Env is what decides where agents keep their files.
type Env struct {
	Home   string
	Cwd    string // for stores inside a project; may be empty
	GOOS   string
	Getenv func(string) string // may be nil
}

// Under joins a folder and a slash-separated path. It returns "" if the folder
// is "", so that an unset variable gives no place.
func Under(folder, path string) string {
	if folder == "" {
		return ""
	}
	return filepath.Join(folder, filepath.FromSlash(path))
}

// InHome returns a path in the home folder.
func (e Env) InHome(path string) string { return Under(e.Home, path) }

// InVar returns a path in the folder that a variable names, or "" if it is unset.
// With an empty path it returns what the variable names.
func (e Env) InVar(name, path string) string {
	return agenthome.Folder{Variable: name, InVariable: path}.Moved(e.Home, e.Getenv)
}

// InAgent returns the places of some paths in an agent's own folder, both where
// that is by default and where it was moved to.
func (e Env) InAgent(folder agenthome.Folder, paths ...string) (places []string) {
	for _, path := range paths {
		places = append(places, Under(folder.Default(e.Home), path), Under(folder.Moved(e.Home, e.Getenv), path))
	}
	return places
}

// XDG returns the places of a path in the XDG data folder, on any system.
func (e Env) XDG(path string) []string {
	return []string{e.InHome(".local/share/" + path), e.InVar("XDG_DATA_HOME", path)}
}

// Data returns the places of a path in the system's folder for local data.
func (e Env) Data(path string) []string {
	return e.bySystem(path, "AppData/Local/", "LOCALAPPDATA", e.XDG(path))
}

// Config returns the places of a path in the system's folder for settings.
func (e Env) Config(path string) []string {
	unix := []string{e.InHome(".config/" + path), e.InVar("XDG_CONFIG_HOME", path)}
	return e.bySystem(path, "AppData/Roaming/", "APPDATA", unix)
}

func (e Env) bySystem(path, windows, variable string, unix []string) []string {
	switch e.GOOS {
	case "darwin":
		return []string{e.InHome("Library/Application Support/" + path)}
	case "windows":
		return []string{e.InHome(windows + path), e.InVar(variable, path)}
	}
	return unix
}

// rootsIn returns the default roots inside home, for every system.
func (p *Provider) rootsIn(home string) []string {
	var roots []string
	for _, system := range []string{"linux", "darwin", "windows"} {
		roots = append(roots, p.Roots(Env{Home: home, GOOS: system, Getenv: func(string) string { return "" }})...)
	}
	slices.SortFunc(roots, cmp.Compare)
	return slices.DeleteFunc(slices.Compact(roots), func(root string) bool { return root == home || !project.Within(root, home) })
}
