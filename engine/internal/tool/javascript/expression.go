package javascript

import (
	"strings"
)

// expression reads as much of an expression as it understands.
func (w *walker) expression() value {
	w.budget--
	w.depth++
	defer func() { w.depth-- }()
	if w.depth > maxDepth {
		w.budget = 0
		return value{}
	}
	v := w.suffixes(w.operand())
	for w.budget > 0 && w.take("+") {
		v = w.plus(v, w.suffixes(w.operand()))
	}
	// Any other operator makes it more than was understood.
	if w.peek(0).isOneOf("?|&*/-<>!%=") {
		return value{}
	}
	return v
}

func (w *walker) plus(a, b value) value {
	w.budget -= len(a.text)/16 + len(b.text)
	if a.kind != text && b.kind != text {
		return value{}
	}
	spelt := func(v value) string {
		if v.isScalar() {
			return v.text
		}
		w.DoesMore = true
		return "${unknown}"
	}
	return textValue(spelt(a) + spelt(b))
}

func (w *walker) operand() value {
	w.take("await")
	raw, next := w.take("String", ".", "raw"), w.peek(0)
	switch {
	case next.kind == quoted:
		w.at++
		return textValue(unescape(next.text))
	case next.kind == template:
		w.at++
		return w.template(next.text, raw)
	case w.take("["):
		return w.items(list, "]")
	case w.take("{"):
		return w.items(object, "}")
	case w.take("JSON", ".", "stringify", "("): // the usual way to quote a text for the shell
		v := w.expression()
		w.stepThrough()
		w.budget -= len(v.text)
		return v.quoted()
	case next.kind != word:
		return value{}
	case w.peek(2).kind == word && w.peek(3) == token{punctuation, "("} && w.take(w.receiver, "."):
		name := w.peek(0).text
		w.at += 2
		w.call(name)
		return value{}
	}
	w.at++
	if next.text == "true" || next.text == "false" || strings.Trim(next.text, "0123456789_") == "" && next.text[0] != '_' {
		return value{kind: literal, text: strings.ReplaceAll(next.text, "_", ""), size: len(next.text)}
	}
	return w.variables[next.text]
}

// items reads a list or an object after its opening bracket.
func (w *walker) items(kind valueKind, closing string) value {
	v := value{kind: kind}
	for !w.take(closing) {
		var name string
		if next := w.peek(0); kind == object && next.kind != punctuation {
			name = next.text
			if w.peek(1) == (token{punctuation, ":"}) { // or the name is a variable's too
				w.at += 2
			}
		}
		item := w.expression()
		if !w.skipToNextItem() {
			item = value{}
		}
		v.add(name, item)
		if !w.take(",") && w.peek(0) != (token{punctuation, closing}) {
			return value{}
		}
	}
	return v
}

// skipToNextItem goes on to a comma or a closing bracket, and reports that it was there already.
func (w *walker) skipToNextItem() bool {
	start := w.at
	for w.at < len(w.tokens) && w.budget > 0 {
		if w.peek(0).isOneOf(",)]}") {
			break
		}
		if w.take("(") || w.take("{") {
			w.stepThrough()
		} else {
			w.step()
		}
	}
	return w.at == start
}

// suffixes reads the members and methods that follow a value.
func (w *walker) suffixes(v value) value {
	for w.budget > 0 {
		switch {
		case v.kind == list && (w.take(".", "map", "(") || w.take(".", "forEach", "(")):
			w.take("async")
			w.take("(")
			bind := w.binding()
			for w.peek(0).text == "," { // the index
				w.at += 2
			}
			w.take(")")
			w.repeat(v, bind, w.stepThrough)
			v = value{}
		case v.kind == list && w.take(".", "join", "("):
			separator := w.expression().text
			w.stepThrough()
			w.budget -= v.size + len(v.items)*len(separator)
			if w.budget > 0 {
				v = v.joined(separator)
			}
		case v.kind == text && w.take(".", "trim", "(", ")"):
			v = textValue(strings.TrimSpace(v.text))
		case w.peek(1).kind == word && w.take("."):
			w.budget -= len(v.items)
			v = v.member(w.peek(0).text)
			w.at++
		case w.take("["):
			w.budget -= len(v.items)
			v = v.member(w.expression().text)
			w.stepThrough()
		case w.take("("):
			w.stepThrough()
			v = value{}
		default:
			return v
		}
	}
	return value{}
}

// template fills in a string in backticks. What is unknown stays as it is written.
func (w *walker) template(source string, raw bool) value {
	var filled strings.Builder
	write := func(piece string) {
		if !raw {
			piece = unescape(piece)
		}
		filled.WriteString(piece)
	}
	w.budget -= len(source)
	done := 0
	for i := 0; i < len(source) && w.budget > 0; i++ {
		if source[i] == '\\' {
			i++
		} else if strings.HasPrefix(source[i:], "${") {
			write(source[done:i])
			end := i + closingBrace(source[i:], 0)
			done = min(end+1, len(source))
			inner := walker{state: w.state, tokens: scan(source[i+2 : end])}
			if v := inner.expression(); v.isScalar() && inner.at == len(inner.tokens) {
				w.budget -= len(v.text)
				filled.WriteString(v.text)
			} else {
				w.DoesMore = true
				filled.WriteString(source[i:done])
			}
			i = end
		}
	}
	write(source[done:])
	return textValue(filled.String())
}
