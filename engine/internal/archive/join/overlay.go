package join

import (
	"path"
	"slices"
	"strings"

	"ctx/engine/internal/archive/schema"
	"ctx/engine/internal/secret"
	"ctx/engine/internal/tool"
	"ctx/engine/record"
)

// This file lays one store's events over another's. The stores share no ids and
// cut a conversation differently, so turns are paired by their requests, and events
// by their content within a turn:
//
//	best     ask1 thought answer1 call result       ask3
//	other    ask1 thought+answer1 call        ask2  ask3 answer3
//	joined   ask1 thought answer1 call result ask2  ask3 answer3

// wordsOf returns what is compared of an event. It is masked, as an export is.
func wordsOf(e *record.Event) string {
	text := e.Text
	if e.Type == record.ToolCall {
		// Each store has its own names for tools and arguments, but a command or a file is the same.
		text = ""
		if commands := tool.Parse(e.Tool, e.Arguments).Commands; len(commands) > 0 {
			text = commands[0].Script
		} else if paths := tool.Paths(e.Tool, e.Arguments); len(paths) > 0 {
			text = path.Base(strings.ReplaceAll(paths[0], `\`, "/"))
		}
	}
	return squeeze(secret.Mask(text))
}

func squeeze(text string) string { return strings.Join(strings.Fields(text), " ") }

// turn is a request and all that follows it. The first of a session has no request.
type turn struct {
	events          []*entry
	request, answer string // the words of each; of the answers, the last
	paired          bool
}

func turnsOf(events []*entry) []*turn {
	turns := []*turn{{}}
	for _, e := range events {
		if schema.ClassOf(e.Event).IsRequest() {
			turns = append(turns, &turn{request: e.words})
		}
		t := turns[len(turns)-1]
		t.events = append(t.events, e)
		if isAnswer(e) {
			t.answer = e.words
		}
	}
	return turns
}

// overlay returns base with the layer's events that it lacks, each after the one
// that it follows in the layer. It marks the others as dropped.
func overlay(base []*entry, l layer) []*entry {
	if len(l.events) == 0 {
		return base
	}
	ours, theirs := turnsOf(base), turnsOf(l.events)
	partners := pairTurns(ours, theirs)
	following := map[*entry][]*entry{} // nil stands for the start
	var last *entry
	for i, t := range theirs {
		var inTurn []*entry
		if partners[i] != nil {
			inTurn = partners[i].events
			matchEvents(inTurn, t.events)
		}
		for _, e := range t.events {
			e.dropped = e.repeats != nil ||
				l.outdated && len(inTurn) > 0 && schema.ClassOf(e.Event).IsSaid() && partners[i].answer != ""
			if e.repeats != nil {
				last = e.repeats
			} else if !e.dropped && !e.Flags.Has(record.Retired) {
				anchor := last
				if anchor == nil && e.Flags.Has(record.Joined) { // an export holds it, but not what it followed
					anchor = storedBefore(base, e)
				}
				following[anchor] = append(following[anchor], e)
			}
		}
		if len(inTurn) > 0 {
			last = inTurn[len(inTurn)-1]
		}
	}
	joined := following[nil]
	for _, e := range base {
		joined = append(append(joined, e), following[e]...)
	}
	return joined
}

// storedBefore returns the event of base that e follows in their session, or nil.
func storedBefore(base []*entry, e *entry) (before *entry) {
	for _, other := range base {
		if other.Session == e.Session && other.place < e.place {
			before = other
		}
	}
	return before
}

// pairTurns returns, for each of their turns, ours that is the same, or nil.
func pairTurns(ours, theirs []*turn) []*turn {
	partners := make([]*turn, len(theirs))
	partners[0], ours[0].paired = ours[0], true
	// A request such as "go on" recurs, so equal answers come first.
	for _, keyOf := range []func(*turn) [2]string{
		func(t *turn) [2]string { return [2]string{t.request, t.answer} },
		func(t *turn) [2]string { return [2]string{t.request} },
	} {
		free := map[[2]string][]*turn{}
		for _, t := range ours {
			if !t.paired {
				free[keyOf(t)] = append(free[keyOf(t)], t)
			}
		}
		for i, t := range theirs {
			if alike := free[keyOf(t)]; partners[i] == nil && len(alike) > 0 {
				partners[i], alike[0].paired = alike[0], true
				free[keyOf(t)] = alike[1:]
			}
		}
	}
	// A store may word a request differently, such as with the files that it names.
	next := map[*turn]*turn{}
	for i, t := range ours[1:] {
		next[ours[i]] = t
	}
	for i := 1; i < len(theirs); i++ {
		if t := next[partners[i-1]]; partners[i] == nil && t != nil && !t.paired && t.answer != "" && t.answer == theirs[i].answer {
			partners[i], t.paired = t, true
		}
	}
	return partners
}

// matchEvents finds, for each of their events in a turn, ours that says the same.
func matchEvents(ours, theirs []*entry) {
	taken := map[*entry]bool{}
	for _, alike := range []func(our, their *entry) bool{
		func(our, their *entry) bool { return our.words == their.words },
		func(our, their *entry) bool {
			if their.Type == record.ToolCall {
				return our.words == "" || their.words == "" // nothing tells these apart but their order
			}
			return strings.Contains(our.words, their.words)
		},
	} {
		for _, their := range theirs {
			if their.repeats != nil {
				continue
			}
			i := slices.IndexFunc(ours, func(our *entry) bool {
				return our.Type == their.Type && our.Role == their.Role && !taken[our] && alike(our, their)
			})
			if i >= 0 {
				their.repeats, taken[ours[i]] = ours[i], true
			}
		}
	}
	for _, their := range theirs {
		if their.repeats == nil && their.Role == record.Assistant && their.Type != record.ToolCall {
			their.repeats = holdingEveryLine(ours, their)
		}
	}
}

// holdingEveryLine is for an answer that one store has whole and the other in
// pieces. If each of its lines is in a piece of ours, it returns the last such piece.
func holdingEveryLine(ours []*entry, their *entry) (holder *entry) {
	for line := range strings.Lines(secret.Mask(their.Text)) {
		words := squeeze(line)
		if words == "" {
			continue
		}
		i := slices.IndexFunc(ours, func(our *entry) bool {
			return our.Role == record.Assistant && our.Type != record.ToolCall && strings.Contains(our.words, words)
		})
		if i < 0 {
			return nil
		}
		holder = ours[i]
	}
	return holder
}
