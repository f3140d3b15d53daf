package project

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"ctx/attribution"
	"ctx/engine/excerpt"
	"ctx/engine/internal/tool"
	"ctx/engine/record"
)

// mostCommits is how many commits a place keeps. To recognise its repository, it is enough that
// one of them survives rebasing.
const mostCommits = 6

// Trail records the places of one session as its events go by. It keeps none
// of the strings that it is given.
type Trail struct {
	disk   *Disk
	places []record.Place
	byKey  map[string]int // an index into places
	start  string         // the folder where the session began
	// recorded holds places that were recorded elsewhere, by Key. They stand in for a look at the disk.
	recorded map[string]record.Place

	// The folder of the last event, as recorded, and its place. Most events share them.
	lastCwd   string
	lastPlace int

	calls map[string]pendingCall // by call id
}

// pendingCall is a call whose result is still to come and will matter.
type pendingCall struct {
	folder   string         // where it worked, if that is not its working folder
	commands []tool.Command // if their output may name a repository
}

// NewTrail goes on from the places that a session already has.
func NewTrail(disk *Disk, recorded record.Places) *Trail {
	t := &Trail{disk: disk, byKey: map[string]int{}, lastPlace: -1}
	for _, place := range record.Places(strings.Clone(string(recorded))).All() {
		t.add(place)
	}
	return t
}

// Places returns what has been recorded, in an order that does not depend on that of the events.
func (t *Trail) Places() record.Places {
	t.visit(t.start)
	places := slices.Clone(t.places)
	if Key(t.start) != "" { // its first events may have come before its folder was known
		places = slices.DeleteFunc(places, func(p record.Place) bool { return p.Folder == "" })
	}
	slices.SortFunc(places, func(a, b record.Place) int { return cmp.Compare(a.Folder, b.Folder) })
	return record.JoinPlaces(places)
}

// AddRecorded adds the places that were recorded for the same session by an earlier import, or on
// another machine. A place where the session worked is held back until the trail sees an event
// there, since its events may have been forgotten.
func (t *Trail) AddRecorded(recorded record.Places) {
	if t.recorded == nil {
		t.recorded = map[string]record.Place{}
	}
	for _, other := range record.Places(strings.Clone(string(recorded))).All() {
		at, known := t.byKey[Key(other.Folder)]
		switch {
		case known:
			unvisited := t.places[at].Flags & record.Unvisited
			t.places[at] = fuller(t.places[at], other)
			t.places[at].Flags |= unvisited
		case other.Flags.Has(record.Unvisited):
			t.add(other)
		default:
			t.recorded[Key(other.Folder)] = other
		}
	}
	t.lastPlace = -1
}

// fuller chooses between two records of one place. Either order of the two gives the same.
func fuller(a, b record.Place) record.Place {
	a.Flags &^= record.Unvisited
	b.Flags &^= record.Unvisited
	order := cmp.Or(
		cmp.Compare(evidenceIn(a), evidenceIn(b)),
		cmp.Compare(record.JoinPlaces([]record.Place{a}), record.JoinPlaces([]record.Place{b})),
	)
	if order < 0 {
		return b
	}
	return a
}

// evidenceIn ranks a place by how much it says of its repository.
func evidenceIn(p record.Place) (rank int) {
	for _, has := range [...]bool{p.Remote != "", p.Mark != 0, p.Also != "", p.Main != "", p.Commits != "", p.Flags.Has(record.InRepository)} {
		rank *= 2
		if has {
			rank++
		}
	}
	return rank
}

func (t *Trail) add(p record.Place) int {
	t.byKey[Key(p.Folder)] = len(t.places)
	t.places = append(t.places, p)
	return len(t.places) - 1
}

// At returns the place of a folder. The first time, it looks at the disk.
func (t *Trail) At(folder string) record.Place { return *t.visit(folder) }

// visit is At for changing the place. The pointer is good until the next place is added.
func (t *Trail) visit(folder string) *record.Place {
	if t.lastPlace < 0 || folder != t.lastCwd {
		t.lastCwd = strings.Clone(folder)
		t.lastPlace = t.find(t.orStart(t.lastCwd), 0)
		t.places[t.lastPlace].Flags &^= record.Unvisited
	}
	return &t.places[t.lastPlace]
}

// orStart returns the folder where the session began in the place of one that says nothing.
func (t *Trail) orStart(folder string) string {
	if Key(folder) == "" {
		return t.start
	}
	return folder
}

// find returns the index of a folder's place. If that is new, it gets the flags.
func (t *Trail) find(folder string, flags record.PlaceFlags) int {
	if at, known := t.byKey[Key(folder)]; known {
		return at
	}
	place, isRecorded := t.recorded[Key(folder)]
	if !isRecorded && Key(folder) != "" {
		place = t.disk.Look(strings.Clone(folder))
	}
	place.Flags |= flags
	return t.add(place)
}

// Start tells the trail the folder where the session began.
func (t *Trail) Start(folder string) {
	if folder != t.start {
		t.start = strings.Clone(folder)
		t.lastPlace = -1
	}
}

// Declare records the remote and the commit that an agent noted for a folder. Either may be empty.
func (t *Trail) Declare(folder, remote, commit string) {
	if remote == "" && commit == "" {
		return
	}
	place := &t.places[t.find(t.orStart(folder), record.Unvisited)]
	if source, isLocal := localRemote(remote); !isLocal {
		t.takeRemote(place, Remote(remote))
	} else if IsAbs(source) && place.Checkout == "" {
		place.Main = strings.Clone(source)
	}
	takeCommit(place, attribution.CommitRef{ID: commit})
}

// takeRemote records the remote that a transcript gives for a place. Only the first one counts. If the checkout now
// on disk lacks that remote, another repository has taken over the folder, and what the disk showed is dropped.
func (t *Trail) takeRemote(place *record.Place, remote string) {
	if remote == "" || place.Flags.Has(record.OwnRemote) {
		return
	}
	place.Flags |= record.OwnRemote | record.InRepository
	switch {
	case remote == place.Remote:
	case place.Remote == "" && place.Checkout == "":
		place.Remote = strings.Clone(remote)
	case slices.Contains(strings.Fields(place.Also), remote):
	case slices.Contains(t.disk.look(place.Folder).remotes, remote):
	default:
		*place = record.Place{Folder: place.Folder, Remote: strings.Clone(remote), Commits: place.Commits, Flags: place.Flags}
	}
}

func takeCommit(place *record.Place, commit attribution.CommitRef) {
	if !commit.IsCertain() {
		return
	}
	place.Flags |= record.InRepository
	if strings.Count(place.Commits, " ")+1 < mostCommits {
		place.Commits = withWord(place.Commits, commit.String())
	}
}

// Locate sets the WorkedIn of a tool call. Its result gets the same from See.
func (t *Trail) Locate(e *record.Event) {
	if e.Type == record.ToolCall && e.WorkedIn == "" {
		e.WorkedIn = t.checkoutBelow(t.At(e.Cwd), e)
	}
}

// See records what an event shows. findCall returns the call of a result, where
// this trail has not seen it go by, or nil.
func (t *Trail) See(e *record.Event, findCall func(id string) *record.Event) {
	place := t.visit(e.Cwd)
	if e.Branch != "" && e.Branch != "HEAD" && !place.Flags.Has(record.PlainFolder) { // Claude Code says HEAD outside a repository too
		place.Flags |= record.InRepository
	}
	switch e.Type {
	case record.ToolCall:
		t.expect(e, *place)
	case record.ToolOutput:
		if _, seen := t.calls[e.CallID]; !seen && e.CallID != "" {
			if call := findCall(e.CallID); call != nil {
				t.expect(call, *place)
			}
		}
		call := t.calls[e.CallID]
		delete(t.calls, e.CallID)
		e.WorkedIn = cmp.Or(e.WorkedIn, call.folder)
		t.readOutput(call.commands, place.Folder, e)
	}
	if e.WorkedIn != "" {
		t.visit(e.WorkedIn)
	}
}

// checkoutBelow returns the checkout below place that a call works in, or "". It is for a session
// that was started in a folder above its repositories.
func (t *Trail) checkoutBelow(place record.Place, call *record.Event) string {
	if !place.Flags.Has(record.PlainFolder) && (place.Checkout == "" || !isShared(Key(place.Checkout))) {
		return ""
	}
	targets := tool.Paths(call.Tool, call.Arguments)
	for _, c := range tool.Parse(call.Tool, call.Arguments).Commands {
		targets = append(targets, attribution.Folders(attribution.Command(c), place.Folder)...)
	}
	for _, target := range targets {
		target = Join(place.Folder, target)
		if top := t.disk.around(onThisSystem(target)).Checkout; top != place.Folder && Within(top, place.Folder) {
			return top
		}
	}
	return ""
}

// expect remembers a call until its result comes.
func (t *Trail) expect(call *record.Event, place record.Place) {
	pending := pendingCall{folder: strings.Clone(call.WorkedIn)}
	if mayNameRepository(call.Arguments, place) {
		pending.commands = tool.Parse(call.Tool, strings.Clone(call.Arguments)).Commands
	}
	if t.calls == nil {
		t.calls = map[string]pendingCall{}
	}
	t.calls[strings.Clone(call.CallID)] = pending
}

// mayNameRepository is a quick test for a Git command whose output could tell something new about
// the place. It spares most calls the cost of parsing their script.
func mayNameRepository(arguments string, place record.Place) bool {
	const longest = 16 << 10
	_, rest, found := strings.Cut(arguments[:min(len(arguments), longest)], "git ")
	if !found {
		return false
	}
	has := func(word string) bool { return strings.Contains(rest, word) }
	wantsRemote := !place.Flags.Has(record.OwnRemote)
	wantsCommits := strings.Count(place.Commits, " ")+1 < mostCommits
	return has("worktree add") || has("push") ||
		wantsRemote && has("remote") ||
		wantsCommits && (has("commit") || has("log") || has("rev-parse"))
}

// readOutput records the remotes, commits and worktrees that Git printed.
func (t *Trail) readOutput(commands []tool.Command, cwd string, result *record.Event) {
	if len(commands) == 0 {
		return
	}
	// Scripts are followed from an absolute folder, and a session may have recorded none.
	const standIn = "/\x01"
	from := Clean(cwd)
	if !IsAbs(from) {
		from = standIn
	}
	activity := attribution.Activity{Folder: from, Output: excerpt.Plain(result.Text), Failed: result.Status == record.Failed}
	for _, c := range commands {
		activity.Commands = append(activity.Commands, attribution.Command(c))
	}
	recorded := func(folder string) string {
		if rest, ok := strings.CutPrefix(folder, standIn); ok {
			return path.Join(Clean(cwd), rest)
		}
		return folder
	}
	for _, sign := range attribution.Signs(&activity, Remote) {
		var main string
		if sign.WorktreeOf != "" {
			main = t.places[t.find(recorded(sign.WorktreeOf), record.Unvisited)].Folder
		}
		place := &t.places[t.find(recorded(sign.Folder), record.Unvisited)]
		t.takeRemote(place, sign.Remote)
		addAlso(place, sign.MovedTo)
		takeCommit(place, sign.Commit)
		if main != "" && place.Main == "" && place.Remote == "" {
			place.Main = main
			place.Flags |= record.InRepository
		}
	}
}
