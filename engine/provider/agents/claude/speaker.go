package claude

import (
	"cmp"
	"slices"
	"strings"

	"ctx/engine/excerpt"
	"ctx/engine/provider"
	"ctx/engine/record"
)

// This file tells the person's words from the program's. The program writes much in
// the user's role, and some of what the person types is stored in a tool's result.

const interruptedMark = "[Request interrupted"

// addedTags are the elements that the program puts into the very text that the person typed.
var addedTags = []string{
	"system-reminder", "task-notification", "local-command-stdout", "local-command-stderr",
	"local-command-caveat", "ide_opened_file", "ide_selection", "ide_diagnostics", "user-prompt-submit-hook",
}

// startsWithAddedTags reports a text whose leading elements are all of addedTags, which each become an event.
func startsWithAddedTags(text string) bool {
	elements, _ := provider.LeadingElements(text)
	return len(elements) > 0 && !slices.ContainsFunc(elements, func(name string) bool { return !slices.Contains(addedTags, name) })
}

// isFromProgram reports a text that is the program's as a whole. Newer lines say where
// they came from. In older ones, the program's text is nothing but elements whose
// names have hyphens, as in <teammate-message>.
func isFromProgram(l *entry, text string) bool {
	if l.injected || l.sidechain && text == "Warmup" {
		return true
	}
	elements, rest := provider.LeadingElements(text)
	if l.typed || len(elements) == 0 || rest != "" {
		return false
	}
	return !slices.ContainsFunc(elements, func(name string) bool { return !strings.Contains(name, "-") || name == "user-memory-input" })
}

// isContextBlock reports a block that is only an element, such as <ide_selection>, in
// a message whose last text is not. An editor sends its context that way.
func isContextBlock(l *entry, text string) bool {
	isElement := func(text string) bool {
		elements, rest := provider.LeadingElements(text)
		return len(elements) > 0 && rest == "" && elements[0] != "pasted_content"
	}
	if !isElement(text) {
		return false
	}
	last := text
	for _, block := range l.message.Get("content").Items() {
		last = cmp.Or(block.Get("text").Str(), last)
	}
	return !isElement(last)
}

// typedIn returns the part of a line's text that the person typed.
func typedIn(l *entry, text string) (typed string) {
	if isFromProgram(l, text) {
		return ""
	}
	for piece, injected := range provider.Split(text, addedTags...) {
		if !injected {
			typed += piece
		}
	}
	return strings.TrimSpace(typed)
}

// cutFeedback takes from a refused call's result what the person said to do instead.
func cutFeedback(result *record.Event) (feedback string) {
	refusal, said, found := strings.Cut(result.Text, "user said:\n")
	if !found || result.Status != record.Failed || strings.Contains(refusal, "\n") ||
		!excerpt.HasAnyPrefix(refusal, "The user doesn't want to", "Permission for this tool use was denied") {
		return ""
	}
	// The program writes this one itself, when the person would rather talk than pick an answer.
	if strings.HasPrefix(said, "The user wants to clarify these questions.") {
		return ""
	}
	result.Text = refusal + "user said:"
	feedback, _, _ = strings.Cut(said, "\n\nNote: The user's next message")
	return feedback
}

// answersIn returns what the person picked or typed in reply to the agent's questions.
func answersIn(details provider.JSON, result *record.Event) (answers string) {
	if details.Get("questions").IsArray() {
		for question, answer := range details.Get("answers").Fields() {
			text, _ := provider.Flatten(answer)
			answers = provider.Join(answers, provider.Join(text, details.Get("annotations").Member(question).Get("notes").Str()))
		}
		return answers
	}
	// Without details there is only the sentence: …answered: "question"="answer", "question"="answer". You can…
	if details.IsObject() || !excerpt.HasAnyPrefix(result.Text, "User has answered your questions: ", "Your questions have been answered: ") {
		return ""
	}
	for _, rest := range strings.Split(result.Text, `"="`)[1:] {
		end := strings.LastIndex(rest, `", "`)
		if end < 0 {
			end = max(0, strings.LastIndex(rest, `"`))
		}
		answers = provider.Join(answers, rest[:end])
	}
	return answers
}
