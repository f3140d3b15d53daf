package config

import (
	"errors"
	"os"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"ctx/segment/storage/vfs"
)

func rootWith(t *testing.T, text string) string {
	t.Helper()
	root := t.TempDir()
	if err := os.WriteFile(Path(root), []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return root
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	const clean = "# café\n[index]\nmode = \"manual\"\n"
	wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)
	for _, text := range []string{clean, "\ufeff" + clean, wide, strings.ReplaceAll(clean, "\n", "\r\n"), strings.ReplaceAll(clean, "é", "\xe9")} {
		if c, err := Load(rootWith(t, text)); err != nil || c.Index.Mode != Manual {
			t.Errorf("%q: %+v, %v", text, c, err)
		}
	}
}

func TestMistakesAreNamed(t *testing.T) {
	for text, want := range map[string]string{
		"[index]\nmod = \"auto\"":       "config.toml:2: there is no setting index.mod",
		"[index]\nmode = auto":          "config.toml:2: ",
		"[index]\nmode = \"always\"":    `index.mode is "always"`,
		"semantic.pooling = 'x'":        `semantic.pooling is "x"`,
		strings.Repeat("#", maxBytes+1): "larger than the limit",
		"[index]\nmode =\u00a0'auto'":   "config.toml:2: it has a no-break space",
		"semantic.weight = 2.0":         "from 0 to 1",
	} {
		if _, err := Load(rootWith(t, text)); !errors.Is(err, ErrInvalid) || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: %v", text, err)
		}
	}
}

func TestSetKeepsTheRestOfTheFile(t *testing.T) {
	for before, want := range map[string]string{
		"":                                "[index]\nmode = \"manual\"\n",
		"[index]\nmode = 'auto' # mine\n": "[index]\nmode = \"manual\" # mine\n",
		"[index] # mine\r\n":              "[index] # mine\r\nmode = \"manual\"\r\n",
		"index.mode = \"auto\"":           "index.mode = \"manual\"",
		"index = {mode = \"auto\"}":       "index = {mode = \"manual\"}",
		"index = {}":                      "index = {mode = \"manual\"}",
		"[semantic]\nweight = 1":          "[semantic]\nweight = 1\n[index]\nmode = \"manual\"\n",
	} {
		root := rootWith(t, before)
		_, err := Set(vfs.OS{}, root, "index", "mode", Manual)
		if got, _ := os.ReadFile(Path(root)); err != nil || string(got) != want {
			t.Errorf("%q became %q (%v), want %q", before, got, err, want)
		}
	}
}
