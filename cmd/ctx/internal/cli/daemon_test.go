package cli

import (
	"regexp"
	"time"

	"github.com/rogpeppe/go-internal/testscript"
)

// eventually REGEXP PROGRAM ARGS… runs a program until its stdout matches.
func eventually(ts *testscript.TestScript, _ bool, args []string) {
	want := regexp.MustCompile("(?m)" + args[0])
	for deadline := time.Now().Add(30 * time.Second); ; time.Sleep(20 * time.Millisecond) {
		if ts.Exec(args[1], args[2:]...) == nil && want.MatchString(ts.ReadFile("stdout")) {
			return
		}
		if time.Now().After(deadline) {
			ts.Fatalf("stdout never matched %s", args[0])
		}
	}
}
