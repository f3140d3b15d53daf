package excerpt

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Sentence is a sentence of a text, or a line that is none. It includes the space after it.
type Sentence struct{ Start, End int }

// Split returns the sentences of a text, which together cover it.
func Split(text string) (sentences []Sentence) {
	for start := 0; start < len(text); {
		end := start + sentenceLength(text[start:])
		end = len(text) - len(strings.TrimLeft(text[end:], "\r\n"))
		sentences = append(sentences, Sentence{start, end})
		start = end
	}
	return sentences
}

func sentenceLength(text string) int {
	for at, r := range text {
		switch r {
		case '\n', '。', '！', '？':
			return at + utf8.RuneLen(r)
		case '.', '!', '?':
			if strings.HasPrefix(text[at+1:], " ") && !isAbbreviation(text[:at]) {
				return at + 2
			}
		}
	}
	return len(text)
}

// isAbbreviation reports text whose last word takes a full stop in mid-sentence, as an item's number does too.
func isAbbreviation(text string) bool {
	const longest = 8
	tail := text[max(0, len(text)-longest):]
	word := tail[strings.LastIndexAny(tail, " (*")+1:]
	isNumber := len(text) <= longest && !strings.ContainsFunc(text, unicode.IsLetter)
	return isNumber || strings.HasSuffix(tail, " ") || word == "e.g" || word == "i.e" || word == "vs" || word == "cf" || strings.HasSuffix(word, ".")
}

// Sentences returns one line of at most n characters: the whole sentences in a
// row that hold the most weight of marks, or without marks the first ones. Only
// a sentence that is too long by itself is cut.
func Sentences(text string, marks []Mark, n int) string {
	sentences := Split(text)
	if len(sentences) == 0 {
		return ""
	}
	from, to := bestRun(text, sentences, marks, n)
	start := sentences[from].Start
	line := joinLines(text[start:sentences[to-1].End])
	if length(line) > n {
		return Around(text[start:sentences[to-1].End], marksWithin(marks, start, sentences[to-1].End), n)
	}
	if length(line) < n/4 && to < len(sentences) && sentences[to].End-sentences[to].Start > n/2 { // it only leads up to a long one
		return Head(joinLines(text[start:sentences[to].End]), n)
	}
	return line
}

// bestRun returns the sentences from..to that fit n characters and hold the most
// weight of marks. There is at least one, even if it is too long.
func bestRun(text string, sentences []Sentence, marks []Mark, n int) (from, to int) {
	ends := make([]int, len(sentences)+1) // in characters, with one more for joining lines
	for i, s := range sentences {
		ends[i+1] = ends[i] + length(text[s.Start:s.End]) + 1
	}
	var best float64
	for i, end := 0, 0; i < len(sentences); i++ {
		end = max(end, i+1)
		for end < len(sentences) && ends[end+1]-ends[i] <= n {
			end++
		}
		// Words that share a sentence say more than words that are spread over several.
		opening := Weight(marksWithin(marks, sentences[i].Start, sentences[i].End))
		weight := opening/2 + Weight(marksWithin(marks, sentences[i].Start, sentences[end-1].End))
		if i == 0 || opening > 0 && weight > best+1e-9 {
			best, from, to = weight, i, end
		}
	}
	// What announces more is no place to stop.
	for to > from+1 && isLeadIn(text[sentences[to-1].Start:sentences[to-1].End]) && len(marksWithin(marks, sentences[to-1].Start, sentences[to-1].End)) == 0 {
		to--
	}
	// At the end of the text, what came before takes the room that is left.
	for to == len(sentences) && from > 0 && ends[to]-ends[from-1] <= n {
		from--
	}
	return from, to
}

// isLeadIn reports a line such as "Changes:", or a heading.
func isLeadIn(sentence string) bool {
	const longestHeading = 30
	words := strings.TrimSpace(sentence)
	last, _ := utf8.DecodeLastRuneInString(words)
	return last == ':' || len(words) <= longestHeading && unicode.IsLetter(last) && strings.HasSuffix(sentence, "\n")
}

// marksWithin returns the marks that start in a range, counted from its start.
func marksWithin(marks []Mark, start, end int) []Mark {
	at := func(m Mark, place int) int { return m.Start - place }
	from, _ := slices.BinarySearchFunc(marks, start, at)
	to, _ := slices.BinarySearchFunc(marks, end, at)
	within := slices.Clone(marks[from:to])
	for i := range within {
		within[i].Start -= start
		within[i].End = min(within[i].End, end) - start
	}
	return within
}

// Weight adds up the weights of the distinct terms of marks.
func Weight(marks []Mark) (sum float64) {
	var seen []int
	for _, m := range marks {
		if !slices.Contains(seen, m.Term) {
			seen = append(seen, m.Term)
			sum += m.Weight
		}
	}
	return sum
}

// joinLines makes one line of several, with a semicolon after each that ends in a word.
func joinLines(text string) string {
	var out strings.Builder
	last := ' '
	for line := range strings.Lines(text) {
		line = strings.Join(strings.Fields(line), " ")
		if line == "" {
			continue
		}
		if !strings.ContainsRune(" .!?:;,{\\。！？：", last) {
			out.WriteByte(';')
		}
		if out.Len() > 0 {
			out.WriteByte(' ')
		}
		out.WriteString(line)
		last, _ = utf8.DecodeLastRuneInString(line)
	}
	return out.String()
}

// Digest returns about n characters of a message in whole sentences, with its lines
// kept: its opening, where a writer sums up, and the part that holds the most weight of marks.
func Digest(text string, marks []Mark, n int) string {
	if length(text) <= n {
		return text
	}
	sentences := Split(text)
	from, to := bestRun(text, sentences, marks, n*2/3)
	start, end := sentences[from].Start, sentences[to-1].End
	if length(text[start:end]) > n {
		return Passage(text, marks, n)
	}
	if length(text[:end]) <= n {
		return opening(text, sentences, n) + " " + Ellipsis
	}
	part := Ellipsis + " " + strings.TrimSpace(text[start:end])
	if to < len(sentences) {
		part += " " + Ellipsis
	}
	return strings.TrimLeft(opening(text, sentences, n-length(part))+"\n"+part, "\n")
}

// opening returns the first sentences that fit n characters. If those leave half unused, it cuts the next.
func opening(text string, sentences []Sentence, n int) string {
	const shortest = 40
	limit, end := len(Prefix(text, n)), 0
	for _, s := range sentences {
		if s.End <= limit {
			end = s.End
		}
	}
	if end < limit/2 && n >= shortest {
		return atWord(text[:limit])
	}
	return strings.TrimRight(text[:end], " \r\n")
}

func length(text string) int { return utf8.RuneCountInString(text) }
