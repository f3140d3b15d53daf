package attribution

import (
	"path"
	"strings"
)

// resolve returns a recorded path in absolute form with forward slashes, or "" if it has none.
func resolve(folder, file string) string {
	file = strings.ReplaceAll(file, `\`, "/")
	switch {
	case !known(file):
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

// under returns p relative to folder, if it is that folder or inside it.
func under(p, folder string) (string, bool) {
	rest, ok := strings.CutPrefix(p, folder)
	if !ok || folder == "" || rest != "" && rest[0] != '/' {
		return "", false
	}
	return strings.TrimPrefix(rest, "/"), true
}
