//go:build unix

package cli

import (
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"testing"
)

// interrupt starts cmd, waits until it is ready, and expects it to die of the signal.
func interrupt(t *testing.T, cmd *exec.Cmd, ready func(stdout io.Reader), signal syscall.Signal) {
	t.Helper()
	stdin, _ := cmd.StdinPipe()
	defer stdin.Close()
	stdout, _ := cmd.StdoutPipe()
	var stderr strings.Builder
	cmd.Stderr = &stderr
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	ready(stdout)
	_ = cmd.Process.Signal(signal)
	err := cmd.Wait()
	if status := cmd.ProcessState.Sys().(syscall.WaitStatus); status.Signal() != signal || stderr.Len() > 0 {
		t.Errorf("%v gave %v: %s", signal, err, &stderr)
	}
}

func caughtSignals() (all []syscall.Signal) {
	for _, signal := range endingSignals() {
		all = append(all, signal.(syscall.Signal))
	}
	return all
}

func expectOnly(t *testing.T, dir string, when syscall.Signal, names ...string) {
	t.Helper()
	var left []string
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		left = append(left, entry.Name())
	}
	if fmt.Sprint(left) != fmt.Sprint(names) {
		t.Errorf("%v left %v", when, left)
	}
}

func TestASignalLeavesNoOutputOrScratchFile(t *testing.T) {
	u := newUser(t)
	signals := caughtSignals()
	if runtime.GOOS == "linux" {
		signals = append(signals, syscall.SIGKILL)
	}
	for _, signal := range signals {
		dir, what := t.TempDir(), "scratch"
		if signal == syscall.SIGKILL {
			what = "output"
		}
		file, link := filepath.Join(dir, "file"), filepath.Join(dir, "link")
		u.check(os.WriteFile(file, []byte("earlier"), 0o600))
		u.check(os.Symlink("file", link))
		cmd := exec.Command("stall", what, link)
		cmd.Env = []string{"TMPDIR=" + dir}
		interrupt(t, cmd, func(stdout io.Reader) { _, _ = stdout.Read(make([]byte, 1)) }, signal)
		expectOnly(t, dir, signal, "file", "link")
		if text, _ := os.ReadFile(file); string(text) != "earlier" {
			t.Errorf("%v changed the earlier file to %q", signal, text)
		}
	}
}

func TestASignalLeavesNoHalfOfABackup(t *testing.T) {
	u := newUser(t)
	u.run("setup", "--no-daemon")
	// The backup stops where it opens the settings to copy them, as they are a pipe.
	settings := filepath.Join(u.root, "config.toml")
	for _, signal := range append(caughtSignals(), syscall.SIGKILL) {
		dir := t.TempDir()
		_ = os.Remove(settings)
		u.check(syscall.Mkfifo(settings, 0o600))
		interrupt(t, u.command("db", "backup", "--out", dir), func(io.Reader) {
			u.eventually("a pack is copied", func() bool {
				packs, _ := filepath.Glob(filepath.Join(dir, "*", "*.pack"))
				return len(packs) > 0
			})
		}, signal)
		u.check(os.Remove(settings))
		if signal == syscall.SIGKILL {
			u.run("db", "backup")
		}
		expectOnly(t, dir, signal)
	}
}
