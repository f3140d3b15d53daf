package claude

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"ctx/engine/provider"
)

// summary reads a title as early versions wrote it: in any transcript of the
// project, naming only the last message of the session that it describes.
func (c *transcript) summary(o *provider.Output, line provider.JSON) {
	if c.leaves == nil {
		c.leaves = leavesOf(filepath.Dir(o.Path))
	}
	leaf, found := c.leaves[line.Get("leafUuid").Str()]
	switch {
	case !found:
		o.Keep("title of a session that was not found", line.Raw())
	case !c.Titled || leaf.session != o.Native():
		o.Title(leaf.session, line.Get("summary").Str())
	}
}

// lastMessages holds the last messages of a project's sessions, by uuid.
type lastMessages map[string]lastMessage

type lastMessage struct {
	session string
	depth   int // how many messages follow it: a fork has the same ones, further from its end
}

// lastLeaves spares each transcript of a project from looking at all the others.
// A summary is written when a session starts, which changes the folder's time.
var lastLeaves struct {
	sync.Mutex
	folder   string
	modified time.Time
	leaves   lastMessages
}

func leavesOf(folder string) lastMessages {
	info, err := os.Stat(folder)
	if err != nil {
		return lastMessages{}
	}
	lastLeaves.Lock()
	defer lastLeaves.Unlock()
	if lastLeaves.folder != folder || !lastLeaves.modified.Equal(info.ModTime()) {
		lastLeaves.folder, lastLeaves.modified, lastLeaves.leaves = folder, info.ModTime(), lastMessages{}
		entries, _ := os.ReadDir(folder) // a title is all that a failure costs
		for _, entry := range entries {
			if session, ok := strings.CutSuffix(entry.Name(), ".jsonl"); ok && !strings.HasPrefix(session, "agent-") {
				lastLeaves.leaves.add(session, provider.ReadTail(filepath.Join(folder, entry.Name()), 64<<10))
			}
		}
	}
	return lastLeaves.leaves
}

func (leaves lastMessages) add(session string, tail []byte) {
	after := bytes.Split(tail, []byte(`"uuid":"`))[1:]
	for i, text := range after {
		uuid, _, _ := bytes.Cut(text, []byte(`"`))
		if other, seen := leaves[string(uuid)]; !seen || len(after)-i < other.depth {
			leaves[string(uuid)] = lastMessage{session, len(after) - i}
		}
	}
}
