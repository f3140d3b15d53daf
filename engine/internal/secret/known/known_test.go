package known_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"math/rand/v2"
	"os"
	"strings"
	"testing"

	"ctx/engine/excerpt"
	"ctx/engine/internal/secret/known"
	"ctx/segment/storage/blob"
	"ctx/segment/storage/vfs"
)

const (
	value  = "Zk3vQ9mXw7RtB2nLp5Hs"
	base62 = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789"
)

func setOf(values ...string) *known.Set { return new(known.Set).With(values) }

func randomText(r *rand.Rand, alphabet string, n int) string {
	text := make([]byte, n)
	for i := range text {
		text[i] = alphabet[r.IntN(len(alphabet))]
	}
	return string(text)
}

func TestWhatSpreads(t *testing.T) {
	for _, v := range []string{
		value, "Tr0ub4dor&3xyz", "SuperSecret123", "MyS3cretPassw0rd", "Winter-Falcon-8841", "Sommer!Grün#Haus", "qwhzkvbnmdlrp",
		"9f86d081884c7d659a2feaa0", "550e8400-e29b-41d4-a716-446655440000", "738291046573", "hunter2hunter2!",
	} {
		if !known.Spreads(v) {
			t.Errorf("%q does not spread", v)
		}
	}
	for _, v := range []string{
		"postgres", "Zk3vQ9mXw7R", "administrator", "internationalization", "mysecretpassword", "postgres_password", "billing-service-v2",
		"DATABASE_PASSWORD", "getUserAccessToken", "Utf8DecoderFactory", "Sha256Digest", "process.env.API_KEY", "${DATABASE_PASSWORD}",
		"$DATABASE_PASSWORD", "<your password>", `os.environ["TOKEN"]`, "{{ secrets.token }}", "/run/secrets/db_password", "your-api-key-here",
		"changeme12345", "xxxxxxxxxxxxxxxx", "0123456789abcdef", "admin@company.org", "my_database_2024", "claude-3-5-sonnet-20241022",
		"XMLHttpRequest", "development-only", "Geburtstagskuchen", "elasticsearch",
	} {
		if known.Spreads(v) {
			t.Errorf("%q spreads", v)
		}
	}
}

func TestRandomValuesSpread(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for _, kind := range []struct {
		alphabet      string
		length, least int // least is of 1,000
	}{{base62, 12, 970}, {base62, 20, 995}, {"0123456789abcdef", 16, 990}, {base62[:52], 16, 980}, {base62[:26], 16, 950}, {base62[:26] + base62[52:], 16, 980}} {
		spread := 0
		for range 1000 {
			if known.Spreads(randomText(r, kind.alphabet, kind.length)) {
				spread++
			}
		}
		if spread < kind.least {
			t.Errorf("of %d characters from %s, %d spread", kind.length, kind.alphabet, spread)
		}
	}
}

func TestMaskHidesWholeTokens(t *testing.T) {
	s := setOf(value, "postgres", `ab"c&dé#Q9mXw7Rt`, "p%40ss9Xw7RtB2nL")
	for text, want := range map[string]string{
		value:                                 "[REDACTED]",
		"try " + value + ".":                  "try [REDACTED].",
		"/tmp/" + value + "_old":              "/tmp/[REDACTED]_old",
		"是" + value + "吗":                     "是[REDACTED]吗",
		`"one\n` + value + `\n"`:              `"one\n[REDACTED]\n"`,
		`"ab\"c\u0026d\u00e9#Q9mXw7Rt"`:       `"[REDACTED]"`,
		`"\"ab\\\"c&dé#Q9mXw7Rt\""`:           `"\"[REDACTED]\""`,
		"type p@ss9Xw7RtB2nL":                 "type [REDACTED]",
		"x" + value + " " + value + "9":       "x" + value + " " + value + "9",
		"postgres is up, " + value[:14] + "!": "postgres is up, " + value[:14] + "!",
	} {
		if got := s.Mask(text); got != want {
			t.Errorf("%q gave %q", text, got)
		}
	}
}

// The plain twin of Find is a search for each value.
func TestFindAgreesWithSearchingForEachValue(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 4))
	var values []string
	for range 300 { // with one start, as an issuer's tokens have
		values = append(values, "q7Z-issuer9-"+randomText(r, base62, 8+r.IntN(4)))
	}
	s := setOf(values[:100]...).Unite(setOf(values[50:200]...))
	for i, v := range values {
		text, _ := json.Marshal("a\n" + v + "\tb")
		masked := s.Mask(string(text))
		if hidden := !strings.Contains(masked, v); hidden != (i < 200) || !json.Valid([]byte(masked)) {
			t.Fatalf("value %d gave %s", i, masked)
		}
	}
}

func TestAValueIsKnownWithDashesForItsSignsUnlessThatLeavesAWord(t *testing.T) {
	set := setOf("Sunflower!Meadow42", "Administrator!")
	if got := set.Mask("-work-Sunflower-Meadow42-shop of the Administrator"); got != "-work-[REDACTED]-shop of the Administrator" {
		t.Error(got)
	}
}

func TestTheLinesOfAKeyAreKnownAlone(t *testing.T) {
	r := rand.New(rand.NewPCG(5, 6))
	one, two := randomText(r, base62, 64), randomText(r, base62, 64)
	if got := setOf("     1→" + one + "\n     2→" + two + "\n").Mask("line 2 is " + two); got != "line 2 is [REDACTED]" {
		t.Errorf("got %q", got)
	}
}

func TestAShortenedTextKeepsNoStartOfAValue(t *testing.T) {
	s := setOf(value)
	for _, lead := range []string{"please look at ", "please look at https://host.test/some/path/"} {
		request := lead + value + " and more words follow it"
		for n := len(lead); n < len(request); n++ {
			if got := s.MaskShortened(excerpt.Head(request, n)); strings.Contains(got, value[:2]) || !strings.HasPrefix(got, "please look") {
				t.Errorf("a request cut at %d gave %q", n, got)
			}
			if got := s.MaskTitle(request[:n]+"...", request); strings.Contains(got, value[:2]) {
				t.Errorf("a title cut at %d gave %q", n, got)
			}
		}
	}
	if got := s.MaskTitle("Rotate the key", "use "+value); got != "Rotate the key" {
		t.Errorf("an agent's own title became %q", got)
	}
}

func TestIDsAreRandomAndStay(t *testing.T) {
	ours, theirs := setOf(value), setOf(value)
	id, _ := ours.Lookup(value)
	if other, _ := theirs.Lookup(value); other == id {
		t.Errorf("two stores gave a value the id %s", id)
	}
	for _, later := range []*known.Set{ours.With([]string{value, "Tr0ub4dor&3xyz"}), ours.Unite(theirs), new(known.Set).Unite(ours.Unite(theirs))} {
		if got, ok := later.Lookup(value); !ok || got != id {
			t.Errorf("the id %s became %s", id, got)
		}
	}
}

func TestTheFileHoldsNoValueAndNoticesDamage(t *testing.T) {
	dir := t.TempDir()
	if err := setOf(value).Save(vfs.OS{}, dir); err != nil {
		t.Fatal(err)
	}
	file, _ := os.ReadFile(known.Path(dir))
	loaded, err := known.Load(dir)
	if err != nil || loaded.Mask(value) == value || bytes.Contains(file, []byte(value[:4])) {
		t.Fatalf("got %q, %v", file, err)
	}
	_ = os.WriteFile(known.Path(dir), file[:len(file)/3], 0o600)
	if _, err := known.Load(dir); !errors.Is(err, blob.ErrCorrupt) {
		t.Errorf("got %v", err)
	}
}

func BenchmarkFind(b *testing.B) {
	r := rand.New(rand.NewPCG(7, 8))
	values := make([]string, 1000)
	for i := range values {
		values[i] = randomText(r, base62, 32)
	}
	s, text := setOf(values...), randomText(r, base62+"          ", 1<<16)
	b.SetBytes(int64(len(text)))
	for b.Loop() {
		s.Find(text)
	}
}
