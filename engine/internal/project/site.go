package project

import (
	"cmp"
	"encoding/binary"
	"slices"
	"strings"

	"ctx/engine/record"
)

// Site is a place on one machine, less what differs from session to session.
// All folders of one checkout give the same site, so a store has few.
type Site struct {
	Machine  record.ID // zero if unknown, which counts as this machine
	Folder   string    // the top of the checkout if that is known
	Main     string
	Mark     uint64
	Remote   string
	Also     string
	Upstream string
	Flags    record.PlaceFlags // InRepository and PlainFolder
}

// SiteOf returns the site of a place.
func SiteOf(machine record.ID, p record.Place) Site {
	return Site{
		Machine:  machine,
		Folder:   cmp.Or(p.Checkout, p.Folder),
		Main:     p.Main,
		Mark:     p.Mark,
		Remote:   p.Remote,
		Also:     p.Also,
		Upstream: p.Upstream,
		Flags:    p.Flags & (record.InRepository | record.PlainFolder),
	}
}

// PlacesOf returns a session's places. One that has none recorded yet gets the one where it began.
func PlacesOf(s *record.Session) []record.Place {
	if s.Places != "" {
		return s.Places.All()
	}
	start := record.Place{Folder: Clean(s.Cwd)}
	if _, isLocal := localRemote(s.Remote); !isLocal {
		start.Remote = Remote(s.Remote)
	}
	return []record.Place{start}
}

// FolderOf returns the Key of the folder that an event ran in, or "" for the one where its session began.
func FolderOf(e *record.Event) string { return Key(cmp.Or(e.WorkedIn, e.Cwd)) }

// PlaceAt returns a session's place by its folder's Key. For "", or a folder that it lacks, that is where it began.
func PlaceAt(s *record.Session, folder string) record.Place {
	places := PlacesOf(s)
	for _, key := range [...]string{cmp.Or(folder, Key(s.Cwd)), Key(s.Cwd)} {
		if at := slices.IndexFunc(places, func(p record.Place) bool { return Key(p.Folder) == key }); at >= 0 {
			return places[at]
		}
	}
	return record.Place{Folder: Clean(s.Cwd)}
}

// StartOf returns the place where a session began.
func StartOf(s *record.Session) record.Place { return PlaceAt(s, "") }

// isKnown reports a site whose repository is certain.
func (s Site) isKnown() bool { return s.Remote != "" || s.Mark != 0 }

func (s Site) isRepository() bool { return s.isKnown() || s.Flags.Has(record.InRepository) }

func (s Site) remotes() []string { return strings.Fields(s.Remote + " " + s.Also) }

// A site's text is its machine, mark and flags, then its strings with a NUL between them.
const siteHeader = len(record.ID{}) + 8 + 1

// String returns the site in a form that ParseSite reads.
func (s Site) String() string {
	header := append(binary.BigEndian.AppendUint64(s.Machine[:], s.Mark), byte(s.Flags))
	return string(header) + strings.Join([]string{s.Remote, s.Also, s.Upstream, s.Main, s.Folder}, "\x00")
}

// ParseSite reads what String wrote.
func ParseSite(text string) (s Site) {
	rest := text[copy(s.Machine[:], text):]
	s.Mark = binary.BigEndian.Uint64([]byte(rest[:8]))
	s.Flags = record.PlaceFlags(rest[8])
	rest = text[siteHeader:]
	for _, field := range [...]*string{&s.Remote, &s.Also, &s.Upstream, &s.Main} {
		*field, rest, _ = strings.Cut(rest, "\x00")
	}
	s.Folder = rest
	return s
}

// main returns the main checkout of a worktree or a local clone, as recorded or as its path tells.
func (s Site) main() string {
	if s.Main != "" || s.Mark != 0 {
		return s.Main
	}
	return layoutOf(s.Folder).main
}
