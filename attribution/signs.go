package attribution

import (
	"context"
	"slices"
	"strconv"
	"strings"
)

// This file lets a caller use the evidence of which repository a folder held, without an index.

// A Sign is one thing that a command showed of the repository in a folder. One of the other fields is set.
type Sign struct {
	Folder     string
	Remote     string
	MovedTo    string // the repository's remote since it was renamed
	Commit     Sighting
	WorktreeOf string // the folder in which `git worktree add` made Folder
}

// Signs returns what an activity's commands showed. An origin comes before other remotes.
// remote reduces every spelling of a repository's URL to one.
func Signs(a *Activity, remote func(url string) string) (signs []Sign) {
	w := &Writer{index: &Index{store: Store{Conventions: Conventions{Remote: remote}}}}
	x := extractor{w, a, fact{folder: resolve("", a.Folder)}}
	x.repository(x.steps())
	for _, f := range w.facts {
		switch {
		case f.folder == "" || f.name == "":
		case f.kind == sawRemote && f.is(isOrigin):
			signs = slices.Insert(signs, 0, Sign{Folder: f.folder, Remote: f.name})
		case f.kind == sawRemote && f.is(movedTo):
			signs = append(signs, Sign{Folder: f.folder, MovedTo: f.name})
		case f.kind == sawRemote:
			signs = append(signs, Sign{Folder: f.folder, Remote: f.name})
		case f.kind == sawCommit || f.kind == committed:
			signs = append(signs, Sign{Folder: f.folder, Commit: Sighting{f.name, uint64(f.subject)}})
		case f.kind == branchedTo:
			signs = append(signs, Sign{Folder: f.folder, WorktreeOf: f.name})
		}
	}
	return signs
}

// Folders returns the folders that the parts of a command run in, if it starts in folder.
func Folders(c Command, folder string) (folders []string) {
	start := resolve(resolve("", folder), c.Dir)
	if !containsAny(c.Script, "cd ", "pushd ", " -C ") {
		return []string{start}
	}
	for _, s := range followScript(c.Script, start, true, false) {
		folders = append(folders, s.folder)
	}
	return slices.Compact(append(folders, start))
}

// A Sighting is a commit that a session made or saw.
type Sighting struct {
	ID      string // perhaps cut short
	Subject uint64 // a hash; 0 if it is unknown
}

// IsCertain reports a sighting that matches no other commit by chance.
func (s Sighting) IsCertain() bool {
	return isID(s.ID) && (s.Subject != 0 || len(s.ID) >= unmistakable)
}

// Is reports whether two sightings are certainly of one commit.
func (s Sighting) Is(other Sighting) bool {
	digits := min(len(s.ID), len(other.ID))
	return s.ID[:digits] == other.ID[:digits] && (digits >= unmistakable || s.Subject != 0 && s.Subject == other.Subject)
}

// Prefix returns the part of the id that all sightings of a commit have.
func (s Sighting) Prefix() string { return s.ID[:min(len(s.ID), shortID)] }

// String returns the form that ParseSighting reads. It is stored, so it and the hash of a subject must not change.
func (s Sighting) String() string {
	if s.Subject == 0 {
		return s.ID
	}
	return s.ID + ":" + strconv.FormatUint(s.Subject, 16)
}

// ParseSighting reads what String wrote.
func ParseSighting(text string) Sighting {
	id, subject, _ := strings.Cut(text, ":")
	hash, _ := strconv.ParseUint(subject, 16, 64) // 0 if there is none
	return Sighting{id, hash}
}

// Holds reports, for each sighting, whether the checkout at dir has that commit. Without Git it has none.
func Holds(ctx context.Context, dir string, sightings []Sighting) []bool {
	held := make([]bool, len(sightings))
	r := newRepository(ctx, dir)
	defer r.close() //nolint:errcheck // a failure leaves commits unfound, which proves nothing
	ids := make([]string, len(sightings))
	for i, s := range sightings {
		ids[i] = s.ID
	}
	r.loadCommits(ids...)
	for i, s := range sightings {
		held[i] = r.holds(s)
	}
	return held
}

func (r *repository) holds(s Sighting) bool {
	c := r.commit(s.ID)
	return c != nil && s.Is(Sighting{c.id, uint64(lineOf(c.subject))})
}
