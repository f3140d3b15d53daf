package team_test

import (
	"bytes"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/tidwall/gjson"

	"ctx/engine"
	"ctx/engine/enginetest"
	"ctx/engine/testenv"
	"ctx/segment/analysis"
)

// office is a real index, behind a proxy that records what is sent to it and can be taken down.
type office struct {
	*testing.T
	index, address string // the index itself, and through the proxy
	down           atomic.Bool

	mu   sync.Mutex
	sent bytes.Buffer
}

func newOffice(t *testing.T) *office {
	t.Parallel()
	o := &office{T: t, index: testenv.OpenSearch(t)}
	target, err := url.Parse(o.index)
	if err != nil {
		t.Fatal(err)
	}
	forward := httputil.NewSingleHostReverseProxy(&url.URL{Scheme: target.Scheme, Host: target.Host})
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if o.down.Load() {
			panic(http.ErrAbortHandler)
		}
		body, _ := io.ReadAll(r.Body)
		o.mu.Lock()
		o.sent.WriteString(r.URL.Path + "\n" + string(body))
		o.mu.Unlock()
		r.Body = io.NopCloser(bytes.NewReader(body))
		forward.ServeHTTP(w, r)
	}))
	t.Cleanup(proxy.Close)
	o.address = proxy.URL + target.Path
	return o
}

// traffic returns all that was sent since it was last called.
func (o *office) traffic() string {
	o.mu.Lock()
	defer o.mu.Unlock()
	defer o.sent.Reset()
	return o.sent.String()
}

func (o *office) post(endpoint, body string) gjson.Result {
	o.Helper()
	resp, err := http.Post(o.index+endpoint, "application/json", strings.NewReader(body))
	if err != nil {
		o.Fatal(err)
	}
	defer resp.Body.Close()
	answer, err := io.ReadAll(resp.Body)
	if err != nil || resp.StatusCode/100 != 2 {
		o.Fatalf("%s: %s %v", endpoint, answer, err)
	}
	return gjson.ParseBytes(answer)
}

// everything reads back each document.
func (o *office) everything() string {
	o.post("/_refresh", "")
	var all strings.Builder
	for _, hit := range o.post("/_search", `{"size":10000,"sort":["id"]}`).Get("hits.hits").Array() {
		all.WriteString(hit.Get("_source").Raw + "\n")
	}
	return all.String()
}

// holds checks the stored text and the searchable terms. A word that starts with ! must be in neither.
func (o *office) holds(words ...string) {
	o.Helper()
	all := strings.ToLower(o.everything())
	for _, word := range words {
		word, absent := strings.CutPrefix(strings.ToLower(word), "!")
		if strings.Contains(all, word) == absent {
			o.Errorf("the cluster has %q: %t\n%s", word, absent, all)
		}
		if absent && o.post("/_count", `{"query":{"term":{"terms":"`+analysis.Stem([]byte(word))+`"}}}`).Get("count").Int() > 0 {
			o.Errorf("the cluster can be searched for %q", word)
		}
	}
}

func (o *office) isEmpty() {
	o.Helper()
	if all := o.everything(); all != "" {
		o.Errorf("the cluster still has:\n%s", all)
	}
}

// machine is one of a person's machines.
type machine struct {
	*enginetest.Home
	office   *office
	warnings []error
}

// machine has a home folder called quillfeather.
func (o *office) machine(person string) *machine {
	dir := filepath.Join(o.TempDir(), "quillfeather")
	m := &machine{Home: enginetest.Over(o.T, dir), office: o}
	m.Check(os.MkdirAll(dir, 0o700))
	m.Engine = m.Open(engine.Options{Warn: func(err error) { m.warnings = append(m.warnings, err) }})
	_, err := m.SetUpTeam(o.Context(), engine.TeamSetupRequest{Address: o.address, Person: person})
	m.Check(err)
	return m
}

func (m *machine) share(workspace string, outputs bool) engine.SharePlan {
	m.office.Helper()
	plan, err := m.PlanShare(m.office.Context(), engine.ShareRequest{Workspace: workspace, Outputs: outputs})
	m.Check(err)
	m.Check(m.Share(m.office.Context(), plan))
	return plan
}

func (m *machine) unshare(workspace string) error {
	plan, err := m.PlanUnshare(m.office.Context(), workspace)
	m.Check(err)
	return m.Unshare(m.office.Context(), plan)
}

// update is `ctx import`.
func (m *machine) update() {
	m.office.Helper()
	_, err := m.Update(m.office.Context(), engine.ImportRequest{}, engine.FollowUp{})
	m.Check(err)
}

func (m *machine) forget(req engine.ForgetRequest) {
	m.office.Helper()
	plan, err := m.PlanForget(m.office.Context(), req)
	m.Check(err)
	m.Check(m.Forget(m.office.Context(), plan))
}

func (m *machine) exclude(workspace string) {
	m.Check(os.WriteFile(filepath.Join(m.Root(), "config.toml"), []byte("[import]\nexclude = ['"+workspace+"']\n"), 0o600))
}

func (m *machine) status() engine.TeamStatus {
	m.office.Helper()
	status, err := m.TeamStatus(m.office.Context())
	m.Check(err)
	return status
}
