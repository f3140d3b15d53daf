package provider_test

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/klauspost/compress/zstd"
	"golang.org/x/text/encoding/unicode"
	"pgregory.net/rapid"

	"ctx/engine/provider"
	"ctx/engine/provider/providertest"
	"ctx/engine/record"
	"ctx/segment/storage/blob"
)

// say reads the one record type of a made-up agent: {"say": text, "at": time}.
func say(o *provider.Output, line provider.JSON) {
	switch kind := line.Get("type").Str(); {
	case kind == "panic":
		panic("a bug")
	case kind != "":
		o.Unknown("record", kind, line.Raw())
	default:
		o.Event(o.Key(line.Get("at").Time(), "say"), provider.Said(record.Event{}, record.User, record.Message, line.Get("say").Str()))
	}
}

func toy(reader provider.Reader, files ...string) *provider.Provider {
	return &provider.Provider{
		Name:    "toy",
		Places:  func(env provider.Env) []string { return []string{env.InHome(".toy")} },
		Formats: []provider.Format{{Files: files, Reader: reader, Sniff: func(head string) bool { return strings.HasPrefix(head, `{"say"`) }}},
	}
}

func toyLog() *provider.Provider {
	return toy(provider.Log(func(_ *struct{}, o *provider.Output, line provider.JSON) { say(o, line) }), "chats/*.jsonl")
}

func lines(texts ...string) string {
	return `{"say":"` + strings.Join(texts, "\"}\n{\"say\":\"") + "\"}\n"
}

// source is one file, and an archive that follows it.
type source struct {
	*providertest.Archive
	t        testing.TB
	provider *provider.Provider
	path     string
	changes  int
}

func newSource(t testing.TB, p *provider.Provider) *source {
	return &source{Archive: providertest.New(t), t: t, provider: p, path: providertest.Write(t, t.TempDir(), "chats/s.jsonl", "")}
}

// becomes gives the file new content, and reads it.
func (s *source) becomes(content string) *source {
	providertest.Write(s.t, "", s.path, content)
	s.changes++ // the file system's clock may be too coarse to tell the changes apart
	return s.touched(time.Duration(s.changes) * time.Second)
}

func (s *source) touched(when time.Duration) *source {
	if err := os.Chtimes(s.path, time.Time{}, time.Now().Add(when)); err != nil {
		s.t.Fatal(err)
	}
	s.Import(s.provider, s.path)
	return s
}

func (s *source) has(texts string, sent int, problems map[string]uint64) {
	s.t.Helper()
	var got []string
	for _, e := range s.Events {
		got = append(got, e.Text)
	}
	if strings.Join(got, " ") != texts || s.Sent != sent || !maps.Equal(s.Problems(), problems) {
		s.t.Errorf("got %.200q, %d sent, %v; want %q, %d sent, %v", got, s.Sent, s.Problems(), texts, sent, problems)
	}
}

func TestGrowingLogGivesEachRecordOnce(t *testing.T) {
	s, all := newSource(t, toyLog()), lines("a", "b", "c")
	s.becomes(all[:15]).has("a", 1, nil)
	s.becomes(all[:23]).has("a b", 2, nil) // whole, but with no newline
	s.becomes(all).has("a b c", 3, nil)
}

func TestAbandonedLastLineIsReportedUntilItIsWhole(t *testing.T) {
	s, all := newSource(t, toyLog()), lines("a", "b")
	s.becomes(all[:18]).touched(-time.Hour).has("a", 1, map[string]uint64{"the last line is cut off": 1})
	s.becomes(all).has("a b", 2, nil)
}

func TestALastLineThatIsNeverFinishedIsReportedInTime(t *testing.T) {
	s := newSource(t, toyLog())
	providertest.Write(t, "", s.path, lines("a", "b")[:18])
	s.touched(-time.Minute + 500*time.Millisecond)
	time.Sleep(600 * time.Millisecond)
	s.Import(s.provider, s.path)
	s.has("a", 1, map[string]uint64{"the last line is cut off": 1})
}

func TestEndIsFixedWhenTheReadStarts(t *testing.T) {
	s := newSource(t, toy(provider.Log(func(_ *struct{}, o *provider.Output, line provider.JSON) {
		say(o, line)
		if o.Position == 0 {
			providertest.Write(t, "", o.Path, lines("a", "late"))
		}
	})))
	s.becomes(lines("a")).has("a", 1, nil)
	s.touched(time.Hour).has("a late", 2, nil)
}

func TestRewrittenLogIsReadAgain(t *testing.T) {
	s := newSource(t, toyLog()).becomes(lines("a", "b"))
	s.becomes(lines("x", "b", "c")).has("x b c", 5, nil)
	s.becomes(lines("x")).has("x b c", 6, nil)
	s.provider.Formats[0].Version++
	s.becomes(lines("x", "b")).has("x b c", 8, nil)

	pad := strings.Repeat("\n", 10_000)
	newSource(t, toyLog()).becomes(pad+lines("a")+pad).becomes(pad+lines("b")+pad).has("b", 2, nil)
	newSource(t, toyLog()).becomes(pad+lines("a")+pad).becomes(pad+lines("b")+pad+lines("c")).has("b c", 3, nil)
}

func TestTouchedLogIsNotReadAgain(t *testing.T) {
	newSource(t, toyLog()).becomes(lines("a")).touched(time.Hour).has("a", 1, nil)
}

func TestEditThatKeepsTheModificationTimeIsRead(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("a file's status has no change time")
	}
	pad := strings.Repeat("\n", 10_000)
	s := newSource(t, toyLog()).becomes(pad + lines("a") + pad)
	before, err := os.Stat(s.path)
	if err != nil {
		t.Fatal(err)
	}
	time.Sleep(20 * time.Millisecond) // a tick of the file system's clock
	providertest.Write(t, "", s.path, pad+lines("b")+pad)
	if err := os.Chtimes(s.path, time.Time{}, before.ModTime()); err != nil {
		t.Fatal(err)
	}
	s.Import(s.provider, s.path)
	s.has("b", 2, nil)
}

func TestLargeLogIsComparedOnceItIsQuiet(t *testing.T) {
	pad := strings.Repeat("\n", 33<<20)
	s := newSource(t, toyLog()).becomes(pad + lines("a") + pad)
	s.becomes(pad+lines("b")+pad+lines("c")).has("a c", 2, nil)
	s.touched(-time.Hour).has("b c", 4, nil)
	s.becomes(pad+lines("b")+pad+lines("c", "d")).touched(-time.Hour).has("b c d", 5, nil)
}

func TestCursorWithoutASumReadsItsLogOnceMore(t *testing.T) {
	pad := strings.Repeat("\n", 10_000)
	s := newSource(t, toyLog()).becomes(pad + lines("a") + pad)
	cursor := s.Cursors[s.path]
	cursor.State = strings.Replace(cursor.State, `"prefix"`, `"unknown"`, 1)
	s.Cursors[s.path] = cursor
	s.becomes(pad+lines("b")+pad+lines("c")).has("b c", 3, nil)
	s.becomes(pad+lines("b")+pad+lines("c", "d")).has("b c d", 4, nil)
}

// damagedSink meets damage in Core at every event.
type damagedSink struct{ *providertest.Archive }

func (damagedSink) Session(*record.Session) {}

func (damagedSink) Event(string, string, *record.Event) { blob.Abort(blob.ErrCorrupt) }

func TestDamageInTheSinkEndsTheRead(t *testing.T) {
	for name, reader := range map[string]provider.Reader{"log": toyLog().Formats[0].Reader, "document": provider.Document(say)} {
		sources, _ := toy(reader).Find(providertest.Write(t, t.TempDir(), "s.jsonl", lines("a")))
		sink := damagedSink{providertest.New(t)}
		err := blob.Guard(func() error {
			_, err := provider.Read(t.Context(), sources[0], record.Cursor{}, sink)
			return err
		})
		if !errors.Is(err, blob.ErrCorrupt) || len(sink.Raws) > 0 {
			t.Errorf("%s: got %v and %d raw records", name, err, len(sink.Raws))
		}
	}
}

func TestCursorThatPassedDamageInCoreGoesBack(t *testing.T) {
	s := newSource(t, toyLog()).becomes(lines("a"))
	cursor := s.Cursors[s.path]
	cursor.Problems = []record.Problem{{Cause: "the reader failed on a record", Count: 1}}
	s.Cursors[s.path] = cursor
	s.Import(s.provider, s.path)
	s.has("a", 2, nil)
}

func TestDamageCostsOnlyItself(t *testing.T) {
	for name, middle := range map[string]string{
		"cut in a string":       `{"say":"lost{"say":"b"}`,
		"cut after a colon":     `{"say":{"say":"b"}`,
		"cut after an object":   `{"x":{"say":"inner"},"y":[{"say":"inner"},{"s{"say":"b"}`,
		"cut after the record":  `{"say":"b"}{"say":"lo`,
		"zero bytes":            "\x00\x00\x00" + `{"say":"b"}`,
		"zero bytes in a value": `{"say":"lo` + "\x00\x00" + `st"}{"say":"b"}`,
		"two on a line":         `{"say":"b"}{}`,
		"not JSON":              "oops\n" + `{"say":"b"}`,
		"nested without end":    strings.Repeat(`{"a":[`, 4000) + "\n" + `{"say":"b"}`,
	} {
		t.Run(name, func(t *testing.T) {
			newSource(t, toyLog()).becomes(lines("a")+middle+"\n"+lines("c")).has("a b c", 3, map[string]uint64{"damaged line": 1})
		})
	}
}

func TestUnknownRecordsAndPanicsAreCountedAndKept(t *testing.T) {
	unknown := `{"type":"new","x":"` + strings.Repeat("x", 50_000) + "\"}\n"
	s := newSource(t, toyLog()).becomes(unknown + unknown + `{"type":"panic"}` + "\n" + lines("a"))
	s.has("a", 1, map[string]uint64{`unknown record type "new"`: 2, provider.ReaderFailed: 1})
	if len(s.Raws) != 3 || len(s.Raws[0].Data) != 16<<10 {
		t.Errorf("kept %d raw records", len(s.Raws))
	}
}

func TestSizeableLogWithoutMessagesIsReported(t *testing.T) {
	noise := strings.Repeat(`{"bookkeeping":true}`+"\n", 20_000)
	s := newSource(t, toyLog()).becomes(noise)
	s.has("", 0, map[string]uint64{"no messages found: the format may have changed": 1})
	s.becomes(noise+lines("a")).has("a", 1, nil)
}

func TestEncodingsGiveTheSameEvents(t *testing.T) {
	encoder, _ := zstd.NewWriter(nil)
	utf16 := func(order unicode.Endianness, mark string) func(string) string {
		return func(text string) string {
			encoded, _ := unicode.UTF16(order, unicode.IgnoreBOM).NewEncoder().String(text)
			return mark + encoded
		}
	}
	for name, encode := range map[string]func(string) string{
		"BOM":       func(text string) string { return "\ufeff" + text },
		"CRLF":      func(text string) string { return strings.ReplaceAll(text, "\n", "\r\n") },
		"UTF-16 LE": utf16(unicode.LittleEndian, "\xff\xfe"),
		"UTF-16 BE": utf16(unicode.BigEndian, "\xfe\xff"),
		"zstd frames": func(text string) (frames string) {
			for line := range strings.Lines(text) {
				frames += string(encoder.EncodeAll([]byte(line), nil))
			}
			return frames
		},
	} {
		t.Run(name, func(t *testing.T) {
			s, all := newSource(t, toyLog()), encode(lines("é", "語😀"))
			for size := range len(all) + 1 {
				s.becomes(all[:size])
			}
			s.has("é 語😀", 2, nil)
		})
	}
}

func TestHugeLineIsStreamed(t *testing.T) {
	s := newSource(t, toyLog())
	file, err := os.OpenFile(s.path, os.O_WRONLY, 0)
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	encoder, _ := zstd.NewWriter(file, zstd.WithEncoderLevel(zstd.SpeedFastest))
	image := []byte(`"` + strings.Repeat("A", 1<<20) + `",`)
	fmt.Fprint(encoder, lines("a"), `{"images":[`)
	for range 400 {
		_, _ = encoder.Write(image)
	}
	fmt.Fprint(encoder, `0],"say":"b"}`, "\n", lines("c"))
	if err := encoder.Close(); err != nil {
		t.Fatal(err)
	}
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	s.touched(0).has("a b c", 3, map[string]uint64{"line longer than 32 MB: its bulk was left out": 1})
	runtime.ReadMemStats(&after)
	if after.TotalAlloc-before.TotalAlloc > 100<<20 {
		t.Errorf("a line of 400 MB took %d MB", (after.TotalAlloc-before.TotalAlloc)>>20)
	}
	if omitted := s.One("b").Omitted; len(omitted) != 1 || omitted[0].Bytes < 399<<20 {
		t.Errorf("noted as left out: %v", omitted)
	}
}

// refusing is a sink that cannot publish.
type refusing struct{ *providertest.Archive }

func (refusing) Checkpoint(record.Cursor) error { return os.ErrPermission }

func TestReadResumesFromACheckpoint(t *testing.T) {
	s := newSource(t, toyLog()).becomes(strings.Repeat(lines(strings.Repeat("x", 1<<20)), 9))
	if len(s.Checkpoints) != 2 {
		t.Fatalf("%d checkpoints in 9 MB", len(s.Checkpoints))
	}
	rest := providertest.New(t)
	rest.Cursors[s.path] = s.Checkpoints[0]
	rest.Import(s.provider, s.path)
	if rest.Sent != 5 || !rest.Events[0].Same(s.Events[4]) {
		t.Errorf("resuming sent %d events", rest.Sent)
	}

	sources, _ := s.provider.Find(s.path)
	if _, err := provider.Read(t.Context(), sources[0], record.Cursor{}, refusing{rest}); !errors.Is(err, os.ErrPermission) {
		t.Errorf("the sink's error became %v", err)
	}
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := provider.Read(cancelled, sources[0], record.Cursor{}, rest); !errors.Is(err, context.Canceled) {
		t.Errorf("the context's error became %v", err)
	}
}

func TestUnreadableSourceKeepsItsPlaceAndIsTriedAgain(t *testing.T) {
	s := newSource(t, toyLog()).becomes(lines("a"))
	providertest.Write(t, "", s.path, lines("a", "b"))
	sources, _ := s.provider.Find(s.path)
	os.Remove(s.path)
	s.Read(sources[0])
	if cursor := s.Cursors[s.path]; cursor.Stamp != 0 || len(cursor.Problems) != 1 || !strings.HasPrefix(cursor.Problems[0].Cause, "unreadable") {
		t.Errorf("got %+v", cursor)
	}
	s.becomes(lines("a", "b")).has("a b", 2, nil)
}

func TestPiecesEqualTheWhole(t *testing.T) {
	rapid.Check(t, func(r *rapid.T) {
		var content string
		count := rapid.IntRange(1, 8).Draw(r, "records")
		for i := range count {
			content += rapid.SampledFrom([]string{"", "", "\x00", `{"say":"cut`}).Draw(r, "damage") +
				fmt.Sprintf(`{"say":"%d","at":%d,"in":[{"say":"no"}]}`, i, rapid.IntRange(0, 3).Draw(r, "time")) +
				rapid.SampledFrom([]string{"\n", "\r\n", ""}).Draw(r, "end")
		}
		s := newSource(t, toyLog())
		for size := 0; size < len(content); size += rapid.IntRange(1, 60).Draw(r, "step") {
			s.becomes(content[:size])
		}
		s.becomes(content + "\n")
		for i, e := range s.Events {
			if e.Text != fmt.Sprint(i) {
				r.Fatalf("event %d is %q", i, e.Text)
			}
		}
		if len(s.Events) != count || s.Sent != count {
			r.Fatalf("%d events, %d sent, of %d", len(s.Events), s.Sent, count)
		}
	})
}

func TestDocumentsSurviveBeingHalfWritten(t *testing.T) {
	s := newSource(t, toy(provider.Document(say))).becomes(`{"say":"a"}`)
	s.becomes(`{"say":"a lon`).has("a", 1, map[string]uint64{"damaged or half-written JSON": 1})
	s.becomes("\ufeff"+`{"say":"longer"}`).has("longer", 2, nil)

	s = newSource(t, toy(provider.Export("*.json", say)))
	s.becomes(`[{"say":"a"},{"say":"b`).has("a", 1, map[string]uint64{"item 2 is damaged, cut off, nested too deep or larger than 256 MB": 1})
	s.becomes(`[{"say":"a"},{"say":"b"}]`).has("a b", 3, nil)
	s.becomes(`{}`).has("a b", 3, map[string]uint64{"not a JSON list": 1})
}
