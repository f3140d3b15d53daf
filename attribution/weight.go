package attribution

import (
	"strings"

	"ctx/attribution/internal/facts"
)

// Thresholds for the weight of rows: see weightOf.
const (
	slightWeight  = 3  // enough if something else shows that the edit is in the commit
	provingWeight = 16 // enough if a fair share of the edit is there
	ampleWeight   = 80 // enough alone
)

// weightOf says how distinctive a line is: the number of bytes in its words, not counting keywords
// and other words that every program is full of. An import weighs little, since editors add those
// and many people write the same ones.
func weightOf(text string) int {
	weight, most := 0, facts.MaxLineLength
	first := true
	for word := range strings.FieldsFuncSeq(text, func(r rune) bool {
		return r < 0x80 && r != '_' && (r|0x20 < 'a' || r|0x20 > 'z') && (r < '0' || r > '9')
	}) {
		switch word {
		case "import", "from", "package", "include", "use", "using", "require":
			if first {
				most = slightWeight
			}
		case "if", "else", "elif", "for", "while", "do", "done", "then", "fi", "end", "return", "break", "continue", "pass",
			"try", "catch", "except", "finally", "default", "case", "switch", "func", "function", "def", "fn", "var", "let",
			"const", "nil", "null", "None", "undefined", "true", "false", "True", "False", "err", "error", "ok", "Ok",
			"self", "this", "public", "private", "static", "void", "int", "string", "div", "main", "__name__", "__main__", "0", "1":
		default:
			weight += len(word)
		}
		first = false
	}
	return min(weight, most)
}
