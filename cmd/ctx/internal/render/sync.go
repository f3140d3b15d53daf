package render

import (
	"slices"
	"strings"

	"ctx/engine"
)

// SyncSetupPlan prints what will leave the machine, and what will come.
func (p *Printer) SyncSetupPlan(plan engine.SyncSetupPlan) {
	p.Linef("This machine, %s, will send its history to %s, encrypted:", OneLine(plan.Machine), OneLine(plan.Remote))
	p.Linef("  all that your agents have recorded here or will, of which ctx has imported %s (%s)", Count(plan.Sessions, "session"), Bytes(plan.Bytes))
	p.Linef("  whole, with any credentials in them, and with notes, the agents' own files, paths and projects")
	if len(plan.Excluded) > 0 {
		p.Linef("These workspaces neither leave nor arrive: %s", OneLine(strings.Join(plan.Excluded, ", ")))
	}
	p.Linef("Your other machines' history comes here. What is forgotten on any of them, now or earlier, is erased on all.")
	if plan.KeepsCredentials {
		p.Linef("The S3 access key is saved in the data root, for the daemon.")
	}
	if plan.MakesKey {
		p.Printf(Alert, "A new key will be made. You must save it: nothing on the remote can be read without it.\n")
	} else if !plan.Joins {
		p.Printf(Alert, "No machine has set this remote up yet, so there is nothing to fetch from it.\n")
	}
}

// NewSyncKey prints a key that was just made.
func (p *Printer) NewSyncKey(key string) {
	p.Linef("")
	p.Printf(Bold, "%s\n\n", key)
}

// SyncSetUp prints what to do next.
func (p *Printer) SyncSetUp(plan engine.SyncSetupPlan) {
	p.Linef("Sync with %s is set up.", OneLine(plan.Remote))
	if plan.MakesKey {
		p.Printf(Alert, "Save the key now, away from this machine, as in a password manager. `ctx sync key` prints it.\n")
		p.Linef("Your other machines need it, and so will you if this disk dies.")
	}
	p.Linef("Run `ctx sync` to begin. From then on the daemon syncs by itself.")
}

// RemoteRemoved prints the end of syncing with a remote.
func (p *Printer) RemoteRemoved(remote string) {
	p.Linef("This machine no longer syncs with %s. What is there stays, and later forgets here will not reach it.", OneLine(remote))
}

// Synced prints a line for each remote.
func (p *Printer) Synced(report engine.SyncReport) {
	for _, x := range report.Remotes {
		var deeds []string
		did := func(happened bool, words string) {
			if happened {
				deeds = append(deeds, words)
			}
		}
		did(x.Sent.Bundles > 0, "sent "+Bytes(x.Sent.Bytes))
		did(x.Fetched.Bundles > 0, "fetched "+Bytes(x.Fetched.Bytes))
		did(x.Added > 0, Count(x.Added, "new event"))
		did(x.Revised > 0, Count(x.Revised, "changed event"))
		did(x.Forgets > 0, "erased what another machine forgot")
		did(x.Rewritten > 0, "rewrote "+Count(x.Rewritten, "bundle")+" without what was forgotten")
		did(x.Mended > 0, "mended "+Count(x.Mended, "bundle"))
		did(len(x.Problems) > 0, Count(len(x.Problems), "problem"))
		did(len(deeds) == 0, "nothing new")
		p.Linef("%s: %s", OneLine(x.Remote), dotted(deeds...))
	}
}

// SyncProblems prints what a sync could not mend.
func (p *Printer) SyncProblems(report engine.SyncReport) {
	for _, x := range report.Remotes {
		p.remoteProblems("ctx: "+OneLine(x.Remote)+": ", x.Problems)
	}
}

func (p *Printer) remoteProblems(lead string, problems []engine.SyncProblem) {
	const shown = 20
	var fixes []string
	for i, problem := range problems {
		if i < shown {
			p.Printf(Alert, "%s%s\n", lead, OneLine(problem.Detail))
		}
		if fix := p.advice(problem.Remedy()); !slices.Contains(fixes, fix) {
			fixes = append(fixes, fix)
		}
	}
	if more := len(problems) - shown; more > 0 {
		p.Linef("%sand %d more, which --json lists", lead, more)
	}
	for _, fix := range fixes {
		p.Linef("  To fix it, %s.", fix)
	}
}

// SyncStatus prints each remote with its machines and problems.
func (p *Printer) SyncStatus(status engine.SyncStatus) {
	if len(status.Remotes) == 0 {
		p.Linef("Sync is not set up. `ctx sync setup REMOTE` does that.")
	}
	for _, r := range status.Remotes {
		facts := []string{"never synced", "", "", ""}
		if !r.SyncedAt.IsZero() {
			facts[0] = "synced " + minute(r.SyncedAt)
		}
		if r.Stored.Bundles > 0 {
			facts[1] = Bytes(r.Stored.Bytes) + " in " + Count(r.Stored.Bundles, "bundle")
		}
		if r.ToSend > 0 {
			facts[2] = Count(r.ToSend, "event") + " to send"
		}
		if r.ToFetch > 0 {
			facts[3] = Count(r.ToFetch, "bundle") + " to fetch"
		}
		p.Printf(Bold, "%s", OneLine(r.Remote))
		p.Printf(Dim, " · %s\n", dotted(facts...))
		for _, m := range r.Machines {
			style, name, state := Plain, OneLine(m.Name), "last heard "
			if m.Here {
				name += " (this machine)"
			}
			if m.Quiet {
				style, state = Alert, "has gone quiet, last heard "
			}
			p.Printf(style, "  %s · %s%s\n", name, state, minute(m.HeardAt))
		}
		p.remoteProblems("  ", r.Problems)
	}
}

// forgetElsewhere prints where else a forget goes.
func (p *Printer) forgetElsewhere(plan engine.ForgetPlan) {
	if len(plan.Remotes) == 0 {
		return
	}
	machines := "every machine that syncs with it"
	if len(plan.Machines) > 0 {
		machines += " (" + OneLine(strings.Join(plan.Machines, ", ")) + ")"
	}
	p.Linef("The list is from after fetching what the remotes hold.")
	p.Printf(Alert, "It is also erased from the remote %s, and from %s, at their next sync.\n", OneLine(strings.Join(plan.Remotes, " and ")), machines)
	p.Linef("A remote's own version history, trash and backups are out of reach.")
}
