package claude

import (
	"fmt"
	"strconv"
	"testing"

	"ctx/engine/provider/providertest"
	"ctx/engine/record"
)

func load(t *testing.T, lines ...string) *providertest.Archive {
	t.Helper()
	return providertest.LoadLines(t, Provider(), ".claude/projects/p/s.jsonl", lines...)
}

// line returns a line of the conversation. More is its other members, each with a comma before it.
func line(kind, id, parent, content, more string) string {
	return fmt.Sprintf(`{"type":%q,"uuid":%q,"parentUuid":%q,"sessionId":"s","message":{"content":%s}%s}`, kind, id, parent, content, more)
}

func user(id, parent, text string) string { return line("user", id, parent, strconv.Quote(text), "") }

func answer(id, parent, text string) string {
	return line("assistant", id, parent, strconv.Quote(text), "")
}

func result(id, parent, text string, failed bool, more string) string {
	return line("user", id, parent, fmt.Sprintf(`[{"type":"tool_result","tool_use_id":"t","is_error":%v,"content":%q}]`, failed, text), more)
}

func TestAReplyCountsOnceWithItsLastUsage(t *testing.T) {
	block := func(id, reply, text string, output int) string {
		return fmt.Sprintf(`{"type":"assistant","uuid":%q,"sessionId":"s","message":{"id":%q,"model":"m","content":%q,
"usage":{"input_tokens":3,"output_tokens":%d,"cache_read_input_tokens":100,"cache_creation_input_tokens":20}}}`, id, reply, text, output)
	}
	a := load(t, block("1", "a", "One.", 1), result("2", "1", "ok", false, ""), block("3", "b", "Another.", 5), block("4", "a", "Two.", 40),
		block("5", "c", " ", 7), block("6", "d", "After an empty one.", 2))
	if first := a.One("One."); first.Model != "m" || first.Tokens != (record.Tokens{Input: 3, Output: 40, CacheRead: 100, CacheWrite: 20}) {
		t.Errorf("%+v", first)
	}
	if want := (record.Tokens{Input: 12, Output: 54, CacheRead: 400, CacheWrite: 80}); a.Tokens() != want {
		t.Errorf("got %+v, want %+v", a.Tokens(), want)
	}
}

func TestRewinds(t *testing.T) {
	const leaf = `{"type":"last-prompt","leafUuid":"4"}`
	for name, c := range map[string]struct{ next, want []string }{
		"to an answer":               {[]string{user("5", "2", "Third")}, []string{"Second", "Two"}},
		"to the start":               {[]string{leaf, user("5", "", "Third")}, []string{"First", "One", "Second", "Two"}},
		"no parent given":            {[]string{user("5", "", "Third")}, nil},
		"a parent that is not there": {[]string{user("5", "gone", "Third")}, nil},
		"within the last turn":       {[]string{user("5", "3", "Third")}, nil},
		"a parallel call's result":   {[]string{result("5", "2", "ok", false, "")}, nil},
		"an early version's command": {[]string{user("5", "1", "<bash-input>ls</bash-input>")}, nil},
		"across a compaction": {
			[]string{`{"type":"system","uuid":"5","parentUuid":null,"logicalParentUuid":"4"}`, user("6", "2", "Third")}, []string{"Second", "Two"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			start := []string{user("1", "", "First"), answer("2", "1", "One"), user("3", "2", "Second"), answer("4", "3", "Two")}
			providertest.WantTexts(t, load(t, append(start, c.next...)...).Abandoned(), c.want...)
		})
	}
}

func TestAPromptTypedMidTurnIsKeptOnce(t *testing.T) {
	operation := func(name, more string) string {
		return fmt.Sprintf(`{"type":"queue-operation","operation":%q,"sessionId":"s","timestamp":"2026-01-01T10:00:00Z"%s}`, name, more)
	}
	const text, attachment = `,"content":"Hurry"`, `{"type":"attachment","uuid":"q","sessionId":"s","attachment":{"type":"queued_command","prompt":"Hurry"}}`
	enqueue, reply := operation("enqueue", text), answer("2", "1", "Done")
	for name, c := range map[string]struct{ lines, want []string }{
		"absorbed":         {[]string{enqueue, operation("remove", text+`,"reason":"absorbed_mid_turn"`), reply}, []string{"Hurry"}},
		"removed, unnamed": {[]string{enqueue, operation("remove", ""), reply}, []string{"Hurry"}},
		"also attached":    {[]string{enqueue, operation("remove", ""), attachment, reply}, []string{"Hurry"}},
		"the next turn":    {[]string{enqueue, operation("dequeue", ""), user("1", "", "Hurry"), reply}, []string{"Hurry"}},
		"taken back":       {[]string{enqueue, operation("popAll", text), operation("remove", ""), reply}, nil},
		"a notification":   {[]string{operation("enqueue", `,"content":"<task-notification>x</task-notification>"`), operation("remove", ""), reply}, nil},
	} {
		t.Run(name, func(t *testing.T) { providertest.WantTexts(t, load(t, c.lines...).Typed(), c.want...) })
	}
}

func TestWhoSpoke(t *testing.T) {
	const refused = "The user doesn't want to proceed with this tool use. To tell you how to proceed, the user said:\n"
	for name, c := range map[string]struct {
		line string
		want []string
	}{
		"a refusal's feedback":   {result("1", "", refused+"Use lemons\n\nNote: The user's next message may…", true, ""), []string{"Use lemons"}},
		"output that quotes one": {result("1", "", refused+"Use lemons", false, ""), nil},
		"a request to clarify":   {result("1", "", refused+"The user wants to clarify these questions.\n Ask them.", true, ""), nil},
		"answers": {
			result("1", "", "Answered.", false, `,"toolUseResult":{"questions":[],"answers":{"Acid?":"Citric"},"annotations":{"Acid?":{"notes":"cheap"}}}`),
			[]string{"Citric\ncheap"},
		},
		"answers in a sentence":  {result("1", "", `User has answered your questions: "A?"="Yes", "B?"="No". Go on.`, false, ""), []string{"Yes\nNo"}},
		"an unknown wrapper":     {user("1", "", `<teammate-message from="a">Done</teammate-message>`), nil},
		"an element as typed":    {line("user", "1", "", `"<my-app></my-app>"`, `,"origin":{"kind":"human"}`), []string{"<my-app></my-app>"}},
		"a prompt in tags":       {user("1", "", "<my_task>Boil</my_task>"), []string{"<my_task>Boil</my_task>"}},
		"an unknown origin":      {line("user", "1", "", `"Wake up"`, `,"origin":{"kind":"timer"}`), nil},
		"an editor's own blocks": {line("user", "1", "", `[{"type":"text","text":"<open_tabs>a</open_tabs>"},{"type":"text","text":"Boil"}]`, ""), []string{"Boil"}},
		"bookkeeping":            {`{"type":"call-started","name":"Bash"}`, nil},
		"more bookkeeping":       {`{"type":"api-request-route"}`, nil},
	} {
		t.Run(name, func(t *testing.T) { providertest.WantTexts(t, load(t, c.line).Typed(), c.want...) })
	}
}
