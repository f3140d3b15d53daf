// Package resume prepares an agent to go on with a session. It starts nothing: it
// returns a command and the folder to run it in.
//
// It takes the first of four ways that is open:
//
//	Reopened  the agent still has the session
//	Restored  its files are put back from exact originals, under its own id (restore.go)
//	Rebuilt   a new transcript is written from records (conversation.go, and a file for each agent)
//	Briefed   a summary goes into the agent's first prompt (brief.go)
//
// This is the only package that writes into an agent's history, and write.go is the only file
// that does. Each path is made from the agent's folder, the folder to work in and a UUID.
package resume

import (
	"cmp"
	"context"
	"fmt"
	"os/exec"
	"slices"
	"strings"
	"time"

	"ctx/engine/internal/archive"
	"ctx/engine/internal/fault"
	"ctx/engine/internal/ingest"
	"ctx/engine/internal/original"
	"ctx/engine/internal/query"
	"ctx/engine/internal/root"
	"ctx/engine/provider"
	"ctx/engine/provider/agents"
	"ctx/engine/record"
	"ctx/engine/remedy"
)

// Resumer resumes the sessions of one data root.
type Resumer struct {
	*root.Root
	Reader    *query.Reader
	Originals *original.Keeper
}

// Request names a session, and where to go on with it.
type Request struct {
	ID       string // a sub-agent's stands for its parent's
	Provider string // settles an id that two agents use
	In       string // the agent to go on in; by default the session's own
	Here     bool   // work in the caller's folder, not the session's
	Team     bool   // the session is one that a colleague has shared
	// Installed fails the call, before anything is written, if the agent's program is not on PATH.
	Installed bool
}

// Validate checks the request without touching storage.
func (r Request) Validate() error {
	if strings.TrimSpace(r.ID) == "" {
		return fault.New(fault.ErrInvalid, "an id is required")
	}
	return cmp.Or(query.Filter{Provider: r.Provider}.Validate(), CheckAgent(r.In))
}

// CheckAgent checks a Request's In.
func CheckAgent(name string) error {
	if name == "" {
		return nil
	}
	p, err := ingest.ProviderNamed(name)
	if err != nil || p.OpenWith == nil && p.ResumeWith == nil {
		return inOther(fault.New(fault.ErrInvalid, "cannot start the agent %q", name))
	}
	return nil
}

// inOther gives an error the agents that take any session as its remedy.
func inOther(err error) error {
	var names []string
	for _, p := range agents.All() {
		if p.OpenWith != nil {
			names = append(names, p.Name)
		}
	}
	return remedy.ResumeIn.On(strings.Join(names, ", ")).For(err)
}

// Way says how a session reaches the agent.
type Way string

// The ways.
const (
	Reopened Way = "reopened"
	Restored Way = "restored"
	Rebuilt  Way = "rebuilt"
	Briefed  Way = "briefed"
)

// Plan is a session that is ready to go on with.
type Plan struct {
	Command  []string `json:"command"` // a program and its arguments; no shell is to read them
	Cwd      string   `json:"cwd"`
	Provider string   `json:"provider"`
	// ProviderSessionID is the id that the agent will use. It is empty after a brief, for which the agent picks one.
	ProviderSessionID string        `json:"provider_session_id"`
	Way               Way           `json:"way"`
	From              query.Session `json:"from"`
	Written           []string      `json:"written"` // the files that were made, all of them new
	// Elsewhere says that the session's own folder is gone or is another machine's, and Cwd is the same project's.
	Elsewhere bool `json:"elsewhere,omitzero"`
	Masked    bool `json:"masked"`         // credentials are hidden from the agent
	Fit       Fit  `json:"turns,omitzero"` // of a transcript that was rebuilt
}

// job is one call of Resume.
type job struct {
	*Resumer
	req     Request
	session *record.Session
	agent   *provider.Provider
	layout  layout // nil if ctx cannot write the agent's transcripts
	home    string // the agent's folder, if there is a layout
	plan    Plan
}

// Resume does all but start the agent.
func (rs *Resumer) Resume(ctx context.Context, req Request) (Plan, error) {
	j := &job{Resumer: rs, req: req}
	if err := rs.View(ctx, func(g *archive.Generation) error { return j.decide(ctx, g) }); err != nil {
		return Plan{}, err
	}
	if j.plan.Way == Reopened {
		return j.reopen(j.session.Native), nil
	}
	if j.layout == nil {
		return j.brief(ctx)
	}
	restored, err := j.restore(ctx)
	if err != nil {
		return Plan{}, err
	}
	if restored {
		j.plan.Way = Restored
		return j.reopen(j.session.Native), nil
	}
	return j.rebuild(ctx)
}

// decide finds the session, the agent and the folder, and whether the agent still has the session.
func (j *job) decide(ctx context.Context, g *archive.Generation) (err error) {
	if j.session, err = findSession(g, j.req); err != nil {
		return err
	}
	j.agent = agents.Named(cmp.Or(j.req.In, j.session.Provider))
	if j.agent == nil {
		return inOther(fmt.Errorf("cannot start %s", j.session.Provider))
	}
	j.plan = Plan{Provider: j.agent.Name, Written: []string{}}
	j.plan.From, _ = j.Reader.SessionSummary(g, j.session.ID().Key())
	if j.plan.Cwd, j.plan.Elsewhere, err = j.folder(ctx, g); err != nil {
		return err
	}
	j.layout = layoutOf(j.agent.Name)
	if j.layout != nil {
		j.home = homeOf(j.layout, j.Env)
		if j.home == "" {
			return fmt.Errorf("the folder of %s is unknown, because HOME is not set", j.agent.Title)
		}
	}
	command := j.agent.OpenWith
	switch {
	case j.agentHasSession(g):
		j.plan.Way, command = Reopened, j.agent.ResumeWith
	case command == nil:
		return inOther(fmt.Errorf("%s cannot reopen this session, and ctx knows no way to give it a first prompt", j.agent.Title))
	}
	if j.req.Installed {
		if _, err := exec.LookPath(command[0]); err != nil {
			return inOther(fmt.Errorf("%s is not installed: %w", j.agent.Title, err))
		}
	}
	return nil
}

// findSession returns the session that a request names, or for a sub-agent the one that it worked for.
func findSession(g *archive.Generation, req Request) (*record.Session, error) {
	if p := agents.Named(req.Provider); p != nil {
		req.Provider = p.Name
	}
	key, err := query.FindSession(g, req.ID, req.Provider)
	if err != nil {
		return nil, err
	}
	s := g.Session(key)
	if s.IsNote() {
		return nil, fault.New(fault.ErrInvalid, "%s is a note, and only a session can be resumed", s.ID().Short())
	}
	for seen := map[record.ID]bool{}; s.Relation == record.Subagent && !seen[s.ID()]; {
		seen[s.ID()] = true
		if parent := g.Session(record.SessionID(s.Provider, s.Parent).Key()); parent != nil && parent.Events > 0 {
			s = parent
		}
	}
	return s, nil
}

// isOwnAgent reports that the agent could know the session by its id.
func (j *job) isOwnAgent() bool {
	s := j.session
	return s.Provider == j.agent.Name && j.agent.ResumeWith != nil && s.Relation != record.Subagent && isPlainName(s.Native)
}

func (j *job) reopen(id string) Plan {
	j.plan.Command, j.plan.ProviderSessionID = append(slices.Clone(j.agent.ResumeWith), id), id
	return j.plan
}

func (j *job) rebuild(ctx context.Context) (Plan, error) {
	past, err := j.read(ctx)
	if err != nil {
		return Plan{}, err
	}
	handover := past.handover(j.agent.Name)
	handover.Native = j.layout.newID()
	if err := j.Store.RecordHandover(ctx, handover); err != nil {
		return Plan{}, err
	}
	t := transcript{id: handover.Native, cwd: j.plan.Cwd, time: time.UnixMilli(handover.Time)}
	t.messages, j.plan.Fit = conversation(handover.Mark(), past.session, past.events, transcriptBudget)
	files := append(j.layout.prepare(j.home, t.cwd), file{j.layout.path(j.home, t.cwd, t.id, t.time), j.layout.encode(t)})
	if j.plan.Written, err = writeAll(j.FS, files); err != nil {
		return Plan{}, err
	}
	j.plan.Way, j.plan.Masked = Rebuilt, past.masked
	return j.reopen(t.id), nil
}

func (j *job) brief(ctx context.Context) (Plan, error) {
	past, err := j.read(ctx)
	if err != nil {
		return Plan{}, err
	}
	files, err := j.changedFiles(ctx, past)
	if err != nil {
		return Plan{}, err
	}
	handover := past.handover(j.agent.Name)
	if err := j.Store.RecordHandover(ctx, handover); err != nil {
		return Plan{}, err
	}
	prompt := handover.Mark() + "\n" + Brief(past.session, past.events, files) + record.BriefEnd
	j.plan.Way, j.plan.Masked = Briefed, past.masked
	j.plan.Command = append(slices.Clone(j.agent.OpenWith), prompt)
	return j.plan, nil
}
