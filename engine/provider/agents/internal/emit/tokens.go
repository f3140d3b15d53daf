package emit

import (
	"ctx/engine/provider"
	"ctx/engine/record"
)

// TokenNames says where an agent's usage object has each count, as paths for
// [provider.JSON.Get]. A count that it lacks has an empty path.
type TokenNames struct {
	Input, Output, CacheRead, CacheWrite string
	// Reasoning is given only if Output leaves it out.
	Reasoning string
	// InputHasCache says that Input includes the tokens of CacheRead and CacheWrite.
	InputHasCache bool
}

// The usage objects that several agents store.
var (
	AnthropicTokens = TokenNames{
		Input: "input_tokens", Output: "output_tokens", CacheRead: "cache_read_input_tokens", CacheWrite: "cache_creation_input_tokens",
	}
	// CamelTokens is how many agents spell their own, with the cached tokens in the input.
	CamelTokens = TokenNames{
		Input: "inputTokens", Output: "outputTokens", CacheRead: "cacheReadTokens", CacheWrite: "cacheWriteTokens", InputHasCache: true,
	}
	OpenAITokens = TokenNames{
		Input: "prompt_tokens", Output: "completion_tokens", CacheRead: "prompt_tokens_details.cached_tokens", InputHasCache: true,
	}
)

// Read returns the counts in a usage object.
func (names *TokenNames) Read(usage provider.JSON) record.Tokens {
	count := func(path string) uint64 {
		if path == "" {
			return 0
		}
		return Count(usage.Get(path).Int())
	}
	t := record.Tokens{
		Input: count(names.Input), Output: count(names.Output) + count(names.Reasoning),
		CacheRead: count(names.CacheRead), CacheWrite: count(names.CacheWrite),
	}
	// Agents that pass on several APIs' counts are not consistent: a smaller input cannot hold the cache.
	if cached := t.CacheRead + t.CacheWrite; names.InputHasCache && t.Input >= cached {
		t.Input -= cached
	}
	return t
}

// AddTotal adds a notice that holds the tokens of a whole session or run, for an agent
// that does not count them by reply.
func AddTotal(o *provider.Output, key string, base record.Event, model string, tokens record.Tokens) {
	e := Attached(base, "")
	e.Model, e.Tokens = model, tokens
	o.Event(key, e)
}

// Count returns a number of tokens, or 0 for one that no model could have used.
func Count(number int64) uint64 {
	const most = 1 << 40
	if number < 0 || number > most {
		return 0
	}
	return uint64(number)
}
