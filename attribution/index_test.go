package attribution

import (
	"bytes"
	"errors"
	"os"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestFactBytes(t *testing.T) {
	f := fact{Citation: Citation{1, 2, 3}, kind: edited, marks: whole, start: 4, end: 300, folder: "/a", path: "/a/b", lines: lines{}.with(lineOf("x") | hunkStart)}
	want := "\x01\x01\x01\x02\x03\x04\xac\x02\x00\x00" + "\x02/a\x04/a/b\x00\x00" + "\x08x\x00\x00\x00\x00\x00\x01\x20\x00\x00"
	if got := f.append(nil); string(got) != want {
		t.Errorf("got %q", got)
	}
}

func FuzzDecodeFact(f *testing.F) {
	f.Add((&fact{kind: committed, name: "1234567", lines: lines{}.with(7)}).append(nil))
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
	x := &Index{store: Store{Conventions: Conventions{strings.ToLower, func(string) []Edit { return nil }}}}
	f.Fuzz(func(t *testing.T, script, output string) {
		w := x.Writer()
		w.Add(&Activity{Folder: "/a", Commands: []Command{{Script: script}}, Output: output})
		for _, made := range w.facts {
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
		if lineOf(a).join(lineOf(b)) != lineOf(a+b) {
			t.Fatal("joined lines differ")
		}
		s := splitter{}.reset(a + "!new" + b)
		parts := s.appendParts(nil, &edit{fact: &fact{swaps: lines{}.with(lineOf(c)).with(lineOf("!new"))}})
		if lineOf(a+b) != 0 && (len(parts) != 1 || s.undo(parts[0]) != lineOf(a+c+b)) {
			t.Fatalf("the parts are %v", parts)
		}
	})
}

func TestIndexStaysSmallAndHoldsNoText(t *testing.T) {
	w := newWorld(t)
	for range 30 {
		w.write(1, "a.go", "")
		w.write(1, "a.go", coupon)
	}
	w.wantWriters("a.go", "1111")
	x, err := w.store.Open("test")
	w.must(err)
	defer x.Close()
	for _, f := range x.files {
		if data, _ := os.ReadFile(f.Path()); bytes.Contains(data, []byte("Coupon")) || len(x.files) > 2*tiers.Fanout {
			t.Errorf("%s, one of %d files, holds %q", f.Path(), len(x.files), data)
		}
	}
	w.write(1, "a.go", voucher)
	if err := x.Writer().Publish(t.Context(), x.Coverage, w.Current); !errors.Is(err, ErrOvertaken) {
		t.Errorf("a stale writer got %v", err)
	}
	if other, err := w.store.Open("another store"); err != nil || other.Records != 0 || len(other.files) != 0 {
		t.Errorf("another store's index is %+v, %v", other, err)
	}
}
