package wording

import (
	"strings"

	"ctx/engine/excerpt"
)

// announcements open a sentence that tells what the agent is about to do, or offers to.
const announcements = "let me|let's|now let me|now let's|now i'll|now i will|now i need to|first let me|first, let me|first, i'll|next, i'll|next i'll|" +
	"i'll|i’ll|i will|i'm going to|i’m going to|would you like|do you want|want me to|shall i|should i"

// fillerWords make up sentences such as "Perfect!" and "Here's a summary of what I did:".
const fillerWords = " a absolutely accomplished all and answer are catch changed changes complete completed context did done enough everything excellent " +
	"exactly fair findings full good got great have here i implemented is it made my now of ok okay perfect picture point question re report right s " +
	"see set successfully summary sure task that the this understood ve was we welcome what you "

// Substance returns an answer as prose, without the sentences that only cheer,
// introduce or announce. It is empty if there are no others.
func Substance(answer string) string {
	prose := excerpt.Prose(answer)
	var out strings.Builder
	for _, s := range excerpt.Split(prose) {
		sentence := prose[s.Start:s.End]
		if !isFiller(sentence) {
			out.WriteString(sentence)
		} else if strings.HasSuffix(sentence, "\n") && out.Len() > 0 {
			out.WriteByte('\n')
		}
	}
	return strings.TrimSpace(out.String())
}

func isFiller(sentence string) bool {
	if _, announces := cutPhrase(sentence, announcements); announces {
		return true
	}
	const longest = 60
	hasWords := countWords(sentence, "") > 0 && !strings.ContainsAny(sentence, "0123456789")
	return len(sentence) <= longest && hasWords && countWords(sentence, fillerWords) == 0
}
