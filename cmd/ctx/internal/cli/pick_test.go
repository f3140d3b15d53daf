//go:build unix

package cli

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"ctx/engine/enginetest"
	"ctx/engine/record"
	"ctx/engine/testenv"
)

// screen is a shell in a tmux server of its own.
type screen struct {
	t      *testing.T
	socket string
	env    []string
}

func (s screen) tmux(args ...string) string {
	s.t.Helper()
	cmd := exec.Command("tmux", append([]string{"-u", "-f", os.DevNull, "-S", s.socket}, args...)...)
	cmd.Env = s.env
	out, err := cmd.CombinedOutput()
	if err != nil {
		s.t.Fatalf("%s: %v\n%s", cmd, err, out)
	}
	return string(out)
}

func (s screen) press(keys ...string) { s.tmux(append([]string{"send-keys"}, keys...)...) }

// await waits until the screen has each text, and none of those that start with "!".
func (s screen) await(texts ...string) {
	s.t.Helper()
	var shown string
	for deadline := time.Now().Add(30 * time.Second); time.Now().Before(deadline); time.Sleep(20 * time.Millisecond) {
		shown = s.tmux("capture-pane", "-p")
		fits := true
		for _, text := range texts {
			text, absent := strings.CutPrefix(text, "!")
			fits = fits && strings.Contains(shown, text) != absent
		}
		if fits {
			return
		}
	}
	s.t.Fatalf("waiting for %q, the screen shows:\n%s", texts, shown)
}

func TestPickInATerminal(t *testing.T) {
	if _, err := exec.LookPath("tmux"); err != nil {
		testenv.Missing(t, err)
	}
	const (
		walrus = "0b8f6c1e-3a52-4d7e-9c41-5e2f8a7b6d10"
		token  = "ghp_" + "aB3dE5fG7hJ9kL1mN2pQ4rS6tU8vW0xY1zC3"
	)
	h, project, bin := enginetest.New(t), t.TempDir(), t.TempDir()
	h.Transcript(walrus).In(project).User("Plan the walrus migration").Assistant("They leave in May \x1b]0;retitled\x07 with " + token)
	h.Transcript("tokyo").In(project).User(strings.Repeat("東京の天気を調べる", 12)).Assistant("明日は晴れです")
	h.Transcript("other").In(t.TempDir()).User("Balance the ledger accounts").Assistant("It adds up.")
	h.Refresh()
	h.Check(os.WriteFile(filepath.Join(bin, "claude"), []byte("#!/bin/sh\necho \"agent got $*\"\n"), 0o700))

	sockets, err := os.MkdirTemp("", "tmux") // the test's own folder may be too long a path for a socket
	h.Check(err)
	defer os.RemoveAll(sockets)
	s := screen{t, filepath.Join(sockets, "s"), []string{
		"HOME=" + h.Dir, "CTX_DATA_ROOT=" + h.Root(), "CTX_NO_DAEMON=1", "PAGER=", "LANG=C.UTF-8", "PATH=" + bin + ":" + os.Getenv("PATH"),
	}}
	s.tmux("new-session", "-d", "-x", "140", "-y", "24", "-c", project, "sh", "-i")
	defer s.tmux("kill-server")

	// The shell says when ctx has ended. Keys that were sent before then could still go to ctx.
	const sayEnded, ended = "; echo ended-$((1+1))", "ended-2"
	s.press("ctx pick"+sayEnded, "Enter")
	s.await("2 sessions in this project", "▌ 東京", "│   明日は晴れです", "!ledger")
	s.press("Tab")
	s.await("3 sessions in all projects", "▌ Balance")
	s.press("Tab", "mig")
	s.await("1 session in this project", "▌ Plan the walrus", "They leave in May", "!"+token, "!retitled")
	s.tmux("resize-window", "-x", "44", "-y", "20")
	s.await("They leave in May", "!│", "^O read")
	s.press("C-u", "天気", "BSpace", "気")
	s.await("> 天気", "▌ 東京", "!walrus")
	s.press("C-w", "ledger")
	s.await("Tab looks in all projects")
	s.tmux("resize-window", "-x", "3", "-y", "2")
	s.tmux("resize-window", "-x", "100", "-y", "24")
	s.await("enter resume") // which only a wide screen has room for: tmux may pass on a new size late

	s.press("C-u", "Down", "C-o")
	s.await("They leave in May", "Enter goes back")
	s.press("Enter")
	s.await("▌ Plan the walrus")
	s.press("Escape")
	s.await(ended, "!this project")

	// Enter takes the session for all that was typed, however fast.
	s.press(`clear; echo "id $(ctx pick)."`, "Enter")
	s.await("enter choose")
	s.press("walrus", "Enter")
	id := record.SessionID("claude", walrus).Short()
	s.await("id " + id + ".")
	s.press("clear; ctx pick walrus"+sayEnded, "Enter")
	s.await("▌ Plan the walrus")
	s.press("C-y")
	s.await(id, ended, "!this project")

	s.press("clear; ctx resume", "Enter")
	s.await("enter resume")
	s.press("walrus", "Enter")
	s.await("agent got --resume " + walrus)
}
