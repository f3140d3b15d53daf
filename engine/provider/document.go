package provider

import (
	"cmp"
	"fmt"
)

// maxDocument is the largest file that is read into memory at once.
const maxDocument = 256 << 20

// Text returns a Reader for a file that is read whole whenever it changes.
func Text(read func(o *Output, text string)) Reader {
	return Reader{read: func(o *Output) error {
		o.restart()
		if o.source.Size > maxDocument {
			return fmt.Errorf("larger than the limit of %d MB", maxDocument>>20)
		}
		text, err := ReadText(o.Path, maxDocument)
		if err == nil && trimBlank(text) != "" {
			o.guard(text, func() { read(o, text) })
		}
		return err
	}}
}

// Document returns a Reader for a file of one JSON value that is rewritten as
// the session goes on. A file that is not valid, perhaps because it was caught
// half written, gives nothing, so that it cannot replace whole events by cut ones.
func Document(read func(*Output, JSON)) Reader {
	return Text(func(o *Output, text string) {
		if value := o.parser.parse(text); value.Exists() {
			read(o, value)
			if o.cursor.Events == 0 && !o.source.Format.Quiet && len(o.cursor.Problems) == 0 && holdsConversation(value) {
				o.Damaged(noMessages, text)
			}
		} else {
			o.Damaged(cmp.Or(o.parser.excess(), "damaged or half-written JSON"), text)
		}
	})
}

// holdsConversation reports a list, at any depth, in which two items or more hold
// text. One alone may be the instructions of a session in which nothing was said.
func holdsConversation(value JSON) bool {
	if !value.IsArray() {
		for _, member := range value.Fields() {
			if holdsConversation(member) {
				return true
			}
		}
		return false
	}
	spoken := 0
	for _, item := range value.Items() {
		if holdsText(item, false) {
			spoken++
		}
	}
	return spoken >= 2
}

// ReadJSON returns the content of a small side file, such as a manifest. The
// result is empty if the file is missing or not valid.
func ReadJSON(path string) JSON {
	text, err := ReadText(path, maxLine)
	if err != nil {
		return JSON{}
	}
	return ParseJSON(text)
}
