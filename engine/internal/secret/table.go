package secret

import "strings"

// cell offers the cell at i of a row whose first cell is the name: | Password | x |.
func (s *scan) cell(n name, i int) bool {
	v := s.readValue(i, inProse)
	v.form = inProse
	next := s.skip(s.pass(v.to, "`"), isBlank)
	return (s.at(next) == '|' || s.endsLine(next)) && s.offer(n, v)
}

// insertedRow finds the value for a name in SQL's INSERT … (a, name) VALUES ('x', 'y').
func (s *scan) insertedRow(n name) bool {
	inList := func(c byte) bool { return isIdentifier(c) || c == ',' || c == ' ' || c == '`' }
	if s.at(n.to) != ',' && s.at(n.to) != ')' || n.strength == vague {
		return false
	}
	end := s.skip(n.to, inList)
	if s.at(end) != ')' {
		return false
	}
	keyword, _ := s.skipToBlock(s.skip(end+1, isBlank))
	i := s.pass(keyword, "values (", "values(")
	if i == keyword {
		return false
	}
	for range strings.Count(s.span(s.skipBack(n.from, inList), n.from), ",") {
		i = s.skip(i, isBlank)
		if v, quoted := s.readQuoted(i); quoted {
			i = max(i, v.to)
		}
		i = s.skip(i, func(c byte) bool { return c != ',' }) + 1
	}
	v, _ := s.readQuoted(s.skip(i, isBlank))
	return s.offer(n, v)
}

func inHeader(c byte) bool { return isWord(c) || isNonASCII(c) || oneOf(c, " \t,|*`#") }

// column finds the credentials below a name that heads a column of a Markdown, SQL or CSV table.
func (s *scan) column(n name) (found bool) {
	after := s.skip(n.to, func(c byte) bool { return c == ' ' || c == '*' })
	if n.from < s.read.table || n.strength == vague || !oneOf(s.at(after), "|,\t\r\n") {
		return false
	}
	separator := s.at(after)
	if isLineBreak(separator) {
		separator = s.at(s.skipBack(n.from, func(c byte) bool { return c == ' ' }) - 1)
	}
	if !oneOf(separator, "|,\t") || separator == ',' && (s.at(after+1) == ' ' || s.at(n.from-1) == ' ') {
		return false
	}
	start, end := s.skipBack(n.from, inLine), s.skip(n.to, inLine)
	if quote := strings.LastIndexByte(s.span(start, n.from), '"'); quote >= 0 {
		start += quote + 1
	}
	if !all(s.span(s.skipGutter(start), end), inHeader) {
		return false
	}
	index := strings.Count(s.span(start, n.from), string(separator))
	width := strings.Count(s.span(start, end), string(separator))
	for rows := 0; s.pass(end, "\r\n", "\n") > end; rows++ {
		start = s.pass(end, "\r\n", "\n")
		end = s.skip(start, func(c byte) bool { return inLine(c) && c != '"' })
		row := s.span(start, end)
		if rows == 0 && strings.Contains(row, "---") {
			continue
		}
		if strings.Count(row, string(separator)) != width || rows == 0 && separator != ',' && width < 2 {
			break
		}
		for range index {
			start += strings.IndexByte(s.span(start, end), separator) + 1
		}
		text, _, _ := strings.Cut(s.span(start, end), string(separator))
		trimmed := strings.Trim(text, " `")
		start += strings.Index(text, trimmed)
		if !strings.Contains(trimmed, " ") && s.offer(n, value{start, start + len(trimmed), inProse}) {
			found = true
		} else if !found && rows >= 3 {
			break
		}
	}
	if found {
		s.read.table = end
	}
	return found
}
