package hub

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strconv"
	"time"
)

const (
	maxRetries = 4 // in a row, with no new bytes
	// maxWait is the longest Retry-After that is waited for. The hub counts requests in windows of this length.
	maxWait = 5 * time.Minute
)

// busyError is an answer that asks to try again later.
type busyError struct {
	status string
	wait   time.Duration // 0 if the server did not say
}

func (e *busyError) Error() string { return "the server answered " + e.status }

func isBusy(err error) bool {
	_, ok := errors.AsType[*busyError](err)
	return ok
}

// retryAfter reads the header of that name, which holds seconds or a date.
func retryAfter(header string) time.Duration {
	if seconds, err := strconv.ParseUint(header, 10, 32); err == nil {
		return time.Duration(seconds) * time.Second
	}
	if date, err := http.ParseTime(header); err == nil {
		return time.Until(date)
	}
	return 0
}

// retrier spaces out the attempts at one request.
type retrier struct {
	pause    time.Duration // before the first retry
	failures int
}

// wait returns nil when it is time to try again after a failure, or else the error to give up with.
func (r *retrier) wait(ctx context.Context, failure error) error {
	if r.failures == maxRetries {
		return fmt.Errorf("%w (tried %d times)", failure, maxRetries+1)
	}
	pause := r.pause << r.failures
	r.failures++
	if busy, ok := errors.AsType[*busyError](failure); ok {
		if busy.wait > maxWait {
			return fmt.Errorf("%w, and asks to wait for %s", failure, busy.wait.Round(time.Second))
		}
		pause = max(pause, busy.wait)
	}
	select {
	case <-ctx.Done():
		return context.Cause(ctx)
	case <-time.After(pause):
		return nil
	}
}
