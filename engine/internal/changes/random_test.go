package changes_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"ctx/engine"
	"ctx/engine/enginetest"
)

// Each session reads and edits a real text at random. Whatever is called complete must be that text.
func TestRandomSessionsAgreeWithThePlainText(t *testing.T) {
	const sessions = 60
	h := enginetest.New(t)
	var before, after [sessions]string
	for seed := range sessions {
		random := rand.New(rand.NewPCG(uint64(seed), 1))
		text := ""
		for i := range 5 + random.IntN(25) {
			text += [...]string{fmt.Sprintf("line %d of it\n", i), fmt.Sprintf("\tand %d\n", i), "\n"}[random.IntN(3)]
		}
		text += [...]string{"end\n", "end"}[random.IntN(2)]
		before[seed] = text
		s := session{h.Transcript(fmt.Sprint("seed-", seed, "."))}
		for step := range 8 {
			from := random.IntN(len(text))
			old := text[from:min(len(text), from+1+random.IntN(20))]
			lines := strings.Count(text, "\n")
			switch {
			case step == 0 || random.IntN(2) == 0:
				s.read(text, 1+random.IntN(max(lines/2, 1))*random.IntN(2), 1+random.IntN(2*lines+2))
			case strings.Count(text, old) == 1 && strings.Index(text, old) == strings.LastIndex(text, old):
				replacement := fmt.Sprintf([...]string{"<%d>", "<%d>\n", "\n<%d>\n<>"}[random.IntN(3)], step)
				s.edit(old, replacement)
				text = strings.Replace(text, old, replacement, 1)
			}
		}
		after[seed] = text
	}
	h.Refresh()
	recovered, patched := 0, 0
	for seed := range sessions {
		id := fmt.Sprint("seed-", seed, ".")
		found, err := h.Recover(t.Context(), engine.RecoverRequest{Path: "f", Session: id, Refresh: "off"})
		if err == nil && found.Complete {
			recovered++
			if found.Text != after[seed] {
				t.Errorf("%s: recovered %q, not %q", id, found.Text, after[seed])
			}
		}
		changes, err := h.Changes(t.Context(), engine.ChangesRequest{Session: id, Patch: true, Refresh: "off"})
		h.Check(err)
		if changes.Complete {
			patched++
			got := apply(h, changes.Patch, map[string]string{"f": before[seed]})["f"]
			if got != after[seed] {
				t.Errorf("%s: the patch gives %q, not %q:\n%s", id, got, after[seed], changes.Patch)
			}
		}
	}
	if recovered < sessions/4 || patched < sessions/4 {
		t.Errorf("only %d texts and %d patches are complete", recovered, patched)
	}
}
