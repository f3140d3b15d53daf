package team

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"strings"
	"unicode"

	"ctx/engine/internal/fault"
	"ctx/engine/internal/mask"
	"ctx/engine/internal/team/cluster"
)

const longestPerson = 64

// SetupRequest names a team's index, and who the user is there.
type SetupRequest struct {
	Address string // the cluster's URL, then the index
	Person  string // the same on all the user's machines; by default the cluster's user or the account
}

// Validate checks the request without touching storage.
func (r SetupRequest) Validate() error {
	if len(r.Person) > longestPerson || strings.ContainsFunc(r.Person, func(c rune) bool { return !unicode.IsPrint(c) }) {
		return fault.New(fault.ErrInvalid, "invalid name: it must be one line of at most %d bytes", longestPerson)
	}
	_, err := cluster.ParseAddress(r.Address)
	return err
}

// Setup joins a team, and creates its index if there is none. It shares nothing.
func (t *Team) Setup(ctx context.Context, req SetupRequest) (Status, error) {
	if err := cmp.Or(req.Validate(), t.Store.Check()); err != nil {
		return Status{}, err
	}
	address, _ := cluster.ParseAddress(req.Address) // Validate has checked it
	if err := t.prepareIndex(ctx, address); err != nil {
		return Status{}, err
	}
	err := t.changeSettings(ctx, func(s *settings) error {
		person := cmp.Or(strings.TrimSpace(req.Person), s.Person, t.defaultPerson())
		if len(s.Shares)+len(s.Leaving) > 0 && (s.Address != address || s.Person != person) {
			return fmt.Errorf("projects are still shared with %s as %s; unshare them first", s.Address, s.Person)
		}
		s.Address, s.Person = address, person
		return nil
	})
	if err != nil {
		return Status{}, err
	}
	return t.Status(ctx)
}

func (t *Team) prepareIndex(ctx context.Context, address string) error {
	index, err := cluster.Open(address, t.Env.Getenv, cluster.Writing)
	if err != nil {
		return err
	}
	defer index.Close()
	format, err := index.Meta(ctx, formatName)
	if cluster.IsMissing(err) {
		if err := index.Create(ctx, definition); err != nil {
			return err
		}
		format, err = index.Meta(ctx, formatName)
	}
	switch {
	case err != nil || format == formatVersion:
		return err
	case format == "":
		return fmt.Errorf("the index at %s was not made by ctx, and was left untouched; name a new one", address)
	default:
		return fmt.Errorf("a newer version of ctx made the index at %s; upgrade ctx", address)
	}
}

// defaultPerson adds the host to an account that many people have, or one of them could unshare for all.
func (t *Team) defaultPerson() string {
	name := cmp.Or(t.Env.Getenv(cluster.UserVariable), t.Env.Getenv("USER"), t.Env.Getenv("USERNAME"), "user")
	if mask.IsCommonAccount(name) {
		host, _ := os.Hostname() // a machine may do without a name
		name += "@" + host
	}
	return name
}
