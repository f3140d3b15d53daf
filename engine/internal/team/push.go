package team

import (
	"cmp"
	"context"
	"errors"
	"path/filepath"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"ctx/engine/internal/archive"
	"ctx/engine/internal/fault"
	"ctx/engine/internal/rootfiles"
	"ctx/engine/internal/team/cluster"
	"ctx/segment/storage/shelf"
)

const (
	// roundTime is how long a push works on one generation. A forget or an unshare waits no longer for its turn.
	roundTime = 5 * time.Second
	// A batch is compared with the cluster in one request, and sent in about one.
	batchBytes    = 2 << 20
	batchSessions = 200
)

// Push brings the cluster up to date with the store. If that is so already, or no team is set
// up, it makes no request. With visible, searches find what it sent as soon as it returns.
func (t *Team) Push(ctx context.Context, visible bool) error {
	p := &pusher{visible: visible}
	for done := !t.IsSetUp(); !done; {
		err := shelf.Locked(ctx, filepath.Join(t.Path, rootfiles.TeamLock), func() (err error) {
			done, err = p.round(ctx, t)
			return err
		})
		if err != nil {
			return err
		}
		if !done {
			time.Sleep(5 * time.Millisecond) // long enough for another process to take the lock
		}
	}
	return nil
}

// pusher is one push.
type pusher struct {
	*connection
	visible   bool
	finished  int64 // parts, for progress
	analyzers sync.Pool

	mu    sync.Mutex // guards state.Parts and finished, while batches are under way
	state sent
}

// round does some of the work, and reports whether that was the last.
func (p *pusher) round(ctx context.Context, t *Team) (done bool, err error) {
	if p.connection, err = t.connect(cluster.Writing); err != nil {
		return false, err
	}
	defer p.index.Close()
	p.state = t.loadSent(p.settings)
	err = t.ViewOnce(ctx, func(g *archive.Generation) error {
		if g.Erasing() { // the store still holds what must not go
			return errors.New("a forget is still under way")
		}
		o := t.outgoing(ctx, g, p.Person)
		b := o.backlog(p.settings, &p.state)
		done = len(p.Leaving)+len(b.changed)+len(b.gone) == 0 && !b.review
		if done {
			return nil
		}
		return p.work(ctx, o, b)
	})
	if done && p.state.Problem == "" { // most publications are of other projects, and are not worth a write
		return true, err
	}
	p.state.Problem = t.Masker.Mask(fault.Text(err))
	if err == nil {
		p.state.At = time.Now().UTC().Truncate(time.Second)
	}
	return done, cmp.Or(err, save(t.FS, t.sentPath(), p.state))
}

// work does the most urgent kind of work that there is: taking back comes before sending.
func (p *pusher) work(ctx context.Context, o *outgoing, b backlog) error {
	if len(p.Leaving) > 0 {
		return p.leave(ctx, p.Leaving[0])
	}
	if b.review {
		err := p.review(ctx, o)
		if err == nil {
			p.state.Forgotten, p.state.Excluded = o.g.Forgets.Entered, exclusionsOf(&o.g.Manifest)
		}
		return err
	}
	if len(b.gone) > 0 {
		return p.takeBack(ctx, b.gone[:min(len(b.gone), batchSessions)])
	}
	if lost, err := p.checkShares(ctx); err != nil || lost {
		return err
	}
	if err := p.send(ctx, o, b.changed); err != nil {
		return err
	}
	if p.visible {
		if err := p.index.Refresh(ctx); err != nil {
			return err
		}
	}
	_, err := p.checkShares(ctx) // another machine may have unshared while this one was sending
	return err
}

// parcel is a part's documents on their way.
type parcel struct {
	key       string
	entry     sentPart // what to enter once they have arrived
	before    string   // the digest of what arrived last
	documents []*document
}

// send reads and masks on this goroutine, while others keep the cluster busy.
func (p *pusher) send(ctx context.Context, o *outgoing, parts []*part) error {
	forgotten, err := p.Store.Ledger(&o.g.Manifest)
	if err != nil {
		return err
	}
	parcels, isNew := make([]parcel, len(parts)), false
	for i, part := range parts {
		part.share = part.share.redacted(forgotten)
		entry, known := p.state.Parts[part.key()]
		if !known {
			entry, isNew = sentPart{Project: part.share.Key, Session: o.g.Session(part.session).ID()}, true
		}
		parcels[i] = parcel{key: part.key(), entry: sentPart{Project: entry.Project, Session: entry.Session, Stamp: part.stamp}, before: entry.Digest}
		p.state.Parts[part.key()] = entry
	}
	if isNew {
		if err := save(p.FS, p.sentPath(), p.state); err != nil {
			return err
		}
	}
	senders, sending := errgroup.WithContext(ctx)
	senders.SetLimit(cluster.Connections)
	defer senders.Wait() //nolint:errcheck // for damage in the store, which unwinds past the Wait below
	total, until := p.finished+int64(len(parts)), time.Now().Add(roundTime)
	for next := 0; next < len(parts) && sending.Err() == nil && time.Now().Before(until); {
		var batch []parcel
		for size := 0; next < len(parts) && size < batchBytes && len(batch) < batchSessions; next++ {
			one := parcels[next]
			one.documents = o.documents(parts[next])
			batch, size = append(batch, one), size+sizeOf(one.documents)
		}
		senders.Go(func() error { return p.deliver(sending, o, batch, total) })
	}
	return cmp.Or(senders.Wait(), ctx.Err())
}

func sizeOf(documents []*document) (bytes int) {
	const fields = 400
	for _, d := range documents {
		bytes += fields + len(d.Text) + len(d.Arguments)
	}
	return bytes
}

// deliver makes the cluster hold a batch's documents, and no others of those parts.
func (p *pusher) deliver(ctx context.Context, o *outgoing, batch []parcel, total int64) error {
	var changed []parcel
	for i := range batch {
		one := &batch[i]
		digests := []string{}
		for _, d := range one.documents {
			d.Digest = d.sum()
			digests = append(digests, d.Digest)
		}
		one.entry.Digest, one.entry.Events = keyOf(digests...), max(0, len(digests)-1)
		if one.entry.Digest != one.before {
			changed = append(changed, *one)
		}
	}
	if len(changed) > 0 {
		if err := p.reconcile(ctx, o, changed); err != nil {
			return err
		}
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, one := range batch {
		p.state.Parts[one.key] = one.entry
	}
	p.finished += int64(len(batch))
	p.Progress("sharing", false)(p.finished, total)
	return nil
}
