package project

import (
	"net/url"
	"path"
	"path/filepath"
	"strings"
	"unicode"
	"unicode/utf16"
)

// Clean returns a recorded path with forward slashes, whatever system recorded it.
func Clean(file string) string { return Join("", file) }

// Join resolves a recorded path against a recorded folder, with forward slashes.
func Join(dir, file string) string {
	if file == "" {
		return ""
	}
	file = strings.ReplaceAll(file, `\`, "/")
	if dir == "" || IsAbs(file) {
		return path.Clean(file)
	}
	return path.Join(strings.ReplaceAll(dir, `\`, "/"), file)
}

// IsAbs reports whether a path with forward slashes is absolute on any system.
func IsAbs(p string) bool { return strings.HasPrefix(p, "/") || len(p) > 2 && p[1:3] == ":/" }

// Within reports whether p is dir or lies under it. Both are clean, and have
// forward slashes or this system's separator.
func Within(p, dir string) bool {
	rest, ok := strings.CutPrefix(filepath.ToSlash(p), strings.TrimSuffix(filepath.ToSlash(dir), "/"))
	return ok && dir != "" && (rest == "" || rest[0] == '/')
}

// Key returns the same string for every spelling of a folder. C:\Work, c:/work,
// \\?\C:\Work, /mnt/c/Work (WSL) and /c/Work (Git Bash) all give c:/work.
// A path that says nothing of where it is, such as ".", gives "".
func Key(folder string) string {
	key := Clean(folder)
	if strings.Trim(key, ".") == "" {
		return ""
	}
	key = withoutSystemPrefix(key)
	if drive, rest, ok := cutDrive(key); ok {
		return strings.ToLower(drive + ":" + rest)
	}
	if isNetworkShare(folder) {
		return strings.ToLower(key)
	}
	return key
}

// withoutSystemPrefix drops what Windows, WSL and macOS put before a path that they also know without it.
func withoutSystemPrefix(key string) string {
	key = strings.TrimPrefix(strings.TrimPrefix(key, "/?/UNC"), "/?")
	first, rest, _ := strings.Cut(strings.TrimPrefix(key, "/"), "/")
	if strings.EqualFold(first, "wsl$") || strings.EqualFold(first, "wsl.localhost") {
		_, inside, _ := strings.Cut(rest, "/") // after the distribution's name
		return "/" + inside
	}
	if Within(key, "/private/tmp") || Within(key, "/private/var") {
		return strings.TrimPrefix(key, "/private")
	}
	return key
}

// withoutLongPathPrefix spells the clean form of \\?\C:\Work as people know it.
func withoutLongPathPrefix(folder string) string {
	if rest, ok := strings.CutPrefix(folder, "/?/"); ok && IsAbs(rest) {
		return rest
	}
	return folder
}

// isNetworkShare reports a path such as \\server\share, which ignores case.
func isNetworkShare(folder string) bool {
	return strings.HasPrefix(folder, `\\`) && !strings.Contains(strings.ToLower(folder), `\wsl`)
}

// cutDrive splits a clean path into a Windows drive's letter and the rest, which is empty or starts with a slash.
func cutDrive(clean string) (drive, rest string, ok bool) {
	for _, prefix := range [...]string{"/mnt/", "/cygdrive/", "/", ""} {
		after, found := strings.CutPrefix(clean, prefix)
		if !found || after == "" || after[0]|0x20 < 'a' || after[0]|0x20 > 'z' {
			continue
		}
		rest, hasColon := strings.CutPrefix(after[1:], ":")
		if (hasColon || prefix != "") && (rest == "" || rest[0] == '/') {
			return after[:1], rest, true
		}
	}
	return "", "", false
}

// parent returns the folder above the one with that Key, or "" if there is none.
func parent(key string) string { return key[:max(0, strings.LastIndexByte(key, '/'))] }

// isShared reports a folder, by its Key, that holds unrelated things: the top of
// a disk, a home, or the folder for temporary files. Even if it is a checkout,
// as a home with dotfiles is, what lies under it is not of that project.
func isShared(key string) bool {
	_, rest, _ := strings.Cut(key, "/")
	first, rest, _ := strings.Cut(rest, "/")
	switch strings.ToLower(first) {
	case "", "root", "tmp":
		return rest == ""
	case "home", "users":
		return !strings.Contains(rest, "/")
	default:
		return false
	}
}

// Remote reduces any spelling of a repository's URL to host/owner/name.
// Credentials in it are dropped.
func Remote(remote string) string {
	remote = strings.TrimSpace(remote)
	if !strings.Contains(remote, "://") {
		if host, rest, scp := strings.Cut(remote, ":"); scp && len(host) > 1 {
			remote = "ssh://" + host + "/" + rest
		}
	}
	if u, err := url.Parse(remote); err == nil && u.Host != "" {
		remote = path.Join(u.Hostname(), u.Path)
	} else if strings.Contains(remote, "@") {
		return ""
	}
	return strings.ToLower(strings.TrimSuffix(strings.TrimRight(remote, "/"), ".git"))
}

// localRemote returns the folder that a remote's URL names, if it is no address on a network.
func localRemote(url string) (folder string, ok bool) {
	folder = Clean(strings.TrimPrefix(strings.TrimSpace(url), "file://"))
	return strings.TrimSuffix(folder, "/.git"), IsAbs(folder) || strings.HasPrefix(folder, ".")
}

// Dashed spells a path as Claude Code does in the name of a project's folder:
// with a dash for each UTF-16 unit that is no ASCII letter or digit.
func Dashed(folder string) string {
	var name strings.Builder
	for _, unit := range utf16.Encode([]rune(folder)) {
		if unit > unicode.MaxASCII || !unicode.IsLetter(rune(unit)) && !unicode.IsDigit(rune(unit)) {
			unit = '-'
		}
		name.WriteByte(byte(unit))
	}
	return name.String()
}
