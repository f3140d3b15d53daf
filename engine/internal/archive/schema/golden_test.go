package schema

import (
	"flag"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/cespare/xxhash/v2"

	"ctx/engine/record"
	"ctx/segment"
	"ctx/segment/storage/vfs"
)

var update = flag.Bool("update", false, "write testdata/indexed.txt again, once the version has changed")

// samples has a record of each kind, and text of each kind that the analyzer treats apart.
func samples() []record.Body {
	session := record.SessionID("claude", "s")
	return []record.Body{
		&record.Session{Provider: "claude", Native: "S", Parent: "p", Title: "Fixing retries", Cwd: "/work/app", Started: 1000, Updated: 9000, Events: 5},
		&record.Session{Provider: record.CursorProvider, Native: "chat", Events: 1, Mixed: true, Outline: record.NewOutline([]record.Slot{{Number: 2}, {Number: 1}})},
		&record.Event{Session: session, Sequence: 1, Time: 2000, Type: record.Message, Role: record.User, Cwd: "/work/app", Origin: record.NewID("o"),
			Text: "Why isn't parseHTTPRequest in retry_policy.go (v1.2.3) retrying? Café, ошибки, 検索できない"},
		&record.Event{Session: session, Sequence: 2, Type: record.ToolCall, CallID: "c", Cwd: "/work/app", Tool: "Edit", Arguments: `{"file_path":"a.go","old_string":"one","new_string":"two"}`},
		&record.Event{Session: session, Sequence: 3, Type: record.ToolOutput, CallID: "c", Status: record.Failed, Text: "\x1b[31mFAIL\x1b[0m DB_PASSWORD=kq7Zp2" + "Xw9Lm4Rt8v"},
		&record.Event{Session: session, Sequence: 4, Type: record.ToolCall, Flags: record.Recalled, Tool: "Bash", Arguments: `{"command":"ctx search flaky; make"}`},
		&record.Event{Session: session, Type: record.Message, Flags: record.Joined | record.Retired, Text: "repeated"},
		&record.Session{Provider: record.NotesProvider, Native: "n", Title: "docs", Cwd: "/work/app", Path: "/work/app/A.md", Stamp: 7, Events: 1,
			Labels: record.JoinLabels([]record.Label{{Name: "docs", File: "A.md"}})},
		&record.Event{Session: record.SessionID(record.NotesProvider, "n"), Sequence: 1, Type: record.Note, Cwd: "/work/app", Heading: "Wait groups", Text: "They count.", Defines: "sync.WaitGroup"},
		&record.Cursor{Provider: "claude", Path: "/s.jsonl", Stamp: 9},
		&record.Root{Provider: "claude", Path: "/projects"},
		&record.Link{},
	}
}

// indexed lists each sample's document, and then a hash of the segment, which covers the analyzer's terms.
func indexed(t *testing.T) string {
	var out strings.Builder
	x := NewIndexer()
	for i, body := range samples() {
		x.AddRecord(record.Record{ID: record.NewID(strconv.Itoa(i)), Revision: 1, Body: body}, 1)
		fmt.Fprintf(&out, "%T\n\ttext %q\n\ttags %q\n\tcolumns %x\n", body, x.doc.Text, slices.Sorted(slices.Values(x.doc.Tags)), x.doc.Values)
	}
	draft, err := x.Write(vfs.OS{}, t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	data, err := os.ReadFile(draft.Path)
	if err != nil {
		t.Fatal(err)
	}
	fmt.Fprintf(&out, "segment %x\n", xxhash.Sum64(data))
	return out.String()
}

// An index is rebuilt only when its version changes. Without that, old documents would be searched by new rules.
func TestWhatIsIndexedChangesOnlyWithTheVersion(t *testing.T) {
	const path = "testdata/indexed.txt"
	golden, _ := os.ReadFile(path) // -update makes one that is missing
	goldenVersion, want, _ := strings.Cut(strings.ReplaceAll(string(golden), "\r\n", "\n"), "\n")
	version, got := fmt.Sprintf("schema %d, segment %d", Version, segment.Format.Version), indexed(t)
	switch {
	case version == goldenVersion && got != want:
		t.Errorf("what is indexed has changed, so raise schema.Version. If only the samples have, delete %s and run with -update. It is now:\n%s", path, got)
	case *update:
		if err := os.WriteFile(path, []byte(version+"\n"+got), 0o600); err != nil {
			t.Fatal(err)
		}
	case version != goldenVersion:
		t.Errorf("the version is now %q: run this test with -update, and read the difference", version)
	}
}
