package shell

import (
	"path"
	"strings"
)

// Resolve returns a recorded path in absolute form with forward slashes. It returns "" if the path
// has an unknown part, or is relative to an unknown folder.
func Resolve(folder, file string) string {
	file = strings.ReplaceAll(file, `\`, "/")
	switch {
	case !Known(file):
		return ""
	case len(file) > 2 && file[1:3] == ":/":
		return strings.ToUpper(file[:1]) + path.Clean(file[1:])
	case strings.HasPrefix(file, "/"):
		return path.Clean(file)
	case folder == "":
		return ""
	}
	return path.Join(folder, file)
}
