package tool

import (
	"encoding/json"
	"reflect"
	"strconv"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"ctx/engine/excerpt"
)

const envelope = "*** Begin Patch\n*** Add File: a\n+one\n*** Update File: b\n*** Move to: c\n@@ f\n x\n-y\n+z\n*** Delete File: d\n*** End Patch"

func TestParse(t *testing.T) {
	replace := Call{Edits: []Edit{{Path: "a", Old: "x", New: "y"}}}
	write := Call{Edits: []Edit{{Kind: Write, Path: "a", New: "y"}}}
	patched := Call{Edits: []Edit{{Kind: Write, Path: "a", New: "one\n"}, {Path: "b", MovedTo: "c", Old: "x\ny\n", New: "x\nz\n"}, {Kind: Delete, Path: "d"}}}
	for _, c := range []struct {
		name, arguments string
		want            Call
	}{
		{"Edit", `{"file_path":"a","old_string":"x","new_string":"y"}`, replace},
		{"edit", `{"filePath":"a","oldString":"x","newString":"y"}`, replace},
		{"edit", `{"path":"a","edits":[{"oldText":"x","newText":"y"}]}`, replace},
		{"str_replace_editor", `{"command":"str_replace","path":"a","old_str":"x","new_str":"y"}`, replace},
		{"edit_file", `{"path":"a","edits":[{"oldText":"x","newText":"y"}],"dryRun":true}`, Call{}},
		{"edit", `{"path":"a","before":"x","after":"y"}`, replace},
		{"MultiEdit", `{"file_path":"a","changes":[{"old_str":"x","new_str":"y"}]}`, replace},
		{"multi_replace_file_content", `{"TargetFile":"a","ReplacementChunks":[{"TargetContent":"x","ReplacementContent":"y"}]}`, replace},
		{"edit_file", `{"target_file":"a","instructions":"i","code_edit":"y"}`, Call{Edits: []Edit{{Path: "a", New: "y"}}}},
		{"insert_edit_into_file", `{"filePath":"a","code":"y"}`, Call{Edits: []Edit{{Path: "a", New: "y"}}}},
		{"apply_file_diffs", `{"edits":[{"path":"a","content":"y"}]}`, write},
		{"fs_write", `{"command":"create","path":"a","file_text":"y"}`, write},
		{"str-replace-editor", `{"command":"str_replace","path":"a","old_str_1":"x","new_str_1":"y","old_str_start_line_number_1":1}`, replace},
		{"save-file", `{"path":"a","file_content":"y"}`, write},
		{"StrReplaceFile", `{"path":"a","edit":{"old":"x","new":"y"}}`, replace},
		{"find_and_replace_code", `{"file_path":"a","find":"x","replace":"y"}`, replace},
		{"create_file", `{"file_path":"a","initial_content":"y"}`, write},
		{"patch", `{"path":"a","patches":[{"operation":"replace","oldText":"x","newText":"y"}]}`, replace},
		{"patch", `{"path":"a","search":"x","operation":"replace","content":"y"}`, replace},
		{"file_edit_insert", `{"path":"a","insert_after":"x","content":"y"}`, Call{Edits: []Edit{{Path: "a", New: "y"}}}},
		{"edit_existing_file", `{"filepath":"a","changes":"y"}`, Call{Edits: []Edit{{Path: "a", New: "y"}}}},
		{"search_replace", `{"file_path":"a","content":"<<<<<<< SEARCH\nx\n=======\ny\n>>>>>>> REPLACE"}`, Call{Edits: []Edit{{Path: "a", Old: "x\n", New: "y\n"}}}},
		{"launch-process", `{"command":"ls","cwd":"/w","wait":true}`, Call{Commands: []Command{{"ls", "/w"}}}},
		{"create", `{"path":"a","file_text":"y"}`, write},
		{"write_to_file", `{"TargetFile":"a","CodeContent":"y"}`, write},
		{"NotebookEdit", `{"notebook_path":"a","new_source":"y"}`, Call{Edits: []Edit{{Path: "a", New: "y"}}}},
		{"TodoWrite", `{"todos":[{"content":"y"}]}`, Call{}},
		{"Read", `{"file_path":"a"}`, Call{}},
		{"apply_patch", envelope, patched},
		{"apply_patch", `{"patchText":` + strconv.Quote(envelope) + `}`, patched},
		{"apply_patch", `{"changes":{"a":{"type":"add","content":"one\n"},"b":{"type":"update","move_path":"c","unified_diff":"@@ -1,2 +1,2 @@\n x\n-y\n+z\n"},"d":{"type":"delete"}}}`, patched},
		{"apply_patch", `{"/a":{"type":"add","content":"y"}}`, Call{Edits: []Edit{{Kind: Write, Path: "/a", New: "y"}}}},
		{"patch", "--- /dev/null\n+++ b/a\n@@ -0,0 +1 @@\n+one\ndiff --git a/b b/c\n--- a/b\n+++ b/c\n@@ -1 +1 @@\n x\n-y\n+z\n--- a/d\n+++ /dev/null\n", patched},
		{"replace_in_file", `{"path":"a","diff":"------- SEARCH\nx\n=======\ny\n+++++++ REPLACE"}`, Call{Edits: []Edit{{Path: "a", Old: "x\n", New: "y\n"}}}},
		{"shell", `{"command":["/bin/bash","-lc","ls | wc"],"workdir":"/w"}`, Call{Commands: []Command{{"ls | wc", "/w"}}}},
		{"shell", `{"command":["git","commit","-m","a b"]}`, Call{Commands: []Command{{Script: "git commit -m 'a b'"}}}},
		{"run_commands", `{"commands":["ls","pwd"]}`, Call{Commands: []Command{{Script: "ls"}, {Script: "pwd"}}}},
	} {
		got := Parse(c.name, c.arguments)
		for i := range got.Edits {
			got.Edits[i].Hunk = Hunk{} // see TestHunksKeepTheirPlaceAndLastNewline
		}
		if !reflect.DeepEqual(got, c.want) && len(got.Edits)+len(c.want.Edits)+len(c.want.Commands) > 0 {
			t.Errorf("%s %s: %+v", c.name, c.arguments, got)
		}
	}
}

func TestHunksKeepTheirPlaceAndLastNewline(t *testing.T) {
	got := ParsePatch("--- a/f\n+++ b/f\n@@ -7,2 +9,2 @@ func f() {\n x\n-y\n\\ No newline at end of file\n+z\n" + envelope)
	if want := (Edit{Path: "f", Old: "x\ny", New: "x\nz\n", Hunk: Hunk{WholeLines: true, Line: 9}}); got[0] != want {
		t.Errorf("unified: %+v", got[0])
	}
	if want := (Hunk{WholeLines: true, Below: "f"}); got[2].Hunk != want {
		t.Errorf("envelope: %+v", got[2])
	}
}

func TestDescriptions(t *testing.T) {
	for _, c := range [][5]string{ // name, arguments, text, summary, paths
		{"Bash", `{"description":"Test","command":"go test\n./...","timeout":5}`, "go test\n./...\nTest", "$ go test ./...", ""},
		{"shell", `{"command":["bash","-lc","ls \"a\""]}`, `ls "a"`, `$ ls "a"`, ""},
		{"Edit", `{"old_string":"x","new_string":"\u00e9","file_path":"a/b"}`, "a/b\nx\né", "Edit a/b", "a/b"},
		{"read_files", `{"files":[{"path":"a"},"b"]}`, "a\nb", "read_files a b", "a b"},
		{"apply_patch", envelope, envelope, "apply_patch a b c d", "a b c d"},
		{"apply_patch", `{"changes":{"/a":{"type":"add","content":"y"}}}`, "/a\nadd\ny", "apply_patch /a", "/a"},
		{"login", `{"user":"me","password":"p"}`, "me\npassword=\"p\"", `login me password="p"`, ""},
		{"ExitPlanMode", `{}`, "", "ExitPlanMode", ""},
	} {
		got := [5]string{c[0], c[1], string(AppendText(nil, c[0], c[1])), excerpt.Head(Summary(c[0], c[1]), 160), strings.Join(Paths(c[0], c[1]), " ")}
		if got != c {
			t.Errorf("got %q\nnot %q", got, c)
		}
	}
	if got := Paths("shell", `{"command":["apply_patch",`+strconv.Quote(envelope)+`]}`); len(got) != 4 {
		t.Errorf("a patch given to the shell has paths %q", got)
	}
}

func TestTextHoldsEveryStringAsTheStandardDecoderReadsIt(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		values := rapid.SliceOfN(rapid.StringN(1, 20, -1), 1, 20).Draw(t, "values")
		arguments, _ := json.Marshal(map[string][]string{"items": values})
		if got := string(AppendText(nil, "x", string(arguments))); got != strings.Join(values, "\n") {
			t.Fatalf("got %q", got)
		}
	})
}

func FuzzAnyArguments(f *testing.F) {
	for _, seed := range []string{envelope, `{"command":["a","\ud83d`, `{"a":"\`, `"`, "--- \n+++ ", `{"changes":{"a":1}}`} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, arguments string) {
		Parse("exec_patch", arguments)
		Recalls("bash", arguments)
		WithoutRecalls("exec", arguments)
		ReplaceSpans(arguments, OwnOutput(arguments), "")
		if line := Summary("edit", arguments); !strings.HasPrefix(line, "edit ") {
			t.Errorf("summary %q", line)
		}
	})
}
