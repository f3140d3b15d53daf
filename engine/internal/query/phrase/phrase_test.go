package phrase

import (
	"strings"
	"testing"
	"time"
)

// now is a Wednesday, in a zone where it is already Thursday in UTC.
var now = time.Date(2027, time.March, 31, 20, 30, 0, 0, time.FixedZone("west", -8*60*60))

// spell leaves out the hours of whole days.
func spell(p Period) string {
	end := func(t time.Time, whole string) string {
		if t.IsZero() {
			return ""
		}
		return strings.TrimSuffix(t.In(now.Location()).Format("2006-01-02 15:04"), whole)
	}
	return end(p.First, " 00:00") + ".." + end(p.Last, " 23:59")
}

func TestTime(t *testing.T) {
	for text, want := range map[string]string{
		"today":                "2027-03-31..2027-03-31",
		" Yesterday ":          "2027-03-30..2027-03-30",
		"last night":           "2027-03-30 18:00..2027-03-31 05:59",
		"this week":            "2027-03-29..2027-04-04",
		"last week":            "2027-03-22..2027-03-28",
		"last month":           "2027-02-01..2027-02-28",
		"last year":            "2026-01-01..2026-12-31",
		"past week":            "2027-03-24 20:30..2027-03-31 20:30",
		"last 3 days":          "2027-03-28 20:30..2027-03-31 20:30",
		"two weeks ago":        "2027-03-17..2027-03-17",
		"2 weeks":              "2027-03-17..2027-03-17",
		"a month ago":          "2027-02-28..2027-02-28",
		"2 hours ago":          "2027-03-31 18:30..2027-03-31 18:30",
		"wednesday":            "2027-03-31..2027-03-31",
		"last wed":             "2027-03-24..2027-03-24",
		"march":                "2027-03-01..2027-03-31",
		"last March":           "2026-03-01..2026-03-31",
		"may":                  "2026-05-01..2026-05-31",
		"sept 2025":            "2025-09-01..2025-09-30",
		"March 3rd, 2026":      "2026-03-03..2026-03-03",
		"29 feb":               "2024-02-29..2024-02-29",
		"2026":                 "2026-01-01..2026-12-31",
		"2026-03":              "2026-03-01..2026-03-31",
		"2026-03-31":           "2026-03-31..2026-03-31",
		"2026-03-31T12:00:00Z": "2026-03-31 04:00..2026-03-31 04:00",
		"30d":                  "2027-03-01 20:30..2027-03-01 20:30",
	} {
		if p, ok := Time(text, now); !ok || spell(p) != want {
			t.Errorf("%q is %s, %t; want %s", text, spell(p), ok, want)
		}
	}
	for _, text := range []string{"", "soon", "last", "the", "30", "30 feb", "2026-13", "marc", "next week", "-3 days ago", "last march 2026", "may june"} {
		if p, ok := Time(text, now); ok {
			t.Errorf("%q is read as %s", text, spell(p))
		}
	}
}

func isProject(name string) bool { return name == "hk" || name == "main" || name == "." }

func TestReadQuestion(t *testing.T) {
	for text, want := range map[string]string{
		"why did the push fail last March?":          "why did the push fail? | 2026-03-01..2026-03-31 | ",
		"flaky test in the hk repo yesterday":        "flaky test | 2027-03-30..2027-03-30 | hk",
		"In May, what broke in project hk":           "what broke | 2026-05-01..2026-05-31 | hk",
		"the fix we made back in may for the parser": "the fix we made for the parser | 2026-05-01..2026-05-31 | ",
		"deploys since monday in this repo":          "deploys | 2027-03-29.. | .",
		"lock errors before 2026-03":                 "lock errors | ..2026-02-28 | ",
		"migration two weeks ago":                    "migration | 2027-03-14..2027-03-21 | ",
		"crashes in the last 3 days":                 "crashes | 2027-03-28 20:30..2027-03-31 20:30 | ",
		"crashes between January and February":       "crashes | 2027-01-01..2027-02-28 | ",
		"what broke today":                           "what broke | 2027-03-31..2027-03-31 | ",
	} {
		q := ReadQuestion(text, now, isProject)
		if got := q.Rest + " | " + spell(q.Period) + " | " + q.Project; got != want {
			t.Errorf("%q:\n got %s\nwant %s", text, got, want)
		}
	}
}

func TestOrdinaryWordsStay(t *testing.T) {
	for _, text := range []string{
		"this may be a race", "logging in may fail", "it may", "what comes last may break", "march through the list", "bug in march cubes",
		"deadlock in the main loop", "crash in the other repo", "error in main", "the today button", "add today marker to the chart",
		"the last week of the month is off by one", "sum in the last week of a year", "a last minute fix", "drop the last day", "print in dec",
		"runs on sun", "timeout after 3 days", "retry after 2048", "found in 2025 files", "from now on use tabs", "fails in march.go",
		`"failed last week" message`, "what does `since yesterday` parse to", "yesterday", "last week", "in the hk repo",
		"error: built in 2026\nat main.go", "2026-03-01 panic", "expires in 2099", "difference between monday and sunday",
	} {
		if q := ReadQuestion(text, now, isProject); q != (Question{Rest: text}) {
			t.Errorf("%q is read as %q, %s, %q", text, q.Rest, spell(q.Period), q.Project)
		}
	}
}
