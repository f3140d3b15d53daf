// Release builds ctx's archives and their checksums. From the repository's root:
//
//	go run ./cmd/release [-out dist] [-platforms linux/amd64,…] VERSION
//
// An archive holds one folder, laid out as it is installed under a prefix:
// bin/ctx, and in share the licence, man pages and shell completions.
//
// GoReleaser could pack these too, but it needs some 370 modules, where this needs
// only Go; and hooks would still have to write the man pages and completions.
package main

import (
	"crypto/sha256"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"strings"

	"golang.org/x/mod/semver"
)

const allPlatforms = "linux/amd64,linux/arm64,darwin/amd64,darwin/arm64,windows/amd64,windows/arm64"

func main() {
	log.SetFlags(0)
	out := flag.String("out", "dist", "the `folder` to write to")
	platforms := flag.String("platforms", allPlatforms, "what to build for")
	flag.Parse()
	version := strings.TrimPrefix(flag.Arg(0), "v")
	// A daemon gives way only to a version that it can compare with its own.
	if flag.NArg() != 1 || semver.Canonical("v"+version) != "v"+version {
		log.Fatal("usage: go run ./cmd/release [-out FOLDER] [-platforms LIST] VERSION, where VERSION is like 1.2.3")
	}
	work, err := os.MkdirTemp("", "ctx-release")
	if err != nil {
		log.Fatal(err)
	}
	err = builder{version, work}.release(*out, strings.Split(*platforms, ","))
	if err = errors.Join(err, os.RemoveAll(work)); err != nil {
		log.Fatal(err)
	}
}

// builder builds one version, with a folder for what it makes on the way.
type builder struct{ version, work string }

func (b builder) release(out string, platforms []string) error {
	shared, err := b.sharedFiles()
	if err != nil {
		return err
	}
	if err := os.MkdirAll(out, 0o755); err != nil {
		return err
	}
	var sums []byte
	for _, platform := range platforms {
		name, archive, err := b.archive(platform, shared)
		if err != nil {
			return fmt.Errorf("%s: %w", platform, err)
		}
		if err := os.WriteFile(filepath.Join(out, name), archive, 0o644); err != nil {
			return err
		}
		sums = fmt.Appendf(sums, "%x  %s\n", sha256.Sum256(archive), name)
		fmt.Println(filepath.Join(out, name))
	}
	installer, err := os.ReadFile("install.sh")
	if err != nil {
		return err
	}
	return errors.Join(os.WriteFile(filepath.Join(out, "install.sh"), installer, 0o755), os.WriteFile(filepath.Join(out, "SHA256SUMS"), sums, 0o644))
}

func (b builder) archive(platform string, shared []file) (name string, archive []byte, err error) {
	goos, goarch, _ := strings.Cut(platform, "/")
	program, pack, extension := "bin/ctx", packTar, ".tar.gz"
	if goos == "windows" {
		program, pack, extension = "bin/ctx.exe", packZip, ".zip"
	}
	built, err := b.build(goos, goarch, "")
	if err != nil {
		return "", nil, err
	}
	binary, err := os.ReadFile(built)
	if err != nil {
		return "", nil, err
	}
	folder := fmt.Sprintf("ctx_%s_%s_%s", b.version, goos, goarch)
	archive, err = pack(folder, append([]file{{program, 0o755, binary}}, shared...))
	return folder + extension, archive, err
}

// build compiles ctx and returns its path. An empty goos and goarch mean this machine.
func (b builder) build(goos, goarch, tags string) (string, error) {
	built := filepath.Join(b.work, "ctx-"+goos+goarch+tags+".exe")
	cmd := exec.Command("go", "build", "-trimpath", "-tags="+tags, "-ldflags=-s -w -X ctx/cmd/ctx/internal/cli.version="+b.version, "-o", built, "./cmd/ctx")
	cmd.Env, cmd.Stderr = append(os.Environ(), "CGO_ENABLED=0", "GOOS="+goos, "GOARCH="+goarch), os.Stderr
	return built, cmd.Run()
}

// sharedFiles returns what every archive holds besides the program.
func (b builder) sharedFiles() ([]file, error) {
	ctx, err := b.build("", "", "")
	if err != nil {
		return nil, err
	}
	var files []file
	for _, c := range []struct{ shell, path string }{
		{"bash", "share/bash-completion/completions/ctx"},
		{"zsh", "share/zsh/site-functions/_ctx"},
		{"fish", "share/fish/vendor_completions.d/ctx.fish"},
		{"powershell", "share/doc/ctx/completion.ps1"},
	} {
		script, err := exec.Command(ctx, "completion", c.shell).Output()
		if err != nil {
			return nil, fmt.Errorf("completion for %s: %w", c.shell, err)
		}
		files = append(files, file{c.path, 0o644, script})
	}
	sources, err := b.manPages()
	if err != nil {
		return nil, err
	}
	for _, source := range append(sources, "LICENSE", "CHANGELOG.md") {
		folder := "share/doc/ctx"
		if filepath.Ext(source) == ".1" {
			folder = "share/man/man1"
		}
		data, err := os.ReadFile(source)
		if err != nil {
			return nil, err
		}
		files = append(files, file{path.Join(folder, filepath.Base(source)), 0o644, data})
	}
	return files, nil
}

// manPages writes the man pages and returns their paths.
func (b builder) manPages() ([]string, error) {
	writer, err := b.build("", "", "manual")
	if err != nil {
		return nil, err
	}
	if out, err := exec.Command(writer, b.work).CombinedOutput(); err != nil {
		return nil, fmt.Errorf("man pages: %w: %s", err, out)
	}
	return filepath.Glob(filepath.Join(b.work, "*.1"))
}
