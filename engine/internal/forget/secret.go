package forget

import (
	"context"
	"maps"
	"slices"
	"strings"

	"ctx/engine/excerpt"
	"ctx/engine/internal/archive"
	"ctx/engine/internal/archive/credentials"
	"ctx/engine/internal/archive/survey"
	"ctx/engine/internal/fault"
	"ctx/engine/internal/forget/ledger"
	"ctx/engine/internal/query"
	"ctx/engine/remedy"
)

// neverRevealing returns a forgetter that masks, since no request may show the credential that it erases.
func (fg *Forgetter) neverRevealing() *Forgetter {
	masked := *fg
	masked.Masker = fg.Masked()
	masked.Reader = fg.Reader.NeverRevealing()
	return &masked
}

// planSecret plans to erase the credential that an id from Secrets, or a unique prefix of one, names.
func (fg *Forgetter) planSecret(ctx context.Context, g *archive.Generation, scope survey.Scope, id string, plan *Plan) error {
	all, err := credentials.List(ctx, g)
	if err != nil {
		return err
	}
	c, err := fg.findCredential(all, strings.TrimSpace(id))
	if err != nil {
		return err
	}
	plan.Secret = new(fg.Reader.SecretView(g, c, map[uint64]query.Session{}))
	err = fg.planText(ctx, g, scope, entriesOf(c, all), plan)
	fg.MaskAll(plan)
	return err
}

func (fg *Forgetter) findCredential(all []*credentials.Credential, id string) (*credentials.Credential, error) {
	var found []*credentials.Credential
	for _, c := range all {
		if id != "" && strings.HasPrefix(c.ID, strings.ToLower(id)) {
			found = append(found, c)
		}
	}
	switch len(found) {
	case 0:
		return nil, remedy.ListSecrets.For(fault.New(fault.ErrNotFound, "no credential has the id %q", excerpt.Head(fg.Mask(id), 80)))
	case 1:
		return found[0], nil
	default:
		return nil, fault.New(fault.ErrAmbiguous, "%q fits %d credentials; give more digits", id, len(found))
	}
}

// entriesOf returns what the ledger needs to erase one of the credentials.
func entriesOf(c *credentials.Credential, all []*credentials.Credential) (entries []ledger.Entry) {
	others := slices.DeleteFunc(slices.Clone(all), func(other *credentials.Credential) bool {
		return other == c || isSameKey(c, other)
	})
	for _, text := range slices.Sorted(maps.Keys(c.Texts)) {
		// Private keys of one type share their first line, and the others stay whole.
		isShared := slices.ContainsFunc(others, func(other *credentials.Credential) bool { return other.Texts[text] })
		switch {
		case !c.Spreads:
			entries = append(entries, ledger.SecretEntry(text))
		case !isShared || text == c.Value:
			entries = append(entries, ledger.TextEntries(text)...)
		}
	}
	return entries
}

// isSameKey reports two credentials with so many lines in common that they are one
// key: printed with and without line numbers, say, or whole and in part.
func isSameKey(a, b *credentials.Credential) bool {
	common := 0
	for text := range a.Texts {
		if b.Texts[text] {
			common++
		}
	}
	return common >= 2 && 2*common >= min(len(a.Texts), len(b.Texts))
}
