// Package pi reads the transcripts of Pi, and of the agents that are built on it.
package pi

// Pi was checked against a recording of 0.73, real files of formats 1 and 3, and
// its source. Oh My Pi was checked against one real file and its source.

import (
	"cmp"
	"path/filepath"
	"strings"

	"github.com/tidwall/gjson"

	"ctx/engine/provider"
	"ctx/engine/provider/agents/internal/emit"
	"ctx/engine/provider/agents/internal/locate"
	"ctx/engine/record"
	"ctx/segment/storage/vfs"
)

// Provider describes Pi.
func Provider() *provider.Provider {
	return &provider.Provider{
		Name: "pi", Title: "Pi",
		SessionEnv: []string{"PI_SESSION_ID"},
		ResumeWith: []string{"pi", "--session"},
		OpenWith:   []string{"pi"},
		Places: func(env provider.Env) []string {
			places := []string{env.InVar("PI_CODING_AGENT_SESSION_DIR", "")}
			for _, home := range []string{env.InHome(".pi/agent"), env.InVar("PI_CODING_AGENT_DIR", "")} {
				places = append(places, provider.Under(home, "sessions"), locate.FolderSetting(env, provider.Under(home, "settings.json"), "sessionDir"))
			}
			return places
		},
		Formats: []provider.Format{transcriptFormat("sessions/*/*_*.jsonl")},
	}
}

// OhMyPi describes Oh My Pi.
func OhMyPi() *provider.Provider {
	return &provider.Provider{
		Name: "omp", Title: "Oh My Pi", Aliases: []string{"oh-my-pi"},
		ResumeWith: []string{"omp", "--resume"},
		OpenWith:   []string{"omp"},
		Places: func(env provider.Env) []string {
			return append(env.XDG("omp/sessions"), env.InHome(".omp/agent/sessions"))
		},
		Formats: []provider.Format{transcriptFormat("sessions/*/*_*.jsonl", "sessions/*/*_*/*.jsonl", "sessions/*/*_*/*/*.jsonl")},
	}
}

// transcriptFormat is Pi's transcript, which other agents write too.
func transcriptFormat(files ...string) provider.Format {
	return provider.Format{Files: files, Sniff: sniff, Reader: provider.Log((*transcript).read)}
}

func sniff(head string) bool {
	first := gjson.Parse(head)
	if first.Get("type").Str == "title" {
		_, rest, _ := strings.Cut(head, "\n")
		first = gjson.Parse(rest)
	}
	return first.Get("type").Str == "session" && first.Get("id").Exists() && first.Get("timestamp").Type == gjson.String && first.Get("cwd").Exists()
}

// transcript reads a header and then entries, which form a tree by id and parentId.
// Abandoned branches stay in the file, and in the archive.
type transcript struct {
	Cwd    string `json:"cwd,omitempty"`
	Forked int64  `json:"forked,omitempty"` // when; older entries are the parent's
	Leaf   string `json:"leaf,omitempty"`   // the id of the latest entry
	// Unnumbered says that the file began in format 1, which has no ids. Pi makes
	// some up when it next opens the file, so they cannot be keys.
	Unnumbered bool `json:"unnumbered,omitempty"`

	tree emit.Tree // read at a rewind
}

// rewind returns the notice that the conversation goes on from an earlier entry.
func (p *transcript) rewind(o *provider.Output, parent string, base record.Event) record.Event {
	if p.tree == nil && !p.Unnumbered && strings.Contains(filepath.Base(o.Path), ".jsonl") { // and no row of a database
		p.tree = emit.ReadTree(o, func(line provider.JSON) (string, emit.TreeLine) {
			return line.Get("id").Str(), emit.TreeLine{Parent: line.Get("parentId").Str(), IsPrompt: line.Get("message.role").Str() == "user"}
		})
	}
	if first := p.tree.FirstAbandoned(p.Leaf, parent); first != "" {
		return emit.RewoundFrom(o, base, first)
	}
	return emit.Rewound(base)
}

func (p *transcript) read(o *provider.Output, line provider.JSON) {
	switch line.Get("type").Str() {
	case "title": // read with the header, which follows
	case "session":
		s := p.header(line)
		if parent := ownerOf(o.Path); parent != "" {
			s.Parent, s.Relation = parent, record.Subagent
		}
		if o.Position > 0 {
			for _, first := range o.Peek(0) {
				s.Title = cmp.Or(first.Get("title").Str(), s.Title)
				break
			}
		}
		o.Session(s)
	default:
		p.entry(o, line)
	}
}

func (p *transcript) header(line provider.JSON) record.Session {
	s := record.Session{
		Native: line.Get("id").Str(), Cwd: line.Get("cwd").Str(), Started: line.Get("timestamp").Time(),
		Title: line.Get("title").Str(), Model: line.Get("modelId").Str(),
		Parent: sessionIn(cmp.Or(line.Get("parentSession"), line.Get("branchedFrom")).Str()),
	}
	// A migration adds the version to the header, and leaves the rest.
	*p = transcript{Cwd: s.Cwd, Unnumbered: !line.Get("version").Exists() || line.Get("thinkingLevel").Exists()}
	if s.Parent != "" {
		s.Relation, p.Forked = record.Fork, s.Started
	}
	return s
}

// sessionIn returns the id in a path of any system that ends <time>_<id>.jsonl.
func sessionIn(path string) string {
	name := strings.TrimSuffix(path[strings.LastIndexAny(path, `/\`)+1:], ".jsonl")
	if _, id, found := strings.Cut(name, "Z_"); found {
		return id
	}
	return name
}

// ownerOf returns the session in whose side folder a sub-agent's transcript lies, or "".
func ownerOf(path string) string {
	for range 3 {
		path = filepath.Dir(path)
		if strings.Contains(filepath.Base(path), "Z_") && vfs.Exists(path+".jsonl") {
			return sessionIn(path)
		}
	}
	return ""
}

func (p *transcript) entry(o *provider.Output, line provider.JSON) {
	kind, id := line.Get("type").Str(), line.Get("id").Str()
	t := entryReader{Output: o, key: id, base: record.Event{Time: cmp.Or(line.Get("timestamp"), line.Get("message.timestamp")).Time(), Cwd: p.Cwd}}
	if id == "" || p.Unnumbered {
		t.key = o.Key(t.base.Time, kind)
	}
	if t.base.Time != 0 && t.base.Time < p.Forked {
		t.base.Flags = record.Copied
	} else if parent := line.Get("parentId"); parent.Exists() && p.Leaf != "" && parent.Str() != p.Leaf {
		o.Event(t.key+"/rewind", p.rewind(o, parent.Str(), t.base))
	}
	p.Leaf = cmp.Or(id, p.Leaf)

	switch kind {
	case "message":
		t.message(line.Get("message"))
	case "compaction", "branch_summary":
		t.add(t.key, provider.Said(t.base, record.Assistant, record.Summary, line.Get("summary").Str()))
	case "custom_message":
		t.injected(line.Get("content"))
	case "session_info", "title_change":
		o.Session(record.Session{Title: cmp.Or(line.Get("name"), line.Get("title")).Str()})
	case "custom":
		if line.Get("customType").Str() == "foreign_session_import" {
			text := "Imported from " + line.Get("data.source").Str() + " session " + line.Get("data.sourceId").Str()
			t.add(t.key, provider.Said(t.base, record.System, record.Notice, text))
		}
	case "label", "leaf", "archive", "reset", "reset_boundary", "session_init", "ttsr_injection", "mcp_tool_selection", "credential_pin", "usage", "model_usage":
	default:
		if !strings.HasSuffix(kind, "_change") { // of a setting
			o.Unknown("record", kind, line.Raw())
		}
	}
}
