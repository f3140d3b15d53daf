package query

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/RoaringBitmap/roaring/v2"

	"ctx/engine/excerpt"
	"ctx/engine/internal/archive"
	"ctx/engine/internal/archive/schema"
	"ctx/engine/internal/config"
	"ctx/engine/internal/fault"
	"ctx/engine/internal/notes"
	"ctx/engine/internal/notes/chunk"
	"ctx/engine/internal/project"
	"ctx/engine/internal/query/rank"
	"ctx/engine/record"
)

const (
	defaultNoteLimit = 3
	maxNoteLimit     = 100
	maxNoteQueries   = 50
	noteExcerpt      = 1500     // characters
	noteReply        = 38 << 10 // bytes, for all queries together
	noteFrame        = 200      // about what a printed hit takes besides its excerpt
)

// NoteSearchRequest asks several things of a project's notes.
type NoteSearchRequest struct {
	Queries     []string `json:"queries" jsonschema:"keywords or questions; ask several at once"`
	Source      string   `json:"source,omitempty" jsonschema:"part of a label or file name"`
	Limit       int      `json:"limit,omitempty" jsonschema:"hits per query; default 3"`
	ContentType string   `json:"contentType,omitempty" jsonschema:"code or prose"`
	Sort        string   `json:"sort,omitempty" jsonschema:"relevance or timeline"`
	Project     string   `json:"project,omitempty" jsonschema:"another project's path, or global"`
}

// Validate checks the request without touching storage.
func (r NoteSearchRequest) Validate() error {
	if strings.TrimSpace(strings.Join(r.Queries, "")) == "" {
		return fault.New(fault.ErrInvalid, "queries is required: a list of keywords or questions")
	}
	return cmp.Or(fault.InRange("number of queries", len(r.Queries), maxNoteQueries), fault.InRange("length of the queries", len(strings.Join(r.Queries, "")), MaxQueryBytes),
		fault.InRange("limit", r.Limit, MaxLimit), fault.OneOf("contentType", r.ContentType, "code", "prose"), fault.OneOf("sort", r.Sort, "relevance", "timeline"))
}

// NoteAnswers is the answer to each query, in order.
type NoteAnswers struct {
	Project string // the folder whose notes were searched; empty for all
	Answers []NoteAnswer
	// NoSuchLabel says that the source matches none of Labels.
	NoSuchLabel bool
	// Labels are the project's, if nothing was found. Elsewhere counts those of other projects.
	Labels    []notes.Label
	Elsewhere int
}

// NoteAnswer is what one query found.
type NoteAnswer struct {
	Unsearched  string // says what part of the query was left out
	Query       string
	Hits        []NoteHit
	More        bool
	Corrections []rank.Correction
	Missing     []string
}

// NoteHit is a chunk of a note.
type NoteHit struct {
	ID      record.ID
	Source  string // its label; for a file of a folder, label:name
	Path    string // its file, unless Source already says it
	Heading string
	Line    uint64 // 0 for pasted text
	Time    time.Time
	Excerpt string
	Cut     bool            // the chunk has more than Excerpt
	File    notes.FileState // if its file no longer has the stored text

	hidden bool // it matched only inside a credential, and is left out
}

// SearchNotes ranks the chunks of a project's notes, as Search does. All text comes from the store.
func (rd *Reader) SearchNotes(ctx context.Context, req NoteSearchRequest) (all NoteAnswers, err error) {
	if err := req.Validate(); err != nil {
		return all, err
	}
	settings, err := rd.Settings()
	if err != nil {
		return all, err
	}
	req.Limit = min(cmp.Or(req.Limit, defaultNoteLimit), maxNoteLimit)
	dir := rd.Notebook.ProjectDir(req.Project)
	err = rd.viewSelection(ctx, Filter{ContentScope: "notes", Source: req.Source}, func(s *selection) error {
		all = NoteAnswers{}
		if dir != "" {
			all.Project = project.HomeOf(dir).Folder
		}
		all.NoSuchLabel = !s.keepNotes(notes.Of(s.g, rd.Store.Disk(), dir), req.ContentType)
		rankings, hits := make([]ranking, len(req.Queries)), 0
		for i, query := range req.Queries {
			if err := ctx.Err(); err != nil {
				return err
			}
			if strings.TrimSpace(query) == "" || all.NoSuchLabel {
				continue
			}
			if rankings[i], err = rd.findNotes(s, query, req.Limit, settings.Semantic); err != nil {
				return err
			}
			hits += len(rankings[i].hits)
		}
		room := &budget{noteReply, hits}
		for i, found := range rankings {
			all.Answers = append(all.Answers, rd.answer(s.g, req, req.Queries[i], found, room))
		}
		if hits == 0 {
			all.Labels = rd.Notebook.Labels(s.g, dir)
			all.Elsewhere = len(rd.Notebook.Labels(s.g, "")) - len(all.Labels)
		}
		return nil
	})
	return all, err
}

// findNotes ranks chunks. As a last resort, a query of one word is taken for a piece of a longer one.
func (rd *Reader) findNotes(s *selection, query string, limit int, settings config.Semantic) (ranking, error) {
	const maxTried = 30
	req := SearchRequest{Query: query, Filter: s.Filter, Events: true, Limit: limit}
	found, err := rd.find(s, req, settings)
	query = strings.TrimSpace(query)
	if err != nil || !slices.Equal(found.query.Missing, []string{query}) {
		return found, err
	}
	words := s.g.Index.Containing(query)
	for _, req.Query = range words[:min(len(words), maxTried)] {
		if q := rank.NewQueryAmong(s.g, s.among, req.Query, nil); len(q.Missing)+len(q.Corrections) == 0 && s.g.Shows(req.Query) {
			if found, err = rd.find(s, req, settings); err == nil {
				found.query.Corrections = []rank.Correction{{From: query, To: req.Query}}
			}
			break
		}
	}
	return found, err
}

// keepNotes narrows s to the chunks of some notes. It reports whether any of them has the label asked for.
func (s *selection) keepNotes(there *roaring.Bitmap, contentType string) bool {
	s.among = s.g.Notes.ChunksOf(there)
	if contentType != "" {
		s.among.And(s.g.Where(func(c schema.Class) bool { return c.Has(record.Code) == (contentType == "code") }))
	}
	if s.sessions == nil {
		return true
	}
	s.sessions.And(there)
	found := !s.sessions.IsEmpty()
	if s.sessions.Equals(there) {
		s.sessions = nil
	}
	return found
}

// budget shares out the bytes of a reply among the hits that are still to come.
type budget struct{ bytes, hits int }

func (rd *Reader) answer(g *archive.Generation, req NoteSearchRequest, query string, found ranking, room *budget) NoteAnswer {
	a := NoteAnswer{Query: rd.Mask(query), More: found.more}
	if found.query != nil && a.Query == query { // else it holds a credential, which its words would give away
		a.Corrections, a.Missing = found.query.Corrections, found.query.Missing
	}
	if found.query != nil {
		a.Unsearched = unsearched(query, found.query.Query)
	}
	if req.Sort == "timeline" {
		slices.SortStableFunc(found.hits, func(a, b rank.Hit) int {
			return cmp.Or(cmp.Compare(g.Time(a.Doc), g.Time(b.Doc)), cmp.Compare(a.Session, b.Session), cmp.Compare(g.Sequence(a.Doc), g.Sequence(b.Doc)))
		})
	}
	for _, h := range found.hits {
		if room.bytes <= 0 {
			a.More = true
			break
		}
		hit := rd.noteHit(g, found.query, h.Doc, req.Source, rank.NameIn(query), max(room.bytes/room.hits-noteFrame, 80))
		if hit.hidden {
			room.hits--
			continue
		}
		room.bytes, room.hits = room.bytes-len(hit.Excerpt)-len(hit.Heading)-len(hit.Source)-len(hit.Path)-strings.Count(hit.Excerpt, "\n")*2-60, room.hits-1
		a.Hits = append(a.Hits, hit)
	}
	return a
}

func (rd *Reader) noteHit(g *archive.Generation, q *rank.Query, doc uint32, source, name string, room int) NoteHit {
	id, event := g.Event(doc)
	note := cmp.Or(g.Session(g.SessionKey(doc)), new(record.Session))
	piece := chunk.Chunk{Text: rd.PlainText(event), Heading: rd.MaskShortened(event.Heading), Line: int(event.Line)}
	if matchesOnlyHidden(g, q, event, piece.Text) {
		return NoteHit{hidden: true}
	}
	if event.Flags.Has(record.Code) {
		piece = chunk.BestDeclaration(piece, note.Path, q.Marks, name)
	}
	hit := NoteHit{ID: id, Heading: piece.Heading, Time: record.TimeOf(event.Time), File: notes.StateOf(note)}
	length := min(noteExcerpt, room*len([]rune(piece.Text))/max(len(piece.Text), 1))
	hit.Excerpt = piece.Text
	if len(piece.Text) > length {
		hit.Excerpt = excerpt.Passage(piece.Text, excerpt.RarestFirst(q.Marks(piece.Text)), length)
	}
	hit.Cut = hit.Excerpt != piece.Text
	label := labelShown(note.Labels.All(), source)
	hit.Source = rd.Mask(strings.TrimSuffix(label.Name+":"+label.File, ":"))
	if note.Path != "" {
		hit.Line = uint64(piece.Line)
		if !filepath.IsAbs(label.Name) {
			hit.Path = rd.Mask(rd.relative(note.Path))
		}
		if hit.Path == label.File {
			hit.Path = ""
		}
	}
	return hit
}

// relative shortens a path that lies under the working folder.
func (rd *Reader) relative(path string) string {
	if rel, err := filepath.Rel(rd.Dir, path); err == nil && filepath.IsLocal(rel) {
		return rel
	}
	return path
}

// labelShown is the latest label that the filter matches.
func labelShown(labels []record.Label, source string) (shown record.Label) {
	for _, l := range labels {
		if shown.Name == "" || strings.Contains(strings.ToLower(l.Name+":"+l.File), strings.ToLower(source)) {
			shown = l
		}
	}
	return shown
}
