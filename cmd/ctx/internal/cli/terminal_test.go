package cli

import (
	"errors"
	"io"
	"runtime"
	"strings"
	"syscall"
	"testing"
)

func TestThePager(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("the pagers here need a shell")
	}
	for pager, want := range map[string]string{"tr a-z A-Z | cat": "TEXT\n", "": "text\n", "no-such-pager -R": "text\n", "cat; exit 3": "text\n"} {
		t.Setenv("PAGER", pager)
		var out strings.Builder
		err := (&app{stdout: &out, stderr: io.Discard}).paged(func(w io.Writer) error {
			_, err := io.WriteString(w, "text\n")
			return err
		})
		if err != nil || out.String() != want {
			t.Errorf("PAGER=%q shows %q, %v", pager, out.String(), err)
		}
	}
	t.Setenv("PAGER", "true")
	err := (&app{stdout: io.Discard, stderr: io.Discard}).paged(func(w io.Writer) error {
		_, err := w.Write(make([]byte, 1<<20))
		return err
	})
	if !errors.Is(err, syscall.EPIPE) { // which ends a command with success
		t.Errorf("a closed pager gives %v", err)
	}
}

func TestHelpHasEveryCommandInAGroup(t *testing.T) {
	for _, cmd := range new(app).rootCommand("").Commands() {
		if cmd.GroupID == "" && !cmd.Hidden {
			t.Errorf("groupCommands lacks %s", cmd.Name())
		}
	}
}
