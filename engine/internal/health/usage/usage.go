// Package usage counts how ctx is used, for `ctx stats` alone. It keeps daily
// totals for each command: no query, path, text, id or time of day.
//
// A command appends one line to usage.log, which takes microseconds:
//
//	2026-10-21 search ok 4312      day (UTC), command, outcome, microseconds
//
// The next writer folds those lines into usage.sqlite. Nothing here waits for
// a lock, and a count may be lost: it is never worth slowing a command for.
package usage

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"ctx/engine/internal/rootfiles"
)

// maxLog bounds usage.log. Some 8,000 commands fit; later ones go uncounted until the log is folded.
const maxLog = 256 << 10

// Path returns where a root's totals are.
func Path(root string) string { return filepath.Join(root, rootfiles.Usage) }

func logPath(root string) string { return filepath.Join(root, rootfiles.UsageLog) }

// foldingPath is the log while it is being folded, so that new lines go to a new one.
func foldingPath(root string) string { return logPath(root) + ".folding" }

// Day is the totals of one command on one day.
type Day struct {
	Day      string `json:"day,omitempty"`
	Command  string `json:"command"`
	Calls    int64  `json:"calls"`
	Failures int64  `json:"failures"`
	Micros   int64  `json:"total_microseconds"`
}

// Count notes one run of a command, such as "show session".
func Count(root, command string, failed bool, took time.Duration) {
	if info, err := os.Lstat(logPath(root)); err == nil && (info.Size() >= maxLog || !info.Mode().IsRegular()) {
		return
	}
	f, err := os.OpenFile(logPath(root), os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	if err != nil {
		return
	}
	defer f.Close()
	outcome := "ok"
	if failed {
		outcome = "failed"
	}
	fmt.Fprintln(f, dayOf(time.Now()), strings.ReplaceAll(command, " ", "_"), outcome, took.Microseconds())
}

func dayOf(t time.Time) string { return t.UTC().Format(time.DateOnly) }

// readLog returns a Day for each whole line of a log.
func readLog(path string) (days []Day) {
	text, _ := os.ReadFile(path) // without a log there is nothing to count
	for line := range strings.Lines(string(text)) {
		d := Day{Calls: 1}
		var outcome string
		if _, err := fmt.Sscanln(line, &d.Day, &d.Command, &outcome, &d.Micros); err != nil || !d.plausible() {
			continue
		}
		if outcome != "ok" {
			d.Failures = 1
		}
		d.Command = strings.ReplaceAll(d.Command, "_", " ")
		days = append(days, d)
	}
	return days
}

// plausible keeps the pieces of a damaged line out of the totals.
func (d Day) plausible() bool {
	_, err := time.Parse(time.DateOnly, d.Day)
	return err == nil && d.Micros >= 0 && d.Micros < 1<<40 && len(d.Command) <= 32 &&
		strings.Trim(d.Command, "abcdefghijklmnopqrstuvwxyz_") == ""
}
