package changes

import (
	"bytes"
	"io"
	"os"
	"path/filepath"
	"strings"
)

// Most agents' read tools show CRLF as LF, so the record cannot tell a file's line endings.
// LF is taken as exact unless something outside the record speaks against it.

// seemsCRLF reports whether a file seems to have CRLF line endings: the one on disk has, or if
// that is gone, another of its kind in its folder. With neither, it goes by the path's system.
func (r *replay) seemsCRLF(path string) bool {
	seems, known := r.crlf[path]
	if !known {
		seems = looksCRLF(path)
		r.crlf[path] = seems
	}
	return seems
}

func looksCRLF(path string) bool {
	const mostListed, mostTried = 256, 8
	if has, ok := hasCRLF(path); ok {
		return has
	}
	tried := 0
	if info, err := os.Stat(filepath.Dir(path)); err == nil && info.IsDir() {
		for _, name := range someNames(filepath.Dir(path), mostListed) {
			if filepath.Ext(name) != filepath.Ext(path) || tried == mostTried {
				continue
			}
			has, ok := hasCRLF(filepath.Join(filepath.Dir(path), name))
			if has {
				return true
			}
			if ok {
				tried++
			}
		}
	}
	isWindows := !strings.HasPrefix(path, "/")
	return tried == 0 && (isWindows || strings.HasSuffix(path, ".bat") || strings.HasSuffix(path, ".cmd"))
}

func someNames(folder string, most int) []string {
	dir, err := os.Open(folder)
	if err != nil {
		return nil
	}
	defer dir.Close()
	names, _ := dir.Readdirnames(most) // those before an error will do
	return names
}

// hasCRLF looks at the start of a regular file.
func hasCRLF(path string) (has, ok bool) {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() || info.Size() == 0 {
		return false, false
	}
	f, err := os.Open(path)
	if err != nil {
		return false, false
	}
	defer f.Close()
	start, err := io.ReadAll(io.LimitReader(f, 4096))
	return bytes.Contains(start, []byte("\r\n")), err == nil
}
