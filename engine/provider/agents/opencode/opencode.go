// Package opencode reads the history of OpenCode and its forks.
package opencode

import (
	"cmp"
	"os"
	"path/filepath"
	"strings"

	"github.com/tidwall/gjson"

	"ctx/engine/excerpt"
	"ctx/engine/provider"
	"ctx/engine/provider/agents/internal/locate"
	"ctx/engine/record"
)

// Provider describes OpenCode.
func Provider() *provider.Provider {
	p := family("opencode", "OpenCode", "opencode", "")
	p.SessionEnv, p.MarkerEnv = []string{"OPENCODE_SESSION_ID"}, "OPENCODE" // only version 2 names its session
	return p
}

// Kilo describes Kilo Code.
func Kilo() *provider.Provider { return family("kilo", "Kilo Code", "kilo", "") }

// MiMo describes MiMo Code.
func MiMo() *provider.Provider {
	return family("mimocode", "MiMo Code", "mimo", "MIMOCODE_HOME")
}

// family describes OpenCode or a fork of it. Its data folder, its
// database and the variable that moves the database are all called after it.
func family(name, title, program, homeVariable string) *provider.Provider {
	return &provider.Provider{
		Name: name, Title: title,
		ResumeWith: []string{program, "--session"},
		OpenWith:   []string{program, "--prompt"},
		Places: func(env provider.Env) (places []string) {
			override := env.InVar(strings.ToUpper(name)+"_DB", "")
			for _, folder := range append(env.XDG(name), env.InVar(homeVariable, "data")) {
				// Each release channel has a database of its own.
				channels := locate.Matching(folder, "*-*.db")
				places = append(append(places, provider.Under(folder, name+".db"), provider.Under(folder, "storage/session")), channels...)
				if filepath.IsAbs(override) {
					places = append(places, override)
				} else if override != "" {
					places = append(places, provider.Under(folder, override))
				}
			}
			return places
		},
		Formats: []provider.Format{{
			Files:   []string{name + ".db", name + "-*.db"},
			Version: 1,
			Tables:  []string{"session_part"},
			Reader:  provider.Database([]string{"session|session_v2", "message|session_message", "part|session_message"}, (*database).read),
		}, {
			Files:  []string{"storage/session/*/ses_*.json"},
			Beside: func(path string) []string { return []string{messageFolder(path)} },
			Side:   treeFolders,
			Reader: provider.Document(readTree),
		}, {
			Files:  []string{name + "-export*/ses_*.json"},
			Sniff:  func(head string) bool { return strings.HasPrefix(gjson.Get(head, "info.id").Str, "ses_") },
			Reader: provider.Document(readExport),
		}},
	}
}

// readExport reads what `opencode export` prints.
func readExport(o *provider.Output, export provider.JSON) {
	if !export.Get("info.id").IsString() {
		o.Damaged("not an exported session", export.Raw())
		return
	}
	var r reader
	r.enter(o, sessionOf(export.Get("info")))
	for i, message := range export.Get("messages").Items() {
		o.Position = uint64(i)
		if !message.Get("info").Exists() { // as from version 2 on
			r.entry(o, message.Get("id").Str(), message.Get("type").Str(), message, 0)
			continue
		}
		r.message(o, message.Get("info.id").Str(), message.Get("info"), 0)
		for _, part := range message.Get("parts").Items() {
			r.part(o, part.Get("id").Str(), part)
		}
	}
}

func sessionOf(info provider.JSON) record.Session {
	s := record.Session{
		Native: info.Get("id").Str(), Parent: info.Get("parentID").Str(), Title: info.Get("title").Str(),
		Cwd:     cmp.Or(info.Get("directory"), info.Get("location.directory")).Str(),
		Version: info.Get("version").Str(), Started: info.Get("time.created").Time(),
	}
	markFork(&s, info.Get("fork.sessionID").Str())
	return s
}

// markFork makes a session a fork of origin, if it has one and is no sub-agent.
func markFork(s *record.Session, origin string) {
	if origin != "" && s.Parent == "" {
		s.Parent, s.Relation = origin, record.Fork
	}
}

// readTree reads a session as versions before the database kept it:
//
//	storage/session/<project>/<session>.json
//	storage/message/<session>/<message>.json
//	storage/part/<message>/<part>.json
func readTree(o *provider.Output, info provider.JSON) {
	var r reader
	r.enter(o, sessionOf(info))
	folder := messageFolder(o.Path)
	eachDocument(o, folder, func(id string, message provider.JSON) {
		r.message(o, id, message, 0)
		eachDocument(o, filepath.Join(folder, "..", "..", "part", id), func(id string, part provider.JSON) { r.part(o, id, part) })
	})
}

func messageFolder(session string) string {
	return filepath.Join(session, "..", "..", "..", "message", strings.TrimSuffix(filepath.Base(session), ".json"))
}

// treeFolders returns the folders of a session's messages and of their parts.
func treeFolders(session, _ string) []string {
	messages := messageFolder(session)
	folders := []string{messages}
	entries, _ := os.ReadDir(messages) // the reader reports a failure
	for _, entry := range entries {
		if id, ok := strings.CutSuffix(entry.Name(), ".json"); ok && strings.HasPrefix(id, "msg") {
			folders = append(folders, filepath.Join(messages, "..", "..", "part", id))
		}
	}
	return folders
}

// eachDocument visits the JSON files of a folder in the order of their names.
func eachDocument(o *provider.Output, folder string, visit func(name string, document provider.JSON)) {
	entries, err := os.ReadDir(folder)
	if err != nil && !os.IsNotExist(err) {
		o.Problem("unreadable side folder")
	}
	for _, entry := range entries {
		if name, ok := strings.CutSuffix(entry.Name(), ".json"); !ok {
			continue
		} else if document := provider.ReadJSON(filepath.Join(folder, entry.Name())); document.Exists() {
			visit(name, document)
		} else {
			o.Problem("damaged side file")
		}
	}
}

// enter makes a session current.
func (r *reader) enter(o *provider.Output, s record.Session) {
	if s.Parent != "" {
		s.Relation = cmp.Or(s.Relation, record.Subagent)
	}
	if excerpt.HasAnyPrefix(s.Title, "New session - ", "Child session - ") {
		s.Title = ""
	}
	r.session = s
	o.Session(s)
}
