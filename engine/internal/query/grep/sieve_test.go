package grep

import (
	"math/rand/v2"
	"strings"
	"testing"
)

func TestTheSievePassesEveryMatch(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 0))
	some := func(choices string, most int) (text string) {
		each := strings.Split(choices, ",")
		for range 1 + random.IntN(most) {
			text += each[random.IntN(len(each))]
		}
		return text
	}
	refused := 0
	for range 500 {
		source := some(`a,k,é,.,\d,\W,[^a],[a-k]{2},\b,^,$,|,(ak)+,s?,\pL*,(?i:K),(?i:É),(?i:ſ),\x{fffd}`, 5)
		p, err := Compile(source, Options{IgnoreCase: random.IntN(4) == 0})
		if err != nil {
			t.Fatal(err)
		}
		s := newSieve(p.tree)
		for range 50 {
			line := some("a,k,K,s,\u212a,ſ,é,É,7, ,\xff,库", 6)
			if s.passes(line) {
				continue
			}
			refused++
			if p.expression.MatchString(line) {
				t.Fatalf("%s matches %q, which the sieve refuses", p.expression, line)
			}
		}
	}
	if refused < 5000 {
		t.Errorf("the sieve refused only %d lines", refused)
	}
}
