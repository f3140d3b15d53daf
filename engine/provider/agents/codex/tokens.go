package codex

import (
	"cmp"

	"ctx/engine/provider"
	"ctx/engine/provider/agents/internal/emit"
	"ctx/engine/record"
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
	if used != c.Recorded || c.Uncounted {
		o.CountReply(c.Model, used)
	}
	if used == c.Recorded {
		c.Recorded, c.Uncounted = record.Tokens{}, false
	}
}

// recordUsage reads a token_usage_record, which newer versions log for each response.
// As a rule a token_count repeats it once the reply's tools have run, and that is where
// the reply ends. But none follows a compaction, or a turn that was stopped.
func (c *rollout) recordUsage(o *provider.Output, usage provider.JSON) {
	c.countRecorded(o)
	if !c.Inherited && cmp.Or(usage.Get("thread_id").Str(), c.Thread) == c.Thread {
		c.Recorded, c.Uncounted = tokenNames.Read(usage.Get("usage")), true
	}
}

// countRecorded counts the last token_usage_record, unless a token_count has.
func (c *rollout) countRecorded(o *provider.Output) {
	if c.Uncounted {
		c.Uncounted = false
		o.CountReply(c.Model, c.Recorded)
	}
}
