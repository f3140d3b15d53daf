package bench

import (
	"errors"
	"math/rand/v2"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"ctx/engine"
)

// BenchmarkGrep times the first 20 matches beside ripgrep on the agents' files.
// To give the newest, ripgrep has to look at every file; it may stop at each one's first match.
func BenchmarkGrep(b *testing.B) {
	if _, err := exec.LookPath("rg"); err != nil {
		b.Skip("ripgrep is not installed")
	}
	s := imported(b)
	kinds := s.grepPatterns(b)
	run := func(name string, patterns [][]string) {
		b.Run(name, func(b *testing.B) {
			var theirs, ours []job
			for _, args := range patterns {
				theirs = append(theirs, s.ripgrep(b, args))
				ours = append(ours, s.process(b, strings.Join(args, " "), slices.Concat([]string{"grep", "--refresh", "off"}, args)...))
			}
			compareEach(b, "ripgrep", theirs, ours)
		})
	}
	run("literal", slices.Concat(kinds.word, kinds.part, kinds.phrase, kinds.expression, kinds.absent))
	run("word", kinds.word)
	run("part", kinds.part)
	run("phrase", kinds.phrase)
	run("expression", kinds.expression)
	run("absent", kinds.absent)
	run("no-literal", [][]string{{`[0-9]{3}-[0-9]{4}`}, {`[A-Z]{12,}`}, {`[a-f]{5}[%&][0-9]{9}`}})
}

// patternKinds holds arguments that ctx and ripgrep both take.
type patternKinds struct{ word, part, phrase, expression, absent [][]string }

// grepPatterns draws its patterns from lines of the history, and checks that each finds a match.
func (s store) grepPatterns(b *testing.B) (kinds patternKinds) {
	const each = 8
	random := rand.New(rand.NewPCG(*seedFlag, 0))
	sessions := decoded[engine.SessionList](b, s, "list", "sessions", "--limit", "100000").Sessions
	threeWords := regexp.MustCompile(`\b([A-Za-z_]{7,30}) ([a-z]{2,12}) ([A-Za-z]{4,12})\b`)
	for tries := 0; len(kinds.word) < each; tries++ {
		if tries == 100*each {
			b.Fatal("the history has too little text")
		}
		events := decoded[engine.EventList](b, s, "list", "events", "--session", sessions[random.IntN(len(sessions))].ID.String(), "--limit", "200").Events
		found := threeWords.FindAllStringSubmatch(events[random.IntN(len(events))].Text, -1)
		if len(found) == 0 {
			continue
		}
		words := found[random.IntN(len(found))]
		kinds.word = append(kinds.word, []string{"-w", words[1]})
		kinds.part = append(kinds.part, []string{"-i", words[1][1 : len(words[1])-1]})
		kinds.phrase = append(kinds.phrase, []string{"-F", words[0]})
		kinds.expression = append(kinds.expression, []string{words[1] + ` .*` + words[3]})
	}
	for _, args := range slices.Concat(kinds.word, kinds.part, kinds.phrase, kinds.expression) {
		if len(decoded[engine.GrepResponse](b, s, append([]string{"grep"}, args...)...).Matches) == 0 {
			b.Fatalf("%q finds nothing", args)
		}
	}
	kinds.absent = [][]string{{"quokkaHandler"}, {"-i", "wombat_limit"}, {"-F", "the numbat was refused"}, {`func Test.*Bilby`}}
	return kinds
}

func (s store) ripgrep(b *testing.B, args []string) job {
	return job{"rg", func() time.Duration {
		cmd := exec.Command("rg", slices.Concat([]string{"--no-config", "--hidden", "--no-ignore", "--files-with-matches"}, args, []string{s.home})...)
		began := time.Now()
		_, err := cmd.Output()                                                            // with nowhere to print, it might stop at the first match
		if exit, ok := errors.AsType[*exec.ExitError](err); !ok || exit.ExitCode() != 1 { // which is no match
			noError(b, err)
		}
		return time.Since(began)
	}}
}
