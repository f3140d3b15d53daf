// Ctx keeps and searches the history of coding agents.
//
// Its commands are in internal/cli, and all that they do is in package engine.
package main

import (
	"os"

	"ctx/cmd/ctx/internal/cli"
	"ctx/cmd/ctx/internal/heap"
)

func main() {
	heap.Tune(os.Args[1:])
	cli.Main()
}
