package attribution

import (
	"cmp"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// word returns a word's value, with unknown for each part that is not literal.
func (sh *shell) word(w *syntax.Word) string {
	if w == nil {
		return ""
	}
	text := sh.parts(w.Parts, "")
	if first, ok := w.Parts[0].(*syntax.Lit); ok && strings.HasPrefix(first.Value, "~") {
		return sh.variable("HOME") + text[1:]
	}
	return text
}

func (sh *shell) variable(name string) string {
	if name == "PWD" {
		return cmp.Or(sh.folder, unknown)
	}
	return cmp.Or(sh.variables[name], unknown)
}

// parts joins the parts of a word in which a backslash quotes the bytes in quotable, or if that is empty any byte.
func (sh *shell) parts(parts []syntax.WordPart, quotable string) string {
	var text strings.Builder
	for _, part := range parts {
		if text.Len() > largestScript { // variables can double a value again and again
			return unknown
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
				text.WriteString(unknown)
			}
		case *syntax.CmdSubst: // as in -m "$(cat <<'EOF' … EOF)"
			inner := shell{variables: map[string]string{}}
			text.WriteString(strings.TrimRight(inner.group(p.Stmts, flow{}), "\n"))
		default:
			text.WriteString(unknown)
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
func (sh *shell) input(s *syntax.Stmt, piped string) string {
	for _, r := range s.Redirs {
		switch {
		case r.Op == syntax.RdrIn:
			piped = unknown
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
	for used := true; used && text.Len() < largestScript; used = used && len(values) > 0 {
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
					text.WriteString(unknown)
				}
				text.WriteString(values[0])
				values, used = values[1:], true
			}
		}
	}
	return text.String()
}

// unknown stands in a word for a part whose value only running the script would tell.
const unknown = "\x00"

func known(word string) bool { return !strings.Contains(word, unknown) }
