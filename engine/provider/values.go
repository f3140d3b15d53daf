package provider

import (
	"net/url"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/cespare/xxhash/v2"

	"ctx/engine/record"
)

// ParseTime returns Unix milliseconds for an ISO 8601 time, which is UTC if it
// names no zone, or for a number of seconds, milliseconds, microseconds or
// nanoseconds. It returns 0 for anything else.
func ParseTime(text string) int64 {
	if text == "" {
		return 0
	}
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

// Between returns the text inside the first <tag> and the last </tag>.
func Between(text, tag string) (inside string, found bool) {
	_, rest, found := strings.Cut(text, "<"+tag+">")
	if end := strings.LastIndex(rest, "</"+tag+">"); end >= 0 {
		rest = rest[:end]
	}
	return rest, found
}

// Hash returns a short sum of text, for an Origin that only the content can give.
func Hash(text string) string { return strconv.FormatUint(xxhash.Sum64String(text), 16) }

// Join returns two texts with a newline between them, if both have something.
func Join(first, second string) string {
	if first == "" || second == "" {
		return first + second
	}
	if len(first) < 4<<10 {
		return first + "\n" + second
	}
	// Readers join a message's parts in a loop, which would copy all that came before each time.
	text, _ := joined.Get().(*strings.Builder)
	if text == nil || text.String() != first { // the same bytes compare at once
		text = new(strings.Builder)
		text.Grow(len(first) + 1 + len(second))
		text.WriteString(first)
	}
	defer joined.Put(text)
	text.WriteByte('\n')
	text.WriteString(second)
	return text.String()
}

var joined sync.Pool // of the *strings.Builder that hold Join's last long results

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
	const most = 100 // then like ones are summed
	if len(list) >= most {
		if i := slices.IndexFunc(list, func(o record.Omission) bool { return o.What == what }); i >= 0 {
			list = slices.Clone(list)
			list[i].Bytes += uint64(bytes)
			return list
		}
	}
	return append(slices.Clip(list), record.Omission{What: what, Bytes: uint64(bytes)})
}
