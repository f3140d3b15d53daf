package failure

import (
	"slices"
	"strings"

	"ctx/attribution"
	"ctx/engine/excerpt"
	"ctx/engine/internal/tool"
	"ctx/engine/record"
)

// A Job is what a script is for: its last command that does more than filter or print.
type Job struct {
	Name    string   // the program with its subcommands, such as "go test" or "npm run lint"
	Targets []string // its other operands
	// Looks says that it only shows or searches for something, and so changes nothing.
	Looks bool

	asks, endsAsking bool // any of its steps, or the last, answers "no" by exiting with 1
}

// ScriptOf returns the shell script of a call, or "" if it has none.
func ScriptOf(call, result *record.Event) string {
	var scripts []string
	for _, c := range tool.Done(call.Tool, call.Arguments, result.Result).Commands {
		scripts = append(scripts, c.Script)
	}
	return strings.Join(scripts, "\n")
}

// JobOf reads a script. One that cannot be parsed is named by its first word.
func JobOf(script string) (job Job) {
	steps := slices.DeleteFunc(attribution.Steps(script, "", true), func(s attribution.Step) bool {
		return isOneOf(s.Program(), "cd echo printf true set export sleep pwd exit") || s.Program() == ""
	})
	if len(steps) == 0 {
		job.Name, _, _ = strings.Cut(strings.Join(strings.Fields(script), " "), " ")
		return job
	}
	main := steps[0]
	for _, s := range steps {
		job.endsAsking = asks(&s)
		job.asks = job.asks || job.endsAsking
		if !looks(&s) {
			main = s
		}
	}
	job.Name, job.Targets, job.Looks = main.Program(), main.Operands(), looks(&main)
	takesMore := hasSubcommands(job.Name) || strings.HasPrefix(job.Name, "python") && main.Has("-m")
	for takesMore && len(job.Targets) > 0 && isSubcommand(job.Targets[0]) {
		word := job.Targets[0]
		job.Name, job.Targets = job.Name+" "+word, job.Targets[1:]
		takesMore = isOneOf(word, "run exec x pr issue mod tool compose go")
	}
	if !attribution.IsLiteral(job.Name) {
		job.Name = "$…"
	}
	return job
}

func hasSubcommands(program string) bool {
	return isOneOf(program, "go npm npx pnpm yarn bun bunx deno cargo uv uvx pip pip3 poetry make mise just task gh glab docker kubectl helm terraform "+
		"golangci-lint dotnet mvn gradle gradlew bundle rake rails mix swift flutter composer brew apt apt-get ruff")
}

func isSubcommand(word string) bool {
	return word != "" && len(word) <= 30 && strings.Trim(word, "abcdefghijklmnopqrstuvwxyz0123456789-_:") == "" && !isNumber(word[:1])
}

// asks knows the commands whose exit status of 1 is an answer: nothing matched, or the two differ.
// The "-v" is what a step keeps of `command -v`.
func asks(s *attribution.Step) bool {
	return isOneOf(s.Program(), "grep egrep fgrep rg ag ack pgrep pkill which -v type test [ diff cmp lsof") ||
		slices.Contains([]string{"git grep", "git diff", "git check-ignore", "git merge-base", "git config", "git show-ref"}, s.Program())
}

func looks(s *attribution.Step) bool {
	return asks(s) || isOneOf(s.Program(), "cat head tail ls wc sort uniq cut tr nl find tree jq awk tee stat file xargs ps") ||
		s.Program() == "sed" && !s.Has("-i") || slices.Contains([]string{"git status", "git log", "git show", "git branch", "git ls-files", "git rev-parse", "git blame"}, s.Program())
}

// Failed reports whether a result that is marked as failed is a failure of the job. A search
// that found nothing is not, and nor is a command that the person refused or stopped.
func (j Job) Failed(result *record.Event) bool {
	start := strings.ToLower(result.Text[:min(len(result.Text), 200)])
	switch {
	case result.Status != record.Failed, result.Flags.Has(record.Interrupted):
		return false
	case result.ExitCode == 0 && excerpt.ContainsAny(start, "rejected", "was denied", "been denied", "approval", "cancelled", "aborted", "blocked"):
		return false
	case result.ExitCode > 1 || !j.asks:
		return true
	}
	onlyAsks := j.endsAsking && j.Looks
	return !onlyAsks && len(Faults(result.Text, 1)) > 0
}

// Rewords reports whether a script is another with a few words added, dropped or changed, as when it is put behind a launcher.
func Rewords(script, earlier string) bool {
	words, others := strings.Fields(script), strings.Fields(earlier)
	shared := 0
	for _, word := range others[:min(len(others), 200)] {
		if slices.Contains(words, word) {
			shared++
		}
	}
	return shared >= 2 && 4*shared >= 3*len(others) && 2*shared >= len(words)-2
}

// Covers reports whether j does the job of another again: the same command, on all or some of the same targets.
func (j Job) Covers(other Job) bool {
	if j.Name != other.Name {
		return false
	}
	if len(j.Targets) == 0 || len(other.Targets) == 0 && !j.Looks || slices.Contains(j.Targets, "./...") {
		return true
	}
	return slices.ContainsFunc(j.Targets, func(target string) bool { return slices.Contains(other.Targets, target) })
}

func isOneOf(word, words string) bool { return slices.Contains(strings.Fields(words), word) }

// Skips reports a job that picks Go tests by name, and not the one that a fault is in.
func (j Job) Skips(fault Fault) bool {
	picks := false
	for _, target := range j.Targets {
		for name := range strings.SplitSeq(target, "|") {
			name = strings.Trim(name, "^$()")
			if strings.HasPrefix(name, "Test") {
				if strings.Contains(fault.Line, name) {
					return false
				}
				picks = true
			}
		}
	}
	return picks && strings.HasPrefix(fault.Line, "--- FAIL")
}
