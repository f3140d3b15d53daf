package provider

import (
	"archive/zip"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

const zipMagic = "PK\x03\x04"

// Export returns a Reader for a JSON array of any size, or for a zip with such
// arrays in the files that match a pattern. It holds one item in memory at a
// time, and damage costs only the items from there on.
func Export(zipped string, read func(o *Output, item JSON)) Reader {
	return Reader{
		zipped: zipped,
		read: func(o *Output) error {
			o.restart()
			if file := (candidate{path: o.Path}); strings.HasPrefix(file.start(), zipMagic) {
				return o.readZip(zipped, read)
			}
			file, err := openText(o.Path)
			if err != nil {
				return err
			}
			defer file.close()
			return o.readList(file.from(0), read)
		},
	}
}

func (o *Output) readZip(pattern string, read func(*Output, JSON)) error {
	archive, err := zip.OpenReader(o.Path)
	if err != nil {
		return fmt.Errorf("damaged or half-downloaded zip: %w", err)
	}
	defer archive.Close()
	files := matching(archive, pattern)
	if len(files) == 0 {
		return fmt.Errorf("the zip holds no %s", pattern)
	}
	for _, file := range files {
		text, err := file.Open()
		if err == nil {
			err = errors.Join(o.readList(text, read), text.Close())
		}
		if err != nil {
			o.Problem(err.Error())
		}
	}
	return nil
}

func matching(archive *zip.ReadCloser, pattern string) []*zip.File {
	return slices.DeleteFunc(slices.Clone(archive.File), func(file *zip.File) bool { return !endsLike(pattern, file.Name) })
}

// zipHead returns the start of the first file in a zip that matches a pattern.
func zipHead(path, pattern string) string {
	archive, err := zip.OpenReader(path)
	if err != nil {
		return ""
	}
	defer archive.Close()
	for _, file := range matching(archive, pattern) {
		if text, err := file.Open(); err == nil {
			return headOf(text) // it holds nothing that the archive does not release
		}
	}
	return ""
}

func (o *Output) readList(text io.Reader, read func(*Output, JSON)) error {
	limited := &io.LimitedReader{R: text, N: maxDocument}
	decoder := jsontext.NewDecoder(limited, jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	first, err := decoder.ReadToken()
	if errors.Is(err, io.EOF) {
		return nil
	}
	if first.Kind() != '[' {
		return errors.New("not a JSON list")
	}
	for ; decoder.PeekKind() != ']' && !o.stopped(); o.Position++ {
		limited.N = maxDocument
		value, err := decoder.ReadValue()
		if err != nil {
			return fmt.Errorf("item %d is damaged, cut off, nested too deep or larger than %d MB", o.Position+1, maxDocument>>20)
		}
		item := string(value)
		o.guard(item, func() { read(o, o.JSON(item)) })
	}
	return nil
}
