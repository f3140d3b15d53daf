package tokenizer

import (
	"math"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"ctx/segment/storage/blob"
	"ctx/segment/storage/vfs"
)

// The real vocabulary and its rules are checked against the reference in package encoder.
func smallUnigram() Unigram {
	return Unigram{
		Pieces:   []string{"<s>", "</s>", "<unk>", "▁", "a", "b", "é", "▁a", "ab", "ba", "▁aba", "bbb", "éa"},
		Scores:   []float64{0, 0, 0, -2, -3, -3.5, -5, -4, -5, -4.5, -10, -6, -8.5},
		Controls: []string{"<s>", "</s>", "<unk>"},
	}
}

func open(t *testing.T, v Vocabulary) *Tokenizer {
	format := blob.Format{Kind: "test", Version: 1}
	w := blob.Create(vfs.OS{}, t.TempDir(), format)
	if err := v.Encode(w.Put); err != nil {
		t.Fatal(err)
	}
	draft, err := w.Finish()
	if err != nil {
		t.Fatal(err)
	}
	f, err := blob.Open(draft.Path, format)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(f.Close)
	return Load(f)
}

// bestScore is the plain twin of findBestCuts: it tries every way to cut text.
func bestScore(v Unigram, text string) float64 {
	if text == "" {
		return 0
	}
	best := math.Inf(-1)
	for id, piece := range v.Pieces {
		if rest, ok := strings.CutPrefix(text, piece); ok {
			best = max(best, v.Scores[id]+bestScore(v, rest))
		}
	}
	return best
}

func TestUnigramFindsTheBestPieces(t *testing.T) {
	v := smallUnigram()
	tokenizer := open(t, v)
	rapid.Check(t, func(t *rapid.T) {
		text := rapid.StringMatching(`( {0,2}[abé]{1,10} ){0,4}`).Draw(t, "text")
		var words []string
		for word := range tokenizer.Words(text) {
			source, spelt, score := text[word.Start:word.End], "", 0.0
			for _, id := range word.IDs {
				spelt, score = spelt+v.Pieces[id], score+v.Scores[id]
			}
			if spelt != wordStart+source || score != bestScore(v, spelt) {
				t.Fatalf("%q gives %v, with the score %v", source, word.IDs, score)
			}
			words = append(words, source)
		}
		if !slices.Equal(words, strings.Fields(text)) {
			t.Fatalf("the words are %q", words)
		}
	})
}

func TestUnknownCharactersAndControlTokensMakeOneToken(t *testing.T) {
	var ids []uint32
	for word := range open(t, smallUnigram()).Words("a漢\xff字b </s>") {
		ids = append(ids, word.IDs...)
	}
	if want := []uint32{7, 2, 5, 3, 2}; !slices.Equal(ids, want) {
		t.Errorf("got %v, want %v", ids, want)
	}
}

func TestALongRunComesInPiecesThatCoverIt(t *testing.T) {
	text, end := strings.Repeat("abé", maxRun), 0
	for word := range open(t, smallUnigram()).Words(text) {
		if word.Start != end || len(word.IDs) > maxWordPieces {
			t.Fatalf("%+v follows byte %d", word, end)
		}
		end = word.End
	}
	if end != len(text) {
		t.Errorf("the words end at byte %d of %d", end, len(text))
	}
}
