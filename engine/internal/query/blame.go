package query

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
	"time"

	"ctx/attribution"
	"ctx/engine/internal/archive"
	"ctx/engine/internal/derived"
	"ctx/engine/internal/derived/activity"
	"ctx/engine/internal/fault"
	"ctx/engine/record"
)

// BlameRequest names one file, commit or pull request.
type BlameRequest struct {
	File     string
	From, To int    // lines of File, from 1; 0 is its start or its end
	Commit   string // an id, or any name that Git knows
	PR       string // a URL or a number
	// Repo is a folder of the repository that Commit or PR is in. The default is the working directory.
	Repo string
}

// Validate checks the request without touching storage.
func (r BlameRequest) Validate() error {
	switch {
	case min(len(r.File), 1)+min(len(r.Commit), 1)+min(len(r.PR), 1) != 1:
		return fault.New(fault.ErrInvalid, "blame takes one file, commit or pull request")
	case r.File == "" && (r.From != 0 || r.To != 0):
		return fault.New(fault.ErrInvalid, "invalid lines: only a file has them")
	case r.From < 0 || r.To < 0 || r.To != 0 && r.To < r.From:
		return fault.New(fault.ErrInvalid, "invalid lines: %d:%d is not a range", r.From, r.To)
	case r.PR != "" && !attribution.NamesPull(r.PR):
		return fault.New(fault.ErrInvalid, "invalid pull request: %q is neither its URL nor its number", r.PR)
	}
	return nil
}

// Blame says which sessions are behind a file's lines, a commit or a pull request.
type Blame struct {
	Outcome     attribution.Outcome `json:"outcome"`
	Reason      string              `json:"reason,omitempty"`
	Path        string              `json:"path,omitempty"`
	PullRequest *PullRequest        `json:"pull_request,omitempty"`
	Matches     []BlameMatch        `json:"matches"`
	Coverage    derived.Coverage    `json:"coverage"`
}

// PullRequest is what sessions did to a pull request.
type PullRequest struct {
	Repository string   `json:"repository,omitempty"`
	Number     uint64   `json:"number"`
	CreatedBy  []Credit `json:"created_by"`
	MergedBy   []Credit `json:"merged_by"`
}

// BlameMatch is the answer for a range of lines, or for a commit.
type BlameMatch struct {
	From        int                 `json:"from,omitzero"`
	To          int                 `json:"to,omitzero"`
	Lines       []string            `json:"-"`
	Commit      string              `json:"commit"` // empty for lines not yet committed
	Subject     string              `json:"subject,omitempty"`
	Date        time.Time           `json:"date,omitzero"`
	Outcome     attribution.Outcome `json:"outcome"`
	Reason      string              `json:"reason"`
	WrittenBy   []Credit            `json:"written_by"`
	CommittedBy []Credit            `json:"committed_by"`
	// Candidates are sessions whose claims conflict. None of them is credited.
	Candidates []Credit `json:"candidates,omitempty"`
	// Rewrites are the commits of sessions that this one replaced.
	Rewrites []Rewrite `json:"rewrites,omitempty"`
}

// Rewrite is a commit that was amended, rebased, picked or squashed into another.
type Rewrite struct {
	Commit string   `json:"commit"` // as Git printed it, if it did
	MadeBy []Credit `json:"made_by"`
}

// Credit is a session's part in a match.
type Credit struct {
	Session
	LineCount int        `json:"line_count,omitzero"`
	Citations []Citation `json:"citations"`
}

// Citation is a tool call that is evidence, and the request that led to it.
type Citation struct {
	Event     record.ID  `json:"ctx_event_id"`
	Result    record.ID  `json:"result_event_id,omitzero"` // zero if the agent recorded none
	Timestamp time.Time  `json:"timestamp"`
	Call      string     `json:"call"`
	Request   string     `json:"request,omitempty"`
	RequestID *record.ID `json:"request_event_id,omitempty"`
}

// Blame answers from the attribution index as it stands, and from local Git.
func (rd *Reader) Blame(ctx context.Context, req BlameRequest) (blame Blame, err error) {
	if err := req.Validate(); err != nil {
		return blame, err
	}
	err = rd.View(ctx, func(g *archive.Generation) error {
		return rd.Products.ViewFacts(g, func(x *attribution.Index, coverage derived.Coverage) error {
			viewer := rd.newBlameViewer(g)
			answer, err := rd.ask(ctx, x, viewer, req)
			if err == nil {
				blame = viewer.view(answer)
				blame.Coverage = coverage
			}
			return err
		})
	})
	return blame, err
}

func (rd *Reader) ask(ctx context.Context, x *attribution.Index, viewer *blameViewer, req BlameRequest) (answer *attribution.Answer, err error) {
	dir := rd.Abs(req.Repo)
	if req.File != "" {
		dir = filepath.Dir(rd.Abs(req.File))
	} else if info, err := os.Stat(dir); err != nil || !info.IsDir() {
		return nil, fault.New(fault.ErrNotFound, "cannot blame: there is no folder %s", dir)
	}
	q := x.Query(ctx, dir, activity.Records{Generation: viewer.g})
	q.Expect = viewer.expect
	defer func() { err = cmp.Or(err, q.Close()) }()
	switch {
	case req.File != "":
		answer, err = q.File(rd.Abs(req.File), req.From, req.To)
	case req.Commit != "":
		answer, err = q.Commit(req.Commit)
	default:
		answer, err = q.Pull(req.PR)
	}
	if errors.Is(err, attribution.ErrUnknown) {
		err = fault.New(fault.ErrNotFound, "cannot blame: %v", err)
	}
	return answer, err
}
