package archive_test

import (
	"cmp"
	"errors"
	"fmt"
	"testing"

	"github.com/RoaringBitmap/roaring/v2"

	"ctx/engine/internal/archive"
	"ctx/engine/internal/archive/archivetest"
	"ctx/engine/internal/archive/credentials"
	"ctx/engine/internal/archive/redact"
	"ctx/engine/internal/archive/survey"
	"ctx/engine/internal/forget/ledger"
	"ctx/engine/record"
)

var say = archivetest.Messages

func expect[T comparable](t *testing.T, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s: got %v, want %v", what, got, want)
	}
}

func silently(_, _ int64) {}

func backUp(t *testing.T, s *archivetest.Store) *archive.Copy {
	dir := t.TempDir()
	s.Check(s.CopyTo(t.Context(), dir, nil))
	c, err := archive.OpenCopy(archivetest.FS(), dir)
	s.Check(err)
	return c
}

func TestWhatIsStoredAlreadyIsDroppedAndAChangeIsARevision(t *testing.T) {
	s := archivetest.New(t)
	s.Say("s", "ask", "answer")
	before := s.Latest()
	s.Say("s", "ask", "answer")
	expect(t, "generation after a repeat", s.Latest().Number, before.Number)
	s.Say("s", "asked", "answer")
	expect(t, "transcript", s.Transcript("s"), "asked answer")
	g := s.Latest()
	expect(t, "revisions", archivetest.Texts(g, g.Revisions(archivetest.EventID("s", 0).Key())), "ask asked")
	expect(t, "a pinned generation", archivetest.Texts(before, before.Events().ToArray()), "ask answer")
}

func TestOnlyWritersOfOneSessionConflict(t *testing.T) {
	for other, want := range map[string]error{"s": archive.ErrConflict, "another": nil} {
		s := archivetest.New(t)
		err := s.Write(func(w *archive.Writer) error {
			w.Session(&record.Session{Provider: archivetest.Provider, Native: "s"}).Add(archivetest.EventID("s", 0), &say("late")[0])
			s.Say(other, "first")
			return w.Commit(t.Context())
		})
		expect(t, "after a write to "+other, errors.Is(err, want), true)
		expect(t, "the first write", s.Transcript(other), "first")
	}
}

func TestCompactionAndRebuildKeepNumbersAndRevisions(t *testing.T) {
	s := archivetest.New(t)
	for i := range 12 {
		s.Say("s", "ask", fmt.Sprint("answer", i))
	}
	before := s.Latest()
	s.Check(s.Compact(t.Context(), archive.Thorough))
	s.Check(s.Rebuild(t.Context(), silently))
	after := s.Latest()
	expect(t, "fewer packs", len(after.Packs) < len(before.Packs), true)
	expect(t, "superseded records", after.Dead.String(), before.Dead.String())
	for doc := range before.Records() {
		expect(t, "id", after.Record(doc).ID, before.Record(doc).ID)
		expect(t, "revision", after.Record(doc).Revision, before.Record(doc).Revision)
	}
	expect(t, "transcript", s.Transcript("s"), "ask answer11")
}

func TestAMergeAddsWhatIsMissingOnce(t *testing.T) {
	ours, theirs := archivetest.New(t), archivetest.New(t)
	ours.Say("both", "one")
	theirs.Say("both", "one", "two")
	theirs.Say("theirs", "three")
	for _, added := range []int{2, 0} {
		merged, err := ours.MergeFrom(t.Context(), backUp(t, theirs), silently)
		ours.Check(cmp.Or(err, merged.Damage))
		expect(t, "events added", merged.Added, added)
	}
	expect(t, "transcripts", ours.Transcript("both")+", "+ours.Transcript("theirs"), "one two, three")
}

func TestAForgetErasesWhatItsSurveyListedAndKeepsItOut(t *testing.T) {
	s := archivetest.New(t)
	s.Say("goes", "ask", "answer")
	s.Say("stays", "keep the zebra crossing here")
	s.Add(record.Session{Native: "helper", Parent: "goes", Relation: record.Subagent}, say("task")...)
	old := backUp(t, s)
	entries := ledger.New(append(ledger.TextEntries("zebra crossing"), ledger.Entry{Session: archivetest.SessionID("goes")})...)

	found, err := survey.Scope{Store: s.Store}.Survey(t.Context(), redact.New(entries))
	s.Check(err)
	for native, want := range map[string]string{"goes": "true 2 0", "helper": "true 1 0", "stays": "false 0 1"} {
		loss := found.Sessions[archivetest.SessionID(native)]
		expect(t, "the loss of "+native, fmt.Sprint(loss.Whole, loss.Erased, loss.Changed), want)
	}

	all, err := s.BeginForget(t.Context(), entries)
	s.Check(err)
	pending, _ := s.ForgetPending()
	expect(t, "pending once begun", pending, true)
	s.Check(s.Erase(t.Context(), redact.New(all), func(string, *roaring.Bitmap) error { return nil }))
	s.Check(s.FinishForget(t.Context(), all))
	pending, _ = s.ForgetPending()
	expect(t, "pending once finished", pending, false)
	expect(t, "records", s.Latest().Records(), old.Records())

	s.Say("goes", "ask", "answer", "more")
	expect(t, "the sessions that went", s.Transcript("goes")+s.Transcript("helper"), "")
	expect(t, "the session that stayed", s.Transcript("stays"), "keep the "+ledger.Mark+" here")
}

func TestCredentialsAreListedOnceWithEachRecordThatHasThem(t *testing.T) {
	const value = "kq7Zp2" + "Xw9Lm4Rt8v"
	s := archivetest.New(t)
	s.Add(record.Session{Native: "s"}, say("hello", "DB_PASSWORD="+value, "try "+value+" again")...)
	list, err := credentials.List(t.Context(), s.Latest())
	s.Check(err)
	if len(list) != 1 || list[0].Value != value || list[0].Docs.String() != "{1,2}" {
		t.Errorf("got %+v", list)
	}
}
