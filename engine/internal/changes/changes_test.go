package changes_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"ctx/engine"
	"ctx/engine/enginetest"
)

// session writes a Claude Code transcript.
type session struct{ *enginetest.Transcript }

func (s session) path(name string) string { return s.Cwd + "/" + name }

// read shows lines of the file "f" as Claude Code does. A limit of 0 is none.
func (s session) read(text string, first, limit int) session {
	arguments := map[string]string{"file_path": s.path("f")}
	lines := strings.Split(strings.ReplaceAll(text, "\r\n", "\n"), "\n")[first-1:]
	if limit > 0 {
		arguments["offset"], arguments["limit"] = fmt.Sprint(first), fmt.Sprint(limit)
		lines = lines[:min(limit, len(lines))]
	}
	for i := range lines {
		lines[i] = fmt.Sprintf("%d\t%s", first+i, lines[i])
	}
	s.Call("Read", arguments).Result(strings.Join(lines, "\n"), true)
	return s
}

func (s session) create(name, text string) session {
	s.Call("Write", map[string]string{"file_path": s.path(name), "content": text}).Result("File created successfully at: "+s.path(name), true)
	return s
}

func (s session) tryEdit(name, old, replacement string, everywhere, ok bool) session {
	arguments := map[string]string{"file_path": s.path(name), "old_string": old, "new_string": replacement, "replace_all": fmt.Sprint(everywhere)}
	s.Call("Edit", arguments).Result("The file has been updated.", ok)
	return s
}

func (s session) edit(old, replacement string) session {
	return s.tryEdit("f", old, replacement, false, true)
}

func (s session) run(command string) session {
	s.Run(command, "", true)
	return s
}

const letters = "a\nb\nc\nd\ne\nf\ng\nh\n"

func TestRecover(t *testing.T) {
	const token = "ghp_" + "aB3dE5gH7jK9mN1pQ3sT5vW7yZ9bC1dE3fG5"
	for name, c := range map[string]struct {
		do          func(session)
		text, doubt string
	}{
		"write and edit":            {func(s session) { s.create("f", "a\nb\n").edit("b", "c") }, "a\nc\n", ""},
		"no final newline":          {func(s session) { s.read("a\nb", 1, 0).edit("a", "x") }, "x\nb", ""},
		"a failed edit":             {func(s session) { s.create("f", "a\n").tryEdit("f", "a", "b", false, false) }, "a\n", ""},
		"replace all":               {func(s session) { s.create("f", "a a\nb\na\n").tryEdit("f", "a", "x", true, true) }, "x x\nb\nx\n", ""},
		"deleting a line's text":    {func(s session) { s.create("f", "a\nb\n").edit("a", "") }, "b\n", ""},
		"CRLF":                      {func(s session) { s.create("f", "a\r\nb\r\n").read("a\nb\n", 1, 0).edit("a\nb", "x\ny") }, "x\r\ny\r\n", ""},
		"numbers in the text":       {func(s session) { s.read("1\tx\n2\ty\n", 1, 0) }, "1\tx\n2\ty\n", ""},
		"two pages":                 {func(s session) { s.read(letters, 1, 4).edit("b\n", "").read(letters[2:], 4, 99) }, "a\n" + letters[4:], ""},
		"one page":                  {func(s session) { s.read(letters, 3, 1) }, "[… lines that were not recorded …]\nc\n[… lines that were not recorded …]\n", "only parts"},
		"a line that was cut":       {func(s session) { s.read("a\n"+strings.Repeat("x", 2000)+"\n", 1, 0) }, "a\n[… lines that were not recorded …]\n", "only parts"},
		"here-document":             {func(s session) { s.run("cat > f <<'E'\n$a\nE\necho b >> f") }, "$a\nb\n", ""},
		"expansion":                 {func(s session) { s.create("f", "a\n").run("echo $USER > f") }, "a\n", "changed later"},
		"sed in place":              {func(s session) { s.create("f", "a\n").run("sed -i s/a/b/ f") }, "a\n", "changed later"},
		"sed, then read":            {func(s session) { s.create("f", "a\n").run("sed -i s/a/b/ f").read("b\n", 1, 0) }, "b\n", ""},
		"a script":                  {func(s session) { s.create("f", "a\n").run("python3 - <<'E'\nopen('f','w')\nE") }, "a\n", "a command may"},
		"a formatter":               {func(s session) { s.create("f", "a\n").run("npm run format") }, "a\n", "a formatter"},
		"a checkout":                {func(s session) { s.create("f", "a\n").run("git checkout main") }, "a\n", "a formatter"},
		"a pull request's checkout": {func(s session) { s.create("f", "a\n").run("gh pr checkout 7") }, "a\n", "a formatter"},
		"prettier -w":               {func(s session) { s.create("f", "a\n").run("npx prettier -w .") }, "a\n", "a formatter"},
		"awk in place":              {func(s session) { s.create("f", "a\n").run("awk -i inplace '{print 1}' f") }, "a\n", "a command may"},
		"sed with a backup":         {func(s session) { s.create("f", "a\n").run("sed --in-place=.old s/a/b/ f") }, "a\n", "changed later"},
		"harmless commands": {func(s session) {
			s.create("f", "a\n").run("cat f; go test ./... && git checkout -b x && git commit -am format")
		}, "a\n", ""},
		"a refused command": {func(s session) {
			s.create("f", "a\n").Run("echo b > f", "The user doesn't want to proceed with this tool use.", false)
		}, "a\n", ""},
		"deleted":               {func(s session) { s.create("f", "a\n").run("rm -rf .") }, "a\n", ""},
		"moved here":            {func(s session) { s.create("g", "a\n").run("git mv g f").edit("a", "b") }, "b\n", ""},
		"moved away":            {func(s session) { s.create("f", "a\n").run("mv f g") }, "a\n", ""},
		"changed by the person": {func(s session) { s.create("f", "a\n").edit("theirs", "b") }, "a\n", "does not show"},
		"an edit with no result": {func(s session) {
			s.create("f", "a\n").Call("Edit", map[string]string{"file_path": s.path("f"), "old_string": "a", "new_string": "b"})
		}, "a\n", "whether an edit succeeded"},
		"a credential": {func(s session) { s.create("f", token+"\n") }, "[REDACTED]\n", "masked"},
		"Windows":      {func(s session) { session{s.In("C:/work")}.read("a\n", 1, 0) }, "a\r\n", "line endings"},
	} {
		t.Run(name, func(t *testing.T) {
			h := enginetest.New(t)
			c.do(session{h.Transcript("s").User("go")})
			got, err := h.Recover(t.Context(), engine.RecoverRequest{Path: "f", Refresh: "wait"})
			h.Check(err)
			if got.Text != c.text || got.Complete != (c.doubt == "") || !strings.Contains(fmt.Sprint(got.Doubts), c.doubt) {
				t.Errorf("got %q with %q", got.Text, got.Doubts)
			}
		})
	}
}

func TestRecoverAcrossSessions(t *testing.T) {
	h := enginetest.New(t)
	session{h.Transcript("first")}.create("f", "a\nb\n")
	session{h.Transcript("second")}.edit("b", "c")
	session{h.Transcript("other").In("/work/other")}.create("f", "x\n")
	h.Refresh()
	if _, err := h.Recover(t.Context(), engine.RecoverRequest{Path: "f"}); err == nil || !strings.Contains(err.Error(), "/work/other/f, /work/project/f") {
		t.Errorf("two projects have the file: %v", err)
	}
	got, err := h.Recover(t.Context(), engine.RecoverRequest{Path: "project/f"})
	if err != nil || got.Text != "a\nc\n" || got.Complete {
		t.Errorf("anyone may have changed it between the sessions: %+v, %v", got, err)
	}
	got, err = h.Recover(t.Context(), engine.RecoverRequest{Path: "f", Session: "first"})
	if err != nil || got.Text != "a\nb\n" || !got.Complete {
		t.Errorf("as the first left it: %+v, %v", got, err)
	}
}

func TestRecoverKeepsToTheProject(t *testing.T) {
	h := enginetest.New(t)
	shop, blog := filepath.ToSlash(h.Repository("shop", "")), filepath.ToSlash(h.Repository("blog", ""))
	session{h.Transcript("shop").In(shop)}.create("cart/f", "shop\n")
	session{h.Transcript("blog").In(blog)}.create("post/f", "blog\n").create("go.mod", "module blog\n")
	h.Refresh()
	inShop := h.Open(engine.Options{Dir: shop})
	if got, err := inShop.Recover(t.Context(), engine.RecoverRequest{Path: "f"}); err != nil || got.Text != "shop\n" {
		t.Errorf("this project has one such file: %+v, %v", got, err)
	}
	for _, e := range []*engine.Engine{inShop, h.Open(engine.Options{Dir: h.Repository("new", "")})} {
		if got, err := e.Recover(t.Context(), engine.RecoverRequest{Path: "go.mod"}); err == nil || !strings.Contains(err.Error(), "blog/go.mod") {
			t.Errorf("only another project has it: %+v, %v", got, err)
		}
	}
	for _, req := range []engine.RecoverRequest{{Path: blog + "/go.mod"}, {Path: "go.mod", Session: "blog"}} {
		if got, err := inShop.Recover(t.Context(), req); err != nil || got.Text != "module blog\n" {
			t.Errorf("%+v gives %+v, %v", req, got, err)
		}
	}
}

func TestForgottenTextIsNeverExact(t *testing.T) {
	h := enginetest.New(t)
	session{h.Transcript("s")}.create("f", "for Jane Roe\n")
	h.Refresh()
	h.Check(h.Erase(h.Engine, engine.ForgetRequest{Text: "Jane Roe"}))
	got, err := h.Recover(t.Context(), engine.RecoverRequest{Path: "f"})
	h.Check(err)
	changes, err := h.Changes(t.Context(), engine.ChangesRequest{Session: "s", Patch: true})
	h.Check(err)
	if got.Complete || changes.Complete || strings.Contains(changes.Patch, "\n+for") {
		t.Errorf("%+v\n%s", got, changes.Patch)
	}
}

// apply runs git apply on some files, and returns what they then hold.
func apply(h *enginetest.Home, patch string, files map[string]string) map[string]string {
	dir := filepath.Join(h.Dir, "apply")
	h.Check(os.RemoveAll(dir))
	h.Check(os.Mkdir(dir, 0o700))
	h.Check(os.WriteFile(dir+".patch", []byte(patch), 0o600))
	for name, text := range files {
		h.Check(os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600))
	}
	h.Git(dir, "apply", "--allow-empty", dir+".patch")
	after := map[string]string{}
	for _, path := range h.Files(dir) {
		text, err := os.ReadFile(path)
		h.Check(err)
		after[filepath.Base(path)] = string(text)
	}
	return after
}

func TestPatches(t *testing.T) {
	type files = map[string]string
	const envelope = "apply_patch <<'E'\n*** Begin Patch\n*** Update File: f\n@@\n c\n-d\n+x\n e\n*** End Patch\nE"
	for name, c := range map[string]struct {
		do      func(session)
		after   files
		summary string
	}{
		"part of a line in part of a file": {
			func(s session) { s.read(letters, 3, 4).edit("d", "d1\nd2") },
			files{"f": "a\nb\nc\nd1\nd2\ne\nf\ng\nh\n"}, "modified f +2 -1 true",
		},
		"a hunk with no line numbers": {func(s session) { s.run(envelope) }, files{"f": strings.Replace(letters, "d", "x", 1)}, "modified f +1 -1 false"},
		"an edit that was never seen": {func(s session) { s.edit("d", "x") }, files{"f": letters}, "modified f +1 -1 false"},
		"appended":                    {func(s session) { s.run("echo i >> f") }, files{"f": letters + "i\n"}, "modified f +1 -0 false"},
		"changed back":                {func(s session) { s.read(letters, 1, 0).edit("d", "x").edit("x", "d") }, files{"f": letters}, ""},
		"made and removed":            {func(s session) { s.create("g", "a\n").run("rm g") }, files{"f": letters}, ""},
		"deleted":                     {func(s session) { s.read(letters, 1, 0).run("rm f") }, files{}, "deleted f +0 -8 true"},
		"deleted unseen":              {func(s session) { s.run("rm f") }, files{"f": letters}, "deleted f +0 -0 false"},
		"moved":                       {func(s session) { s.run("mv f g.txt") }, files{"f": letters}, "renamed g.txt +0 -0 false"},
		"moved and edited": {
			func(s session) { s.read(letters, 1, 0).edit("h\n", "h").run("mv f 'g \"h'") },
			files{`g "h`: strings.TrimSuffix(letters, "\n")}, `renamed g "h +1 -1 true`,
		},
		"formatted and read again": {
			func(s session) { s.read(letters, 1, 0).edit("d", "x").run("make fmt").read("z\n", 1, 0) },
			files{"f": "z\n"}, "modified f +1 -8 true",
		},
		"empty and CRLF files": {
			func(s session) { s.create("e", "").create("g", "a\r\n") },
			files{"f": letters, "e": "", "g": "a\r\n"}, "added e +0 -0 true added g +1 -0 true",
		},
		"added, and edited after a command": {
			func(s session) { s.create("g", "a\nb\n").run("sed -i s/a/x/ g").tryEdit("g", "b", "c", false, true) },
			files{"f": letters, "g": "a\nb\n"}, "added g +2 -0 false",
		},
		"outside": {func(s session) { s.create("../x", "a\n") }, files{"f": letters}, "added /work/x +1 -0 false"},
	} {
		t.Run(name, func(t *testing.T) {
			h := enginetest.New(t)
			c.do(session{h.Transcript("s").User("go")})
			got, err := h.Changes(t.Context(), engine.ChangesRequest{Session: "s", Patch: true, Refresh: "wait"})
			h.Check(err)
			var summary []string
			for _, f := range got.Files {
				summary = append(summary, fmt.Sprintf("%s %s +%d -%d %v", f.Status, f.Path, f.Added, f.Removed, f.Complete))
			}
			after := apply(h, got.Patch, files{"f": letters})
			if strings.Join(summary, " ") != c.summary || fmt.Sprintf("%q", after) != fmt.Sprintf("%q", c.after) {
				t.Errorf("%q gives %q:\n%s", summary, after, got.Patch)
			}
		})
	}
}

func TestCommandsThatMayChangeUnlistedFiles(t *testing.T) {
	h := enginetest.New(t)
	session{h.Transcript("s")}.run("go test ./...").run("npm run format").run("python3 -c \"open('x','w').write('y')\"")
	got, err := h.Changes(t.Context(), engine.ChangesRequest{Session: "s", Refresh: "wait"})
	if err != nil || got.Complete || len(got.Unfollowed) != 2 {
		t.Errorf("%+v, %v", got, err)
	}
}

// Claude Code's lines here have what the helpers above leave out: parents, and the file before an edit.
func TestRewindsAndRecordedSizes(t *testing.T) {
	const (
		write  = `[{"type":"tool_use","id":"w","name":"Write","input":{"file_path":"/w/f","content":"é\t\n"}}]`
		edit   = `[{"type":"tool_use","id":"e","name":"Edit","input":{"file_path":"/w/f","old_string":"é","new_string":"b"}}]`
		result = `[{"type":"tool_result","tool_use_id":"%s","content":"File created"}]`
	)
	line := func(id, parent int, role, content, extra string) string {
		return fmt.Sprintf(`{"type":%q,"uuid":"u%d","parentUuid":"u%d","sessionId":"s","cwd":"/w","timestamp":"2026-03-01T10:00:0%dZ","message":{"role":%q,"content":%s}%s}`+"\n",
			role, id, parent, id, role, content, extra)
	}
	for _, c := range []struct{ before, then, doubt string }{
		{`é\t\n`, "", ""},
		{`é\t\nmore\n`, "", "does not show"},
		{`é\t\n`, line(9, 4, "user", `"Another way"`, ""), "rewound"},
	} {
		h := enginetest.New(t)
		h.Transcript("s").Raw(line(1, 0, "user", `"Write it"`, "") + line(2, 1, "assistant", write, "") + line(3, 2, "user", fmt.Sprintf(result, "w"), "") +
			line(4, 3, "assistant", `"Done"`, "") + line(5, 4, "user", `"Edit it"`, "") + line(6, 5, "assistant", edit, "") +
			line(7, 6, "user", fmt.Sprintf(result, "e"), `,"toolUseResult":{"originalFile":"`+c.before+`"}`) + c.then)
		got, err := h.Recover(t.Context(), engine.RecoverRequest{Path: "/w/f", Refresh: "wait"})
		if err != nil || got.Text != "b\t\n" || got.Complete != (c.doubt == "") || !strings.Contains(fmt.Sprint(got.Doubts), c.doubt) {
			t.Errorf("%+v gives %+v, %v", c, got, err)
		}
	}
}
