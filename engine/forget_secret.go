package engine

import (
	"context"
	"maps"
	"slices"
	"strings"

	"ctx/engine/core"
	"ctx/engine/excerpt"
	"ctx/engine/ledger"
)

// planSecret plans to erase the credential that an id from Secrets, or a unique prefix of one, names.
func (e *Engine) planSecret(ctx context.Context, g *core.Generation, reach core.Reach, id string, plan *ForgetPlan) error {
	all, err := g.Credentials(ctx)
	if err != nil {
		return err
	}
	c, err := e.findCredential(all, strings.TrimSpace(id))
	if err != nil {
		return err
	}
	plan.Secret = new(e.secretView(g, c, map[uint64]Session{}))
	err = e.planText(ctx, g, reach, entriesOf(c, all), plan)
	e.exit(plan)
	return err
}

func (e *Engine) findCredential(all []*core.Credential, id string) (*core.Credential, error) {
	var found []*core.Credential
	for _, c := range all {
		if id != "" && strings.HasPrefix(c.ID, strings.ToLower(id)) {
			found = append(found, c)
		}
	}
	switch len(found) {
	case 0:
		return nil, errorOf(ErrNotFound, "no credential has the id %q; `ctx secrets` lists them", excerpt.Head(e.mask(id), 80))
	case 1:
		return found[0], nil
	default:
		return nil, errorOf(ErrAmbiguous, "%q fits %d credentials; give more digits", id, len(found))
	}
}

// entriesOf returns what the ledger needs to erase one of the credentials.
func entriesOf(c *core.Credential, all []*core.Credential) (entries []ledger.Entry) {
	for _, text := range slices.Sorted(maps.Keys(c.Texts)) {
		// Private keys of one type share their first line, and the others stay whole.
		isShared := slices.ContainsFunc(all, func(other *core.Credential) bool { return other != c && other.Texts[text] })
		switch {
		case !c.Spreads:
			entries = append(entries, ledger.SecretEntry(text))
		case !isShared || text == c.Value:
			entries = append(entries, ledger.TextEntries(text)...)
		}
	}
	return entries
}
