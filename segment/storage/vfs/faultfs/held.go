package faultfs

import (
	"os"
	"path/filepath"
	"runtime"
	"strings"
)

// HasWindowsRules reports whether WindowsRules has those rules on this system.
func HasWindowsRules() bool { return runtime.GOOS == "linux" || runtime.GOOS == "windows" }

// heldFiles returns the files that this process and its children have open or mapped.
func heldFiles() (paths []string) {
	processes := []string{"self"}
	lists, _ := filepath.Glob("/proc/self/task/*/children")
	for _, list := range lists {
		children, _ := os.ReadFile(list) // the thread may have ended
		processes = append(processes, strings.Fields(string(children))...)
	}
	for _, process := range processes {
		dir := filepath.Join("/proc", process)
		descriptors, _ := filepath.Glob(filepath.Join(dir, "fd", "*"))
		for _, descriptor := range descriptors {
			if path, err := os.Readlink(descriptor); err == nil && filepath.IsAbs(path) {
				paths = append(paths, path)
			}
		}
		maps, _ := os.ReadFile(filepath.Join(dir, "maps")) // the child may have ended
		for line := range strings.Lines(string(maps)) {
			if _, path, ok := strings.Cut(line, " /"); ok {
				paths = append(paths, "/"+strings.TrimSpace(path))
			}
		}
	}
	return paths
}
