package encoder_test

import (
	"encoding/json"
	"math"
	"os"
	"slices"
	"testing"

	"ctx/vector/encoder"
	"ctx/vector/hub"
	"ctx/vector/modeltest"
)

func cosine(a, b []float32) float64 {
	var ab, aa, bb float64
	for i := range a {
		ab, aa, bb = ab+float64(a[i]*b[i]), aa+float64(a[i]*a[i]), bb+float64(b[i]*b[i])
	}
	return ab / math.Sqrt(aa*bb)
}

func passages(t testing.TB, m *encoder.Model, texts ...string) [][]float32 {
	t.Helper()
	vectors, err := m.Passages(texts)
	if err != nil {
		t.Fatal(err)
	}
	return vectors
}

// A data root keeps its vectors only while its model keeps its ID.
func TestMiniLMKeepsItsReleasedID(t *testing.T) {
	if id := modeltest.Open(t, encoder.Spec{Model: modeltest.Named(t, hub.MiniLM)}).ID(); id != "c016cd621a41c645f02c79b3" {
		t.Errorf("its ID is %s", id)
	}
}

func TestRealModelsMatchTheReference(t *testing.T) {
	var goldens []struct {
		Text    string
		IDs     map[string][]uint32
		Vectors map[string][]byte
	}
	data, err := os.ReadFile("testdata/golden.json")
	if err == nil {
		err = json.Unmarshal(data, &goldens)
	}
	if err != nil {
		t.Fatal(err)
	}
	for _, name := range []string{hub.Granite, hub.MiniLM, hub.E5} {
		t.Run(name, func(t *testing.T) {
			m := modeltest.Open(t, encoder.Spec{Model: modeltest.Named(t, name)})
			mean, least := 0.0, 1.0
			for _, g := range goldens {
				if ids := m.Tokens(g.Text); g.IDs[name] != nil && !slices.Equal(ids, g.IDs[name]) {
					t.Errorf("%q has the ids\n%v, want\n%v", g.Text, ids, g.IDs[name])
				}
				var want []float32
				for _, b := range g.Vectors[name] {
					want = append(want, float32(int8(b)))
				}
				c := cosine(passages(t, m, g.Text)[0], want)
				mean, least = mean+c/float64(len(goldens)), min(least, c)
			}
			t.Logf("cosine with the reference: mean %.4f, least %.4f", mean, least)
			if !(mean >= 0.995 && least >= 0.98) {
				t.Fail()
			}
		})
	}
}
