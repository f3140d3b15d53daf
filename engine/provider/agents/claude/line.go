package claude

import (
	"cmp"

	"ctx/engine/provider"
)

// entry holds the members of a line, found in one pass.
type entry struct {
	raw                                    string
	kind, subtype, uuid, parent            string
	session, agent, copiedFrom             string
	cwd, branch, version                   string
	time                                   int64
	sidechain, injected, summary, apiError bool
	typed                                  bool // the line says that a person sent it
	message, result, attachment, data      provider.JSON
	content                                provider.JSON
}

// parse reports false for bookkeeping, as soon as it sees the type.
func (l *entry) parse(line provider.JSON) bool {
	l.raw = line.Raw()
	for name, value := range line.Fields() {
		switch name {
		case "type":
			l.kind = value.Str()
			if isBookkeeping(l.kind) {
				return false
			}
		case "subtype":
			l.subtype = value.Str()
		case "uuid":
			l.uuid = value.Str()
		case "parentUuid":
			l.parent = value.Str()
		case "sessionId":
			l.session = value.Str()
		case "agentId":
			l.agent = value.Str()
		case "forkedFrom":
			l.copiedFrom = value.Get("sessionId").Str()
		case "requestSessionId":
			l.copiedFrom = cmp.Or(l.copiedFrom, value.Str())
		case "cwd":
			l.cwd = value.Str()
		case "gitBranch":
			l.branch = value.Str()
		case "version":
			l.version = value.Str()
		case "timestamp":
			l.time = value.Time()
		case "isSidechain":
			l.sidechain = value.Bool()
		case "isMeta":
			l.injected = l.injected || value.Bool()
		case "origin":
			l.takeOrigin(value)
		case "promptSource":
			l.injected = l.injected || value.Str() == "system"
			l.typed = l.typed || value.Str() == "typed"
		case "isCompactSummary":
			l.summary = value.Bool()
		case "isApiErrorMessage":
			l.apiError = value.Bool()
		case "message":
			l.message = value
		case "toolUseResult":
			l.result = value
		case "attachment":
			l.attachment = value
		case "data":
			l.data = value
		case "content":
			l.content = value
		}
	}
	return true
}

// takeOrigin reads who sent a line. A channel relays a person's words from a chat
// service, and a coordinator gives a sub-agent its orders.
func (l *entry) takeOrigin(origin provider.JSON) {
	switch origin.Get("kind").Str() {
	case "":
	case "human", "channel", "coordinator":
		l.typed = true
	default:
		l.injected = true
	}
}

func isBookkeeping(kind string) bool {
	switch kind {
	case "api-request", "api-request-shape", "api-request-blob", "file-history-snapshot", "file-history-delta",
		"api-request-route", "call-started", "agent-name", "agent-color", "agent-setting", "mode", "permission-mode", "tools-used", "atis-latch",
		"cost-state", "bridge-session", "worktree-state", "attribution-snapshot", "content-replacement", "tag":
		return true
	}
	return false
}
