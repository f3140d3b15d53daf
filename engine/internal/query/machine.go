package query

import (
	"cmp"
	"strings"

	"github.com/RoaringBitmap/roaring/v2"

	"ctx/engine/internal/archive"
	"ctx/engine/internal/project"
	"ctx/engine/record"
)

// machineOf returns the name that a session's machine has now.
func machineOf(s *record.Session, machines project.Machines) string {
	return cmp.Or(machines.Name(s.Machine), s.Host)
}

// onMachine returns the sessions and notes of the machines with that name, in any case.
func onMachine(g *archive.Generation, name string) *roaring.Bitmap {
	var named, unknown []project.Site
	for _, site := range g.Places.Atlas().Sites {
		if known := g.Machines().Name(site.Machine); known == "" {
			unknown = append(unknown, site)
		} else if strings.EqualFold(known, name) {
			named = append(named, site)
		}
	}
	sessions := g.Places.AtSites(named...)
	for doc := range roaring.Values(g.Places.AtSites(unknown...)) { // one from an export has only the name
		if s, ok := g.Record(doc).Body.(*record.Session); ok && strings.EqualFold(s.Host, name) {
			sessions.Add(doc)
		}
	}
	return sessions
}
