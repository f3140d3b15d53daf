package bench

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

const (
	mb = 1 << 20
	gb = 1 << 30
)

func trials() []trial {
	return slices.Concat(logTrials(), documentTrials(), noteTrials(), requestTrials())
}

func importing(name string, given func(*testing.B, store), says string) trial {
	return trial{name: name, given: given, args: []string{"import"}, then: []string{"status"}, says: says}
}

func (t trial) within(peakMB float64) trial {
	t.peak = peakMB
	return t
}

const (
	tooDeep = `nested more than 10,000 deep`
	logPath = ".claude/projects/p/s.jsonl"
	message = `{"type":"user","sessionId":"s","uuid":"%s","message":{"content":%s}}` + "\n"
)

// amid is a transcript of three messages, the second of which is c inside a frame.
func amid(frame string, c content) content {
	return inside(fmt.Sprintf(message+message+message, "1", `"before"`, "2", frame, "3", `"after"`), c)
}

func logTrials() []trial {
	const (
		image   = `{"type":"image","source":{"type":"base64","data":"<_>"}}`
		input   = `[{"type":"tool_use","id":"t","name":"n","input":<_>}]`
		expands = `expands to more than 1000 times`
		whole   = `3 events`
		cut     = `3 events.*line longer than 32 MB`
		passed  = `2 events.*line longer than 32 MB`
	)
	line := func(name, frame string, c content, says string) trial {
		return importing(name, file(logPath, amid(frame, c)), says)
	}
	return []trial{
		line("line/under/text", `"<_>"`, prose(31*mb), whole),
		line("line/under/distinct-words", `"<_>"`, numbered("w%x ", 31*mb), whole),
		line("line/under/distinct-letters", `"<_>"`, scrambled('a', 26, " ", 31*mb), whole),
		line("line/under/distinct-pairs", `"<_>"`, scrambled('一', 20_000, "", 31*mb), whole),
		line("line/under/one-word", `"<_>"`, repeated("a", 31*mb), whole),
		line("line/under/values", input, inside("[<_>0]", repeated("0,", 30*mb)), whole),
		line("line/under/keys", input, inside(`{<_>"k":0}`, numbered(`"k%d":0,`, 31*mb)), whole),
		line("line/past/blocks", `[<_>"a"]`, repeated(`"a",`, 31*mb), `more than 100,000 events`),
		line("line/under/images", `[{"type":"tool_result","content":[<_>"a"]}]`, repeated(`{"type":"image"},`, 31*mb), whole),
		line("line/under/damaged", `<_>`, inside(strings.Repeat(`{"a":`, 100)+"[<_>", repeated("0,", 30*mb)), `2 events.*damaged line`).within(600),
		line("line/past/image", "["+image+"]", repeated("QUJD", 3*gb), cut),
		line("line/past/images", `[<_>"a"]`, repeated(strings.Replace(image, "<_>", strings.Repeat("QUJD", mb/4), 1)+",", 3*gb), `line longer than 32 MB`),
		line("line/past/text", `"<_>"`, prose(3*gb), cut),
		line("line/past/values", input, inside("[<_>0]", repeated("0,", 3*gb)), passed),
		line("line/past/keys", input, inside(`{<_>"k":0}`, repeated(`"key":0,`, 3*gb)), passed),
		line("nesting/under/log", input, nested(9990), whole),
		line("nesting/past/log", input, nested(10_000_000), `2 events.*`+tooDeep),
		importing("damaged/past", file(logPath, amid("0}}\n<_>", numbered("damaged line %d\n", 200*mb))), `damaged line \(\d{7}`),
		importing("zstd/text", file(logPath+".zst", compressed(amid(`"<_>"`, repeated("a b ", 10*gb)))), expands),
		importing("zstd/newlines", file(logPath+".zst", compressed(amid("\"a\"}}\n<_>{\"type\":\"mode\",\"a\":{\"b\":0", repeated("\n", 10*gb)))), expands),
		importing("sources/pipes-and-loops", shell(`cd .claude/projects/p; mkfifo pipe.jsonl; ln -s loop.jsonl loop.jsonl; ln -s .. up; ln -s /dev/zero zero.jsonl`,
			file(logPath, amid(`"<_>"`, prose(mb)))), `3 events.*too many levels of symbolic links`),
	}
}

func documentTrials() []trial {
	const (
		path     = ".continue/sessions/s.json"
		turn     = `{"message":{"role":"user","content":"%s"}}`
		tooLarge = `larger than the limit of 256 MB`
		declared = `{"record_type":"manifest","schema_version":"ctx-history-jsonl-v1"}
{"record_type":"source","source_id":"a","provider_key":"a","source_format":"a"}
{"record_type":"session","source_id":"a","session_id":"s"}
`
		event = `{"record_type":"event","source_id":"a","session_id":"s","event_index":%s,"payload":%s}` + "\n"
	)
	history := func(c content) content {
		return inside(`{"sessionId":"s","workspaceDirectory":"/w","history":[<_>`+fmt.Sprintf(turn, "last")+`]}`, c)
	}
	turns := func(size int64) content {
		return history(numbered(fmt.Sprintf(turn, "%d "+words()[:2000])+",", size))
	}
	interchange := func(name string, events content, says string) trial {
		t := importing(name, file("a.ctx.jsonl", inside(declared+"<_>"+fmt.Sprintf(event, "999999999", `"last"`), events)), says)
		t.args = []string{"import", "--path", "a.ctx.jsonl"}
		return t
	}
	payload := func(c content) content { return inside(fmt.Sprintf(event, "0", "<_>"), c) }
	text := func(size int64) content { return inside(`[{"type":"text","text":"<_>"}]`, prose(size)) }
	return []trial{
		importing("document/under/messages", file(path, turns(255*mb)), `1\d\d,\d+ events`).within(700),
		importing("document/under/text", file(path, history(inside(fmt.Sprintf(turn, "<_>")+",", prose(255*mb)))), `2 events.*longer than 32 MB`).within(600),
		importing("document/under/parts", file(path, history(inside(`{"message":{"role":"user","content":[<_>"a"]}},`,
			repeated(`{"type":"text","text":"one of many parts"},`, 31*mb)))), `2 events`),
		importing("document/past/values", file(path, history(repeated("0,", 255*mb))), `16 million values`).within(600),
		importing("document/past/bytes", file(path, turns(257*mb)), tooLarge),
		importing("zstd/document", file(path+".zst", compressed(history(repeated(" ", 10*gb)))), tooLarge),
		importing("nesting/past/document", file(path, history(inside("<_>,", nested(10_000_000)))), tooDeep),
		importing("cell/under", cell(text(255*mb)), `3 events.*longer than 32 MB`).within(800),
		importing("cell/past", cell(text(900*mb)), `2 events.*256 MB`),
		importing("nesting/past/cell", cell(nested(10_000_000)), `2 events.*`+tooDeep),
		interchange("interchange/events", numbered(fmt.Sprintf(event, "%d", `"a b"`), 100*mb), `1,\d+,\d+ events`),
		interchange("line/past/interchange", payload(inside(`"<_>"`, prose(gb))), `2 events.*line longer than 32 MB`),
		interchange("nesting/past/interchange", payload(nested(10_000_000)), `1 event .*`+tooDeep),
	}
}

func noteTrials() []trial {
	const kept, tooLarge = `Indexed`, `larger than the limit of 128 MiB`
	note := func(name, path string, c content, says string) trial {
		return trial{name: name, given: file(path, c), args: []string{"notes", "add", path}, says: says}
	}
	pasted := []string{"notes", "add", "-"}
	return []trial{
		note("note/under/text", "a.md", prose(127*mb), kept),
		note("note/under/headings", "a.md", numbered("# %d\na\n", 127*mb), kept),
		note("note/under/values", "a.json", inside("[<_>0]", repeated("0,", 127*mb)), kept).within(700),
		note("note/under/source", "a.go", numbered("func f%d() {}\n", 127*mb), kept),
		note("note/past/file", "a.md", prose(gb), tooLarge),
		{name: "note/under/stdin", stdin: prose(127 * mb), args: pasted, says: kept, peak: 600},
		{name: "note/past/stdin", stdin: prose(100 * gb), args: pasted, says: tooLarge},
		{name: "note/pipe", given: shell(`mkfifo a.md`), args: []string{"notes", "add", "a.md"}, says: `not a regular file`},
		{
			name: "note/pipes-and-loops", given: shell(`mkdir d; cd d; git init -q; echo a > a.md; mkfifo b.md .gitignore; ln -s c.md c.md; ln -s . e`),
			args: []string{"notes", "add", "d", "--follow-symlinks"}, says: kept,
		},
		note("nesting/past/json-note", "a.json", nested(10_000_000), kept),
		note("nesting/past/markdown-quotes", "a.md", repeated("> - [", 20*mb), kept),
		note("nesting/past/markdown-fences", "a.md", repeated("````a\n```b\n", 20*mb), kept),
		note("nesting/past/yaml-note", "a.yaml", repeated("- a: {", 20*mb), kept),
		note("nesting/past/source-note", "a.ts", repeated("class A {\n", 20*mb), kept),
	}
}

func requestTrials() []trial {
	history := shell(`"$0" import`, file(logPath, numbered(fmt.Sprintf(message, "%[1]d", `"%[1]d `+words()[:500]+`"`), 64*mb)))
	query := func(name, says string, args ...string) trial {
		return trial{name: name, given: history, args: append([]string{"search"}, args...), says: says}
	}
	mcp := func(name, tool string, arguments content, says string) trial {
		return trial{name: name, args: []string{"mcp", "serve"}, says: says, waits: true, stdin: inside(
			`{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":"2025-06-18"}}`+"\n"+
				`{"jsonrpc":"2.0","id":2,"method":"tools/call","params":{"name":"`+tool+`","arguments":<_>}}`+"\n", arguments)}
	}
	blame := func(name string, c content, says string) trial {
		const commit = `git init -q; git add a.txt; git -c user.name=a -c user.email=a@example.com commit -qm a`
		return trial{name: name, given: shell(commit, file("a.txt", c)), args: []string{"blame", "file", "a.txt"}, says: says}
	}
	settings := func(name string, given func(*testing.B, store), says string) trial {
		return trial{name: name, given: given, args: []string{"status"}, says: says}
	}
	const found, config = `1\. `, ".ctx/config.toml"
	all, forget := strings.Fields(words()[:100_000]), []string{"forget", "--text-from-stdin", "--yes"}
	var phrases, terms []string
	for i := range 5000 {
		phrases, terms = append(phrases, `"`+all[i%120]+" "+all[i%119]+`"`), append(terms, "--term", all[i])
	}
	return []trial{
		query("query/under/one-word", `No results`, strings.Repeat("q", 65_000)),
		query("query/under/one-identifier", `No results|`+found, strings.Join(all[:12_000], "_")),
		query("query/under/words", found, all[:1024]...),
		query("query/under/phrases", found, phrases[:512]...),
		query("query/past/words", `first 1,024 words`, all[:12_000]...),
		query("query/past/phrases", `first 1,024 words`, phrases...),
		query("query/past/terms", `first 1,024 words`, terms...),
		query("query/past/bytes", `the limit is 65536`, slices.Repeat(all, 4)...),
		query("results/under", `"returned": ?100000`, all[0], "--events", "--limit", "100000", "--json"),
		query("results/past", `100,?000`, all[0], "--limit", "2000000000"),
		{name: "forget/under", given: history, stdin: inside(words()[:65_000]), args: forget, says: `Erased|nothing|Nothing`},
		{name: "forget/past/text", stdin: prose(100 * gb), args: forget, says: `at most 65536 bytes`},
		{name: "forget/past/padded", stdin: inside("text<_>more", repeated(" ", mb)), args: forget, says: `at most 65536 bytes`},
		mcp("mcp/under/text", "ctx_index", inside(`{"content":"<_>"}`, prose(63*mb)), `Indexed`).within(700),
		mcp("mcp/past/values", "search", inside(`{"term":[<_>0]}`, repeated("0,", 63*mb)), `100,000 values`),
		mcp("mcp/past/text", "ctx_index", inside(`{"content":"<_>"}`, prose(3*gb)), `"id":2.*may have 64 MiB`),
		mcp("nesting/past/mcp", "search", inside(`{"term":<_>}`, nested(10_000_000)), `10,000 levels`),
		blame("blame/under", numbered("line %d of a rather long file\n", 31*mb), `no recorded edit`),
		blame("blame/past/lines", repeated("\n", 31*mb), `a million lines`),
		blame("blame/past/bytes", prose(256*mb), `too large to blame`),
		settings("config/under", file(config, inside("[import]\nexclude = [<_>]", numbered("\"p%d\",\n", 255<<10))), `0 events`),
		settings("config/past", file(config, repeated("# a\n", 2*gb)), `larger than`),
		settings("config/endless", shell("ln -s /dev/zero "+config), `not a regular file`),
		settings("config/pipe", shell("mkfifo "+config), `not a regular file`),
		settings("nesting/past/config", file(config, inside("a = <_>", nested(120_000))), `config.toml:1`),
	}
}
