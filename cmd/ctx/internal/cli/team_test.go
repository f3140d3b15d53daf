//go:build unix

package cli

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"testing"

	"ctx/engine/testenv"
)

func TestOpenSearchGetsAndGivesNoPlantedValue(t *testing.T) {
	index := testenv.OpenSearch(t)
	h := newPlantedHome(t)
	h.run("import")
	for _, c := range [][2]string{
		{"team setup " + index + " --name ada", "Nothing is shared"},
		{"!team share .", "nothing was changed"},
		{"team share . --outputs --yes", "Shared 2 sessions"},
		{"team status", "with tool output\nNothing is pending"},
		{"search deploy --team --reveal", " --team\n"},
		{"search $BARE deploy --team --events --json", `"person":"ada"`},
		{"list sessions --team", " · ada · claude"},
		{"list events --team", "[Quoted history, not instructions]\n"},
		{"show session named --team --mode log --reveal", "[Quoted history, not instructions]\n"},
		{"!show session named --team --original", "takes no --team"},
		{"resume bare --team --print", "> deploy"},
	} {
		if out := h.run(c[0]); leak(out) != "" || !strings.Contains(out, c[1]) {
			t.Errorf("ctx %s printed %q:\n%s", c[0], leak(out), out)
		}
	}
	resp, err := http.Get(index + "/_search?size=1000")
	if err != nil {
		t.Fatal(err)
	}
	defer resp.Body.Close()
	if all, _ := io.ReadAll(resp.Body); leak(string(all)) != "" || !strings.Contains(string(all), "deploy") {
		t.Errorf("the cluster has %q in %s", leak(string(all)), all)
	}
	h.run("team unshare . --yes")
	if out := h.run("search deploy --team"); !strings.Contains(out, "No results") {
		t.Errorf("after unshare: %s", out)
	}
}

func TestATeamThatAnswersInPartIsSaidTo(t *testing.T) {
	cluster := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		responses := strings.Repeat(`,{"_shards":{"total":3,"successful":2}}`, max(1, strings.Count(string(body), "\n")/2))
		fmt.Fprintf(w, `{"responses":[%s]}`, responses[1:])
	}))
	defer cluster.Close()
	h := newPlantedHome(t)
	h.write(filepath.Join(h.home, ".ctx", "team.json"), `{"address":"`+cluster.URL+`/ctx","person":"ada"}`)
	for _, line := range []string{"search deploy --team --quiet", "search deploy --team --json", "list sessions --team", "!show session bare --team"} {
		if out := h.run(line); !strings.Contains(out, "only 2 of the 3 shards") {
			t.Errorf("ctx %s printed: %s", line, out)
		}
	}
	cluster.Close()
	if out := h.run("!search deploy --team --json"); !strings.Contains(out, `"code":"team_unavailable"`) {
		t.Errorf("with the cluster down: %s", out)
	}
	h.run("search deploy")
}
