package corpus

import (
	"encoding/base64"
	"encoding/binary"
	"math"
	"math/rand/v2"
	"strconv"
	"strings"
)

// spread is a log-normal distribution of sizes.
type spread struct{ p50, p90, most float64 }

func (s spread) draw(r *rand.Rand) int {
	const z90 = 1.2816
	return int(min(s.most, s.p50*math.Pow(s.p90/s.p50, r.NormFloat64()/z90)))
}

// commonWords are the first ranks of the vocabulary.
var commonWords = strings.Fields(`the to a and in is of for it that this with on not test file error be if we
	run now as are from so return but can new when should will use check all no have session commit code add
	function change get name path string value data type line set config fix update read need build branch
	only then there was does why did how what which after before because failed call request user state
	list result message context create remove write push merge server client cache index token key timeout
	retry lock handler response query parse load save log output input command package module version
	database connection migration rejected missing expected invalid empty default option field status`)

func word(r *rand.Rand) string { return spell(drawRank(r)) }

// drawRank draws from a vocabulary. Frequency falls as 1/rank for the first 1,000
// ranks and as rank^-1.7 after them, so that distinct words grow as N^0.58.
func drawRank(r *rand.Rand) int {
	const head, headShare = 1000, 0.86
	u := r.Float64()
	if u < headShare {
		return int(math.Exp(u/headShare*math.Log(head))) - 1
	}
	return int(min(1e9, head*math.Pow((1-u)/(1-headShare), -1/0.7)))
}

func spell(rank int) string {
	const consonants, vowels = "bcdfghklmnprstv", "aeiou"
	if rank < len(commonWords) {
		return commonWords[rank]
	}
	if rank > 3000 && rank%2 == 0 { // about half of real terms hold a digit
		return strconv.FormatUint(uint64(uint32(rank)*2654435761>>4), 16)
	}
	letters := make([]byte, 0, 16)
	for n := rank; n > 0; n /= len(consonants) * len(vowels) {
		letters = append(letters, consonants[n%len(consonants)], vowels[n/len(consonants)%len(vowels)])
	}
	return string(append(letters, "lnrtx"[rank%5]))
}

// All text below is already escaped for a JSON string, and has no double quotes.

func prose(r *rand.Rand, size int) string {
	var text strings.Builder
	for text.Len() <= size {
		switch n := r.IntN(60); {
		case n == 0:
			text.WriteString(pathOf(r.Uint64N(projectFiles)))
		case n < 3:
			text.WriteString("`" + identifier(r) + "`")
		case n < 7:
			text.WriteString(word(r) + ".")
		default:
			text.WriteString(word(r))
		}
		text.WriteByte(' ')
	}
	return text.String()
}

// identifier draws from a vocabulary of pairs of words.
func identifier(r *rand.Rand) string {
	rank := drawRank(r)
	first, second := spell(30+rank*7%101), spell(30+rank*13%997)
	if rank%4 == 0 {
		return first + "_" + second
	}
	return first + strings.ToUpper(second[:1]) + second[1:]
}

const projectFiles = 400

func pathOf(file uint64) string {
	return "internal/" + spell(30+int(file%23)) + "/" + spell(60+int(file)) + ".go"
}

// code returns a stretch of a source file. A file always has the same lines, as
// agents read the same code again and again, and it uses a few names throughout.
func code(file uint64, line, size int) string {
	source := rand.NewPCG(file, 0)
	r := rand.New(source)
	var names [32]string
	for i := range names {
		names[i] = identifier(r)
	}
	name := func() string { return names[r.IntN(1+r.IntN(len(names)))] }
	var text strings.Builder
	for ; text.Len() <= size; line++ {
		source.Seed(file, uint64(line+1))
		switch r.IntN(8) {
		case 0:
			text.WriteString(`}\n\nfunc ` + identifier(r) + `(ctx context.Context, ` + name() + ` string) error {\n`)
		case 1:
			text.WriteString(`\t// ` + prose(r, 50) + `\n`)
		case 2, 3:
			text.WriteString(`\tif err := ` + name() + `(ctx); err != nil {\n\t\treturn err\n\t}\n`)
		case 4:
			text.WriteString(`\t` + name() + ` = ` + strconv.Itoa(r.IntN(300)) + `\n`)
		default:
			text.WriteString(`\t` + name() + ` := ` + name() + `.` + word(r) + `(` + name() + `)\n`)
		}
	}
	return text.String()
}

// noise stands for signatures and encrypted reasoning, which do not compress.
func noise(r *rand.Rand, size int) string {
	var raw []byte
	for len(raw) < size*3/4 {
		raw = binary.LittleEndian.AppendUint64(raw, r.Uint64())
	}
	return base64.RawURLEncoding.EncodeToString(raw)
}
