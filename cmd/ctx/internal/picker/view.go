package picker

import (
	"cmp"
	"strconv"
	"strings"
	"time"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"

	"ctx/cmd/ctx/internal/render"
	"ctx/engine"
	"ctx/engine/excerpt"
)

const (
	sideBySide  = 120 // the fewest columns with which the preview goes beside the list, and not below it
	withPreview = 12  // the fewest rows with which there is one
	frameRows   = 3   // the query, the rule under it and the keys
	divider     = " │ "
	prompt      = "> "
)

// layout is how the screen is shared.
type layout struct {
	listColumns, listRows       int
	previewColumns, previewRows int
	beside                      bool
}

func (m *model) layout() layout {
	rows := max(m.height-frameRows, 0)
	switch {
	case m.height < withPreview:
		return layout{listColumns: m.width, listRows: rows}
	case m.width >= sideBySide:
		list := m.width / 2
		return layout{list, rows, m.width - list - ansi.StringWidth(divider), rows, true}
	}
	list := rows * 2 / 5
	return layout{m.width, list, m.width, rows - list - 1, false}
}

// View implements tea.Model.
func (m *model) View() tea.View {
	frame := m.layout()
	// Of a long query the end is shown, where the typing is.
	query := prompt + ansi.TruncateLeft(m.Query, ansi.StringWidth(prompt+m.Query)+2-m.width, "")
	lines := []string{query, m.rule(m.scope())}
	for n := range frame.listRows {
		line := m.listRow(m.top+n, frame.listColumns)
		if frame.beside {
			line = fit(line, frame.listColumns) + m.styled(render.Dim, divider) + m.previewRow(n)
		}
		lines = append(lines, line)
	}
	if !frame.beside && frame.previewRows > 0 {
		lines = append(lines, m.rule(""))
		for n := range frame.previewRows {
			lines = append(lines, m.previewRow(n))
		}
	}
	lines = append(lines, m.styled(render.Dim, m.keys()))
	for i, line := range lines {
		lines[i] = ansi.Truncate(line, m.width, excerpt.Ellipsis)
	}
	view := tea.NewView(strings.Join(lines[:min(len(lines), m.height)], "\n"))
	view.AltScreen, view.Cursor = true, tea.NewCursor(ansi.StringWidth(query), 0)
	return view
}

func (m *model) styled(style render.Style, text string) string {
	p := render.Printer{Colour: m.opts.Colour}
	p.Printf(style, "%s", text)
	return p.String()
}

func (m *model) rule(label string) string {
	if label != "" {
		label = "── " + label + " "
	}
	return m.styled(render.Dim, label+strings.Repeat("─", max(0, m.width-ansi.StringWidth(label))))
}

func (m *model) scope() string {
	count := render.Count(len(m.choices.Sessions), "session")
	if m.choices.More {
		count = strconv.Itoa(len(m.choices.Sessions)) + "+ sessions"
	}
	if m.listed.Workspace == "" {
		return count + " in all projects"
	}
	return count + " in this project"
}

func (m *model) keys() string {
	other := "all projects"
	if m.AllProjects {
		other = "this project"
	}
	if all := "enter " + m.opts.Accepts + " · ^O read · ^Y print id · tab " + other + " · esc quit"; ansi.StringWidth(all) <= m.width {
		return all
	}
	return "^O read ^Y id tab " + strings.Fields(other)[0] + " esc"
}

func (m *model) previewRow(n int) string {
	if len(m.choices.Sessions) == 0 {
		return ""
	}
	return m.preview.row(n)
}

func (m *model) listRow(n, columns int) string {
	switch {
	case n < len(m.choices.Sessions):
		return m.sessionRow(m.choices.Sessions[n], n == m.Selected, columns)
	case n > 0:
		return ""
	case m.failure != nil:
		return m.styled(render.Alert, render.OneLine(render.Explain(m.failure, m.opts.DataRoot).Message))
	case m.listed.Workspace != "":
		return "  Nothing here. Tab looks in all projects."
	}
	return "  Nothing found."
}

// sessionRow gives the title most of a row, and then as many facts as there is room for.
func (m *model) sessionRow(c engine.Choice, selected bool, columns int) string {
	const providerColumns, projectColumns, ageColumns, leastTitle = 8, 14, 4, 30
	clean := func(text string) string { return strings.Join(strings.Fields(render.Clean(text)), " ") }
	facts := " " + fit(age(time.Since(c.UpdatedAt)), ageColumns)
	if columns >= leastTitle+providerColumns+ageColumns {
		facts = " " + fit(clean(c.Provider), providerColumns) + facts
	}
	if m.listed.Workspace == "" && columns >= leastTitle+projectColumns+providerColumns+ageColumns {
		facts = " " + fit(clean(c.Project), projectColumns) + facts
	}
	marker, style := "  ", render.Plain
	if selected {
		marker, style = "▌ ", render.Bold
	}
	p := render.Printer{Colour: m.opts.Colour}
	p.Highlight(m.choices.Sought)
	p.Printf(style, "%s", fit(marker+cmp.Or(clean(c.Title), "Untitled"), columns-ansi.StringWidth(facts)))
	p.Printf(render.Dim, "%s", facts)
	return p.String()
}

// fit cuts or pads a text to some columns.
func fit(text string, columns int) string {
	text = ansi.Truncate(text, max(columns, 0), excerpt.Ellipsis)
	return text + strings.Repeat(" ", max(0, columns-ansi.StringWidth(text)))
}

// age returns a time in at most four characters, such as "5m" or "11mo".
func age(d time.Duration) string {
	const day = 24 * time.Hour
	for _, unit := range []struct {
		length time.Duration
		name   string
	}{{365 * day, "y"}, {30 * day, "mo"}, {day, "d"}, {time.Hour, "h"}, {time.Minute, "m"}} {
		if d >= unit.length {
			return strconv.Itoa(int(d/unit.length)) + unit.name
		}
	}
	return "now"
}
