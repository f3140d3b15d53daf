package query

import "context"

// Page is a part of a transcript that is handed over a part at a time.
type Page struct {
	Transcript
	First, Last bool
}

// ShowSessionPages calls each with the first page and, if the request has no budget, with every later one.
func (rd *Reader) ShowSessionPages(ctx context.Context, req ShowRequest, each func(Page) error) error {
	whole := req.MaxChars == 0 && req.MaxEvents == 0 && !req.Tail
	for first := true; ; first = false {
		t, err := rd.ShowSession(ctx, req)
		if err != nil {
			return err
		}
		last := !whole || t.Later == 0
		if err := each(Page{t, first, last}); err != nil || last {
			return err
		}
		req.From = t.Next
	}
}
