package shelf

import "context"

// PublishNone makes an empty generation the current one. The caller holds the lock.
func (s Shelf) PublishNone() error {
	latest, err := s.Latest()
	if err != nil {
		return err
	}
	return s.Publish(Manifest{Generation: latest + 1})
}

// Clear drops all files without opening them.
func (s Shelf) Clear(ctx context.Context) error {
	if latest, err := s.Latest(); err != nil || latest == 0 {
		return err
	}
	return s.Locked(ctx, s.PublishNone)
}

// Erase runs change under the lock, and then Scrub. It locks even a shelf that
// is still empty, or a writer could publish its first batch meanwhile.
func (s Shelf) Erase(ctx context.Context, change func() error) error {
	if err := s.FS.MkdirAll(s.Dir); err != nil {
		return err
	}
	return s.Locked(ctx, func() error {
		if err := change(); err != nil {
			return err
		}
		return s.Scrub()
	})
}
