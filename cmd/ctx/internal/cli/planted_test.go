//go:build unix

package cli

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/cobra"
)

// The planted values. A test fails if any six characters in a row of one are printed.
const (
	plantedToken  = "ghp_" + "Zk3vQ9mXw7RtB2nLp5HsD8fJc4YgA6eUo1Ti" // known by its prefix
	plantedBare   = "Wq7-zxqvjkwpfh-9TbN4mLr8Gd"                    // named in one place, after its bare copies were imported
	plantedShort  = "k9#Lp2vX"                                      // too short to spread, and always named
	plantedLine   = "MIIEvQk8Jz3TnB7xWc5RfY2hLd9GpV4sKa6NmU1eXo0QiZtCy8HbF3wDr7SjM5uA"
	plantedOnDisk = "Hd5Rq2VmX8kTz4NwB7cYf3LpJ9sGa6UeK1oZi0CtMb8xW3rDq7FvS2yHn5EjA4uP" // a line of a key that no session holds
	plantedKey    = "-----BEGIN PRIVATE " + "KEY-----\n" + plantedLine + "\nb4Tq9ZxK2mWv7RnC5hJd8LpF3sYg6AeU1oXi0NtBc7VkM4wQr9DzH2yGf5SjE8aP\n-----END PRIVATE KEY-----\n"
)

// plantedRuns has the arguments of every command, in the order that they run.
// One that starts with ! must fail. $NAME is explained in plantedHome.expand.
var plantedRuns = []string{
	"setup --wait", "import", "import --all", "!import --path $BARE", "!import --provider $TOKEN",
	"notes add $NOTES --source label-$BARE", "notes add $NOTES/$TOKEN.md", "notes add $NOTES", "!notes add $NOTES/$BARE.missing", "notes list",
	"search deploy", "search deploy --events --max-chars 300", "search deploy --explain --sort time", "search deploy --content-scope notes",
	"search $BARE", "search $TOKEN deploy", "search zxqv", "search zxqvj --content-scope notes", "search --file key.pem",
	"search deploy --source $BARE.none", "search deploy --workspace $BARE.none",
	"grep . --limit 1000", "grep deploy -C 9", "grep -l deploy", "grep $BARE", "!grep ($BARE", "grep zxqv --source $BARE.none",
	"show session bare", "show session bare --mode log", "show session bare --mode log --max-chars 400", "show session bare --format markdown",
	"show session named --mode full --query $BARE", "show session named --mode log", "!show session $BARE",
	"show event bare-1 --window 9", "show event bare-1 --offset 105", "show event named-4 --offset 40 --max-chars 100", "!show event $TOKEN",
	"show session bare --original", "show session named --original", "show session named --original --out $BARE.original", "!show session $BARE --original",
	"recap", "recap bare", "recap --since 2019-01-01 --all-projects", "list sessions", "list events --limit 100", "list events --source $BARE.none",
	"changes bare", "changes named --patch", "changes bare --patch --file $BARE.none", "!changes $BARE", "recover key.pem", "!recover $BARE.none",
	"resume bare --here --print --in codex", "resume named --here --print --in copilot", "!resume $BARE --print", "!resume bare --in $TOKEN", "!pick $BARE",
	"locate session bare", "locate event bare-1",
	"blame key.pem:2", "blame other.pem:2", "blame file key.pem --lines 2:3", "blame file $BARE.env", "blame commit HEAD", "blame pr 7", "!blame file $BARE.none",
	"export", "export --format markdown", "export --format html", "export zxqv", "export --out $BARE.jsonl",
	"status", "sources", "sources --all", "stats", "doctor", "doctor --deep", "secrets", "secrets --reveal", "secrets --workspace .",
	"projects", "!projects link $BARE $TOKEN", "!projects unlink $BARE",
	"!team setup $BARE", "!team share $BARE --yes", "!team unshare $TOKEN --yes", "!team status", "!search $BARE --team",
	"index", "index rebuild", "index wait", "index mode",
	"daemon start", "!daemon run", "daemon status", "daemon stop",
	"integrations status", "integrations install --dry-run", "integrations remove --dry-run",
	"db backup", "db backup --out $BACKUP", "db list", "db repair", "import --from $BACKUP", "db restore $BACKUP --yes", "!db restore $BARE",
	"!sync", "sync setup $BACKUP.remote --name $BARE --yes", "!sync setup $BARE --key-file $BARE.env", "sync --no-daemon", "sync status", "sync key", "doctor",
	"!forget --session bare", "list sessions --machine $BARE", "!sync remove $TOKEN", "sync remove $BACKUP.remote",
	"demo $TOKEN", "notes remove label-$BARE", "!notes remove $TOKEN",
	"!forget --workspace .", "!forget --session bare", "!forget --secret $BARE", "forget --session named --yes", "show session bare --mode log", "secrets",
}

// plantedCalls has the arguments of every MCP tool.
var plantedCalls = map[string][]string{
	"search":        {`"query":"deploy"`, `"query":"deploy","events":true,"max_chars":300`, `"query":"$BARE"`, `"query":"zxqv"`, `"query":"x","provider":"$BARE"`},
	"grep":          {`"pattern":".","limit":1000`, `"pattern":"deploy","context":9`, `"pattern":"($BARE"`},
	"show_session":  {`"id":"bare","mode":"log"`, `"id":"named","mode":"log"`, `"id":"bare","query":"$BARE"`, `"id":"$BARE"`},
	"show_event":    {`"id":"bare-1","window":9`, `"id":"bare-1","offset":105`},
	"recap":         {``, `"session":"bare"`},
	"blame":         {`"file":"key.pem","lines":"2"`, `"file":"$BARE.env"`, `"commit":"HEAD"`},
	"changes":       {`"id":"bare","patch":true`, `"id":"named","patch":true`, `"id":"$BARE"`},
	"list_sessions": {``, `"workspace":"$BARE.none"`},
	"sources":       {`"all":true`},
	"status":        {``},
	"stats":         {``},
	"ctx_index":     {`"path":"$NOTES","source":"label-$BARE"`, `"path":"$NOTES/$TOKEN.md"`},
	"ctx_search":    {`"queries":["deploy","$BARE","zxqv","qvjkw"]`, `"queries":["deploy"],"source":"$BARE.none"`},
}

// notPlanted are the commands that plantedRuns leaves out, and why.
var notPlanted = map[string]string{
	"mcp serve":        "plantedCalls has its tools",
	"hook":             "it reads standard input; hook.txtar plants a value",
	"web":              "TestNoPagePrintsAPlantedValue visits its pages",
	"daemon install":   "it changes the system's services, and reads no history",
	"daemon uninstall": "likewise",
}

// plantedHome has the values in every field of a session that can hold one, and in a repository and notes.
type plantedHome struct {
	*testing.T
	home, repo string
}

func newPlantedHome(t *testing.T) *plantedHome {
	if _, err := exec.LookPath("git"); err != nil && os.Getenv("CI") == "" {
		t.Skip("blame needs git")
	}
	h := &plantedHome{T: t, home: t.TempDir()}
	t.Cleanup(func() { removeHome(h.home) })
	h.repo = filepath.Join(h.home, "work-"+plantedBare)
	bare := "deploy with " + plantedBare + " and " + plantedToken
	named := "DB_PASSWORD=" + plantedBare + "\nADMIN_PASSWORD=\"" + plantedShort + "\"\n"
	h.write(filepath.Join(h.repo, "key.pem"), plantedKey)
	h.write(filepath.Join(h.repo, "other.pem"), strings.Replace(plantedKey, plantedLine, plantedOnDisk, 1))
	h.write(filepath.Join(h.repo, plantedBare+".env"), named+bare)
	h.write(filepath.Join(h.home, "notes", plantedToken+".md"), "# "+bare+"\n\n"+bare+"\n\n## "+strings.Repeat("deploy ", 8)+bare+"\n\n"+bare)
	for _, args := range [][]string{{"init"}, {"add", "."}, {"commit", "-m", bare}} {
		git := exec.Command("git", append([]string{"-c", "user.name=a", "-c", "user.email=a@example.test"}, args...)...)
		git.Dir, git.Env = h.repo, []string{"HOME=" + h.home}
		if out, err := git.CombinedOutput(); err != nil {
			t.Fatalf("%v: %s", err, out)
		}
	}
	quoted := func(text string) string {
		encoded, _ := json.Marshal(text)
		return string(encoded)
	}
	call := func(tool, input string) string {
		return `assistant [{"type":"tool_use","id":"call-` + tool + `","name":"` + tool + `","input":` + input + `}]`
	}
	result := func(tool, output string) string {
		return `user [{"type":"tool_result","tool_use_id":"call-` + tool + `","content":` + quoted(output) + `}]`
	}
	h.transcript("bare",
		"user "+quoted(strings.Repeat("deploy ", 14)+plantedBare+" "+bare), // the title is cut inside the value
		call("Bash", `{"command":`+quoted("git commit -m '"+bare+"'\n"+plantedBare)+`}`),
		result("Bash", "[main 1234567] "+bare+"\n\x1b[1m"+plantedBare[:9]+"\x1b[0m"+plantedBare[9:]+"\n"+plantedLine),
		call(plantedToken, `{"file_path":`+quoted("/tmp/"+plantedBare)+`}`),
		"assistant "+quoted(bare))
	h.run("import --init")
	h.transcript("named",
		"user "+quoted("deploy "+named),
		call("Write", `{"file_path":`+quoted(filepath.Join(h.repo, "key.pem"))+`,"content":`+quoted(plantedKey)+`}`),
		result("Write", "deploy\n"+named),
		"assistant "+quoted("deploy\n"+plantedKey))
	return h
}

func (h *plantedHome) write(path, text string) {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		h.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		h.Fatal(err)
	}
}

// transcript writes a session from messages, each a role and its content. It ends with a damaged line.
func (h *plantedHome) transcript(id string, messages ...string) {
	var file strings.Builder
	for i, message := range messages {
		role, content, _ := strings.Cut(message, " ")
		fmt.Fprintf(&file, `{"type":%q,"uuid":"%s-%d","sessionId":%q,"timestamp":"2020-01-01T10:00:0%dZ","cwd":%q,"gitBranch":"fix/%s",`,
			role, id, i+1, id, i, h.repo, plantedBare)
		fmt.Fprintf(&file, `"version":%q,"message":{"role":%q,"model":%q,"content":%s}}`+"\n", plantedBare, role, plantedToken, content)
	}
	fmt.Fprintf(&file, "{\"type\":%q}\n{%s\n", plantedBare, plantedToken)
	h.write(filepath.Join(h.home, ".claude", "projects", plantedBare, id+".jsonl"), file.String())
}

func (h *plantedHome) expand(text string) string {
	return strings.NewReplacer(
		"$BARE", plantedBare, "$TOKEN", plantedToken,
		"$NOTES", filepath.Join(h.home, "notes"), "$BACKUP", filepath.Join(h.home, "backup-"+plantedBare),
	).Replace(text)
}

// run returns all that a command printed.
func (h *plantedHome) run(line string) string {
	h.Helper()
	line, mustFail := strings.CutPrefix(line, "!")
	cmd := ctxAt(h.home, strings.Fields(h.expand(line))...)
	cmd.Dir, cmd.Env = h.repo, append(cmd.Env, "PATH="+os.Getenv("PATH"))
	out, err := cmd.CombinedOutput()
	if (err != nil) != mustFail {
		h.Errorf("ctx %s ended with %v:\n%s", line, err, out)
	}
	return string(out)
}

// leak returns the first piece of a planted value in output, or "".
func leak(output string) string {
	const piece = 6
	output = strings.ToLower(output)
	for _, value := range []string{plantedToken[len("ghp_"):], plantedBare, plantedShort, plantedLine, plantedOnDisk} {
		for i := 0; i+piece <= len(value); i++ {
			if at := strings.Index(output, strings.ToLower(value[i:i+piece])); at >= 0 {
				return output[max(0, at-150):min(len(output), at+50)]
			}
		}
	}
	return ""
}

func TestNoCommandPrintsAPlantedValue(t *testing.T) {
	for _, format := range []string{"", " --json"} {
		t.Run("format"+format, func(t *testing.T) {
			t.Parallel()
			h := newPlantedHome(t)
			for _, line := range plantedRuns {
				if !strings.Contains(line, "--format") {
					line += format
				}
				if found := leak(h.run(line)); found != "" {
					t.Errorf("ctx %s printed: %s", line, found)
				}
			}
			for _, path := range []string{filepath.Join(h.home, ".ctx", "logs", "daemon.log"), filepath.Join(h.repo, plantedBare+".jsonl")} {
				if file, err := os.ReadFile(path); err != nil || leak(string(file)) != "" {
					t.Errorf("%s: %v %s", filepath.Base(path), err, leak(string(file)))
				}
			}
		})
	}
}

func TestThePlantedValuesAreStored(t *testing.T) {
	h := newPlantedHome(t)
	export := h.run("export --reveal --refresh wait")
	for _, value := range []string{plantedToken, plantedBare, plantedShort, plantedLine} {
		if !strings.Contains(export, value) {
			t.Errorf("the store lacks %s", value)
		}
	}
}

func TestEveryCommandIsRunOverPlantedValues(t *testing.T) {
	root := new(app).rootCommand("")
	var covered []*cobra.Command
	for _, line := range plantedRuns {
		cmd, _, _ := root.Find(strings.Fields(strings.TrimPrefix(line, "!")))
		covered = append(covered, cmd)
	}
	var visit func(*cobra.Command)
	visit = func(cmd *cobra.Command) {
		name := strings.TrimPrefix(cmd.CommandPath(), "ctx ")
		if !cmd.HasSubCommands() && !slices.Contains(covered, cmd) && notPlanted[name] == "" {
			t.Errorf("add `%s` to plantedRuns", name)
		}
		for _, sub := range cmd.Commands() {
			visit(sub)
		}
	}
	visit(root)
}

func TestNoToolPrintsAPlantedValue(t *testing.T) {
	h := newPlantedHome(t)
	h.run("setup --wait")
	cmd := ctxAt(h.home, "mcp", "serve")
	cmd.Dir, cmd.Env = h.repo, append(cmd.Env, "PATH="+os.Getenv("PATH"))
	server := serve(t, cmd)
	server.send(2, "tools/list", `{}`)
	server.expect("tools")
	var listing struct {
		Result struct{ Tools []struct{ Name string } }
	}
	if err := json.Unmarshal(server.Bytes(), &listing); err != nil || len(listing.Result.Tools) == 0 {
		t.Fatalf("%v in %s", err, server.Text())
	}
	id := 2
	for _, tool := range listing.Result.Tools {
		answered := false
		for _, arguments := range plantedCalls[tool.Name] {
			id++
			server.call(id, tool.Name, h.expand(arguments))
			server.expect("content")
			answered = answered || !strings.Contains(server.Text(), `"isError":true`)
			if found := leak(server.Text()); found != "" {
				t.Errorf("%s(%s) gave: %s", tool.Name, arguments, found)
			}
		}
		if !answered {
			t.Errorf("add a call of %s that succeeds to plantedCalls", tool.Name)
		}
	}
}
