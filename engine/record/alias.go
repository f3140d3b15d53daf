package record

import (
	"slices"
	"strings"
)

// Name is what an agent calls a session.
type Name struct {
	Provider string `json:"provider"`
	Native   string `json:"id"`
}

// ID returns the id of the session of that name.
func (n Name) ID() ID { return SessionID(n.Provider, n.Native) }

// Aliases is a sorted set of names. Each is stored as provider, NUL, native id, NUL.
type Aliases string

// All returns the names.
func (a Aliases) All() (names []Name) {
	parts := strings.Split(string(a), "\x00")
	for ; len(parts) > 2; parts = parts[2:] {
		names = append(names, Name{parts[0], parts[1]})
	}
	return names
}

// With returns the set with more names in it.
func (a Aliases) With(names ...Name) Aliases {
	if len(names) == 0 {
		return a
	}
	var entries []string
	for _, name := range append(a.All(), names...) {
		if !strings.Contains(name.Provider+name.Native, "\x00") {
			entries = append(entries, name.Provider+"\x00"+name.Native+"\x00")
		}
	}
	slices.Sort(entries)
	return Aliases(strings.Join(slices.Compact(entries), ""))
}

// The providers that can give one conversation as several sessions.
const (
	AiderProvider     = "aider"
	CursorProvider    = "cursor"
	CursorIDEProvider = "cursor-ide"
	KiroProvider      = "kiro-cli"
	AmazonQProvider   = "amazon-q"
	VSCodeProvider    = "vscode-copilot"
)

// ClaudeFormatProviders returns the providers that write Claude Code's transcripts.
// One of those may title another session, or repeat a sub-agent's messages.
func ClaudeFormatProviders() []string {
	return []string{"claude", "claude-cowork", "qoder", "nanoclaw"}
}

// HasSeveralStores reports whether a provider can give one conversation more than once.
func HasSeveralStores(provider string) bool {
	return provider == AiderProvider || provider == VSCodeProvider || TwinProvider(provider) != ""
}

// TwinProvider returns the provider that reads another store of the same chats,
// under the same ids, or "". Cursor's editor also writes transcripts as its CLI
// does, and Kiro took over Amazon Q's database.
func TwinProvider(provider string) string {
	switch provider {
	case CursorProvider:
		return CursorIDEProvider
	case CursorIDEProvider:
		return CursorProvider
	case KiroProvider:
		return AmazonQProvider
	case AmazonQProvider:
		return KiroProvider
	}
	return ""
}

// OtherNames returns the names that the session's conversation has, or may have, besides its own.
func (s *Session) OtherNames() []Name {
	names := s.Aliases.All()
	if twin := (Name{TwinProvider(s.Provider), s.Native}); twin.Provider != "" && !slices.Contains(names, twin) {
		names = append(names, twin)
	}
	return slices.DeleteFunc(names, func(n Name) bool { return n == Name{s.Provider, s.Native} })
}

// Chat returns an id that is equal for sessions that may be one conversation. It
// is zero for the providers that give each conversation once.
func (s *Session) Chat() ID {
	if twin := TwinProvider(s.Provider); twin != "" {
		return NewID("", "chat", min(s.Provider, twin), s.Native)
	}
	if s.Provider == VSCodeProvider { // the editor and Copilot each keep the chat
		return NewID("", "chat", s.Provider, s.Native)
	}
	if s.Provider == AiderProvider {
		// Aider gives no ids. Ours are the time of the start, a separator and a hash.
		start := s.Native[:max(0, strings.LastIndexAny(s.Native, "-_"))]
		return NewID("", "chat", s.Provider, start)
	}
	return ID{}
}
