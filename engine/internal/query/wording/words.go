// Package wording finds what a message says among its courtesies and boilerplate:
// a title in a request, and the substance of an answer.
//
// Its lists of words are English. Text in another language matches none of them,
// and so is taken as it stands. Give it masked text.
package wording

import (
	"strings"
	"unicode"
)

// assentWords let work go on without saying what it is.
const assentWords = " a again agreed ahead all alright also and apply approved both can carry commit continue cool correct did do done " +
	"excellent fine first for go going good great hello hey hi hm hmm i implement it keep let lets lgtm loaded looks makes me next nice no now " +
	"of ok okay on one option perfect please pls proceed push resume retry right s second sense so sounds step sure thank thanks that the " +
	"them then these this those to tool try we with works y yeah yep yes you yup "

// choreWords name a kind of work without naming its subject.
const choreWords = " about actionable address against an any are at base branch change changes check code comments context could current description error errors " +
	"failing findings fix following have help if in is issue issues latest look main master my overview plan pr pull read report request review see some staged " +
	"summary take task tell there what which would "

// IsAssent reports a request such as "yes, go ahead" or "continue", which explains nothing by itself.
func IsAssent(request string) bool {
	return len(request) <= 80 && countWords(request, assentWords) == 0
}

// IsVague reports a title such as "Please fix these", which would suit any session.
func IsVague(title string) bool {
	return isReview(title) || isChore(title) || isSlashCommand(title) && !strings.Contains(title, " ")
}

func isChore(text string) bool {
	namesNumber := strings.ContainsAny(text, "0123456789") && !IsAssent(text) // as of an issue
	return len(text) <= 80 && !namesNumber && countWords(text, assentWords+choreWords) == 0
}

// isReview reports a request to review whatever has changed. Agents' review commands
// send one with the same instructions each time, so only the findings tell such sessions apart.
func isReview(request string) bool {
	first, _, _ := strings.Cut(request, ". ")
	_, opens := cutPhrase(first, "review")
	return opens && isChore(first)
}

// countWords counts the words of text that are not in a list. Numbers and single letters, which pick an option, do not count.
func countWords(text, unless string) (count int) {
	for word := range strings.FieldsFuncSeq(strings.ToLower(text), func(r rune) bool { return !unicode.IsLetter(r) }) {
		if len(word) > 1 && !strings.Contains(unless, " "+word+" ") {
			count++
		}
	}
	return count
}

// cutPhrase returns text without the first of some phrases that opens it, in any
// case. The phrases are in small letters and parted by "|".
func cutPhrase(text, phrases string) (rest string, found bool) {
	for phrase := range strings.SplitSeq(phrases, "|") {
		if len(text) < len(phrase) || !strings.EqualFold(text[:len(phrase)], phrase) {
			continue
		}
		rest = text[len(phrase):]
		if rest == "" || strings.HasSuffix(phrase, ":") || strings.ContainsRune(" ,!:\n", rune(rest[0])) || strings.HasPrefix(rest+" ", ". ") {
			return strings.TrimLeft(rest, " ,.!:\n"), true
		}
	}
	return text, false
}
