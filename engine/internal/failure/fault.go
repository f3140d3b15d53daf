// Package failure reads a shell command that failed: what job it was, whether it
// really failed, and which line of its output names the fault.
package failure

import (
	"slices"
	"strings"
	"unicode"

	"ctx/engine/excerpt"
)

// A Fault is a line of output that says what went wrong.
type Fault struct {
	Line string // as printed
	// Key is the same each time the fault occurs: it lacks folders, numbers and hashes.
	Key string
}

const (
	longestLine = 400      // bytes; the rest of a line is ignored
	reach       = 64 << 10 // bytes from each end of an output that are read
	fewestWords = 3        // in a key that tells one fault from another
)

// Faults returns the first n distinct faults in a command's output.
func Faults(output string, n int) (faults []Fault) {
	if len(output) > 2*reach {
		output = output[:reach] + "\n" + output[len(output)-reach:]
	}
	lines := strings.Split(excerpt.Plain(output), "\n")
	hasFailedTests := strings.Contains(output, "--- FAIL") // then other errors are mostly the logs of tests that passed
	for i, line := range lines {
		line = excerpt.Prefix(strings.TrimRight(line, " \r"), longestLine)
		if !namesFault(line) || hasFailedTests && !strings.Contains(line, "--- FAIL") {
			continue
		}
		line = strings.TrimSpace(line)
		if hasFailedTests { // one test fails in many ways
			line += " " + messageOfTest(lines, i)
		}
		f := Fault{strings.TrimSpace(line), keyOf(line)}
		if len(strings.Fields(f.Key)) < fewestWords || slices.ContainsFunc(faults, func(other Fault) bool { return other.Key == f.Key }) {
			continue
		}
		faults = append(faults, f)
		if len(faults) == n {
			break
		}
	}
	return faults
}

// Causes is Faults for the output of a command that failed. A short one is about the failure, whatever its words.
func (j Job) Causes(output string, n int) []Fault {
	const mostLines = 4
	faults := Faults(output, n)
	if len(faults) > 0 || j.Looks || len(output) > longestLine {
		return faults
	}
	lines := slices.DeleteFunc(strings.Split(excerpt.Plain(output), "\n"), func(line string) bool {
		return strings.TrimSpace(line) == "" || onlySumsUp(strings.ToLower(line))
	})
	line := strings.Join(strings.Fields(strings.Join(lines, " ")), " ")
	if len(lines) > mostLines || len(strings.Fields(line)) <= fewestWords {
		return nil
	}
	return []Fault{{line, keyOf(line)}}
}

// messageOfTest returns what a Go test said: after the line that reports its failure, or with -v before it.
func messageOfTest(lines []string, at int) string {
	for _, i := range [...]int{at + 1, at + 2, at - 1} {
		if i >= 0 && i < len(lines) && (strings.Contains(lines[i], "_test.go:") || strings.HasPrefix(lines[i], "panic: ")) {
			return excerpt.Prefix(strings.TrimSpace(lines[i]), longestLine)
		}
	}
	return ""
}

func namesFault(line string) bool {
	text := strings.ToLower(strings.TrimSpace(line))
	if label, rest, ok := strings.Cut(text, "] "); ok && strings.HasPrefix(label, "[") { // a task runner's
		text = strings.TrimSpace(rest)
	}
	first, _, _ := strings.Cut(text, " ")
	isIndented := strings.HasPrefix(line, " ") || strings.HasPrefix(line, "\t")
	switch {
	case text == "", onlySumsUp(text), isQuotedSource(first):
		return false
	case excerpt.ContainsAny(text, "warning:", "warn ", "level=warning", "note:"):
		return false
	case excerpt.HasAnyPrefix(text, "--- fail:", "error:", "error[", "fatal:", "fatal error", "panic:", "npm err", "level=error", "e   ", "zsh:", "bash:", "sh:", "(eval):"):
		return true
	case excerpt.HasAnyPrefix(strings.TrimSpace(line), "ERROR ", "FAILED ", "FAIL  ", "✕ ", "● "), strings.HasSuffix(first, "error:"), strings.HasSuffix(first, "exception:"):
		return true
	case excerpt.ContainsAny(text, ": error", " - error", " error ts") && !strings.ContainsAny(text[len(text)-1:], ";,{"), isPosition(first) && !isIndented:
		return true
	case isIndented:
		return false
	}
	return strings.Contains(line, " ERROR ") || strings.HasPrefix(text, "error ") || excerpt.HasAnyPrefix(text, "unknown command", "unknown flag") ||
		strings.Contains(text, ": ") && excerpt.ContainsAny(text, "no such ", "permission denied", "not permitted", "not found", "timed out", "could not ",
			"couldn't ", "cannot ", "can't ", "unable to ", "failed", "refused", "is a directory", "invalid ", "unrecognized ", "already in use", "already exists", "no space left")
}

// onlySumsUp knows the lines that follow any fault of their kind.
func onlySumsUp(text string) bool {
	return excerpt.ContainsAny(text, "task failed", "exit status", "exited with", "exit code", "elifecycle", "lifecycle script", "complete log of this run",
		"[build failed]", "[setup failed]", "error: usage", "npm error code", "npm err! code", "npm error path", "npm error workspace", "npm error location",
		"command failed", "could not compile", "aborting due to", "failed to push some refs", "error: script ", "error: recipe ", "***")
}

// isQuotedSource knows the first word of a line that grep, cat or a diff printed.
func isQuotedSource(first string) bool {
	if excerpt.HasAnyPrefix(first, "//", "#", "*", "+", `"`) || first[0:min(1, len(first))] == "-" && first != "---" {
		return true
	}
	parts := strings.Split(first, ":")
	return isNumber(parts[0]) || len(parts) > 2 && isNumber(parts[1]) && parts[2] != "" && !isNumber(parts[2])
}

// isPosition knows the start of a compiler's or a linter's message, such as cart.go:12:3.
func isPosition(word string) bool {
	parts := strings.Split(strings.TrimSuffix(word, ":"), ":")
	return len(parts) == 3 && strings.Contains(parts[0], ".") && isNumber(parts[1]) && isNumber(parts[2])
}

func isNumber(word string) bool { return word != "" && strings.Trim(word, "0123456789") == "" }

func keyOf(line string) string {
	words := strings.Fields(line)
	for i, word := range words {
		if start := strings.IndexFunc(word, func(r rune) bool { return !strings.ContainsRune(`'"(`+"`", r) }); start >= 0 && strings.ContainsAny(word[start:start+1], "/~.") {
			word = word[strings.LastIndexByte(strings.TrimRight(word, "/:"), '/')+1:]
		}
		words[i] = withoutNumbers(word)
	}
	return strings.Join(words, " ")
}

// withoutNumbers puts # for each number and hash in a word. The digits in a name such as TS2304 or utf8 stay.
func withoutNumbers(word string) string {
	const shortestHash = 7
	var out strings.Builder
	for word != "" {
		end := strings.IndexFunc(word, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
		if end < 0 {
			end = len(word)
		}
		run := word[:max(end, 1)]
		isHash := len(run) >= shortestHash && strings.Trim(run, "0123456789abcdef") == ""
		if isHash || isNumber(run[:1]) || isNumber(run[max(0, len(run)-shortestHash):]) {
			out.WriteByte('#')
		} else {
			out.WriteString(run)
		}
		word = word[len(run):]
	}
	return out.String()
}

// Words returns some words that every output with the fault holds, for a search to narrow by.
func (f Fault) Words() []string {
	const most = 5
	words := strings.FieldsFunc(f.Key, func(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune(`:,'"()`+"`", r) })
	words = slices.DeleteFunc(words, func(word string) bool {
		return strings.ContainsFunc(word, func(r rune) bool { return !unicode.IsLetter(r) }) || len(word) > 40
	})
	slices.SortStableFunc(words, func(a, b string) int { return len(b) - len(a) })
	return words[:min(len(words), most)]
}
