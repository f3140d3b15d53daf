package original

import (
	"slices"
	"strings"

	"ctx/engine/internal/archive"
	"ctx/engine/internal/archive/piece"
	"ctx/engine/provider"
	"ctx/engine/record"
)

// Image is a picture that was pasted into a session, or that a tool returned.
type Image struct {
	MediaType string `json:"media_type"` // image/png, image/jpeg, image/gif or image/webp
	Data      []byte `json:"data"`
}

// ImagesOf returns the images that an event left out, from its line of the original. It
// finds none where the source is no log, or a line was cut from that part of it.
func ImagesOf(g *archive.Generation, doc uint32) ([]Image, error) {
	_, event := g.Event(doc)
	wanted := countImages(event)
	if wanted == 0 {
		return nil, nil
	}
	var versions []version
	for _, ofFile := range versionsOf(g, member{g.Session(event.Session.Key())}.keys()) {
		versions = append(versions, ofFile...)
	}
	versions = slices.DeleteFunc(versions, func(v version) bool { return v.last().Role != record.TranscriptFile })
	fromSource := func(v version) bool { return v.last().Source == event.Source }
	if slices.ContainsFunc(versions, fromSource) { // else the file has moved since
		versions = slices.DeleteFunc(versions, func(v version) bool { return !fromSource(v) })
	}
	slices.SortFunc(versions, func(a, b version) int { return b.last().Compare(a.last()) })
	for _, v := range versions {
		line, err := v.lineAt(g, event.Position)
		if err != nil {
			return nil, err
		}
		if found := piece.FindImages(line); len(found) > 0 {
			return pick(found, imagesBefore(g, doc, event), wanted), nil
		}
	}
	return nil, nil
}

func countImages(e *record.Event) (count int) {
	for _, omission := range e.Omitted {
		if omission.What == provider.Image {
			count++
		}
	}
	return count
}

// imagesBefore counts those of the earlier events of the same line.
func imagesBefore(g *archive.Generation, doc uint32, event *record.Event) (count int) {
	timeline := g.Timeline(event.Session.Key())
	for _, earlier := range slices.Backward(timeline[:max(0, slices.Index(timeline, doc))]) {
		_, e := g.Event(earlier)
		if e.Source != event.Source || e.Position != event.Position {
			break
		}
		count += countImages(e)
	}
	return count
}

func pick(found []piece.Found, from, count int) (images []Image) {
	for _, f := range found[min(from, len(found)):min(from+count, len(found))] {
		images = append(images, Image{f.MediaType, []byte(f.Data)})
	}
	return images
}

// lineAt returns the line of a log that starts at an offset, or "".
func (v version) lineAt(g *archive.Generation, offset uint64) (string, error) {
	for _, span := range v.spans() {
		if offset >= span.Size {
			offset -= span.Size
			continue
		}
		p := g.Piece(span.Piece)
		if p == nil || p.Cut || p.Form != record.JSONLines {
			break
		}
		text, err := piece.Text(p)
		text = withImages(g, p, text)
		if err != nil || offset >= uint64(len(text)) || offset > 0 && text[offset-1] != '\n' {
			return "", err
		}
		line, _, _ := strings.Cut(text[offset:], "\n")
		return line, nil
	}
	return "", nil
}
