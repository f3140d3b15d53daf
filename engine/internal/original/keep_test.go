package original_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/klauspost/compress/zstd"

	"ctx/engine"
	"ctx/engine/provider"
	"ctx/engine/provider/agents"
	"ctx/engine/record"
)

const day = 24 * time.Hour

func TestAllFilesComeBackAfterTheAgentDeletesThem(t *testing.T) {
	h := newHome(t)
	s := h.Transcript("a").User("hello").Raw("not JSON \xff\x00\r\n\n").Assistant("hi").Raw(`{"type":"last-prompt"}`)
	h.subagent(s, "b", "explore")
	h.write(spilled(s), "all the output")
	h.write(spilled(s)+".empty", "")
	agent := filepath.Join(h.Dir, ".claude")
	want := map[string]string{}
	for _, path := range h.Files(agent) {
		want[path[len(agent):]] = h.read(path)
	}
	h.write(filepath.Join(h.Dir, "private"), "not the session's")
	_ = os.Symlink(filepath.Join(h.Dir, "private"), spilled(s)+".link") // where links cannot be made there is nothing to follow
	h.Refresh()
	if c := h.coverage(); c.Covered != 0 || c.Total != 2 {
		t.Fatalf("an import alone gave %+v", c)
	}
	h.complete()
	h.deleteSources()

	out := t.TempDir()
	found, err := h.Reveal().SaveOriginals(t.Context(), engine.OriginalRequest{ID: "a"}, out)
	h.Check(err)
	var roles []string
	for _, f := range found.Files {
		roles = append(roles, string(f.Role))
		if path := filepath.FromSlash("/" + f.Path); h.read(out+path) != want[path] || !f.Exact || f.Folder != agent {
			t.Errorf("%+v differs", f)
		}
	}
	if got := strings.Join(roles, " "); got != "main subagent metadata output output" || h.coverage().Gone != 2 {
		t.Errorf("the files are %s, and the coverage %+v", got, h.coverage())
	}
	if _, err := h.SaveOriginals(t.Context(), engine.OriginalRequest{ID: "a"}, out); !errors.Is(err, engine.ErrInvalid) || len(h.Files(out)) != len(want) {
		t.Errorf("saving over the files: %v", err)
	}
}

func TestSavingFollowsNoLinkOutOfTheFolder(t *testing.T) {
	h := newHome(t)
	h.Transcript("a").User("hello")
	h.complete()
	out, elsewhere := t.TempDir(), t.TempDir()
	if err := os.Symlink(elsewhere, filepath.Join(out, "projects")); err != nil {
		t.Skip(err)
	}
	if _, err := h.SaveOriginals(t.Context(), engine.OriginalRequest{ID: "a"}, out); err == nil || len(h.Files(elsewhere)) > 0 {
		t.Errorf("%v: wrote %v", err, h.Files(elsewhere))
	}
}

func TestAGrownFileAddsATailAndARewrittenOneAVersion(t *testing.T) {
	h := newHome(t)
	s := h.Transcript("a").User("first")
	h.complete()
	s.Assistant("second")
	h.complete()
	grown := h.read(s.Path)
	h.age(s.Path, time.Minute) // a new time alone stores nothing
	h.complete()
	if _, files := h.original("a"); len(files) != 1 || h.count(record.KindPiece) != 2 {
		t.Fatalf("%d pieces for %+v", h.count(record.KindPiece), files)
	}

	edited := strings.Replace(grown, "first", "frist", 1)
	h.write(s.Path, edited)
	h.complete()
	h.wantOriginal("a", edited, true)
	out := t.TempDir()
	_, err := h.SaveOriginals(t.Context(), engine.OriginalRequest{ID: "a"}, out)
	h.Check(err)
	if got := h.read(filepath.Join(out, "earlier-1", "projects", "p", "a.jsonl")); got != grown {
		t.Errorf("the earlier version is %q", got)
	}

	for _, shortened := range []string{without(edited, "second"), ""} {
		h.write(s.Path, shortened)
		h.complete()
		h.wantOriginal("a", edited, true)
	}
}

func TestACompressedTranscriptIsTheSameOriginal(t *testing.T) {
	h := newHome(t)
	s := h.Transcript("a").User("hello")
	want := h.read(s.Path)
	h.complete()
	encoder, _ := zstd.NewWriter(nil)
	h.Check(os.Remove(s.Path))
	want += pasted("a", "later", "more")
	h.write(s.Path+".zst", string(encoder.EncodeAll([]byte(want), nil)))
	h.complete()
	h.deleteSources()
	h.wantOriginal("a", want, true)
	if _, files := h.original("a"); len(files) != 1 || !files[0].Compressed || files[0].Path != "projects/p/a.jsonl" {
		t.Errorf("%+v", files)
	}
}

func TestALinePastTheLimitIsLeftOut(t *testing.T) {
	h := newHome(t)
	s := h.Transcript("a").User("before").Raw(`{"type":"progress","data":"` + strings.Repeat("A", provider.MaxLine) + "\"}\n").Assistant("after")
	h.complete()
	s.User("later")
	h.complete()
	h.wantOriginal("a", without(h.read(s.Path), "AAAA"), false)
	if _, files := h.original("a"); len(files) != 1 {
		t.Errorf("the tail did not continue it: %+v", files)
	}
}

func TestARepeatedImageIsStoredOnceAndShownWithItsEvent(t *testing.T) {
	h := newHome(t)
	a := h.Transcript("a").User("hello").Raw(pasted("a", "a-pic", "look", png(1), png(2)))
	b := h.Transcript("b").Raw(pasted("b", "b-pic", "again", png(1)))
	literal := h.Transcript("c").Raw(pasted("c", "c-pic", "ctx-image:"+(&record.Image{Data: string(png(1))}).ID().String(), png(1)))
	h.complete()
	if n := h.count(record.KindImage); n != 2 {
		t.Errorf("%d images", n)
	}
	h.wantOriginal("a", h.read(a.Path), true)
	h.wantOriginal("b", h.read(b.Path), true)
	h.wantOriginal("c", h.read(literal.Path), true)

	shown, err := h.ShowSession(engine.ShowRequest{ID: "a", Mode: engine.Log})
	h.Check(err)
	var got [][]byte
	for _, event := range shown.Events {
		images, err := h.EventImages(t.Context(), event.ID.String())
		h.Check(err)
		for _, image := range images {
			got = append(got, image.Data)
		}
	}
	if !slices.EqualFunc(got, [][]byte{png(1), png(2)}, bytes.Equal) {
		t.Errorf("the events have %d images, or other ones", len(got))
	}
}

func TestCredentialsAreMaskedUnderEscapesAndTheLinesStayJSON(t *testing.T) {
	const tail = "Zk3vQ9mXw7RtB2nLp5HsD8fJc4YgA6eUo1Ti"
	h := newHome(t)
	s := h.Transcript("a").User("DB_PASSWORD=Wq7zxKvjkw9TbN4mLr8Gd").Assistant("so it is\nWq7zxKvjkw9TbN4mLr8Gd")
	s.Run(`curl -d '{"token":"ghp_`+tail+`"}'`, "\x1b[1mghp_\x1b[0m"+tail, true)
	s.Raw(`{"type":"last-prompt","x":"\u0067hp_` + tail + `","y":"\u0057q7zxKvjkw9TbN4mLr8Gd"}` + "\r\n").Raw(pasted("a", "pic", "look", png(1)))
	h.write(spilled(s), "it is Wq7zxKvjkw9TbN4mLr8Gd\n")
	h.complete()
	out := t.TempDir()
	_, err := h.SaveOriginals(t.Context(), engine.OriginalRequest{ID: "a"}, out)
	h.Check(err)
	if paths := append(h.Holding(out, tail), h.Holding(out, "zxKvjkw9")...); len(paths) > 0 {
		t.Errorf("a credential is in %s", h.read(paths[0]))
	}
	masked := h.read(filepath.Join(out, "projects", "p", "a.jsonl"))
	for line := range strings.Lines(masked) {
		if !json.Valid([]byte(line)) {
			t.Errorf("no JSON: %q", line)
		}
	}
	if !strings.HasSuffix(masked, "\r\n"+pasted("a", "pic", "look", png(1))) {
		t.Error("the line with the image has changed")
	}
}

func TestTheSettingTurnsThemOff(t *testing.T) {
	h := newHome(t)
	h.configure("[import]\noriginals = false\n")
	s := h.Transcript("a").User("hello")
	h.complete()
	h.wantNoOriginal("a")
	h.configure("")
	h.wantOriginal("a", h.read(s.Path), true) // asking for one keeps it
}

func TestARootWithoutADaemonKeepsQuietFiles(t *testing.T) {
	for name, use := range map[string]func(home) error{
		"import": func(h home) error {
			_, err := h.Update(t.Context(), engine.ImportRequest{}, engine.FollowUp{NoDaemon: true})
			return err
		},
		"search": func(h home) error {
			_, err := h.Search(t.Context(), engine.SearchRequest{Query: "hello"})
			h.AfterRead(t.Context())
			return err
		},
	} {
		h := newHome(t)
		h.age(h.Transcript("quiet").User("hello").Path, 2*day)
		h.Transcript("busy").User("hello")
		h.Check(use(h))
		h.deleteSources()
		if _, files := h.original("quiet"); files == nil {
			t.Errorf("%s did not keep the quiet file", name)
		}
		h.wantNoOriginal("busy")
	}
}

func TestANewerReaderReadsOriginalsWhoseSourceIsGone(t *testing.T) {
	format := &agents.Named("claude").Formats[0]
	current := *format
	t.Cleanup(func() { *format = current })
	// The older reader passes over answers, and gets requests wrong.
	format.Reader = provider.Log(func(_ *struct{}, o *provider.Output, line provider.JSON) {
		if line.Get("type").Str() == "user" {
			o.Event(line.Get("uuid").Str(), record.Event{Role: record.User, Type: record.Message, Text: "garbled"})
		}
	})
	h := newHome(t)
	s := h.Transcript("a").User("first").Assistant("second").Run("make", "<persisted-output>\nsaved to: /x/out.txt\n", true).User("third")
	h.write(spilled(s), "whole output")
	h.complete()
	*format = current
	format.Version++
	other := h.Open(engine.Options{DataRoot: filepath.Join(t.TempDir(), "root")})
	_, err := other.Setup(t.Context(), engine.SetupRequest{})
	h.Check(err)
	want := h.Contents(other)

	h.deleteSources()
	h.complete()
	if got := h.Contents(h.Engine); got != want || !strings.Contains(got, "whole output") {
		t.Errorf("got\n%swant\n%s", got, want)
	}
	before, err := h.Status(t.Context())
	h.Check(err)
	h.complete()
	after, err := h.Status(t.Context())
	h.Check(err)
	if after.Generation != before.Generation || after.Refresh.Gone != 1 || after.Refresh.Sources != 1 || len(h.Holding(h.Root(), "rereading")) > 0 {
		t.Errorf("afterwards: %+v", after)
	}
}

func TestASideFileThatChangesAloneIsKept(t *testing.T) {
	h := newHome(t)
	s := h.Transcript("a").User("run it in the background")
	h.complete()
	h.write(spilled(s), "late output")
	h.complete()
	pieces := h.count(record.KindPiece)
	h.complete()
	h.deleteSources()
	if _, files := h.original("a"); len(files) != 2 || files[1].Bytes != uint64(len("late output")) || pieces != 2 {
		t.Errorf("got %d pieces and %+v", pieces, files)
	}
}

func TestASearchAnswersFirstAndThenKeepsWhatIsInDanger(t *testing.T) {
	h := newHome(t)
	h.age(h.Transcript("ancient").User("hello").Path, 300*day)
	h.age(h.Transcript("in-danger").User("hello").Path, 20*day)
	_, err := h.Search(t.Context(), engine.SearchRequest{Query: "hello"})
	h.Check(err)
	if kept := h.coverage().Covered; kept != 0 {
		t.Errorf("the search kept %d originals before it answered", kept)
	}
	h.AfterRead(t.Context())
	h.deleteSources()
	h.wantNoOriginal("ancient")
	if _, files := h.original("in-danger"); files == nil {
		t.Error("the file in danger was not kept")
	}
}

func TestCredentialsThatNoReaderTookAreMasked(t *testing.T) {
	const long, short = "k7Zq8Lm3Xv9T" + "b2Kd7Wn4Rc", "Xv9" + "Tb2Kd7"
	h := newHome(t)
	h.Transcript("a").User("hello").
		Raw(`{"type":"progress","echo":"` + long + `"}` + "\n").
		Raw(`{"type":"progress","env":{"MY_SECRET":"` + long + `"}}` + "\n").
		Raw(`{"type":"progress","patch":[{"lines":["+a"]},{"lines":[" - name: DB_PASSWORD","-  value: old` + short + `","+  value: ` + short + `"],"n":1}]}` + "\n")
	h.complete()
	var text strings.Builder
	_, err := h.WriteOriginal(t.Context(), engine.OriginalRequest{ID: "a"}, &text)
	h.Check(err)
	for line := range strings.Lines(text.String()) {
		if strings.Contains(line, long) || strings.Contains(line, short) || !json.Valid([]byte(line)) {
			t.Errorf("got %s", line)
		}
	}
}
