package provider

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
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
		} else {
			o.Damaged("damaged or half-written JSON", text)
		}
	})
}

// List is like Document for a JSON array of any size, such as an export. It holds
// one item in memory at a time, and damage costs only the items from there on.
func List(read func(o *Output, item JSON)) Reader {
	return Reader{read: func(o *Output) error {
		o.restart()
		file, err := openText(o.Path)
		if err != nil {
			return err
		}
		defer file.close()
		limited := &io.LimitedReader{R: file.from(0), N: maxDocument}
		decoder := json.NewDecoder(limited)
		if first, err := decoder.Token(); errors.Is(err, io.EOF) {
			return nil
		} else if first != json.Delim('[') {
			return errors.New("not a JSON list")
		}
		var item json.RawMessage
		for ; decoder.More() && !o.stopped(); o.Position++ {
			limited.N = maxDocument
			if decoder.Decode(&item) != nil {
				return fmt.Errorf("item %d is damaged or larger than %d MB", o.Position+1, maxDocument>>20)
			}
			text := string(item)
			o.guard(text, func() { read(o, o.parser.parse(text)) })
		}
		if _, err := decoder.Token(); err != nil {
			return errors.New("damaged or half-written JSON")
		}
		return nil
	}}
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
