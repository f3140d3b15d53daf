package chunk

import (
	"strings"
	"unicode"
)

// language is what it takes to see declarations at the starts of lines. It is no
// parser: a line that is misjudged costs a heading, never text.
type language struct {
	comment string // starts a comment
	quotes  []string
	data    bool // it has keys or tables in place of declarations
	bare    bool // a function may be declared without a keyword
}

func languageOf(ext string) *language {
	switch ext {
	case ".go", ".rs":
		return &language{comment: "//"}
	case ".py", ".pyi":
		return &language{comment: "#", quotes: []string{`"""`, `'''`}}
	case ".rb", ".pl", ".ex", ".exs", ".r":
		return &language{comment: "#"}
	case ".sh", ".bash", ".zsh", ".ps1":
		return &language{comment: "#", bare: true}
	case ".js", ".jsx", ".mjs", ".cjs", ".ts", ".tsx", ".mts", ".vue", ".svelte", ".java", ".kt", ".scala", ".swift", ".dart",
		".c", ".h", ".cc", ".cpp", ".hpp", ".cs", ".m", ".php", ".zig", ".proto", ".css", ".s":
		return &language{comment: "//", bare: true}
	case ".lua", ".sql", ".hs":
		return &language{comment: "--"}
	case ".yaml", ".yml", ".toml", ".ini":
		return &language{comment: "#", data: true}
	default:
		return nil
	}
}

// declaration is a keyword and a name, such as "func" and "WaitGroup.Add". A key of YAML has no keyword.
type declaration struct {
	keyword, name string
	indent        string // of a type's members, once one has been seen
}

// isPreamble reports a comment, a decorator or an attribute, which belongs to what follows it.
func (l *language) isPreamble(line string) bool {
	return strings.HasPrefix(line, l.comment) || !l.data && line != "" &&
		(line[0] == '@' || line[0] == '*' || strings.HasPrefix(line, "/*") || strings.HasPrefix(line, "#["))
}

// openQuote returns the quote that is open after a line, given the one that was before it.
func (l *language) openQuote(line, open string) string {
	for _, quote := range l.quotes {
		if (open == "" || open == quote) && strings.Count(line, quote)%2 == 1 {
			return quote[len(open):]
		}
	}
	return open
}

// declares returns the declaration that a line starts, if any. scope is the last declaration that
// was not indented, and declares keeps it up to date.
func (l *language) declares(indent, line string, scope *declaration) (d declaration, ok bool) {
	switch {
	case line == "" || indent != "" && (!hasMembers(scope.keyword) || scope.indent != "" && indent != scope.indent):
		return d, false
	case l.data:
		return keyOf(line)
	}
	d, ok = l.read(line)
	if indent == "" {
		if ok {
			*scope = d
		} else if line[0] != ')' && line[0] != '{' {
			*scope = declaration{}
		}
		return d, ok
	}
	scope.indent = indent
	d.name = scope.name + "." + d.name
	return d, ok && !isValue(d.keyword)
}

func keyOf(line string) (d declaration, ok bool) {
	if line[0] == '[' {
		d.name, _, ok = strings.Cut(strings.TrimLeft(line, "["), "]")
		return d, ok && !strings.Contains(d.name, ",")
	}
	d.name, _, ok = strings.Cut(line+" ", ": ")
	d.name = strings.Trim(d.name, `"'`)
	return d, ok && line[0] != '-' && !strings.Contains(d.name, "=")
}

func hasMembers(keyword string) bool {
	switch keyword {
	case "class", "impl", "trait", "mod", "module", "object":
		return true
	}
	return false
}

func isValue(keyword string) bool {
	return keyword == "const" || keyword == "var" || keyword == "let" || keyword == "type"
}

func (l *language) read(line string) (declaration, bool) {
	for rest := line; ; {
		word, after := identifier(rest)
		switch word {
		case "export", "default", "async", "static", "public", "private", "protected", "internal", "abstract", "final", "unsafe", "declare", "data":
		case "pub":
			if _, scoped, ok := strings.Cut(after, ")"); ok && after[0] == '(' {
				after = scoped
			}
		case "const", "var", "let", "type", "func", "def", "fn", "fun", "function", "class", "struct", "enum", "union", "trait", "impl",
			"interface", "mod", "module", "namespace", "object", "message":
			if strings.HasPrefix(after, " fn ") {
				break
			}
			return named(word, after)
		case "", "if", "else", "for", "while", "switch", "case", "return", "do", "try", "catch", "new", "await", "import":
			return declaration{}, false
		default:
			name := bareFunction(rest)
			return declaration{keyword: "function", name: name}, l.bare && name != ""
		}
		rest = strings.TrimLeft(after, " ")
	}
}

// named reads the name that follows a keyword.
func named(keyword, rest string) (declaration, bool) {
	d := declaration{keyword: keyword}
	if keyword == "impl" {
		if _, target, ok := strings.Cut(rest, " for "); ok {
			rest = " " + target
		} else if _, target, ok := strings.Cut(rest, "> "); ok && rest[0] == '<' {
			rest = " " + target
		}
	}
	if !strings.HasPrefix(rest, " ") && !strings.HasPrefix(rest, "*") {
		return d, false
	}
	rest = strings.TrimLeft(rest, " *")
	if receiver, after, ok := strings.Cut(rest, ") "); ok && keyword == "func" && rest[0] == '(' {
		receiver, _, _ = strings.Cut(receiver, "[")
		d.name = receiver[strings.LastIndexAny(receiver, "( *")+1:] + "."
		rest = after
	}
	name, _ := identifier(rest)
	d.name += name
	return d, name != "" || rest == "(" // a group of constants, in Go
}

// bareFunction returns the name in a line such as "int main(void) {" or "cleanup() {".
func bareFunction(line string) string {
	head, _, ok := strings.Cut(line, "(")
	line = strings.TrimRight(line, " \t")
	if !ok || strings.ContainsAny(head, `=."'$`) || strings.Contains(line, "=>") ||
		!strings.HasSuffix(line, "{") || !strings.Contains(line, ")") ||
		strings.Count(line, "(") != strings.Count(line, ")") {
		return ""
	}
	head = strings.TrimRight(head, " ")
	name, _ := identifier(head[strings.LastIndexAny(head, " *&:")+1:])
	return name
}

// identifier splits text after the name that it starts with.
func identifier(text string) (name, rest string) {
	rest = strings.TrimLeftFunc(text, func(r rune) bool {
		return r == '_' || r == '$' || unicode.IsLetter(r) || unicode.IsDigit(r)
	})
	return text[:len(text)-len(rest)], rest
}
