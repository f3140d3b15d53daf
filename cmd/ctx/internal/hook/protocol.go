package hook

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"strings"

	"ctx/cmd/ctx/internal/render"
	"ctx/engine"
)

// largestEvent is in bytes. Agents cut a command's output far below it.
const largestEvent = 16 << 20

// event is what an agent writes to a hook. The three agents differ only in how they tell of a command.
type event struct {
	Name      string `json:"hook_event_name"`
	SessionID string `json:"session_id"`
	Cwd       string `json:"cwd"`
	Source    string `json:"source"` // of a start: startup, clear, compact, resume or fork

	Input struct {
		Command string `json:"command"`
	} `json:"tool_input"`
	Error       string          `json:"error"`        // Claude Code's: "Exit code 1", and then the output
	Interrupted bool            `json:"is_interrupt"` // Claude Code's
	Response    json.RawMessage `json:"tool_response"`
}

func readEvent(in io.Reader) (e event, err error) {
	if err := json.NewDecoder(io.LimitReader(in, largestEvent)).Decode(&e); err != nil {
		return e, fmt.Errorf("the input is not a hook's JSON: %w", err)
	}
	if !filepath.IsAbs(e.Cwd) {
		return e, errors.New("the input has no cwd")
	}
	return e, nil
}

// startsAfresh reports a start with no conversation behind it, or only a summary.
func (e event) startsAfresh() bool {
	return e.Name == "SessionStart" && e.Source != "resume" && e.Source != "fork"
}

// failure returns the command of an event, if it failed or may have.
func (e event) failure() (req engine.HintRequest, ok bool) {
	req.Command = e.Input.Command
	switch e.Name {
	case "PostToolUseFailure": // Claude Code
		req.Output, ok = e.Error, !e.Interrupted
	case "PostToolUse": // Codex gives the output as a string, and no exit status
		req.MayHaveSucceeded, ok = true, json.Unmarshal(e.Response, &req.Output) == nil
	case "AfterTool": // Gemini CLI gives the report that its model reads
		var response struct {
			Report string `json:"llmContent"`
		}
		_ = json.Unmarshal(e.Response, &response) // another shape has no exit code
		_, output, _ := strings.Cut(response.Report, "Output: ")
		if at := strings.LastIndex(output, "\nExit Code: "); at >= 0 {
			req.Output, ok = output[:at], !strings.HasPrefix(output[at:], "\nExit Code: 0")
		}
	}
	return req, ok && req.Command != ""
}

// reply returns the JSON that gives a text to the agent's model.
func (e event) reply(text string) (string, error) {
	var reply struct {
		Output struct {
			Name    string `json:"hookEventName"`
			Context string `json:"additionalContext"`
		} `json:"hookSpecificOutput"`
	}
	reply.Output.Name, reply.Output.Context = e.Name, text
	var out strings.Builder
	err := render.JSON(&out, reply)
	return out.String(), err
}
