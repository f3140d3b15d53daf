package changes

import (
	"slices"
	"strings"

	"github.com/RoaringBitmap/roaring/v2"
	"github.com/tidwall/gjson"

	"ctx/attribution"
	"ctx/engine/excerpt"
	"ctx/engine/internal/archive"
	"ctx/engine/internal/project"
	"ctx/engine/internal/tool"
	"ctx/engine/record"
	"ctx/segment"
	"ctx/segment/analysis"
)

// Outcomes is what some calls committed, opened and merged, oldest first, as Git and the host announced it.
type Outcomes struct {
	Commits      []attribution.Announced     `json:"commits"`
	PullRequests []attribution.AnnouncedPull `json:"pull_requests"`
}

// MayHaveOutcomes narrows some events to the tool calls with the words of a command that has any, without reading one.
func MayHaveOutcomes(g *archive.Generation, events *roaring.Bitmap) *roaring.Bitmap {
	calls := roaring.New()
	for doc := range roaring.Values(g.Index.Prepare(analysis.Parse("commit cherry revert gh glab")).Matches(segment.Filter{Allow: events})) {
		if g.Class(doc).Type() == record.ToolCall {
			calls.Add(doc)
		}
	}
	return calls
}

// OutcomesOf returns the outcomes of some tool calls. Copies of other sessions' calls have none.
func OutcomesOf(g *archive.Generation, calls *roaring.Bitmap) (made Outcomes) {
	docs := calls.ToArray()
	slices.SortStableFunc(docs, func(a, b uint32) int { return g.CompareAge(b, a) })
	for _, doc := range docs {
		result, isAnswered := g.Partner(doc)
		if class := g.Class(doc); class.Type() != record.ToolCall || class.Has(record.Copied) || !isAnswered || g.Original(doc) != doc {
			continue
		}
		_, call := g.Event(doc)
		_, output := g.Event(result)
		made.add(call, output, tool.Done(call.Tool, call.Arguments, output.Result).Commands)
	}
	return made.listed()
}

func (o *Outcomes) add(call, result *record.Event, commands []tool.Command) {
	a := attribution.Activity{Folder: call.Cwd, Failed: result.Status == record.Failed, Exited: result.ExitCode != 0}
	for _, c := range commands {
		if excerpt.ContainsAny(c.Script, "commit", "cherry-pick", "revert", "gh pr", "glab mr") {
			a.Commands = append(a.Commands, attribution.Command(c))
		}
	}
	if len(a.Commands) == 0 || call.Flags.Has(record.ByUser) {
		return
	}
	a.Output, a.Commit = strings.Clone(excerpt.Plain(result.Text)), gjson.Get(result.Result, "gitOperation.commit.sha").Str
	commits, pulls := attribution.Made(&a, project.Remote)
	for _, commit := range commits {
		if commit.SHA == "" || !slices.Contains(o.Commits, commit) {
			o.Commits = append(o.Commits, commit)
		}
	}
	for _, pull := range pulls {
		at := slices.IndexFunc(o.PullRequests, func(p attribution.AnnouncedPull) bool {
			return p.Number == pull.Number && (p.Repository == pull.Repository || pull.Repository == "")
		})
		if at < 0 {
			o.PullRequests = append(o.PullRequests, pull)
		} else if pull.Merged {
			o.PullRequests[at].Merged = true
		}
	}
}

// listed returns the outcomes with lists that are never nil.
func (o Outcomes) listed() Outcomes {
	return Outcomes{append([]attribution.Announced{}, o.Commits...), append([]attribution.AnnouncedPull{}, o.PullRequests...)}
}
