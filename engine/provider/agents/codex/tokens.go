package codex

import (
	"ctx/engine/provider"
	"ctx/engine/provider/agents/internal/emit"
)

var tokenNames = emit.TokenNames{
	Input: "input_tokens", Output: "output_tokens", CacheRead: "cached_input_tokens", CacheWrite: "cache_write_input_tokens",
	InputHasCache: true,
}

// countTokens reads a token_count event. That has the thread's running total and the
// last reply's own count, and comes again whenever the rate limits change. The total
// only tells such repeats: it falls after a rewind, and starts at the parent's in a fork.
func (c *rollout) countTokens(o *provider.Output, info provider.JSON) {
	before, total := c.Total, tokenNames.Read(info.Get("total_token_usage"))
	if !total.IsZero() {
		c.Total = total
	}
	if !info.IsObject() || total == before && !total.IsZero() || c.Inherited || c.AwaitsReply {
		return
	}
	used := total.Minus(before)
	if last := info.Get("last_token_usage"); last.IsObject() {
		used = tokenNames.Read(last)
	}
	o.CountReply(c.Model, used)
}
