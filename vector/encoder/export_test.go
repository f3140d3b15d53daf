package encoder

import (
	"slices"

	"ctx/segment/blob"
)

// Tokens returns the model's input for a passage.
func (m *Model) Tokens(text string) (ids []uint32) {
	err := blob.Guard(func() error {
		ids = append(m.appendTokens(slices.Clone(m.passagePrefix), text), m.tokenizer.Last)
		return nil
	})
	if err != nil {
		panic(err)
	}
	return ids
}
