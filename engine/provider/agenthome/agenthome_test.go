package agenthome

import (
	"path/filepath"
	"testing"
)

func TestCurrentFollowsTheVariable(t *testing.T) {
	for _, c := range []struct {
		folder      Folder
		value, want string
	}{
		{Claude, "", "/h/.claude"},
		{Claude, "~/work", "/h/work"},
		{ClaudeState, "", "/h"},
		{ClaudeState, "/work", "/work"},
		{Gemini, "/work", "/work/.gemini"},
		{Cursor, "/work", "/h/.cursor"},
	} {
		got := c.folder.Current("/h", func(string) string { return c.value })
		if got != filepath.FromSlash(c.want) {
			t.Errorf("%+v with %q is %s, want %s", c.folder, c.value, got, c.want)
		}
	}
}
