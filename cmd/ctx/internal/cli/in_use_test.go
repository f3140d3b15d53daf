//go:build linux

package cli

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"ctx/engine"
	"ctx/segment/storage/vfs"
	"ctx/segment/storage/vfs/faultfs"
)

func TestAForgetByTheRulesOfWindowsBesideAServerAndADaemon(t *testing.T) {
	u := newUser(t)
	u.run("setup")
	daemonPID := u.owner().PID
	server := serveAt(t, u.home)
	server.call(2, "search", fmt.Sprintf(`"query":%q`, wordOf(0)))
	server.expect("about")

	e, err := engine.Open(engine.Options{DataRoot: u.root, FS: faultfs.WindowsRules{FS: vfs.OS{}}, Getenv: func(string) string { return "" }})
	u.check(err)
	defer e.Close()
	plan, err := e.PlanForget(t.Context(), engine.ForgetRequest{Text: wordOf(0)})
	u.check(err)
	u.check(e.Forget(t.Context(), plan))

	// Here a removed file keeps its bytes on the disk for as long as it is mapped.
	for _, pid := range []int{server.cmd.Process.Pid, daemonPID} {
		u.eventually("the idle process lets go of the old files", func() bool {
			maps, err := os.ReadFile(fmt.Sprintf("/proc/%d/maps", pid))
			return err == nil && !strings.Contains(string(maps), ".pack (deleted)")
		})
	}
	server.call(3, "search", `"query":"about"`)
	server.expect("[forgotten]")
}
