package rank_test

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"ctx/engine"
	"ctx/engine/enginetest"
)

var update = flag.Bool("update", false, "rewrite the expected results in testdata")

// TestCases runs the files in testdata. Each builds one history, line by line, and searches it:
//
//	session NAME             starts a session, later than all before it
//	user TEXT, assistant TEXT, injected TEXT, reasoning TEXT, title TEXT
//	run COMMAND => OUTPUT
//	steps N                  N tool calls that say nothing
//	wait DAYS
//	note NAME TEXT           \n parts its lines
//	search QUERY             expects the sessions in order, on the next line after "=>"
//	events QUERY             expects events, as SESSION#SEQUENCE
//	judge QUERY              expects the confidence
//
// In a text, "x*300" stands for 300 words that no query has. The newer of two equal matches
// wins, so a case puts its winner first: then only the rule that it names can explain the order.
func TestCases(t *testing.T) {
	paths, err := filepath.Glob(filepath.Join("testdata", "*.txt"))
	if err != nil || len(paths) == 0 {
		t.Fatal("no cases", err)
	}
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) {
			c := &script{Home: enginetest.New(t), t: t}
			data, err := os.ReadFile(path)
			c.Check(err)
			lines := strings.Split(string(data), "\n")
			for i, line := range lines {
				switch {
				case !strings.HasPrefix(line, "=>"):
					c.run(line)
				case *update:
					lines[i] = "=> " + c.answer
				case line != "=> "+c.answer:
					t.Errorf("%s:%d: %s\n got => %s\nwant %s", path, i+1, lines[i-1], c.answer, line)
				}
			}
			if *update {
				c.Check(os.WriteFile(path, []byte(strings.Join(lines, "\n")), 0o600))
			}
		})
	}
}

// script is the state of one file of cases.
type script struct {
	*enginetest.Home
	t       *testing.T
	session *enginetest.Transcript
	raws    int    // lines written by raw
	answer  string // of the last search
}

func (c *script) run(line string) {
	verb, text, _ := strings.Cut(line, " ")
	text = withFiller(text)
	switch verb {
	case "", "#":
	case "session":
		c.session = c.Transcript(text)
	case "user":
		c.session.User(text)
	case "assistant":
		c.session.Assistant(text)
	case "injected":
		c.raw("user", `"isMeta":true,`, fmt.Sprintf(`{"type":"text","text":%q}`, text))
	case "reasoning":
		c.raw("assistant", "", fmt.Sprintf(`{"type":"thinking","thinking":%q}`, text))
	case "title":
		c.session.Raw(fmt.Sprintf(`{"type":"custom-title","customTitle":%q,"sessionId":%q}`+"\n", text, c.session.ID))
	case "run":
		command, output, _ := strings.Cut(text, " => ")
		c.session.Run(command, output, true)
	case "steps":
		for range c.number(text) {
			c.session.Run("true", "fine", true)
		}
	case "wait":
		c.Wait(time.Duration(c.number(text)) * 24 * time.Hour)
	case "note":
		name, content, _ := strings.Cut(text, " ")
		_, err := c.AddNotes(c.t.Context(), engine.NoteRequest{Source: name, Content: new(strings.ReplaceAll(content, `\n`, "\n"))})
		c.Check(err)
	case "search", "events", "judge":
		c.answer = c.search(verb, text)
	default:
		c.t.Fatalf("unknown line %q", line)
	}
}

// raw appends a message that enginetest has no method for. It has its session's time.
func (c *script) raw(role, members, block string) {
	c.raws++
	c.session.Raw(fmt.Sprintf(`{"type":%q,%s"uuid":"raw%d","sessionId":%q,"message":{"role":%[1]q,"content":[%[5]s]}}`+"\n", role, members, c.raws, c.session.ID, block))
}

func (c *script) number(text string) int {
	n, err := strconv.Atoi(text)
	c.Check(err)
	return n
}

func (c *script) search(verb, query string) string {
	c.Refresh()
	resp := c.Find(engine.SearchRequest{Query: query, Events: verb == "events"})
	if verb == "judge" {
		return string(resp.Confidence)
	}
	var names []string
	for _, r := range resp.Results {
		switch {
		case r.Source != "":
			names = append(names, r.Source)
		case verb == "events":
			names = append(names, fmt.Sprintf("%s#%d", r.ProviderSessionID, r.Sequence))
		default:
			names = append(names, r.ProviderSessionID)
		}
	}
	return strings.Join(names, " ")
}

func withFiller(text string) string {
	words := strings.Split(text, " ")
	for i, word := range words {
		if n, err := strconv.Atoi(strings.TrimPrefix(word, "x*")); err == nil && strings.HasPrefix(word, "x*") {
			words[i] = strings.TrimSpace(strings.Repeat("pad ", n))
		}
	}
	return strings.Join(words, " ")
}
