package vscode

import (
	"cmp"
	"slices"
	"strings"

	"ctx/engine/provider"
	"ctx/engine/provider/agents/internal/disk"
	"ctx/engine/provider/agents/internal/emit"
)

// readLog replays lines of {kind, k, v, i}. Later ones change earlier
// messages, so the log is always read from its start.
func readLog(o *provider.Output, text string) {
	const initial, set, push, remove = 0, 1, 2, 3
	var chat draft
	var dropped []provider.JSON
	for entry := range disk.ObjectsIn(o, text) {
		target := &chat
		for _, step := range entry.Get("k").Items() {
			target = target.child(step)
		}
		switch entry.Get("kind").Int() {
		case initial, set, remove:
			*target = draft{value: entry.Get("v"), name: target.name}
		case push:
			target.open()
			if i := entry.Get("i"); i.IsNumber() && uint64(i.Int()) < uint64(len(target.parts)) {
				if entry.Get("k.0").Str() == "requests" && !entry.Get("k.1").Exists() {
					for _, request := range target.parts[i.Int():] {
						dropped = append(dropped, request.json())
					}
				}
				target.parts = target.parts[:i.Int()]
			}
			for _, item := range entry.Get("v").Items() {
				target.parts = append(target.parts, &draft{value: item})
			}
		default:
			o.Unknown("record", entry.Get("kind").Raw(), entry.Raw())
		}
	}
	if chat.value.Exists() {
		readChat(o, chat.json(), dropped)
	}
}

// draft is a JSON value that can be changed. Only what an edit passes through
// is taken apart.
type draft struct {
	value  provider.JSON
	name   string // in its object
	opened bool
	object bool
	parts  []*draft
}

func (d *draft) open() {
	if d.opened {
		return
	}
	d.opened, d.object = true, d.value.IsObject()
	for name, member := range d.value.Fields() {
		d.parts = append(d.parts, &draft{value: member, name: name})
	}
	if d.value.IsArray() {
		for _, item := range d.value.Items() {
			d.parts = append(d.parts, &draft{value: item})
		}
	}
}

// child returns a member or an item, which it adds if it is missing.
func (d *draft) child(step provider.JSON) *draft {
	d.open()
	name, i := step.Str(), int(step.Int())
	if step.IsString() {
		d.object = true
		i = slices.IndexFunc(d.parts, func(part *draft) bool { return part.name == name })
	}
	if i < 0 || i >= len(d.parts) {
		i, d.parts = len(d.parts), append(d.parts, &draft{name: name})
	}
	return d.parts[i]
}

func (d *draft) json() provider.JSON {
	if !d.opened {
		return d.value
	}
	var text strings.Builder
	d.write(&text)
	return provider.ParseJSON(text.String())
}

func (d *draft) write(text *strings.Builder) {
	if !d.opened {
		text.WriteString(cmp.Or(d.value.Raw(), "null"))
		return
	}
	ends := "[]"
	if d.object {
		ends = "{}"
	}
	text.WriteByte(ends[0])
	for i, part := range d.parts {
		if i > 0 {
			text.WriteByte(',')
		}
		if d.object {
			text.WriteString(emit.AsArguments(part.name) + ":")
		}
		part.write(text)
	}
	text.WriteByte(ends[1])
}
