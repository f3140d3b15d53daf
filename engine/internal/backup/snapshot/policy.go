package snapshot

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
	"time"
)

// Policy says how often rolling snapshots are taken, and how many stay.
type Policy struct {
	Interval time.Duration // 0 turns them off
	Keep     int
}

// PolicyOf reads the policy from the environment. A bad value gives an error
// beside the default, because a typing mistake should not end the snapshots.
func PolicyOf(getenv func(string) string) (Policy, error) {
	seconds, intervalErr := setting(getenv, "CTX_BACKUP_INTERVAL_SECS", 30*60, 0)
	keep, keepErr := setting(getenv, "CTX_BACKUP_KEEP", 5, 1)
	return Policy{time.Duration(seconds) * time.Second, keep}, cmp.Or(intervalErr, keepErr)
}

func setting(getenv func(string) string, name string, otherwise, least int) (int, error) {
	text := strings.TrimSpace(getenv(name))
	if text == "" {
		return otherwise, nil
	}
	n, err := strconv.ParseInt(text, 10, 32)
	if err != nil || int(n) < least {
		return otherwise, fmt.Errorf("%s is %q, and must be a whole number from %d; %d is used", name, text, least, otherwise)
	}
	return int(n), nil
}
