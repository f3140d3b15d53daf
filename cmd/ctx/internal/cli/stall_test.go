package cli

import (
	"fmt"
	"io"
	"os"

	"ctx/segment/storage/vfs"
)

// stall is a command that stops for ever in the middle of writing into a folder.
func stall() {
	vfs.OnFirstTemp = cleanUpOnSignal
	halt := func(w io.Writer) error {
		fmt.Fprintln(w, "unmasked")
		fmt.Println("halted")
		_, err := io.Copy(io.Discard, os.Stdin)
		return err
	}
	if os.Args[1] == "scratch" {
		_, _, _ = vfs.Scratch()
	}
	_ = new(app).toFile(os.Args[2], halt)
}
