package analysis

import (
	"slices"
	"strings"
	"unicode"
)

// The words below are folded. They only shape queries, so the index does not depend on them.

// stopWords are the words that hold a question together without saying what it
// is about. Words that matter in software (not, all, after, down) are not here.
const stopWords = " a about am an and any are as at be because been being but by can could d did didn do does doesn doing don " +
	"for from had has have having he her here hers him his how i if in into is isn it its just ll m me my of on or our ours " +
	"re s shall she should so some such t than that the their theirs them then there these they this those to too us ve very " +
	"was wasn we were what when where which who whom whose why will with would you your yours "

// englishMarkers are the stop words that other languages do not share.
const englishMarkers = " the and why what how which when where did does with that this from were you "

// foreignMarkers are stop words of other languages that are neither English nor common names in code.
const foreignMarkers = " " +
	"warum wieso wie welche welcher welches wann wurde wurden haben wir ich nicht und sind ein eine einen einem einer " +
	"beim auf aus nach wenn oder wird werden zum zur vom bei sich dass " + // German
	"pourquoi quel quelle quels quelles quand nous vous avons une les dans avec sont cette ces ete etait qui lors " + // French
	"que como cuando donde cual porque una por fue hemos esta estaba sobre " + // Spanish
	"quando onde qual nao uma foi pelo pela " + // Portuguese
	"perche quale abbiamo che gli della delle dei degli nel nella sono stato stata " + // Italian
	"waarom hoe wanneer welke het een niet voor werd hebben zijn " + // Dutch
	"dlaczego czemu jak kiedy gdzie ktory nie sie jest czy dla " + // Polish
	"neden nasil hangi icin bir ile " + // Turkish
	"mengapa kenapa bagaimana tidak dengan untuk " + // Indonesian
	"varfor hur och inte hvorfor hvordan ikke " // Swedish, Danish and Norwegian

// ambiguousStopWords are stop words of other languages that may also be English
// or code, as in "ps aux". They are dropped only from a query in another language.
const ambiguousStopWords = " der die das den dem des es hat ist im mit von fur wo zu um war als " +
	"le la l de du aux sur un et est en au ce il ne pas par pour comment ou se qu n y " +
	"el los las del al con para lo su o os da dos em no na nas com ao e di per non come si ha " +
	"van op te dat w z yang "

// otherScriptStopWords are those of Russian, Greek and Arabic. No English word looks like them.
const otherScriptStopWords = " почему зачем как что где когда кто какой какая какое какие мы я ты вы он она оно они это этот эта " +
	"и а но или в во на с со к о об у из от за по для при же ли бы был была было были " +
	"γιατι πωσ τι που ποτε ο η το οι τα τον την του τησ των και να με σε στο στη στην απο για ειναι " +
	"لماذا كيف ماذا ما متى اين هل في من على الى عن هذا هذه "

func isListed(list, word string) bool { return strings.Contains(list, " "+word+" ") }

// isStopWord reports whether a token, typed as word, says nothing of what a query is about.
func isStopWord(token, word string, language Language) bool {
	if language == Foreign && !isCapitals(word) && (isListed(foreignMarkers, token) || isListed(ambiguousStopWords, token)) {
		return true
	}
	isAcronym := word == "IT" || word == "US" || word == "WHO"
	return !isAcronym && isListed(stopWords, token) || isListed(otherScriptStopWords, token)
}

func isCapitals(word string) bool { return len(word) > 1 && word == strings.ToUpper(word) }

// Language is what a query's words in Latin letters show of its language.
type Language uint8

// The languages that a query may show.
const (
	Unsure  Language = iota // as with a few bare keywords
	English                 // it has a word such as "the" or "why"
	Foreign                 // it has none, but other languages' stop words, or a letter such as é
)

func languageOf(text string) Language {
	const enoughAmbiguous = 3
	language, ambiguous := Unsure, 0
	words := strings.Fields(text)
	for _, word := range words[:min(len(words), MaxQueryWords)] {
		word = strings.TrimFunc(word, unicode.IsPunct)
		folded := string(AppendFolded(nil, []byte(word)))
		switch {
		case isListed(englishMarkers, folded):
			return English
		case isListed(foreignMarkers, folded) && !isCapitals(word), slices.ContainsFunc([]rune(word), isAccentedLatin):
			language = Foreign
		case len(word) > 1 && isListed(ambiguousStopWords, word):
			ambiguous++
		}
	}
	if ambiguous >= enoughAmbiguous {
		return Foreign
	}
	return language
}

func isAccentedLatin(r rune) bool {
	return r > unicode.MaxASCII && r < 0x2000 && (unicode.Is(unicode.Latin, r) || r >= 0x300 && r < 0x370)
}
