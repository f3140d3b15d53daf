package forget

import (
	"bufio"
	"context"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"ctx/engine/internal/archive"
	"ctx/engine/internal/archive/piece"
	"ctx/engine/internal/archive/survey"
	"ctx/engine/internal/forget/ledger"
	"ctx/engine/provider"
	"ctx/engine/record"
)

// titleSearch finds the lines with which other transcripts title some sessions. Early versions of Claude Code wrote
// a title into any transcript of the project, and named only a message. Once the session is erased nothing
// says whose message that was, so the ledger must get the line itself.
type titleSearch struct {
	g        *archive.Generation
	sessions []*record.Session
	lines    map[string]bool
}

// titleEntries returns ledger entries for the titles of some sessions: those that are stored, and
// those in the agent's files, whose originals may be kept later.
func titleEntries(ctx context.Context, g *archive.Generation, scope survey.Scope, sessions []*record.Session) (entries []ledger.Entry, err error) {
	sessions = slices.DeleteFunc(sessions, func(s *record.Session) bool {
		return s.Relation == record.Subagent || !slices.Contains(record.ClaudeFormatProviders(), s.Provider)
	})
	if len(sessions) == 0 {
		return nil, nil
	}
	search := titleSearch{g: g, sessions: sessions, lines: map[string]bool{}}
	if err := scope.Records(ctx, search.inRecord); err != nil {
		return nil, err
	}
	for _, path := range search.neighbours() {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		search.inFile(path)
	}
	for _, line := range slices.Sorted(maps.Keys(search.lines)) {
		entries = append(entries, ledger.TextEntries(line)...)
	}
	return entries, nil
}

// inRecord passes over what came from the sessions' own files, which goes in any case.
func (t titleSearch) inRecord(r record.Record) {
	switch body := r.Body.(type) {
	case *record.Raw:
		if !slices.ContainsFunc(t.sessions, func(s *record.Session) bool { return s.Source == body.Source }) {
			t.inLine(body.Data)
		}
	case *record.Piece:
		owners := body.Sessions.All()
		if body.Form != record.JSONLines || slices.ContainsFunc(t.sessions, func(s *record.Session) bool { return slices.Contains(owners, s.ID()) }) {
			return
		}
		text, _ := piece.Text(body) // a forget empties a piece that it cannot read
		for line := range strings.Lines(text) {
			t.inLine(line)
		}
	}
}

// neighbours returns the other transcripts in the sessions' folders.
func (t titleSearch) neighbours() (paths []string) {
	own, folders := map[string]bool{}, map[string]bool{}
	for _, s := range t.sessions {
		if cursor := t.g.Cursor(s.Source.Key()); cursor != nil && cursor.Path != "" {
			own[cursor.Path] = true
			folders[filepath.Dir(cursor.Path)] = true
		}
	}
	for folder := range folders {
		entries, _ := os.ReadDir(folder) // it may be gone, or another machine's
		for _, entry := range entries {
			if path := filepath.Join(folder, entry.Name()); filepath.Ext(path) == ".jsonl" && !own[path] {
				paths = append(paths, path)
			}
		}
	}
	return paths
}

// inFile stops at a fault, which the import has reported.
func (t titleSearch) inFile(path string) {
	file, err := provider.OpenBytes(path)
	if err != nil {
		return
	}
	defer file.Close()
	lines := bufio.NewReaderSize(file.FromStart(), ledger.MaxText)
	for {
		line, _, err := lines.ReadLine() // a long one comes in parts, and is no title
		if err != nil {
			return
		}
		t.inLine(string(line))
	}
}

func (t titleSearch) inLine(line string) {
	if len(line) > ledger.MaxText || !strings.Contains(line, `"leafUuid"`) {
		return
	}
	title, message := gjson.Get(line, "summary").Str, gjson.Get(line, "leafUuid").Str
	isAbout := func(s *record.Session) bool {
		_, hasMessage := t.g.Find(record.EventID(s.Provider, s.Native, message).Key())
		return hasMessage || s.Title == title // it may name a line that gave no event
	}
	if title != "" && slices.ContainsFunc(t.sessions, isAbout) {
		t.lines[strings.Clone(strings.TrimSpace(line))] = true
	}
}
