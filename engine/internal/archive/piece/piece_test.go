package piece

import (
	"strings"
	"testing"

	"pgregory.net/rapid"

	"ctx/engine/internal/forget/ledger"
	"ctx/engine/record"
)

func TestImagesGoBackByteForByte(t *testing.T) {
	long := strings.Repeat("QUJD", leastImage/4)
	fragments := []string{`"`, `\"`, "\n", "base64,", "/9j/", "iVBORw0KGgoA", long, "QQ==", "QR==", "Q", "=", `\/`, reference, `"/9j/` + long + `"`}
	rapid.Check(t, func(t *rapid.T) {
		text := strings.Join(rapid.SliceOf(rapid.SampledFrom(fragments)).Draw(t, "fragments"), "")
		rest, images := TakeImages(text)
		if images != nil {
			rest = PutImages(rest, func(id record.ID) string { return images[id].Data })
		}
		if rest != text {
			t.Fatalf("%q came back as %q", text, rest)
		}
	})
}

func TestCutTakesJustTheLinesThatHoldSomethingForgotten(t *testing.T) {
	session := record.SessionID("claude", "a")
	l := ledger.New(append(ledger.TextEntries("Jane Roe"), ledger.Entry{Session: session})...)
	clean := []string{"\n", "{}\n", "\"Jane\"\r\n", `"0` + session.Short() + "\"\n", `"` + strings.Repeat("abc ", 7) + "\"\n"}
	holding := []string{"\"Jane Roe\"\n", `"jane\nroe Jane Roe"` + "\n", `"\u00b7` + session.Short() + "\"\n", `"\n` + session.String() + "\"\n"}
	rapid.Check(t, func(t *rapid.T) {
		var text, want string
		for _, holds := range rapid.SliceOf(rapid.Bool()).Draw(t, "lines") {
			if holds {
				text += rapid.SampledFrom(holding).Draw(t, "line")
			} else {
				line := rapid.SampledFrom(clean).Draw(t, "line")
				text, want = text+line, want+line
			}
		}
		form := rapid.SampledFrom([]record.Form{record.JSONLines, record.JSONDocument}).Draw(t, "form")
		if got := Cut(l, &record.Piece{Form: form}, text); got != want {
			t.Fatalf("%q became %q, want %q", text, got, want)
		}
	})
}
