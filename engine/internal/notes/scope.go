package notes

import (
	"github.com/RoaringBitmap/roaring/v2"

	"ctx/engine/internal/archive"
	"ctx/engine/internal/project"
	"ctx/engine/record"
)

// Of returns the notes of the project at dir, or all notes if dir is empty.
// Outside a repository, a folder also sees those of the folders above it.
func Of(g *archive.Generation, disk *project.Disk, dir string) *roaring.Bitmap {
	all := g.Notes.All()
	if dir == "" {
		return all
	}
	here := disk.Look(dir)
	notes := roaring.And(all, g.Places.AtSites(g.Places.Atlas().At(here).Sites()...))
	if here.Flags.Has(record.InRepository) {
		return notes
	}
	for _, folder := range g.Notes.Folders() {
		if project.Within(here.Folder, folder) || project.Within(here.Main, folder) {
			notes.Or(g.Notes.InFolder(folder))
		}
	}
	return notes
}
