package provider

import (
	"fmt"
	"io/fs"
	"iter"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/cespare/xxhash/v2"
)

// Folder returns a Reader for a session that is spread over the files of a folder.
// As sources of their own they would be read in any order, so the folder is the
// source. The function gets the path and text of each file that matches the format
// and is new or changed, in the order of their names.
func Folder(read func(o *Output, files iter.Seq2[string, string])) Reader {
	return Reader{folder: true, read: func(o *Output) error {
		files, err := o.source.members()
		if err != nil {
			return err
		}
		mark := loadState[folderMark](o)
		if markOf(files, mark.Newest).Sum != mark.Sum {
			o.restart()
			*mark = folderMark{}
		}
		o.guard("", func() {
			read(o, func(yield func(string, string) bool) {
				for n, file := range files {
					if mark.Sum != 0 && file.ModTime().UnixNano() < mark.Newest {
						continue
					}
					o.Position = uint64(n)
					path := filepath.Join(o.Path, file.Name())
					text, err := ReadText(path, maxDocument)
					if err != nil {
						o.Problem(cause(err))
						continue
					}
					if o.stopped() || !yield(path, text) {
						return
					}
				}
			})
		})
		var next folderMark // after trouble, all is read again
		if len(o.cursor.Problems) == 0 {
			for _, file := range files {
				next.Newest = max(next.Newest, file.ModTime().UnixNano())
			}
			next = markOf(files, next.Newest)
		}
		saveState(o, &next)
		return nil
	}}
}

// folderMark is a checksum of the names, sizes and times of the files that last changed before
// Newest. While it stays the same, those files need not be read again.
type folderMark struct {
	Newest int64  `json:"newest"`
	Sum    uint64 `json:"sum"`
}

func markOf(files []fs.FileInfo, newest int64) folderMark {
	mark := folderMark{Newest: newest}
	for _, file := range files {
		if changed := file.ModTime().UnixNano(); changed < newest {
			mark.Sum += xxhash.Sum64String(fmt.Sprint(file.Name(), " ", file.Size(), changed))
			mark.Sum += uint64(statusChanged(file) - changed) // not 0 after an edit that kept the time
		}
	}
	return mark
}

// members returns the files of a source that is a folder. If the format's patterns match none, as
// in a renamed copy, it returns all the files with the right extension.
func (s *Source) members() (files []fs.FileInfo, err error) {
	entries, err := os.ReadDir(s.Path)
	folder := filepath.ToSlash(s.Path) + "/"
	for _, belongs := range []func(pattern, name string) bool{
		func(pattern, name string) bool { return endsLike(pattern, folder+strings.TrimSuffix(name, ".zst")) },
		func(pattern, name string) bool { return filepath.Ext(pattern) == filepath.Ext(name) },
	} {
		for _, entry := range entries {
			if name := entry.Name(); slices.ContainsFunc(s.Format.Files, func(pattern string) bool { return belongs(pattern, name) }) {
				if info, err := os.Stat(filepath.Join(s.Path, name)); err == nil && info.Mode().IsRegular() {
					files = append(files, info)
				}
			}
		}
		if len(files) > 0 {
			break
		}
	}
	return files, err
}
