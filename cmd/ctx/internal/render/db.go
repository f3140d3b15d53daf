package render

import (
	"slices"

	"ctx/engine"
)

// Backups prints a root's snapshots.
func (p *Printer) Backups(all []engine.Backup) {
	if len(all) == 0 {
		p.Linef("There is no snapshot yet; `ctx db backup` makes one.")
	}
	for _, b := range all {
		p.Printf(Bold, "%s", b.Name)
		p.Linef("  %s", dotted(minute(b.Taken), string(b.Kind), Count(int(b.Records), "record"), Bytes(b.Bytes)))
		if b.Problem != "" {
			p.Printf(Alert, "  %s\n", OneLine(b.Problem))
		}
	}
}

// RestorePlan prints what a restore will do.
func (p *Printer) RestorePlan(plan engine.RestorePlan) {
	b := plan.From
	p.Linef("Verified %s (%s).", OneLine(b.Path), dotted(minute(b.Taken), Count(int(b.Records), "record"), Bytes(b.Bytes)))
	p.Linef("It will become the store in %s, and the indexes will be rebuilt.", OneLine(plan.DataRoot))
	if plan.Replaces {
		p.Linef("The current store will be kept there as core.pre-restore-<unix time>.")
	}
	if !plan.Erases.IsEmpty() {
		p.Adopted(plan.Erases)
	}
}

// Restored prints the end of a restore.
func (p *Printer) Restored(keptAt string, s engine.Status) {
	p.Linef("Restored %s.", holdings(s))
	if keptAt != "" {
		p.Linef("The store before it is %s; `ctx db restore` or `ctx import --from` takes that path.", OneLine(keptAt))
	}
	if slices.ContainsFunc(s.Derived, func(c engine.Coverage) bool { return !c.Complete() }) {
		p.Linef("The daemon finishes the vectors and attribution, or `ctx import --all` does now.")
	}
}

// Merged prints what was taken from a backup.
func (p *Printer) Merged(r engine.MergeReport) {
	p.Linef("Merged %s from %s.", Count(r.Added, "new event"), OneLine(r.From))
	if !r.Erased.IsEmpty() {
		p.Linef("Erased %s, as was forgotten there.", erased(r.Erased))
	} else if r.Forgets > 0 {
		p.Linef("What was forgotten there is now kept out here too.")
	}
	if r.Damage != "" {
		p.Printf(Alert, "Only what could be read was merged: %s; for the rest, use another backup.\n", OneLine(r.Damage))
	}
}

// Repair prints what a repair did.
func (p *Printer) Repair(r engine.RepairReport) {
	if len(r.Mended) > 0 {
		p.Linef("Put back %s from the snapshots.", Count(len(r.Mended), "pack"))
	}
	if r.Ledger {
		p.Linef("Recovered the forget ledger, as far as the snapshots hold it.")
	}
	if r.Salvaged {
		p.Linef("Put the store together from what was whole, the agents' files and what could still be read.")
		p.Printf(Alert, "A record that was only in a damaged part is lost.\n")
	}
	if r.KeptAt != "" {
		p.Linef("The damaged store is kept as %s.", OneLine(r.KeptAt))
	}
	p.Linef("The store is whole.")
}
