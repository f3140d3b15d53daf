//go:build !linux

package vfs

import (
	"errors"
	"os"
)

// createUnnamed reports that only Linux can give a name to a file that has none.
func createUnnamed(string) (file *os.File, ok bool) { return nil, false }

func linkUnnamed(*os.File, string) error { return errors.ErrUnsupported }
