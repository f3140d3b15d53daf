package snapshot_test

import (
	"bufio"
	"context"
	"flag"
	"fmt"
	"log"
	"math/rand/v2"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"ctx/engine"
	"ctx/engine/enginetest"
)

var kills = flag.Int("kills", 12, "how many processes TestKill kills")

const victimRoot = "CTX_TEST_VICTIM"

func TestMain(m *testing.M) {
	if root := os.Getenv(victimRoot); root != "" {
		log.Fatal(victim(context.Background(), root))
	}
	m.Run()
}

// victim imports, snapshots, forgets, backs up and restores, until it is killed.
func victim(ctx context.Context, root string) error {
	e, err := engine.Open(engine.Options{DataRoot: root})
	fmt.Println("ready")
	for err == nil {
		if _, err = e.Import(ctx, engine.ImportRequest{}); err != nil {
			break
		}
		switch rand.IntN(4) {
		case 0:
			var plan engine.ForgetPlan
			if plan, err = e.PlanForget(ctx, engine.ForgetRequest{Text: os.Args[1]}); err == nil {
				err = e.Forget(ctx, plan)
			}
		case 1:
			err = restoreLatest(ctx, e)
		default:
			err = e.Snapshot(ctx)
		}
	}
	return err
}

func restoreLatest(ctx context.Context, e *engine.Engine) error {
	if err := e.Snapshot(ctx); err != nil {
		return err
	}
	plan, err := e.PlanRestore(ctx, e.Root()+"/snapshots", false)
	if err == nil {
		_, err = e.Restore(ctx, plan)
	}
	return err
}

func TestKillLosesNothingAndDoublesNothing(t *testing.T) {
	t.Parallel()
	h := enginetest.New(t)
	// No word is another one backwards, as the index stores the start of some terms.
	s, word := h.Transcript("long"), func(i int) string { return fmt.Sprint("qq", i, "zz") }
	var held uint64
	for i := range *kills {
		s.Assistant("line with " + word(i))
		h.Transcript(fmt.Sprint("s", i)).User("hello")
		cmd := exec.Command(os.Args[0], word(i))
		cmd.Env, cmd.Stderr = []string{"HOME=" + h.Dir, "USERPROFILE=" + h.Dir, victimRoot + "=" + h.Root()}, os.Stderr
		out, err := cmd.StdoutPipe()
		h.Check(err)
		h.Check(cmd.Start())
		_, _ = bufio.NewReader(out).ReadString('\n')
		time.Sleep(rand.N(time.Duration(1+i%4) * 40 * time.Millisecond))
		h.Check(cmd.Process.Kill())
		_ = cmd.Wait()
		if cmd.ProcessState.Exited() && os.PathSeparator == '/' {
			t.Fatalf("process %d failed by itself", i)
		}
		expectHealthy(t, h.Engine, fmt.Sprint("kill ", i))
		status, err := h.Status(t.Context())
		h.Check(err)
		if status.Events < held || status.Events > uint64(2*i+2) {
			t.Fatalf("kill %d: %d events, after %d", i, status.Events, held)
		}
		held = status.Events
		for _, b := range backups(t, h, h.Engine) {
			if b.Kind == "pre-restore" && i%8 == 0 { // they are never rotated, and would slow each forget
				h.Check(os.RemoveAll(b.Path))
			}
		}
	}
	h.Refresh()
	text := h.Contents(h.Engine)
	if status, _ := h.Status(t.Context()); int(status.Events) != 2**kills || strings.Count(text, ` "hello"`+"\n") != *kills {
		t.Errorf("lost or doubled:\n%s", text)
	}
	for i := range *kills {
		if strings.Contains(text, word(i)) {
			continue
		}
		if files := h.Holding(h.Root(), word(i)); files != nil {
			t.Errorf("%s is forgotten, but still in %q", word(i), files)
		}
	}
}
