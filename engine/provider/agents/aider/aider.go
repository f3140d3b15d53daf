// Package aider reads the history of Aider.
package aider

// Aider was checked against a real history and a made-up one. It appends to
// one Markdown file in each repository:
//
//	# aider chat started at 2026-05-25 18:26:45
//	#### what the person typed␣␣
//	the model's answer, with its edits in fences
//	> what Aider itself printed␣␣

import (
	"cmp"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"ctx/engine/provider"
	"ctx/engine/provider/agents/internal/disk"
	"ctx/engine/provider/agents/internal/emit"
	"ctx/engine/provider/agents/internal/locate"
	"ctx/engine/record"
)

const (
	historyFile = ".aider.chat.history.md"
	chatHeader  = "# aider chat started at "
)

// Provider describes Aider.
func Provider() *provider.Provider {
	return &provider.Provider{
		Name: record.AiderProvider, Title: "Aider",
		Places: func(env provider.Env) []string {
			return append(locate.InProjects(env, historyFile), env.InVar("AIDER_CHAT_HISTORY_FILE", ""))
		},
		Formats: []provider.Format{{
			Files:    []string{historyFile},
			Sniff:    func(head string) bool { return strings.HasPrefix(strings.TrimSpace(head), chatHeader) },
			Version:  1,
			Indirect: true,
			Reader:   provider.Text(readHistory),
		}},
	}
}

func readHistory(o *provider.Output, text string) {
	var folders []string
	if past := o.Past(); past != nil {
		folders = past.Folders()
	}
	for _, chat := range chatsIn(text) {
		o.Position = chat.number
		s := record.Session{Native: chat.native(), Aliases: chat.aliases(o, folders), Cwd: filepath.Dir(o.Path), Started: chat.time()}
		if s.Started == 0 {
			s.Started = disk.ChangedAt(o.Path)
		}
		o.Session(s)
		addTurns(o, record.Event{Cwd: s.Cwd, Time: chat.time()}, chat.turns)
	}
}

// recordedChat is one run of Aider.
type recordedChat struct {
	number  uint64 // of its header in the file, from 0
	started string // as the header has it, or empty
	turns   []speakerTurn
}

// chatsIn returns the chats in a file, less those in which nothing was asked.
// The first has no header if the file was deleted while Aider ran.
func chatsIn(text string) (chats []recordedChat) {
	text = "\n" + strings.ReplaceAll(text, "\r\n", "\n")
	headless, rest, _ := strings.Cut(text, "\n"+chatHeader)
	if strings.TrimSpace(headless) != "" {
		chats = append(chats, recordedChat{turns: splitBySpeaker(headless)})
	}
	for n, chat := range strings.Split(rest, "\n"+chatHeader) {
		started, body, _ := strings.Cut(chat, "\n")
		if turns := splitBySpeaker(body); len(turns) > 1 || len(turns) == 1 && turns[0].role != record.Tool {
			chats = append(chats, recordedChat{uint64(n), strings.TrimSpace(started), turns})
		}
	}
	return chats
}

// time returns when the chat started, or 0.
func (c *recordedChat) time() int64 {
	t, err := time.ParseInLocation(time.DateTime, c.started, time.Local)
	if err != nil {
		return 0
	}
	return t.UnixMilli()
}

// speakerTurn is a run of lines from one speaker, Tool being Aider itself.
type speakerTurn struct {
	role  record.Role
	lines []string
}

func (t speakerTurn) text() string { return strings.TrimSpace(strings.Join(t.lines, "\n")) }

// splitBySpeaker tells markers from the model's own headings and quotes by the two
// spaces that end them. Where an editor has trimmed those, it goes by what is around.
func splitBySpeaker(body string) (turns []speakerTurn) {
	first, _, _ := strings.Cut(strings.TrimLeft(body, "\n"), "\n")
	spaced := strings.HasSuffix(first, "  ")
	var role record.Role
	var last string // the last line that was not blank
	var fenced, printing, gap bool
	for line := range strings.SplitSeq(body, "\n") {
		ended := strings.HasSuffix(line, "  ")
		switch {
		case printing: // only the first line of a long message is marked, and only its last is ended
		case strings.HasPrefix(line, "#### ") && (ended || !spaced && !fenced && (role != record.Assistant || !strings.HasSuffix(last, ":"))):
			role, line = record.User, line[len("#### "):]
		case strings.HasPrefix(line, "> ") && (!fenced && (ended || !spaced || role == record.Tool) || strings.HasPrefix(line, "> Tokens: ")),
			line == ">" && role == record.Tool:
			role, line = record.Tool, strings.TrimPrefix(line[1:], " ")
		case line == "" && role != record.Assistant:
			gap = true
			continue
		default:
			role = record.Assistant
			fenced = fenced != strings.HasPrefix(line, "```")
		}
		printing = role == record.Tool && spaced && !ended && line != ""
		if role != record.Assistant {
			fenced, line = false, strings.TrimSuffix(line, "  ")
		}
		if len(turns) == 0 || turns[len(turns)-1].role != role || role == record.User && gap {
			turns = append(turns, speakerTurn{role: role})
		}
		turn := &turns[len(turns)-1]
		turn.lines, last, gap = append(turn.lines, line), cmp.Or(line, last), false
	}
	return turns
}

func addTurns(o *provider.Output, base record.Event, turns []speakerTurn) {
	var edits map[string]emit.FileEdit
	for n, turn := range turns {
		key, text := strconv.Itoa(n)+"/"+turn.role.String(), turn.text()
		switch turn.role {
		case record.User:
			edits = nil
			if text != "<blank>" {
				o.Event(key, provider.Said(base, record.User, record.Message, text))
			}
		case record.Assistant:
			if rest, ok := strings.CutPrefix(text, "<thinking-content-"); ok {
				tag, _, _ := strings.Cut(rest, ">")
				thinking, answer, _ := strings.Cut(strings.TrimPrefix(rest, tag+">"), "</thinking-content-"+tag+">")
				o.Event(key+"/thinking", provider.Said(base, record.Assistant, record.Reasoning, strings.TrimSpace(thinking)))
				text = strings.TrimSpace(answer)
			}
			o.Event(key, provider.Said(base, record.Assistant, record.Message, text))
			edits = editsIn(text)
		default:
			addOutput(o, key, base, turn.lines, edits)
		}
	}
}

// addOutput adds what Aider printed, and a call for each edit that it applied.
func addOutput(o *provider.Output, key string, base record.Event, lines []string, edits map[string]emit.FileEdit) {
	var rest []string
	for _, line := range lines {
		path, applied := strings.CutPrefix(line, "Applied edit to ")
		if !applied {
			if version, ok := strings.CutPrefix(line, "Aider v"); ok {
				o.Session(record.Session{Version: version})
			} else if model, ok := strings.CutPrefix(strings.Replace(line, "Main model: ", "Model: ", 1), "Model: "); ok {
				model, _, _ = strings.Cut(model, " ")
				o.Session(record.Session{Model: model})
			}
			rest = append(rest, line)
			continue
		}
		id, edit := key+"/"+path, edits[path]
		edit.Path = path
		o.Event(id, provider.Call(base, "edit", id, emit.AsArguments(edit)))
		o.Event(id+"/result", provider.Result(base, id, line, record.OK))
	}
	if rest != nil {
		base.Tool = "aider"
		o.Event(key, provider.Result(base, "", strings.Join(rest, "\n"), 0))
	}
}

// editsIn finds each file's edit in an answer. A fence holds a unified diff,
// SEARCH/REPLACE blocks or the whole file, whose name is before it or first in it.
func editsIn(answer string) map[string]emit.FileEdit {
	edits := map[string]emit.FileEdit{}
	var name, fence string
	var body strings.Builder
	searching := false
	for line := range strings.Lines(answer) {
		trimmed := strings.TrimSpace(line)
		switch {
		case fence == "" && strings.HasPrefix(line, "```"):
			fence = line[:len(line)-len(strings.TrimLeft(line, "`"))]
			body.Reset()
		case fence == "" && trimmed != "":
			name = strings.Trim(trimmed, "#*`: ")
		case fence == "":
		case trimmed != fence || searching:
			searching = trimmed == "<<<<<<< SEARCH" || searching && trimmed != ">>>>>>> REPLACE"
			body.WriteString(line)
		default:
			fence = ""
			addEdit(edits, name, body.String())
		}
	}
	return edits
}

func addEdit(edits map[string]emit.FileEdit, name, text string) {
	first, rest, _ := strings.Cut(text, "\n")
	switch {
	case strings.HasPrefix(first, "--- ") && strings.HasPrefix(rest, "+++ "):
		name, _, _ = strings.Cut(rest[len("+++ "):], "\n")
		name = strings.TrimPrefix(name, "b/")
	case strings.HasPrefix(rest, "<<<<<<< SEARCH"):
		name, text = strings.TrimSpace(first), rest
	case first != "<<<<<<< SEARCH":
		edits[name] = emit.FileEdit{Content: text}
		return
	}
	edits[name] = emit.FileEdit{Diff: edits[name].Diff + text}
}
