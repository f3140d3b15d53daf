package facts

import (
	"bytes"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestFactBytes(t *testing.T) {
	f := Fact{Citation: Citation{1, 2, 3}, Kind: Edited, Flags: WholeFile, Start: 4, End: 300, Folder: "/a", Path: "/a/b", Lines: Lines{}.With(LineOf("x") | HunkStart)}
	want := "\x01\x01\x01\x02\x03\x04\xac\x02\x00\x00" + "\x02/a\x04/a/b\x00\x00" + "\x08x\x00\x00\x00\x00\x00\x01\x20\x00\x00"
	if got := f.append(nil); string(got) != want {
		t.Errorf("got %q", got)
	}
}

func FuzzDecodeFact(f *testing.F) {
	f.Add((&Fact{Kind: Committed, Name: "1234567", Lines: Lines{}.With(7)}).append(nil))
	f.Fuzz(func(t *testing.T, data []byte) {
		if decoded, ok := decodeFact(data); ok {
			if again, ok := decodeFact(decoded.append(nil)); !ok || !bytes.Equal(again.append(nil), decoded.append(nil)) {
				t.Error("a fact changes when it is stored again")
			}
		}
	})
}

func FuzzAnyScript(f *testing.F) {
	for _, script := range []string{"timeout 1 git -C", "git worktree add -b", "gh pr merge; > a", "printf % >a; tee <<<$(x) ''", "git -c; git log"} {
		f.Add(script, "[a 1234567] \n1234567 (\nMerged pull request \nTo")
	}
	conventions := Conventions{strings.ToLower, func(string) []Edit { return nil }}
	f.Fuzz(func(t *testing.T, script, output string) {
		a := &Activity{Folder: "/a", Commands: []Command{{Script: script}}, Output: output}
		for _, made := range OfActivity(a, conventions) {
			stored := made.append(nil)
			if read, ok := decodeFact(stored); !ok || string(read.append(nil)) != string(stored) {
				t.Errorf("%+v was read back as %+v", made, read)
			}
		}
	})
}

func TestLinesJoinAsTheirTextsDo(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		word := rapid.StringMatching(`[a-c ,'"(]{0,30}`)
		a, b, c := word.Draw(t, "a"), word.Draw(t, "b"), word.Draw(t, "c")
		if LineOf(a).Join(LineOf(b)) != LineOf(a+b) {
			t.Fatal("joined lines differ")
		}
		s := Prefixes{}.Reset(a + "!new" + b)
		at := slices.Collect(s.Find(LineOf("!new")))
		if len(at) != 1 || s.Between(0, at[0]).Join(LineOf(c)).Join(s.Between(at[0]+4, s.Len())) != LineOf(a+c+b) {
			t.Fatalf("the part is at %v", at)
		}
	})
}
