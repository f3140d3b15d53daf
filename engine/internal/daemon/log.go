package daemon

import (
	"io"
	"os"
	"path/filepath"
	"runtime/debug"

	"ctx/engine/internal/rootfiles"
)

// maxLog bounds the log, and the one before it.
const maxLog = 512 << 10

// LogPath returns where a root's daemon logs.
func LogPath(root string) string { return filepath.Join(root, rootfiles.Logs, rootfiles.DaemonLog) }

// logFile rotates itself. A daemon that cannot log goes on working.
type logFile struct {
	path string
	echo io.Writer
	mask func(string) string // nil for none
	file *os.File            // nil if it could not be opened
}

func openLog(root string, echo io.Writer) *logFile {
	l := &logFile{path: LogPath(root), echo: echo}
	_ = os.Mkdir(filepath.Dir(l.path), 0o700) // as a rule it exists
	l.open()
	return l
}

func (l *logFile) open() {
	l.file, _ = os.OpenFile(l.path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	if l.file != nil {
		_ = debug.SetCrashOutput(l.file, debug.CrashOptions{}) // a detached daemon has no stderr
	}
}

func (l *logFile) close() {
	_ = debug.SetCrashOutput(nil, debug.CrashOptions{})
	l.file.Close()
}

func (l *logFile) Write(line []byte) (int, error) {
	length := len(line)
	if l.mask != nil {
		line = []byte(l.mask(string(line)))
	}
	if l.echo != nil {
		_, _ = l.echo.Write(line)
	}
	if info, err := l.file.Stat(); err == nil && info.Size()+int64(len(line)) > maxLog {
		l.close()
		if os.Rename(l.path, l.path+".1") != nil {
			_ = os.Truncate(l.path, 0)
		}
		l.open()
	}
	_, err := l.file.Write(line)
	return length, err
}
