package original

import (
	"context"
	"encoding/json"
	"strings"

	"ctx/engine/internal/archive"
	"ctx/engine/internal/archive/piece"
	"ctx/engine/internal/archive/schema"
	"ctx/engine/internal/mask"
	"ctx/engine/record"
)

// credentials returns the values that the file announces and that spread.
// The store knows only those in the parts that a reader took.
func (f File) credentials(ctx context.Context, g *archive.Generation) []string {
	found := schema.Secrets{}
	for _, span := range f.version.spans() {
		if p := g.Piece(span.Piece); p != nil && ctx.Err() == nil {
			text, _ := piece.Text(p) // Write reports damage
			found.Take(text)
		}
	}
	return found.Values()
}

// masked hides credentials, also under JSON's escapes. Images are still out of the text, so none is taken for one.
func masked(m mask.Masker, form record.Form, text string) string {
	if m.Reveals {
		return text
	}
	if form != record.JSONLines {
		return m.MaskEncoded(text)
	}
	var all strings.Builder
	all.Grow(len(text))
	for line := range strings.Lines(text) {
		content := strings.TrimRight(line, "\r\n")
		all.WriteString(m.MaskEncoded(withPatchesMasked(m, content)))
		all.WriteString(line[len(content):])
	}
	return all.String()
}

// withPatchesMasked masks each list of a patch's lines in a line of JSON as one
// text, since a credential may stand on the line below its name.
func withPatchesMasked(m mask.Masker, line string) string {
	const key = `"lines":`
	var done strings.Builder
	for {
		at := strings.Index(line, key+`["`)
		if at < 0 {
			return done.String() + line
		}
		done.WriteString(line[:at+len(key)])
		line = line[at+len(key):]
		var lines []string
		decoder := json.NewDecoder(strings.NewReader(line))
		if decoder.Decode(&lines) != nil {
			return done.String() + line
		}
		text := strings.Join(lines, "\n")
		if hidden := m.Mask(text); hidden != text {
			list, _ := json.Marshal(strings.Split(hidden, "\n")) // strings always encode
			done.Write(list)
			line = line[decoder.InputOffset():]
		}
	}
}
