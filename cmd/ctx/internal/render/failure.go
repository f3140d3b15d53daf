package render

import (
	"context"
	"errors"
	"io/fs"
	"strings"
	"syscall"

	"ctx/engine"
	"ctx/engine/remedy"
)

// CodeUsage is the Code of a request that was wrong in itself.
const CodeUsage = "usage"

// Failure is an error as callers see it: its cause, and what to do next.
type Failure struct {
	Code    string `json:"code"`
	Message string `json:"message"`
}

// Explain describes an error from the engine. Its advice names the data root, unless that is empty.
func Explain(err error, dataRoot string) Failure {
	message := err.Error()
	next, ok := remedy.Of(err)
	if ok {
		message += "; " + namingRoot(advice(next), dataRoot)
	}
	for _, kind := range []struct {
		is           error
		code, advice string
	}{
		{engine.ErrInvalid, CodeUsage, ""},
		{engine.ErrNotFound, "not_found", ""},
		{engine.ErrRefused, "refused", ""},
		{engine.ErrAmbiguous, "ambiguous", ""},
		{engine.ErrNoStore, "not_initialized", advice(remedy.SetUp.Remedy())},
		{engine.ErrForeign, "foreign_store", "name another folder with --data-root or CTX_DATA_ROOT"},
		{engine.ErrLost, "store_lost", "`ctx db list` shows the snapshots that `ctx db restore` can bring back"},
		{engine.ErrNewer, "newer_format", ""},
		{engine.ErrConfig, "invalid_config", "correct that file"},
		{engine.ErrNoModel, "no_model", "run `ctx setup --semantic` to download it"},
		{engine.ErrBadModel, "corrupt", "run `ctx setup --semantic` to install it again"},
		{engine.ErrIndex, "index_unusable", advice(remedy.Rebuild.On(engine.Lexical))},
		{engine.ErrVectors, "index_unusable", advice(remedy.Rebuild.On(engine.Semantic))},
		{engine.ErrFacts, "index_unusable", advice(remedy.Rebuild.On(engine.Attribution))},
		{engine.ErrBadBackup, "bad_backup", "`ctx db list` shows other snapshots, and `ctx import --from` merges what can still be read"},
		{engine.ErrCorrupt, "corrupt", "run `ctx db repair`; `ctx doctor --deep` checks the rest"},
		{engine.ErrRunning, "daemon_running", "`ctx daemon stop` ends it"},
		{engine.ErrNotErased, "not_yet_erased", advice(remedy.CloseProgram.Remedy())},
		{engine.ErrNoTeam, "no_team", "run `ctx team setup URL/INDEX`"},
		{engine.ErrUnavailable, "team_unavailable", ""},
		{engine.ErrBusy, "busy", ""},
		{context.Canceled, "interrupted", "run it again to go on"},
		{syscall.ENOSPC, "disk_full", "free some space and run it again; no history is lost"},
		{fs.ErrPermission, "permission_denied", "check the permissions, or name another folder with --data-root"},
	} {
		if !errors.Is(err, kind.is) {
			continue
		}
		if kind.advice == "" || next.Action == remedy.UpdateIndex { // which is no damage
			return Failure{kind.code, message}
		}
		return Failure{kind.code, message + "; " + namingRoot(kind.advice, dataRoot)}
	}
	return Failure{"failed", message}
}

// Warning prints a failure that did not stop the command.
func (p *Printer) Warning(err error) {
	message := Explain(err, p.DataRoot).Message
	p.Printf(Alert, "%s%s\n", strings.ToUpper(message[:1]), message[1:])
}
