// Package picker is the screen on which a person picks a session: a query, a list and a preview.
package picker

import (
	"context"
	"errors"
	"io"
	"strings"
	"unicode"
	"unicode/utf8"

	tea "charm.land/bubbletea/v2"

	"ctx/cmd/ctx/internal/render"
	"ctx/engine"
)

// Action is what the person asked for by leaving the screen.
type Action int

// The actions.
const (
	Cancel Action = iota
	Accept
	Read
	PrintID
)

// State is what the screen shows, by which it can be opened again as it was.
type State struct {
	Query       string
	AllProjects bool
	Selected    int
}

// Outcome is how the screen was left. Choice is set unless it was cancelled.
type Outcome struct {
	State
	Action Action
	Choice engine.Choice
	Sought string // the words to highlight
}

// Options configure the screen.
type Options struct {
	Provider string // only this agent's sessions
	Accepts  string // what Enter does, in a word
	DataRoot string // the one that the command line named
	Colour   bool
	Input    io.Reader
	Output   io.Writer
}

// Run shows the screen until the person leaves it.
func Run(ctx context.Context, e *engine.Engine, state State, opts Options) (Outcome, error) {
	m := &model{State: state, ctx: ctx, engine: e, opts: opts, limit: firstLimit}
	// The first list is made before the screen opens: it catches up with the agents, and may fail.
	first := m.request()
	first.Refresh = engine.RefreshBackground
	choices, err := e.Pick(ctx, first)
	if err == nil && len(choices.Sessions) == 0 && !m.AllProjects {
		m.AllProjects = true
		choices, err = e.Pick(ctx, m.request())
	}
	if err != nil {
		return Outcome{}, err
	}
	m.choices, m.listed = choices, m.request()
	m.moveBy(0)
	_, err = tea.NewProgram(m, tea.WithContext(ctx), tea.WithInput(opts.Input), tea.WithOutput(opts.Output)).Run()
	if errors.Is(err, tea.ErrInterrupted) {
		return Outcome{}, nil
	}
	return m.outcome, err
}

const (
	// firstLimit is how many sessions a keystroke lists. Moving near the end of them doubles it.
	firstLimit = 30
	// longestQuery is in bytes. It keeps a paste of the wrong thing from slowing every key after it.
	longestQuery = 1000
)

// model has at most one list and one preview on their way. When either comes and is already out of
// date, the next is asked for. So keys are never held up, and fast typing skips the queries in between.
type model struct {
	State
	ctx    context.Context
	engine *engine.Engine
	opts   Options

	width, height int
	limit         int
	top           int // the first session in view

	choices engine.Choices
	listed  engine.PickRequest // what choices answers
	listing bool
	failure error

	preview    preview
	previewing bool

	wanted  Action // waits for the list of the query as it was typed
	outcome Outcome
}

type listMsg struct {
	req     engine.PickRequest
	choices engine.Choices
	err     error
}

func (m *model) request() engine.PickRequest {
	req := engine.PickRequest{Query: m.Query, Workspace: ".", Provider: m.opts.Provider, Limit: m.limit, Refresh: engine.RefreshOff}
	if m.AllProjects {
		req.Workspace = ""
	}
	return req
}

// Init implements tea.Model.
func (*model) Init() tea.Cmd { return nil }

// Update implements tea.Model.
func (m *model) Update(msg tea.Msg) (tea.Model, tea.Cmd) {
	switch msg := msg.(type) {
	case tea.WindowSizeMsg:
		m.width, m.height = msg.Width, msg.Height
	case tea.PasteMsg:
		m.setQuery(m.Query + msg.Content)
	case tea.KeyPressMsg:
		if key := msg.String(); key == "esc" || key == "ctrl+c" {
			return m, tea.Quit
		}
		if m.wanted == Cancel {
			m.press(msg)
		}
	case listMsg:
		m.choices, m.listed, m.failure, m.listing = msg.choices, msg.req, msg.err, false
	case preview:
		m.preview, m.previewing = msg, false
	}
	m.moveBy(0)
	return m, m.next()
}

func (m *model) press(key tea.KeyPressMsg) {
	switch key.String() {
	case "enter":
		m.wanted = Accept
	case "ctrl+o":
		m.wanted = Read
	case "ctrl+y":
		m.wanted = PrintID
	case "tab":
		m.AllProjects, m.Selected, m.limit = !m.AllProjects, 0, firstLimit
	case "up", "ctrl+p", "ctrl+k":
		m.moveBy(-1)
	case "down", "ctrl+n":
		m.moveBy(1)
	case "pgup":
		m.preview.scrollBy(-m.layout().previewRows / 2)
	case "pgdown":
		m.preview.scrollBy(m.layout().previewRows / 2)
	case "backspace", "ctrl+h":
		_, size := utf8.DecodeLastRuneInString(m.Query)
		m.setQuery(m.Query[:len(m.Query)-size])
	case "ctrl+w", "alt+backspace":
		m.setQuery(strings.TrimRightFunc(strings.TrimRight(m.Query, " "), func(r rune) bool { return !unicode.IsSpace(r) }))
	case "ctrl+u":
		m.setQuery("")
	default:
		m.setQuery(m.Query + key.Text)
	}
}

func (m *model) setQuery(query string) {
	query = strings.NewReplacer("\n", " ", "\t", " ").Replace(render.Clean(query))
	query = strings.ToValidUTF8(query[:min(len(query), longestQuery)], "")
	if query != m.Query {
		m.Query, m.Selected, m.limit = query, 0, firstLimit
	}
}

// moveBy moves the selection within the list, keeps it in view, and asks for more sessions when the end comes into view.
func (m *model) moveBy(step int) {
	count, rows := len(m.choices.Sessions), max(m.layout().listRows, 1)
	m.Selected = max(0, m.Selected+step)
	if m.listed != m.request() { // a move counts in the list that is on its way
		m.top = min(m.top, m.Selected)
		return
	}
	m.Selected = max(0, min(m.Selected, count-1))
	m.top = max(min(m.top, m.Selected, count-rows), m.Selected-rows+1, 0)
	if m.choices.More && m.top+rows >= count {
		m.limit = min(2*m.limit, engine.MaxLimit)
	}
}

// next starts whatever the screen still lacks.
func (m *model) next() tea.Cmd {
	req := m.request()
	switch {
	case m.listing:
		return nil
	case m.listed != req:
		m.listing = true
		return func() tea.Msg {
			choices, err := m.engine.Pick(m.ctx, req)
			return listMsg{req, choices, err}
		}
	case len(m.choices.Sessions) == 0:
		m.wanted = Cancel
		return nil
	case m.wanted != Cancel:
		m.outcome = Outcome{m.State, m.wanted, m.choices.Sessions[m.Selected], m.choices.Sought}
		return tea.Quit
	}
	frame := m.layout()
	subject := subject{m.choices.Sessions[m.Selected], m.choices.Sought, frame.previewColumns, frame.previewRows}
	if m.previewing || m.preview.subject == subject || frame.previewRows == 0 {
		return nil
	}
	m.previewing = true
	return func() tea.Msg { return previewOf(m.ctx, m.engine, subject, m.opts.Colour) }
}
