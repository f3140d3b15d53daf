//go:build unix

package cli

import "os"

// enableEscapes has nothing to do: terminals here obey escape codes.
func enableEscapes(*os.File) {}
