package render

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/dustin/go-humanize"

	"ctx/engine"
)

// Count returns a number with its noun, such as "1 event" or "12,345 events".
func Count[T int | int64 | uint64](n T, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return humanize.Comma(int64(n)) + " " + noun
}

// Bytes returns a size such as "14 MB".
func Bytes(n int64) string { return humanize.Bytes(uint64(n)) }

// date returns a local date.
func date(t time.Time) string { return local(t, time.DateOnly) }

// minute returns a local date and time.
func minute(t time.Time) string { return local(t, "2006-01-02 15:04") }

func local(t time.Time, layout string) string {
	if t.Unix() == 0 {
		return "undated"
	}
	return t.Local().Format(layout)
}

// dotted joins the facts that are there.
func dotted(facts ...string) string {
	return OneLine(strings.Join(slices.DeleteFunc(facts, func(fact string) bool { return fact == "" }), " · "))
}

func number[T int | uint64](n T) string { return strconv.FormatUint(uint64(n), 10) }

func placeOf(path string, line uint64) string {
	if path == "" || line == 0 {
		return path
	}
	return fmt.Sprintf("%s:%d", path, line)
}

// lineage says whose sub-agent or fork a session is, if anyone's.
func lineage(s engine.Session) string {
	if s.Parent == nil {
		return ""
	}
	return cmp.Or(s.Relation.String(), "child") + " of " + s.Parent.Short()
}

// onMachine names a session's machine, if that is another.
func onMachine(name string, elsewhere bool) string {
	if !elsewhere || name == "" {
		return ""
	}
	return "on " + name
}
