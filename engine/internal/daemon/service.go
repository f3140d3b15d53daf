package daemon

import (
	"bytes"
	"context"
	"encoding/xml"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/cespare/xxhash/v2"

	"ctx/engine/remedy"
	"ctx/segment/storage/vfs"
)

// Service is a daemon that the system starts at login.
type Service struct {
	Path string // of the file that defines it

	define                  func(command []string) string
	enable, disable, reload [][]string
}

// ServiceFor describes the service of a data root. Each root can have its own.
func ServiceFor(goos, home, configHome, root string) (Service, error) {
	name := "ctx"
	if root != filepath.Join(home, ".ctx") {
		name = fmt.Sprintf("ctx-%08x", uint32(xxhash.Sum64String(root)))
	}
	switch {
	case home == "":
		return Service{}, errors.New("a login service needs a home folder, and HOME is not set")
	case goos == "linux":
		if !filepath.IsAbs(configHome) {
			configHome = filepath.Join(home, ".config")
		}
		unit := name + ".service"
		reload := []string{"systemctl", "--user", "daemon-reload"}
		return Service{
			Path:    filepath.Join(configHome, "systemd", "user", unit),
			define:  systemdUnit,
			enable:  [][]string{reload, {"systemctl", "--user", "enable", "--now", unit}},
			disable: [][]string{{"systemctl", "--user", "disable", "--now", unit}},
			reload:  [][]string{reload},
		}, nil
	case goos == "darwin":
		label, domain := name+".daemon", "gui/"+strconv.Itoa(os.Getuid())
		path := filepath.Join(home, "Library", "LaunchAgents", label+".plist")
		return Service{
			Path:    path,
			define:  func(command []string) string { return launchdJob(label, command) },
			enable:  [][]string{{"launchctl", "bootstrap", domain, path}},
			disable: [][]string{{"launchctl", "bootout", domain + "/" + label}},
		}, nil
	}
	return Service{}, fmt.Errorf("a login service needs systemd or launchd, which %s lacks; a search starts the daemon anyway", goos)
}

// Install defines the service and starts it. If the system refuses, no file stays.
func (s Service) Install(ctx context.Context, command []string) error {
	if _, err := s.Uninstall(ctx); err != nil {
		return err
	}
	err := os.MkdirAll(filepath.Dir(s.Path), 0o700)
	if err == nil {
		err = vfs.WriteFile(vfs.OS{}, s.Path, strings.NewReader(s.define(command)))
	}
	if err == nil {
		if err = runAll(ctx, s.enable); err != nil {
			_, _ = s.Uninstall(ctx) // the refusal is the thing to report
			return remedy.StartDaemon.For(fmt.Errorf("no login service was installed: %w", err))
		}
	}
	return err
}

// Uninstall stops and removes the service, and reports whether there was one.
func (s Service) Uninstall(ctx context.Context) (removed bool, err error) {
	if _, err := os.Lstat(s.Path); errors.Is(err, fs.ErrNotExist) {
		return false, nil
	}
	_ = runAll(ctx, s.disable) // it may not be loaded, and without its file it never will be
	if err := os.Remove(s.Path); err != nil {
		return false, err
	}
	_ = runAll(ctx, s.reload)
	return true, nil
}

func runAll(ctx context.Context, commands [][]string) error {
	for _, command := range commands {
		if said, err := exec.CommandContext(ctx, command[0], command[1:]...).CombinedOutput(); err != nil {
			return fmt.Errorf("`%s` failed: %s", strings.Join(command, " "), strings.TrimSpace(err.Error()+" "+string(said)))
		}
	}
	return nil
}

func systemdUnit(command []string) string {
	words := make([]string, len(command))
	for i, word := range command {
		// systemd reads C escapes in quotes, and expands % anywhere and $ in arguments.
		words[i] = strings.ReplaceAll(strconv.Quote(word), "%", "%%")
		if i > 0 {
			words[i] = strings.ReplaceAll(words[i], "$", "$$")
		}
	}
	return `[Unit]
Description=Keep the history of coding agents

[Service]
ExecStart=` + strings.Join(words, " ") + `
Restart=on-failure
RestartSec=60
CPUWeight=20

[Install]
WantedBy=default.target
`
}

func launchdJob(label string, command []string) string {
	var words bytes.Buffer
	for _, word := range command {
		words.WriteString("    <string>")
		_ = xml.EscapeText(&words, []byte(word)) // a buffer cannot fail
		words.WriteString("</string>\n")
	}
	return xml.Header + `<plist version="1.0">
<dict>
  <key>Label</key><string>` + label + `</string>
  <key>ProgramArguments</key>
  <array>
` + words.String() + `  </array>
  <key>RunAtLoad</key><true/>
  <key>KeepAlive</key><dict><key>SuccessfulExit</key><false/></dict>
  <key>ThrottleInterval</key><integer>60</integer>
</dict>
</plist>
`
}
