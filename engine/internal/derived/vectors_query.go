package derived

import (
	"sync"

	"ctx/engine/internal/archive"
	"ctx/engine/internal/config"
	"ctx/engine/internal/derived/semantic"
)

// VectorSide is what a search needs to rank by meaning.
type VectorSide struct {
	Set      *semantic.Set
	Coverage Coverage
	Query    func() ([]float32, error) // waits for the query's vector
}

// OpenVectors starts to embed the query, which goes on while keywords are looked up.
func (ps *Products) OpenVectors(g *archive.Generation, settings config.Semantic, query string) (*VectorSide, error) {
	model, err := ps.modelOf(settings)
	if err != nil {
		return nil, err
	}
	side := &VectorSide{Query: sync.OnceValues(func() ([]float32, error) { return model.Query(query) })}
	go side.Query() //nolint:errcheck // the search asks for the result again
	if g.Excerpt != nil {
		embedded := uint64(len(g.Excerpt.Embed))
		side.Coverage = Coverage{Name: Semantic, Enabled: true, Covered: embedded, Total: embedded}
		side.Set, err = semantic.OfExcerpt(g, model, query)
	} else if side.Set, err = ps.vectorsOf(model).Open(g); err == nil {
		side.Coverage = coverageOf(g, side.Set)
	}
	if err != nil {
		side.Close()
		return nil, err
	}
	return side, nil
}

// Close ends the use of the vectors and the model.
func (v *VectorSide) Close() {
	_, _ = v.Query() // the model must not be in use once the search has returned
	if v.Set != nil {
		v.Set.Close()
	}
}
