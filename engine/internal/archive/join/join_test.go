package join_test

import (
	"bytes"
	"database/sql"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"ctx/engine"
	"ctx/engine/enginetest"
	"ctx/engine/provider/providertest"
	"ctx/engine/record"
)

// conversations returns the texts of each session, joined by spaces, in sorted order.
func conversations(h *enginetest.Home, e *engine.Engine) (all []string) {
	list, err := e.ListSessions(engine.ListRequest{})
	h.Check(err)
	for _, s := range list.Sessions {
		shown, err := e.ShowSession(engine.ShowRequest{ID: s.ID.String(), Mode: engine.Log})
		h.Check(err)
		var texts []string
		for i, event := range shown.Events {
			if event.Sequence != uint64(i+1) || int(s.EventCount) != len(shown.Events) {
				h.Check(fmt.Errorf("event %d of %d has the number %d of %d", i+1, len(shown.Events), event.Sequence, s.EventCount))
			}
			texts = append(texts, event.Text)
		}
		all = append(all, strings.Join(texts, " "))
	}
	slices.Sort(all)
	return all
}

func expectConversations(t *testing.T, h *enginetest.Home, want ...string) {
	t.Helper()
	if got := conversations(h, h.Engine); !slices.Equal(got, want) {
		t.Fatalf("got %q, want %q", got, want)
	}
}

func importPath(t *testing.T, h *enginetest.Home, path string) {
	_, err := h.Import(t.Context(), engine.ImportRequest{Path: path})
	h.Check(err)
}

func execute(h *enginetest.Home, path, statement string, arguments ...any) {
	path = filepath.Join(h.Dir, filepath.FromSlash(path))
	h.Check(os.MkdirAll(filepath.Dir(path), 0o700))
	db, err := sql.Open("sqlite", path)
	h.Check(err)
	defer db.Close()
	_, err = db.Exec(statement, arguments...)
	h.Check(err)
}

// cursorChat writes the stores of the chat "c", in which requests and answers alternate.
type cursorChat struct {
	t *testing.T
	h *enginetest.Home
}

func (c cursorChat) transcript(texts ...string) {
	var lines strings.Builder
	for i, text := range texts {
		fmt.Fprintf(&lines, `{"role":%q,"message":{"content":[{"type":"text","text":%q}]}}`+"\n", [...]string{"user", "assistant"}[i%2], text)
	}
	providertest.Write(c.t, c.h.Dir, ".cursor/projects/p/agent-transcripts/c/c.jsonl", lines.String())
}

func (c cursorChat) database(texts ...string) {
	const path = "Cursor/User/globalStorage/state.vscdb"
	execute(c.h, path, `CREATE TABLE IF NOT EXISTS cursorDiskKV (key TEXT UNIQUE ON CONFLICT IGNORE, value BLOB)`)
	for i, text := range texts {
		execute(c.h, path, `INSERT INTO cursorDiskKV VALUES (?, json_object('type', ?, 'text', ?, 'createdAt', ?))`,
			"bubbleId:c:"+strconv.Itoa(i), 1+i%2, text, 1767225600000+i)
	}
	importPath(c.t, c.h, filepath.Join(c.h.Dir, filepath.FromSlash(path)))
}

func TestCursorsStoresGiveOneSessionHoweverTheyGrow(t *testing.T) {
	texts := strings.Fields("ask one again two again three last done")
	for seed := range 8 {
		h := enginetest.New(t)
		chat := cursorChat{t, h}
		var inDatabase, inTranscript int
		for _, step := range rapid.SliceOfN(rapid.IntRange(0, 5), 6, 6).Example(seed) {
			if step < 3 {
				inDatabase = min(len(texts), inDatabase+1+step)
				chat.database(texts[:inDatabase]...)
			} else {
				inTranscript = min(len(texts), inTranscript+step-2)
				chat.transcript(texts[:inTranscript]...)
			}
			h.Refresh()
			expectConversations(t, h, strings.Join(texts[:max(inDatabase, inTranscript)], " "))
		}
		if report := h.Refresh(); report.Read != 0 {
			t.Errorf("another import did %+v", report)
		}
	}
}

func TestJoinedChatKeepsBothIDsAndIsForgottenWhole(t *testing.T) {
	for _, provider := range []string{"cursor", "cursor-ide"} {
		h := enginetest.New(t)
		chat, id := cursorChat{t, h}, record.SessionID(provider, "c").String()
		chat.transcript("quokka", "one", "only here", "two", "last", "done")
		h.Refresh()
		earlier := h.Find(enginetest.Query("quokka")).Results[0].EventID
		chat.database("quokka", "one", "last", "done")
		expectConversations(t, h, "quokka one only here two last done")
		if at, err := h.LocateEvent(t.Context(), earlier.Short()); err != nil || *at.EventID != h.Find(enginetest.Query("quokka")).Results[0].EventID {
			t.Errorf("the transcript's event is at %+v, %v", at, err)
		}
		_, err := h.LocateSession(t.Context(), "c", provider)
		h.Check(err)

		plan, err := h.PlanForget(t.Context(), engine.ForgetRequest{Sessions: []string{id}})
		h.Check(err)
		if len(plan.Sessions) != 1 || plan.Events != 6 || len(plan.Parts)+len(plan.Forks) > 0 {
			t.Errorf("the plan is %+v", plan)
		}
		h.Check(h.Forget(t.Context(), plan))
		chat.transcript("quokka", "one", "more")
		chat.database("quokka", "one", "last", "done", "more")
		h.Refresh()
		expectConversations(t, h)
		if files := h.Holding(h.Root(), "quokka"); len(files) > 0 {
			t.Errorf("it is still in %v", files)
		}
	}
}

func TestForgettingOneStoreKeepsOutTheOther(t *testing.T) {
	h := enginetest.New(t)
	chat := cursorChat{t, h}
	chat.transcript("quokka", "one")
	h.Refresh()
	h.Check(h.Erase(h.Engine, engine.ForgetRequest{Sessions: []string{"c"}}))
	chat.database("quokka", "one")
	expectConversations(t, h)
}

func TestJoinedChatSurvivesExportAndMerge(t *testing.T) {
	const whole = "ask one only here two last done"
	h := enginetest.New(t)
	chat := cursorChat{t, h}
	chat.transcript("ask", "one")
	h.Refresh()
	chat.database("ask", "one", "last", "done")
	chat.transcript("ask", "one", "only here", "two", "last", "done")
	h.Refresh()
	var export bytes.Buffer
	_, err := h.Export(t.Context(), engine.ExportRequest{}, &export)
	h.Check(err)
	backup, err := h.Backup(t.Context(), t.TempDir())
	h.Check(err)

	for _, transcriptFirst := range []bool{false, true} {
		for _, bringIn := range []func(*enginetest.Home){
			func(to *enginetest.Home) {
				importPath(t, to, providertest.Write(t, to.Dir, "export.jsonl", export.String()))
			},
			func(to *enginetest.Home) {
				_, err := to.ImportBackup(t.Context(), backup)
				to.Check(err)
			},
		} {
			other := enginetest.New(t)
			cursorChat{t, other}.transcript("ask", "one", "only here", "two", "last", "done")
			if transcriptFirst {
				other.Refresh()
			}
			bringIn(other)
			expectConversations(t, other, whole)
			other.Refresh()
			expectConversations(t, other, whole)
		}
	}
}

func TestALaterStoreOfOneAgentDoublesNoTurns(t *testing.T) {
	h := enginetest.New(t)
	providertest.Write(t, h.Dir, ".cursor/projects/p/agent-transcripts/c.txt", "user:\nask\nassistant:\none\n[Thinking] hmm\nuser:\nmore\n")
	const kiro = "kiro-cli/data.sqlite3"
	execute(h, kiro, `CREATE TABLE conversations (key, value); INSERT INTO conversations VALUES ('/w',
		'{"conversation_id":"k","history":[{"user":{"content":{"Prompt":{"prompt":"kiro"}}},"assistant":{"Response":{"content":"yes"}}}]}')`)
	importPath(t, h, filepath.Join(h.Dir, filepath.FromSlash(kiro)))
	h.Refresh()

	providertest.Write(t, h.Dir, ".cursor/projects/p/agent-transcripts/c.jsonl", `{"role":"user","message":{"content":"ask"}}
{"role":"assistant","message":{"content":"one"}}
{"role":"assistant","message":{"content":"two"}}
{"role":"user","message":{"content":"more"}}
`)
	providertest.Write(t, h.Dir, ".kiro/sessions/cli/k.jsonl", `{"kind":"Prompt","data":{"content":[{"kind":"text","data":"kiro"}]}}
{"kind":"AssistantMessage","data":{"content":[{"kind":"text","data":"yes"}]}}
{"kind":"Prompt","data":{"content":[{"kind":"text","data":"next"}]}}
`)
	h.Refresh()
	expectConversations(t, h, "ask one hmm two more", "kiro yes next")
}

func TestVSCodesChatAndCopilotsTranscriptAreOneSession(t *testing.T) {
	h := enginetest.New(t)
	const workspace = ".vscode-server/data/User/workspaceStorage/ab/"
	providertest.Write(t, h.Dir, workspace+"GitHub.copilot-chat/transcripts/s.jsonl", `{"type":"session.start","id":"0","data":{"sessionId":"s"}}
{"type":"user.message","id":"1","data":{"content":"ask"}}
{"type":"assistant.message","id":"2","data":{"content":"one"}}
`)
	h.Refresh()
	providertest.Write(t, h.Dir, workspace+"chatSessions/s.json", `{"sessionId":"s","requests":[
		{"requestId":"a","message":{"text":"ask"},"response":[{"value":"one"}]},
		{"requestId":"b","message":{"text":"more"},"response":[{"value":"two"}]}]}`)
	h.Refresh()
	expectConversations(t, h, "ask one more two")
}

// aiderChat returns a chat of one fixed second, in which requests and answers alternate.
func aiderChat(texts ...string) string {
	chat := "\n# aider chat started at 2026-01-01 10:00:00\n\n"
	for i, text := range texts {
		if i%2 == 0 {
			text = "#### " + text + "  "
		}
		chat += text + "\n\n"
	}
	return chat
}

func writeAider(t *testing.T, h *enginetest.Home, folder, chats string) {
	importPath(t, h, providertest.Write(t, h.Dir, folder+"/.aider.chat.history.md", chats))
}

func moveAider(t *testing.T, h *enginetest.Home, from, to string) {
	h.Check(os.Rename(filepath.Join(h.Dir, from), filepath.Join(h.Dir, to)))
	importPath(t, h, filepath.Join(h.Dir, to))
}

func TestAiderChatKeepsItsIDAndNoOthers(t *testing.T) {
	h := enginetest.New(t)
	writeAider(t, h, "a/app", aiderChat("quokka"))
	unanswered := h.Find(enginetest.Query("quokka")).Results[0].SessionID
	writeAider(t, h, "a/app", aiderChat("quokka", "first"))
	id := h.Find(enginetest.Query("first")).Results[0].SessionID
	if at, err := h.LocateSession(t.Context(), unanswered.Short(), ""); err != nil || at.ID != id {
		t.Errorf("its earlier id gives %+v, %v", at, err)
	}
	writeAider(t, h, "b/app", aiderChat("quokka", "second"))
	moveAider(t, h, "a/app", "a/renamed")
	writeAider(t, h, "a/renamed", aiderChat("quokka", "first", "more"))
	expectConversations(t, h, "quokka first more", "quokka second")
	if got := h.Find(enginetest.Query("more")).Results[0].SessionID; got != id {
		t.Errorf("its id went from %s to %s", id, got)
	}

	writeAider(t, h, "a/renamed", aiderChat("quokka", "edited", "more"))
	expectConversations(t, h, "quokka edited more", "quokka second")
	h.Check(h.Erase(h.Engine, engine.ForgetRequest{Sessions: []string{id.String()}}))
	moveAider(t, h, "a/renamed", "a/again")
	writeAider(t, h, "b/app", aiderChat("quokka", "second", "on"))
	expectConversations(t, h, "quokka second on")
}

// releasedAiderExport is how release 0.1.0 exported a chat in a folder "p".
const releasedAiderExport = `{"record_type":"manifest","schema_version":"ctx-history-jsonl-v1"}
{"record_type":"source","source_id":"aider","provider_key":"aider","source_format":"ctx-export-v1"}
{"record_type":"session","source_id":"aider","session_id":"NATIVE","started_at":"2026-01-01T10:00:00Z"}
{"record_type":"event","source_id":"aider","session_id":"NATIVE","event_index":0,"event_id":"11111111111111111111111111111111","event_type":"message","role":"user","occurred_at":"2026-01-01T10:00:00Z","payload":{"text":"quokka"}}
{"record_type":"event","source_id":"aider","session_id":"NATIVE","event_index":1,"event_id":"22222222222222222222222222222222","event_type":"message","role":"assistant","occurred_at":"2026-01-01T10:00:00Z","payload":{"text":"first"}}
`

func TestReleasedAiderIDIsAnAlias(t *testing.T) {
	const native = "2026-01-01T10:00:00-f5ee3ce1a06552ef"
	released := func() *enginetest.Home {
		h := enginetest.New(t)
		importPath(t, h, providertest.Write(t, h.Dir, "export.jsonl", strings.ReplaceAll(releasedAiderExport, "NATIVE", native)))
		return h
	}
	h := released()
	writeAider(t, h, "moved", aiderChat("quokka", "first", "more"))
	expectConversations(t, h, "quokka first more")
	for _, id := range []string{native, record.SessionID("aider", native).Short()} {
		_, err := h.ShowSession(engine.ShowRequest{ID: id})
		h.Check(err)
	}

	h = released()
	h.Check(h.Erase(h.Engine, engine.ForgetRequest{Sessions: []string{native}}))
	writeAider(t, h, "p", aiderChat("quokka", "first"))
	writeAider(t, h, "other", aiderChat("wombat", "second"))
	moveAider(t, h, "p", "q")
	expectConversations(t, h, "wombat second")
}

func TestAiderChatsFollowTheirFolder(t *testing.T) {
	h := enginetest.New(t)
	writeAider(t, h, "p", aiderChat("quokka", "one", "more", "two", "last", "three"))
	for _, move := range [][2]string{{"p", "a"}, {"a", "z"}, {"z", "p"}} {
		moveAider(t, h, move[0], move[1])
		plan, err := h.PlanForget(t.Context(), engine.ForgetRequest{Workspace: filepath.Join(h.Dir, move[1])})
		h.Check(err)
		if len(plan.Sessions) != 1 || plan.Events != 6 || len(plan.Parts) > 0 {
			t.Errorf("after the move %v the plan is %+v", move, plan.Erasure)
		}
	}
}
