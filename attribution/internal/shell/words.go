package shell

import (
	"cmp"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// word returns a word's value, with unknown for each part that is not literal.
func (sh *walker) word(w *syntax.Word) string {
	if w == nil {
		return ""
	}
	text := sh.parts(w.Parts, "")
	if first, ok := w.Parts[0].(*syntax.Lit); ok && strings.HasPrefix(first.Value, "~") {
		return sh.variable("HOME") + text[1:]
	}
	return text
}

func (sh *walker) variable(name string) string {
	if name == "PWD" {
		return cmp.Or(sh.folder, Unknown)
	}
	return cmp.Or(sh.variables[name], Unknown)
}

// parts joins the parts of a word. A backslash quotes the bytes in quotable, or any byte if that is empty.
func (sh *walker) parts(parts []syntax.WordPart, quotable string) string {
	var text strings.Builder
	for _, part := range parts {
		if text.Len() > maxScriptSize { // variables can double a value again and again
			return Unknown
		}
		switch p := part.(type) {
		case *syntax.Lit:
			text.WriteString(unquote(p.Value, quotable))
		case *syntax.SglQuoted:
			if p.Dollar {
				text.WriteString(expandEscapes(p.Value))
			} else {
				text.WriteString(p.Value)
			}
		case *syntax.DblQuoted:
			text.WriteString(sh.parts(p.Parts, "$`\\\""))
		case *syntax.ParamExp:
			if p.Param != nil && int(p.End().Offset()-p.Pos().Offset()) <= len("${}")+len(p.Param.Value) {
				text.WriteString(sh.variable(p.Param.Value))
			} else {
				text.WriteString(Unknown)
			}
		case *syntax.CmdSubst: // as in -m "$(cat <<'EOF' … EOF)"
			inner := walker{variables: map[string]string{}}
			text.WriteString(strings.TrimRight(inner.group(p.Stmts, certainty{}), "\n"))
		default:
			text.WriteString(Unknown)
		}
	}
	return text.String()
}

func unquote(text, quotable string) string {
	if !strings.Contains(text, `\`) {
		return text
	}
	plain := make([]byte, 0, len(text))
	for i := 0; i < len(text); i++ {
		if text[i] == '\\' && i+1 < len(text) && (quotable == "" || strings.IndexByte(quotable, text[i+1]) >= 0) {
			i++
		}
		plain = append(plain, text[i])
	}
	return string(plain)
}

// input returns what a statement reads, given what is piped to it.
func (sh *walker) input(s *syntax.Stmt, piped string) string {
	for _, r := range s.Redirs {
		switch {
		case r.Op == syntax.RdrIn:
			piped = Unknown
		case r.Op == syntax.WordHdoc:
			piped = sh.word(r.Word) + "\n"
		case r.Hdoc == nil:
		case r.Word.Lit() == "" || strings.Contains(r.Word.Lit(), `\`): // a quoted delimiter
			piped = r.Hdoc.Lit()
		default:
			piped = sh.parts(r.Hdoc.Parts, "$`\\")
		}
	}
	return piped
}

func expandEscapes(text string) string {
	return strings.NewReplacer(`\n`, "\n", `\t`, "\t", `\r`, "\r", `\\`, `\`, `\"`, `"`, `\'`, "'").Replace(text)
}

func echo(words []string) string {
	end, escapes := "\n", false
	for len(words) > 0 && len(words[0]) > 1 && strings.TrimRight(words[0], "neE") == "-" {
		if strings.Contains(words[0], "n") {
			end = ""
		}
		escapes, words = escapes || strings.Contains(words[0], "e"), words[1:]
	}
	if escapes {
		return expandEscapes(strings.Join(words, " ")) + end
	}
	return strings.Join(words, " ") + end
}

func printf(words []string) string {
	if len(words) > 0 && words[0] == "--" {
		words = words[1:]
	}
	if len(words) == 0 {
		return ""
	}
	var text strings.Builder
	format, values := expandEscapes(words[0]), words[1:]
	for used := true; used && text.Len() < maxScriptSize; used = used && len(values) > 0 {
		used = false
		for i := 0; i < len(format); i++ {
			if format[i] != '%' || i+1 == len(format) {
				text.WriteByte(format[i])
				continue
			}
			i++
			if format[i] == '%' {
				text.WriteByte('%')
			} else if len(values) > 0 {
				if format[i] != 's' && format[i] != 'd' {
					text.WriteString(Unknown)
				}
				text.WriteString(values[0])
				values, used = values[1:], true
			}
		}
	}
	return text.String()
}

// Unknown stands in a word for a part whose value only running the script would tell.
const Unknown = "\x00"

// Known reports whether all of a word is known without running the script.
func Known(word string) bool { return !strings.Contains(word, Unknown) }

// ContainsAny reports whether text contains any of the parts.
func ContainsAny(text string, parts ...string) bool {
	return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(text, part) })
}
