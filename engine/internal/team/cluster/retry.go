package cluster

import (
	"context"
	"errors"
	"math/rand/v2"
	"net"
	"time"
)

// Patience says how long to wait for a cluster.
type Patience struct {
	Timeout time.Duration // of one request
	Pause   time.Duration // before the first retry; each later one is twice as long
	Retries int           // while it says that it is busy
}

// A reader has someone waiting, and a writer has not.
var (
	Reading = Patience{Timeout: 20 * time.Second, Pause: 50 * time.Millisecond, Retries: 3}
	Writing = Patience{Timeout: 90 * time.Second, Pause: 100 * time.Millisecond, Retries: 8}
)

// retriesWithoutAnswer is enough for a load balancer to find another node.
const retriesWithoutAnswer = 3

// retry backs off exponentially, and by a random share more, so that clients that were refused together do not return together.
func (p Patience) retry(ctx context.Context, attempt func() error) error {
	for failures := 0; ; failures++ {
		err := attempt()
		if !errors.Is(err, ErrUnavailable) {
			return err
		}
		pause, most := p.Pause<<failures, min(p.Retries, retriesWithoutAnswer)
		if refusal, ok := errors.AsType[*Refusal](err); ok {
			pause, most = max(pause, refusal.wait), p.Retries
		}
		if failure, ok := errors.AsType[net.Error](err); failures >= most || pause > p.Timeout || ok && failure.Timeout() {
			return err
		}
		select {
		case <-ctx.Done():
			return context.Cause(ctx)
		case <-time.After(pause + rand.N(pause/2+1)):
		}
	}
}
