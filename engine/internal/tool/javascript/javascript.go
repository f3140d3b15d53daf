// Package javascript finds the tool calls in the short programs that a model writes,
// without running them.
//
// It follows what such programs use to build arguments: literals, templates, constants,
// "+", join, and loops over a list that is spelt out. It does not follow conditions or
// functions: each call that is written counts once, and any other value is unknown.
package javascript

import (
	"strconv"
)

// Call is a call of a tool.
type Call struct {
	Name string
	// Arguments is its first argument: a string as it is, and an object as JSON with null for what is unknown.
	Arguments string
}

// Program is what was found in a program.
type Program struct {
	Calls []Call
	// DoesMore says that the calls leave out something worth reading: an argument is
	// unknown, or the program has text or much code of its own.
	DoesMore bool
}

// wrapperTokens is about the most that it takes to make a call and print its result.
const wrapperTokens = 50

// CallsOf returns the calls of an object's methods, in the order in which they are written.
func CallsOf(receiver, source string) Program {
	w := walker{tokens: scan(source), state: &state{receiver: receiver, variables: map[string]value{}, budget: 1<<20 + 16*len(source)}}
	for w.at < len(w.tokens) && w.budget > 0 {
		w.step()
	}
	w.DoesMore = w.DoesMore || len(w.Calls) == 0 || w.budget <= 0 || w.passedOver > wrapperTokens*len(w.Calls)
	return w.Program
}

// state is what the walkers of a program and of the expressions in its templates share.
type state struct {
	Program
	receiver   string
	variables  map[string]value
	passedOver int // tokens
	depth      int
	// budget is the tokens and bytes that may still be handled. A few lines can describe any number.
	budget int
}

type walker struct {
	*state
	tokens []token
	at     int
}

func (w *walker) peek(ahead int) token {
	if w.at+ahead >= len(w.tokens) {
		return token{}
	}
	return w.tokens[w.at+ahead]
}

// take moves past some words or punctuation, if they come next.
func (w *walker) take(texts ...string) bool {
	for i, text := range texts {
		if next := w.peek(i); next.text != text || next.kind > word {
			return false
		}
	}
	w.at += len(texts)
	return true
}

// step reads the next construct that matters, or else passes over a token.
func (w *walker) step() {
	w.budget--
	next := w.peek(0)
	switch {
	case w.take("for", "(", "const"), w.take("for", "(", "let"):
		w.forOf()
	case next.kind == word && w.peek(1) == token{punctuation, "="} && w.peek(2) != token{punctuation, "="}:
		w.at += 2
		w.variables[next.text] = w.expression()
	case next.kind == word && w.peek(1) == token{punctuation, "+"} && w.peek(2) == token{punctuation, "="}:
		w.at += 3
		w.variables[next.text] = w.plus(w.variables[next.text], w.expression())
	case next == token{word, w.receiver}, next == token{punctuation, "["}, next.kind == word && w.variables[next.text].kind == list:
		w.expression()
	default:
		w.DoesMore = w.DoesMore || next.kind > word && len(next.text) > 80
		w.at++
		w.passedOver++
	}
}

// stepThrough goes on until the bracket that is open closes, and past that.
func (w *walker) stepThrough() {
	for open := 1; open > 0 && w.at < len(w.tokens) && w.budget > 0; {
		next := w.peek(0)
		w.step()
		if next.isOneOf("({") {
			open++
		} else if next.isOneOf(")}]") {
			open--
		}
	}
}

// binding reads the variables of a loop: a name, [a, b] or {a, b}. It returns a function that sets them.
func (w *walker) binding() func(value) {
	isList := w.take("[")
	if !isList && !w.take("{") {
		name := w.peek(0).text
		w.at++
		return func(v value) { w.variables[name] = v }
	}
	var names []string
	for w.peek(0).kind == word {
		names = append(names, w.peek(0).text)
		w.at++
		w.take(",")
	}
	w.at++
	return func(v value) {
		w.budget -= len(names)
		for i, name := range names {
			if isList {
				w.variables[name] = v.member(strconv.Itoa(i))
			} else {
				w.variables[name] = v.member(name)
			}
		}
	}
}

// repeat reads a loop's body once for each item of a list, or once if the list is unknown.
func (w *walker) repeat(over value, bind func(value), body func()) {
	items, start := over.items, w.at
	if over.kind != list || len(items) == 0 {
		items = []value{{}}
	}
	w.depth++
	for i := 0; i < len(items) && w.budget > 0 && w.depth < maxDepth; i++ {
		w.at = start
		w.budget--
		bind(items[i])
		body()
	}
	w.depth--
}

func (w *walker) forOf() {
	bind := w.binding()
	if !w.take("of") {
		return
	}
	over := w.expression()
	w.stepThrough()
	w.repeat(over, bind, func() {
		if w.take("{") {
			w.stepThrough()
			return
		}
		for w.at < len(w.tokens) && w.budget > 0 && !w.take(";") {
			w.step()
		}
	})
}

// call reads what follows "receiver.name(".
func (w *walker) call(name string) {
	argument := value{kind: object}
	if w.peek(0) != (token{punctuation, ")"}) {
		argument = w.expression()
	}
	w.budget -= argument.size
	if w.budget > 0 {
		w.Calls = append(w.Calls, Call{name, argument.asArguments()})
		w.DoesMore = w.DoesMore || !argument.isKnown()
	}
	w.stepThrough()
}
