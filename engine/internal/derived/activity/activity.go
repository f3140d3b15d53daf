// Package activity feeds Core's tool calls to attribution, which makes facts of them. When Blame
// runs, it tells attribution whether the records that a fact cites are still current.
package activity

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"ctx/attribution"
	"ctx/engine/excerpt"
	"ctx/engine/internal/archive"
	"ctx/engine/internal/archive/history"
	"ctx/engine/internal/tool"
	"ctx/engine/record"
)

// Records is a generation of Core as attribution sees it.
type Records struct{ *archive.Generation }

// Current implements attribution.Records.
func (g Records) Current(c attribution.Citation) bool {
	stands := func(doc uint32) bool {
		return doc < g.Records() && !g.Dead.Contains(doc) && g.Class(doc).Kind() != record.KindErased
	}
	return stands(c.Call) && stands(c.Result) && (c.Call != c.Result || !g.Class(c.Call).IsEvent() || g.LacksResults(c.Call))
}

// Own implements attribution.Records.
func (g Records) Own(c attribution.Citation) bool {
	return !g.Class(c.Call).Has(record.Copied) && g.Original(c.Call) == c.Call
}

// feed gives w the session or the tool call that a record stands for. A call and its result are fed
// together, when the later of the two records is reached, so a new revision of either feeds them again.
func (g Records) feed(w *attribution.Writer, doc uint32) {
	class := g.Class(doc)
	isCall := class.Type() == record.ToolCall
	switch {
	case g.Dead.Contains(doc), class.Has(record.Retired):
	case class.IsSession():
		if s, _ := g.Record(doc).Body.(*record.Session); s != nil {
			cited := attribution.Citation{Session: g.SessionKey(doc), Call: doc, Result: doc}
			w.AddCheckout(attribution.Checkout{Citation: cited, Time: s.Started, Folder: s.Cwd, Remote: s.Remote, Commit: s.Commit})
		}
	case isCall || class.Type() == record.ToolOutput:
		call, ok := g.Partner(doc)
		result := doc
		if !ok && isCall && !class.Has(record.ByUser) && g.LacksResults(doc) {
			g.feedCall(w, attribution.Citation{Session: g.SessionKey(doc), Call: doc, Result: doc})
		}
		if !ok || call > doc {
			return
		}
		if isCall {
			call, result = result, call
		}
		// A result may be logged before its call, but one that is also older answers another call of that id.
		if (g.Sequence(call) < g.Sequence(result) || g.Time(call) < g.Time(result)) && !g.Class(call).Has(record.ByUser) {
			g.feedCall(w, attribution.Citation{Session: g.SessionKey(doc), Call: call, Result: result})
		}
	}
}

func (g Records) feedCall(w *attribution.Writer, cited attribution.Citation) {
	_, call := g.Event(cited.Call)
	parsed := tool.Parse(call.Tool, call.Arguments)
	if len(parsed.Commands)+len(parsed.Edits) == 0 {
		return
	}
	noResult, result := cited.Result == cited.Call, new(record.Event)
	if !noResult {
		_, result = g.Event(cited.Result)
	}
	parsed = tool.Done(call.Tool, call.Arguments, result.Result)
	a := attribution.Activity{
		Citation: cited,
		Start:    call.Time,
		End:      result.Time,
		Folder:   call.Cwd,
		Branch:   call.Branch,
		Edits:    editsOf(parsed.Edits),
		Output:   excerpt.Plain(result.Text),
		Commit:   gjson.Get(result.Result, "gitOperation.commit.sha").Str,
		Failed:   Failed(result, len(parsed.Edits) > 0),
		Exited:   result.ExitCode != 0,
		NoResult: noResult,
		Earlier:  func(file string) string { return g.earlier(cited, file, parsed.Edits, result) },
	}
	if a.Folder == "" || noResult && a.Start == 0 {
		if s := g.Session(cited.Session); s != nil {
			a.Folder = cmp.Or(a.Folder, s.Cwd)
			if noResult { // such agents often record no times either
				a.Start = cmp.Or(a.Start, s.Started)
			}
		}
	}
	// A program that ran to its end made its edits, whatever its commands' exit codes.
	if len(a.Edits) > 0 && len(parsed.Commands) > 0 && a.Exited {
		edits := a
		edits.Failed, edits.Exited = false, false
		w.Add(&edits)
		a.Edits = nil
	}
	for _, c := range parsed.Commands {
		a.Commands = append(a.Commands, attribution.Command(c))
	}
	w.Add(&a)
}

func editsOf(edits []tool.Edit) (list []attribution.Edit) {
	for _, e := range edits {
		list = append(list, attribution.Edit{
			Path:       e.Path,
			MovedTo:    e.MovedTo,
			Old:        e.Old,
			New:        e.New,
			Whole:      e.Kind != tool.Replace,
			Everywhere: e.Everywhere,
		})
	}
	return list
}

// Failed reports whether a call failed. It goes by the first words of an edit's result where the source gives no status.
func Failed(result *record.Event, isEdit bool) bool {
	if result.Status != 0 || !isEdit {
		return result.Status == record.Failed || result.Flags.Has(record.Interrupted)
	}
	first, _, _ := strings.Cut(strings.ToLower(excerpt.Prefix(result.Text, 200)), "\n")
	return slices.ContainsFunc(strings.Fields(first), func(word string) bool {
		switch strings.Trim(word, `:.,"{}[]`) {
		case "error", "failed", "denied", "rejected", "declined", "cancelled", "canceled", "aborted", "not", "cannot", "unable", "invalid":
			return true
		}
		return false
	})
}

// earlier returns what a file held before a call wrote it whole: from the
// call's result if that tells, or else as far as the session had been shown it.
func (g Records) earlier(cited attribution.Citation, file string, edits []tool.Edit, result *record.Event) string {
	details := gjson.Parse(result.Result)
	if details.Get("type").Str == "create" {
		return "\n" // known to have held nothing
	}
	if patch := details.Get("structuredPatch.#.lines|@flatten"); details.Get("type").Str == "update" && len(edits) == 1 && patch.IsArray() {
		return without(edits[0].New, patch.Array())
	}
	var shown []string
	for _, doc := range g.mentions(cited, file) {
		_, e := g.Event(doc)
		text := cmp.Or(e.Arguments, e.Text)
		switch partner, answered := g.Partner(doc); {
		case !strings.Contains(text, path.Base(file)):
		case e.Type != record.ToolCall:
			shown = append(shown, text)
		case answered && g.Class(partner).Status() != record.Failed && len(tool.Parse(e.Tool, e.Arguments).Edits) == 0:
			_, output := g.Event(partner)
			shown = append(shown, excerpt.Plain(output.Text))
		}
	}
	return strings.Join(shown, "\n")
}

// without returns text less the lines that a patch adds.
func without(text string, patch []gjson.Result) string {
	added := map[string]int{}
	words := func(line string) string { return strings.Join(strings.Fields(line), " ") } // the patch has spaces for tabs
	for _, line := range patch {
		if rest, ok := strings.CutPrefix(line.Str, "+"); ok {
			added[words(rest)]++
		} else if rest, ok := strings.CutPrefix(line.Str, "-"); ok {
			added[words(rest)]--
		}
	}
	kept := slices.DeleteFunc(strings.Split(text, "\n"), func(line string) bool { return added[words(line)] > 0 })
	return strings.Join(kept, "\n") + "\n"
}

// mentions returns the events before a call that may have shown it a file: the
// last calls that name the file, and the latest commands and attachments.
func (g Records) mentions(cited attribution.Citation, file string) (docs []uint32) {
	const named, latest = 8, 24
	for doc := range g.Walk(cited.Call, history.Earlier) {
		if g.Class(doc).Type() == record.ToolCall || g.Class(doc).Has(record.Injected) {
			docs = append(docs, doc)
		}
		if len(docs) == latest {
			break
		}
	}
	inOrder := func(a, b uint32) int { return cmp.Compare(g.Sequence(a), g.Sequence(b)) }
	naming := g.Touching(file)
	naming.And(g.EventsOf(cited.Session))
	before := slices.DeleteFunc(naming.ToArray(), func(doc uint32) bool { return inOrder(doc, cited.Call) >= 0 })
	slices.SortFunc(before, inOrder)
	docs = append(docs, before[max(0, len(before)-named):]...)
	slices.SortFunc(docs, inOrder)
	return slices.Compact(docs)
}
