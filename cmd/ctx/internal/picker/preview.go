package picker

import (
	"context"
	"slices"
	"strings"

	"ctx/cmd/ctx/internal/render"
	"ctx/engine"
)

// subject is all that a preview depends on.
type subject struct {
	engine.Choice
	sought        string
	columns, rows int
}

// preview is a session's best match, or else its end, wrapped to fit.
type preview struct {
	subject
	heading string
	lines   []string
	top     int // the first line in view
}

func previewOf(ctx context.Context, e *engine.Engine, s subject, colour bool) preview {
	req := engine.ShowRequest{ID: s.ID.String(), Tail: true, Diffs: true, MaxChars: render.ShowChars}
	if s.At > 0 {
		req.Tail, req.At, req.Query, req.MaxChars = false, s.At, s.sought, 2*render.QueryChars
	}
	v := preview{subject: s}
	t, err := e.ShowSessionContext(ctx, req)
	if err != nil {
		v.heading = render.Clean(render.OneLine(err.Error()))
		return v
	}
	heading := render.Printer{Colour: colour}
	heading.SessionLine(t.Session)
	v.heading = heading.String()

	draw := func(events []engine.Event) []string {
		p := render.Printer{Colour: colour, Width: s.columns}
		p.Highlight(s.sought)
		p.Events(events)
		return slices.Collect(strings.Lines(strings.ReplaceAll(p.String(), "\t", "  ")))
	}
	v.lines = draw(t.Events)
	v.top = len(v.lines)
	if at := slices.IndexFunc(t.Events, func(e engine.Event) bool { return e.Sequence >= s.At }); s.At > 0 && at >= 0 {
		v.top = len(draw(t.Events[:at]))
	}
	v.scrollBy(0)
	return v
}

func (v *preview) scrollBy(lines int) {
	v.top = max(0, min(v.top+lines, len(v.lines)-(v.rows-1))) // the heading takes a row
}

// row returns what the preview shows on one of its rows.
func (v *preview) row(n int) string {
	if n == 0 {
		return v.heading
	}
	if at := v.top + n - 1; at < len(v.lines) {
		return strings.TrimSuffix(v.lines[at], "\n")
	}
	return ""
}
