package cli

import (
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"testing"
)

var qemu = flag.String("qemu", "", "the emulator, such as qemu-aarch64-static, that runs this binary and must run its programs")

// wrapperVariable tells a program the path of the script that started it.
const wrapperVariable = "CTX_TEST_WRAPPER"

// ctxProgram is ctx. Under QEMU it starts its daemon through its own wrapper.
func ctxProgram() {
	if wrapper := os.Getenv(wrapperVariable); wrapper != "" {
		mainAs(wrapper)
	}
	Main()
}

// emulated runs the tests. With -qemu it first wraps their programs, because
// the kernel cannot start a binary for another processor by itself.
type emulated struct{ *testing.M }

func (e emulated) Run() int {
	flag.Parse()
	if *qemu != "" {
		for name := range programs {
			if err := wrapInQEMU(name); err != nil {
				log.Fatal(err)
			}
		}
	}
	return e.M.Run()
}

// wrapInQEMU replaces a program on the PATH with a script that has QEMU run it.
func wrapInQEMU(name string) error {
	emulator, err := exec.LookPath(*qemu)
	if err != nil {
		return err
	}
	program, err := exec.LookPath(name)
	if err != nil {
		return err
	}
	binary := program + ".emulated"
	if err := os.Rename(program, binary); err != nil {
		return err
	}
	script := fmt.Sprintf("#!/bin/sh\n%s=\"$0\" exec '%s' -0 %s '%s' \"$@\"\n", wrapperVariable, emulator, name, binary)
	return os.WriteFile(program, []byte(script), 0o700)
}
