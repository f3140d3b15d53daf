package render

import (
	"cmp"
	"strings"

	"ctx/engine"
)

// AfterSetup says what is ready, what is still running, and what to try.
func (p *Printer) AfterSetup(s engine.Status) {
	features := map[string]string{engine.Lexical: "search by keyword, grep", engine.Semantic: "search by meaning", engine.Attribution: "blame"}
	var ready, unfinished []string
	hasModel := true
	for _, c := range s.Derived {
		feature := cmp.Or(features[c.Name], c.Name)
		switch {
		case !c.Enabled:
			hasModel = hasModel && c.Name != engine.Semantic
		case c.Problem != "":
			p.Printf(Alert, "Not ready: %s: %s; %s.\n", feature, c.Problem, p.advice(c.Remedy()))
		case c.Complete():
			ready = append(ready, feature)
		default:
			unfinished = append(unfinished, feature+", at "+covered(c))
		}
	}
	p.Printf(Bold, "\nReady:")
	p.Linef(" %s.", strings.Join(ready, ", "))
	switch {
	case len(unfinished) > 0 && s.Daemon.Running:
		p.Printf(Bold, "Still running:")
		p.Linef(" the daemon, which is indexing for %s.", strings.Join(unfinished, " and "))
		p.suggest("wait until that is done", "index", "wait")
	case len(unfinished) > 0:
		p.Printf(Bold, "Not finished:")
		p.Linef(" the index for %s. No daemon is running.", strings.Join(unfinished, " and "))
		p.suggest("finish it now", "import", "--all")
	case s.Daemon.Running:
		p.Printf(Bold, "Still running:")
		p.Linef(" the daemon, which keeps up with your agents.")
	}
	p.Printf(Bold, "Try:\n")
	if s.Events == 0 {
		p.suggest("search a built-in sample", "demo")
	} else {
		p.suggest("ask in your own words", "search", "why did the tests fail")
		p.suggest("see where work stopped in this project", "recap")
	}
	p.suggest("let your agents search too", "integrations", "install")
	if !hasModel {
		p.suggest("download a model, to search by meaning", "setup", "--semantic")
	}
}

func (p *Printer) suggest(purpose string, words ...string) {
	command := CtxCommand(p.DataRoot, words...)
	p.followUps = append(p.followUps, command)
	p.Printf(Plain, "  %-36s", command)
	p.Printf(Dim, " # %s\n", purpose)
}
