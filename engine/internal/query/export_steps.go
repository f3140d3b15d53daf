package query

import (
	"context"
	"slices"

	"ctx/engine/internal/archive"
	"ctx/engine/internal/ingest"
	"ctx/engine/internal/mask"
	"ctx/engine/internal/project"
	"ctx/engine/internal/secret"
	"ctx/engine/record"
)

// mostWaiting bounds the steps that are held back while a call among them lacks its output.
const mostWaiting = 64

// ExportSteps is ExportViews for a page that is passed on to others. It always
// masks, and leaves out the names of home folders. Its steps have no Branches.
func (rd *Reader) ExportSteps(ctx context.Context, req ExportRequest, fresh ingest.Freshness, session func(Session) error, step func(Step) error) (ExportReport, error) {
	rd = rd.NeverRevealing()
	homes := mask.Homes{}.With(rd.Env.Home)
	hide := func(text string) string { return homes.Hide(rd.Mask(text)) }
	queue := stepQueue{emit: func(s Step) error {
		secret.MaskFields(&s, hide)
		return step(s)
	}}
	report, err := rd.export(ctx, req, fresh,
		func(g *archive.Generation, key uint64) error {
			if err := queue.flush(0); err != nil {
				return err
			}
			view := rd.sessionView(g, key)
			for _, path := range pathsAround(g, key) {
				homes = homes.With(mask.HomeAround(path))
			}
			secret.MaskFields(&view, hide)
			return session(view)
		},
		func(g *archive.Generation, doc uint32) error {
			event := rd.shownEvent(g, doc, ShowRequest{Diffs: true})
			event.keepStart(0)
			queue.add(doc, shownWith(g, doc), event)
			return queue.flush(mostWaiting)
		})
	if err != nil {
		return report, err
	}
	return report, queue.flush(0)
}

// pathsAround returns the paths that may show whose home a session had: where it worked, and where its agent kept it.
func pathsAround(g *archive.Generation, key uint64) []string {
	s := g.Session(key)
	if s == nil {
		return nil
	}
	paths := []string{s.Cwd}
	for _, place := range project.PlacesOf(s) {
		paths = append(paths, place.Folder)
	}
	if cursor := g.Cursor(s.Source.Key()); cursor != nil {
		paths = append(paths, cursor.Path)
	}
	return paths
}

// stepQueue joins calls with their outputs as events stream past, and keeps their order.
type stepQueue struct {
	emit  func(Step) error
	docs  []uint32
	steps []Step
}

// add takes an event, which belongs in the step of owner if that is still waiting.
func (q *stepQueue) add(doc, owner uint32, event Event) {
	if at := slices.Index(q.docs, owner); at >= 0 {
		q.steps[at].Output = &event
		return
	}
	q.docs, q.steps = append(q.docs, doc), append(q.steps, Step{Event: event})
}

// flush emits the steps that are complete, and as many more as leave at most keep.
func (q *stepQueue) flush(keep int) error {
	for len(q.steps) > 0 {
		first := q.steps[0]
		if first.Type == record.ToolCall && first.Output == nil && len(q.steps) <= keep {
			break
		}
		q.docs, q.steps = q.docs[1:], q.steps[1:]
		if err := q.emit(first); err != nil {
			return err
		}
	}
	return nil
}
