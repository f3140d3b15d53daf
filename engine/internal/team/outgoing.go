package team

import (
	"cmp"
	"context"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/RoaringBitmap/roaring/v2"

	"ctx/engine/excerpt"
	"ctx/engine/internal/archive"
	"ctx/engine/internal/archive/schema"
	"ctx/engine/internal/mask"
	"ctx/engine/internal/project"
	"ctx/engine/internal/query/rank"
	"ctx/engine/internal/tool"
	"ctx/engine/record"
	"ctx/segment"
)

const (
	// maxText is the most bytes of an event that are shared. Every search that it matches fetches them.
	maxText     = 64 << 10
	sharedFlags = record.Copied | record.ByUser
)

// cleaner makes text fit to leave the machine.
type cleaner struct {
	masker mask.Masker
	homes  mask.Homes
}

func (t *Team) cleaner() cleaner { return cleaner{t.Masker, mask.Homes{}.With(t.Env.Home)} }

func (c cleaner) clean(text string) string { return c.homes.Hide(c.masker.Mask(excerpt.Plain(text))) }

// setContent gives a document the text of an event.
func (c cleaner) setContent(d *document, e *record.Event) {
	d.Tool, d.Cwd, d.Arguments = c.clean(e.Tool), c.clean(project.Clean(e.Cwd)), ""
	whole := excerpt.Plain(schema.Text(e))
	masked := c.masker.Mask(whole)
	quotesCtx := tool.MayBeOwnOutput(masked) // as when that is pasted, or written to a file
	// Escapes can hide a value in a call's arguments. So they go only if the call, as it is shown, needs no more cleaning.
	if e.Arguments != "" && masked == whole && !quotesCtx && len(e.Arguments) <= maxText {
		arguments := c.homes.Hide(c.masker.MaskEncoded(e.Arguments))
		if shown := string(tool.AppendText(nil, e.Tool, arguments)); c.homes.Hide(shown) == shown {
			d.Text, d.Arguments = "", arguments
			return
		}
	}
	if quotesCtx {
		masked = tool.ReplaceSpans(masked, tool.OwnOutput(masked), "")
	}
	text := c.homes.Hide(masked)
	d.Text = strings.ToValidUTF8(text[:min(len(text), maxText)], "")
	d.CutBytes += uint64(max(0, len(text)-maxText))
}

// outgoing decides what of one generation may be shared. It is for one goroutine, though others may use its cleaner.
type outgoing struct {
	cleaner
	g         *archive.Generation
	person    string
	exclusion *project.Exclusion    // nil if nothing is excluded
	homesWith map[string]mask.Homes // the cleaner's, with each home that a session ran in
}

func (t *Team) outgoing(ctx context.Context, g *archive.Generation, person string) *outgoing {
	o := &outgoing{cleaner: t.cleaner(), g: g, person: person, homesWith: map[string]mask.Homes{}}
	if len(g.Excluded) > 0 {
		o.exclusion = project.NewExclusion(ctx, g.Excluded, g.Checkouts, g.Places.Evidence(), t.Store.Disk(), nil)
	}
	return o
}

func (o *outgoing) excludes(machine record.ID, place record.Place) bool {
	if o.g.Machines().IsHere(machine) {
		machine = o.g.Machine
	}
	return o.exclusion != nil && o.exclusion.Covers(machine, place)
}

func (o *outgoing) excludesSite(s project.Site) bool {
	return o.excludes(s.Machine, record.Place{Folder: s.Folder, Main: s.Main, Mark: s.Mark, Remote: s.Remote, Also: s.Also, Upstream: s.Upstream, Flags: s.Flags})
}

// part is the events that a session has in a shared project.
type part struct {
	share   share
	session uint64
	events  *roaring.Bitmap
	whole   bool   // the session has been nowhere else
	stamp   string // changes whenever its documents may have
}

func (p *part) key() string { return partKey(p.share.Key, p.session) }

func partKey(project string, session uint64) string { return fmt.Sprintf("%s/%016x", project, session) }

// parts lists a share's parts from the index alone, the latest first.
func (o *outgoing) parts(s share) (parts []*part) {
	g := o.g
	rules := fmt.Sprint(g.Store, g.Forgets.Version, g.Secrets, g.Exclusions, schema.Version, segment.Format.Version, s.Outputs, s.Token)
	there := g.Places.RanAt(g.Places.Atlas().Holding(s.Site).Sites())
	sessions := roaring.AndNot(there.Sessions, g.OfProvider(record.NotesProvider)).ToArray()
	slices.SortFunc(sessions, g.CompareAge)
	for _, doc := range sessions {
		p := &part{share: s, session: g.Key(doc), events: g.EventsOf(g.Key(doc))}
		p.whole = !there.Outside.Contains(doc) && !there.Outside.Intersects(p.events)
		p.events.AndNot(there.Outside)
		if !p.events.IsEmpty() {
			p.stamp = keyOf(rules, fmt.Sprint(doc, p.events.Maximum(), p.events.GetCardinality(), p.whole))
			parts = append(parts, p)
		}
	}
	return parts
}

// documents returns all that is shared of a part: its session and then its events, or nothing.
func (o *outgoing) documents(p *part) []*document {
	s := o.g.Session(p.session)
	// A session's id is made from the agent's own, which therefore cannot be masked.
	if s == nil || o.homes.HideFolders(o.masker.Mask(s.Native)) != s.Native {
		return nil
	}
	o = o.withHomeOf(s)
	base := document{Person: o.person, Project: p.share.Key, Session: s.ID(), Provider: s.Provider, Relation: s.Relation}
	abandoned, branch := o.g.Abandoned(p.session), ""
	var events []*document
	for _, doc := range o.g.Timeline(p.session) {
		if !p.events.Contains(doc) || abandoned.Contains(doc) || !o.mayShare(doc, p.share) {
			continue
		}
		id, e := o.g.Event(doc)
		if o.exclusion != nil && o.excludes(s.Machine, project.PlaceAt(s, project.FolderOf(e))) {
			continue
		}
		events, branch = append(events, o.eventDocument(base, doc, id, e)), cmp.Or(e.Branch, branch)
	}
	if len(events) == 0 {
		return nil
	}
	markTurns(events)
	session := o.sessionDocument(base, s, p.share, events)
	session.Branch = o.clean(branch)
	// The agent's title may be of any turn: one in another project, or one that was forgotten, excluded or inherited.
	if p.whole && !s.Cut && o.exclusion == nil && s.Relation != record.Fork {
		o.describeWhole(session, s)
	}
	return append([]*document{session}, events...)
}

// withHomeOf returns an outgoing that also hides the home folder that a session ran in.
func (o *outgoing) withHomeOf(s *record.Session) *outgoing {
	home := mask.HomeAround(s.Cwd)
	if _, ok := o.homesWith[home]; !ok {
		o.homesWith[home] = o.homes.With(home)
	}
	with := *o
	with.homes = o.homesWith[home]
	return &with
}

// mayShare passes what people and agents said to each other, tool calls and, if asked for, their output.
// Summaries and reasoning stay, since they go over all that a session did, in any project.
func (o *outgoing) mayShare(doc uint32, s share) bool {
	switch class := o.g.Class(doc); {
	case class.Has(record.Injected | record.Recalled):
		return false
	case class.Type() == record.ToolOutput:
		return s.Outputs && !o.answersCtx(doc)
	default:
		return class.IsSaid() || class.Type() == record.ToolCall
	}
}

// answersCtx reports the output of any call that names ctx. Even `ctx projects` tells of other projects.
func (o *outgoing) answersCtx(output uint32) bool {
	partner, ok := o.g.Partner(output)
	if !ok {
		return false
	}
	_, call := o.g.Event(partner)
	if !strings.Contains(call.Tool+call.Arguments, "ctx") {
		return false
	}
	words := strings.FieldsFunc(call.Tool, func(r rune) bool { return strings.ContainsRune("_-./:", r) })
	for _, command := range tool.Parse(call.Tool, call.Arguments).Commands {
		words = append(words, strings.FieldsFunc(command.Script, func(r rune) bool { return strings.ContainsRune(" \t\n;&|()`\"'", r) })...)
	}
	return slices.ContainsFunc(words, func(word string) bool { return strings.TrimSuffix(path.Base(project.Clean(word)), ".exe") == "ctx" })
}

func (o *outgoing) eventDocument(d document, doc uint32, id record.ID, e *record.Event) *document {
	d.Kind, d.Event, d.Origin, d.Sequence, d.Time = kindEvent, id, e.Origin, e.Sequence, max(e.Time, 1)
	d.Role, d.Type, d.Flags, d.Status, d.ExitCode = e.Role, e.Type, e.Flags&sharedFlags, e.Status, e.ExitCode
	d.Remark = o.g.Class(doc).IsAnswer() && !rank.Closes(o.g, doc)
	if e.CallID != "" {
		d.Call = keyOf(d.Person, d.Session.String(), "call", e.CallID)
	}
	if e.Type == record.ToolCall {
		if partner, ok := o.g.Partner(doc); ok {
			d.Status = o.g.Class(partner).Status()
			if d.Status == record.Failed { // only then is a large output worth decompressing
				_, result := o.g.Event(partner)
				d.ExitCode = result.ExitCode
			}
		}
	}
	if e.Type == record.ToolOutput {
		e.Text = withoutReminders(e.Text)
	}
	o.setContent(&d, e)
	return d.identify()
}

// withoutReminders drops what an agent's program has put into a tool's output.
func withoutReminders(output string) string {
	var kept strings.Builder
	for output != "" {
		own, rest, _ := strings.Cut(output, "<system-reminder>")
		kept.WriteString(own)
		_, output, _ = strings.Cut(rest, "</system-reminder>")
	}
	return kept.String()
}

// markTurns numbers the turns, and marks the events that a page quotes of each.
func markTurns(events []*document) {
	turn := 0
	answers := map[int]*document{}
	for i, d := range events {
		if d.isRequest() {
			turn++
		} else if d.Type == record.Message {
			answers[turn] = d
		}
		d.Turn, d.Frames = turn, i == 0 || d.isRequest()
	}
	for _, last := range answers {
		last.Frames = true
	}
}

// sessionDocument describes a session by its shared events alone.
func (o *outgoing) sessionDocument(d document, s *record.Session, of share, events []*document) *document {
	d.Kind, d.Native, d.Parent, d.Model = kindSession, s.Native, o.homes.HideFolders(o.masker.Mask(s.Parent)), o.clean(s.Model)
	o.describeProject(&d, of)
	d.Cwd, d.Started, d.Events = d.Folder, events[0].Time, uint64(len(events))
	for _, e := range events {
		d.Time = max(d.Time, e.Time)
		if d.Request == "" && schema.IsOpening(e.event()) {
			d.Request = schema.RequestOf(e.Text)
		}
	}
	return d.identify()
}

// describeWhole adds what a session's own record says.
func (o *outgoing) describeWhole(d *document, s *record.Session) {
	d.Cwd, d.Branch = o.clean(project.Clean(s.Cwd)), o.clean(s.Branch)
	d.Title = o.homes.Hide(o.masker.MaskedTitle(s))
	d.Started = cmp.Or(s.Started, d.Started)
}

func (c cleaner) describeProject(d *document, s share) {
	d.Name, d.Remote, d.Folder = c.clean(s.Name), c.clean(s.Site.Remote), c.clean(s.Site.Folder)
}
