// Package kiro reads the history of Kiro, and of Amazon Q before it.
package kiro

// The older log was checked against a real recording, and the current one against
// descriptions of it. The database, which it took
// over from Amazon Q, was checked against a sample and Amazon Q's source. It also
// holds the sign-in and the shell's history, which are never read.

import (
	"strings"

	"github.com/tidwall/gjson"

	"ctx/engine/provider"
	"ctx/engine/provider/agenthome"
	"ctx/engine/provider/agents/internal/disk"
	"ctx/engine/record"
)

// Provider describes Kiro.
func Provider() *provider.Provider {
	return &provider.Provider{
		Name: record.KiroProvider, Title: "Kiro CLI", Aliases: []string{"kiro"},
		ResumeWith: []string{"kiro-cli", "chat", "--resume-id"},
		OpenWith:   []string{"kiro-cli", "chat"},
		Places: func(env provider.Env) []string {
			return append(env.Data("kiro-cli/data.sqlite3"), env.InAgent(agenthome.Kiro, "sessions")...)
		},
		// A session's folder also holds snapshots of the project's files.
		Narrow: []provider.Narrowing{
			{Root: ".kiro/sessions", To: "cli"},
			{Root: ".kiro/sessions", To: "*/*/messages.jsonl"},
			{Root: ".kiro/sessions", To: "*/*/sub-executions"},
		},
		Formats: []provider.Format{{
			Files: []string{"sessions/cli/*.jsonl"},
			Sniff: func(head string) bool {
				return gjson.Get(head, "kind").Str == "Prompt" && gjson.Get(head, "data.content").Exists()
			},
			Beside: func(path string) []string { return []string{strings.TrimSuffix(path, "l")} },
			Reader: provider.Log((*olderLog).read),
		}, {
			Files: []string{"sessions/*/*/messages.jsonl", "sessions/*/*/sub-executions/*.jsonl"},
			Sniff: func(head string) bool {
				kind := gjson.Get(head, "payload.type").Str
				return gjson.Get(head, "id").Exists() && (kind == "user" || kind == "session_start")
			},
			Beside: disk.SideFile(headerName),
			Reader: provider.Log((*messageLog).read),
		}, qFormat("kiro-cli")},
	}
}

// AmazonQ describes Amazon Q.
func AmazonQ() *provider.Provider {
	return &provider.Provider{
		Name: record.AmazonQProvider, Title: "Amazon Q Developer CLI",
		Places:  func(env provider.Env) []string { return env.Data("amazon-q/data.sqlite3") },
		Formats: []provider.Format{qFormat("amazon-q")},
	}
}

// qFormat names no table, since a database may have either of two.
func qFormat(folder string) provider.Format {
	return provider.Format{
		Files:  []string{folder + "/data.sqlite3"},
		Tables: []string{"conversations", "conversations_v2"},
		Reader: provider.Database(nil, (*qDatabase).read),
	}
}
