package codex

import (
	"math"
	"path/filepath"
	"slices"
	"strings"

	"ctx/engine/provider"
	"ctx/engine/provider/agents/internal/emit"
	"ctx/engine/provider/agents/internal/locate"
	"ctx/engine/record"
)

// Codex rewinds in two ways, and neither removes anything. Older threads log that their
// last turns were rolled back. Newer ones go on in another file, whose header says up
// to which byte the earlier file still counts.

// prompt is where a turn begins.
type prompt struct {
	key      string
	position uint64
}

// promptsIn returns the prompts of a file before a position, less those that were rolled back.
func promptsIn(o *provider.Output, path string, end uint64) []prompt {
	replay := rollout{replaying: true}
	o.Replay(path, end, replay.read)
	return replay.prompts
}

// rollBack reads a thread_rolled_back event.
func (c *rollout) rollBack(o *provider.Output, turns int64, base record.Event) {
	if !c.hasAllPrompts && !c.replaying {
		c.prompts, c.hasAllPrompts = promptsIn(o, o.Path, o.Position), true
	}
	if turns <= 0 || len(c.prompts) == 0 {
		return
	}
	kept := max(0, int64(len(c.prompts))-turns)
	c.add(o, "rewind", emit.RewoundFrom(o, base, c.prompts[kept].key))
	c.prompts = c.prompts[:kept]
}

// revert reads the history_base of a header. A fork has one too, which is in another thread.
func (c *rollout) revert(o *provider.Output, historyBase provider.JSON, base record.Event) {
	if c.replaying || !strings.Contains(filepath.Base(o.Path), c.Thread+"_") {
		return
	}
	earlier := findRollout(o.Path, historyBase.Get("thread_id").Str())
	if !strings.Contains(filepath.Base(earlier), c.Thread) {
		return
	}
	prompts, end := promptsIn(o, earlier, math.MaxUint64), uint64(historyBase.Get("end_byte_offset").Int())
	if first := slices.IndexFunc(prompts, func(p prompt) bool { return p.position >= end }); first >= 0 && end > 0 {
		c.add(o, "rewind", emit.RewoundFrom(o, base, prompts[first].key))
	}
}

// findRollout returns the file whose name ends with an id, or "". It lies beside
// another, in the folder of another day, or among the archived ones.
func findRollout(beside, id string) string {
	if id == "" || strings.ContainsAny(id, `*?[\/`) {
		return ""
	}
	folder, name := filepath.Dir(beside), "rollout-*"+id+".jsonl*"
	paths := locate.Matching(folder, name)
	if len(paths) == 0 {
		home := filepath.Join(folder, "../../../..")
		if filepath.Base(folder) == "archived_sessions" {
			home = filepath.Dir(folder)
		}
		paths = locate.Matching(home, "sessions/*/*/*/"+name, "archived_sessions/"+name)
	}
	if len(paths) == 0 {
		return ""
	}
	return paths[0]
}
