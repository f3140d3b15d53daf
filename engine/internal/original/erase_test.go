package original_test

import (
	"encoding/base64"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"ctx/engine"
	"ctx/engine/record"
)

func wantListed(t *testing.T, files []engine.OriginalErased, want ...string) {
	t.Helper()
	var got []string
	for _, f := range files {
		got = append(got, map[bool]string{true: "drop ", false: "cut "}[f.Dropped]+filepath.Base(f.Path))
	}
	if !slices.Equal(got, want) {
		t.Errorf("the plan lists %q, want %q", got, want)
	}
}

func TestAForgottenTextTakesItsLinesBeforeOrAfterTheFileIsKept(t *testing.T) {
	for _, keptFirst := range []bool{true, false} {
		h := newHome(t)
		s := h.Transcript("a").User("hello").Raw(pasted("a", "pic", "call Jane Roe", png(1))).Assistant("done")
		s.Raw(`{"type":"last-prompt","x":"J\u0061NE\n  Roe"}` + "\n")
		h.write(spilled(s), "one\ntwo Jane\nRoe three\nfour\n")
		other := h.Transcript("b").User("unrelated")
		if keptFirst {
			h.complete()
			h.Check(h.Snapshot(t.Context()))
		}
		listed := h.forget(engine.ForgetRequest{Text: "Jane Roe"})
		if keptFirst {
			wantListed(t, listed, "cut a.jsonl", "cut out.txt")
		}
		s.User("Jane Roe again").Assistant("later")
		h.complete()
		h.wantErased("Roe")
		h.wantOriginal("a", without(h.read(s.Path), "Roe"), false)
		h.wantOriginal("b", h.read(other.Path), true)
		if _, files := h.original("a"); len(files) != 2 || h.count(record.KindImage) != 0 || len(h.Holding(h.Root(), "one\nfour\n")) == 0 {
			t.Errorf("%d images, and %+v", h.count(record.KindImage), files)
		}
	}
}

func TestAnOriginalThatMayHideTheTextIsDropped(t *testing.T) {
	for _, keptFirst := range []bool{true, false} {
		h := newHome(t)
		// The reader joins the two blocks, and no line has the text.
		h.Transcript("a").User("hello").Raw(`{"type":"user","uuid":"r","sessionId":"a","message":{"content":[{"type":"tool_result","tool_use_id":"x",` +
			`"content":[{"type":"text","text":"the merger with"},{"type":"text","text":"Initech is off"}]}]}}` + "\n")
		if keptFirst {
			h.complete()
		}
		listed := h.forget(engine.ForgetRequest{Text: "the merger with Initech"})
		if keptFirst {
			wantListed(t, listed, "drop a.jsonl")
		}
		h.complete()
		h.wantErased("Initech")
		if c := h.coverage(); !c.Complete() || c.Withheld != 1 {
			t.Errorf("%+v", c)
		}
	}
}

func TestAForgottenSecretGoes(t *testing.T) {
	h := newHome(t)
	s := h.Transcript("a").User("ADMIN_PASSWORD=k9Lp2vX").Assistant("done")
	h.complete()
	list, err := h.Secrets(t.Context(), engine.Filter{})
	h.Check(err)
	wantListed(t, h.forget(engine.ForgetRequest{Secret: list.Secrets[0].ID}), "cut a.jsonl")
	h.wantErased("k9Lp2vX")
	h.wantOriginal("a", without(h.read(s.Path), "k9Lp2vX"), false)
}

func TestAForgottenSessionTakesItsFilesItsImagesAndWhatQuotesIt(t *testing.T) {
	h := newHome(t)
	a := h.Transcript("a").Raw(pasted("a", "a-pic", "classified", png(1), png(2)))
	h.subagent(a, "helper", "classified too")
	h.write(spilled(a), "classified output")
	b := h.Transcript("b").Raw(pasted("b", "b-pic", "again", png(1)))
	c := h.Transcript("c").User("recall").Run("ctx search x", record.SessionID("claude", "a").Short()+" classified", true)
	h.complete()
	backup := h.backup()
	h.Check(h.Snapshot(t.Context()))
	listed := h.forget(engine.ForgetRequest{Sessions: []string{"a"}})
	wantListed(t, listed, "drop a.jsonl", "drop agent-helper.jsonl", "drop agent-helper.meta.json", "drop out.txt", "cut c.jsonl")

	a.User("classified still")
	for _, bringBack := range []func(){func() {}, func() { h.merge(backup) }, func() { h.Check(h.BringBack(h.Engine, backup)) }} {
		bringBack()
		h.complete()
		h.wantErased("classified")
		h.wantErased(string(png(2)[100:140]))
		h.wantOriginal("b", h.read(b.Path), true)
		h.wantOriginal("c", without(h.read(c.Path), "classified"), false)
	}
}

func TestAForgottenSubagentLeavesNothingInItsParentsFiles(t *testing.T) {
	h := newHome(t)
	a := h.Transcript("a").User("hello")
	h.subagent(a, "helper", "classified")
	h.write(spilled(a), "classified output of the helper's")
	h.complete()
	h.forget(engine.ForgetRequest{Sessions: []string{"helper"}})
	h.complete()
	h.wantErased("classified")
}

func TestASessionThatLosesEventsLosesItsOriginal(t *testing.T) {
	h := newHome(t)
	h.Transcript("a").User("hello").In("/clients/acme").User("classified").In("/work/project").User("back")
	h.complete()
	wantListed(t, h.forget(engine.ForgetRequest{Workspace: "/clients/acme"}), "drop a.jsonl")
	h.complete()
	h.wantErased("classified")
}

func TestExcludedHistoryHasNoOriginalsUntilTheExclusionIsLifted(t *testing.T) {
	h := newHome(t)
	whole := h.Transcript("whole").In("/clients/acme").User("classified")
	part := h.Transcript("part").User("hello").In("/clients/acme").User("classified")
	clean := h.Transcript("clean").User("hello")
	h.write(filepath.Join(filepath.Dir(clean.Path), "unread.jsonl"), `{"type":"new-kind","text":"`+strings.Repeat("x", 20<<10)+`classified"}`+"\n")
	elsewhere := newHome(t)
	h.Check(os.CopyFS(elsewhere.Dir, os.DirFS(h.Dir)))
	elsewhere.complete()

	h.configure("[import]\nexclude = [\"/clients/acme\"]\n")
	h.complete()
	h.merge(elsewhere.backup())
	h.wantErased("classified")
	h.wantOriginal("clean", h.read(clean.Path), true)

	h.configure("")
	h.complete()
	wantWhole, wantPart := h.read(whole.Path), h.read(part.Path)
	h.deleteSources()
	h.wantOriginal("whole", wantWhole, true)
	h.wantOriginal("part", wantPart, true)
}

func TestAskingForAnOriginalObeysAnExclusionThatNoImportHasSeen(t *testing.T) {
	h := newHome(t)
	s := h.Transcript("a").In("/clients/acme").User("hello")
	h.Refresh()
	h.configure("[import]\nexclude = [\"/clients/acme\"]\n")
	s.User("classified")
	h.wantNoOriginal("a")
	h.wantErased("classified")
}

func TestMergingInAnyOrderGivesTheSameOriginals(t *testing.T) {
	early, late := newHome(t), newHome(t)
	s := late.Transcript("a").User("first").Raw(pasted("a", "pic", "look", png(1)))
	start := late.read(s.Path)
	late.complete()
	late.Wait(2 * day)
	s.Assistant("second")
	late.complete()
	want := late.read(s.Path)
	early.write(early.Transcript("a").Path, without(start, "look")) // an older copy, with a later file time
	early.complete()

	backups := []string{early.backup(), late.backup()}
	var results [][]engine.OriginalFile
	for range 2 {
		h := newHome(t)
		for _, backup := range slices.Concat(backups, backups) {
			h.merge(backup)
		}
		h.wantOriginal("a", want, true)
		if n := h.count(record.KindPiece); n != 3 {
			t.Errorf("%d pieces", n)
		}
		_, files := h.original("a")
		results = append(results, files)
		slices.Reverse(backups)
	}
	same := func(a, b engine.OriginalFile) bool {
		return a.Folder == b.Folder && a.Bytes == b.Bytes && a.Earlier == b.Earlier
	}
	if !slices.EqualFunc(results[0], results[1], same) {
		t.Errorf("%+v\n%+v", results[0], results[1])
	}
}

func TestRepairAndRestoreBringOriginalsBack(t *testing.T) {
	h := newHome(t)
	want := h.read(h.Transcript("a").Raw(pasted("a", "pic", "look", png(1))).Path)
	h.complete()
	h.deleteSources()
	h.Check(h.Snapshot(t.Context()))
	backup := h.backup()
	h.Close()
	for _, path := range h.Holding(filepath.Join(h.Root(), "search"), `"media_type"`) {
		h.Check(os.Remove(path))
	}
	_, err := h.Repair(t.Context())
	h.Check(err)
	h.wantOriginal("a", want, true)

	fresh := newHome(t)
	fresh.Check(fresh.BringBack(fresh.Engine, backup))
	fresh.wantOriginal("a", want, true)
}

func TestAForgottenSessionTakesATitleThatNoReaderCouldPlace(t *testing.T) {
	h := newHome(t)
	gone := h.Transcript("gone").Raw(pasted("gone", "last-message", "hello"))
	h.complete()
	h.Check(os.Remove(gone.Path))
	const title = `{"type":"summary","summary":"Quokka merger","leafUuid":"last-message"}` + "\n"
	other := h.Transcript("other").Raw(title).Raw(`{"type":"summary","summary":"Another","leafUuid":"x"}` + "\n").User("next")
	h.complete()
	h.forget(engine.ForgetRequest{Sessions: []string{"gone"}})
	h.complete()
	h.wantErased("Quokka merger")
	h.wantOriginal("other", without(h.read(other.Path), "Quokka"), false)
}

func TestLinesOfAnUnknownFormatGoAndStayOutWithTheirWorkspace(t *testing.T) {
	line := func(cwd, text string) string {
		return `{"type":"future","cwd":"` + cwd + `","text":"` + text + `"}` + "\n"
	}
	h := newHome(t)
	h.Transcript("known").In("/work/acme").User("hello")
	h.Transcript("unknown").Raw(line("/work/acme", "quokka"))
	h.Transcript("elsewhere").Raw(line("/work/acme2", "wombat"))
	h.complete()
	h.forget(engine.ForgetRequest{Workspace: "/work/acme"})
	h.complete()
	h.wantErased("quokka")
	if len(h.Holding(h.Root(), "wombat")) == 0 {
		t.Error("another workspace's line is gone")
	}
	h.configure("[import]\nexclude = [\"/work/acme\"]\n")
	h.Transcript("later").Raw(line("/work/acme", "numbat"))
	h.complete()
	h.wantErased("numbat")
}

func TestAForgottenTextGoesUnderLineNumbersAndADiffsSigns(t *testing.T) {
	h := newHome(t)
	h.Transcript("a").User("read it").
		Run("cat -n f", "    11\tbefore\n    12\tJane Quokka\n    13\t\n    14\t  Wombat Road 3\n    15\tafter", true).
		Run("read f", "     1→Jane Quokka\n     2→\n     3→  Wombat Road 3", true).
		Run("git diff", "+Jane Quokka\n+\n+  Wombat Road 3", true).
		Run("grep -rn . d", "d/f.txt:1:Jane Quokka\nd/f.txt-2-\nd/f.txt:3:  Wombat Road 3", true)
	h.complete()
	h.forget(engine.ForgetRequest{Text: "Jane Quokka\n\n  Wombat Road 3"})
	h.wantErased("Quokka")
	h.wantErased("Wombat")
	if len(h.Holding(h.Root(), "after")) == 0 {
		t.Error("the next line is gone")
	}
}

func TestAForgottenKeyGoesHoweverItWasPrinted(t *testing.T) {
	linesOf := func(seed byte) (lines []string) {
		for part := range slices.Chunk(png(seed)[100:340], 48) {
			lines = append(lines, base64.StdEncoding.EncodeToString(part))
		}
		return lines
	}
	ours, theirs := linesOf(1), linesOf(2)
	theirs[0] = ours[0] // as keys of one type have it
	pem := func(lines []string, mark string) string {
		return strings.Join(slices.Concat([]string{"-----BEGIN RSA PRIVATE" + " KEY-----"}, lines, []string{"-----END RSA PRIVATE" + " KEY-----"}), "\n"+mark)
	}
	h := newHome(t)
	h.Transcript("a").Run("cat k", pem(ours, ""), true).Run("read k", pem(ours, "    2→"), true).Run("git diff", pem(ours, "+"), true)
	h.Transcript("b").Run("cat other", pem(theirs, ""), true)
	h.complete()
	secrets, err := h.Secrets(t.Context(), engine.Filter{})
	h.Check(err)
	at := slices.IndexFunc(secrets.Secrets, func(s engine.Secret) bool { return len(s.Sessions) > 0 && s.Sessions[0].ProviderSessionID == "a" })
	h.forget(engine.ForgetRequest{Secret: secrets.Secrets[at].ID})
	for _, line := range ours[1:] {
		h.wantErased(line)
	}
	if len(h.Holding(h.Root(), strings.Join(theirs, "\n"))) == 0 {
		t.Error("the other key is no longer whole")
	}
}

func TestAForgottenSessionTakesATitleThatOnlyTheImportCouldPlace(t *testing.T) {
	for _, keptFirst := range []bool{true, false} {
		h := newHome(t)
		gone := h.Transcript("gone").Raw(pasted("gone", "last-message", "hello"))
		other := h.Transcript("other").Raw(`{"type":"summary","summary":"Quokka merger","leafUuid":"last-message"}` + "\n").User("next")
		h.Refresh()
		h.Check(os.Remove(gone.Path))
		if keptFirst {
			h.complete()
			h.Check(os.Rename(other.Path, other.Path+".away"))
		}
		listed := h.forget(engine.ForgetRequest{Sessions: []string{"gone"}})
		if keptFirst {
			wantListed(t, listed, "cut other.jsonl")
			h.Check(os.Rename(other.Path+".away", other.Path))
		}
		h.complete()
		h.wantErased("Quokka merger")
		h.wantOriginal("other", without(h.read(other.Path), "Quokka"), false)
	}
}

func TestAForgottenSubagentBesideItsParentTakesTheLinesThatRelayIt(t *testing.T) {
	for _, keptFirst := range []bool{true, false} {
		h := newHome(t)
		parent := h.Transcript("a").User("hello")
		for agent, text := range map[string]string{"one": "classified", "two": "harmless"} {
			message := strings.TrimSpace(pasted("a", agent+"-1", text))
			h.write(filepath.Join(filepath.Dir(parent.Path), "agent-"+agent+".jsonl"), `{"isSidechain":true,"agentId":"`+agent+`",`+message[1:]+"\n")
			parent.Raw(`{"type":"progress","sessionId":"a","data":{"message":` + message + `,"agentId":"` + agent + `"}}` + "\n")
		}
		if keptFirst {
			h.complete()
		}
		listed := h.forget(engine.ForgetRequest{Sessions: []string{"one"}})
		if keptFirst {
			wantListed(t, listed, "cut a.jsonl", "drop agent-one.jsonl")
		}
		h.complete()
		h.wantErased("classified")
		h.wantOriginal("a", without(h.read(parent.Path), "classified"), false)
	}
}
