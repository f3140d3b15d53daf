package attribution

import (
	"context"

	"ctx/attribution/internal/git"
)

// LastCommitted returns a file's text at HEAD in the checkout whose top folder is top, and the time
// of the commit that last changed it, in Unix seconds. It reports false if Git has none or cannot tell.
func LastCommitted(ctx context.Context, top, path string) (text string, seconds int64, ok bool) {
	repo := git.New(ctx, top)
	defer repo.Close() //nolint:errcheck // a failure to read leaves no text
	last := repo.List("-1", "HEAD", "--", path)
	if len(last) == 0 {
		return "", 0, false
	}
	text, blob := repo.File(last[0].ID, path)
	return text, last[0].Committed, blob != ""
}
