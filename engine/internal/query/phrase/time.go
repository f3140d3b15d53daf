// Package phrase reads times and projects that are named in English words: as
// the whole value of a filter (time.go), or inside a question (question.go).
package phrase

import (
	"slices"
	"strconv"
	"strings"
	"time"
)

// Period is a stretch of time, both ends included. A zero end is open.
type Period struct{ First, Last time.Time }

func until(first, next time.Time) Period { return Period{first, next.Add(-time.Millisecond)} }

// Time reads text such as "30d", "2026-03", "yesterday" or "last March", in now's time zone.
func Time(text string, now time.Time) (Period, bool) {
	text = strings.TrimSpace(text)
	for _, layout := range []string{time.RFC3339, "2006-01-02T15:04:05", "2006-01-02T15:04"} {
		if t, err := time.ParseInLocation(layout, strings.ToUpper(strings.Replace(text, " ", "T", 1)), now.Location()); err == nil {
			return Period{t, t}, true
		}
	}
	digits := strings.TrimRight(text, "smhdwy")
	const day = 24 * time.Hour
	size := map[string]time.Duration{"s": time.Second, "m": time.Minute, "h": time.Hour, "d": day, "w": 7 * day, "y": 365 * day}[text[len(digits):]]
	if n, err := strconv.ParseUint(digits, 10, 24); err == nil && size != 0 {
		at := time.UnixMilli(now.UnixMilli() - int64(n)*size.Milliseconds())
		return Period{at, at}, true
	}
	words := strings.Fields(strings.ReplaceAll(strings.ToLower(text), ",", " "))
	if len(words) == 2 { // "3 days" is an age, like 3d
		if r, ok := readAgo(append(words, "ago"), now); ok {
			return r.Period, true
		}
	}
	r, ok := read(words, now)
	return r.Period, ok
}

// reading is what some words say of a time.
type reading struct {
	Period
	// loose is what they mean in a question, where "two weeks ago" is more than one day. It is zero if that is Period.
	loose Period
	// needsCue says that the words have other uses, as "may" and "2025" do.
	needsCue bool
}

// read takes all of some words, in lower case, as a time.
func read(words []string, now time.Time) (reading, bool) {
	for _, reader := range []func([]string, time.Time) (reading, bool){readNamed, readRecent, readAgo, readWeekday, readNumeric, readDate} {
		if len(words) == 0 {
			break
		}
		if r, ok := reader(words, now); ok {
			return r, true
		}
	}
	return reading{}, false
}

type unit string

// add moves a time by n units. A month before 31 March is the end of February.
func (u unit) add(t time.Time, n int) time.Time {
	switch u {
	case "minute":
		return t.Add(time.Duration(n) * time.Minute)
	case "hour":
		return t.Add(time.Duration(n) * time.Hour)
	case "day":
		return t.AddDate(0, 0, n)
	case "week":
		return t.AddDate(0, 0, 7*n)
	case "month":
		moved := t.AddDate(0, n, 0)
		if moved.Day() != t.Day() {
			return moved.AddDate(0, 0, -moved.Day())
		}
		return moved
	default:
		return t.AddDate(n, 0, 0)
	}
}

// around returns the calendar's day, week, month or year that t is in. Weeks start on Monday.
func (u unit) around(t time.Time) Period {
	year, month, day := t.Date()
	var years, months, days int
	switch u {
	case "week":
		day, days = day-(int(t.Weekday())+6)%7, 7
	case "month":
		day, months = 1, 1
	case "year":
		month, day, years = time.January, 1, 1
	default:
		days = 1
	}
	return until(midnight(year, month, day, t.Location()), midnight(year+years, month+time.Month(months), day+days, t.Location()))
}

// midnight returns the start of a day, also where summer time skips its first hour.
func midnight(year int, month time.Month, day int, zone *time.Location) time.Time {
	t := time.Date(year, month, day, 0, 0, 0, 0, zone)
	if t.Hour() == 23 {
		return t.Add(time.Hour)
	}
	return t
}

func dayOf(t time.Time) Period { return unit("day").around(t) }

func unitOf(word string) (unit, bool) {
	word = strings.TrimSuffix(word, "s")
	return unit(word), slices.Contains([]string{"minute", "hour", "day", "week", "month", "year"}, word)
}

// countOf reads "3", "three" or "a few", and how far off that may be.
func countOf(words []string) (n, slack int, ok bool) {
	text := strings.Join(words, " ")
	switch text {
	case "a", "an":
		return 1, 0, true
	case "a couple of", "a couple", "couple of":
		return 2, 1, true
	case "a few", "few", "several":
		return 3, 2, true
	}
	if at := slices.Index(strings.Fields("one two three four five six seven eight nine ten eleven twelve"), text); at >= 0 {
		return at + 1, 0, true
	}
	number, err := strconv.ParseUint(text, 10, 12)
	return int(number), 0, err == nil
}

// readNamed reads "yesterday", "this morning" and "last week".
func readNamed(words []string, now time.Time) (reading, bool) {
	hours := func(from, to int) (reading, bool) {
		at := func(hour int) time.Time {
			return time.Date(now.Year(), now.Month(), now.Day(), hour, 0, 0, 0, now.Location())
		}
		return reading{Period: until(at(from), at(to))}, true
	}
	switch strings.Join(words, " ") {
	case "now":
		return reading{Period: Period{now, now}, needsCue: true}, true
	case "today", "earlier today":
		return reading{Period: dayOf(now)}, true
	case "yesterday":
		return reading{Period: dayOf(now.AddDate(0, 0, -1))}, true
	case "the day before yesterday":
		return reading{Period: dayOf(now.AddDate(0, 0, -2))}, true
	case "this morning":
		return hours(0, 12)
	case "this afternoon":
		return hours(12, 18)
	case "yesterday morning":
		return hours(-24, -12)
	case "yesterday afternoon":
		return hours(-12, -6)
	case "last night", "yesterday evening":
		return hours(-6, 6)
	}
	if len(words) != 2 || !slices.Contains([]string{"week", "month", "year"}, words[1]) {
		return reading{}, false
	}
	u := unit(words[1])
	switch words[0] {
	case "this":
		return reading{Period: u.around(now)}, true
	case "last":
		return reading{Period: u.around(u.add(now, -1))}, true
	}
	return reading{}, false
}

// readRecent reads "the past week" and "last 3 days", which end now.
func readRecent(words []string, now time.Time) (reading, bool) {
	article := words[0] == "the"
	if article {
		words = words[1:]
	}
	if len(words) < 2 || words[0] != "last" && words[0] != "past" {
		return reading{}, false
	}
	u, isUnit := unitOf(words[len(words)-1])
	n, slack, isCount := countOf(words[1 : len(words)-1])
	if len(words) == 2 {
		n, isCount = 1, string(u) == words[1] && u != "minute" // which is an idiom
	}
	return reading{Period: Period{u.add(now, -n-slack), now}, needsCue: true}, isUnit && isCount
}

// readAgo reads "3 days ago", which is that whole day.
func readAgo(words []string, now time.Time) (reading, bool) {
	if len(words) < 3 || words[len(words)-1] != "ago" {
		return reading{}, false
	}
	u, isUnit := unitOf(words[len(words)-2])
	n, slack, isCount := countOf(words[:len(words)-2])
	at := u.add(now, -n)
	r := reading{Period: dayOf(at)}
	if u == "minute" || u == "hour" {
		r.Period, slack = Period{at, at}, max(slack, n/2)
	}
	half := at.Sub(u.add(at, -1)) / 2
	r.loose = Period{u.add(at, -slack).Add(-half), u.add(at, slack).Add(half)}
	if u != "minute" && u != "hour" {
		r.loose = Period{dayOf(r.loose.First).First, dayOf(r.loose.Last).Last}
	}
	return r, isUnit && isCount
}

// nameIn returns which of n names a word is, whole or shortened to three letters or more.
func nameIn(word string, n int, name func(int) string) (index int, ok bool) {
	for i := range n {
		if len(word) >= 3 && strings.HasPrefix(strings.ToLower(name(i)), word) {
			return i, len(word) == len(name(i)) || len(word) == 3 || slices.Contains([]string{"sept", "tues", "thurs"}, word)
		}
	}
	return 0, false
}

// cutLast removes "last" or "this" from the front of some words, and returns which it was.
func cutLast(words []string) (rest []string, cut string) {
	if len(words) > 1 && (words[0] == "last" || words[0] == "this") {
		return words[1:], words[0]
	}
	return words, ""
}

// readWeekday reads "Monday", the latest one, and "last Monday", which is never today.
func readWeekday(words []string, now time.Time) (reading, bool) {
	words, which := cutLast(words)
	weekday, ok := nameIn(words[0], 7, func(i int) string { return time.Weekday(i).String() })
	back := (int(now.Weekday()) - weekday + 7) % 7
	if back == 0 && which == "last" {
		back = 7
	}
	return reading{Period: dayOf(now.AddDate(0, 0, -back)), needsCue: which == ""}, ok && len(words) == 1
}

func yearOf(word string) (int, bool) {
	year, err := strconv.Atoi(word)
	return year, err == nil && len(word) == 4 && year >= 1970 && year < 2200
}

// readNumeric reads "2026-03-31", "2026-03" and "2026".
func readNumeric(words []string, now time.Time) (reading, bool) {
	if len(words) != 1 {
		return reading{}, false
	}
	for layout, u := range map[string]unit{time.DateOnly: "day", "2006-01": "month", "2006": "year"} {
		_, isYear := yearOf(words[0])
		if t, err := time.Parse(layout, words[0]); err == nil && (u != "year" || isYear) {
			return reading{Period: u.around(midnight(t.Year(), t.Month(), t.Day(), now.Location())), needsCue: true}, true
		}
	}
	return reading{}, false
}

// readDate reads "March", "last March", "March 2026", "3 March" and "March 3rd 2026".
// Without a year it is the latest that has begun, or after "last" the latest that has ended.
func readDate(words []string, now time.Time) (reading, bool) {
	words, which := cutLast(words)
	year, hasYear := yearOf(words[len(words)-1])
	if hasYear {
		words = words[:len(words)-1]
	}
	var month, day int
	for _, word := range words {
		index, isMonth := nameIn(word, 12, func(i int) string { return time.Month(i + 1).String() })
		number, err := strconv.ParseUint(strings.TrimRight(word, "stndrh"), 10, 5)
		switch {
		case isMonth && month == 0:
			month = index + 1
		case err == nil && number > 0 && day == 0:
			day = int(number)
		default:
			return reading{}, false
		}
	}
	if month == 0 || hasYear && which != "" {
		return reading{}, false
	}
	u, tries := unit("month"), 1
	if day > 0 {
		u = "day"
	}
	if !hasYear {
		year, tries = now.Year(), 9 // far enough for 29 February
	}
	for back := range tries {
		start := midnight(year-back, time.Month(month), max(day, 1), now.Location())
		p := u.around(start)
		isPast := !p.First.After(now) && (which != "last" || p.Last.Before(now))
		if int(start.Month()) == month && (hasYear || isPast) {
			return reading{Period: p, needsCue: which == ""}, true
		}
	}
	return reading{}, false
}
