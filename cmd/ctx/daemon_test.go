package main

import (
	"context"
	"io/fs"
	"path/filepath"
	"regexp"
	"time"

	"github.com/rogpeppe/go-internal/testscript"

	"ctx/engine/daemon"
)

// stopDaemons ends the daemon of every data root under dir.
func stopDaemons(dir string) {
	_ = filepath.WalkDir(dir, func(path string, _ fs.DirEntry, _ error) error {
		if root := filepath.Dir(path); path == daemon.LockPath(root) {
			_, _ = daemon.Stop(context.Background(), root) // failing that, it ends when its root is removed
		}
		return nil
	})
}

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
