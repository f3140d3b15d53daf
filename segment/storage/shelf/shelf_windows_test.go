package shelf

import (
	"os"
	"testing"
	"time"

	"golang.org/x/sys/windows"
)

// holdAsARenameDoes has a file open for a moment with the right to delete it, which keeps readers out.
func holdAsARenameDoes(t *testing.T, path string) {
	const shareAll = windows.FILE_SHARE_READ | windows.FILE_SHARE_WRITE | windows.FILE_SHARE_DELETE
	name, err := windows.UTF16PtrFromString(path)
	check(t, err)
	handle, err := windows.CreateFile(name, windows.DELETE, shareAll, nil, windows.OPEN_EXISTING, 0, 0)
	check(t, err)
	time.AfterFunc(20*time.Millisecond, func() { _ = windows.CloseHandle(handle) })
}

func TestReaderWaitsForARenameToEnd(t *testing.T) {
	s := firstGeneration(t)
	files, err := os.ReadDir(s.Dir)
	check(t, err)
	for _, file := range files {
		if file.Name() != lockName {
			holdAsARenameDoes(t, s.Path(file.Name()))
			_, err := current(s, func() {})
			check(t, err)
		}
	}
}
