package render

import (
	"strings"

	"ctx/engine"
)

// Secrets prints each credential, with the first few of its sessions.
func (p *Printer) Secrets(filter engine.Filter, list engine.SecretList) {
	const shown = 3
	if len(list.Secrets) == 0 {
		p.Linef("No credentials%s.", p.scopeOf(filter))
		return
	}
	for _, s := range list.Secrets {
		p.Printf(Bold, "%s", s.ID)
		p.Linef(" %s", secretLine(s))
		for _, session := range s.Sessions[:min(len(s.Sessions), shown)] {
			p.Linef("  %s", OneLine(dotted(session.ID.Short(), session.Provider, session.Project, date(session.StartedAt), session.Title)))
		}
		if more := len(s.Sessions) - shown; more > 0 {
			p.Printf(Dim, "  and %d more; --json lists all\n", more)
		}
	}
	p.Printf(Dim, "%s. Replace those that still work. To erase one here: %s\n",
		Count(len(list.Secrets), "credential"), p.spell("forget --secret", "ID"))
}

func secretLine(s engine.Secret) string {
	var context, seen, event string
	if strings.TrimSpace(s.Context) != "" {
		context = s.Context + engine.MaskedText
	}
	if !s.FirstSeen.IsZero() {
		seen = "first seen " + date(s.FirstSeen)
	}
	if s.EventID != nil {
		event = "event " + s.EventID.Short()
	}
	return OneLine(dotted(s.Kind, context, seen, event, Count(len(s.Sessions), "session")))
}

// secretToErase opens the plan to forget a credential.
func (p *Printer) secretToErase(s engine.Secret) {
	p.Linef("%s %s", s.ID, secretLine(s))
	if s.Spreads {
		p.Linef("Its value goes wherever it occurs, now and in later imports.")
	} else {
		p.Linef("Its value is short or ordinary, so it goes only where it is recognised as a credential, now and in later imports.")
	}
}
