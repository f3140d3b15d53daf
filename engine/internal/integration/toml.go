package integration

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"ctx/engine/internal/config/tomledit"
)

const tomlEntry = "mcp_servers.ctx"

// editTOML keeps every line but those of our entry, and whatever the user has added to that.
func editTOML(text []byte, command []string) ([]byte, error) {
	current, err := tomlCommand(text)
	if err != nil || slices.Equal(current, command) {
		return text, err
	}
	var edited []byte
	if command == nil {
		edited = tomledit.Remove(text, tomlEntry)
	} else {
		edited = tomledit.Set(text, tomlEntry, "args", list(command[1:]))
		edited = tomledit.Set(edited, tomlEntry, "command", quote(command[0]))
	}
	if now, err := tomlCommand(edited); err != nil || !slices.Equal(now, command) {
		return nil, errors.New("its servers are an inline table; write each as [mcp_servers.NAME]")
	}
	return edited, nil
}

// tomlCommand returns the command line of our entry, or nil if there is none.
func tomlCommand(text []byte) ([]string, error) {
	var settings struct {
		Servers struct {
			Ctx *struct {
				Command string   `toml:"command"`
				Args    []string `toml:"args"`
			} `toml:"ctx"`
		} `toml:"mcp_servers"`
	}
	err := toml.Unmarshal(text, &settings)
	if syntax, ok := errors.AsType[*toml.DecodeError](err); ok {
		line, _ := syntax.Position()
		return nil, fmt.Errorf("it is not valid TOML: line %d: %s", line, strings.TrimPrefix(err.Error(), "toml: "))
	}
	entry := settings.Servers.Ctx
	if err != nil || entry == nil {
		return nil, err
	}
	command := append([]string{entry.Command}, entry.Args...)
	if !isOurs(command) {
		return nil, errForeign
	}
	return command, nil
}
