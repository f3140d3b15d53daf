package gemini

import (
	"path/filepath"
	"slices"
	"strings"

	"ctx/engine/provider"
	"ctx/engine/record"
)

// savedOutputPath returns the file that has the whole of an output which was cut, or "".
func savedOutputPath(text string) string {
	// The note that names the file is the text's first lines or its last.
	head, tail := text[:min(len(text), 1024)], text[max(0, len(text)-1024):]
	var rest string
	switch {
	case strings.HasPrefix(text, "Output too large. "):
		_, rest, _ = strings.Cut(head, "For full output see: ")
	case strings.HasPrefix(text, "Tool output was too large"):
		_, rest, _ = strings.Cut(head, "saved to: ")
	case strings.HasPrefix(text, "<tool_output_masked>"):
		_, rest, _ = strings.Cut(tail, "Full output available at: ")
	case strings.HasSuffix(text, "]"):
		_, rest, _ = strings.Cut(tail, "\n... [Tool output truncated to conserve memory. For full output see: ")
	}
	path, _, _ := strings.Cut(rest, "\n")
	return strings.TrimSuffix(path, "]")
}

// readWholeOutput replaces an output that was cut by the whole, if that still exists
// in folder or one level below it. The recorded path gives only the last two names,
// since the history may have moved, and must not lead anywhere else.
func readWholeOutput(e *record.Event, folder string) {
	path := savedOutputPath(e.Text)
	names := strings.FieldsFunc(path, func(r rune) bool { return r == '/' || r == '\\' })
	if len(names) < 2 {
		return
	}
	if above := names[len(names)-2]; above != filepath.Base(folder) && filepath.IsLocal(above) {
		folder = filepath.Join(folder, above)
	}
	provider.ReadSpilled(e, folder, path)
}

// useDisplayed falls back on what the screen showed of a command, which the log has
// whole even after Gemini has deleted the output's file.
func useDisplayed(e *record.Event, displayed string) {
	if !e.Lacks(record.OutputGone) || len(displayed) <= len(e.Text) {
		return
	}
	// The cut text still ends with the shell tool's report.
	report := record.Event{Text: "Output: " + strings.TrimSuffix(e.Text, "\n</untrusted_context>")}
	unwrapShellReport(&report)
	if report.Status != 0 {
		e.Status, e.ExitCode = report.Status, report.ExitCode
	}
	e.Text = displayed
	e.Omitted = slices.DeleteFunc(e.Omitted, func(o record.Omission) bool { return o.What == record.OutputGone })
}
