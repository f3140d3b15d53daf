package codex

import (
	"cmp"
	"strconv"
	"strings"

	"ctx/engine/provider"
	"ctx/engine/record"
)

// noteTime notices the end of the inherited lines: by their ordinal, or by the first
// pause after the fork, since they are copied in one burst.
func (c *rollout) noteTime(time, ordinal int64) {
	if c.OwnFrom > 0 && ordinal >= c.OwnFrom || c.Started > 0 && time > c.Started && time-c.Previous >= 1000 {
		c.Inherited = false
	}
	c.Previous = time
}

// startTurn tells whether a turn is inherited or the session's own by the time in its id. That outranks OwnFrom,
// which a migration sets to the end of the file.
func (c *rollout) startTurn(id string) {
	c.Turn = id
	if strings.HasPrefix(id, "rollout-") {
		c.Turn = "" // made up by a migration, and the same in unrelated sessions
	}
	if born, began := uuidTime(c.Thread), uuidTime(id); (c.Forked || c.Inherited) && c.Started > 0 && born > 0 && began > 0 {
		c.Inherited = began < born
	}
}

// uuidTime returns the time in a UUID of version 7, or 0.
func uuidTime(id string) int64 {
	if len(id) != 36 || id[14] != '7' {
		return 0
	}
	time, _ := strconv.ParseInt(id[:8]+id[9:13], 16, 64)
	return time
}

// header reads a session_meta, which may be the session's own, a repeat of that,
// or an ancestor's at the head of its copied lines.
func (c *rollout) header(o *provider.Output, meta provider.JSON, time int64) {
	git, child := meta.Get("git"), meta.Get("source.subagent")
	s := record.Session{
		Native: meta.Get("id").Str(), Started: cmp.Or(meta.Get("timestamp").Time(), time),
		Cwd: meta.Get("cwd").Str(), Version: meta.Get("cli_version").Str(),
		Branch: git.Get("branch").Str(), Commit: git.Get("commit_hash").Str(), Remote: git.Get("repository_url").Str(),
		Parent: cmp.Or(meta.Get("parent_thread_id").Str(), child.Get("thread_spawn.parent_thread_id").Str()),
	}
	// A sub-agent's task is encrypted, which leaves its name to go by.
	if task := child.Get("thread_spawn.agent_path").Str(); task != "" {
		s.Title = strings.ReplaceAll(task[strings.LastIndexByte(task, '/')+1:], "_", " ")
	}
	if c.Thread == "" {
		c.Thread = owner(o, s.Native)
	}
	if s.Native != "" && s.Native != c.Thread {
		c.Inherited = true
		if c.Started == 0 {
			o.Session(record.Session{Native: c.Thread, Parent: s.Native, Relation: record.Fork})
		}
		return
	}
	forkedFrom := meta.Get("forked_from_id").Str()
	if s.Parent != "" || child.Exists() {
		s.Relation = record.Subagent
	} else if forkedFrom != "" {
		s.Relation = record.Fork
	}
	s.Parent = cmp.Or(s.Parent, forkedFrom)
	c.Forked, c.OwnFrom = forkedFrom != "", meta.Get("subagent_history_start_ordinal").Int()
	c.Rebuilt = c.Rebuilt || meta.Get("originator").Str() == "ctx"
	c.Inherited = c.Started == 0 && c.Forked && c.OwnFrom > 0
	c.Started, c.Cwd, c.Branch = cmp.Or(c.Started, s.Started), cmp.Or(s.Cwd, c.Cwd), cmp.Or(s.Branch, c.Branch)
	o.Session(s)
	if historyBase := meta.Get("history_base"); historyBase.IsObject() {
		c.AwaitsReply = true
		c.revert(o, historyBase, c.base(time))
	}
}

// owner returns whose rollout this is: the first header's, unless a later
// header has the id in the file's name.
func owner(o *provider.Output, first string) string {
	name := o.Native()
	if !strings.HasSuffix(name, first) && strings.HasPrefix(name, "rollout-") {
		for _, line := range o.Peek(0) {
			if line.Get("type").Str() != "session_meta" {
				continue
			}
			if id := line.Get("payload.id").Str(); id != "" && strings.HasSuffix(name, "-"+id) {
				return id
			}
		}
	}
	return cmp.Or(first, name)
}
