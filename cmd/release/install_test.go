//go:build unix

package main

import (
	"archive/zip"
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

// TestInstall runs install.sh on releases whose program is a small script.
// They lie in "$WORK/the releases", which is also served at $URL.
func TestInstall(t *testing.T) {
	installer, err := filepath.Abs("../../install.sh")
	if err != nil {
		t.Fatal(err)
	}
	testscript.Run(t, testscript.Params{
		Dir: "testdata",
		Setup: func(env *testscript.Env) error {
			dir := filepath.Join(env.WorkDir, "the releases")
			server := httptest.NewServer(http.FileServer(http.Dir(dir)))
			env.Defer(server.Close)
			env.Setenv("URL", server.URL)
			env.Setenv("INSTALL", installer)
			env.Setenv("HOME", filepath.Join(env.WorkDir, "my home"))
			return writeReleases(dir)
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"isjson": func(ts *testscript.TestScript, _ bool, args []string) {
				if !json.Valid([]byte(ts.ReadFile(args[0]))) {
					ts.Fatalf("%s is not JSON", args[0])
				}
			},
		},
	})
}

func writeReleases(dir string) error {
	if err := os.Mkdir(dir, 0o755); err != nil {
		return err
	}
	var sums []byte
	for version, program := range map[string]string{"1.0.0": "echo one", "2.0.0": "echo two", "3.0.0": "exit 126"} {
		archive, err := packTar("ctx_"+version+"_any_any", []file{
			{"bin/ctx", 0o755, []byte("#!/bin/sh\n" + program + "\n")},
			{"share/man/man1/ctx.1", 0o644, []byte(version)},
			{"share/man/man1/ctx-" + version + ".1", 0o644, nil},
		})
		if err != nil {
			return err
		}
		if err := os.WriteFile(filepath.Join(dir, version+".tar.gz"), archive, 0o644); err != nil {
			return err
		}
		sums = fmt.Appendf(sums, "%x  %s.tar.gz\n", sha256.Sum256(archive), version)
	}
	return os.WriteFile(filepath.Join(dir, "SHA256SUMS"), sums, 0o644)
}

func TestZipHoldsItsFiles(t *testing.T) {
	archive, err := packZip("ctx_1", []file{{"bin/ctx.exe", 0o755, []byte("program")}})
	if err != nil {
		t.Fatal(err)
	}
	r, err := zip.NewReader(bytes.NewReader(archive), int64(len(archive)))
	if err != nil {
		t.Fatal(err)
	}
	if got, err := fs.ReadFile(r, "ctx_1/bin/ctx.exe"); string(got) != "program" {
		t.Errorf("got %q, %v", got, err)
	}
}
