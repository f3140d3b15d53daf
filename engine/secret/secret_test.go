package secret

import (
	"encoding/json"
	"os"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

// noise is the random part of the tests' credentials, which are put together
// at run time so that scanners find none in this file.
var noise = strings.Repeat("a1B2c3D4e5", 7)

// leaks are texts in which "§" stands for the credential.
func leaks() [][2]string {
	pem := func(edge string) string { return "-----" + edge + " RSA PRIVATE" + " KEY-----" }
	cases := [][2]string{
		{"id §.", "AK" + "IA" + strings.ToUpper(noise[:16])},
		{"cookie=§; x", "ey" + "J" + noise[:20] + "." + noise[:30] + "." + noise[:20]},
		{pem("BEGIN") + "\n§\n" + pem("END"), noise + "\n" + noise + "\nab=="},
		{pem("BEGIN") + "\n2\t§\nand so on", noise + "\n3\t" + noise},
		{"postgres://app:§@db:5432/shop", "p@ss"},
		{"curl -u 'me:§' host", "hunter"},
		{"mysqldump -u root -p§ shop", "hunter22"},
		{`-H "Authorization: Bearer §"`, noise[:12]},
		{`{"Authorization": "Basic §"}`, "dXNlcjpwYXNz"},
		{"x\nexport API_KEY=§\nls", noise[:10]},
		{"x\nDB_PASSWORD=§\n", "swordfish"},
		{"MAPS_KEY=§", noise[:24]},
		{"aws_secret_access_key = §", noise[:20] + "/+" + noise[:18]},
		{`{"password": "§", "user": "me"}`, "correct-horse"},
		{`env["apiKey"] = '§'`, noise[:16]},
		{"password: §\n", "hunter2"},
		{"login --token § --verbose", noise[:16]},
		{`["--password","§"]`, "swordfish"},
		{"GET /a?access_token=§&b=1", noise[:16]},
	}
	for _, r := range rules {
		if r.context == nil {
			cases = append(cases, [2]string{"use\n§, then", r.cue + noise})
		}
	}
	return cases
}

var clean = []string{
	"token := next()", "password string", "max_tokens: 4096", `"input_tokens":123456789`, "token = tokens[i2]",
	"commit 9fceb02d0ae598e95dc970b74767f19372d61af8", "id=123e4567-e89b-12d3-a456-426614174000",
	"API_KEY=$API_KEY", "API_KEY=your-key-here-123", `password: "${DB_PASSWORD}"`, "password: string;", "password=password",
	"token: process.env.S3_TOKEN", "apiKey = config.apiKey2", `"key": "a1b2c3d4e5f6a7b8"`, "task-runner-with-a-long-name-2024",
	"sk-learn-compatible-estimators", "https://example.com:8080/a@b", "git@github.com:a/b.git", "Bearer authentication",
	"npm_config_registry_with_a_very_long_name", `"password": "Enter your password"`, "--token string", "PWD=/home/me",
	`{"a":"password=","b":"1234567"}`, "if token == other1234 {", "secret: Uint8Array", "docker run -u 1000:1000 image",
}

func escape(text string) string {
	escaped, _ := json.Marshal(text)
	return string(escaped)
}

func TestMasksAtEveryDepthOfEscaping(t *testing.T) {
	for _, c := range leaks() {
		text, want := strings.Replace(c[0], "§", c[1], 1), strings.Replace(c[0], "§", Marker, 1)
		for range 3 {
			if got := Mask(text); got != want {
				t.Errorf("Mask(%s) = %s", text, got)
			}
			text, want = escape(text), escape(want)
		}
		buffer := []byte(strings.Replace(c[0], "§", c[1], 1))
		MaskInPlace(buffer)
		if string(buffer) != strings.Replace(c[0], "§", strings.Repeat("*", len(c[1])), 1) {
			t.Errorf("MaskInPlace gave %s", buffer)
		}
	}
}

func TestLeavesOrdinaryText(t *testing.T) {
	for _, text := range clean {
		if got := Mask(text); got != text {
			t.Errorf("Mask(%s) = %s", text, got)
		}
	}
	text := strings.Join(clean[:10], "\n")
	if n := testing.AllocsPerRun(10, func() { Mask(text) }); n != 0 {
		t.Errorf("%v allocations for clean text", n)
	}
}

// findPlainly tries every rule at every byte.
func findPlainly(text string) (start, end int) {
	for at := range len(text) {
		for _, r := range rules {
			if start, end = r.match(text, at); start < end {
				return start, end
			}
		}
	}
	return 0, 0
}

func TestProperties(t *testing.T) {
	pieces := append([]string{`"`, `\`, "'", "\n", " ", "=", ":", ",", "@", "<", "é", noise[:9], noise}, clean...)
	for _, r := range rules {
		pieces = append(pieces, r.cue)
	}
	for _, c := range leaks() {
		before, after, _ := strings.Cut(c[0], "§")
		pieces = append(pieces, before, c[1], after, before+c[1])
	}
	piece := rapid.OneOf(rapid.SampledFrom(pieces), rapid.SampledFrom(pieces[:13]))
	texts := rapid.Map(rapid.SliceOfN(piece, 0, 12), func(parts []string) string { return strings.Join(parts, "") })
	rapid.Check(t, func(t *rapid.T) {
		a, b := texts.Draw(t, "a"), texts.Draw(t, "b")
		start, end := find(a, 0)
		if s, e := findPlainly(a); s != start || e != end {
			t.Fatalf("found %d:%d, and plainly %d:%d", start, end, s, e)
		}
		if masked := Mask(a); Mask(masked) != masked {
			t.Fatalf("not idempotent: %s", masked)
		}
		document := []byte("{" + escape(a) + ":[" + escape(b) + ",1e12345678]}")
		masked := Mask(string(document))
		if MaskInPlace(document); !json.Valid([]byte(masked)) || !json.Valid(document) {
			t.Fatalf("no longer JSON: %s", masked)
		}
	})
}

func BenchmarkMask(b *testing.B) {
	source, err := os.ReadFile("../record/codec.go")
	if err != nil {
		b.Fatal(err)
	}
	text := strings.Repeat(string(source), 100)
	b.SetBytes(int64(len(text)))
	for b.Loop() {
		Mask(text)
	}
}
