package attribution

import (
	"context"
	"errors"

	"ctx/attribution/internal/git"
)

// TrackedFiles lists the regular files that Git tracks under dir, relative to it and sorted.
func TrackedFiles(ctx context.Context, dir string) (files []string, isCheckout bool, err error) {
	r, err := git.Open(ctx, dir)
	if errors.Is(err, git.ErrNoRepository) {
		return nil, false, nil
	}
	if err != nil {
		return nil, false, err
	}
	files, err = r.Tracked(dir)
	return files, true, errors.Join(err, r.Close())
}
