// Package locate finds the folders of projects and editors in which agents keep history.
package locate

import (
	"cmp"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"ctx/engine/provider"
	"ctx/segment/storage/vfs"
)

// Matching returns the paths in a folder that match the patterns. It keeps a root
// narrow where an agent's folder holds much else.
func Matching(folder string, patterns ...string) (paths []string) {
	for i := 0; folder != "" && i < len(patterns); i++ {
		names, _ := fs.Glob(os.DirFS(folder), patterns[i]) // the patterns are valid
		for _, name := range names {
			paths = append(paths, provider.Under(folder, name))
		}
	}
	return paths
}

// InProjects guesses where a file is that an agent keeps in each project, with no
// list of them: the working folder, those above it, and the projects in the usual
// folders for them. Without a working folder it names none of these, so that a home
// folder given to import is searched whole.
func InProjects(env provider.Env, file string) (places []string) {
	if env.Cwd == "" {
		return nil
	}
	folders := []string{env.Home}
	for folder := env.Cwd; folder != filepath.Dir(folder); folder = filepath.Dir(folder) {
		folders = append(folders, folder)
	}
	// Names come from a listing, so that a disk that ignores case gives each once.
	entries, _ := os.ReadDir(env.Home)
	for _, entry := range entries {
		switch strings.ToLower(entry.Name()) {
		case "projects", "src", "code", "dev", "developer", "repos", "git", "work", "workspace":
			projects, _ := os.ReadDir(env.InHome(entry.Name()))
			for _, project := range projects {
				folders = append(folders, env.InHome(entry.Name()+"/"+project.Name()))
			}
		}
	}
	for _, folder := range folders {
		if path := provider.Under(folder, file); vfs.Exists(path) {
			places = append(places, path)
		}
	}
	return places
}

// EditorUserFolders returns the folders, one for each profile, in which VS Code
// and its forks keep what is the user's.
func EditorUserFolders(env provider.Env) []string {
	var folders []string
	for _, server := range [...]string{".vscode-server", ".vscode-server-insiders", ".cursor-server", ".windsurf-server", ".devin-server"} {
		folders = append(folders, env.InHome(server+"/data/User"))
	}
	for _, editor := range [...]string{"Code", "Code - Insiders", "VSCodium", "Cursor", "Windsurf", "Devin"} { // Devin is Windsurf's new name
		folders = append(folders, env.Config(editor+"/User")...)
	}
	folders = slices.DeleteFunc(folders, func(folder string) bool { return folder == "" })
	for _, user := range folders {
		profiles, _ := os.ReadDir(provider.Under(user, "profiles")) // most have none
		for _, profile := range profiles {
			folders = append(folders, provider.Under(user, "profiles/"+profile.Name()))
		}
	}
	return folders
}

// FolderSetting returns the folder that an agent's settings name, if any.
func FolderSetting(env provider.Env, settings, name string) string {
	if settings == "" {
		return ""
	}
	// An editor's settings have comments, which gjson passes over.
	text, _ := provider.ReadText(settings, 1<<20) // they are optional
	return FixedFolder(env, cmp.Or(gjson.Get(text, gjson.Escape(name)).Str, gjson.Get(text, name).Str))
}

// FixedFolder returns a folder as a setting spells it, unless it depends on where the agent runs.
func FixedFolder(env provider.Env, folder string) string {
	if rest, ok := strings.CutPrefix(folder, "~/"); ok {
		return env.InHome(rest)
	}
	if !filepath.IsAbs(folder) {
		return ""
	}
	return folder
}

// EditorPath returns the path in a URI, which the editors write as a string or
// an object. That of a remote folder is its path on the other machine.
func EditorPath(uri provider.JSON) string {
	if uri.IsObject() {
		location := uri.Get("path").Str()
		if len(location) > 2 && location[2] == ':' {
			return location[1:] // a Windows drive
		}
		return cmp.Or(location, uri.Get("fsPath").Str())
	}
	text := uri.Str()
	if rest, remote := strings.CutPrefix(text, "vscode-remote://"); remote {
		_, rest, _ = strings.Cut(rest, "/")
		text = "file:///" + rest
	}
	return provider.LocalPath(text)
}

// WorkspaceFolder returns the folder that one in workspaceStorage is kept for.
func WorkspaceFolder(storage string) string {
	workspace := provider.ReadJSON(filepath.Join(storage, "workspace.json"))
	if file := EditorPath(workspace.Get("workspace")); file != "" {
		return path.Dir(file)
	}
	return EditorPath(workspace.Get("folder"))
}
