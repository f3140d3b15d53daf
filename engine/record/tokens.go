package record

// Tokens counts what a model read and wrote. No token is in two of the counts.
type Tokens struct {
	Input      uint64 `json:"input"`  // neither read from the cache nor written to it
	Output     uint64 `json:"output"` // reasoning included
	CacheRead  uint64 `json:"cache_read"`
	CacheWrite uint64 `json:"cache_write"`
}

// IsZero reports that nothing was counted.
func (t Tokens) IsZero() bool { return t == Tokens{} }

// Total is the sum of the four counts.
func (t Tokens) Total() uint64 { return t.Input + t.Output + t.CacheRead + t.CacheWrite }

// Plus returns the sum of two counts.
func (t Tokens) Plus(u Tokens) Tokens {
	return Tokens{t.Input + u.Input, t.Output + u.Output, t.CacheRead + u.CacheRead, t.CacheWrite + u.CacheWrite}
}

// Minus returns how much t exceeds u in each count.
func (t Tokens) Minus(u Tokens) Tokens {
	over := func(a, b uint64) uint64 { return a - min(a, b) }
	return Tokens{over(t.Input, u.Input), over(t.Output, u.Output), over(t.CacheRead, u.CacheRead), over(t.CacheWrite, u.CacheWrite)}
}
