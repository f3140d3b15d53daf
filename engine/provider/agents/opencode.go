package agents

import (
	"cmp"
	"os"
	"path/filepath"
	"strings"

	"github.com/tidwall/gjson"

	"ctx/engine/provider"
	"ctx/engine/record"
)

func opencode() *provider.Provider { return opencodeFamily("opencode", "OpenCode", "opencode", "") }
func kilo() *provider.Provider     { return opencodeFamily("kilo", "Kilo Code", "kilo", "") }
func mimocode() *provider.Provider {
	return opencodeFamily("mimocode", "MiMo Code", "mimo", "MIMOCODE_HOME")
}

// opencodeFamily describes OpenCode or a fork of it. Its data folder, its
// database and the variable that moves the database are all called after it.
func opencodeFamily(name, title, program, homeVariable string) *provider.Provider {
	return &provider.Provider{
		Name: name, Title: title,
		ResumeWith: []string{program, "--session"},
		Places: func(env provider.Env) (places []string) {
			override := env.InVar(strings.ToUpper(name)+"_DB", "")
			for _, folder := range append(env.XDG(name), env.InVar(homeVariable, "data")) {
				// Each release channel has a database of its own.
				channels := matching(folder, "*-*.db")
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
			Files:  []string{name + ".db", name + "-*.db"},
			Reader: provider.Database([]string{"session", "message", "part"}, (*opencodeDatabase).read),
		}, {
			Files:  []string{"storage/session/*/ses_*.json"},
			Beside: func(path string) []string { return []string{opencodeMessageFolder(path)} },
			Reader: provider.Document(readOpencodeTree),
		}, {
			Files:  []string{name + "-export*/ses_*.json"},
			Sniff:  func(head string) bool { return strings.HasPrefix(gjson.Get(head, "info.id").Str, "ses_") },
			Reader: provider.Document(readOpencodeExport),
		}},
	}
}

// readOpencodeExport reads what `opencode export` prints.
func readOpencodeExport(o *provider.Output, export provider.JSON) {
	if !export.Get("info.id").IsString() {
		o.Damaged("not an exported session", export.Raw())
		return
	}
	var r opencodeReader
	r.enter(o, opencodeSession(export.Get("info")))
	for i, message := range export.Get("messages").Items() {
		o.Position = uint64(i)
		r.message(o, message.Get("info.id").Str(), message.Get("info"), 0)
		for _, part := range message.Get("parts").Items() {
			r.part(o, part.Get("id").Str(), part)
		}
	}
}

func opencodeSession(info provider.JSON) record.Session {
	return record.Session{
		Native: info.Get("id").Str(), Parent: info.Get("parentID").Str(), Title: info.Get("title").Str(),
		Cwd: info.Get("directory").Str(), Version: info.Get("version").Str(), Started: info.Get("time.created").Time(),
	}
}

// readOpencodeTree reads a session as versions before the database kept it:
//
//	storage/session/<project>/<session>.json
//	storage/message/<session>/<message>.json
//	storage/part/<message>/<part>.json
func readOpencodeTree(o *provider.Output, info provider.JSON) {
	var r opencodeReader
	r.enter(o, opencodeSession(info))
	folder := opencodeMessageFolder(o.Path)
	eachDocument(o, folder, func(id string, message provider.JSON) {
		r.message(o, id, message, 0)
		eachDocument(o, filepath.Join(folder, "..", "..", "part", id), func(id string, part provider.JSON) { r.part(o, id, part) })
	})
}

func opencodeMessageFolder(session string) string {
	return filepath.Join(session, "..", "..", "..", "message", strings.TrimSuffix(filepath.Base(session), ".json"))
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
func (r *opencodeReader) enter(o *provider.Output, s record.Session) {
	if s.Parent != "" {
		s.Relation = cmp.Or(s.Relation, record.Subagent)
	}
	if provider.HasAnyPrefix(s.Title, "New session - ", "Child session - ") {
		s.Title = ""
	}
	r.session = s
	o.Session(s)
}
