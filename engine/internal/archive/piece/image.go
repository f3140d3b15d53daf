package piece

import (
	"encoding/base64"
	"iter"
	"slices"
	"strings"

	"ctx/engine/record"
	"ctx/segment/storage/blob"
)

const (
	// reference, and an id in hex, stands where an image's base64 was.
	reference = "ctx-image:"
	// leastImage is the shortest base64 that is worth a record of its own.
	leastImage = 512
)

// Found is an image in a text.
type Found struct {
	From, To  int // of its base64
	MediaType string
	Data      string
}

// FindImages returns, in order, the images that JSON text holds as base64: each is a
// whole string or the end of a data URL, and encodes back to the very same bytes.
func FindImages(text string) (found []Found) {
	for _, kind := range [...]struct{ start, mediaType string }{
		{"iVBORw0KGg", "image/png"}, {"/9j/", "image/jpeg"}, {"R0lGOD", "image/gif"}, {"UklGR", "image/webp"},
	} {
		for at := 0; ; {
			skip := strings.Index(text[at:], kind.start)
			if skip < 0 {
				break
			}
			from := at + skip
			at = from + len(kind.start)
			if !strings.HasSuffix(text[:from], `"`) && !strings.HasSuffix(text[:from], "base64,") {
				continue
			}
			for at < len(text) && isBase64(text[at]) {
				at++
			}
			data, err := base64.StdEncoding.Strict().DecodeString(text[from:at])
			if err == nil && strings.HasPrefix(strings.TrimLeft(text[at:], `\`), `"`) {
				found = append(found, Found{from, at, kind.mediaType, blob.AsString(data)})
			}
		}
	}
	slices.SortFunc(found, func(a, b Found) int { return a.From - b.From })
	return found
}

func isBase64(c byte) bool { return c|0x20-'a' < 26 || c-'0' < 10 || c == '+' || c == '/' || c == '=' }

// TakeImages returns JSON text with a reference in the place of each large image, and the images by id.
// A text that has something like a reference already is left as it is.
func TakeImages(text string) (string, map[record.ID]*record.Image) {
	found := slices.DeleteFunc(FindImages(text), func(f Found) bool { return f.To-f.From < leastImage })
	if len(found) == 0 || strings.Contains(text, reference) {
		return text, nil
	}
	images := map[record.ID]*record.Image{}
	var rest strings.Builder
	done := 0
	for _, f := range found {
		image := &record.Image{Data: f.Data}
		id := image.ID()
		images[id] = image
		rest.WriteString(text[done:f.From])
		rest.WriteString(reference + id.String())
		done = f.To
	}
	rest.WriteString(text[done:])
	return rest.String(), images
}

// references yields where each reference in a text starts, and the image that it names.
func references(text string) iter.Seq2[int, record.ID] {
	return func(yield func(int, record.ID) bool) {
		for at := 0; ; {
			skip := strings.Index(text[at:], reference)
			if skip < 0 {
				return
			}
			from := at + skip
			at = from + len(reference)
			var id record.ID
			if id.UnmarshalText([]byte(text[at:min(at+2*len(id), len(text))])) == nil && !yield(from, id) {
				return
			}
		}
	}
}

// PutImages undoes TakeImages for a text of a piece that has Images.
func PutImages(text string, image func(record.ID) string) string {
	var whole []byte
	done := 0
	for at, id := range references(text) {
		whole = base64.StdEncoding.AppendEncode(append(whole, text[done:at]...), []byte(image(id)))
		done = at + len(reference) + 2*len(id)
	}
	return blob.AsString(append(whole, text[done:]...))
}
