package tool

import (
	"strings"
	"testing"
)

func TestDiff(t *testing.T) {
	mask := strings.NewReplacer("hunter1", "*", "hunter2", "*").Replace
	for _, c := range []struct{ name, arguments, want string }{
		{"Edit", `{"file_path":"a.go","old_string":"one\ntwo\nthree","new_string":"one\n2\nthree"}`, "a.go\n one\n-two\n+2\n three"},
		{"MultiEdit", `{"file_path":"a.go","edits":[{"old_string":"a","new_string":"b"},{"old_string":"c","new_string":""}]}`, "a.go\n-a\n+b\n@@\n-c"},
		{"Write", `{"file_path":"a.go","content":"one\n\n"}`, "a.go\n+one\n+"},
		{"replace", `{"file_path":"a.go","old_string":"a","new_string":"b","instruction":"Rename it"}`, "a.go\n-a\n+b\nRename it"},
		{"Edit", `{"file_path":".env","old_string":"P=hunter1","new_string":"P=hunter2"}`, ".env\n-P=*\n+P=*"},
		{"apply_patch", "*** Begin Patch\n*** Update File: a.go\n-a\n+b\n*** End Patch", ""},
		{"TodoWrite", `{"todos":[{"content":"a task"}]}`, ""},
	} {
		if got := Diff(c.name, c.arguments, mask); got != c.want {
			t.Errorf("%s gave %q, want %q", c.arguments, got, c.want)
		}
	}
}
