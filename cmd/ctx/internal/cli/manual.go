//go:build manual

package cli

import (
	"log"
	"os"

	"github.com/spf13/cobra/doc"
)

// With the tag "manual" the program only writes its man pages, into the folder
// that is its argument. The tag keeps a Markdown library out of the real binary.
func init() {
	root := new(app).rootCommand("")
	root.DisableAutoGenTag = true
	if err := doc.GenManTree(root, &doc.GenManHeader{Source: "ctx " + version, Manual: "ctx manual"}, os.Args[1]); err != nil {
		log.Fatal(err)
	}
	os.Exit(0)
}
