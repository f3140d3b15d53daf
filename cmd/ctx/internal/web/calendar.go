package web

import (
	"slices"
	"time"

	"ctx/engine"
)

const (
	calendarWeeks = 53
	// cellPitch is the distance between two days of the calendar, in the units of its drawing.
	cellPitch = 16
	// shades is how many levels of activity the style sheet has, besides none.
	shades = 4
)

// calendarYear is 53 weeks, a column each, from Monday at the top.
type calendarYear struct {
	First, Last time.Time
	Months      []calendarLabel
	Days        []calendarDay
}

type calendarLabel struct {
	X    int
	Text string
}

type calendarDay struct {
	engine.Share
	X, Y    int
	Date    time.Time
	Shade   int
	Address string // of its sessions, if it has any
}

// calendar lays out the years that have activity, the latest first. The first ends
// with the week of the latest active day, so that old history is not a blank page.
func calendar(days []engine.Share, size func(engine.Share) uint64, f filters) (years []calendarYear) {
	byDate := map[string]engine.Share{}
	var sizes []uint64
	for _, day := range days {
		byDate[day.Name] = day
		sizes = append(sizes, size(day))
	}
	slices.Sort(sizes)
	sizes = slices.Compact(sizes)
	shade := func(day engine.Share) int { // by rank, since one huge day would wash out all others
		rank, _ := slices.BinarySearch(sizes, size(day))
		return 1 + rank*shades/len(sizes)
	}
	for _, day := range slices.Backward(days) {
		date, err := time.ParseInLocation(time.DateOnly, day.Name, time.Local)
		if err != nil || len(years) > 0 && !date.Before(years[len(years)-1].First) {
			continue
		}
		years = append(years, yearUpTo(date, byDate, shade, f))
	}
	return years
}

func yearUpTo(last time.Time, byDate map[string]engine.Share, shade func(engine.Share) int, f filters) calendarYear {
	sinceMonday := (int(last.Weekday()) + 6) % 7
	length := (calendarWeeks-1)*7 + sinceMonday + 1
	year := calendarYear{First: last.AddDate(0, 0, 1-length), Last: last}
	for i := range length {
		day := calendarDay{X: i / 7 * cellPitch, Y: i % 7 * cellPitch, Date: year.First.AddDate(0, 0, i)}
		if share, ok := byDate[day.Date.Format(time.DateOnly)]; ok {
			day.Share, day.Shade, day.Address = share, shade(share), f.At("search", "since", share.Name, "until", share.Name)
		}
		if i%7 == 0 && day.Date.Day() <= 7 && i/7 < calendarWeeks-1 {
			year.Months = append(year.Months, calendarLabel{day.X, day.Date.Format("Jan")})
		}
		year.Days = append(year.Days, day)
	}
	return year
}
