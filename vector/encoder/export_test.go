package encoder

import "slices"

// Tokens returns the model's input for a passage.
func (m *Model) Tokens(text string) []uint32 {
	return append(m.appendTokens(slices.Clone(m.passagePrefix), text), m.tokenizer.Last)
}

// AllTokens returns the ids of a text of any length.
func (m *Model) AllTokens(text string) (ids []uint32) {
	for word := range m.tokenizer.Words(text) {
		ids = append(ids, word.IDs...)
	}
	return ids
}
