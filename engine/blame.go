package engine

import (
	"context"

	"ctx/engine/internal/query"
)

// BlameRequest names one file, commit or pull request.
type BlameRequest = query.BlameRequest

// Blame says which sessions are behind a file's lines, a commit or a pull request.
type Blame = query.Blame

// PullRequest is what sessions did to a pull request.
type PullRequest = query.PullRequest

// BlameMatch is the answer for a range of lines, or for a commit.
type BlameMatch = query.BlameMatch

// Rewrite is a commit that was amended, rebased, picked or squashed into another.
type Rewrite = query.Rewrite

// Credit is a session's part in a match.
type Credit = query.Credit

// Citation is a tool call that is evidence, and the request that led to it.
type Citation = query.Citation

// Blame answers from the attribution index as it stands, and from local Git.
func (e *Engine) Blame(ctx context.Context, req BlameRequest) (blame Blame, err error) {
	defer e.exit(&blame, &err)
	return e.reader.Blame(ctx, req)
}
