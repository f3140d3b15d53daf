//go:build windows && wine

package vfs

import _ "unsafe" // for go:linkname

// This file is built only for the tests under Wine, and lies here because nearly all of them import vfs.
//
// Wine 8 lacks the call with which os.RemoveAll deletes, and says so in a way that Go does not
// expect. This switch, which Go has for its own tests, picks the call that it uses on FAT32.
//
//go:linkname deleteTheOldWay internal/syscall/windows.TestDeleteatFallback
var deleteTheOldWay bool

func init() { deleteTheOldWay = true }
