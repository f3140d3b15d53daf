package render

import (
	"fmt"

	"github.com/dustin/go-humanize"

	"ctx/engine"
)

// PrintedOriginal says whose transcript was printed, and how it differs from the agent's.
// The id is how a forget finds this output in the history of an agent that asked for it.
func (p *Printer) PrintedOriginal(found engine.Originals) {
	p.Printf(Dim, "That is the original of session %s.\n", found.Session.ID.Short())
	for _, f := range found.Files {
		if f.Role == engine.MainFile {
			p.originalCaveats(f)
		}
	}
	p.originalsBehind(found)
}

// SavedOriginals says what was written into a folder.
func (p *Printer) SavedOriginals(found engine.Originals, folder string, revealed bool) {
	p.Linef("Wrote %s into %s.", Count(len(found.Files), "file"), OneLine(folder))
	for _, f := range found.Files {
		p.originalCaveats(f)
	}
	p.originalsBehind(found)
	if !revealed {
		p.Printf(Dim, "Credentials are masked; --reveal gives the agent's very bytes.\n")
	}
}

func (p *Printer) originalCaveats(f engine.OriginalFile) {
	if !f.Exact {
		p.Printf(Alert, "%s is inexact: it lacks lines that were forgotten, too long or damaged.\n", OneLine(f.SavedAs()))
	}
	if f.Shared {
		p.Printf(Dim, "%s holds other sessions too.\n", OneLine(f.SavedAs()))
	}
}

func (p *Printer) originalsBehind(found engine.Originals) {
	if found.Behind {
		p.Printf(Alert, "The agent's files have changed since this was kept.\n")
	}
}

func (p *Printer) originalsCoverage(s engine.Status) {
	c := s.Originals
	var gone, withheld string
	if c.Gone > 0 {
		gone = Count(c.Gone, "source") + " gone from disk"
	}
	if c.Withheld > 0 {
		withheld = Count(c.Withheld, "source") + " left out as forgotten or excluded"
	}
	share := fmt.Sprintf("%d%% (%s of %s)", 100*c.Covered/max(c.Total, 1), humanize.Comma(int64(c.Covered)), Count(c.Total, "source"))
	switch {
	case !c.Enabled:
		p.Linef("originals: off; `originals = true` under [import] in config.toml switches them on")
	case c.Complete():
		p.Linef("originals: %s", dotted("complete", gone, withheld))
	case s.Daemon.Running:
		p.Linef("originals: %s; the daemon keeps each once it is quiet", dotted(share, gone, withheld))
	default:
		p.Linef("originals: %s; `ctx import --all` finishes them", dotted(share, gone, withheld))
	}
}

// erasedOriginals lists every kept file that goes or loses lines.
func (p *Printer) erasedOriginals(files []engine.OriginalErased) {
	if len(files) == 0 {
		return
	}
	p.Linef("Of the agents' files that ctx has kept, these go whole or lose lines. Their images are not searched.")
	for _, f := range files {
		if f.Dropped {
			p.Linef("  drop original %s", OneLine(f.Path))
		} else {
			p.Linef("  cut original %s", OneLine(f.Path))
		}
	}
}
