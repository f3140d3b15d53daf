package provider

import (
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"ctx/engine/record"
)

// Time returns Unix milliseconds for a time in any usual form, or 0: a number of
// seconds, milliseconds, microseconds or nanoseconds, or text as for ParseTime.
func Time(value gjson.Result) int64 {
	if value.Type == gjson.Number {
		return epoch(value.Num)
	}
	return ParseTime(value.Str)
}

// ParseTime returns Unix milliseconds for an ISO 8601 time, which is UTC if it
// names no zone, or for a number as text. It returns 0 for anything else.
func ParseTime(text string) int64 {
	if len(text) < 10 || text[4] != '-' {
		number, _ := strconv.ParseFloat(text, 64)
		return epoch(number)
	}
	if text[min(10, len(text)-1)] == ' ' {
		text = text[:10] + "T" + text[11:]
	}
	for _, layout := range [...]string{
		time.RFC3339, "2006-01-02T15:04:05", "2006-01-02T15:04:05Z0700", "2006-01-02T15:04:05 Z07:00",
		"2006-01-02T15:04:05 -0700 MST", "2006-01-02T15:04", time.DateOnly,
	} {
		if t, err := time.Parse(layout, text); err == nil {
			return max(0, t.UnixMilli())
		}
	}
	return 0
}

// epoch tells the unit by the size: 1e11 seconds is the year 5138, and 1e11
// milliseconds is 1973.
func epoch(number float64) int64 {
	switch {
	case !(number > 0 && number < 1e19):
		return 0
	case number < 1e11:
		return int64(number*1e3 + 0.5)
	case number < 1e14:
		return int64(number)
	case number < 1e17:
		return int64(number / 1e3)
	}
	return int64(number / 1e6)
}

// LocalPath returns the path that a file:// URL names. Other text is returned as it is.
func LocalPath(location string) string {
	if !strings.HasPrefix(location, "file://") {
		return location
	}
	parsed, err := url.Parse(location)
	if err != nil {
		return location[len("file://"):]
	}
	if len(parsed.Path) > 2 && parsed.Path[2] == ':' {
		return parsed.Path[1:] // a Windows drive
	}
	return parsed.Path
}

// Verbatim returns a string's text, or any other value's JSON. It suits tool
// arguments, which come both ways.
func Verbatim(value gjson.Result) string {
	if value.Type == gjson.String || value.Type == gjson.Null {
		return value.Str
	}
	return value.Raw
}

// Without returns a JSON object less the named members and those that are null
// or empty, or "" if nothing is left. It suits an event's Result.
func Without(object gjson.Result, names ...string) string {
	if !object.IsObject() {
		return ""
	}
	var kept Members
	for name, value := range object.ForEach {
		if !slices.Contains(names, name.Str) {
			kept.Add(name, value)
		}
	}
	return kept.String()
}

// Members builds a JSON object from members of another.
type Members struct{ text []byte }

// Add appends a member, unless it is null or empty.
func (m *Members) Add(name, value gjson.Result) {
	switch value.Raw {
	case "", "null", `""`, "[]", "{}":
	default:
		m.text = append(append(append(append(m.text, ','), name.Raw...), ':'), value.Raw...)
	}
}

// String returns the object, or "" if it has no members.
func (m *Members) String() string {
	if len(m.text) == 0 {
		return ""
	}
	return "{" + string(m.text[1:]) + "}"
}

// Between returns the text inside the first <tag> and the last </tag>.
func Between(text, tag string) (inside string, found bool) {
	_, rest, found := strings.Cut(text, "<"+tag+">")
	if end := strings.LastIndex(rest, "</"+tag+">"); end >= 0 {
		rest = rest[:end]
	}
	return rest, found
}

// HasAnyPrefix reports whether text starts with one of the prefixes.
func HasAnyPrefix(text string, prefixes ...string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(text, prefix) })
}

// Join returns two texts with a newline between them, if both have something.
func Join(first, second string) string {
	if first == "" || second == "" {
		return first + second
	}
	return first + "\n" + second
}

// SetExit gives a result its exit code and the status that follows from it.
func SetExit(e *record.Event, code int64) {
	e.ExitCode, e.Status = code, StatusOf(code == 0)
}

// StatusOf returns OK or Failed.
func StatusOf(ok bool) record.Status {
	if ok {
		return record.OK
	}
	return record.Failed
}

// The usual kinds of omission.
const (
	Image              = "image"
	Attachment         = "attachment"
	Signature          = "signature"
	EncryptedReasoning = "encrypted reasoning"
	Instructions       = "standing instructions"
	PastLimit          = "text past the size limit"
)

// Omit returns list with a note of something left out, if it had any bytes.
func Omit(list []record.Omission, what string, bytes int) []record.Omission {
	if bytes <= 0 {
		return list
	}
	return append(slices.Clip(list), record.Omission{What: what, Bytes: uint64(bytes)})
}
