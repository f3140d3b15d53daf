package cli

import (
	"os"

	"golang.org/x/sys/windows"
)

// enableEscapes has the console obey the codes for colour and for the progress
// bar. Unless it is asked to, the classic console prints them as text.
func enableEscapes(stream *os.File) {
	console := windows.Handle(stream.Fd())
	var mode uint32
	if windows.GetConsoleMode(console, &mode) == nil {
		_ = windows.SetConsoleMode(console, mode|windows.ENABLE_VIRTUAL_TERMINAL_PROCESSING) // every Windows that Go runs on has it
	}
}
