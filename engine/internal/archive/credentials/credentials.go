// Package credentials lists the credentials that a generation's records hold.
package credentials

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"strings"

	"github.com/RoaringBitmap/roaring/v2"

	"ctx/engine/excerpt"
	"ctx/engine/internal/archive"
	"ctx/engine/internal/archive/schema"
	"ctx/engine/internal/forget/ledger"
	"ctx/engine/internal/secret"
	"ctx/engine/internal/secret/known"
	"ctx/engine/record"
	"ctx/segment/storage/blob"
)

// Credential is one value that a generation's records hold.
type Credential struct {
	// A value Spreads if it is distinctive enough to be masked wherever it occurs, as a token is and the password
	// "admin" is not. Its ID is then random. The ID of any other is made from the place where it was first stored.
	ID      string
	Spreads bool
	// Named is the first record in which the value is recognised as a credential, and Kind and Lead
	// come from there. They are empty if no record shows that any more.
	Kind  string
	Lead  string // the words before it, such as DB_PASSWORD=
	Named uint32
	// Value is how that record has it, and Texts are all the ways. They must not be printed.
	Value string
	Texts map[string]bool
	Docs  *roaring.Bitmap
}

// List reads every record, superseded ones too, and returns the values in the order of their first records.
func List(ctx context.Context, g *archive.Generation) ([]*Credential, error) {
	shares := make([]tally, blob.Workers())
	total := uint64(g.Records())
	blob.Each(len(shares), func(i int) {
		from := total * uint64(i) / uint64(len(shares))
		to := total * uint64(i+1) / uint64(len(shares))
		shares[i] = tally{}
		for doc := range g.Numbers(uint32(from), uint32(to)) {
			if ctx.Err() != nil {
				return
			}
			shares[i].read(g, doc)
		}
	})
	all := tally{}
	for _, share := range shares {
		for key, c := range share {
			all.add(key, c)
		}
	}
	var list []*Credential
	for _, c := range all {
		list = append(list, c)
	}
	slices.SortFunc(list, func(a, b *Credential) int {
		return cmp.Or(cmp.Compare(a.Docs.Minimum(), b.Docs.Minimum()), cmp.Compare(a.ID, b.ID))
	})
	return list, ctx.Err()
}

// credentialKey is the id of a value that spreads, or else the value.
type credentialKey struct {
	id    known.ID
	value string
}

type tally map[credentialKey]*Credential

// add takes in what later records hold of a value.
func (all tally) add(key credentialKey, later *Credential) {
	c := all[key]
	if c == nil {
		all[key] = later
		return
	}
	if c.Kind == "" && later.Kind != "" {
		c.Kind = later.Kind
		c.Lead = later.Lead
		c.Named = later.Named
		c.Value = later.Value
	}
	for text := range later.Texts {
		c.Texts[text] = true
	}
	c.Docs.Or(later.Docs)
}

func (all tally) read(g *archive.Generation, doc uint32) {
	r := g.Record(doc)
	place, text := r.ID.String(), ""
	switch body := r.Body.(type) {
	case *record.Event:
		if !body.Flags.Has(record.Recalled) { // else it is a side text
			text = body.Heading + "\n" + schema.Text(body)
		}
	case *record.Session:
		text = body.Title
	case *record.Raw: // its id is a hash of its text
		place = body.Source.String() + strconv.FormatUint(body.Position, 10)
	}
	for i, text := range schema.SideTexts([]string{text}, r.Body) {
		all.readText(g.Known, excerpt.Plain(text), doc, place+"/"+strconv.Itoa(i))
	}
}

// occurrence is a place in a text that holds a credential, or once did.
type occurrence struct {
	from, to int
	kind     string // if it is recognised there
	id       known.ID
	isKnown  bool
}

func occurrencesIn(set *known.Set, text string) (all []occurrence) {
	for _, m := range secret.Find([]byte(text)) {
		if value := text[m.From:m.To]; !strings.Contains(value, strings.Trim(ledger.Mark, "[]")) {
			id, isKnown := set.Lookup(known.Plain(value))
			all = append(all, occurrence{m.From, m.To, m.Kind, id, isKnown})
		}
	}
	for _, m := range set.Find(text) {
		all = append(all, occurrence{from: m.From, to: m.To, id: m.ID, isKnown: true})
	}
	for at := 0; strings.Contains(text[at:], ledger.Mark); at += len(ledger.Mark) {
		at += strings.Index(text[at:], ledger.Mark)
		all = append(all, occurrence{from: at, to: at + len(ledger.Mark)})
	}
	slices.SortStableFunc(all, func(a, b occurrence) int { return cmp.Compare(a.from, b.from) })
	return all
}

// readText adds the credentials of one text. The id of one that does not spread
// is made from the place, the words before it, and how many times those came
// before. Forgotten values count too, so erasing one changes no other's id.
func (all tally) readText(set *known.Set, text string, doc uint32, place string) {
	var leads map[string]int
	done, keyEnd := 0, 0
	for _, s := range occurrencesIn(set, text) {
		if s.from < keyEnd { // keys share their first lines
			continue
		}
		value, lead := text[s.from:s.to], ""
		if s.from >= done {
			lead = leadOf(text[done:s.from])
		}
		if leads == nil {
			leads = map[string]int{}
		}
		if s.from >= done || s.kind != "" {
			leads[lead]++
		}
		done = max(done, s.to)
		if s.kind == "" && !s.isKnown {
			continue
		}
		value = strings.Clone(value)
		plain := known.Plain(value)
		if strings.Contains(plain, "\n") {
			keyEnd = s.to
		}
		c := &Credential{
			ID:      s.id.String(),
			Spreads: s.isKnown,
			Named:   doc,
			Value:   plain,
			Texts:   map[string]bool{plain: true},
			Docs:    roaring.BitmapOf(doc),
		}
		key := credentialKey{id: s.id}
		if s.kind != "" {
			c.Kind = s.kind
			c.Lead = strings.Clone(lead)
		}
		if s.isKnown {
			for _, form := range known.Forms(value) {
				c.Texts[form] = true
			}
		} else {
			key.value = plain
			c.ID = record.NewID("", "secret", place, lead, strconv.Itoa(leads[lead])).Short()
		}
		all.add(key, c)
	}
}

// leadOf returns the last words of a text's last line.
func leadOf(before string) string {
	const longest = 40 // bytes
	line := before[strings.LastIndexByte(before, '\n')+1:]
	if at := strings.LastIndex(line, `\n`); at >= 0 { // as JSON ends a line
		line = line[at+2:]
	}
	if len(line) > longest {
		line = strings.ToValidUTF8(line[len(line)-longest:], "")
		if _, rest, found := strings.Cut(line, " "); found && strings.TrimSpace(rest) != "" {
			line = rest
		}
	}
	return strings.TrimLeft(line, " \t")
}
