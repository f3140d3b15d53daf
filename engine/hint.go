package engine

import (
	"context"

	"ctx/engine/internal/query"
)

// HintRequest asks whether a command's error has been met before in this project, and overcome.
type HintRequest = query.HintRequest

// Hint is an earlier failure with the same error, and what then worked.
type Hint = query.Hint

// Hint returns the latest such failure in the project around Options.Dir.
// It reads only what is already imported.
func (e *Engine) Hint(ctx context.Context, req HintRequest) (hint Hint, err error) {
	defer e.exit(&hint, &err)
	return e.reader.Hint(ctx, req)
}
