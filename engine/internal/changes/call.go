package changes

import (
	"strings"

	"github.com/tidwall/gjson"

	"ctx/engine/excerpt"
	"ctx/engine/record"
)

// A call is a tool call with its result.
type call struct {
	*record.Event
	result   *record.Event // empty if none was recorded
	notice   string        // what the agent's program added just after the result
	session  *record.Session
	provider string
	folder   string
	cited    citation
	doubt    Doubt // about all that it did, if any
}

// origin tells from a write's result whether the file was there before.
func (c *call) origin() origin {
	details := gjson.Parse(c.result.Result)
	said, _, _ := strings.Cut(strings.ToLower(c.result.Text), "\n")
	said, _, _ = strings.Cut(said, "/") // a path may hold any word
	switch {
	case details.Get("exists").Bool(), details.Get("type").Str == "update", excerpt.ContainsAny(said, "overwrote", "updated"):
		return wasThere
	case details.Get("filepath").Exists(): // OpenCode's, whose "exists" is not stored when it is false
		return wasAbsent
	case details.Get("type").Str == "create", strings.Contains(said, "created"):
		return wasAbsent
	case excerpt.HasAnyPrefix(said, "the file "):
		return wasThere
	}
	return unsaid
}

// wasAmended reports an edit that the person changed before accepting it, so that the call does not hold its text.
func (c *call) wasAmended() bool {
	return gjson.Get(c.result.Result, "userModified").Bool() || strings.Contains(c.result.Text, ". User modified the `")
}

// sizeBefore returns the size that the result gives for the file before the edit, as a JSON string.
func (c *call) sizeBefore() (size int, ok bool) {
	for _, o := range c.result.Omitted {
		if o.What == record.FileBeforeEdit && o.Bytes > 0 {
			return int(o.Bytes), true
		}
	}
	return 0, false
}
