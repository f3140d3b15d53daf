package enginetest

import (
	"os"
	"os/exec"
	"path/filepath"

	"ctx/engine/testenv"
)

// Git runs Git in a folder, with no settings but its own, and returns what it printed.
func (h *Home) Git(dir string, arguments ...string) string {
	h.t.Helper()
	if _, err := exec.LookPath("git"); err != nil {
		testenv.Missing(h.t, err)
	}
	cmd := exec.Command("git", append([]string{"-c", "user.name=Dev", "-c", "user.email=dev@example.test"}, arguments...)...)
	cmd.Dir, cmd.Env = dir, []string{"HOME=" + h.Dir, "GIT_CONFIG_NOSYSTEM=1", "PATH=" + os.Getenv("PATH")}
	out, err := cmd.CombinedOutput()
	if err != nil {
		h.t.Fatalf("git %v: %s", arguments, out)
	}
	return string(out)
}

// Repository makes a checkout with one commit in the home, and returns its folder. remote may be empty.
func (h *Home) Repository(name, remote string) string {
	h.t.Helper()
	dir := filepath.Join(h.Dir, name)
	h.Check(os.MkdirAll(dir, 0o700))
	h.Git(dir, "init", "-b", "main")
	h.Git(dir, "commit", "--allow-empty", "-m", "Start "+name)
	if remote != "" {
		h.Git(dir, "remote", "add", "origin", remote)
	}
	return dir
}
