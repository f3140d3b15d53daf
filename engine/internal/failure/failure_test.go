package failure

import (
	"testing"

	"ctx/engine/record"
)

func TestKeys(t *testing.T) {
	for output, want := range map[string]string{
		"ok\n# shop/cart\ncart/cart.go:12:3: undefined: total\nFAIL":                    "cart/cart.go:#:#: undefined: total",
		"open /home/a/.cache/go-build/c5/c5901c8d9b-d: operation not permitted":         "open #-d: operation not permitted",
		"Error: noise in a log\n--- FAIL: TestA (0.02s)\n    a_test.go:7: got 3":        "--- FAIL: TestA (#.#) a_test.go:#: got #",
		"Traceback:\n  File \"a.py\", line 1\nModuleNotFoundError: No module named 'x'": "ModuleNotFoundError: No module named 'x'",
		"\x1b[31ma.ts(3,1): error TS2304: Cannot find name\x1b[0m":                      "a.ts(#,#): error TS2304: Cannot find name",
		"go: updates to go.mod needed\nexit status 1":                                   "go: updates to go.mod needed",
		"[lint] ERROR task failed\nexit status 1":                                       "",
		"a.go:12:\treturn errors.New(\"x: not found\")\n1\n2\n3\n4":                     "",
	} {
		got := ""
		if faults := (Job{}).Causes(output, 1); len(faults) > 0 {
			got = faults[0].Key
		}
		if got != want {
			t.Errorf("%q: %q", output, got)
		}
	}
}

func TestJobs(t *testing.T) {
	for _, c := range []struct {
		script, output string
		exit           int64
		name           string
		failed         bool
	}{
		{"cd x && gofmt -w . && env A=1 go test ./... 2>&1 | tail -5", "FAIL", 1, "go test", true},
		{"npm run lint -- --quiet", "", 1, "npm run lint", true},
		{"python3 -m pytest tests", "", 1, "python3 pytest", true},
		{"git -C x push origin main", "", 128, "git push", true},
		{"grep -rn x . | head", "", 1, "grep", false},
		{"rg x && sed -n 1p y", "", 1, "rg", false},
		{"go vet ./... | grep cart", "", 1, "go vet", false},
		{"git diff --no-index a b", "error: a line of the file", 1, "git diff", false},
		{"command -v jq", "", 1, "-v", false},
		{"rg x nowhere", "rg: nowhere: No such file or directory", 2, "rg", true},
		{"make", "The tool use was rejected", 0, "make", false},
	} {
		job := JobOf(c.script)
		if failed := job.Failed(&record.Event{Status: record.Failed, Text: c.output, ExitCode: c.exit}); job.Name != c.name || failed != c.failed {
			t.Errorf("%s is %q, and failed is %v", c.script, job.Name, failed)
		}
	}
}
