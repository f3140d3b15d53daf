package query

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"ctx/engine/internal/archive"
	"ctx/engine/internal/fault"
	"ctx/engine/internal/ingest"
	"ctx/engine/internal/project"
	"ctx/engine/internal/query/grep"
	"ctx/engine/record"
	"ctx/segment/storage/blob"
)

const (
	defaultGrepLimit = 20
	maxGrepContext   = 100
	maxPatternBytes  = 4 << 10
	maxSpans         = 100 // of one line
)

// GrepRequest asks for the lines of history and notes that match a pattern.
type GrepRequest struct {
	Pattern    string `json:"pattern" jsonschema:"a regular expression (RE2), matched against each line"`
	Fixed      bool   `json:"fixed_strings,omitempty" jsonschema:"the pattern is a plain string"`
	IgnoreCase bool   `json:"ignore_case,omitempty"`
	Word       bool   `json:"word_regexp,omitempty" jsonschema:"whole words only"`
	Context    int    `json:"context,omitempty" jsonschema:"lines to show on each side"`
	// Sessions keeps only the first match in each session's newest event that has one.
	Sessions bool `json:"sessions_with_matches,omitempty" jsonschema:"one match for each session"`
	Filter
	IncludeCurrentSession bool   `json:"include_current_session,omitempty" jsonschema:"also search the calling session"`
	Limit                 int    `json:"limit,omitempty" jsonschema:"lines; 20 by default"`
	Refresh               string `json:"refresh,omitempty" jsonschema:"background, wait or off"`
}

// Validate checks the request without touching storage.
func (r GrepRequest) Validate() error {
	_, err := r.compile()
	return cmp.Or(err, r.Filter.Validate(), ingest.ValidateRefresh(r.Refresh),
		fault.InRange("limit", r.Limit, MaxLimit), fault.InRange("context", r.Context, maxGrepContext))
}

func (r GrepRequest) compile() (*grep.Pattern, error) {
	if r.Pattern == "" {
		return nil, fault.New(fault.ErrInvalid, "the pattern is empty")
	}
	if len(r.Pattern) > maxPatternBytes {
		return nil, fault.New(fault.ErrInvalid, "the pattern has %d bytes, and the limit is %d", len(r.Pattern), maxPatternBytes)
	}
	pattern, err := grep.Compile(r.Pattern, grep.Options{Fixed: r.Fixed, IgnoreCase: r.IgnoreCase, Word: r.Word})
	if err != nil {
		return nil, fault.New(fault.ErrInvalid, "invalid pattern: %v", err)
	}
	return pattern, nil
}

// GrepResponse is matching lines: the newest event's first, and each event's in their order.
type GrepResponse struct {
	Matches   []Match          `json:"matches"`
	Window    Window           `json:"result_window"`
	Freshness ingest.Freshness `json:"freshness"`
	// EventsRead is the work done. It is never printed: it could confirm a guess at a credential.
	EventsRead int `json:"-"`
}

// Match is a line that matches a pattern.
type Match struct {
	EventID           record.ID   `json:"ctx_event_id"`
	SessionID         record.ID   `json:"ctx_session_id"`
	Provider          string      `json:"provider"`
	ProviderSessionID string      `json:"provider_session_id"`
	Title             string      `json:"title"`
	Project           string      `json:"project"`
	Role              record.Role `json:"role"`
	Type              record.Type `json:"event_type"`
	Timestamp         time.Time   `json:"timestamp"`
	Call              string      `json:"call,omitempty"` // of a tool call or its result, in one line
	Path              string      `json:"path,omitempty"` // of a note

	// Line counts from 1 in the event's text or, for a note, in its file.
	Line int    `json:"line"`
	Text string `json:"text"`
	// Spans are where in Text the first hundred matches start and end, in bytes.
	Spans  [][2]int `json:"spans"`
	Before []string `json:"before,omitempty"`
	After  []string `json:"after,omitempty"`
}

// Grep returns the newest lines that match a pattern. No match is no error.
func (rd *Reader) Grep(ctx context.Context, req GrepRequest, fresh ingest.Freshness) (resp GrepResponse, err error) {
	pattern, err := req.compile()
	if err != nil {
		return resp, err
	}
	limit := cmp.Or(req.Limit, defaultGrepLimit)
	err = rd.viewSelection(ctx, req.Filter, func(s *selection) error {
		if !req.IncludeCurrentSession && req.Session == "" {
			s.excluded = append(s.excluded, rd.callers(ctx, s.g, ownCall{"grep", req.Pattern}, fresh)...)
		}
		scan := grep.Scan{Pattern: pattern, Masker: rd.Masker, Filter: s.events(), Period: s.reach(), OnePerSession: req.Sessions, Lines: limit + 1}
		hits, read, err := scan.Run(ctx, s.g)
		if err != nil {
			return err
		}
		each := make([][]Match, len(hits))
		blob.Each(len(hits), func(i int) { each[i] = rd.matchesIn(s.g, hits[i], pattern, req.Context) })
		all := append([]Match{}, slices.Concat(each...)...)
		window := Window{limit, min(limit, len(all)), len(all) > limit}
		resp = GrepResponse{Matches: all[:window.Returned], Window: window, Freshness: fresh.Of(s.g), EventsRead: read}
		return nil
	})
	return resp, err
}

// matchesIn returns a hit's matches, each with that many lines around it.
func (rd *Reader) matchesIn(g *archive.Generation, hit grep.Hit, pattern *grep.Pattern, around int) (matches []Match) {
	masked := hit.Read(g, rd.Masker)
	event, text := masked.Event, masked.Text
	session, stored := rd.SessionSummary(g, g.SessionKey(hit.Doc))
	m := Match{
		EventID: masked.ID, SessionID: session.ID, Provider: session.Provider, ProviderSessionID: session.ProviderSessionID, Title: session.Title,
		Project: g.Places.Atlas().NameAt(stored, project.FolderOf(event)), Role: event.Role, Type: event.Type, Timestamp: record.TimeOf(event.Time),
	}
	if call, _ := pairOf(g, hit.Doc, event); call != nil {
		m.Call = rd.callLine(call)
	}
	firstLine := 1
	if event.IsChunk() {
		m.Path, firstLine = stored.Path, max(1, int(event.Line))
	}
	var lines []string
	if around > 0 {
		lines = strings.Split(strings.TrimSuffix(text, "\n"), "\n")
	}
	for at, line := range pattern.Lines(text) {
		// The exit masks the line once more, alone, and the spans must fit what it leaves.
		m.Line, m.Text = firstLine+at, strings.Clone(rd.Mask(line))
		m.Spans = pattern.Spans(m.Text, maxSpans)
		if around > 0 {
			m.Before = slices.Clone(lines[max(0, at-around):at])
			m.After = slices.Clone(lines[at+1 : min(len(lines), at+1+around)])
		}
		matches = append(matches, m)
		if len(matches) == hit.Lines {
			break
		}
	}
	return matches
}
