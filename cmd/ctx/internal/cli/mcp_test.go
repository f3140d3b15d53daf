package cli

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/gofrs/flock"
)

// mcpProcess is a server in a process of its own.
type mcpProcess struct {
	*testing.T
	cmd *exec.Cmd
	in  io.WriteCloser
	out io.ReadCloser
	*bufio.Scanner
}

func ctxAt(home string, args ...string) *exec.Cmd {
	cmd := exec.Command("ctx", args...)
	cmd.Dir, cmd.Env = home, append(homeVariables(home), "CTX_NO_DAEMON=1")
	return cmd
}

func serveAt(t *testing.T, home string) *mcpProcess {
	return serve(t, ctxAt(home, "mcp", "serve", "--init"))
}

func serve(t *testing.T, cmd *exec.Cmd) *mcpProcess {
	p := &mcpProcess{T: t, cmd: cmd}
	p.in, _ = p.cmd.StdinPipe()
	p.out, _ = p.cmd.StdoutPipe()
	if err := p.cmd.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(p.kill)
	p.Scanner = bufio.NewScanner(p.out)
	p.send(1, "initialize", `{"protocolVersion":"2025-06-18"}`)
	p.expect("serverInfo")
	return p
}

func (p *mcpProcess) kill() {
	_ = p.cmd.Process.Kill()
	_ = p.cmd.Wait()
}

func (p *mcpProcess) send(id int, method, params string) {
	fmt.Fprintf(p.in, `{"jsonrpc":"2.0","id":%d,"method":%q,"params":%s}`+"\n", id, method, params)
}

func (p *mcpProcess) call(id int, tool, arguments string) {
	p.send(id, "tools/call", fmt.Sprintf(`{"name":%q,"arguments":{%s}}`, tool, arguments))
}

func (p *mcpProcess) expect(part string) {
	p.Helper()
	if !p.Scan() || !strings.Contains(p.Text(), part) {
		p.Fatalf("no %q in %q", part, p.Text())
	}
}

func (p *mcpProcess) ends() {
	p.Helper()
	watchdog := time.AfterFunc(20*time.Second, func() { _ = p.cmd.Process.Kill() })
	_ = p.cmd.Wait()
	if !watchdog.Stop() {
		p.Error("the server outlived its client")
	}
}

// holdStore takes the writers' lock, so that an index lasts as long as a test needs.
func holdStore(t *testing.T, home string) *flock.Flock {
	lock := flock.New(filepath.Join(home, ".ctx", "search", "lexical", "lock"))
	if err := lock.Lock(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { lock.Close() })
	return lock
}

func TestMCPKillLosesOnlyUnfinishedWork(t *testing.T) {
	t.Parallel()
	home := t.TempDir()
	p := serveAt(t, home)
	p.call(2, "ctx_index", `"content":"acknowledged narwhal"`)
	p.expect("Indexed")
	if err := os.WriteFile(filepath.Join(home, "a.txt"), []byte("unfinished beluga"), 0o600); err != nil {
		t.Fatal(err)
	}
	lock := holdStore(t, home)
	p.call(3, "ctx_index", `"path":"a.txt"`)
	p.send(4, "ping", "{}")
	p.expect(`"id":4`)
	p.call(5, "ctx_search", `"query":"narwhal"`)
	p.expect("acknowledged")
	p.kill()
	lock.Close()

	p = serveAt(t, home)
	p.call(2, "ctx_search", `"query":"narwhal"`)
	p.expect("acknowledged")
	p.call(3, "ctx_index", `"path":"a.txt"`)
	p.expect("from 1 file as")
}

func TestMCPEndsWithItsClient(t *testing.T) {
	t.Parallel()
	home := t.TempDir()
	p := serveAt(t, home)
	holdStore(t, home)
	p.call(2, "ctx_index", `"content":"never finished"`)
	p.in.Close()
	p.ends()
	if !p.cmd.ProcessState.Success() {
		t.Errorf("closed input gave %v", p.cmd.ProcessState)
	}
	p = serveAt(t, home)
	p.out.Close()
	p.send(2, "ping", "{}")
	p.ends()
}

// Cursor starts the server at home, and names the project in the environment.
func TestMCPEntersCursorsWorkspace(t *testing.T) {
	t.Parallel()
	workspace := t.TempDir()
	if err := os.WriteFile(filepath.Join(workspace, "oncall.md"), []byte("Carry the pager."), 0o600); err != nil {
		t.Fatal(err)
	}
	cmd := ctxAt(t.TempDir(), "mcp", "serve", "--init")
	cmd.Env = append(cmd.Env, "WORKSPACE_FOLDER_PATHS="+workspace+","+t.TempDir())
	p := serve(t, cmd)
	p.call(2, "ctx_index", `"path":"oncall.md"`)
	p.expect("Indexed 1 section")
}
