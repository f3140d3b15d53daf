package web

import (
	"fmt"
	"html/template"
	"net/url"
	"strings"
	"time"

	"github.com/dustin/go-humanize"

	"ctx/cmd/ctx/internal/render"
	"ctx/cmd/ctx/internal/web/markup"
	"ctx/engine/provider/agents"
)

// templateFuncs are the words that templates use to spell addresses, commands, times and amounts.
func templateFuncs(base, dataRoot string) template.FuncMap {
	return template.FuncMap{
		"served": func() bool { return base != "" },
		"link":   func(path string, parameters ...any) string { return base + address(path, parameters...) },
		"ctx":    func(words ...string) string { return render.CtxCommand(dataRoot, words...) },
		"agent":  agentTitle,
		"ago":    func(t time.Time) string { return ago(t, time.Now()) },
		"date":   func(t time.Time) string { return local(t, "2 Jan 2006") },
		"clock":  func(t time.Time) string { return local(t, "15:04") },
		"moment": func(t time.Time) string { return local(t, "Mon 2 Jan 2006, 15:04") },
		"count":  render.Count[uint64],
		"many":   render.Count[int],
		"comma":  func(n uint64) string { return humanize.Comma(int64(n)) },
		"round":  render.Rounded,
		"bytes":  render.Bytes,
		"advice": markup.Advice,
	}
}

// address adds parameters to a path, given as names and values in turn. Empty and zero values are left out.
func address(path string, parameters ...any) string {
	query := url.Values{}
	for i := 0; i+1 < len(parameters); i += 2 {
		value := parameters[i+1]
		if text := fmt.Sprint(value); text != "" && value != 0 && value != uint64(0) {
			query.Set(fmt.Sprint(parameters[i]), text)
		}
	}
	return strings.TrimSuffix(path+"?"+query.Encode(), "?")
}

// agentTitle spells an agent as its makers do.
func agentTitle(provider string) string {
	for _, p := range agents.All() {
		if p.Name == provider {
			return p.Title
		}
	}
	return provider
}

// local spells a time, or nothing if its source gave none.
func local(t time.Time, layout string) string {
	if t.Unix() <= 0 {
		return ""
	}
	return t.Local().Format(layout)
}

// ago spells a recent time by its age, and any other by its date.
func ago(t, now time.Time) string {
	switch age := now.Sub(t); {
	case age >= 0 && age < time.Minute:
		return "just now"
	case age >= 0 && age < 7*24*time.Hour:
		return humanize.RelTime(t, now, "ago", "")
	default:
		return local(t, "2 Jan 2006")
	}
}
